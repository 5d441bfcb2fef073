package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

// servedMethods asks the server, so a service that is added cannot go untested.
func servedMethods(t *testing.T, conn *grpc.ClientConn) (methods []protoreflect.MethodDescriptor) {
	stream, err := reflectionv1.NewServerReflectionClient(conn).ServerReflectionInfo(t.Context())
	require.NoError(t, err)
	require.NoError(t, stream.Send(&reflectionv1.ServerReflectionRequest{MessageRequest: &reflectionv1.ServerReflectionRequest_ListServices{}}))
	listed, err := stream.Recv()
	require.NoError(t, err)
	for _, service := range listed.GetListServicesResponse().GetService() {
		if !strings.HasPrefix(service.GetName(), "grpc.") {
			found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service.GetName()))
			require.NoError(t, err)
			for all, i := found.(protoreflect.ServiceDescriptor).Methods(), 0; i < all.Len(); i++ {
				methods = append(methods, all.Get(i))
			}
		}
	}
	return methods
}

// invoke returns a call's first answer as JSON.
func invoke(ctx context.Context, conn *grpc.ClientConn, m protoreflect.MethodDescriptor, request string) (string, codes.Code) {
	req, answer := dynamicpb.NewMessage(m.Input()), dynamicpb.NewMessage(m.Output())
	if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal([]byte(request), req); err != nil {
		panic(err)
	}
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: m.IsStreamingServer()}, fmt.Sprintf("/%s/%s", m.Parent().FullName(), m.Name()))
	if err == nil {
		_ = stream.SendMsg(req)
		err = stream.RecvMsg(answer)
	}
	return protojson.Format(answer), status.Code(err)
}

func routeOf(m protoreflect.MethodDescriptor) string {
	rule := proto.GetExtension(m.Options(), annotations.E_Http).(*annotations.HttpRule).ProtoReflect()
	verb := rule.WhichOneof(rule.Descriptor().Oneofs().Get(0))
	return strings.ToUpper(string(verb.Name())) + " " + strings.NewReplacer("{number}", "1", "{", "", "}", "").Replace(rule.Get(verb).String())
}

