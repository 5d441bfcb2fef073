package testbed

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// NATS is one or more processes with JetStream, which take only TLS.
type NATS struct {
	// A node's Start waits for JetStream to have a leader only if most nodes are running, so they can be started in turn.
	Nodes []*Server
	// URL has each node's, between commas.
	URL string
	// CA is the file of the authority that a client must trust.
	CA string
}

const (
	nodeConfig = `server_name: %s
listen: %q
authorization { user: qamesh, password: %q }
tls { cert_file: %q, key_file: %q, timeout: 10 }
jetstream { store_dir: %q }
`
	clusterConfig = `cluster {
  name: qamesh
  listen: %q
  authorization { user: route, password: %q }
  tls { cert_file: %q, key_file: %q, ca_file: %q, timeout: 10 }
  routes: [%s]
}
`
)

// StartNATS starts 1 node or 3, and returns once a stream can have a copy on each.
func StartNATS(dir string, nodes int) (*NATS, error) {
	if nodes != 1 && nodes != 3 {
		return nil, fmt.Errorf("NATS runs on 1 node or 3, not %d", nodes)
	}
	n, err := configureNATS(dir, nodes)
	if err != nil {
		return nil, err
	}
	if err := n.start(); err != nil {
		n.Stop()
		return nil, err
	}
	return n, nil
}

// Stop stops every node.
func (n *NATS) Stop() {
	for _, node := range n.Nodes {
		node.Stop()
	}
}

func configureNATS(dir string, nodes int) (*NATS, error) {
	program, err := Find("nats-server")
	if err != nil {
		return nil, err
	}
	ca, err := NewCA(dir)
	if err != nil {
		return nil, err
	}
	cert, key, err := ca.Issue("127.0.0.1", "localhost")
	if err != nil {
		return nil, err
	}
	ports, err := freePorts(2 * nodes)
	if err != nil {
		return nil, err
	}
	// The prefix keeps a password from being read as a number.
	password, routePassword := "p"+rand.Text(), "p"+rand.Text()
	var routes, urls []string
	for _, port := range ports[nodes:] {
		routes = append(routes, fmt.Sprintf(`"nats://route:%s@%s"`, routePassword, loopback(port)))
	}
	n := &NATS{CA: ca.File}
	for i := range nodes {
		s, err := newServer(dir, fmt.Sprintf("nats-%d", i+1))
		if err != nil {
			return nil, err
		}
		config := fmt.Sprintf(nodeConfig, s.name, loopback(ports[i]), password, cert, key, s.dir)
		if nodes > 1 {
			config += fmt.Sprintf(clusterConfig, loopback(ports[nodes+i]), routePassword, cert, key, ca.File, strings.Join(routes, ", "))
		}
		if err := s.write("nats.conf", "%s", config); err != nil {
			return nil, err
		}
		s.URL = fmt.Sprintf("tls://qamesh:%s@%s", password, loopback(ports[i]))
		s.command = func() *exec.Cmd { return s.prepare(program, "-c", "nats.conf") }
		s.ready = n.through(s, n.hasLeader)
		n.Nodes, urls = append(n.Nodes, s), append(urls, s.URL)
	}
	n.URL = strings.Join(urls, ",")
	return n, nil
}

func (n *NATS) start() error {
	for _, node := range n.Nodes {
		if err := node.launch(); err != nil {
			return err
		}
	}
	for _, node := range n.Nodes {
		if err := node.await(node.ready); err != nil {
			return err
		}
	}
	return n.Nodes[0].await(n.through(n.Nodes[0], n.placesStreams))
}

func (n *NATS) through(node *Server, ask func(context.Context, jetstream.JetStream) error) func(context.Context) error {
	return func(ctx context.Context) error {
		conn, err := nats.Connect(node.URL, nats.RootCAs(n.CA), nats.NoReconnect())
		if err != nil {
			return err
		}
		defer conn.Close()
		js, err := jetstream.New(conn)
		if err != nil {
			return err
		}
		return ask(ctx, js)
	}
}

func (n *NATS) hasLeader(ctx context.Context, js jetstream.JetStream) error {
	running := 0
	for _, node := range n.Nodes {
		if node.running.Load() {
			running++
		}
	}
	if running <= len(n.Nodes)/2 {
		return nil
	}
	// Only the leader answers, so without one the question is lost.
	ctx, cancel := context.WithTimeout(ctx, 250*time.Millisecond)
	defer cancel()
	_, err := js.AccountInfo(ctx)
	return err
}

// placesStreams tries it, since a new leader may not have heard of every node.
func (n *NATS) placesStreams(ctx context.Context, js jetstream.JetStream) error {
	const name = "TESTBED"
	if _, err := js.CreateStream(ctx, jetstream.StreamConfig{Name: name, Replicas: len(n.Nodes), Storage: jetstream.MemoryStorage}); err != nil {
		return err
	}
	if err := js.DeleteStream(ctx, name); !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	return nil
}
