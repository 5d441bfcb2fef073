package e2e

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

// Each line is a status, a call, its body, and part of the answer.
const badRequests = `
400 | POST /api/test-cases | {"steps": ["Reload"]} | test_case.name: value is required
400 | POST /api/test-cases | {"name": " ", "steps": ["Reload"]} | test_case.name: value is required
400 | POST /api/test-cases | {"name": "a"} | test_case.steps: value is required
400 | POST /api/test-cases | {"name": "a", "step": []} | step: there is no such field; write "steps"
400 | POST /api/test-cases | {"name": "a", "steps": "Reload"} | steps: it must be a list
400 | POST /api/test-cases | {"name": "a", "steps": ["Reload", {}]} | test_case.steps[1]: one of text, group_id, if, repeat must be set
400 | POST /api/test-cases | {"name": "a", "steps": [{"repeat": 101, "steps": ["Reload"]}]} | test_case.steps[0].repeat:
400 | POST /api/test-cases | {"name": "a", "steps": [{"if": "'A' is shown"}]} | the if has no steps
400 | POST /api/test-cases | {"name": "a", "steps": [DEEP]} | nested at most 32 deep
400 | POST /api/test-cases | {"name": "a", "steps": ["Use the group '/etc/x.yaml#a'"]} | test_case.steps: 0 step groups fit
400 | POST /api/test-cases | {"name": "a", "steps": ["Reload"], "file": "../a.yaml"} | test_case.file: "../a.yaml" is not a path inside the project
400 | POST /api/test-cases | {"name": "a", "steps": ["Reload"], "file": "a.sh"} | test_case.file: a.sh: not a flow file
400 | POST /api/test-cases | {"name": "a", "steps": ["Reload"], "viewport": {"width": 5, "height": 5}} | the viewport's width cannot be
400 | POST /api/test-cases | {"name": "a", "steps": ["Reload"], "screenshot": "often"} | screenshot: it must be one of SCREENSHOT_POLICY_ALWAYS
400 | POST /api/test-cases | {"name": "a", | line 1 is not JSON: unexpected end
400 | POST /api/suites | {"name": "a\u0000"} | suite.name: it must be one line
413 | POST /api/test-cases | {"name": "HUGE"} | larger than 4 MiB
400 | PATCH /api/test-cases/CASE | {"name": "b"} | test_case.revision: give the revision
409 | PATCH /api/test-cases/CASE | {"name": "b", "revision": 7} | it has changed since revision 7
400 | PATCH /api/step-groups/GROUP | {"revision": 1, "parameters": ["x"]} | needs a value for x
400 | PATCH /api/step-groups/GROUP | {"revision": 1, "steps": [{"group_id": "GROUP"}]} | uses itself
400 | DELETE /api/step-groups/GROUP | | the test case "kept"
409 | DELETE /api/test-cases/CASE?revision=3 | | it has changed since revision 3
400 | POST /api/data-profiles | {"name": "a", "rows": [{"values": {"a": "1"}}, {"values": {"b": "1"}}]} | data_profile.rows:
400 | POST /api/plans | {"name": "a", "suite_ids": ["EMPTY"], "devices": ["Pixl 7"]} | plan.devices[0]: this server has no device "Pixl 7"; write "Pixel 7"
400 | POST /api/environments | {"name": "a", "parameters": [{"name": "n", "type": "number", "value": "many"}]} | environment.parameters[0].value: it must be a number
400 | POST /api/environments | {"name": "a", "parameters": [{"name": "p", "type": "password"}]} | a new password needs a value
400 | POST /api/environments | {"name": "a", "base_url": "file:///etc"} | environment.base_url:
400 | POST /api/environments | {"name": "a", "base_url": "http://a.invalid", "basic_auth": "qa:hunter2"} | environment.basic_auth: put the credential in a parameter
400 | POST /api/environments | {"name": "a", "base_url": "http://a.invalid", "headers": {"X-A": "${HOME}"}} | the parameter HOME is not set
400 | POST /api/schedules | {"name": "a", "plan_id": "PLAN", "cron": "61 * * * *"} | schedule.cron:
400 | POST /api/schedules | {"name": "a", "plan_id": "PLAN", "cron": "0 0 30 2 *"} | schedule.cron: no day fits it
400 | POST /api/schedules | {"name": "a", "plan_id": "PLAN", "cron": "@daily", "time_zone": "Mars/Base"} | schedule.time_zone:
400 | POST /api/webhooks | {"name": "a", "url": "file:///etc/passwd"} | webhook.url:
400 | PATCH /api/workspace | {"revision": 1, "trusted_domains": ["*"]} | workspace.trusted_domains[0]:
400 | POST /api/members | {"email": "ann", "role": "viewer"} | email:
400 | POST /api/executions | {} | one of test_case_id, suite_id, plan_id, flow must be set
404 | POST /api/executions | {"test_case_id": "none"} | test_case_id: there is no test case
400 | POST /api/executions | {"plan_id": "PLAN"} | has no test cases
400 | POST /api/executions | {"test_case_id": "CASE"} | base_url
400 | POST /api/executions | {"test_case_id": "CASE", "browser": "netscape"} | browser: this server has no browser
400 | POST /api/executions | {"test_case_id": "CASE", "base_url": "file:///etc"} | base_url:
400 | POST /api/executions | {"test_case_id": "CASE", "retries": 11} | retries:
400 | POST /api/executions | {"test_case_id": "CASE", "retries": "many"} | retries
400 | POST /api/executions | {"test_case_id": "CASE", "options": {"timeout": "5 min"}} | options.timeout:
400 | POST /api/executions | {"base_url": "http://a.invalid", "flow": {"name": "a", "steps": ["Type ${HOME} in Name"]}} | HOME
400 | POST /api/executions | {"base_url": "http://a.invalid", "flow": {"name": "a", "steps": ["Upload '/etc/passwd' to Resume"]}} | does not exist
400 | POST /api/executions | {"base_url": "http://a.invalid", "flow": {"name": "a", "steps": ["Upload '.qamesh-server/qamesh.db' to Resume"]}} | does not exist
400 | POST /api/executions:submit | {"name": "a", "flows": [{"execution_id": "a", "flow": {"steps": [{"text": "Reload"}], "attachments": {"a": "default/x/trace.zip"}}}]} | files: a flow needs
400 | POST /api/executions:submit | {"name": "a", "flows": [{"execution_id": "a", "login_execution_id": "theirs", "flow": {"steps": [{"text": "Reload"}]}}]} | none of them
400 | POST /api/executions:submit | {"name": "a", "flows": [{"execution_id": "a"}]} | the flow has no steps
400 | POST /api/executions:submit | {"name": "a", "flows": [{"execution_id": "a", "hands_on": ["HUGE"], "flow": {"steps": [{"text": "Reload"}]}}]} | larger than 2 MiB
400 | POST /api/files:push | {"files": [{"path": "/etc/a.yaml", "kind": "upload"}]} | files[0].path:
429 | POST /api/executions | {"base_url": "http://a.invalid", "flow": {"name": "a", "steps": ["Reload"], "rows": [ROWS]}} | the queue is full
400 | GET /api/executions?page_size=201 | | page_size:
400 | GET /api/executions?page_token=x | | page_token:
400 | GET /api/executions?brnch=main | | brnch: there is no such parameter
400 | GET /api/executions?status=fine | | status: it must be one of
404 | GET /api/nothing | | there is no such call
405 | DELETE /api/insights | | there is no such call`

