package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/qamesh/qamesh/libs/testbed"
)

// worldly is a page that says where its browser takes itself to be.
const worldly = `<p id=out></p><p id=place></p><script>
	out.textContent = [navigator.language, Intl.DateTimeFormat().resolvedOptions().timeZone, matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light',
		innerWidth, /Android/.test(navigator.userAgent) ? 'Android' : /Firefox/.test(navigator.userAgent) ? 'Firefox' : 'Chrome'].join(' ')
	navigator.geolocation.getCurrentPosition(at => place.textContent = 'At ' + at.coords.latitude + ' ' + at.coords.longitude)</script>`

// outcomes runs a file of flows, and returns its results as JSON.
func outcomes(t *testing.T, code int, flows string, flags ...string) (gjson.Result, *run) {
	t.Helper()
	r := project(t, map[string]string{"flows.yaml": flows}, append([]string{"flows.yaml"}, flags...)...)
	r.wait(code)
	return gjson.ParseBytes(read(t, r.json)), r
}

func TestAFlowOrARunSaysWhereInTheWorldItIs(t *testing.T) {
	t.Parallel()
	base := site(t, map[string]any{"/": `<meta name=viewport content="width=device-width">` + worldly})
	got, _ := outcomes(t, 0, `
- {locale: de_de, time_zone: Asia/Tokyo, color_scheme: Dark, geolocation: "59.91, 10.75", steps: ["Verify 'de-DE Europe/Oslo dark 1280 Chrome' is shown", "Verify 'At 59.91 10.75' is shown"]}
- {device: pixel 7, locale: fr-FR, steps: ["Verify 'fr-FR Europe/Oslo light 412 Android' is shown"]}`, "--base-url", base, "--time-zone", "Europe/Oslo", "--evidence", "none")
	assert.Equal(t, "Pixel 7", got.Get("1.summary.environment.device").Str)

	slip := project(t, map[string]string{"a.yaml": "steps: [Reload]"}, "a.yaml", "--base-url", base, "--device", "pixel7")
	require.Error(t, slip.cmd.Run())
	assert.Equal(t, 2, slip.cmd.ProcessState.ExitCode())
	assert.Contains(t, slip.stderr.String(), `Try: write "Pixel 7"`)
}

func TestFirefox(t *testing.T) {
	t.Parallel()
	testbed.Program(t, "firefox-esr")
	const password = "Foxy-Secret-77"
	base := site(t, map[string]any{
		"/{$}": worldly + `<form action=/in method=post><label>Password <input type=password name=password></label><button onclick="return confirm('Sure?')">Log in</button></form>`,
		"/in":  func(w http.ResponseWriter, r *http.Request) { page(w, "Welcome "+r.FormValue("password")) },
	})
	r := project(t, map[string]string{"flows.yaml": fmt.Sprintf(`
- name: passes
  locale: de-DE
  time_zone: Asia/Tokyo
  color_scheme: dark
  geolocation: 59.91,10.75
  steps: ["Verify 'de-DE Asia/Tokyo dark 1280 Firefox' is shown", "Verify 'At 59.91 10.75' is shown", "Type ${PASSWORD} in Password", Click Log in, Accept the dialog,
    "Verify 'Welcome' is shown", 'Verify the JavaScript "location.pathname" is "/in"']
- {name: fails, steps: ["Verify 'Chrome' is shown within 1 second"]}
- {name: unreachable, steps: [Navigate to %s]}`, deadURL(t))}, "flows.yaml", "--base-url", base, "--browser", "firefox", "--secret", "PASSWORD", "--timeout", "60s", "--workers", "1")
	results := r.env("PASSWORD=" + password).wait(1)
	assert.Equal(t, "PASS", results[0].Status, results[0].Reason)
	assert.Contains(t, gjson.GetBytes(read(t, r.json), "0.summary.browser").Str, "Firefox ")
	assert.Contains(t, results[0].warned(), "bodies of requests")
	for _, kind := range []string{"har", "console", "video", "trace"} {
		assert.FileExists(t, results[0].Evidence[kind], kind)
	}
	assert.Equal(t, "FAIL", results[1].Status)
	assert.Contains(t, results[2].Reason, "refused")
	assertNowhere(t, outputsOf(t, r), password)
}

