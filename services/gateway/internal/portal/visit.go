package portal

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/api"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/accounts"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

// A visit is one request of someone who has signed in.
type visit struct {
	*Portal
	w http.ResponseWriter
	r *http.Request
	// ctx has their credentials.
	ctx   context.Context
	api   api.Client
	email string
	// workspace is nil outside one.
	workspace *gatewayv1.Workspace
	form      kit.Form
	// begun is set once a part of the answer has been sent.
	begun bool
	// failure is the first error of a call that was made while rendering.
	failure error
	// definitions holds all those of a kind, once they have been asked for.
	definitions map[string]any
}

func (p *Portal) visit(w http.ResponseWriter, r *http.Request) (*visit, error) {
	token, workspace := accounts.SessionToken(r), r.PathValue("workspace")
	v := &visit{Portal: p, w: w, r: r, definitions: map[string]any{}, api: api.New(p.API)}
	session, err := p.Accounts.Resume(r.Context(), token)
	// Metadata must be ASCII, which the true values are.
	v.email, v.ctx = session.Email, metadata.AppendToOutgoingContext(r.Context(), "Cookie", accounts.Cookie+"="+token,
		accounts.CSRFHeader, url.QueryEscape(r.Header.Get(accounts.CSRFHeader)), accounts.WorkspaceHeader, url.QueryEscape(workspace))
	if err == nil && workspace != "" {
		var got *gatewayv1.GetWorkspaceResponse
		got, err = v.api.GetWorkspace(v.ctx, &gatewayv1.GetWorkspaceRequest{})
		v.workspace = got.GetWorkspace()
	}
	return v, err
}

// note keeps an error for when the rendering has ended.
func (v *visit) note(err error) { v.failure = cmp.Or(v.failure, err) }

func (v *visit) id() string { return strings.ToValidUTF8(v.r.PathValue("id"), "?") }

func (v *visit) query() kit.Query { return kit.Query{URL: v.r.URL} }

// at returns the address of a screen of the workspace. pairs is the names and values of its parameters.
func (v *visit) at(screen string, pairs ...string) string {
	return kit.With(&url.URL{Path: Prefix + v.workspace.GetId() + "/" + screen}, pairs...)
}

func (v *visit) may(role gatewayv1.Role) bool { return v.workspace.GetRole() >= role }

const editor, admin = gatewayv1.Role_ROLE_EDITOR, gatewayv1.Role_ROLE_ADMIN

// offer returns the links only to someone with that role.
func (v *visit) offer(role gatewayv1.Role, links ...kit.Link) []kit.Link {
	if !v.may(role) {
		return nil
	}
	return links
}

// need refuses a screen that is nothing but a form to someone who could not send it.
func (v *visit) need(role gatewayv1.Role) error {
	if v.may(role) {
		return nil
	}
	return status.Errorf(codes.PermissionDenied, "this takes the role %s, and yours is %s", kit.Word(role), kit.Word(v.workspace.GetRole()))
}

func (v *visit) render(c templ.Component) (string, error) {
	var out strings.Builder
	err := c.Render(v.r.Context(), &out)
	return out.String(), cmp.Or(v.failure, err)
}

// redirect is the error of a screen that is elsewhere.
type redirect string

func (to redirect) Error() string { return "see " + string(to) }

func (p *Portal) showing(show screen) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v, err := p.visit(w, r)
		var page templ.Component
		var html string
		if err == nil {
			page, err = show(v)
		}
		if err == nil {
			html, err = v.render(page)
		}
		if status.Code(err) == codes.Unauthenticated {
			err = redirect(kit.With(&url.URL{Path: signInPath}, "next", strings.TrimSuffix(r.URL.RequestURI(), "/")))
		}
		if to, is := errors.AsType[redirect](err); is {
			http.Redirect(w, r, string(to), http.StatusSeeOther)
			return
		}
		refusal := p.Final(r, err)
		if err != nil {
			html, _ = v.render(v.trouble(refusal)) // It does without the calls that fail.
		}
		writePage(w, refusal.Code(), html)
	}
}

func writePage(w http.ResponseWriter, code codes.Code, html string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	w.WriteHeader(runtime.HTTPStatusFromCode(code))
	_, _ = io.WriteString(w, html) // The caller may have gone.
}
