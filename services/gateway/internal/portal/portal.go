// Package portal is the gateway's pages. It is a client of the API, with the visitor's own session, so it can do just what they can.
//
// A GET renders a whole screen. A form is posted by kit's script, and is answered in lines of JSON: see reply.
package portal

import (
	"net/http"

	"github.com/a-h/templ"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/services/gateway/internal/accounts"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

// A Portal needs all its exported fields.
type Portal struct {
	API      grpc.ClientConnInterface
	Accounts *accounts.Service
	// Final turns an error into the status that a caller may see.
	Final func(r *http.Request, err error) *status.Status
	// SAML is set if people can sign in that way.
	SAML bool
}

// Prefix starts the address of each screen of a workspace.
const Prefix = "/w/"

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

type (
	screen func(*visit) (templ.Component, error)
	action func(*visit) (reply, error)
)

// A router takes paths below a workspace.
type router struct {
	*Portal
	mux *http.ServeMux
}

func (r router) get(path string, show screen) {
	r.mux.HandleFunc("GET "+Prefix+"{workspace}/"+path, r.showing(show))
}

func (r router) post(path string, do action) {
	r.mux.HandleFunc("POST "+Prefix+"{workspace}/"+path, r.doing(do))
}

// Routes adds all the portal's.
func (p *Portal) Routes(mux *http.ServeMux) {
	mux.HandleFunc(kit.AssetPattern, kit.ServeAsset)
	mux.HandleFunc("GET /{$}", p.showing(home))
	mux.HandleFunc("GET "+signInPath, p.signIn)
	mux.HandleFunc("GET /workspaces", p.showing(listWorkspaces))
	mux.HandleFunc("POST /workspaces", p.doing(createWorkspace))
	r := router{p, mux}
	for _, add := range []func(router){
		overviewRoutes, testRoutes, shelfRoutes, fileRoutes, exportRoutes, runRoutes, diagnosisRoutes, generatorRoutes, healRoutes, settingRoutes, peopleRoutes,
	} {
		add(r)
	}
	r.get("", func(*visit) (templ.Component, error) {
		return nil, status.Error(codes.NotFound, "there is no page at this address")
	})
}
