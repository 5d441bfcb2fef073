package hosts

import (
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"google.golang.org/protobuf/proto"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/sight"
)

// What an agent needs of a host to show a model its page.

// Account opens a task's account, such that the session's host takes its secrets out of every question.
func (dial Dial) Account(models model.Set, grant *corev1.ModelGrant, session *corev1.Session) *model.Account {
	account := models.Open(grant)
	account.Redact = func(ctx context.Context, text string) (string, error) { return dial.Redact(ctx, session, text) }
	return account
}

// Redact takes a session's secrets out of a text.
func (dial Dial) Redact(ctx context.Context, session *corev1.Session, text string) (string, error) {
	host, err := dial.At(session.GetHost())
	if err != nil {
		return "", err
	}
	clean, err := host.Redact(ctx, &browserhostv1.RedactRequest{Session: session, Texts: []string{text}})
	if err != nil || len(clean.GetTexts()) != 1 {
		return "", fmt.Errorf("take out the secrets: %w", err)
	}
	return clean.GetTexts()[0], nil
}

// WatchRedacted is Watch for a page that a model may be shown. It returns the last state that it saw.
func (dial Dial) WatchRedacted(ctx context.Context, session *corev1.Session, timeout time.Duration, done func(*match.Page) bool) (last *match.Page, err error) {
	err = dial.watch(ctx, &browserhostv1.ObserveRequest{Session: session, Redacted: true}, timeout, func(page *match.Page) bool {
		last = page
		return done(page)
	})
	return last, err
}

// Settled is true of a page that will not change by itself.
func Settled(page *match.Page) bool { return page.GetUnsettled() == "" }

// ErrNoPicture says that a native dialog is open, or that the page's secrets could not be covered.
var ErrNoPicture = errors.New("no picture of the page could be taken")

// Photograph returns a picture of the page with its secrets covered.
func (dial Dial) Photograph(ctx context.Context, session *corev1.Session) (*sight.Shot, error) {
	host, err := dial.At(session.GetHost())
	if err != nil {
		return nil, err
	}
	taken, err := host.Photograph(ctx, &browserhostv1.PhotographRequest{Session: session})
	if err != nil {
		return nil, err
	} else if len(taken.GetPng()) == 0 {
		return nil, ErrNoPicture
	}
	picture, err := sight.Decode(taken.GetPng())
	return &sight.Shot{Image: picture, Page: match.Index(taken.GetPage()), Viewport: image.Pt(int(taken.GetViewport().GetX()), int(taken.GetViewport().GetY()))}, err
}

// WatchAndLook is Watch for something that may only be drawn, which changes nothing in the markup. While
// done asks for it, look is called: on the settled page, then less and less often, and last at the timeout.
func (dial Dial) WatchAndLook(ctx context.Context, req *browserhostv1.ObserveRequest, timeout time.Duration, done func(*match.Page) (final, wanted bool), look func() (final bool, err error)) error {
	var giveUp, nextLook time.Time
	var final, wanted bool
	for wait, pause := timeout, 300*time.Millisecond; ; pause *= 2 {
		err := dial.watch(ctx, proto.CloneOf(req), wait, func(page *match.Page) bool {
			if giveUp.IsZero() {
				giveUp = time.Now().Add(timeout)
			}
			final, wanted = done(page)
			return final || wanted && Settled(page) && time.Now().After(nextLook)
		})
		if err == nil && wanted {
			var seen bool
			seen, err = look()
			final = final || seen
		}
		if err != nil || final || !time.Now().Before(giveUp) {
			return err
		}
		wait = min(pause, time.Until(giveUp))
		nextLook = time.Now().Add(wait)
	}
}
