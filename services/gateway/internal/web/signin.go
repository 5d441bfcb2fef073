package web

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/qamesh/qamesh/services/gateway/internal/accounts"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// Signing in is HTTP's own, since it sets a cookie. So no RPC is open to a caller without credentials.

func (s *Server) signInRoutes(mux *http.ServeMux) {
	mux.HandleFunc("POST /auth/sign-in", func(w http.ResponseWriter, r *http.Request) {
		given, _, err := s.readAttempt(r)
		var session accounts.Session
		if err == nil {
			session, err = s.Accounts.SignIn(r.Context(), given.Email, given.Password)
		}
		s.begin(w, r, session, err)
	})
	mux.HandleFunc("GET /auth/session", func(w http.ResponseWriter, r *http.Request) {
		session, err := s.Accounts.Resume(r.Context(), accounts.SessionToken(r))
		s.begin(w, r, session, err)
	})
	mux.HandleFunc("POST /auth/sign-out", func(w http.ResponseWriter, r *http.Request) {
		if err := s.Accounts.SignOut(r.Context(), accounts.SessionToken(r)); err != nil {
			s.refuse(w, r, err)
			return
		}
		s.setCookie(w, "")
		writeJSON(w, http.StatusOK, struct{}{})
	})
	mux.HandleFunc("GET "+accounts.LinkPath, func(w http.ResponseWriter, r *http.Request) { s.portal.ShowLink(w, r, r.FormValue("token"), nil) })
	mux.HandleFunc("POST "+accounts.LinkPath, s.setPassword)
	if s.SAML != nil {
		s.samlRoutes(mux)
	}
}

// setCookie removes it if token is empty.
func (s *Server) setCookie(w http.ResponseWriter, token string) {
	life := int(accounts.SessionLife.Seconds())
	if token == "" {
		life = -1
	}
	http.SetCookie(w, &http.Cookie{Name: accounts.Cookie, Value: token, Path: "/", MaxAge: life, HttpOnly: true, Secure: s.URL.Scheme == "https", SameSite: http.SameSiteLaxMode})
}

func (s *Server) begin(w http.ResponseWriter, r *http.Request, session accounts.Session, err error) {
	if err != nil {
		s.refuse(w, r, err)
		return
	}
	s.setCookie(w, session.Token)
	writeJSON(w, http.StatusOK, map[string]string{"email": session.Email, "csrf_token": session.CSRF()})
}

type attempt struct {
	Email, Password, Token string
	OldPassword            string `json:"old_password"`
}

// readAttempt takes JSON or a form, and refuses to let anyone guess quickly.
func (s *Server) readAttempt(r *http.Request) (given attempt, isForm bool, err error) {
	from, _, _ := net.SplitHostPort(r.RemoteAddr) // Callers with no address share a limit.
	if err := s.byAddress.Take(r.Context(), from, "sign-ins from this address"); err != nil {
		return given, false, err
	}
	body, _ := io.ReadAll(io.LimitReader(r.Body, 8<<10)) // It is in memory.
	if isForm = !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")); isForm {
		form, _ := url.ParseQuery(string(body)) // What cannot be read is missing.
		given = attempt{form.Get("email"), form.Get("password"), form.Get("token"), form.Get("old_password")}
	} else if json.Unmarshal(body, &given) != nil {
		return given, false, call.Invalid("", `the body must be like {"email": "…", "password": "…"}`)
	}
	switch {
	case given.Password == "":
		err = call.Invalid("password", "value is required")
	case given.Token == "" && given.Email == "":
		err = call.Invalid("email", "value is required")
	case given.Token == "" || r.URL.Path != accounts.LinkPath:
		err = s.byEmail.Take(r.Context(), strings.ToLower(strings.TrimSpace(given.Email)), "sign-ins for this account")
	}
	return given, isForm, err
}

// setPassword takes a link's token, or else the old password.
func (s *Server) setPassword(w http.ResponseWriter, r *http.Request) {
	given, isForm, err := s.readAttempt(r)
	var session accounts.Session
	if err == nil && given.Token != "" {
		session, err = s.Accounts.SetPassword(r.Context(), given.Token, given.Password)
	} else if err == nil {
		session, err = s.Accounts.ChangePassword(r.Context(), given.Email, given.OldPassword, given.Password)
	}
	switch {
	case !isForm || given.Token == "":
		s.begin(w, r, session, err)
	case err != nil:
		s.portal.ShowLink(w, r, given.Token, err)
	default:
		s.setCookie(w, session.Token)
		http.Redirect(w, r, "/", http.StatusSeeOther)
	}
}
