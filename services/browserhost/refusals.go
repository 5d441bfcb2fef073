package browserhost

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mxschmitt/playwright-go"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/guard"
)

const refusedRequest = "A request was not sent: %s."

// unsafeRedirect stands for Chromium's own refusal to follow a redirect to a file or to one of its own pages.
var unsafeRedirect = &guard.Refusal{Host: "the redirect's target", Kind: "not http or https", Never: true}

// refusals holds the documents that the guard has refused.
type refusals struct {
	mu sync.Mutex
	// page is that of a tab, until a verdict has told of it.
	page *guard.Refusal
	// frames holds those whose last failure was one.
	frames map[playwright.Frame]*guard.Refusal
}

// enforceLimits comes before any other listener to the context, so that a refusal is known once its request has ended.
func (s *session) enforceLimits() {
	if !s.shape().guarded {
		return
	}
	s.guardRelay()
	r := &s.refusals
	r.frames = map[playwright.Frame]*guard.Refusal{}
	s.context.OnRequestFailed(func(request playwright.Request) {
		if !request.IsNavigationRequest() {
			return
		}
		refused, frame := s.refusalOf(request.URL(), fmt.Sprint(request.Failure())), request.Frame()
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.frames[frame] = refused; refused != nil && (frame == nil || frame.ParentFrame() == nil) {
			r.page = refused
		}
	})
}

func (s *session) guardRelay() {
	s.relay.Load().Guard(guard.Policy{Trusted: s.limits.GetTrustedHosts()}, func(refused *guard.Refusal) { s.warn(refusedRequest, refused) })
}

// refusalOf returns nil unless it was the guard that made a request fail.
func (s *session) refusalOf(to, failure string) *guard.Refusal {
	switch {
	case s.limits == nil, strings.Contains(failure, blocked):
		return nil
	case strings.Contains(failure, "ERR_UNSAFE_REDIRECT"):
		return unsafeRedirect
	}
	refused, _ := errors.AsType[*guard.Refusal](s.relay.Load().Trouble(to))
	return refused
}

// refusedPage is the verdict on a step during which a tab was refused its page; nil if none was.
func (s *session) refusedPage() *corev1.Outcome {
	s.refusals.mu.Lock()
	refused := s.refusals.page
	s.refusals.page = nil
	s.refusals.mu.Unlock()
	if refused == nil {
		return nil
	}
	return s.refuse(refused)
}

// refuse makes a verdict of a refusal, in place of its warning.
func (s *session) refuse(refused *guard.Refusal) *corev1.Outcome {
	verdict, warning := refused.Outcome(), s.vault.hide(fmt.Sprintf(refusedRequest, refused))
	verdict.Detail, verdict.Subject = s.vault.hide(verdict.GetDetail()), s.vault.hide(verdict.GetSubject())
	s.mu.Lock()
	defer s.mu.Unlock()
	s.warnings = slices.DeleteFunc(s.warnings, func(each string) bool { return each == warning })
	return verdict
}

// whyRefused says why a frame shows the browser's error page; "" if that was not the guard's doing.
func (s *session) whyRefused(frame playwright.Frame) string {
	s.refusals.mu.Lock()
	refused := s.refusals.frames[frame]
	s.refusals.mu.Unlock()
	if refused == nil {
		return ""
	}
	return s.vault.hide(refused.Error())
}
