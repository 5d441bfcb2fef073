// Package shop is Fernhill Coffee, the demo site that `qamesh demo` tests.
//
// It loads nothing from another host and keeps a bounded amount of state in
// memory. Carts, settings and plans belong to one browser, so flows that run
// in parallel on the seeded account cannot disturb one another. [Options] can
// plant bugs that a test must catch, or apply a redesign that it must survive.
package shop

import (
	"embed"
	"html/template"
	"net/http"
)

// Email and Password sign in to the seeded account, which is on the Starter plan.
const (
	Email    = "qa-user@yourcompany.com"
	Password = "QaPass456!"
)

// StagingUser and StagingPassword open a staging shop.
const (
	StagingUser     = "qa"
	StagingPassword = "OpenSesame7"
)

const maxBodyBytes = 16 << 10

//go:embed static templates openapi.yaml
var files embed.FS

// Options selects a variant of the shop. The zero value is the working shop.
type Options struct {
	// Bugs names the defects to plant, from those that [Bugs] lists.
	Bugs []string
	// Redesign changes the theme, ids, classes, nesting and field order.
	// Behaviour and visible labels stay, except that "Save changes" becomes
	// "Save settings".
	Redesign bool
	// SMTP, if set, is the server through which each sign-up is sent a link and a code to confirm it by.
	SMTP string
	// Staging puts every page behind basic auth, with [StagingUser] and [StagingPassword].
	Staging bool
}

type server struct {
	bugs     map[string]bool
	pages    map[string]*template.Template
	accounts *accounts
	visitors *visitors
	tickets  *tickets
	smtp     string
}

// New returns a shop with state of its own, safe for concurrent use. It must be
// served at the root of its host. An unknown bug name is an error that lists
// the valid ones.
func New(opts Options) (http.Handler, error) {
	bugs, err := plant(opts.Bugs)
	if err != nil {
		return nil, err
	}
	design := "classic"
	if opts.Redesign {
		design = "redesign"
	}
	pages, err := parsePages(design)
	if err != nil {
		return nil, err
	}
	s := &server{bugs: bugs, pages: pages, accounts: newAccounts(), visitors: newVisitors(), tickets: newTickets(), smtp: opts.SMTP}
	handler := http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(s.routes(), maxBodyBytes))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); opts.Staging && (user != StagingUser || password != StagingPassword) {
			w.Header().Set("WWW-Authenticate", `Basic realm="staging"`)
			http.Error(w, "This is a staging site.", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}), nil
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, h := range map[string]handler{
		"GET /{$}":               s.showHome,
		"GET /cart":              s.showCart,
		"POST /cart/add":         s.addToCart,
		"POST /cart/remove":      s.removeFromCart,
		"GET /signup":            s.showSignup,
		"POST /signup":           s.signup,
		"GET /login":             s.showLogin,
		"POST /login":            s.login,
		"GET /confirm":           s.confirmByLink,
		"GET /code":              s.showCode,
		"POST /code":             s.takeCode,
		"GET /two-factor":        signedIn(s.showTwoFactor),
		"POST /two-factor":       signedIn(s.enrol),
		"GET /sso":               s.startSSO,
		"GET /sso/authorize":     s.showProvider,
		"POST /sso/authorize":    s.authorize,
		"GET /sso/return":        s.confirmByLink,
		"DELETE /api/account":    s.deleteAccount,
		"POST /logout":           s.logout,
		"GET /dashboard":         signedIn(s.showDashboard),
		"GET /api/orders":        s.listOrders,
		"GET /settings":          signedIn(s.showSettings),
		"POST /settings":         signedIn(s.saveSettings),
		"GET /billing":           signedIn(s.showBilling),
		"GET /billing/plans":     signedIn(s.showPlans),
		"GET /billing/checkout":  signedIn(s.showCheckout),
		"POST /billing/checkout": signedIn(s.pay),
		"GET /":                  s.notFound,
	} {
		mux.Handle(pattern, s.adapt(h))
	}
	serveAPI(mux, s.bugs)
	mux.HandleFunc("GET /static/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "static/"+r.PathValue("file"))
	})
	mux.HandleFunc("GET /favicon.ico", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "static/favicon.svg")
	})
	return mux
}
