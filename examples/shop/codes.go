package shop

import (
	"crypto/rand"
	"net/http"
	"strings"

	"github.com/pquerna/otp/totp"
)

// The second step of a login, for an account that awaits its mailed code or has an authenticator.

func (s *server) askForCode(r *request, email string) {
	s.visitors.update(r.id, func(v *visitor) { v.Pending = strings.Clone(email) })
	r.redirect("/code")
}

func (s *server) renderCode(r *request, status int, problems ...string) {
	title, hint := "Two-factor login", "Enter the code from your authenticator app."
	if s.accounts.change(r.visitor.Pending, func(*credential) {}).mailedCode != "" {
		title, hint = "Check your inbox", "We have sent you a link and a code."
	}
	s.render(r, status, "code", view{Title: title, Data: hint, Problems: problems})
}

func (s *server) showCode(r *request) { s.renderCode(r, http.StatusOK) }

func (s *server) takeCode(r *request) {
	code, right := strings.Clone(r.field("code")), false
	s.accounts.change(r.visitor.Pending, func(c *credential) {
		if c.mailedCode != "" {
			right = code == c.mailedCode
		} else {
			right = c.totpSecret != "" && code != c.lastCode && totp.Validate(code, c.totpSecret)
		}
		if right {
			c.mailedCode, c.lastCode = "", code
		}
	})
	if !right {
		s.renderCode(r, http.StatusUnprocessableEntity, "That code is wrong, or has been used")
		return
	}
	s.admit(r, r.visitor.Pending, 0)
}

func (s *server) renderTwoFactor(r *request, status int, problems ...string) {
	s.render(r, status, "code", view{Title: "Set up two-factor login", Data: "Give your authenticator app this key: " + r.visitor.OfferedSecret, Problems: problems})
}

func (s *server) showTwoFactor(r *request) {
	r.visitor = s.visitors.update(r.id, func(v *visitor) { v.OfferedSecret = rand.Text()[:24] })
	s.renderTwoFactor(r, http.StatusOK)
}

func (s *server) enrol(r *request) {
	switch offered := r.visitor.OfferedSecret; {
	case isSeeded(r.visitor.Email):
		s.renderTwoFactor(r, http.StatusUnprocessableEntity, "The shared account cannot have two-factor login")
	case offered == "" || !totp.Validate(r.field("code"), offered):
		s.renderTwoFactor(r, http.StatusUnprocessableEntity, "That code is wrong")
	default:
		s.accounts.change(r.visitor.Email, func(c *credential) { c.totpSecret = offered })
		s.visitors.update(r.id, func(v *visitor) { v.Notice = "Two-factor login is on" })
		r.redirect("/settings")
	}
}
