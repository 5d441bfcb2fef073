package browserhost

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/mxschmitt/playwright-go"
)

const (
	// settlePatience bounds the wait for what may never end: a DOM that keeps
	// changing, or a GET that may be a long poll. The next step does its own
	// waiting. A page's load and its writes get the whole timeout.
	settlePatience = 2 * time.Second
	pollPause      = 10 * time.Millisecond
)

// A settling is the wait after one action.
type settling struct {
	// document is the one that the page had before.
	document string
	// entered is set if the action only put a value in a field.
	entered bool
	began   time.Time
}

// makeUpForHurry gives the page the quiet time that it was spared. It can put work off in
// ways that are not watched, so this comes before any verdict and before the page is left.
func (s *session) makeUpForHurry() error {
	if spared := s.hurried.Load(); spared != nil {
		return s.settle(settling{document: spared.document, began: spared.began})
	}
	return nil
}

// settle waits for the page to finish reacting to an action: for its load, for
// the requests that the action started, for a quiet DOM and, unless it is still
// the same document, for its fonts and animations. A dialog ends the wait.
func (s *session) settle(how settling) error {
	s.hurried.Store(nil)
	s.network.beginSettling()
	unblocked, done := s.dialogs.unblocked(s.alive)
	defer done()
	start, failures := time.Now(), 0
	how.began = cmp.Or(how.began, start)
	giveUp := start.Add(min(settlePatience, s.timeout))
	for {
		page, err := s.page()
		if err != nil {
			return err
		}
		before := s.network.backlog()
		if s.network.lastDocument().failure == timedOut {
			s.stopLoading(page)
			return nil
		}
		reason := "request"
		if !before.fresh {
			wait := max(time.Until(giveUp), 100*time.Millisecond)
			// An error means that the document has gone, or that the browser is
			// holding the call back until the next one arrives.
			ctx, cancel := context.WithTimeout(unblocked, wait+time.Second)
			reason, err = s.settleFrame(ctx, page.MainFrame(), how, wait, time.Since(later(how.began, before.endedAt)))
			cancel()
			if err == nil || errors.Is(err, context.DeadlineExceeded) {
				failures = 0
			} else if failures++; failures > mostFailures {
				return err
			}
		}
		if unblocked.Err() != nil {
			return context.Cause(s.alive)
		}
		after := s.network.backlog()
		if last := s.lastStir.Load(); reason == "" && last != nil && last.OpensTab && !s.stirred.Load() {
			reason = "tab"
		}
		if reason == "" && !after.fresh && after.endedAt.Equal(before.endedAt) && s.current() == page {
			return nil
		}
		if arriving := after.matters || reason == "loading" || err != nil; arriving && time.Since(start) < s.timeout+bodyPatience {
			giveUp = time.Now().Add(min(settlePatience, s.timeout))
		} else if reason == "loading" {
			s.warn("%s was still loading after %s.", page.URL(), s.timeout)
			return nil
		}
		if time.Now().After(giveUp) {
			return nil
		}
		select {
		case <-before.superseded:
		case <-time.After(pollPause):
		case <-s.alive.Done():
			return context.Cause(s.alive)
		}
	}
}

// settleFrame returns why the frame has not settled after wait; "" if it has. No request has ended for the time still.
func (s *session) settleFrame(ctx context.Context, frame playwright.Frame, how settling, wait, still time.Duration) (string, error) {
	var answer struct {
		Reason  string
		Hurried bool
		Stir    stir
	}
	result, err := s.call(ctx, frame, wait, "settle", map[string]any{
		"waitMs": ms(wait), "stillMs": ms(still), "visualUnless": how.document, "entered": how.entered && !s.network.madeAny(), "action": int(s.action.Load()),
	})
	if err == nil {
		err = reread(result, &answer)
	}
	if err != nil {
		return "leaving", err
	}
	if last := s.lastStir.Load(); last != nil {
		answer.Stir.PressedAt, answer.Stir.OpensTab = max(answer.Stir.PressedAt, last.PressedAt), answer.Stir.OpensTab || last.OpensTab
	}
	s.lastStir.Store(&answer.Stir)
	if answer.Hurried {
		s.hurried.Store(&how)
	}
	return answer.Reason, nil
}

// stopLoading gives up on a page that never came. Until then Chromium answers
// nothing about the old one, not even a request for its screenshot.
func (s *session) stopLoading(page playwright.Page) {
	ctx, cancel := context.WithTimeout(s.alive, responsePatience)
	defer cancel()
	err := do(ctx, func() error {
		if !s.tabs.devtoolsOf(page).speaks {
			_, err := page.Evaluate("window.stop()")
			return err
		}
		_, err := s.tabs.devtoolsOf(page).send("Page.stopLoading", map[string]any{})
		return err
	})
	if err != nil {
		s.warn("The page could not be stopped: %s", s.explain(err))
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