func TestEveryRPCRefusesWhoMayNotCallIt(t *testing.T) {
	t.Parallel()
	s := newTeam(t).start()
	root, conn := s.signIn(adminEmail, adminPassword), s.dial()
	root.add("workspaces", `{"id": "other"}`)
	owner, outsider := root.with("Qamesh-Workspace", "default"), root.with("Qamesh-Workspace", "other").key("admin")
	keys := map[gatewayv1.Role]*caller{gatewayv1.Role_ROLE_VIEWER: owner.key("viewer"), gatewayv1.Role_ROLE_EDITOR: owner.key("editor"), gatewayv1.Role_ROLE_ADMIN: owner.key("admin")}
	invited := root.with("Qamesh-Workspace", "other").ok("POST /api/members", `{"email": "other@example.com", "role": "admin"}`)
	otherPerson := s.redeem(invited.Get("link").Str)

	// One of each thing, by the word that its calls have in their names.
	ids := map[string]string{"TestCase": owner.add("test-cases", `{"name": "private", "base_url": "http://127.0.0.1:1", "steps": ["Reload"]}`)}
	ids["StepGroup"] = owner.add("step-groups", `{"name": "private", "steps": ["Reload"]}`)
	ids["DataProfile"] = owner.add("data-profiles", `{"name": "private", "rows": [{"values": {"a": "1"}}]}`)
	ids["Suite"] = owner.add("suites", `{"name": "private", "test_case_ids": [%q]}`, ids["TestCase"])
	ids["Plan"] = owner.add("plans", `{"name": "private", "suite_ids": [%q]}`, ids["Suite"])
	ids["Environment"] = owner.add("environments", `{"name": "private"}`)
	ids["Schedule"] = owner.add("schedules", `{"name": "private", "plan_id": %q, "cron": "@daily", "paused": true}`, ids["Plan"])
	ids["Webhook"] = owner.add("webhooks", `{"name": "private", "url": "http://127.0.0.1:1", "paused": true}`)
	ids["Execution"] = owner.add("executions", `{"test_case_id": %q}`, ids["TestCase"])
	ids["Result"] = owner.ok("GET /api/results").Get("results.0.id").Str
	ids["Member"] = owner.ok("POST /api/members", `{"email": "private@example.com", "role": "viewer"}`).Get("member.user_id").Str
	ids["APIKey"] = owner.ok("POST /api/api-keys", `{"name": "private", "role": "viewer"}`).Get("api_key.id").Str
	owner.ok("POST /api/memories:import", `{"memories": [{"key": {"flow": "private", "step": "click A"}, "seen": {"element": {}}, "heals": [{"id": "abcd1234", "state": "kept", "seen": {"element": {}}}]}]}`)
	ids["Heal"], ids["Password"], ids["Deliveries"] = "abcd1234", ids["Member"], ids["Webhook"]

	methods := servedMethods(t, conn)
	require.Greater(t, len(methods), 70)
	for _, m := range methods {
		name, need := string(m.Name()), proto.GetExtension(m.Options(), gatewayv1.E_Access).(*gatewayv1.Access)
		refuses := func(want codes.Code, who *caller, why string) {
			_, code := invoke(who.overGRPC(), conn, m, "{}")
			assert.Equal(t, want, code, "%s: %s", name, why)
			who.expect(map[codes.Code]int{codes.Unauthenticated: 401, codes.PermissionDenied: 403}[want], routeOf(m), "{}")
		}
		refuses(codes.Unauthenticated, s.stranger(), "no credentials")
		refuses(codes.Unauthenticated, s.stranger().with("Authorization", "Bearer qamesh_WRONG"), "a wrong key")
		refuses(codes.PermissionDenied, outsider.with("Qamesh-Workspace", "default"), "another workspace's key")
		if !need.GetPerson() {
			refuses(codes.PermissionDenied, otherPerson.with("Qamesh-Workspace", "default"), "another workspace's admin")
		}
		for role, holder := range keys {
			if role < need.GetRole() || need.GetRole() == gatewayv1.Role_ROLE_UNSPECIFIED {
				refuses(codes.PermissionDenied, holder, role.String())
			}
		}
		if m.Options().(*descriptorpb.MethodOptions).GetIdempotencyLevel() != descriptorpb.MethodOptions_NO_SIDE_EFFECTS {
			assert.NotEqual(t, gatewayv1.Role_ROLE_VIEWER, need.GetRole(), "%s changes something", name)
			refuses(codes.PermissionDenied, owner.with("X-CSRF-Token", "wrong"), "a cookie without its token")
		}

		// In its own workspace, the outsider finds nothing of this one's, even by its id.
		id, fields := "", m.Input().Fields()
		for word, each := range ids {
			if strings.Contains(name, word) {
				id = each
			}
		}
		request := fmt.Sprintf(`{"id": %q, "user_id": %[1]q, "role": "ROLE_EDITOR", "state": "HEAL_STATE_APPROVED", "paths": ["tests/private.yaml"]}`, id)
		if strings.HasPrefix(name, "Update") && id != "" && fields.ByName("update_mask") != nil {
			request = fmt.Sprintf(`{%q: {"id": %q, "revision": 1}, "update_mask": "revision"}`, fields.Get(0).Name(), id)
		} else if fields.ByName("id") == nil && fields.ByName("user_id") == nil && name != "PullFiles" {
			answer, _ := invoke(outsider.overGRPC(), conn, m, "{}")
			assert.NotContains(t, answer, "private", name)
			continue
		}
		_, code := invoke(outsider.overGRPC(), conn, m, request)
		assert.Equal(t, codes.NotFound, code, "%s: another workspace's id", name)
		if !slices.ContainsFunc([]string{"Delete", "Remove", "Revoke", "Wait", "Approve"}, func(verb string) bool { return strings.HasPrefix(name, verb) }) {
			_, code = invoke(keys[need.GetRole()].overGRPC(), conn, m, request)
			assert.Contains(t, []codes.Code{codes.OK, codes.FailedPrecondition}, code, "%s: the same request, from the least role", name)
		}
	}
	for _, body := range []string{`{"test_case_id": "` + ids["TestCase"], `{"suite_id": "` + ids["Suite"], `{"plan_id": "` + ids["Plan"], `{"flow": {"name": "a", "steps": ["Reload"]}, "environment_id": "` + ids["Environment"]} {
		outsider.refused(404, "there is no", "POST /api/executions", body+`"}`)
	}
	outsider.refused(400, "suite.test_case_ids[0]: there is no", "POST /api/suites", `{"name": "a", "test_case_ids": [%q]}`, ids["TestCase"])
	outsider.refused(400, "flow.steps[0].group_id: there is no", "POST /api/executions", `{"flow": {"name": "a", "steps": [{"group_id": %q}]}}`, ids["StepGroup"])
}

const memberPassword = "a member's own password"

// redeem sets a password at a link, and returns the session.
func (s *team) redeem(link string) *caller {
	u, err := url.Parse(link)
	require.NoError(s.t, err)
	c := s.stranger()
	return c.with("X-CSRF-Token", c.ok("POST /auth/password", `{"token": %q, "password": %q}`, u.Query().Get("token"), memberPassword).Get("csrf_token").Str)
}

