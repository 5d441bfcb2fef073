package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image/png"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// A notebook is an application that can lose its database, and be redesigned.
type notebook struct {
	url                string
	broken, redesigned atomic.Bool
	held               *gate
}

func serveNotebook(t *testing.T) *notebook {
	n := &notebook{held: newGate()}
	n.url = site(t, map[string]any{
		"/{$}": func(w http.ResponseWriter, _ *http.Request) {
			page(w, fmt.Sprintf(`<html lang=en><title>Notes</title><style>* { font-size: 24px }</style><main><h1>Notes</h1><form onsubmit="event.preventDefault(); fetch('/api/save', {method: 'POST', body: 'note=' + note.value}).then(async r => {
				out.textContent = r.ok ? 'Saved' : 'Trouble'; console[r.ok ? 'log' : 'error'](await r.text()) })">
				<label>Note <input name=note></label> <button id=go name=save>%s</button></form><p id=out></p></main>`, map[bool]string{false: "Save", true: "Store"}[n.redesigned.Load()]))
		},
		"POST /api/save": func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(map[bool]int{false: http.StatusOK, true: http.StatusInternalServerError}[n.broken.Load()])
			fmt.Fprint(w, map[bool]string{false: "kept", true: "the disk is full"}[n.broken.Load()])
		},
		"/faint": `<html lang=en><title>Faint</title><main><h1>Faint</h1><button style="color:#ddd;background:#fff">Go on</button></main>`,
		"/table": `<table id=people></table><p id=out></p><script>
			for (let i = 1; i <= 5000; i++) people.insertRow().innerHTML = '<td>' + (i == 4321 ? 'Zoe' : 'Person ' + i) + '<td><button onclick="out.textContent = \'Editing row ' + i + '\'">Edit</button>'
			for (let i = 1; i <= 2000; i++) console.log('line ' + i + ' ' + 'x'.repeat(i % 100 ? 150 : 40000))</script>`,
		"/hold/": n.held.hold,
	})
	return n
}

// Between them, its parts call every tool.
func TestMCP(t *testing.T) {
	t.Parallel()
	app := serveNotebook(t)
	s, admin := serve(t)
	admin.trust(app.url)
	local, remote := localAgent(t, t.TempDir()), admin.agent(t, "").connect()
	remote.called = local.called
	everyPartRan := true
	part := func(name string, a *agent, test func(*testing.T, *agent, *notebook)) {
		ran := false
		t.Run(name, func(t *testing.T) {
			defer func() { app.broken.Store(false); app.redesigned.Store(false) }()
			ran = true
			test(t, a.on(t), app)
		})
		everyPartRan = everyPartRan && ran
	}
	for name, a := range map[string]*agent{"stdio": local, "HTTP": remote} {
		part("the tools are listed over "+name, a, listsItsTools)
		part("a test is made, fails and is mended over "+name, a, mendsAFailingTest)
		part("a call reports progress and is cancelled over "+name, a, cancelsARun)
	}
	part("run_qa_test reports", local, reportsFindings)
	part("trap 24", local, pagesLongLogs)
	part("steps are edited", remote, editsSteps)
	part("definitions are kept", remote, keepsDefinitions)
	part("suites and plans run", remote, runsSuitesAndPlans)
	part("heals and baselines are reviewed", local, reviewsHealsAndBaselines)
	part("tests are generated and exported", local, generatesTests)
	part("a bug is reproduced and filed", remote, func(t *testing.T, a *agent, app *notebook) { followsABug(t, a, app, admin) })
	part("a person keeps the last word", remote, func(t *testing.T, a *agent, app *notebook) { leavesAccessToPeople(t, a, app, s, admin) })
	for _, name := range texts(local.tools.Get("#.name")) {
		_, is := local.called.Load(name)
		assert.True(t, is || !everyPartRan || t.Failed(), "no test calls %s", name)
	}
}

