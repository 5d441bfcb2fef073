package inbox

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"sync"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// mostKept is how many messages a reader may fall behind by.
const mostKept = 2000

// A catcher is an SMTP server that takes any mail, with any password, and passes none on.
type catcher struct {
	server   *smtp.Server
	listener net.Listener

	mu   sync.Mutex
	kept []*corev1.Mail
	// arrived counts all that have, kept or not.
	arrived int
}

func listen(address string) (*catcher, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", address)
	if err != nil {
		return nil, err
	}
	c := &catcher{listener: listener}
	s := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &delivery{catcher: c}, nil }))
	s.Domain, s.AllowInsecureAuth, s.EnableSMTPUTF8, s.ErrorLog = "qamesh", true, true, log.New(io.Discard, "", 0)
	// Applications do send HTML on one line, whatever the standard says.
	s.MaxMessageBytes, s.MaxLineLength, s.MaxRecipients, s.ReadTimeout = LargestMessage, LargestMessage, 1000, 5*time.Minute
	c.server = s
	go s.Serve(listener) //nolint:errcheck // It ends with stop.
	return c, nil
}

func (c *catcher) stop() {
	_, _ = c.server.Close(), c.listener.Close() // One of them finds the port closed already.
}

type delivery struct {
	*catcher
	to []string
}

func (d *delivery) Reset()                               { d.to = nil }
func (d *delivery) Logout() error                        { return nil }
func (d *delivery) Mail(string, *smtp.MailOptions) error { return nil }
func (d *delivery) AuthMechanisms() []string             { return []string{sasl.Plain} }

func (d *delivery) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, _, _ string) error { return nil }), nil
}

func (d *delivery) Rcpt(to string, _ *smtp.RcptOptions) error {
	d.to = append(d.to, to)
	return nil
}

// Data goes by the envelope: a message reaches those that it is sent to, whatever its headers say.
func (d *delivery) Data(r io.Reader) error {
	raw, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	mail := Read(bytes.NewReader(raw))
	mail.To = d.to
	d.mu.Lock()
	defer d.mu.Unlock()
	d.kept, d.arrived = append(d.kept[max(0, len(d.kept)-mostKept+1):], mail), d.arrived+1
	return nil
}

type catch struct {
	*catcher
	seen int
}

func (c *catcher) follow() Reader {
	c.mu.Lock()
	defer c.mu.Unlock()
	return &catch{c, c.arrived}
}

func (c *catch) More(context.Context) ([]*corev1.Mail, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	fresh := c.arrived - c.seen
	if fresh > len(c.kept) {
		return nil, errTooMany
	}
	c.seen = c.arrived
	return c.kept[len(c.kept)-fresh:], nil
}

func (c *catch) Close() {}

var errTooMany = fmt.Errorf("more than %d messages arrived during the flow", mostKept)
