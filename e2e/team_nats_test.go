package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/qamesh/qamesh/examples/shop"
)

type publisher struct {
	*nats.Conn
	t      *testing.T
	events *nats.Subscription
	// trouble gets what the server refuses, and nil when the connection has closed.
	trouble chan error
}

func (c *caller) publisher(t *testing.T, workspace string) *publisher {
	p := &publisher{t: t, trouble: make(chan error, 100)}
	var err error
	p.Conn, err = nats.Connect(c.nats, nats.Token(c.token), nats.NoReconnect(),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { p.trouble <- err }), nats.ClosedHandler(func(*nats.Conn) { p.trouble <- nil }))
	require.NoError(t, err)
	t.Cleanup(p.Close)
	p.events, err = p.SubscribeSync("qamesh.execution.event." + workspace + ".*")
	require.NoError(t, err)
	require.NoError(t, p.Flush())
	return p
}

// next passes over events until one has that field, and returns it with the end of its subject.
func (p *publisher) next(field string) (string, gjson.Result) {
	for {
		msg, err := p.events.NextMsg(patience)
		require.NoError(p.t, err)
		if found := gjson.GetBytes(msg.Data, field); found.Exists() {
			return msg.Subject[strings.LastIndex(msg.Subject, ".")+1:], found
		}
	}
}

func TestRequestsOverNATS(t *testing.T) {
	t.Parallel()
	var seen journal
	base := site(t, map[string]any{"/": func(_ http.ResponseWriter, r *http.Request) { seen.add(r.URL.Path) }})
	s := newTeam(t).start()
	assert.Empty(t, s.nats, "it listens only when asked")
	s.stop()
	root := s.start("--nats-listen", "127.0.0.1:0").signIn(adminEmail, adminPassword)
	api, viewer := root.key("editor"), root.key("viewer")
	root.trust(base)
	root.add("workspaces", `{"id": "other", "trusted_domains": [%q]}`, base)
	ours, theirs := api.publisher(t, "default"), root.with("Qamesh-Workspace", "other").key("editor").publisher(t, "other")
	send := func(p *publisher, workspace, request string, args ...any) {
		ack, err := p.Request("qamesh.execution.request."+workspace, fmt.Appendf(nil, request, args...), patience)
		require.NoError(t, err)
		require.Positive(t, gjson.GetBytes(ack.Data, "seq").Int(), string(ack.Data))
	}

	for request, want := range map[string][]string{
		"\xff\x00 junk": {"rejected", "INVALID_ARGUMENT", "no CreateExecutionRequest"},
		`{"request_id": "typo", "test_case": "a"}`:       {"typo", "INVALID_ARGUMENT", `write "test_case_id"`},
		`{"request_id": "a.b", "test_case_id": "a"}`:     {"rejected", "INVALID_ARGUMENT", "request_id:"},
		`{"request_id": "absent", "test_case_id": "no"}`: {"absent", "NOT_FOUND", "test_case_id:"},
	} {
		send(ours, "default", "%s", request)
		subject, rejection := ours.next("rejected")
		assert.Equal(t, want[:2], []string{subject, rejection.Get("code").Str})
		assert.Contains(t, rejection.Get("message").Str, want[2])
	}
	stored := api.add("test-cases", `{"name": "stored", "base_url": %q, "steps": ["GET /stored"]}`, base)
	request := fmt.Sprintf(`{"request_id": "deploy-1", "suite_id": %q, %s}`, api.add("suites", `{"name": "s", "test_case_ids": [%q]}`, stored), quick)
	send(ours, "default", "%s", request)
	send(ours, "default", "%s", request)
	subject, ended := ours.next("finished")
	assert.Equal(t, []string{"deploy-1", "STATUS_PASS", "NATS"}, []string{subject, ended.Get("status").Str, ended.Get("created_by").Str})
	send(ours, "default", "%s", request)
	_, repeated := ours.next("finished")
	assert.Equal(t, ended.Get("id").Str, repeated.Get("id").Str)
	assert.Equal(t, []string{"/stored"}, seen.take())

	for _, token := range []string{"", "wrong", viewer.token} {
		_, err := nats.Connect(s.nats, nats.Token(token))
		assert.ErrorIs(t, err, nats.ErrAuthorization)
	}
	inline := fmt.Sprintf(`{"request_id": "deploy-1", "flow": {"name": "inline", "steps": ["GET %s/inline"]}, %s}`, base, quick)
	for _, subject := range []string{
		"qamesh.execution.request.default", "qamesh.execution.event.other.x", "qamesh.flow.request.other", "qamesh.task.discovery", "$JS.API.STREAM.LIST", "$SYS.REQ.SERVER.PING", "_INBOX.a",
	} {
		require.NoError(t, theirs.Publish(subject, []byte(inline)))
		assert.ErrorIs(t, await(t, theirs.trouble, "a refusal to publish to "+subject), nats.ErrPermissionViolation)
	}
	for _, subject := range []string{">", "qamesh.>", "qamesh.execution.event.*.*", "qamesh.execution.event.default.>", "qamesh.execution.request.other", "qamesh.task.*", "qamesh.flow.event.>"} {
		_, err := theirs.SubscribeSync(subject)
		require.NoError(t, err)
		assert.ErrorIs(t, await(t, theirs.trouble, "a refusal to subscribe to "+subject), nats.ErrPermissionViolation)
	}
	// Neither the subject for a reply, nor the inboxes that it may listen to, lead out of its workspace.
	inboxes, err := theirs.SubscribeSync("_INBOX.>")
	require.NoError(t, err)
	require.NoError(t, theirs.PublishRequest("qamesh.execution.request.other", "qamesh.execution.event.default.forged", []byte(inline)))
	_, ended = theirs.next("finished")
	assert.Equal(t, "STATUS_PASS", ended.Get("status").Str, "the same id is another request in another workspace")
	send(ours, "default", "{")
	msg, err := ours.events.NextMsg(patience)
	require.NoError(t, err)
	assert.True(t, gjson.GetBytes(msg.Data, "rejected").Exists(), "%s: %s", msg.Subject, msg.Data)
	require.NoError(t, theirs.Flush())
	for _, sub := range []*nats.Subscription{inboxes, theirs.events} {
		waiting, _, err := sub.Pending()
		require.NoError(t, err)
		assert.Zero(t, waiting, sub.Subject)
	}
	assert.Equal(t, []string{"/inline"}, seen.take())

	root = root.with("Qamesh-Workspace", "default")
	root.ok("DELETE /api/api-keys/" + root.ok("GET /api/api-keys").Get("api_keys.0.id").Str)
	assert.NoError(t, await(t, ours.trouble, "the end of a revoked key's connection"))
	assert.True(t, theirs.IsConnected())
}