func listsItsTools(t *testing.T, a *agent, _ *notebook) {
	names := texts(a.tools.Get("#.name"))
	assert.GreaterOrEqual(t, len(names), 67)
	assert.Subset(t, names, strings.Fields(`run_qa_test create_test_case update_test_case_step create_complex_test_step execute_test_case execute_test_suite execute_test_plan
		get_execution_status get_test_step_results get_test_case_results get_console_logs get_network_logs get_trace_url get_auto_healing_suggestions approve_auto_healing
		get_ai_insights get_root_cause investigate_failure generate_tests_from_jira_ticket generate_tests_from_figma generate_tests_from_swagger`))
	for _, tool := range a.tools.Array() {
		name := tool.Get("name").Str
		assert.Greater(t, len(tool.Get("description").Str), 30, name)
		assert.Equal(t, regexp.MustCompile(`^(get|list|read|check|investigate|analyze)_`).MatchString(name), tool.Get("annotations.readOnlyHint").Bool(), name)
		if regexp.MustCompile(`^(delete|update|execute|cancel)_`).MatchString(name) {
			assert.True(t, tool.Get("annotations.destructiveHint").Bool(), name)
		}
		assert.NotRegexp(t, `key|member|trust|workspace|approve_exec`, name)
	}

	assert.Equal(t, "qamesh://guide", a.ask("listResources", "{}").Get("resources.0.uri").Str)
	guide := a.ask("readResource", `{"uri": "qamesh://guide"}`).Get("contents.0.text").Str
	for _, named := range regexp.MustCompile("`([a-z]+_[a-z_]+[a-z])`").FindAllStringSubmatch(guide, -1) {
		assert.Contains(t, append(names, "next_page_token"), named[1])
	}
	var examples []string
	for _, line := range regexp.MustCompile(`(?m)^- (.*)`).FindAllStringSubmatch(guide, -1) {
		examples = append(examples, quoted(line[1]))
	}
	checked := a.call("check_steps", `{"steps": [%s, "Make it nicer"]}`, strings.Join(examples, ","))
	assert.Equal(t, []string{"Make it nicer"}, texts(checked.Get("steps.#(understood==false)#.text")))

	a.refused("test_case_id is required", "execute_test_case", `{}`)
	a.refused(`no argument "testcase"; it takes: .*test_case_id`, "execute_test_case", `{"testcase": "a"}`)
	a.refused(`wait_?[sS]econds`, "get_execution_status", `{"execution_id": "a", "wait_seconds": "soon"}`)
	a.refused("no test case", "get_test_case", `{"test_case_id": "gone"}`)
}

// picture returns the width of a PNG in base64.
func picture(t *testing.T, encoded gjson.Result) int {
	file, err := base64.StdEncoding.DecodeString(encoded.Str)
	require.NoError(t, err)
	config, err := png.DecodeConfig(bytes.NewReader(file))
	require.NoError(t, err)
	return config.Width
}

const firstImage = `content.#(type=="image").data`

