package bus

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// A Door lets other systems connect to an embedded server. Each workspace is a NATS account of its own, into which only its
// request and event subjects are imported. Permissions alone would not do: they do not cover the subject that a message names for its reply.
type Door struct {
	// Address is a host and a port; the port 0 is any free one.
	Address string
	// TLS may be nil.
	TLS *tls.Config

	embedded *Embedded
	// mu keeps a connection from entering an account that is half made, or with a token that is being revoked.
	mu    sync.Mutex
	admit func(token string) (workspace, name string)
	// opened is closed once admit is set.
	opened chan struct{}
}

// Open starts to let connections in. admit returns the workspace that a token may use, and a name for the token; "" to refuse it.
func (d *Door) Open(admit func(token string) (workspace, name string)) {
	d.admit = admit
	close(d.opened)
}

func (d *Door) fit(e *Embedded, options *server.Options) error {
	// The server itself would only log that it cannot listen.
	probe, err := new(net.ListenConfig).Listen(context.Background(), "tcp", d.Address)
	if err != nil {
		return fmt.Errorf("listen for NATS: %w", err)
	}
	at, _ := probe.Addr().(*net.TCPAddr)
	d.embedded, d.opened, e.token = e, make(chan struct{}), rand.Text()
	options.DontListen, options.Host, options.Port, options.CustomClientAuthentication = false, at.IP.String(), at.Port, (*doorman)(d)
	options.TLSConfig, options.MaxConn, options.MaxSubs = d.TLS, 2000, 10_000
	return probe.Close()
}

// URL is where the server listens.
func (d *Door) URL() string { return d.embedded.server.ClientURL() }

// Expel closes the connections that were admitted under that name.
func (d *Door) Expel(name string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	found, err := d.embedded.server.Connz(&server.ConnzOptions{User: name, Limit: 1 << 20})
	if err != nil {
		return err
	}
	for _, conn := range found.Conns {
		_ = d.embedded.server.DisconnectClientByID(conn.Cid) // It may have left by itself.
	}
	return nil
}

type doorman Door

func (d *doorman) Check(client server.ClientAuthentication) bool {
	token := cmp.Or(client.GetOpts().Token, client.GetOpts().Password)
	if subtle.ConstantTimeCompare([]byte(token), []byte(d.embedded.token)) == 1 {
		return true
	}
	// A client that is refused twice gives up, so one that is back early after a restart waits.
	select {
	case <-d.opened:
	case <-time.After(2 * time.Second):
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	workspace, name := d.admit(token)
	if workspace == "" || client.Kind() != server.CLIENT {
		return false
	}
	requests, events := publicRequestPrefix+workspace, publicEventPrefix+workspace+".>"
	own := d.embedded.server.GlobalAccount()
	account, isNew := d.embedded.server.LookupOrRegisterAccount("workspace-" + workspace)
	if only := []*server.Account{account}; isNew && errors.Join(own.AddServiceExport(requests, only), own.AddStreamExport(events, only),
		account.AddServiceImport(own, requests, requests), account.AddStreamImport(own, events, "")) != nil {
		return false
	}
	client.RegisterUser(&server.User{Username: name, Account: account, Permissions: &server.Permissions{
		Publish:   &server.SubjectPermission{Allow: []string{requests}},
		Subscribe: &server.SubjectPermission{Allow: []string{events, "_INBOX.>"}},
	}})
	return true
}