func TestMembersSessionsAndKeys(t *testing.T) {
	t.Parallel()
	s := newTeam(t).start()
	assert.Empty(t, s.link, "a password was given")
	root := s.signIn(" Root@Example.com", adminPassword)
	header, _ := s.stranger().expect(200, "POST /auth/sign-in", "email=%s&password=%s", adminEmail, url.QueryEscape(adminPassword))
	assert.Regexp(t, `HttpOnly; SameSite=Lax`, header.Get("Set-Cookie"))
	root.with("Origin", "http://127.0.0.1:1").refused(403, "another origin", "POST /api/suites", `{"name": "a"}`)
	root.refused(400, "only admin", "DELETE /api/members/"+root.ok("GET /api/members").Get("members.0.user_id").Str)

	invited := root.ok("POST /api/members", `{"email": "Ann@example.com", "role": "viewer"}`)
	root.refused(409, "a member already", "POST /api/members", `{"email": "ann@example.com", "role": "editor"}`)
	ann, annID := s.redeem(invited.Get("link").Str), invited.Get("member.user_id").Str
	ann.refused(403, "takes the role editor", "POST /api/suites", `{"name": "a"}`)
	root.ok("PATCH /api/members/"+annID, `{"role": "admin"}`)
	ann.add("suites", `{"name": "a"}`)
	ann.refused(403, "administrator of the server", "POST /api/members/"+root.ok("GET /api/members").Get("members.0.user_id").Str+"/reset-password")

	link := root.ok("POST /api/members/" + annID + "/reset-password").Get("link").Str
	ann.refused(401, "session has ended", "GET /api/suites")
	s.stranger().refused(401, "wrong", "POST /auth/sign-in", `{"email": "ann@example.com", "password": %q}`, memberPassword)
	ann = s.redeem(link)
	s.stranger().ok("POST /auth/password", `{"email": "ann@example.com", "old_password": %q, "password": "yet another password"}`, memberPassword)
	ann.refused(401, "session has ended", "GET /api/suites")
	ann = s.signIn("ann@example.com", "yet another password")

	// A stream ends with its key.
	editor := ann.key("editor")
	waiting := editor.add("executions", `{"flow": {"name": "a", "steps": ["Navigate to http://127.0.0.1:1"]}}`)
	stream, err := gatewayv1.NewExecutionServiceClient(s.dial()).WatchExecution(editor.overGRPC(), &gatewayv1.WatchExecutionRequest{Id: waiting})
	require.NoError(t, err)
	_, err = stream.Recv()
	require.NoError(t, err)
	root.ok("DELETE /api/api-keys/" + root.ok("GET /api/api-keys").Get("api_keys.0.id").Str)
	editor.refused(401, "revoked", "GET /api/suites")
	root.ok("POST /api/executions/" + waiting + "/refuse")
	_, err = stream.Recv()
	assert.Equal(t, codes.Unauthenticated, status.Code(err))

	for origin, want := range map[string]int{s.url: http.StatusSwitchingProtocols, "http://127.0.0.1:1": http.StatusForbidden} {
		socket, answer, err := websocket.Dial(t.Context(), s.url+"/api/executions/"+waiting+"/events", &websocket.DialOptions{HTTPClient: ann.client, HTTPHeader: http.Header{"Origin": {origin}}}) //nolint:bodyclose // The socket has it.
		if assert.Equal(t, want, answer.StatusCode); err == nil {
			_ = socket.CloseNow()
		}
	}
	_, answer, _ := websocket.Dial(t.Context(), s.url+"/api/executions/"+waiting+"/events", nil) //nolint:bodyclose
	assert.Equal(t, http.StatusUnauthorized, answer.StatusCode)

	root.ok("DELETE /api/members/" + annID)
	ann.refused(401, "session has ended", "GET /api/suites")
	assert.Equal(t, []string{"CreateExecution", "RevokeAPIKey", "RefuseExecution", "RemoveMember"}, reversed(texts(root.ok("GET /api/audit-log?page_size=4").Get("entries.#.action"))))
	assert.Equal(t, []string{"SignIn", "ResetPassword", "CreateSuite"}, texts(root.ok("GET /api/audit-log?actor=ann@example.com").Get("entries.#(refused==true)#.action")))
	assert.Contains(t, root.ok("GET /api/audit-log?action=UpdateMember").Get("entries.0.detail").Str, "email: ann@example.com; role: ROLE_ADMIN")

	root.add("workspaces", `{"id": "second"}`)
	root.refused(409, "already", "POST /api/workspaces", `{"id": "second"}`)
	root.refused(400, "several workspaces", "GET /api/suites")
	kept := root.overGRPC()
	root.ok("POST /auth/sign-out")
	_, err = gatewayv1.NewWorkspaceServiceClient(s.dial()).ListWorkspaces(kept, &gatewayv1.ListWorkspacesRequest{})
	assert.Equal(t, codes.Unauthenticated, status.Code(err))

	guesses := 0
	for code := 0; code != http.StatusTooManyRequests; guesses++ {
		require.Less(t, guesses, 40)
		answer, _ := s.stranger().do("POST /auth/sign-in", `{"email": "nobody@example.com", "password": "guess"}`) //nolint:bodyclose // It has been.
		code = answer.StatusCode
	}
	assert.Greater(t, guesses, 10)

	s.stop()
	s.start("--admin-link", "new@example.com")
	assert.Len(t, s.redeem(s.link).ok("GET /api/workspaces").Get("workspaces").Array(), 2)
}

func reversed(all []string) []string {
	slices.Reverse(all)
	return all
}