func mendsAFailingTest(t *testing.T, a *agent, app *notebook) {
	made := a.call("create_test_case", `{"name": "Saves a note", "url": %q, "task_description": %s}`, app.url, numbered("Type 'milk' in Note", "Click Save", "Verify 'Stored' is shown"))
	assert.Equal(t, []string{"Navigate to /", "Type 'milk' in Note", "Click Save", "Verify 'Stored' is shown"}, texts(made.Get("steps")))
	id := made.Get("test_case_id").Str

	app.broken.Store(true)
	first := a.has("status", "FAIL", "execute_test_case", `{"test_case_id": %q, "options": {"timeout": "3s"}}`, id).Get("execution_id").Str
	which := fmt.Sprintf(`"execution_id": %q`, first)
	found := a.whole("investigate_failure", `{%s}`, which)
	assert.Equal(t, 1280, picture(t, found.Get(firstImage)))
	found = found.Get("structuredContent")
	assert.Equal(t, "APPLICATION", found.Get("root_cause.class").Str)
	assert.Equal(t, "Verify 'Stored' is shown", found.Get("failing_step.text").Str)
	assert.Equal(t, "the disk is full", found.Get("console_errors.#(text%*disk*).text").Str)
	assert.Contains(t, a.call("get_root_cause", `{%s}`, which).Get("summary").Str, "/api/save")
	number := a.has("requests.#.status", "[500]", "get_network_logs", `{%s, "only_errors": true}`, which).Get("requests.0.number").Int()
	assert.Equal(t, number, found.Get("failed_requests.0.number").Int())
	exchange := a.call("get_network_request", `{%s, "number": %d}`, which, number)
	assert.Contains(t, exchange.Get("request").Raw, "note=milk")
	assert.Contains(t, exchange.Get("response").Raw, "the disk is full")
	a.has("messages.#.step", "[3]", "get_console_logs", `{%s, "query": "DISK"}`, which)
	a.has("steps.#.status", `["PASS","PASS","PASS","FAIL"]`, "get_test_step_results", `{%s}`, which)
	shot := a.whole("get_screenshot", `{%s, "step": 1}`, which)
	assert.Equal(t, 1280, picture(t, a.ask("readResource", fmt.Sprintf(`{"uri": %s}`, shot.Get("structuredContent.uri").Raw)).Get("contents.0.blob")))
	assert.Equal(t, "PK", string(fetch(t, a.call("get_trace_url", `{%s}`, which).Get("trace_url").Str)[:2]))

	app.broken.Store(false)
	a.has("revision", "2", "update_test_case_step", `{"test_case_id": %q, "step_number": 4, "text": "Verify 'Saved' is shown"}`, id)
	second := a.call("rerun_execution", `{%s, "wait_seconds": 0}`, which).Get("execution_id").Str
	a.has("status", "PASS", "get_execution_status", `{"execution_id": %q, "wait_seconds": 80}`, second)
	a.has("results.#.status", `["PASS","FAIL"]`, "get_test_case_results", `{"test_case_id": %q}`, id)
	a.has("executions.#.execution_id", fmt.Sprintf("[%q]", first), "list_executions", `{"test_case_id": %q, "status": "FAIL"}`, id)
	a.has(`slowest.#(name=="Saves a note").tally.pass_rate`, "0.5", "get_ai_insights", `{}`)
}

// fetch takes a server's link, or a file's.
func fetch(t *testing.T, link string) []byte {
	if file, is := strings.CutPrefix(link, "file://"); is {
		return read(t, file)
	}
	_, body := (&team{t: t}).stranger().expect(http.StatusOK, "GET "+link)
	return []byte(body)
}

func cancelsARun(t *testing.T, a *agent, app *notebook) {
	id := a.keep(app.url, "Verify 'Notes' is shown", "GET /hold/1")
	const held = `{"test_case_id": %q, "options": {"timeout": "80s", "evidence": "NONE"}, "wait_seconds": %d}`
	a.send("callTool", toolCall("execute_test_case", held, id, 80))
	await(t, app.held.arrived, "the request")
	for !strings.HasPrefix(await(t, a.lines, "progress").Get("progress").Str, "Step 2 pass: Verify 'Notes'") {
		continue
	}
	_, err := fmt.Fprintf(a.in, `{"cancel": %d}`+"\n", a.last)
	require.NoError(t, err)
	assert.Contains(t, a.reply().Get("error").Str, "aborted")
	run := a.call("list_executions", `{"test_case_id": %q}`, id).Get("executions.0.execution_id").Str
	a.has("cancelled", "true", "get_execution_status", `{"execution_id": %q}`, run)

	// One that outlasts its call is stopped by a tool.
	started := a.call("execute_test_case", held, id, 0)
	assert.Contains(t, started.Get("next").Str, "has not ended")
	await(t, app.held.arrived, "the second request")
	which := fmt.Sprintf(`{"execution_id": %s}`, started.Get("execution_id").Raw)
	a.refused("has not ended", "investigate_failure", "%s", which)
	a.call("cancel_execution", "%s", which)
	a.has("status", "ERROR", "get_execution_status", "%s", which)
}