func TestTheExamplePrograms(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	build := exec.Command("go", "build", "-o", dir, "./examples/sdk", "./examples/grpc", "./examples/nats")
	build.Dir, build.Env = "..", append(cleanEnvironment(), "GOWORK=off", "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	require.NoError(t, err, string(output))
	handler, err := shop.New(shop.Options{})
	require.NoError(t, err)
	good, bad := httptest.NewServer(handler), httptest.NewServer(http.NotFoundHandler())
	defer good.Close()
	defer bad.Close()
	s, api := serve(t, "--nats-listen", "127.0.0.1:0")
	api.trust(good.URL, bad.URL)

	for _, each := range []struct {
		server, want string
		code         int
		args         []string
	}{
		{"", "against [" + good.URL + "]\nPASS The shop has a login", 0, []string{"sdk", good.URL}},
		{s.url, "FAIL The shop has a login", 1, []string{"sdk", bad.URL}},
		{"", "STATUS_PASS The Password field is shown", 0, []string{"grpc", strings.TrimPrefix(s.url, "http://"), good.URL}},
		{"", "STATUS_PASS The Password field is shown", 0, []string{"nats", s.nats, "default", good.URL}},
	} {
		cmd := exec.Command(filepath.Join(dir, each.args[0]), each.args[1:]...)
		cmd.Dir, cmd.Env = dir, append(cleanEnvironment(), "QAMESH_SERVER="+each.server, "QAMESH_API_KEY="+api.token)
		output, _ := cmd.CombinedOutput()
		assert.Equal(t, each.code, cmd.ProcessState.ExitCode(), "%v\n%s", each.args, output)
		assert.Contains(t, string(output), each.want)
	}
	assert.Len(t, api.ok("GET /api/executions").Get("executions").Array(), 3)
}
