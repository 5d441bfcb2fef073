package shop

import (
	"errors"
	"net/http"
	"strings"
)

// request is one HTTP exchange and the browser that it came from.
type request struct {
	*http.Request
	w  http.ResponseWriter
	id string
	// visitor is a copy taken on arrival. Changes go through visitors.update.
	visitor visitor
}

type handler func(*request)

// adapt parses the form and identifies the browser before h runs.
func (s *server) adapt(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		id := identify(w, r)
		req := &request{Request: r, w: w, id: id, visitor: s.visitors.get(id)}

		err := r.ParseForm()
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			s.renderError(req, http.StatusRequestEntityTooLarge, "Request too large", "That was more than any form here needs.")
			return
		}
		if err != nil {
			s.renderError(req, http.StatusBadRequest, "Bad request", "We could not read what your browser sent.")
			return
		}
		h(req)
	}
}

func signedIn(h handler) handler {
	return func(r *request) {
		if r.visitor.Email == "" {
			r.redirect("/login")
			return
		}
		h(r)
	}
}

func (r *request) field(name string) string {
	return strings.TrimSpace(r.Form.Get(name))
}

func (r *request) redirect(path string) {
	http.Redirect(r.w, r.Request, path, http.StatusSeeOther)
}
