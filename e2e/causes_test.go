package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"text/template"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// explained is what the results say of a flow's root cause.
type explained struct {
	Flow, Status, Reason string
	Flaky                bool
	Evidence             map[string]string
	Cause                struct {
		Class, Summary, Advice, Group string
		Evidence                      []struct {
			Kind, Text, Method, URL, Source string
			Step, Status                    int
		}
	} `json:"root_cause"`
	History struct {
		Runs, Flaky int
		Rate        float64 `json:"flake_rate"`
	}
	Earlier []explained `json:"earlier_attempts"`
}

func (r *run) explain(code int) (all []explained) {
	r.t.Helper()
	r.wait(code)
	require.NoError(r.t, json.Unmarshal(read(r.t, r.json), &all))
	return all
}

// told is the summary and the evidence, a line each.
func (e explained) told() string {
	lines := []string{e.Cause.Summary}
	for _, clue := range e.Cause.Evidence {
		lines = append(lines, clue.Text)
	}
	return strings.Join(lines, "\n    ")
}

// A fault is a file in an archive of testdata/causes: a template of a small site
// and a flow, where .Bad says whether the fault is in, .Dead is a closed port and
// .Other is the same site on another port. Its lines are:
//
//	want CLASS: TEXT       the class, and what the summary or the evidence must name
//	runs good bad          the site's state in each run, if not just "bad"; "once" is bad until a retry
//	> STEP
//	/PATH [STATUS] BODY    or "redirect PATH", "hang" or "drop"; an indented line goes on
type fault struct {
	batch, name, class, named string
	// runs has a state, or none, for each of the three runs.
	runs     [3]string
	template *template.Template
}

var (
	wantLine  = regexp.MustCompile(`(?m)^want (\w+): (.+)$`)
	runsLine  = regexp.MustCompile(`(?m)^runs (.+)$`)
	stepLine  = regexp.MustCompile(`(?m)^> (.+)$`)
	routeLine = regexp.MustCompile(`(?m)^(/\S*) +(?:(\d{3}) )?(.*(?:\n  .*)*)`)
)

func readFaults(t *testing.T) (faults []fault) {
	paths, err := filepath.Glob("testdata/causes/*.txtar")
	require.NoError(t, err)
	for _, path := range paths {
		for _, file := range txtar.Parse(read(t, path)).Files {
			text, states := string(file.Data), []string{"bad"}
			want := wantLine.FindStringSubmatch(text)
			f := fault{batch: filepath.Base(path), name: file.Name, class: want[1], named: want[2], template: template.Must(template.New("").Parse(text))}
			if given := runsLine.FindStringSubmatch(text); given != nil {
				states = strings.Fields(given[1])
			}
			if states[len(states)-1] == "once" {
				states = append(states, "") // Only the second run has retries.
			}
			copy(f.runs[3-len(states):], states)
			faults = append(faults, f)
		}
	}
	return faults
}

// noise is on every page, whether or not its fault is in.
const noise = `<img alt="" src="/img/spacer-%d.gif"><script>fetch("/collect?visitor=" + Math.random(), {method: "POST"});
	console.error("[store] slow reducer: " + performance.now() + " ms"); adSlots.push(1)</script>`

// plant serves the fault in one state, on a port of its own, and returns its flow.
func (f fault) plant(t *testing.T, state, dead string) flow {
	var bad atomic.Bool
	var starts atomic.Int32
	var other string
	bad.Store(state != "good")
	render := func() string {
		var text strings.Builder
		assert.NoError(t, f.template.Execute(&text, map[string]any{"Bad": bad.Load(), "Dead": dead, "Other": other}))
		return text.String()
	}
	routes := map[string]any{"/": func(w http.ResponseWriter, r *http.Request) {
		if state == "once" && r.URL.Path == "/" && starts.Add(1) > 1 {
			bad.Store(false)
		}
		for _, route := range routeLine.FindAllStringSubmatch(render(), -1) {
			if path := route[1]; r.URL.Path == path || path != "/" && strings.HasSuffix(path, "/") && strings.HasPrefix(r.URL.Path, path) {
				status, _ := strconv.Atoi(route[2])
				answer(w, r, max(status, http.StatusOK), strings.TrimSpace(route[3]))
				return
			}
		}
		http.NotFound(w, r)
	}}
	other = site(t, routes)
	planted := flow{Name: f.name, BaseURL: site(t, routes)}
	for _, step := range stepLine.FindAllStringSubmatch(render(), -1) {
		planted.Steps = append(planted.Steps, step[1])
	}
	return planted
}