func TestMockModeContactsNothingAndCountsForNothing(t *testing.T) {
	t.Parallel()
	var visits atomic.Int32
	base := site(t, map[string]any{"/": func(w http.ResponseWriter, _ *http.Request) { visits.Add(1); page(w, "<button>Save</button>") }})
	p := newSuite(t, `
- {name: passes, variables: {verb: Save}, steps: ["Click ${verb}", GET /api]}
- {name: fails, steps: ["Verify 'Gone' is shown within 1 second"]}`)
	mock := func(code int, flags ...string) gjson.Result {
		before, r := visits.Load(), p.run(base, append(flags, "--mode", "mock", "--browser-path", "none", "--junit", "out.xml")...)
		r.wait(code)
		assert.Equal(t, before, visits.Load())
		return gjson.ParseBytes(read(t, r.json))
	}
	got := mock(0)
	assert.Equal(t, `[["SIMULATED","unknown","none"],["SIMULATED","unknown","none"]]`, got.Get("#.[status,prediction.outcome,prediction.basis]").Raw)
	assert.Contains(t, got.Get("0.steps.0.reason").Str, `"Save"`)
	assert.Equal(t, 2, strings.Count(p.read("out.xml"), "<skipped "))

	p.run(base).wait(1)
	assert.Equal(t, `[["pass","history"],["fail","history"]]`, mock(0).Get("#.prediction.[outcome,basis]").Raw)
	assert.Equal(t, `["pass","memory"]`, mock(0, "--locale", "nb-NO").Get("0.prediction.[outcome,basis]").Raw)
	m := serveModel(t, map[string]func(question) any{"prediction": func(question) any { return object{"passes": false, "reason": "It is Friday."} }})
	assert.Equal(t, `["SIMULATED","fail","model"]`, mock(0, m.flags()...).Get("0.[status,prediction.outcome,prediction.basis]").Raw)

	again := p.run(base, "--last-failed")
	require.Len(t, again.wait(1), 1)
	assert.EqualValues(t, 2, gjson.GetBytes(read(t, again.json), "0.history.runs").Int())

	p.write("flows.yaml", `{steps: [Reload, {if: "'A' is shown", then: [Reload], else: [Be splendid]}]}`)
	assert.Equal(t, `["ERROR",2]`, mock(3).Get("0.[status,failed_step]").Raw)
}

