package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

// markup is in the names of things, and in all that the application says. Wherever it is shown, it must be text.
const markup = `<img src=x onerror=alert(1)>`

const stagingPassword = "Staging-Secret-42"

// A scene is a server whose workspace has one of everything, and the application that it tests.
type scene struct {
	*team
	api *caller
	app string
	// ids holds those of its runs, by what became of them.
	ids  map[string]string
	held *gate
}

func newScene(t *testing.T) *scene {
	s, broken := &scene{ids: map[string]string{}, held: newGate()}, atomic.Bool{}
	s.app = site(t, map[string]any{
		"/{$}": func(w http.ResponseWriter, _ *http.Request) {
			page(w, map[bool]string{false: `<h1>Orders</h1>`, true: `<h1 style="color:red">Orders</h1>`}[broken.Load()]+fmt.Sprintf(
				`<form onsubmit="event.preventDefault(); fetch('/api/save', {method: 'POST', body: 'note=hello'}).then(async r => {
					out.textContent = r.ok ? 'Saved' : 'Trouble'; console[r.ok ? 'log' : 'error'](await r.text()) })">
				<label>Note <input name=note></label> <button id=go style="position:absolute;left:300px;top:200px;width:80px;height:30px">%s</button></form><p id=out></p>`,
				map[bool]string{false: "Save", true: "Store"}[broken.Load()]))
		},
		"POST /api/save": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Said", markup)
			w.WriteHeader(map[bool]int{false: http.StatusOK, true: http.StatusInternalServerError}[broken.Load()])
			fmt.Fprint(w, "the disk is full ", markup)
		},
		"/hold/": s.held.hold,
		"/hook":  "",
	})
	s.team, s.api = serve(t)
	api := s.api
	api.trust(s.app)
	api.add("webhooks", `{"name": %q, "url": "%s/hook"}`, markup, s.app)
	staging := api.add("environments", `{"name": "Staging", "base_url": %q, "parameters": [{"name": "PASSWORD", "value": %q}, {"name": "NOTE", "value": %q}]}`, s.app, stagingPassword, markup)
	group := api.add("step-groups", `{"name": "Write a note", "description": %q, "parameters": ["note"], "steps": ["Type ${note} in Note"]}`, markup)
	api.add("data-profiles", `{"name": "Notes", "rows": [{"values": {"note": %q}}]}`, markup)
	saves := api.add("test-cases", `{"name": "Saves a note", "tags": ["smoke"], "steps": ["Navigate to /", "Type \"%s\" in Note", "Click css=#go", "Verify 'Saved' is shown"]}`, markup)
	heals := api.add("test-cases", `{"name": "Finds its button", "tags": ["smoke"], "steps": ["Navigate to /", "Click Save", {"group_id": %q, "with": [{"name": "note", "value": "a"}]}]}`, group)
	looks := api.add("test-cases", `{"name": "Keeps its look", "quarantined": true, "steps": ["Navigate to /", "Verify the page looks the same as before"]}`)
	suite := api.add("suites", `{"name": "Smoke", "description": %q, "tags": ["smoke"], "test_case_ids": [%q]}`, markup, looks)
	plan := api.add("plans", `{"name": "Nightly", "suite_ids": [%q], "environment_ids": [%q]}`, suite, staging)
	api.add("schedules", `{"name": "At night", "plan_id": %q, "cron": "@daily", "paused": true}`, plan)

	s.ids["passed"] = api.add("executions", `{"plan_id": %q, "options": {"update_baselines": true, "timeout": "60s"}}`, plan)
	api.ended(s.ids["passed"], "PASS")
	broken.Store(true)
	s.ids["failed"] = api.add("executions", `{"plan_id": %q, "options": {"timeout": "3s"}}`, plan)
	for _, result := range api.ended(s.ids["failed"], "FAIL").Get("results").Array() {
		s.ids[map[string]string{saves: "saves", heals: "heals", looks: "looks"}[result.Get("test_case_id").Str]] = result.Get("id").Str
	}
	s.ids["waiting"] = api.add("executions", `{"flow": {"name": "Elsewhere", "steps": ["GET %s/"]}}`, site(t, map[string]any{"/": "Hello"}))
	return s
}

// variables gives flows the application's address as APP, and the ids.
func (s *scene) variables() []string {
	flags := []string{"--var", "APP=" + s.app}
	for name, id := range s.ids {
		flags = append(flags, "--var", strings.ToUpper(name)+"="+id)
	}
	return flags
}