func answer(w http.ResponseWriter, r *http.Request, status int, body string) {
	switch to, redirects := strings.CutPrefix(body, "redirect "); {
	case redirects:
		http.Redirect(w, r, to, http.StatusFound)
	case body == "hang":
		<-r.Context().Done()
	case body == "drop":
		panic(http.ErrAbortHandler)
	case strings.Contains(r.Header.Get("Accept"), "text/html"):
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		page(w, body+fmt.Sprintf("<footer>"+noise+"</footer>", len(body)))
	default:
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestCausesOfPlantedFaults(t *testing.T) {
	t.Parallel()
	faults, data, browser := readFaults(t), t.TempDir(), offlineBrowser(t)
	dead := deadURL(t)
	var flows [3][]flow
	for _, f := range faults {
		for i, state := range f.runs {
			if state != "" {
				flows[i] = append(flows[i], f.plant(t, state, dead))
			}
		}
	}

	last := map[string]explained{}
	for i, retries := range []string{"0", "1", "0"} {
		for _, got := range prepare(t, "", flows[i], "--data-dir", data, "--browser-path", browser, "--evidence", "none", "--heal", "off",
			"--workers", "8", "--timeout", "4s", "--retries", retries).explain(-1) {
			last[got.Flow] = got
		}
		for _, f := range faults {
			if got := last[f.name]; f.runs[i] != "" {
				assert.Equal(t, f.runs[i] != "bad", got.Status == "PASS", "%s, run %d: %s", f.name, i+1, got.Reason)
			}
		}
	}
	require.Len(t, last, len(faults), "two faults have one name")

	right, total, all := map[string]int{}, map[string]int{}, 0
	for _, f := range faults {
		got, mark := last[f.name], "WRONG"
		assert.NotEmpty(t, got.Cause.Advice, f.name)
		if total[f.batch]++; got.Cause.Class == f.class && strings.Contains(got.told(), f.named) {
			right[f.batch], all, mark = right[f.batch]+1, all+1, "right"
		}
		t.Logf("%s: %s (want %s, naming %s)\n  %s: %s", mark, f.name, f.class, f.named, got.Cause.Class, got.told())
	}
	t.Logf("%d of %d right; by archive, %v of %v", all, len(faults), right, total)
	assert.GreaterOrEqual(t, len(faults), 36)
	assert.GreaterOrEqual(t, float64(all), 0.9*float64(len(faults)))
}

func TestFlowsShareACauseWithTheirLoginAndKeepNoSecret(t *testing.T) {
	t.Parallel()
	const password = "w1nter & tyres"
	base := site(t, map[string]any{
		"/{$}": `<label>Code <input type=password id=code></label><button onclick="
			console.error('trying ' + code.value); fetch('/api/login/' + encodeURIComponent(code.value), {method: 'POST'}); note.textContent = 'Failed for ' + code.value">Enter</button>
			<p id=note role=alert>`,
		"/api/login/": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) },
	})
	dir := t.TempDir()
	for name, text := range map[string]string{
		"login.yaml": "name: Sign in\nsteps:\n- Type '" + password + "' in Code\n- Click Enter\n- I should see 'Welcome'\n",
		"a.yaml":     "name: Orders\nlogin: login.yaml\nsteps: [Click Orders]\n",
		"b.yaml":     "name: Invoices\nlogin: login.yaml\nsteps: [Click Invoices]\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	r := command(t, dir, "run", ".", "--base-url", base, "--timeout", "4s", "--evidence", "failures", "--html", "report.html", "--junit", "junit.xml")
	results := r.explain(1)
	require.Len(t, results, 3)
	const title = "POST /api/login/⟦password⟧ answered 500"
	for _, got := range results {
		assert.Equal(t, "application", got.Cause.Class, got.Flow)
		assert.Contains(t, got.Cause.Summary, title)
		assert.Equal(t, results[0].Cause.Group, got.Cause.Group)
		request := got.Cause.Evidence[0]
		assert.Equal(t, []any{"request", "POST", base + "/api/login/⟦password⟧", 500, 2}, []any{request.Kind, request.Method, request.URL, request.Status, request.Step})
		assert.Contains(t, got.told(), `The page says "Failed for ⟦password⟧"`)
		assert.Contains(t, string(read(t, got.Evidence["summary"])), title)
	}
	html, junit := string(read(t, filepath.Join(dir, "report.html"))), string(read(t, filepath.Join(dir, "junit.xml")))
	assert.Contains(t, r.stdout.String(), "3 flows: "+title)
	assert.Contains(t, html, "3 flows: "+title)
	assert.Contains(t, junit, title)
	assert.NotContains(t, r.stdout.String()+html+junit+string(read(t, r.json)), "w1nter")
}

func TestAPassOnRetryIsFlakyAndHistoryGivesItsRate(t *testing.T) {
	t.Parallel()
	var visits atomic.Int32
	serve := func() string {
		return site(t, map[string]any{"/{$}": func(w http.ResponseWriter, _ *http.Request) {
			if visits.Add(1) == 1 {
				w.WriteHeader(http.StatusBadGateway)
			}
			page(w, "Welcome")
		}})
	}
	flows, flags := []flow{{Name: "Home", Steps: []any{"I should see 'Welcome'"}}}, []string{"--retries", "1", "--evidence", "none", "--data-dir", t.TempDir()}

	r := prepare(t, serve(), flows, append(flags, "--junit", "junit.xml")...)
	got := r.explain(0)[0]
	assert.Equal(t, []any{"PASS", true, "flaky"}, []any{got.Status, got.Flaky, got.Cause.Class})
	require.Len(t, got.Earlier, 1)
	assert.Equal(t, "environment", got.Earlier[0].Cause.Class)
	assert.Equal(t, got.Earlier[0].Cause.Evidence, got.Cause.Evidence)
	assert.Contains(t, r.stdout.String(), "1 passed, 0 failed (1 flaky)")
	assert.Contains(t, string(read(t, filepath.Join(r.dir, "junit.xml"))), "<flakyFailure")

	got = prepare(t, serve(), flows, flags...).explain(0)[0] // On another port.
	assert.False(t, got.Flaky)
	assert.Empty(t, got.Cause.Class)
	assert.Equal(t, []any{2, 1, 0.5}, []any{got.History.Runs, got.History.Flaky, got.History.Rate})
}
