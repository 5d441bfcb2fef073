package shop

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
)

// view is what every template receives.
type view struct {
	Title      string
	Path       string
	Visitor    visitor
	Nav        []link
	BrokenMenu bool
	Problems   []string
	Data       any // the page's own
}

type link struct{ Name, Path string }

var (
	guestNav  = []link{{"Shop", "/"}, {"Log in", "/login"}, {"Sign up", "/signup"}}
	memberNav = []link{{"Shop", "/"}, {"Dashboard", "/dashboard"}, {"Settings", "/settings"}, {"Billing", "/billing"}}
)

func parsePages(design string) (map[string]*template.Template, error) {
	dir := "templates/" + design + "/"
	pages := map[string]*template.Template{}
	for _, name := range []string{"home", "cart", "signup", "login", "dashboard", "settings", "billing", "plans", "checkout", "error"} {
		t, err := template.ParseFS(files, dir+"layout.html", dir+name+".html", "templates/art.html")
		if err != nil {
			return nil, fmt.Errorf("parse %s page: %w", name, err)
		}
		pages[name] = t
	}
	// These are the same in either design.
	for _, name := range []string{"code", "provider"} {
		t, err := template.ParseFS(files, dir+"layout.html", "templates/"+name+".html", "templates/art.html")
		if err != nil {
			return nil, fmt.Errorf("parse %s page: %w", name, err)
		}
		pages[name] = t
	}
	return pages, nil
}

// render fills in the parts of v that all pages share, and uses up the
// visitor's notice.
func (s *server) render(r *request, status int, page string, v view) {
	v.Path, v.Visitor, v.Nav, v.BrokenMenu = r.URL.Path, r.visitor, guestNav, s.bugs[bugMobileMenu]
	if r.visitor.Email != "" {
		v.Nav = memberNav
	}
	if r.visitor.Notice != "" {
		s.visitors.update(r.id, func(v *visitor) { v.Notice = "" })
	}
	var body bytes.Buffer
	if err := s.pages[page].Execute(&body, v); err != nil {
		http.Error(r.w, err.Error(), http.StatusInternalServerError)
		return
	}
	r.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	r.w.WriteHeader(status)
	_, _ = body.WriteTo(r.w) // fails only if the browser has gone
}

func (s *server) renderError(r *request, status int, title, detail string) {
	s.render(r, status, "error", view{Title: title, Data: struct {
		Status int
		Detail string
	}{status, detail}})
}

func (s *server) notFound(r *request) {
	s.renderError(r, http.StatusNotFound, "Page not found", "We looked behind the grinder, but there is nothing at this address.")
}

func (r *request) json(status int, value any) {
	r.w.Header().Set("Content-Type", "application/json")
	r.w.WriteHeader(status)
	_ = json.NewEncoder(r.w).Encode(value) // fails only if the browser has gone
}

func (r *request) jsonError(status int, message string) {
	r.json(status, map[string]string{"error": message})
}
