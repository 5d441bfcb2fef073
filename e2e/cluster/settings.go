package cluster

import (
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/testbed"
)

func (c *Cluster) newProcess(name string, number int) (p *Process, err error) {
	s, known := c.services[name]
	if !known {
		return nil, fmt.Errorf("docker-compose.yml has no service %s", name)
	}
	p = &Process{Service: name, Name: fmt.Sprint(name, "-", number), Command: append([]string{c.Binary}, s.Command...), Address: c.front}
	p.dir, p.Log = c.Dir, filepath.Join(c.Dir, p.Name+".log")
	if p.Ops, err = freeAddress(); err == nil && p.Name != "gateway-1" {
		p.Address, err = freeAddress()
	}
	if err != nil {
		return nil, err
	}
	variables := maps.Clone(c.Secrets)
	maps.Copy(variables, c.Variables)
	settings, err := s.settings(variables, map[string]string{
		"QAMESH_NATS_URL": c.NATS.URL, "QAMESH_REDIS_URL": c.Redis.URL, "QAMESH_DATABASE_URL": c.Postgres.URL,
		"QAMESH_S3_ENDPOINT": c.S3.URL, "QAMESH_S3_PUBLIC_URL": c.S3.URL, "OTEL_EXPORTER_OTLP_ENDPOINT": c.Traces,
		"QAMESH_LISTEN": p.Address, "QAMESH_OPS_LISTEN": p.Ops, "QAMESH_PUBLIC_URL": c.URL(), "QAMESH_DATA_DIR": filepath.Join(c.Dir, p.Name),
	})
	if err != nil {
		return nil, fmt.Errorf("docker-compose.yml: %s's %w", name, err)
	}
	p.Env = []string{"QAMESH_NATS_CA=" + c.NATS.CA}
	for _, setting := range slices.Sorted(maps.Keys(settings)) {
		p.Env = append(p.Env, setting+"="+settings[setting])
	}
	p.Env = slices.Concat(p.Env, c.Env[""], c.Env[name])
	return p, nil
}

// URL is the first gateway's.
func (c *Cluster) URL() string { return "http://" + c.front }

// StatusEnv is the NAME=VALUE that "qamesh status" needs.
func (c *Cluster) StatusEnv() []string {
	return []string{"QAMESH_NATS_URL=" + c.NATS.URL, "QAMESH_NATS_CA=" + c.NATS.CA, "QAMESH_REDIS_URL=" + c.Redis.URL, "QAMESH_DATABASE_URL=" + c.Postgres.URL}
}

// Status returns the command "qamesh status", not yet started.
func (c *Cluster) Status(flags ...string) *exec.Cmd {
	cmd := exec.Command(c.Binary, append([]string{"status"}, flags...)...)
	cmd.Env = append(inherited(), c.StatusEnv()...)
	return cmd
}

// inherited leaves out what would configure a service. If S3's keys are missing, AWS's client must not look off this machine.
func inherited() []string {
	return append(slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		first, _, _ := strings.Cut(name, "_")
		return slices.Contains([]string{"QAMESH", "AWS", "OTEL", "GITHUB"}, first) || strings.HasSuffix(name, "_API_KEY") || strings.HasSuffix(name, "_BASE_URL")
	}), "AWS_EC2_METADATA_DISABLED=true")
}

func freeAddress() (string, error) {
	port, err := testbed.FreePort()
	return fmt.Sprint("127.0.0.1:", port), err
}

func password(address string) string {
	parsed, _ := url.Parse(address) // testbed made it.
	password, _ := parsed.User.Password()
	return password
}
