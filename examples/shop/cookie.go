package shop

import (
	"crypto/rand"
	"net/http"
	"strings"
	"time"
)

const (
	cookieName  = "fernhill_visitor"
	maxIDLength = 64
	rememberFor = 30 * 24 * time.Hour
)

// identify returns the browser's id, and issues one if it has none. That
// happens on the first page view, not the first write, or two quick "Add to
// cart" requests would each start a cart.
func identify(w http.ResponseWriter, r *http.Request) string {
	if c, err := r.Cookie(cookieName); err == nil && c.Value != "" && len(c.Value) <= maxIDLength {
		return strings.Clone(c.Value) // a stored id must not pin the whole header
	}
	return issueID(w, 0)
}

// issueID sets a new id. A zero lifetime lasts until the browser closes. The
// cookie is not Secure because the demo is served over plain HTTP.
func issueID(w http.ResponseWriter, lifetime time.Duration) string {
	id := rand.Text()
	http.SetCookie(w, &http.Cookie{
		Name:     cookieName,
		Value:    id,
		Path:     "/",
		MaxAge:   int(lifetime.Seconds()),
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
	})
	return id
}
