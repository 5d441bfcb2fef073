// Package hosts reaches the browser host that owns a session, and waits on its page.
package hosts

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/durationpb"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
)

// Dial returns the connection to the host at an address.
type Dial func(address string) (grpc.ClientConnInterface, error)

// Session names that of an attempt, on the host at address.
func Session(address, execution string, attempt uint32) *corev1.Session {
	return &corev1.Session{Host: address, Id: fmt.Sprintf("%s/%d", execution, attempt)}
}

// At returns a client of the host at address.
func (dial Dial) At(address string) (browserhostv1.BrowserHostServiceClient, error) {
	conn, err := dial(address)
	if err != nil {
		return nil, fmt.Errorf("reach the browser host: %w", err)
	}
	return browserhostv1.NewBrowserHostServiceClient(conn), nil
}

// Watch shows each new state of a session's page to done, until done returns
// true or timeout has passed since the first look.
func (dial Dial) Watch(ctx context.Context, session *corev1.Session, timeout time.Duration, done func(*match.Page) bool) error {
	return dial.watch(ctx, &browserhostv1.ObserveRequest{Session: session}, timeout, done)
}

// Glance returns the page at once, and at little cost; see Page.copied.
func (dial Dial) Glance(ctx context.Context, session *corev1.Session, glance browserhostv1.Glance) (*match.Page, error) {
	host, err := dial.At(session.GetHost())
	if err != nil {
		return nil, err
	}
	seen, err := host.Observe(ctx, &browserhostv1.ObserveRequest{Session: session, Glance: glance})
	return match.Index(seen.GetPage()), err
}

func (dial Dial) watch(ctx context.Context, req *browserhostv1.ObserveRequest, timeout time.Duration, done func(*match.Page) bool) error {
	host, err := dial.At(req.GetSession().GetHost())
	if err != nil {
		return err
	}
	var page *corev1.Page
	return poll(timeout, func(wait *durationpb.Duration) error {
		req.Wait = wait
		seen, err := host.Observe(ctx, req)
		if page = seen.GetPage(); page != nil {
			req.AfterVersion = page.GetVersion()
		}
		return err
	}, func() bool { return page != nil && done(match.Index(page)) })
}
