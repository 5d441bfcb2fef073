package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func editsSteps(t *testing.T, a *agent, app *notebook) {
	made := a.call("create_test_case", `{"url": %q, "task_description": "1. Click Save 2. Be thorough", "tags": ["edited"]}`, app.url)
	assert.Equal(t, []string{"Be thorough"}, texts(made.Get("not_understood.#.text")))
	id := fmt.Sprintf(`"test_case_id": %s`, made.Get("test_case_id").Raw)
	assert.Contains(t, a.has("steps", `["Navigate to /","Click Save"]`, "delete_test_case_step", `{%s, "step_number": 3}`, id).Get("next").Str, "no check")
	assert.Contains(t, a.call("add_test_case_steps", `{%s, "steps": ["Verify 'Saved' is shown", "Type 'a' in Note"]}`, id).Get("next").Str, "execute_test_case")
	a.has("steps", `["Navigate to /","Type 'a' in Note","Click Save","Verify 'Saved' is shown"]`, "move_test_case_step", `{%s, "step_number": 4, "to": 2}`, id)
	a.call("create_complex_test_step", `{%s, "step": {"if": "'Trouble' is shown", "then": ["Reload"], "else": ["Type 'b' in Note"]}}`, id)
	a.has("steps.4.else", `["Type 'c' in Note"]`, "update_test_case_step", `{%s, "step_number": 5, "inner": [2], "text": "Type 'c' in Note"}`, id)
	a.refused("there are 5 at that place", "update_test_case_step", `{%s, "step_number": 6, "text": "Reload"}`, id)
	a.has("status", "PASS", "execute_test_case", `{%s, %s}`, id, quick)
	assert.Contains(t, a.call("get_test_step_results", `{%s}`, id).Raw, "Type 'c' in Note")

	a.has("name", "Edited", "update_test_case", `{%s, "name": "Edited"}`, id)
	a.refused("revision", "update_test_case", `{%s, "name": "Lost", "revision": 2}`, id)
	assert.Len(t, a.has("tags", `["edited"]`, "get_test_case", `{%s}`, id).Get("steps").Array(), 5)
	a.has("test_cases.#.revision", "[7,6,5,4,3,2,1]", "list_test_case_revisions", `{%s}`, id)
	a.has("steps", `["Navigate to /","Click Save"]`, "restore_test_case_revision", `{%s, "revision": 2}`, id)
	a.has("test_cases.#.revision", "[8]", "list_test_cases", `{"tag": "edited"}`)
	a.call("delete_test_case", `{%s}`, id)
	a.has("test_cases", "[]", "list_test_cases", `{"tag": "edited"}`)

	long := "Feature: Long\n  Scenario: Many steps\n" + strings.Repeat("    When I type \"é𝄞\" in the Note field\n", 900) + "    And I type 'spelled-out-77' in the Password field\n"
	a.has("created", "1", "import_flow_file", `{"path": "long.feature", "content": %s}`, quoted(long))
	a.refused("already", "import_flow_file", `{"path": "long.feature", "content": "a"}`)
	assert.Contains(t, texts(a.call("list_files", `{}`).Get("files.#.path")), "long.feature")
	var text string
	for offset := int64(0); ; {
		part := a.call("read_file", `{"path": "long.feature", "offset": %d}`, offset)
		if text, offset = text+part.Get("text").Str, part.Get("next_offset").Int(); offset == 0 {
			break
		}
	}
	assert.Equal(t, strings.Replace(long, "spelled-out-77", "⟦password⟧", 1), text)
	stored := a.call("list_test_cases", `{"file": "long.feature"}`).Get("test_cases.0.test_case_id").Str
	assert.Contains(t, a.call("get_test_case", `{"test_case_id": %q}`, stored).Get("truncated").Str, "read_file")
	a.refused("cannot be stored", "import_flow_file", `{"path": "again.feature", "content": %s}`, quoted(text))
	assert.NotContains(t, strings.Join(a.heard.take(), ""), "spelled-out-77")
}

func keepsDefinitions(t *testing.T, a *agent, app *notebook) {
	suite := a.call("create_suite", `{"name": "Used", "tags": ["none"]}`).Get("suite_id").Str
	plan := a.call("create_plan", `{"name": "Used", "suite_ids": [%q]}`, suite).Get("plan_id").Str
	a.refused("Used", "delete_suite", `{"suite_id": %q}`, suite)
	for _, kind := range []struct{ name, fields, field, want string }{
		{"suite", `"tags": ["smoke"]`, "tags.0", "smoke"},
		{"plan", fmt.Sprintf(`"suite_ids": [%q], "devices": ["Pixel 7"]`, suite), "devices.0", "Pixel 7"},
		{"schedule", fmt.Sprintf(`"plan_id": %q, "cron": "0 3 * * *", "time_zone": "Europe/Oslo", "paused": true`, plan), "time_zone", "Europe/Oslo"},
		{"environment", fmt.Sprintf(`"base_url": %q`, app.url), "base_url", app.url},
		{"step_group", `"steps": ["Reload"]`, "steps.0", "Reload"},
		{"data_profile", `"rows": [{"values": {"note": "milk"}}]`, "rows.0.values.note", "milk"},
	} {
		key := kind.name + "_id"
		id := fmt.Sprintf(`%q: %s`, key, a.call("create_"+kind.name, `{"name": "First", %s}`, kind.fields).Get(key).Raw)
		a.has("revision", "2", "update_"+kind.name, `{%s, "name": "Second"}`, id)
		a.has(kind.field, kind.want, "get_"+kind.name, `{%s}`, id)
		a.has("name", "First", "get_"+kind.name, `{%s, "revision": 1}`, id)
		a.has(kind.name+"s.#.name", `["Second"]`, "list_"+kind.name+"s", `{"query": "seco"}`)
		a.call("delete_"+kind.name, `{%s}`, id)
		a.has(kind.name+"s", `[]`, "list_"+kind.name+"s", `{"query": "seco"}`)
	}
	assert.Contains(t, texts(a.call("list_browsers_and_devices", `{}`).Get("devices")), "Pixel 7")
	assert.Subset(t, texts(a.call("get_service_status", `{}`).Get("replicas.#.service")), []string{"coordinator", "browser-host", "testgen"})
}

