package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// workshop makes things, each with the next id, and notes all that is done under /things.
func workshop(t *testing.T, more map[string]any) (base string, done *journal) {
	var last atomic.Int32
	done = &journal{}
	more["/{$}"] = `<button onclick="fetch('/things/clicked')">Delete</button><button onclick="setTimeout(() => { for (;;); })">Hang</button>`
	more["/things/"] = func(w http.ResponseWriter, r *http.Request) {
		if done.add(r.Method, r.URL.Path); r.Method == http.MethodPost {
			http.SetCookie(w, &http.Cookie{Name: "maker", Value: "ann", Path: "/"})
			fmt.Fprintf(w, `{"id": %d}`, last.Add(1))
		} else if _, err := r.Cookie("maker"); err != nil && r.URL.Query().Has("own") {
			w.WriteHeader(http.StatusForbidden)
		}
	}
	return site(t, more), done
}

func TestAfterStepsRunHoweverTheFlowWent(t *testing.T) {
	t.Parallel()
	base, done := workshop(t, map[string]any{})
	results := command(t, unpack(t, `
-- flows.yaml --
groups:
  make: ["POST /things/ and remember the response field 'id' as ID"]
  tidy: ["DELETE /things/${SECOND}", The response status is 204, Click Delete, "DELETE /things/${ID}"]
flows:
  - name: "FAIL 1: Never"
    before: [use: make]
    steps: ["'Never' is shown", "POST /things/ and remember the response field 'id' as SECOND"]
    after: [DELETE /missing, Click Delete, "DELETE /things/${SECOND}", "DELETE /things/${ID}?own"]
  - name: "FAIL 1: 404"
    before: [use: make, GET /missing]
    steps: [Click Delete]
    after: ["DELETE /things/${ID}"]
  - name: "FAIL 2: 403"
    steps: [use: make]
    after: ["DELETE /things/${ID}?own without cookies"]
  - name: "ERROR 2: not understood"
    steps: [use: make, Frobnicate the widget]
    after: ["DELETE /things/${ID}", Navigate to /, Click Delete]
  - name: "FAIL 2: Never"
    steps: [use: make, "'Never' is shown", "POST /things/ and remember the response field 'id' as SECOND"]
    after: [use: tidy]
  - name: "ERROR 2: did not run"
    steps: [{ if: "'Never' is shown", then: [use: make] }]
    after: ["Click ${ID}", "'Delete' is not shown"]
`), "run", "flows.yaml", "--base-url", base, "--workers", "1", "--timeout", "2s", "--evidence", "failures", "--html", "r.html", "--junit", "r.xml").wait(1)
	verdicts(t, results)
	const made = "POST /things/"
	assert.Equal(t, []string{made, "DELETE /things/1", made, "DELETE /things/2", made, "DELETE /things/3", made, "DELETE /things/4", "GET /things/clicked",
		made, "GET /things/clicked", "DELETE /things/5"}, done.take())

	assert.Regexp(t, `(?s)^[^\n]*Never.*after steps — DELETE /missing`, results[0].Reason, "the first failure comes first")
	var statuses []string
	for _, step := range results[0].After.Steps {
		statuses = append(statuses, step.Status)
	}
	assert.Equal(t, []string{"FAIL", "SKIPPED", "SKIPPED", "PASS"}, statuses)
	assert.Equal(t, []string{"", "before", "after", ""}, []string{results[0].FailedIn, results[1].FailedIn, results[2].FailedIn, results[3].FailedIn})
	assert.Equal(t, "SKIPPED", results[1].Steps[0].Status)
	assert.Contains(t, results[1].Cause.Summary, "/missing")
}

func TestAFilesCleanUpHasTheGeneratedValuesOfItsSetUp(t *testing.T) {
	t.Parallel()
	base, done := workshop(t, map[string]any{})
	const file = "-- f.yaml --\nbefore: ['GET /things/{uuid}']\nafter: ['GET /things/{uuid}']\nflows: [steps: ['GET /things/{uuid}']]"
	command(t, unpack(t, file), "run", "f.yaml", "--base-url", base, "--evidence", "none").wait(0)
	seen := done.take()
	assert.Equal(t, seen[0], seen[2])
	assert.NotEqual(t, seen[0], seen[1])
}

func TestAfterStepsRunWhenThePageHasHung(t *testing.T) {
	t.Parallel()
	base, done := workshop(t, map[string]any{})
	command(t, unpack(t, "-- f.yaml --\nsteps: [Click Hang, \"'Never' is shown\"]\nafter: [DELETE /things/1]"), "run", "f.yaml", "--base-url", base, "--timeout", "1s", "--evidence", "none").wait(3)
	assert.Equal(t, []string{"DELETE /things/1"}, done.take())
}

