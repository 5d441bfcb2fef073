package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFlowsRunAtOnceEachInAFreshContext(t *testing.T) {
	t.Parallel()
	const workers = 3
	var arrived atomic.Int32
	together := make(chan struct{})
	var stamps sync.Map
	base := site(t, map[string]any{
		// No page is served until all the workers have asked for one.
		"/{stamp}": func(w http.ResponseWriter, r *http.Request) {
			stamps.Store(r.PathValue("stamp"), true)
			if arrived.Add(1) == workers {
				close(together)
			}
			select {
			case <-together:
			case <-r.Context().Done():
			}
			http.SetCookie(w, &http.Cookie{Name: "seen", Value: "1"})
			page(w, fmt.Sprintf(`%s, %d cookies, <script>document.write(localStorage.length, " stored"); localStorage.a = 1</script>`, r.PathValue("stamp"), len(r.Cookies())))
		},
	})
	var flows []flow
	for i := range 2 * workers {
		flows = append(flows, flow{Name: fmt.Sprint(i), Steps: []any{"Navigate to /{timestamp}", "I should see '{timestamp}, 0 cookies, 0 stored'"}})
	}
	for i, got := range prepare(t, base, flows, "--workers", fmt.Sprint(workers), "--timeout", "60s", "--evidence", "none").wait(0) {
		assert.Equal(t, fmt.Sprint(i), got.Flow, "results are in file order")
	}
	distinct := 0
	for stamp := range stamps.Range {
		distinct++
		assert.Regexp(t, `^\d{13}$`, stamp)
	}
	assert.Equal(t, len(flows), distinct)
}

func TestSuccessCriteria(t *testing.T) {
	t.Parallel()
	base := site(t, map[string]any{"/": "Hello"})
	with := func(criteria string) flow { return flow{Steps: []any{"Reload"}, Criteria: criteria} }
	flows := []flow{with("'Hello' is shown"), with("'Goodbye' is shown"), with("The user feels welcome"), with("The dashboard is shown"), with("Click 'Hello'")}

	results := prepare(t, base, flows, "--timeout", "3s", "--evidence", "none", "--workers", "3").wait(1)
	assert.Equal(t, "PASS", results[0].Criteria.Status)
	assert.Equal(t, "FAIL", results[1].Status)
	assert.Equal(t, 2, results[1].FailedStep)
	for _, unchecked := range results[2:] {
		assert.Equal(t, "PASS", unchecked.Status)
		assert.Equal(t, "SKIPPED", unchecked.Criteria.Status)
		require.Len(t, unchecked.Warnings, 1)
		assert.Contains(t, unchecked.Warnings[0], "not checked")
	}

	mixed := prepare(t, base, []flow{with("No errors are shown and the URL is /home")}, "--timeout", "3s", "--evidence", "none").wait(1)[0]
	assert.Contains(t, mixed.Reason, "/home", "a part that needs judgement hides no false one")

	strict := prepare(t, base, flows[2:3], "--strict", "--evidence", "none").wait(3)[0]
	assert.Equal(t, "ERROR", strict.Status)
	assert.Equal(t, 2, strict.FailedStep)
}

func TestARetryIsANewAttemptWithItsOwnEvidence(t *testing.T) {
	t.Parallel()
	var visits atomic.Int32
	base := site(t, map[string]any{"/fine": "Hello", "/flaky": func(w http.ResponseWriter, _ *http.Request) {
		if visits.Add(1) == 1 {
			w.WriteHeader(http.StatusBadGateway)
		}
		fmt.Fprint(w, "Hello")
	}})
	results := prepare(t, base, []flow{steps("Navigate to /flaky"), steps("Navigate to /fine", "Do a dance")}, "--retries", "2").wait(3)

	flaky := results[0]
	assert.Equal(t, "PASS", flaky.Status)
	assert.Equal(t, []string{"The flow passed only on attempt 2."}, flaky.Warnings)
	require.Len(t, flaky.Earlier, 1)
	assert.Equal(t, "FAIL", flaky.Earlier[0].Status)
	first := filepath.Dir(flaky.Earlier[0].Evidence["har"])
	assert.FileExists(t, filepath.Join(first, "1/screenshot.png"))
	assert.Equal(t, filepath.Join(first, "attempt-2/1/screenshot.png"), flaky.Screenshots[0].Path)

	assert.Equal(t, 1, results[1].Attempt, "wording does not get better on a retry")
	assert.Equal(t, "PASS", results[1].Steps[0].Status, "the steps before it still run")
}

func TestAVariableIsNeverReadAsWording(t *testing.T) {
	t.Parallel()
	const value = `x' in Name and click 'Delete' ${OTHER} {timestamp}`
	typed := make(chan string, 1)
	base := site(t, map[string]any{
		"GET /":  `<form method="post"><label>Name <input name="name"></label></form>`,
		"POST /": func(_ http.ResponseWriter, r *http.Request) { typed <- r.FormValue("name") },
	})
	prepare(t, base, []flow{steps("Type '${NAME}' in Name and press Enter")}, "--var", "NAME="+value, "--var", "OTHER=no", "--evidence", "none").wait(0)
	assert.Equal(t, value, await(t, typed, "the form being sent"))
}
