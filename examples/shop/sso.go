package shop

import (
	"net"
	"net/http"
)

// Single sign-on. The provider is the shop itself under its other loopback name, which is another origin.

func otherOrigin(r *request) string {
	host, port, _ := net.SplitHostPort(r.Host) // With no port, the address leads nowhere.
	if host == "localhost" {
		return "http://127.0.0.1:" + port
	}
	return "http://localhost:" + port
}

func (s *server) startSSO(r *request) { r.redirect(otherOrigin(r) + "/sso/authorize") }

func (s *server) showProvider(r *request) {
	s.render(r, http.StatusOK, "provider", view{Title: "Fernhill ID"})
}

func (s *server) authorize(r *request) {
	if !isSeeded(r.field("email")) || !s.accounts.verify(Email, r.PostForm.Get("password")) {
		s.render(r, http.StatusUnprocessableEntity, "provider", view{Title: "Fernhill ID", Problems: []string{"Wrong email or password"}})
		return
	}
	r.redirect(otherOrigin(r) + "/sso/return?token=" + s.tickets.issue(Email))
}
