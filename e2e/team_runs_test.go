package e2e

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPlansQuarantineRerunsAndRetention(t *testing.T) {
	t.Parallel()
	var seen journal
	var mended atomic.Bool
	var tries, inside, mostInside atomic.Int32
	door := newGate()
	base := site(t, map[string]any{
		"/hold/": door.hold,
		"/ok/": func(_ http.ResponseWriter, r *http.Request) {
			mostInside.Store(max(mostInside.Load(), inside.Add(1)))
			defer inside.Add(-1)
			seen.add(r.URL.Path)
			<-time.After(100 * time.Millisecond)
		},
		"/broken": func(w http.ResponseWriter, _ *http.Request) {
			if !mended.Load() {
				w.WriteHeader(http.StatusInternalServerError)
			}
		},
		"/flaky": func(w http.ResponseWriter, _ *http.Request) {
			if tries.Add(1) == 1 {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		},
	})
	s, api := serve(t)
	api.trust(base)
	environment := api.add("environments", `{"name": "staging", "base_url": %q}`, base)
	profile := api.add("data-profiles", `{"name": "plans", "rows": [{"values": {"plan": "pro"}}, {"values": {"plan": "team"}}]}`)
	rows := api.add("test-cases", `{"name": "Choose ${plan}", "data_profile_id": %q, "steps": ["GET /ok/${plan}"]}`, profile)
	flaky := api.add("test-cases", `{"name": "Flaky", "steps": ["GET /flaky"]}`)
	broken := api.add("test-cases", `{"name": "Broken", "file": "broken.yaml", "steps": ["GET /broken"]}`)
	twin := api.add("test-cases", `{"name": "Twin", "quarantined": true, "steps": ["GET /broken"]}`)
	api.add("test-cases", `{"name": "Tidy", "file": "broken.yaml", "hook": "after", "steps": ["GET /ok/tidy"]}`)
	api.refused(400, "before or after steps, and no flows", "DELETE /api/test-cases/"+broken)
	suite := api.add("suites", `{"name": "all", "test_case_ids": [%q, %q, %q, %q]}`, rows, flaky, broken, twin)
	plan := api.add("plans", `{"name": "plan", "suite_ids": [%q], "environment_ids": [%q], "parallelism": 1, "retries": 1, %s}`, suite, environment, quick)

	once := api.with("Idempotency-Key", "deploy 41")
	first := once.add("executions", `{"plan_id": %q, "branch": "main"}`, plan)
	assert.Equal(t, first, once.add("executions", `{"plan_id": %q, "branch": "main"}`, plan))
	once.refused(409, "request_id: it was used for a different request", "POST /api/executions", `{"suite_id": %q}`, suite)
	e := api.ended(first, "FAIL")
	assert.Equal(t, []string{"Choose pro (row 1)", "Choose team (row 2)", "Flaky", "Broken", "Twin", "broken.yaml: after"}, texts(e.Get("results.#.name")))
	assert.JSONEq(t, `{"total": 6, "passed": 4, "failed": 1, "errors": 0, "skipped": 0, "quarantined": 1, "simulated": 0}`, e.Get("counts").Raw)
	assert.Equal(t, []string{"/ok/pro", "/ok/team", "/ok/tidy"}, seen.take())
	assert.EqualValues(t, 1, mostInside.Load())

	insights := api.ok("GET /api/insights?plan_id=" + plan)
	assert.InDelta(t, 4.0/6, insights.Get("total.pass_rate").Num, 0.001)
	assert.Equal(t, []string{flaky}, texts(insights.Get("flaky.#.test_case_id")))
	assert.Equal(t, []string{"2"}, texts(insights.Get("shared_causes.#.tests")))
	assert.Zero(t, api.ok("GET /api/insights?branch=other").Get("total.runs").Int())

	api.change("test-cases/"+broken, `"quarantined": true`)
	again := api.ended(api.add("executions/"+first+"/rerun"), "PASS")
	assert.Equal(t, []string{"STATUS_FAIL", "STATUS_FAIL", "STATUS_PASS"}, texts(again.Get("results.#.status")))
	assert.Equal(t, []string{"/ok/tidy"}, seen.take(), "what passed does not run again, but the clean-up does")
	alone := api.ended(api.add("executions", `{"test_case_id": %q, "base_url": %q, "variables": {"note": "forget-me-not"}, "options": {"evidence": "failures"}}`, twin, base), "FAIL")
	mended.Store(true)
	last := api.ended(api.add("executions/"+alone.Get("id").Str+"/rerun"), "PASS").Get("id").Str
	api.refused(400, "every flow of the execution passed", "POST /api/executions/"+last+"/rerun")

	held := api.add("executions", `{"flow": {"name": "Held", "rows": [{"values": {"n": "1"}}, {"values": {"n": "2"}}], "steps": ["GET /hold/${n}"], "after": ["GET /ok/after-${n}"]},
		"base_url": %q, "parallelism": 1, %s}`, base, quick)
	await(t, door.arrived, "the first row's request")
	api.refused(400, "has not ended", "POST /api/executions/"+held+"/rerun")
	api.ok("POST /api/executions/" + held + "/cancel")
	api.until("GET /api/executions/"+held, `results.#(status=="STATUS_ERROR")`)
	close(door.through)
	assert.Contains(t, api.ended(held, "ERROR").Get("reason").Str, "cancelled by key admin")
	assert.Equal(t, []string{"/ok/after-1"}, seen.take())
	assert.Empty(t, door.arrived)

	var listed []string
	for token := ""; len(listed) == 0 || token != ""; {
		page := api.ok("GET /api/executions?page_size=2&page_token=" + token)
		listed, token = append(listed, texts(page.Get("executions.#.id"))...), page.Get("next_page_token").Str
	}
	assert.Equal(t, []string{held, last, alone.Get("id").Str, again.Get("id").Str, first}, listed)
	for filter, want := range map[string][]string{
		"status=fail": {listed[2], first}, "branch=main&status=STATUS_PASS": {listed[3]}, "test_case_id=" + twin: listed[1:3],
		"created_after=" + alone.Get("create_time").Str: listed[:2], "created_before=" + alone.Get("create_time").Str: listed[3:],
	} {
		assert.Equal(t, want, texts(api.ok("GET /api/executions?"+filter).Get("executions.#.id")), filter)
	}
	assert.Len(t, api.ok("GET /api/results?status=fail&test_case_id="+twin).Get("results").Array(), 3)

	// A rerun finds a row by its values, and does not pass without a test that has gone.
	moving := api.add("test-cases", `{"name": "${to}", "tags": ["moving"], "rows": [{"values": {"to": "flaky"}}, {"values": {"to": "absent"}}], "steps": ["GET /${to}"]}`)
	before := api.add("executions", `{"suite_id": %q, "base_url": %q, %s}`, api.add("suites", `{"name": "m", "test_case_ids": [%q], "tags": ["moving"]}`, flaky), base, quick)
	api.ended(before, "FAIL")
	api.change("test-cases/"+moving, `"rows": [{"values": {"to": "broken"}}, {"values": {"to": "flaky"}}, {"values": {"to": "absent"}}]`)
	assert.Equal(t, []string{"absent (row 3)"}, texts(api.ended(api.add("executions/"+before+"/rerun"), "FAIL").Get("results.#.name")))
	api.change("test-cases/"+moving, `"rows": [{"values": {"to": "flaky"}}, {"values": {"to": "broken"}}]`)
	assert.Len(t, api.ended(api.add("executions/"+before+"/rerun"), "PASS").Get("results").Array(), 2)
	api.ok("DELETE /api/test-cases/" + moving)
	api.refused(400, "no longer part of what was run", "POST /api/executions/"+before+"/rerun")

	// All but one ended 40 days ago.
	result := alone.Get("results.0.id").Str
	require.DirExists(t, s.data("evidence", "default", result))
	s.sql(fmt.Sprintf(`UPDATE batches SET ended_at = ended_at - 3456000000 WHERE id <> '%s'`, held))
	s.stop()
	require.Equal(t, s.database == "", slices.Contains(s.holding("Choose pro"), "/qamesh.db"))
	s.start()
	api.ok("GET /api/results/" + result)
	api.change("workspace", `"retention_days": 30`)
	api.until("GET /api/executions", `[executions.#].#(==1)`)
	api.expect(404, "GET /api/results/"+result)
	s.stop()
	assert.NoDirExists(t, s.data("evidence", "default", result))
	for _, gone := range []string{"Choose pro", result, "forget-me-not"} {
		assert.NotContains(t, s.holding(gone), "/qamesh.db", gone)
	}
}

func TestAKilledServerLosesNoAcceptedRun(t *testing.T) {
	t.Parallel()
	var seen journal
	door := newGate()
	base := site(t, map[string]any{"/hold/": door.hold, "/ok/": func(_ http.ResponseWriter, r *http.Request) { seen.add(r.URL.Path, r.Header.Get("X-Pin")) }})
	s, api := serve(t)
	api.trust(base)
	environment := api.add("environments", `{"name": "e", "base_url": %q, "parameters": [{"name": "PASSWORD", "value": "pin-1234"}]}`, base)
	start := func(step string, retries int) string {
		return api.add("executions", `{"flow": {"name": %q, "steps": [%[1]q]}, "environment_id": %q, "retries": %d, %s}`, step, environment, retries, quick)
	}
	lost, retried := start("POST /hold/lost", 0), start("POST /hold/retried", 1)
	await(t, door.arrived, "the first request")
	await(t, door.arrived, "the second request")
	dir := unpack(t, "-- flow.yaml --\nsteps: [GET /ok/cli]\n")
	cli := command(t, dir, "run", "flow.yaml", "--server", s.url, "--base-url", base, "--evidence", "none").env("QAMESH_API_KEY=" + api.token).start()
	api.until("GET /api/executions", "executions.2")
	elsewhere := site(t, map[string]any{"/": "Here"})
	waiting := api.add("executions", `{"flow": {"name": "waits", "steps": ["GET %s"]}, %s}`, elsewhere, quick)
	var queued, want []string
	for n := range 4 {
		queued, want = append(queued, start(fmt.Sprintf("POST /ok/%d with header 'X-Pin: ${PASSWORD}'", n), 0)), append(want, fmt.Sprintf("/ok/%d pin-1234", n))
	}
	s.kill()

	oldKey := read(t, s.data("server", "encryption-keys"))
	close(door.through)
	s.start("--rotate-key")
	assert.NotContains(t, string(read(t, s.data("server", "encryption-keys"))), strings.TrimSpace(string(oldKey)))
	second, err := s.command("--listen", "127.0.0.1:0").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(second), "another server is using it")

	assert.Contains(t, api.ended(lost, "ERROR").Get("results.0.reason").Str, "the server that had its browser stopped")
	result := api.ok("GET /api/results/" + api.ended(retried, "PASS").Get("results.0.id").Str)
	assert.Equal(t, []string{"2", "false"}, texts(result.Get("[attempts.#,flaky]")))
	assert.Equal(t, "retried", await(t, door.arrived, "the retry"))
	for _, id := range queued {
		api.ended(id, "PASS")
		events, closed := api.socket(id, 0, 100)
		assert.Len(t, events, 5)
		assert.True(t, closed)
	}
	assert.Equal(t, "PASS", cli.wait(0)[0].Status)
	assert.ElementsMatch(t, append(want, "/ok/cli"), seen.take(), "each ran once")
	assert.Empty(t, door.arrived, "what had been sent is not sent again")
	assert.Equal(t, "STATUS_AWAITING_APPROVAL", api.ok("GET /api/executions/"+waiting).Get("status").Str)
	api.ok("POST /api/executions/" + waiting + "/approve")
	api.ended(waiting, "PASS")

	s.stop()
	require.NoError(t, os.WriteFile(s.data("server", "encryption-keys"), oldKey, 0o600))
	refusal, err := s.command().CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(refusal), "encrypted with another key")
}

