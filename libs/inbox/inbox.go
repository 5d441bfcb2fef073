// Package inbox reads the mail that an application sends: from an SMTP server of its own, from Mailpit, or by IMAP.
package inbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/guard"
)

// Default is the port that development set-ups usually send to.
const Default = "smtp://127.0.0.1:1025"

// ErrNotListening means that a guarded run has an smtp inbox which is not the server's own.
var ErrNotListening = errors.New("this server does not listen for mail there")

// LargestMessage is in bytes, attachments included.
const LargestMessage = 25 << 20

// A Reader follows an inbox from the moment that it was opened, by the inbox's own order and not by any clock.
type Reader interface {
	// More returns the messages that have arrived since the last call, oldest first. They may be shared, and must not be changed.
	More(ctx context.Context) ([]*corev1.Mail, error)
	Close()
}

// Parse checks an inbox's address. Its error does not repeat it.
func Parse(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Hostname() == "" && (u.Scheme != "smtp" || u.Port() == "") {
		return nil, errors.New("it is not an address such as smtp://127.0.0.1:1025, http://localhost:8025 or imaps://qa%40example.com@imap.example.com")
	}
	switch u.Scheme {
	case "smtp":
		if u.Port() == "" {
			return nil, errors.New("it needs the port to listen at, as in " + Default)
		}
	case "http", "https":
	case "imap", "imaps":
		if u.User.Username() == "" {
			return nil, errors.New("it needs a user, as in imaps://qa%40example.com@imap.example.com")
		}
	default:
		return nil, fmt.Errorf("its scheme is %s, and not smtp, http, https, imap or imaps", u.Scheme)
	}
	return u, nil
}

// Set holds a host's inboxes. An SMTP server stays up from its first use until Close.
type Set struct {
	mu       sync.Mutex
	catchers map[string]*catcher
}

// Listen starts an inbox's SMTP server, if it is one and has not started. limits is nil for a run with no guard.
func (s *Set) Listen(u *url.URL, limits *corev1.Guard) error {
	_, err := s.catcherAt(u, limits)
	return err
}

func (s *Set) catcherAt(u *url.URL, limits *corev1.Guard) (*catcher, error) {
	if allowed := limits.GetMailListener(); u.Scheme == "smtp" && limits != nil {
		if allowed == "" {
			return nil, ErrNotListening
		} else if u.Host != allowed {
			return nil, fmt.Errorf("%w, only at smtp://%s", ErrNotListening, allowed)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if u.Scheme != "smtp" || s.catchers[u.Host] != nil {
		return s.catchers[u.Host], nil
	}
	c, err := listen(u.Host)
	if err != nil {
		return nil, fmt.Errorf("listen for mail: %w", err)
	}
	if s.catchers == nil {
		s.catchers = map[string]*catcher{}
	}
	s.catchers[u.Host] = c
	return c, nil
}

// Open begins to follow an inbox. limits is as for Listen.
func (s *Set) Open(ctx context.Context, u *url.URL, limits *corev1.Guard) (Reader, error) {
	dial, client := new(net.Dialer).DialContext, http.DefaultClient
	if limits != nil {
		policy := guard.Policy{Trusted: limits.GetTrustedHosts()}
		dial, client = policy.DialContext, policy.Client()
	}
	switch u.Scheme {
	case "smtp":
		c, err := s.catcherAt(u, limits)
		if err != nil {
			return nil, err
		}
		return c.follow(), nil
	case "imap", "imaps":
		return openIMAP(ctx, u, dial)
	}
	return openMailpit(ctx, u, client)
}

// Close stops the SMTP servers.
func (s *Set) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.catchers {
		c.stop()
	}
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
