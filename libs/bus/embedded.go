package bus

import (
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// Embedded is a NATS server with JetStream inside this process.
type Embedded struct {
	server *server.Server
	// token is that of the process's own connections; empty if there can be no others.
	token string
}

// Embed starts a server that keeps its streams in dir. The server takes no file lock,
// so dir must be this process's alone. It opens a port only if it is given a door.
func Embed(dir string, door *Door) (*Embedded, error) {
	options := &server.Options{DontListen: true, NoSigs: true, NoLog: true, JetStream: true, StoreDir: dir}
	e := &Embedded{}
	if door != nil {
		if err := door.fit(e, options); err != nil {
			return nil, err
		}
	}
	var err error
	if e.server, err = server.NewServer(options); err != nil {
		return nil, fmt.Errorf("configure the message bus: %w", err)
	}
	e.server.Start()
	if !e.server.ReadyForConnections(30 * time.Second) {
		e.server.Shutdown()
		return nil, errors.New("the message bus did not start")
	}
	return e, nil
}

// Dial returns a new connection to the server.
func (e *Embedded) Dial() (*nats.Conn, error) {
	return nats.Connect("", nats.InProcessServer(e.server), nats.MaxReconnects(-1), nats.Token(e.token))
}

// Close stops the server and waits for it.
func (e *Embedded) Close() error {
	e.server.Shutdown()
	e.server.WaitForShutdown()
	return nil
}
