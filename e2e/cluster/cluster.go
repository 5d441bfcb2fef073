// Package cluster runs docker-compose.yml's topology as processes on loopback. Each has that file's command
// and environment, but for the places that must differ on one machine; a place that it cannot map is an error.
package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/joho/godotenv"
	"golang.org/x/sync/errgroup"

	"github.com/qamesh/qamesh/libs/testbed"
)

// Options may be empty, but for Dir.
type Options struct {
	// Dir gets the data and the logs.
	Dir string
	// Binary is empty to build qamesh.
	Binary string
	// Replicas is 1 for a service that it does not name. 0 leaves one out.
	Replicas map[string]int
	// NATSNodes is 1, the default, or 3.
	NATSNodes int
	// Variables fill the compose file's, such as BROWSER_SLOTS.
	Variables map[string]string
	// Env has more NAME=VALUE for a service or, under "", for all.
	Env map[string][]string
	// Traces is the URL of an OTLP/HTTP receiver; empty for none.
	Traces string
}

// A Cluster is safe for concurrent use.
type Cluster struct {
	Options
	NATS                *testbed.NATS
	Postgres, Redis, S3 *testbed.Server
	// Secrets is what deploy/env.sh wrote, with the edges' own credentials in their places.
	Secrets map[string]string

	services map[string]service
	// front is the first gateway's address.
	front string

	mu        sync.Mutex
	processes []*Process
}

// Start returns once every replica is ready.
func Start(options Options) (*Cluster, error) {
	c, err := New(options)
	if err != nil {
		return nil, err
	}
	if err := Together(c.Processes(), (*Process).Start); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

// New starts the edges, and makes the replicas without starting them.
func New(options Options) (_ *Cluster, err error) {
	c := &Cluster{Options: options}
	if c.Dir, err = filepath.Abs(c.Dir); err == nil {
		err = c.prepare()
	}
	if err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func (c *Cluster) prepare() error {
	root, err := Root()
	if err != nil {
		return err
	} else if err := c.read(root); err != nil {
		return err
	}
	var starts errgroup.Group
	starts.Go(func() (err error) { c.NATS, err = testbed.StartNATS(c.Dir, cmp.Or(c.NATSNodes, 1)); return err })
	starts.Go(func() (err error) { c.Postgres, err = testbed.StartPostgres(c.Dir); return err })
	starts.Go(func() (err error) { c.Redis, err = testbed.StartRedis(c.Dir); return err })
	starts.Go(func() (err error) { c.S3, err = testbed.StartS3(c.Dir); return err })
	starts.Go(func() (err error) { c.front, err = freeAddress(); return err })
	if c.Binary == "" {
		c.Binary = filepath.Join(c.Dir, "qamesh")
		starts.Go(func() error { return run(root, "go", "build", "-o", c.Binary, "./cmd/qamesh") })
	}
	if err := starts.Wait(); err != nil {
		return err
	}
	maps.Copy(c.Secrets, map[string]string{
		"NATS_PASSWORD": password(c.NATS.Nodes[0].URL), "POSTGRES_PASSWORD": password(c.Postgres.URL), "REDIS_PASSWORD": password(c.Redis.URL),
		"S3_ACCESS_KEY": c.S3.AccessKey, "S3_SECRET_KEY": c.S3.SecretKey,
	})
	for _, name := range c.Services() {
		count, given := c.Replicas[name]
		if !given {
			count = 1
		}
		for range count {
			if _, err := c.Add(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Cluster) read(root string) error {
	text, err := os.ReadFile(filepath.Join(root, "docker-compose.yml"))
	if err != nil {
		return err
	} else if c.services, err = readCompose(text); err != nil {
		return fmt.Errorf("docker-compose.yml: %w", err)
	}
	for name := range c.Replicas {
		if !slices.Contains(c.Services(), name) {
			return fmt.Errorf("docker-compose.yml has no service %s", name)
		}
	}
	secrets := filepath.Join(c.Dir, "secrets.env")
	if err = errors.Join(os.MkdirAll(c.Dir, 0o700), run(root, "sh", "deploy/env.sh", secrets)); err == nil {
		c.Secrets, err = godotenv.Read(secrets)
	}
	return err
}

// Root is the checkout that the working folder is in.
func Root() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil {
			return dir, nil
		}
	}
	return "", cmp.Or(err, errors.New("run this in a checkout of qamesh"))
}

func run(dir string, command ...string) error {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off", "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, output)
	}
	return nil
}

// Services names those of the compose file.
func (c *Cluster) Services() []string { return slices.Sorted(maps.Keys(c.services)) }

// Add makes one more replica, and does not start it.
func (c *Cluster) Add(service string) (*Process, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	number := 1
	for _, p := range c.processes {
		if p.Service == service {
			number++
		}
	}
	p, err := c.newProcess(service, number)
	if err == nil {
		c.processes = append(c.processes, p)
	}
	return p, err
}

// Processes returns the replicas of those services, or of all, whether or not they are running.
func (c *Cluster) Processes(services ...string) []*Process {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.processes), func(p *Process) bool { return len(services) > 0 && !slices.Contains(services, p.Service) })
}

// Together does something to each process at once.
func Together(processes []*Process, do func(*Process) error) error {
	var all sync.WaitGroup
	failures := make([]error, len(processes))
	for i, p := range processes {
		all.Go(func() { failures[i] = do(p) })
	}
	all.Wait()
	return errors.Join(failures...)
}

// Stop stops the services, callers first, and then the edges. Its error names those that did not end well.
func (c *Cluster) Stop() error {
	err := errors.Join(Together(c.Processes("gateway", "coordinator"), (*Process).Stop), Together(c.Processes(), (*Process).Stop))
	for _, server := range []*testbed.Server{c.Postgres, c.Redis, c.S3} {
		if server != nil {
			server.Stop()
		}
	}
	if c.NATS != nil {
		c.NATS.Stop()
	}
	return err
}
