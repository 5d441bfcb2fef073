package bus

import (
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

// External says how to reach NATS servers that are not in this process.
type External struct {
	// URLs has one or more between commas, each with any user and password, or token.
	URLs string
	// These name files, and may be empty.
	Creds, CA, Cert, Key string
}

// Dial returns a connection that tries, for as long as it is open, to reach one of the servers. Its error holds no password.
func (e External) Dial(name string) (*nats.Conn, error) {
	for each := range strings.SplitSeq(e.URLs, ",") {
		if u, err := url.Parse(strings.TrimSpace(each)); err != nil || u.Hostname() == "" || u.Scheme != "nats" && u.Scheme != "tls" || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
			return nil, errors.New("it is not an address such as nats://user:password@host:4222, or several between commas")
		}
	}
	options := []nats.Option{
		nats.Name(name), nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(250 * time.Millisecond), nats.ReconnectJitter(250*time.Millisecond, 250*time.Millisecond), nats.PingInterval(2 * time.Second), nats.MaxPingsOutstanding(3),
		// The default writes to standard error. Ping tells what is wrong.
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
	}
	if e.Creds != "" {
		options = append(options, nats.UserCredentials(e.Creds))
	}
	if e.CA != "" {
		options = append(options, nats.RootCAs(e.CA))
	}
	if e.Cert+e.Key != "" {
		options = append(options, nats.ClientCert(e.Cert, e.Key))
	}
	return nats.Connect(e.URLs, options...)
}
