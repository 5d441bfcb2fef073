package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/coder/websocket"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

// socket reads up to most events from a WebSocket, and says whether it then closed normally.
func (c *caller) socket(id string, after int64, most int) (events []gjson.Result, closed bool) {
	ctx := c.overGRPC()
	socket, _, err := websocket.Dial(ctx, fmt.Sprintf("%s/api/executions/%s/events?after=%d", c.url, id, after), &websocket.DialOptions{HTTPHeader: c.header}) //nolint:bodyclose // The socket has it.
	require.NoError(c.t, err)
	defer socket.CloseNow() //nolint:errcheck
	for len(events) < most {
		_, data, err := socket.Read(ctx)
		if err != nil {
			return events, websocket.CloseStatus(err) == websocket.StatusNormalClosure
		}
		c.heard.add(string(data))
		events = append(events, gjson.ParseBytes(data))
	}
	return events, false
}

func TestFromFirstStartToEvidence(t *testing.T) {
	t.Parallel()
	const password = `s3cret &"pw`
	door, hooks := newGate(), make(chan *http.Request, 100)
	var refusedOnce journal
	base := site(t, map[string]any{
		"/{$}":   `<meta name="viewport" content="width=device-width"><form method="post" action="/in"><label>Password <input type="password" name="p"></label><button>Enter</button></form>`,
		"/hold/": door.hold,
		"/in": func(w http.ResponseWriter, r *http.Request) {
			page(w, fmt.Sprintf("Welcome: %v, team %s", r.FormValue("p") == password, r.Header.Get("X-Team")))
		},
		"/hook/": func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if id := r.Header.Get("Webhook-Id"); r.URL.Path == "/hook/json" && !strings.Contains(strings.Join(refusedOnce.take(), ""), id) {
				refusedOnce.add(id)
				w.WriteHeader(http.StatusBadGateway)
				return
			}
			r.Body = io.NopCloser(strings.NewReader(string(body)))
			hooks <- r
		},
	})
	s := newTeam(t)
	s.env = nil
	s.start()

	person := s.stranger()
	link, err := url.Parse(s.link)
	require.NoError(t, err)
	_, form := person.expect(200, "GET "+s.link)
	assert.Contains(t, form, "admin@localhost")
	person.refused(401, "wrong", "POST /auth/sign-in", `{"email": "admin@localhost", "password": "admin"}`)
	_, form = person.expect(400, "POST /auth/password", "token=%s&password=short", link.Query().Get("token"))
	assert.Contains(t, form, "10 to 200 characters")
	_, form = person.expect(200, "POST /auth/password", "token=%s&password=%s", link.Query().Get("token"), url.QueryEscape(adminPassword))
	assert.Contains(t, form, "Signed in as admin@localhost")
	s.stranger().expect(401, "GET "+s.link)

	ask := exec.Command(binary, "key", "--server", s.url)
	ask.Stdin, ask.Env = strings.NewReader(adminPassword+"\r\n"), cleanEnvironment()
	token, err := ask.Output()
	require.NoError(t, err)
	api := s.stranger().with("Authorization", "Bearer "+strings.TrimSpace(string(token)))

	api.trust(base)
	environment := api.add("environments", `{"name": "staging", "base_url": %q, "headers": {"X-Team": "${TEAM}"},
		"parameters": [{"name": "PIN", "type": "password", "value": %q}, {"name": "TEAM", "type": "number", "value": 7}]}`, base, password)
	group := api.add("step-groups", `{"name": "enter", "parameters": ["word"], "steps": ["Type ${word} in Password", "Click Enter"]}`)
	testCase := api.add("test-cases", `{"name": "<!channel> *in*", "tags": ["smoke"], "steps": ["Navigate to /"]}`)
	api.change("test-cases/"+testCase, `"steps": ["Navigate to /", "GET /hold/it", {"group_id": %q, "with": [{"name": "word", "value": "${PIN}"}]}, "Verify 'Welcome: true, team ${TEAM}' is shown"]`, group)
	api.change("environments/"+environment, `"name": "Staging"`)
	signingKey := api.ok("POST /api/webhooks", `{"name": "ci", "url": "%s/hook/json"}`, base).Get("secret").Str

	accepted := api.ok("POST /api/executions", `{"test_case_id": %q, "environment_id": %q, "browser": "chromium", "commit": "abc", "pull_request": 12, "options": {"timeout": "60s"}}`, testCase, environment)
	id := accepted.Get("id").Str
	assert.Equal(t, "STATUS_QUEUED", accepted.Get("status").Str)
	assert.EqualValues(t, 2, accepted.Get("test_case_revision").Int())
	api.change("test-cases/"+testCase, `"description": "Changed while it ran."`)

	// The first events come while the flow is held. The socket is then dropped, and resumed after the end.
	events, _ := api.socket(id, 0, 3)
	assert.Equal(t, "Navigate to /", events[2].Get("step_finished.text").Str)
	assert.Equal(t, "STATUS_RUNNING", api.ok("GET /api/executions/"+id+"/wait?timeout=0.01s").Get("status").Str)
	stream, err := gatewayv1.NewExecutionServiceClient(s.dial()).WatchExecution(api.overGRPC(), &gatewayv1.WatchExecutionRequest{Id: id, After: 2})
	require.NoError(t, err)
	close(door.through)
	var sequences []uint32
	for got, err := stream.Recv(); !errors.Is(err, io.EOF); got, err = stream.Recv() {
		require.NoError(t, err)
		sequences = append(sequences, got.GetEvent().GetSequence())
	}
	assert.Equal(t, []uint32{3, 4, 5, 6, 7, 8}, sequences)
	rest, closed := api.socket(id, 3, 100)
	assert.True(t, closed)
	for i, event := range append(events, rest...) {
		assert.EqualValues(t, i+1, event.Get("sequence").Int())
	}
	require.Len(t, rest, 5)
	assert.Equal(t, "STATUS_PASS", rest[4].Get("finished.status").Str, rest)

	result := api.ok("GET /api/results/" + api.ended(id, "PASS").Get("results.0.id").Str)
	assert.EqualValues(t, 2, result.Get("test_case_revision").Int())
	assert.Empty(t, api.ok("GET /api/test-cases/"+testCase+"?revision=2").Get("description").Str)
	assert.Equal(t, []string{"3", "2", "1"}, texts(api.ok("GET /api/test-cases/"+testCase+"/revisions").Get("test_cases.#.revision")))
	links, anyone := result.Get("links").Map(), s.stranger()
	for path, kind := range map[string]string{"steps.0.screenshot": "image/png", "evidence.video": "video/mp4", "evidence.har": "application/json", "evidence.trace": "application/octet-stream"} {
		link := links[result.Get("attempts.0."+path).Str].Str
		header, content := anyone.expect(200, "GET "+link)
		assert.NotEmpty(t, content)
		assert.Equal(t, kind, header.Get("Content-Type"))
		assert.Contains(t, header.Get("Content-Security-Policy"), "sandbox;")
		assert.Equal(t, "nosniff", header.Get("X-Content-Type-Options"))
		anyone.expect(403, "GET "+strings.Replace(link, "expires=1", "expires=2", 1))
		anyone.expect(403, "GET "+strings.Replace(link, "?", "x?", 1))
	}

	told := await(t, hooks, "the webhook's second try")
	body, _ := io.ReadAll(told.Body)
	verifier, err := standardwebhooks.NewWebhook(signingKey)
	require.NoError(t, err)
	assert.NoError(t, verifier.Verify(body, told.Header))
	assert.Equal(t, []string{"execution.finished", id, "12"}, texts(gjson.GetBytes(body, `[type,data.id,data.pull_request]`)))
	webhook := api.ok("GET /api/webhooks").Get("webhooks.0.id").Str
	assert.EqualValues(t, 2, api.until("GET /api/webhooks/"+webhook+"/deliveries", "deliveries.#(delivered==true).tries").Int())
	api.change("webhooks/"+webhook, `"format": "slack", "url": "%s/hook/slack"`, base)

	suite := api.add("suites", `{"name": "smoke", "tags": ["Smoke"]}`)
	plan := api.add("plans", `{"name": "<!here> nightly", "suite_ids": [%q], "browsers": ["chrome"], "devices": ["pixel 7"], "environment_ids": [%q], %s}`, suite, environment, quick)
	schedule := api.add("schedules", `{"name": "often", "plan_id": %q, "cron": "@every 1s", "time_zone": "Europe/Oslo"}`, plan)
	fired := api.until("GET /api/executions?schedule_id="+schedule, "executions.0.id").Str
	assert.False(t, api.change("schedules/"+schedule, `"paused": true`).Get("next_time").Exists())
	ran := api.ended(fired, "PASS")
	assert.Equal(t, []string{"", "Pixel 7"}, texts(ran.Get("results.#.device")))
	assert.Equal(t, "Pixel 7", api.ok("GET /api/results/"+ran.Get("results.1.id").Str).Get("attempts.0.browser.device").Str)
	body, _ = io.ReadAll(await(t, hooks, "Slack's summary").Body)
	assert.Regexp(t, `^✅ \*QA Run Complete\* \(\d+s\)\n&lt;!here&gt; nightly\n\n\*Passed:\* 2/2\n\*Failed:\* 0\n\*Errors:\* 0\n$`, gjson.GetBytes(body, "text").Str)
	assert.Equal(t, "<!channel> *in*", api.ok("GET /api/insights").Get("slowest.0.name").Str)

	assert.True(t, anyone.ok("GET /api/openapi.json").Get(`paths./api/executions.post`).Exists())
	api.ok("GET /api/environments")
	api.ok("GET /api/audit-log")
	s.stop()
	for _, secret := range []string{"s3cret", adminPassword, strings.TrimSpace(string(token)), "/hook/"} {
		assert.NotContains(t, strings.Join(append(api.heard.lines, anyone.heard.lines...), "")+s.log.String(), secret)
		assert.Empty(t, s.holding(secret), secret)
	}
}
