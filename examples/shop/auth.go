package shop

import (
	"net/http"
	"net/mail"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	maxEmailBytes     = 254
	minPasswordLength = 8
)

// authForm is what a refused form gets back, which never includes the password.
type authForm struct {
	Email    string
	Remember bool
}

func (s *server) showSignup(r *request) {
	s.render(r, http.StatusOK, "signup", view{Title: "Sign up", Data: authForm{}})
}

func (s *server) signup(r *request) {
	if s.bugs[bugSignup] {
		s.renderError(r, http.StatusInternalServerError, "Something went wrong", "We could not finish that request. Please try again later.")
		return
	}
	email, password := r.field("email"), r.PostForm.Get("password")
	problems := signupProblems(email, password)
	if len(problems) == 0 && !s.accounts.create(email, password) {
		problems = append(problems, "An account with that email already exists")
	}
	if len(problems) > 0 {
		s.render(r, http.StatusUnprocessableEntity, "signup", view{Title: "Sign up", Problems: problems, Data: authForm{Email: email}})
		return
	}
	if s.smtp != "" {
		s.askToConfirm(r, email)
		return
	}
	s.admit(r, email, 0)
}

func signupProblems(email, password string) []string {
	var problems []string
	if addr, err := mail.ParseAddress(email); err != nil || addr.Address != email || len(email) > maxEmailBytes {
		problems = append(problems, "Enter a valid email address")
	}
	if utf8.RuneCountInString(password) < minPasswordLength {
		problems = append(problems, "Password must be at least 8 characters")
	}
	return problems
}

func (s *server) showLogin(r *request) {
	s.render(r, http.StatusOK, "login", view{Title: "Log in", Data: authForm{}})
}

func (s *server) login(r *request) {
	form := authForm{Email: r.field("email"), Remember: r.Form.Has("remember")}
	if s.bugs[bugLogin] || !s.accounts.verify(form.Email, r.PostForm.Get("password")) {
		s.render(r, http.StatusUnprocessableEntity, "login", view{Title: "Log in", Problems: []string{"Wrong email or password"}, Data: form})
		return
	}
	if c := s.accounts.change(form.Email, func(*credential) {}); c.mailedCode != "" || c.totpSecret != "" {
		s.askForCode(r, form.Email)
		return
	}
	var lifetime time.Duration
	if form.Remember {
		lifetime = rememberFor
	}
	s.admit(r, form.Email, lifetime)
}

// admit signs the browser in under a new id, so that an id known beforehand is
// worth nothing. The cart comes along.
func (s *server) admit(r *request, email string, lifetime time.Duration) {
	before := s.visitors.remove(r.id)
	s.visitors.update(issueID(r.w, lifetime), func(v *visitor) {
		*v = visitor{Email: strings.Clone(email), Plan: plans[0], Settings: defaultSettings(email), Cart: before.Cart}
	})
	r.redirect("/dashboard")
}

func (s *server) logout(r *request) {
	s.visitors.remove(r.id)
	issueID(r.w, 0)
	r.redirect("/")
}

func (s *server) deleteAccount(r *request) {
	if r.visitor.Email == "" || isSeeded(r.visitor.Email) {
		r.jsonError(http.StatusForbidden, "sign in to an account of your own first")
		return
	}
	s.accounts.remove(r.visitor.Email)
	s.visitors.remove(r.id)
	r.w.WriteHeader(http.StatusNoContent)
}
