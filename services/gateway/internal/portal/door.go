package portal

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"google.golang.org/grpc/codes"

	"github.com/qamesh/qamesh/libs/api"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/accounts"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

const signInPath, workspaceCookie = "/sign-in", "qamesh_workspace"

// LocalPath returns "/" unless an address is on this server.
func LocalPath(next string) string {
	if u, err := url.Parse(next); err != nil || !strings.HasPrefix(u.Path, Prefix) || u.Host+u.Scheme != "" || !strings.HasPrefix(next, Prefix) {
		return "/"
	}
	return next
}

func cookieOf(r *http.Request, name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

func themeOf(r *http.Request) string { return cookieOf(r, "qamesh_theme") }

func showPlain(w http.ResponseWriter, r *http.Request, code codes.Code, page templ.Component) {
	html, _ := templ.ToGoHTML(r.Context(), page) // It makes no calls.
	writePage(w, code, string(html))
}

func (p *Portal) signIn(w http.ResponseWriter, r *http.Request) { p.ShowSignIn(w, r, nil) }

// ShowSignIn takes why the last try failed; may be nil.
func (p *Portal) ShowSignIn(w http.ResponseWriter, r *http.Request, problem error) {
	refusal := p.Final(r, problem)
	showPlain(w, r, refusal.Code(), signInPage(themeOf(r), LocalPath(r.URL.Query().Get("next")), p.SAML, sentence(refusal.Message())))
}

// ShowLink is the page of a link for setting a password. problem may be nil.
func (p *Portal) ShowLink(w http.ResponseWriter, r *http.Request, token string, problem error) {
	email, err := p.Accounts.LinkedTo(r.Context(), token)
	if err != nil {
		p.ShowSignIn(w, r, err)
		return
	}
	refusal := p.Final(r, problem)
	showPlain(w, r, refusal.Code(), passwordPage(themeOf(r), token, email, complaint(refusal).Message))
}

func (v *visit) workspaces() ([]*gatewayv1.Workspace, error) {
	return api.Everything(0, func(token string) ([]*gatewayv1.Workspace, string, error) {
		got, err := v.api.ListWorkspaces(v.ctx, &gatewayv1.ListWorkspacesRequest{PageSize: api.LargestPage, PageToken: token})
		return got.GetWorkspaces(), got.GetNextPageToken(), err
	})
}

// home leads to the workspace whose overview was last seen, or else the first.
func home(v *visit) (templ.Component, error) {
	all, err := v.workspaces()
	if len(all) == 0 {
		return nil, cmp.Or[error](err, redirect("/workspaces"))
	}
	v.workspace = all[max(0, slices.IndexFunc(all, func(w *gatewayv1.Workspace) bool { return w.GetId() == cookieOf(v.r, workspaceCookie) }))]
	return nil, redirect(v.at(""))
}

var workspaceFields = kit.Fields{
	{Name: "name", Label: "Name", Half: true, Required: true},
	{Name: "id", Label: "Short name", Half: true, Required: true, Example: "web-team", Hint: "Lower-case letters, digits and hyphens. It is in addresses, and cannot be changed."},
}

func listWorkspaces(v *visit) (templ.Component, error) {
	all, err := v.workspaces()
	list := &kit.List[*gatewayv1.Workspace]{Query: v.query(), Noun: "workspaces", Filters: []kit.Filter{roleFilter}, Columns: []kit.Column[*gatewayv1.Workspace]{
		{Title: "Workspace", Cell: func(w *gatewayv1.Workspace) templ.Component {
			return kit.Named(w.GetName(), Prefix+w.GetId()+"/", w.GetId())
		}},
		{Title: "Your role", Class: "tight", Cell: func(w *gatewayv1.Workspace) templ.Component { return kit.Text(kit.Capital(kit.Word(w.GetRole()))) }},
	}, Empty: kit.Empty("grid", "You are in no workspace", "Ask an admin to invite "+v.email+".")}
	_, refused := v.Accounts.Admit(v.ctx, accounts.CredentialsOf(v.r.Header), &gatewayv1.Access{ServerAdmin: true}, false)
	return v.workspacesPage(list.Show(), refused == nil), cmp.Or(err, list.Sift(all, func(w *gatewayv1.Workspace) (string, bool) {
		return w.GetName() + " " + w.GetId(), list.Allows("role", kit.Word(w.GetRole()))
	}))
}

func createWorkspace(v *visit) (reply, error) {
	v.workspace = &gatewayv1.Workspace{}
	err := workspaceFields.Read(v.form, v.workspace)
	if err == nil {
		_, err = v.api.CreateWorkspace(v.ctx, &gatewayv1.CreateWorkspaceRequest{Workspace: v.workspace})
	}
	return reply{Location: v.at("")}, err
}