func runsSuitesAndPlans(t *testing.T, a *agent, app *notebook) {
	const password, header = "Staging-Secret-42", "Header-Secret-43"
	environment := a.call("create_environment", `{"name": "Staging", "base_url": %q, "parameters": [{"name": "PASSWORD", "value": %q}, {"name": "KEY", "type": "PASSWORD", "value": %q}]}`,
		app.url, password, header).Get("environment_id").Str
	a.call("update_environment", `{"environment_id": %q, "parameters": [{"name": "PASSWORD"}, {"name": "KEY"}, {"name": "DB", "value": "postgres://u:%s@db/x"}]}`, environment, header)
	a.call("update_environment", `{"environment_id": %q, "parameters": [{"name": "PASSWORD"}, {"name": "KEY"}, {"name": "DB"}]}`, environment)
	a.has("parameters.2.value", "postgres://u:⟦password⟧@db/x", "get_environment", `{"environment_id": %q}`, environment)
	a.keep(app.url, "Type '"+password+"' in Password", "Verify '"+password+"' is not shown", "Type '"+header+"' in the API key field")
	group := a.call("create_step_group", `{"name": "Write", "parameters": ["text"], "steps": ["Type ${text} in Note", "Click Save"]}`).Get("step_group_id").Str
	rows := a.call("create_data_profile", `{"name": "Notes", "rows": [{"values": {"note": "tea"}}, {"values": {"note": "jam"}}]}`).Get("data_profile_id").Str
	id := a.keep(app.url, "Verify 'Saved' is shown")
	a.call("create_complex_test_step", `{"test_case_id": %q, "step_number": 2, "step": {"group_id": %q, "with": [{"name": "text", "value": "${note} ${PASSWORD}"}]}}`, id, group)
	a.call("update_test_case", `{"test_case_id": %q, "data_profile_id": %q}`, id, rows)
	suite := a.call("create_suite", `{"name": "Notes", "test_case_ids": [%q]}`, id).Get("suite_id").Str
	result := a.has("counts.passed", "2", "execute_test_suite", `{"suite_id": %q, "environment_id": %q, "options": {"timeout": "60s"}}`, suite, environment).Get("results.0.result_id").Str
	number := a.call("get_network_logs", `{"result_id": %q, "query": "save"}`, result).Get("requests.0.number").Int()
	assert.Contains(t, a.call("get_network_request", `{"result_id": %q, "number": %d}`, result, number).Raw, "note=tea ")

	plan := a.call("create_plan", `{"name": "Phones", "suite_ids": [%q], "environment_ids": [%q], "devices": ["Pixel 7"], %s}`, suite, environment, quick).Get("plan_id").Str
	a.has("results.#(status==PASS)#.device", `["Pixel 7","Pixel 7"]`, "execute_test_plan", `{"plan_id": %q}`, plan)
	assert.NotRegexp(t, password+"|"+header, strings.Join(a.heard.take(), ""))
}

func reviewsHealsAndBaselines(t *testing.T, a *agent, app *notebook) {
	id := a.keep(app.url, "Click Save", "Verify 'Saved' is shown")
	run := func(want string) {
		t.Helper()
		a.has("status", want, "execute_test_case", `{"test_case_id": %q, "options": {"timeout": %q, "heal": "SUGGEST"}}`, id, map[bool]string{true: "5s", false: "2s"}[want == "PASS"])
	}
	run("PASS")
	app.redesigned.Store(true)
	run("FAIL")
	heal := a.has("heals.#.state", `["SUGGESTED"]`, "get_auto_healing_suggestions", `{"test_case_id": %q}`, id).Get("heals.0")
	assert.Contains(t, heal.Get("after").Str, "Store")
	which := fmt.Sprintf(`{"heal_id": %s}`, heal.Get("heal_id").Raw)
	assert.Contains(t, a.call("investigate_failure", `{"test_case_id": %q}`, id).Get("next").Str, heal.Get("heal_id").Str)
	a.has("state", "REJECTED", "reject_auto_healing", "%s", which)
	a.has("heals", "[]", "get_auto_healing_suggestions", `{}`)
	a.has("state", "UNDONE", "undo_auto_healing", "%s", which)
	a.has("state", "APPROVED", "approve_auto_healing", "%s", which)
	run("PASS")

	id = a.keep(app.url, "Verify the page looks the same as before")
	a.has("status", "PASS", "execute_test_case", `{"test_case_id": %q, "options": {"update_baselines": true}}`, id)
	app.redesigned.Store(false)
	run("FAIL")
	a.call("accept_visual_baseline", `{"test_case_id": %q}`, id)
	run("PASS")
}