func TestApprovalAndTrust(t *testing.T) {
	t.Parallel()
	var reached journal
	inner := site(t, map[string]any{"/": func(_ http.ResponseWriter, r *http.Request) { reached.add(r.URL.Path) }})
	base := site(t, map[string]any{"/{$}": "Home", "/away": func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, inner+"/redirected", http.StatusFound)
	}})
	_, admin := serve(t)
	editor, colleague := admin.key("editor"), admin.key("editor")
	admin.trust(base)
	start := func(want, step, more string) string {
		e := editor.ok("POST /api/executions", `{"flow": {"name": "a", "base_url": %q, "steps": [%q]}, %s%s}`, base, step, quick, more)
		require.Equal(t, "STATUS_"+want, e.Get("status").Str, e.Raw)
		return e.Get("id").Str
	}

	webhook := admin.add("webhooks", `{"name": "inside", "url": "%s/hook"}`, inner)
	assert.Contains(t, editor.ended(start("QUEUED", "Navigate to /away", ""), "ERROR").Get("results.0.reason").Str, "is not trusted")
	assert.Contains(t, admin.until("GET /api/webhooks/"+webhook+"/deliveries", "deliveries.#(tries>0).error").Str, "is not trusted")
	admin.ok("DELETE /api/webhooks/" + webhook)
	refused := start("AWAITING_APPROVAL", "GET /refused", `, "base_url": "`+inner+`"`)
	colleague.ok("POST /api/executions/"+refused+"/refuse", `{"comment": "Not today."}`)
	assert.Contains(t, editor.ended(refused, "SKIPPED").Get("results.0.reason").Str, "Not today.")
	admin.refused(400, "not waiting for approval", "POST /api/executions/"+refused+"/approve")
	aimed := start("AWAITING_APPROVAL", "GET ${to}/approved", `, "variables": {"to": "`+inner+`"}`)
	colleague.refused(403, "takes an admin", "POST /api/executions/"+aimed+"/approve")
	assert.Empty(t, reached.take())
	assert.Equal(t, []string{strings.TrimPrefix(inner, "http://")}, texts(admin.ok("POST /api/executions/"+aimed+"/approve").Get("approval.untrusted_hosts")))
	editor.ended(aimed, "PASS")
	assert.Equal(t, []string{"/approved"}, reached.take())

	editor.refused(403, "takes an admin", "POST /api/environments", `{"name": "live", "require_approval": true}`)
	live := admin.add("environments", `{"name": "live", "base_url": %q, "require_approval": true}`, base)
	editor.refused(403, "takes an admin", "PATCH /api/environments/"+live, `{"revision": 1, "require_approval": false}`)
	own := start("AWAITING_APPROVAL", "GET /", "") // It does not name the environment, but is aimed at it.
	editor.refused(403, "someone else", "POST /api/executions/"+own+"/approve")
	colleague.ok("POST /api/executions/" + own + "/approve")
	editor.ended(own, "PASS")
	suite := editor.add("suites", `{"name": "s", "test_case_ids": [%q]}`, editor.add("test-cases", `{"name": "a", "base_url": %q, "steps": ["GET /"]}`, base))
	schedule := editor.add("schedules", `{"name": "s", "cron": "@every 1s", "plan_id": %q}`, editor.add("plans", `{"name": "p", "suite_ids": [%q]}`, suite))
	editor.refused(403, "may be your own", "POST /api/executions/"+editor.until("GET /api/executions?schedule_id="+schedule, "executions.0.id").Str+"/approve")
	editor.until("GET /api/schedules", `schedules.#(last_error=="Its last execution had not ended.")`)
	admin.ok("DELETE /api/environments/" + live)

	admin.change("workspace", `"require_approval": true, "approval_timeout": "1s"`)
	dir := unpack(t, "-- flow.yaml --\nsteps: [GET /]\n")
	output := editor.cli(dir, 3, "run", "flow.yaml", "--base-url", base, "--json", "results.json")
	assert.Contains(t, output, "waits for approval. The workspace requires approval.")
	assert.Contains(t, output, "Nobody approved it in time.")
	assert.Contains(t, string(read(t, dir+"/results.json")), `"status": "SKIPPED"`)
	admin.change("workspace", `"require_approval": false, "trusted_domains": ["*.app.invalid"], "approval_timeout": "600s"`)
	outside := editor.ok("POST /api/executions", `{"flow": {"name": "a", "base_url": "https://pr-1.app.invalid", "steps": ["GET https://app.invalid.b.invalid/a", "Navigate to https://a.app.invalid@c.invalid/a"]}}`)
	assert.Equal(t, []string{"app.invalid.b.invalid:443", "c.invalid:443"}, texts(outside.Get("approval.untrusted_hosts")))
	editor.ok("POST /api/executions/" + outside.Get("id").Str + "/cancel")
	editor.ended(outside.Get("id").Str, "SKIPPED")
}

