package accounts

import (
	"cmp"
	"context"
	"crypto/subtle"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/api"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// Where credentials are, in HTTP and in gRPC's metadata alike.
const (
	Cookie          = "qamesh_session"
	CSRFHeader      = "X-Csrf-Token"
	WorkspaceHeader = "Qamesh-Workspace"
)

var errSignedOut = status.Error(codes.Unauthenticated, "the session has ended; sign in again")

// Credentials are what a call shows.
type Credentials struct {
	key, session, csrf, workspace string
	// asEditor gives up an admin's rights.
	asEditor bool
}

// CredentialsOf takes them from a call's headers.
func CredentialsOf(header http.Header) Credentials {
	c := Credentials{csrf: header.Get(CSRFHeader), workspace: header.Get(WorkspaceHeader), asEditor: header.Get(api.RoleHeader) == "editor"}
	if c.key = header.Get("Authorization"); len(c.key) > 7 && strings.EqualFold(c.key[:7], "Bearer ") {
		c.key = strings.TrimSpace(c.key[7:])
	}
	c.session = SessionToken(&http.Request{Header: header})
	return c
}

// SessionToken is empty if a request has no session.
func SessionToken(r *http.Request) string {
	if cookie, err := r.Cookie(Cookie); err == nil {
		return cookie.Value
	}
	return ""
}

// Key returns the API key that has a token, and its workspace.
func (s *Service) Key(ctx context.Context, token string) (key *gatewayv1.APIKey, workspace string, err error) {
	err = s.DB.Read(ctx).Row(`SELECT body, workspace FROM api_keys WHERE hash = $1`, hash(token)).Scan(records.Fill(&key), &workspace)
	if errors.Is(err, sql.ErrNoRows) {
		err = status.Error(codes.Unauthenticated, "the API key is wrong, or has been revoked")
	}
	return key, workspace, err
}

// Admit returns the caller of a call that needs so much access. changes is true unless the call only reads.
// With PERMISSION_DENIED it still says who that was and, if they belong to it, in which workspace.
func (s *Service) Admit(ctx context.Context, c Credentials, need *gatewayv1.Access, changes bool) (who call.Caller, err error) {
	switch {
	case s.Local:
		who = call.Caller{Actor: "local", Role: gatewayv1.Role_ROLE_EDITOR}
		who.Workspace, err = Workspace(s.DB.Read(ctx), FirstWorkspace)
	case c.key != "":
		who, err = s.admitKey(ctx, c, need)
	case c.session != "":
		who, err = s.admitPerson(ctx, c, need, changes)
	default:
		err = status.Error(codes.Unauthenticated, `there are no credentials: send "Authorization: Bearer KEY", or sign in`)
	}
	if c.asEditor {
		who.Role = min(who.Role, gatewayv1.Role_ROLE_EDITOR)
	}
	if err == nil && who.Role < need.GetRole() {
		err = status.Errorf(codes.PermissionDenied, "this takes the role %s, and the caller's is %s", roleName(need.GetRole()), roleName(who.Role))
	}
	who.Still = func(ctx context.Context) error {
		_, err := s.Admit(ctx, c, need, changes)
		return err
	}
	return who, err
}

func roleName(role gatewayv1.Role) string {
	return strings.ToLower(strings.TrimPrefix(role.String(), "ROLE_"))
}

func (s *Service) admitKey(ctx context.Context, c Credentials, need *gatewayv1.Access) (who call.Caller, err error) {
	key, workspace, err := s.Key(ctx, c.key)
	if err != nil {
		return who, err
	}
	who = call.Caller{Actor: fmt.Sprintf("key %s (%s)", key.GetName(), key.GetId()), Role: key.GetRole()}
	switch who.Workspace, err = Workspace(s.DB.Read(ctx), workspace); {
	case err != nil:
	case cmp.Or(c.workspace, workspace) != workspace:
		err = status.Error(codes.PermissionDenied, "the API key is for another workspace")
	case need.GetRole() == gatewayv1.Role_ROLE_UNSPECIFIED:
		err = status.Error(codes.PermissionDenied, "this takes a person who has signed in, not an API key")
	}
	return who, err
}

func (s *Service) admitPerson(ctx context.Context, c Credentials, need *gatewayv1.Access, changes bool) (who call.Caller, err error) {
	tx := s.DB.Read(ctx)
	u, err := holder(tx, forSession, c.session)
	if errors.Is(err, sql.ErrNoRows) {
		return who, errSignedOut
	}
	switch who = (call.Caller{Actor: u.email, UserID: u.id, ServerAdmin: u.serverAdmin}); {
	case err != nil:
		return who, err
	case changes && subtle.ConstantTimeCompare([]byte(c.csrf), []byte(Session{Token: c.session}.CSRF())) != 1:
		return who, status.Error(codes.PermissionDenied, "a change needs the session's csrf_token in the X-CSRF-Token header")
	case need.GetServerAdmin() && !u.serverAdmin:
		return who, status.Error(codes.PermissionDenied, "this takes an administrator of the server")
	case need.GetRole() == gatewayv1.Role_ROLE_UNSPECIFIED:
		return who, nil
	}
	found, _, err := workspacesOf(tx, who, c.workspace, &gatewayv1.ListWorkspacesRequest{PageSize: 2})
	switch {
	case err != nil:
		return who, err
	case len(found) == 0:
		return who, status.Error(codes.PermissionDenied, "the caller is no member of that workspace")
	case len(found) > 1:
		return who, call.Invalid(WorkspaceHeader, "the caller has several workspaces, so this header must name one")
	}
	who.Workspace, who.Role = found[0], found[0].GetRole()
	return who, nil
}
