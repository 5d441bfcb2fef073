package browserhost

import (
	"net/url"
	"slices"
	"strings"

	"github.com/mxschmitt/playwright-go"

	"github.com/qamesh/qamesh/libs/address"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/inbox"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/relay"
	"github.com/qamesh/qamesh/libs/secret"
)

// takeEnvironment unseals and checks what surrounds the application. It starts nothing.
func (s *session) takeEnvironment(req *browserhostv1.OpenRequest) (err error) {
	environment := req.GetEnvironment()
	s.trusted, s.limits = environment.GetTrustedHosts(), environment.GetGuard()
	s.noteHome(req.GetBaseUrl())
	if s.access, err = relay.Open(s.cfg.Key, environment.GetAccess()); err != nil {
		return err
	}
	for _, sealed := range environment.GetHidden() {
		value, err := s.cfg.Key.Open(sealed)
		if err != nil {
			return err
		}
		s.vault.add(s.vault.marks, map[string]string{value: secret.Reference(sealed.GetName())})
	}
	for _, given := range environment.GetRoutes() {
		if _, err := s.routes.add(given, false); err != nil {
			return err
		}
	}
	if sealed := environment.GetInbox(); sealed != nil {
		at, err := s.cfg.Key.Open(sealed)
		if err == nil {
			s.mail.address, err = inbox.Parse(at)
		}
		return err
	}
	return nil
}

// unreached is the browser's account of why a request failed or, since that then says little, the relay's.
func (s *session) unreached(to, failure string) string {
	if trouble := s.relay.Load().Trouble(to); trouble != nil && !strings.Contains(failure, blocked) {
		return s.vault.hide(trouble.Error())
	}
	return failure
}

// noteHome takes the first address that it is given for the application's.
func (s *session) noteHome(at string) {
	if u, err := url.Parse(s.vault.reveal(at)); err == nil && u.Host != "" {
		s.home.CompareAndSwap(nil, u)
	}
}

// guard refuses to give a secret to a frame that is neither the application's nor trusted.
func (s *session) guard(frame playwright.Frame) error {
	at := func() string { return strings.TrimPrefix(frame.URL(), "blob:") }
	// A frame with no address of its own is its parent's.
	for !webAddress.MatchString(at()) && frame.ParentFrame() != nil {
		frame = frame.ParentFrame()
	}
	u, err := url.Parse(at())
	if err != nil || u.Host == "" {
		return refusal{outcome.Because(outcome.Error("The secret was not used, because the page has no host that --trust could name."), corev1.Reason_REASON_UNTRUSTED, "")}
	}
	if home := s.home.Load(); home != nil && address.SameHost(home, u) || slices.ContainsFunc(s.trusted, func(host string) bool { return address.OnHost(host, u) }) {
		return nil
	}
	verdict := outcome.Error("The secret was not used, because %s is not the base URL's host, and was not given with --trust.", u.Host)
	return refusal{outcome.Advise(outcome.Because(verdict, corev1.Reason_REASON_UNTRUSTED, u.Host), "if that host is yours or your sign-in provider's, pass --trust "+s.vault.hide(u.Host))}
}
