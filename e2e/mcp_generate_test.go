package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func generatesTests(t *testing.T, a *agent, app *notebook) {
	made := a.has("verification.status", "PASS", "generate_tests_from_task", `{"task": "Go to /, click Save, and verify 'Saved' is shown", "base_url": %q, "verify": true}`, app.url)
	id := made.Get("test_cases.0.test_case_id").Str
	a.has("test_cases.0.test_case_id", id, "list_test_cases", `{"file": %s}`, made.Get("file").Raw)

	const story = `"Acceptance criteria\n- The cart page shows \"Your cart is empty\"\n- It feels fast"`
	made = a.has("omissions.#.text", `["It feels fast"]`, "generate_tests_from_linear_issue", `{"ticket": %s, "dry_run": true}`, story)
	assert.Equal(t, []string{"Go to the cart page", `The page shows "Your cart is empty"`}, texts(made.Get("test_cases.0.steps")))
	assert.False(t, made.Get("file").Exists())
	a.has("count", "6", "generate_tests_from_jira_ticket", `{"ticket": %s}`, quoted(string(read(t, example(t, "ticket.json")))))
	a.refused("Jira", "generate_tests_from_jira_ticket", `{"ticket": "SHOP-1"}`)
	a.has("count", "7", "generate_tests_from_figma", `{"files": [{"path": %q}]}`, example(t, "design.json"))
	a.has("count", "27", "generate_tests_from_swagger", `{"files": [{"path": %q}], "save_as": "api.yaml"}`, absolute(t, "../examples/shop/openapi.yaml"))
	a.has("test_cases.#", "27", "list_test_cases", `{"file": "api.yaml"}`)
	a.refused("no such file", "generate_tests_from_swagger", `{"files": [{"path": "/nowhere.yaml"}]}`)

	made = a.call("generate_tests_from_video", `{"files": [{"path": %q}], "dry_run": true}`, example(t, "note.mp4"))
	assert.Equal(t, []string{"Given I am on the 'Notes' page", "Type 'Buy oat milk' in the 'Note' field", "Click 'Save'", "Verify 'Saved' is shown"}, texts(made.Get("test_cases.0.steps")))

	id = a.keep(app.url, "Type 'Buy oat milk' in Note", "Click Save", "Verify 'Saved' is shown")
	a.has("status", "PASS", "execute_test_case", `{"test_case_id": %q, "options": {"timeout": "60s"}}`, id)
	assert.Equal(t, "ftyp", string(fetch(t, a.call("get_trace_url", `{"test_case_id": %q}`, id).Get("video_url").Str)[4:8]))

	out := filepath.Join(t.TempDir(), "project")
	spec := a.call("export_tests", `{"framework": "PLAYWRIGHT_TS", "test_case_id": %q, "directory": %q}`, id, out).Get(`paths.#(%"*.spec.ts")`).Str
	assert.Contains(t, string(read(t, filepath.Join(out, spec))), `getByRole(`)
	a.has("file.text", string(read(t, filepath.Join(out, spec))), "export_tests", `{"framework": "PLAYWRIGHT_TS", "test_case_id": %q, "file": %q}`, id, spec)
	a.refused("not empty", "export_tests", `{"framework": "PLAYWRIGHT_TS", "test_case_id": %q, "directory": %q}`, id, out)

	log := "timeStamp,elapsed,label,responseCode,success\n" + strings.Repeat("1700000000000,120,checkout,200,true\n", 50)
	a.has("runs.0.total.figures.requests", "50", "analyze_load_test", `{"files": [{"text": %s}]}`, quoted(log))
	a.has("verdict", "FAILED", "analyze_load_test", `{"files": [{"text": %s}], "thresholds": ["p95<100ms"]}`, quoted(log))
}

func followsABug(t *testing.T, a *agent, app *notebook, admin *caller) {
	const token = "jira-token-4711"
	var filed journal
	jira := jiraSite(t, token, "Steps to reproduce:\n# Open the home page\n# Click Save\n\nExpected result: 'Saved' is shown\nActual result: 'Trouble' is shown", &filed)
	admin.trust(app.url, jira)
	admin.ok("PUT /api/integrations/jira", `{"url": %q, "token": %q}`, jira, token)
	a.refused("reads and writes no files", "generate_tests_from_figma", `{"files": [{"path": %q}]}`, example(t, "design.json"))

	app.broken.Store(true)
	reproduced := a.has("verdict", "reproduced", "reproduce_ticket", `{"ticket": "SHOP-1", "base_url": %q}`, app.url)
	fix := fmt.Sprintf(`{"test_case_ids": %s, "base_url": %q}`, reproduced.Get("test_case_ids").Raw, app.url)
	for range 2 {
		a.has("key", "SHOP-2", "file_bug", `{"result_id": %s, "project": "SHOP"}`, reproduced.Get("results.0.result_id").Raw)
	}
	if bug := filed.take(); assert.Len(t, bug, 4) {
		assert.Contains(t, bug[0], "/api/save")
	}
	a.has("verdict", "not_fixed", "verify_ticket_fix", "%s", fix)
	app.broken.Store(false)
	a.has("verdict", "fixed", "verify_ticket_fix", "%s", fix)
	// A test that was changed until it passed shows nothing.
	a.call("add_test_case_steps", `{"test_case_id": %s, "steps": ["Reload"]}`, reproduced.Get("test_case_ids.0").Raw)
	a.has("verdict", "inconclusive", "verify_ticket_fix", "%s", fix)
	assert.NotContains(t, strings.Join(a.heard.take(), ""), token)
}