func TestBadInputIsRefusedByName(t *testing.T) {
	t.Parallel()
	s, api := serve(t, "--queue-limit", "3")
	group := api.add("step-groups", `{"name": "g", "steps": ["Navigate to /"]}`)
	kept := api.with("Idempotency-Key", "once").add("test-cases", `{"name": "kept", "steps": ["Use the group 'g'"]}`)
	assert.Equal(t, kept, api.with("Idempotency-Key", "once").add("test-cases", "\ufeff"+`{"steps": ["Use the group 'g'"], "name": "kept"}`))
	api.with("Idempotency-Key", "once").refused(409, "a different request", "POST /api/test-cases", `{"name": "kept", "steps": ["Reload"]}`)
	empty := api.add("suites", `{"name": "empty"}`)
	plan := api.add("plans", `{"name": "p", "suite_ids": [%q]}`, empty)
	fill := strings.NewReplacer("CASE", kept, "GROUP", group, "EMPTY", empty, "PLAN", plan, "ROWS", strings.Repeat(`, {"values": {"n": "1"}}`, 4)[1:],
		"DEEP", strings.Repeat(`{"repeat": 2, "steps": [`, 100)+strings.Repeat("]}", 100), "HUGE", strings.Repeat("a", 4<<20))
	for line := range strings.SplitSeq(strings.TrimSpace(badRequests), "\n") {
		parts := strings.Split(line, "|")
		code := map[string]int{"400": 400, "404": 404, "405": 405, "409": 409, "413": 413, "429": 429}[line[:3]]
		api.with("Expect", "100-continue").refused(code, strings.TrimSpace(parts[3]), fill.Replace(strings.TrimSpace(parts[1])), "%s", fill.Replace(parts[2]))
	}
	assert.Equal(t, []string{"1"}, texts(api.ok("GET /api/test-cases").Get("test_cases.#.revision")), "nothing was kept")
	assert.Empty(t, api.ok("GET /api/executions").Get("executions").Array())

	tests := gatewayv1.NewTestServiceClient(s.dial())
	_, err := tests.CreateTestCase(api.overGRPC(), &gatewayv1.CreateTestCaseRequest{TestCase: &gatewayv1.TestCase{Name: "a"}})
	require.Equal(t, codes.InvalidArgument, status.Code(err))
	assert.Equal(t, "test_case.steps", status.Convert(err).Details()[0].(*errdetails.BadRequest).GetFieldViolations()[0].GetField())
	_, err = tests.CreateTestCase(api.overGRPC(), &gatewayv1.CreateTestCaseRequest{RequestId: strings.Repeat("a", 4<<20)})
	assert.Equal(t, codes.ResourceExhausted, status.Code(err))

	var editors sync.WaitGroup
	var won, lost atomic.Int32
	for range 8 {
		editors.Go(func() {
			answer, _ := api.do("PUT /api/test-cases/"+kept, `{"revision": 1, "name": "mine", "steps": ["Reload"]}`) //nolint:bodyclose // It has been.
			map[int]*atomic.Int32{http.StatusOK: &won, http.StatusConflict: &lost}[answer.StatusCode].Add(1)
		})
	}
	editors.Wait()
	assert.Equal(t, []int32{1, 7}, []int32{won.Load(), lost.Load()})

	schedule := api.add("schedules", `{"name": "s", "plan_id": %q, "cron": "@every 1s"}`, plan)
	assert.Contains(t, api.until("GET /api/schedules", `schedules.#(last_error!="").last_error`).Str, "has no test cases")
	api.ok("DELETE /api/schedules/" + schedule)

	other := api.key("viewer")
	s.stop()
	s.start("--rate-limit", "1")
	for calls := 1; ; calls++ {
		require.Less(t, calls, 1000)
		if answer, _ := api.do("GET /api/suites"); answer.StatusCode == http.StatusTooManyRequests { //nolint:bodyclose // It has been.
			assert.Greater(t, calls, 4)
			assert.Equal(t, "1", answer.Header.Get("Retry-After"))
			break
		}
	}
	other.ok("GET /api/suites")
}