const hookedFile = `
-- flows.yaml --
variables: { team: "t{random_digits}" }
before: ["POST /things/ and remember the response field 'id' as SHARED", "GET /things/${team}", "GET ${GATE}"]
after: ["DELETE /things/${SHARED}", "DELETE /things/${team}"]
after_each: [DELETE /things/each]
flows:
  - { name: one, steps: ["PUT /things/${SHARED}", "PUT /things/${team}", "GET ${PAUSE}", "Wait for '${TEXT}'"] }
  - { name: two, steps: ["PUT /things/${SHARED}"] }
-- later.yaml --
after: [DELETE /things/later]
flows: [steps: [GET /]]
`

func TestAFilesStepsRunOnceAndAlsoAfterCtrlC(t *testing.T) {
	t.Parallel()
	reached := make(chan struct{}, 1)
	base, done := workshop(t, map[string]any{"/pause": func(http.ResponseWriter, *http.Request) { reached <- struct{}{} }})
	dir := unpack(t, hookedFile)
	run := func(gate, pause, text string, args ...string) *run {
		return command(t, dir, append([]string{"run", "flows.yaml", "--base-url", base, "--workers", "1", "--timeout", "10m", "--evidence", "none",
			"--var", "GATE=" + gate, "--var", "PAUSE=" + pause, "--var", "TEXT=" + text}, args...)...)
	}
	// The file's generated value is the same in all of them.
	seen := func() string {
		lines := done.take()
		return strings.ReplaceAll(strings.ReplaceAll(strings.Join(lines, ", "), lines[1][len("GET /things/"):], "team"), "/things/", "")
	}
	assert.Len(t, run("/", "/", "Delete").wait(0), 4)
	assert.Equal(t, "POST , GET team, PUT 1, PUT team, DELETE each, PUT 1, DELETE each, DELETE 1, DELETE team", seen())

	results := run("/missing", "/", "Delete", "--grep", "two").wait(1)
	assert.Equal(t, "POST , GET team, DELETE 2, DELETE team", seen())
	assert.Contains(t, results[1].Reason, "before steps did not pass")

	r := run("/", "/pause", "Never", "later.yaml")
	r.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	r.start()
	await(t, reached, "the first flow's request")
	require.NoError(t, syscall.Kill(-r.cmd.Process.Pid, syscall.SIGINT))
	results = r.wait(3)
	assert.Equal(t, "POST , GET team, PUT 3, PUT team, DELETE each, DELETE 3, DELETE team", seen())
	assert.Contains(t, results[1].Reason, "interrupted")
	assert.Equal(t, "PASS", results[3].Status)
	assert.Contains(t, r.stderr.String(), "The after steps still run")
}

func TestFlowsThatShareALockDoNotOverlap(t *testing.T) {
	t.Parallel()
	var entered, holders, overlaps atomic.Int32
	free, held := make(chan struct{}), make(chan struct{}, 1)
	base := site(t, map[string]any{
		"/enter": func(http.ResponseWriter, *http.Request) { entered.Add(1); overlaps.Add(holders.Add(1) - 1) },
		"/leave": func(http.ResponseWriter, *http.Request) { holders.Add(-1) },
		// Two flows with different locks pass only by meeting here.
		"/meet": func(w http.ResponseWriter, _ *http.Request) {
			select {
			case free <- struct{}{}:
			case <-free:
			case <-time.After(patience):
				w.WriteHeader(http.StatusGatewayTimeout)
			}
		},
		"/held": func(http.ResponseWriter, *http.Request) { held <- struct{}{} },
	})
	dir := unpack(t, `
-- shared.yaml --
data: [{ user: ann }, { user: Ann }, { user: ann }]
locks: ["account ${user}"]
steps: [GET /enter, Wait 300 ms]
after: [GET /leave]
-- apart.yaml --
data: [{ user: bo }, { user: cy }]
locks: ["account ${user}"]
steps: [GET /meet]
-- holder.yaml --
locks: account ann
steps: [GET /held, Wait 5 minutes]
`)
	run := func(args ...string) *run {
		return command(t, dir, append([]string{"run", "--base-url", base, "--workers", "4", "--timeout", "2m", "--evidence", "none"}, args...)...).start()
	}
	holder := run("holder.yaml")
	await(t, held, "the holder's request")
	first, second := run("shared.yaml"), run("shared.yaml")
	run("apart.yaml").wait(0)
	assert.Zero(t, entered.Load(), "another process holds the lock")
	require.NoError(t, holder.cmd.Process.Kill())
	_ = holder.cmd.Wait()
	first.wait(0)
	second.wait(0)
	assert.Zero(t, overlaps.Load())
}