func pagesLongLogs(t *testing.T, a *agent, app *notebook) {
	id := a.keep(app.url+"/table", `Click "Edit" in the row for "Zoe"`, "Verify 'Editing row 4321' is shown")
	a.has("status", "PASS", "execute_test_case", `{"test_case_id": %q, "options": {"timeout": "60s"}, "wait_seconds": 300}`, id)
	var numbers, want []string
	for token := ""; ; {
		got := a.has("total", "2000", "get_console_logs", `{"test_case_id": %q, "page_size": 200, "page_token": %q}`, id, token)
		for _, text := range texts(got.Get("messages.#.text")) {
			numbers, want = append(numbers, strings.Fields(text)[1]), append(want, fmt.Sprint(len(want)+1))
		}
		if token = got.Get("next_page_token").Str; token == "" {
			break
		}
	}
	assert.Len(t, numbers, 2000)
	assert.Equal(t, want, numbers)
	a.has("total", "1", "get_console_logs", `{"test_case_id": %q, "query": "line 1234 "}`, id)
	a.has("steps.#", "3", "get_test_step_results", `{"test_case_id": %q}`, id)
	assert.LessOrEqual(t, len(a.whole("get_screenshot", `{"test_case_id": %q}`, id).Get(firstImage).Str), 500_000)
}

func leavesAccessToPeople(t *testing.T, a *agent, app *notebook, s *team, admin *caller) {
	// The agent's key is an admin's.
	elsewhere := site(t, map[string]any{"/": "Hello"})
	waiting := a.has("status", "error", "run_qa_test", `{"baseUrl": %q, "scenario": {"content": "1. Verify 'Hello' is shown"}}`, elsewhere)
	assert.Contains(t, waiting.Get("summary").Str, "A person must approve it")
	a.has("status", "AWAITING_APPROVAL", "get_execution_status", `{"execution_id": %s}`, waiting.Get("executionId").Raw)
	guarded := admin.add("environments", `{"name": "Production", "base_url": %q, "require_approval": true}`, app.url)
	a.refused("no argument", "update_environment", `{"environment_id": %q, "require_approval": false}`, guarded)
	a.refused("", "delete_environment", `{"environment_id": %q}`, guarded)
	assert.True(t, admin.ok("GET /api/environments/"+guarded).Get("require_approval").Bool())

	person := s.signIn(adminEmail, adminPassword)
	viewer := person.key("viewer")
	reader := viewer.agent(t, "?toolsets=results,cases").connect()
	assert.Contains(t, texts(reader.tools.Get("#.name")), "get_root_cause")
	assert.NotContains(t, texts(reader.tools.Get("#.name")), "run_qa_test")
	reader.refused("editor", "create_test_case", `{"url": %q, "task_description": "Reload"}`, app.url)
	relayed := newAgent(t, []string{"QAMESH_API_KEY=" + viewer.token}, binary, "mcp", "--server", s.url, "--toolsets", "runs").connect()
	assert.Len(t, relayed.tools.Array(), 9)
	relayed.has("executions.0.status", "AWAITING_APPROVAL", "list_executions", `{}`)

	person.ok("DELETE /api/api-keys/" + person.ok("GET /api/api-keys").Get(`api_keys.#(name=="viewer").id`).Str)
	relayed.refused("revoked", "list_executions", `{}`)
	reader.send("callTool", toolCall("list_test_cases", `{}`))
	assert.Contains(t, reader.reply().Get("error").Str, "revoked")
	viewer.token = "wrong"
	stranger := viewer.agent(t, "")
	stranger.send("connect", "{}")
	assert.Regexp(t, `API key.*Try: `, stranger.reply().Get("error").Str)
	person.expect(http.StatusUnauthorized, "POST /mcp", `{}`)
	admin.expect(http.StatusBadRequest, "POST /mcp?toolsets=everything", `{}`)
}