func TestHealsStayOnTheirBranch(t *testing.T) {
	t.Parallel()
	form := func(label string) string {
		return `<h1>Post</h1><form onsubmit="document.body.append('Stored'); return false"><label>Title <input name="title"></label><button id="save" class="primary">` + label + `</button></form>`
	}
	before, after := site(t, map[string]any{"/": form("Save")}), site(t, map[string]any{"/": form("Store")})
	_, api := serve(t)
	api.trust(before, after)
	id := api.add("test-cases", `{"name": "Post", "steps": ["Navigate to /", "Click 'Save'", "Verify 'Stored' is shown"]}`)
	run := func(want, base, branch, heal string) int64 {
		started := api.add("executions", `{"test_case_id": %q, "base_url": %q, "branch": %q, "options": {"evidence": "none", "timeout": "3s", "heal": %q}}`, id, base, branch, heal)
		return api.ended(started, want).Get("results.0.heals").Int()
	}
	assert.Zero(t, run("PASS", before, "main", "auto"))
	assert.EqualValues(t, 1, run("PASS", after, "redesign", "auto"), "the branch starts from main's memory")
	heal := api.ok("GET /api/heals?branch=redesign&state=kept").Get("heals.0.heal.id").Str
	for _, branch := range []string{"", "main", "other"} {
		assert.Empty(t, api.ok("GET /api/heals?branch="+branch).Get("heals").Array(), branch)
	}
	api.refused(404, "no heal", "POST /api/heals/"+heal+"/review", `{"state": "approved"}`)
	assert.Contains(t, api.cli(t.TempDir(), 0, "heals", "approve", heal, "--branch", "redesign"), `approved: button "Save" → button "Store"`)
	assert.Len(t, api.ok("GET /api/heals?branch=redesign&state=approved").Get("heals").Array(), 1)
	assert.Zero(t, run("PASS", after, "redesign", "suggest"))
	run("FAIL", after, "main", "suggest")
	assert.Equal(t, id, api.ok("GET /api/insights?branch=redesign").Get("most_healed.0.test_case_id").Str)
}
