package inbox

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

type dialer func(ctx context.Context, network, address string) (net.Conn, error)

// A folder reads one IMAP folder, and changes nothing in it.
type folder struct {
	address *url.URL
	dial    dialer
	// client is nil after an error, so that the next call connects anew.
	client *imapclient.Client
	// next is the lowest id that has not been seen, among those of that validity.
	next     imap.UID
	validity uint32
}

func openIMAP(ctx context.Context, u *url.URL, dial dialer) (Reader, error) {
	f := &folder{address: u, dial: dial}
	return f, f.with(ctx, func(now *imap.SelectData) error {
		if f.next, f.validity = now.UIDNext, now.UIDValidity; f.next == 0 {
			return errors.New("the server does not say how far the folder has come")
		}
		return nil
	})
}

// connect sends the password in the clear only to this machine.
func (f *folder) connect(ctx context.Context) (*imapclient.Client, error) {
	u := f.address
	conn, err := f.dial(ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"imap": "143", "imaps": "993"}[u.Scheme])))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	var client *imapclient.Client
	switch secure := (&tls.Config{ServerName: u.Hostname()}); {
	case u.Scheme == "imaps":
		client = imapclient.New(tls.Client(conn, secure), nil)
	case isLoopback(u.Hostname()):
		client = imapclient.New(conn, nil)
	default:
		if client, err = imapclient.NewStartTLS(conn, &imapclient.Options{TLSConfig: secure}); err != nil {
			return nil, fmt.Errorf("start TLS: %w", err)
		}
	}
	password, _ := u.User.Password()
	if err = client.WaitGreeting(); err == nil {
		err = client.Login(u.User.Username(), password).Wait()
	}
	if err != nil {
		client.Close()
		return nil, fmt.Errorf("log in: %w", err)
	}
	return client, nil
}

// with selects the folder anew each time, which is what makes every server show new mail.
func (f *folder) with(ctx context.Context, work func(*imap.SelectData) error) (err error) {
	if f.client == nil {
		if f.client, err = f.connect(ctx); err != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	client := f.client
	defer context.AfterFunc(ctx, func() { client.Close() })()
	now, err := client.Select(cmp.Or(strings.Trim(f.address.Path, "/"), "INBOX"), &imap.SelectOptions{ReadOnly: true}).Wait()
	if err == nil {
		err = work(now)
	}
	if err != nil {
		f.Close()
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}

func (f *folder) More(ctx context.Context) (all []*corev1.Mail, err error) {
	err = f.with(ctx, func(now *imap.SelectData) error {
		switch {
		case now.UIDValidity != f.validity:
			return errors.New("the server has renumbered the folder")
		case now.UIDNext <= f.next:
			return nil
		}
		whole := &imap.FetchItemBodySection{Peek: true, Partial: &imap.SectionPartial{Size: LargestMessage}}
		fetched, err := f.client.Fetch(imap.UIDSet{{Start: f.next, Stop: now.UIDNext - 1}}, &imap.FetchOptions{UID: true, BodySection: []*imap.FetchItemBodySection{whole}}).Collect()
		if err != nil {
			return err
		}
		slices.SortFunc(fetched, func(a, b *imapclient.FetchMessageBuffer) int { return cmp.Compare(a.UID, b.UID) })
		for _, message := range fetched {
			for _, section := range message.BodySection {
				all = append(all, Read(bytes.NewReader(section.Bytes)))
			}
		}
		f.next = now.UIDNext
		return nil
	})
	return all, err
}

func (f *folder) Close() {
	if f.client != nil {
		f.client.Close()
	}
	f.client = nil
}
