package bus

import (
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// Embedded is a NATS server with JetStream inside this process. It opens no port.
type Embedded struct {
	server *server.Server
}

// Embed starts a server that keeps its streams in dir. The server takes no
// file lock, so dir must be this process's alone.
func Embed(dir string) (*Embedded, error) {
	s, err := server.NewServer(&server.Options{DontListen: true, NoSigs: true, NoLog: true, JetStream: true, StoreDir: dir})
	if err != nil {
		return nil, fmt.Errorf("configure the message bus: %w", err)
	}
	s.Start()
	if !s.ReadyForConnections(30 * time.Second) {
		s.Shutdown()
		return nil, errors.New("the message bus did not start")
	}
	return &Embedded{server: s}, nil
}

// Dial returns a new connection to the server.
func (e *Embedded) Dial() (*nats.Conn, error) {
	return nats.Connect("", nats.InProcessServer(e.server), nats.MaxReconnects(-1))
}

// Close stops the server and waits for it.
func (e *Embedded) Close() error {
	e.server.Shutdown()
	e.server.WaitForShutdown()
	return nil
}