func TestAServerRunsWhatItsHostsOffer(t *testing.T) {
	t.Parallel()
	base := site(t, map[string]any{"/": worldly})
	_, plain := serve(t)
	const script = `{"flow": {"name": "Script", "program": {"command": "test \"$NOTE\" = '$(hello)' -a -z \"$QAMESH_ADMIN_EMAIL\""}, "steps": ["Run the flow's command"]}, "variables": {"NOTE": "$(hello)"}}`
	plain.refused(400, "--allow-setup", "POST /api/executions", script)
	plain.refused(400, "--grid-url", "POST /api/executions", `{"flow": {"name": "a", "steps": ["Reload"], "platform": {"mode": "grid"}}, "base_url": %q}`, base)
	plain.refused(400, "Europe/Oslo", "POST /api/executions", `{"flow": {"name": "a", "steps": ["Reload"]}, "base_url": %q, "options": {"platform": {"time_zone": "Mars"}}}`, base)
	// It waits for no approval, since it contacts nothing.
	id := plain.add("test-cases", `{"name": "a", "steps": ["Reload"], "base_url": %q}`, base)
	simulated := plain.ended(plain.add("executions", `{"test_case_id": %q, "options": {"platform": {"mode": "mock"}}}`, id), "SIMULATED")
	assert.EqualValues(t, 1, simulated.Get("counts.simulated").Int())
	unread := plain.add("test-cases", `{"name": "b", "steps": ["Frobnicate wildly"], "base_url": %q}`, base)
	plain.ended(plain.add("executions", `{"test_case_id": %q, "options": {"platform": {"mode": "mock"}}}`, unread), "ERROR")
	assert.Zero(t, plain.ok("GET /api/insights").Get("total.runs").Int())
	assert.Empty(t, plain.ok("GET /api/test-cases").Get("last_statuses").Map())
	plain.refused(400, "Europe/Oslo", "POST /api/plans", `{"name": "p", "suite_ids": [%q], "options": {"platform": {"time_zone": "Mars"}}}`, plain.add("suites", `{"name": "s", "test_case_ids": [%q]}`, id))
	plain.stop()

	testbed.Program(t, "firefox-esr")
	testbed.Program(t, "xmessage")
	inside := site(t, map[string]any{"/": func(http.ResponseWriter, *http.Request) { t.Error("a host that is not trusted was reached") }})
	server, api := serve(t, "--allow-setup", "--cdp-url", startChrome(t))
	api.trust(base)
	api.ended(api.add("executions", script), "PASS")
	api.ended(api.add("executions", `{"flow": {"name": "Desktop", "program": {"desktop": true, "setup": "xmessage Hello"}, "steps": ["The window title is 'xmessage'"]}, "device": "Pixel 7"}`), "PASS")
	add := func(fields string, steps ...string) string {
		list, _ := json.Marshal(steps)
		return api.add("test-cases", `{"base_url": %q, "steps": %s, %s}`, base, list, fields)
	}
	suite := api.add("suites", `{"name": "s", "test_case_ids": [%q]}`, add(`"name": "World", "platform": {"locale": "de-DE"}`,
		"Verify 'de-DE Asia/Tokyo' is shown", fmt.Sprintf("Run the JavaScript `fetch('%s').catch(() => {})`", inside)))
	plan := api.add("plans", `{"name": "p", "suite_ids": [%q], "browsers": ["chromium", "Firefox"], "options": {"evidence": "none", "timeout": "60s", "platform": {"time_zone": "Asia/Tokyo"}}}`, suite)
	for _, result := range api.ended(api.add("executions", `{"plan_id": %q}`, plan), "PASS").Get("results").Array() {
		ran := api.ok("GET /api/results/" + result.Get("id").Str).Get("attempts.0.browser.name").Str
		assert.Equal(t, result.Get("browser").Str, strings.ToLower(strings.Fields(ran)[0]))
		assert.Contains(t, result.Get("warnings").Raw, "A request was not sent")
	}

	scripted := add(`"name": "Script", "program": {"command": "test \"$BROWSER_NAME\" != firefox # <b>"}`, "Run the flow's command")
	assert.Contains(t, server.signIn(adminEmail, adminPassword).text("GET /w/default/tests/"+scripted), "!= firefox # &lt;b&gt;")
	plan = api.add("plans", `{"name": "q", "suite_ids": [%q], "browsers": ["chromium", "firefox"]}`, api.add("suites", `{"name": "t", "test_case_ids": [%q]}`, scripted))
	assert.JSONEq(t, `[["chromium", "STATUS_PASS"], ["firefox", "STATUS_FAIL"]]`, api.ended(api.add("executions", `{"plan_id": %q}`, plan), "FAIL").Get("results.#.[browser,status]").Raw)
	assert.JSONEq(t, `[true, true]`, api.ok("POST /api/steps:check", `{"steps": ["Run the flow's command", {"text": "'Saved' is shown", "condition": true}]}`).Get("readings.#.understood").Raw)

	// A step's own request leaves from the server, wherever the browser is.
	redirect := site(t, map[string]any{"/{$}": "Hello", "/away": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, inside, http.StatusFound) }})
	api.trust(redirect)
	remote := api.ended(api.add("executions", `{"flow": {"name": "r", "platform": {"mode": "cdp"}, "steps": ["Verify 'Hello' is shown", "GET /away following redirects"]}, "base_url": %q, %s}`, redirect, quick), "ERROR")
	assert.EqualValues(t, 2, remote.Get("results.0.failed_step").Int())
}
