//go:build linux

package faults

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

const pass, fail, errored = "STATUS_PASS", "STATUS_FAIL", "STATUS_ERROR"

// A flow is one run of the test case.
type flow struct {
	order
	retries  int
	evidence string
	timeout  time.Duration
	// exposed is set if its pages may be lost, and shaky if its evidence may.
	exposed, shaky bool

	name, id string
	// These are set once it has ended.
	execution, result gjson.Result
}

func (w *world) enter(f *flow) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flows = append(w.flows, f)
	f.name, f.through = fmt.Sprint("flow-", len(w.flows)), make(chan struct{})
	w.shop.orders.Store(f.name, &f.order)
}

func (w *world) submit(f *flow) error {
	w.enter(f)
	accepted, err := w.api.Do("POST /api/executions", `{"test_case_id": %q, "environment_id": %q, "variables": {"FLOW": %q}, "retries": %d, "options": {"timeout": "%.0fs", "evidence": %q}}`,
		cmp.Or(w.testCases[f.bug], w.testCases[noBug]), w.environment, f.name, f.retries, cmp.Or(f.timeout, 2*patience).Seconds(), cmp.Or(f.evidence, "failures"))
	f.id = accepted.Get("id").Str
	return err
}

func (f *flow) atGate() error {
	return unless(f.reached(f.gate), "%s did not get as far as %s: %v", f.name, f.gate, f.submitted())
}

// healed runs a flow that is healed and then fails. Healing waits for the timeout, which must then be short; if it
// turns out too short for this machine to load the page or click, the flow is run again with a longer one.
func (w *world) healed() (f *flow, err error) {
	for timeout := time.Second; ; timeout *= 4 {
		f = &flow{order: order{bug: renamed}, timeout: timeout}
		err = cmp.Or(w.submit(f), w.finish(f))
		if slow := f.result.Get("status").Str == fail && !f.reached("pay") && (f.result.Get("failed_step").Int() == 1 || strings.Contains(f.result.Raw, "HEAL_STATE_")); err != nil || !slow || timeout > time.Minute {
			return f, err
		}
	}
}

func (w *world) finish(f *flow) error {
	err := await(func() (err error) {
		f.execution, err = w.api.Do("GET /api/executions/"+f.id+"/wait?timeout=20s", "")
		return cmp.Or(err, unless(f.execution.Get("end_time").Str != "", "%s did not end: %s\n%v", f.name, f.execution.Raw, f.submitted()))
	})
	if err == nil {
		f.result, err = w.api.Do("GET /api/results/"+f.execution.Get("results.0.id").Str, "")
	}
	return err
}

// judge waits for a flow's end, and checks all that must hold of it whatever has happened.
func (w *world) judge(t *testing.T, f *flow) {
	require.NoError(t, w.finish(f))
	about := fmt.Sprintf("%s (%s) held at %q: %s", f.name, f.result.Get("id"), f.gate, f.result.Get(`attempts.#.{outcome,failed_step}`))
	attempts := f.result.Get("attempts").Array()
	require.NotEmpty(t, attempts, about)
	assert.Equal(t, attempts[len(attempts)-1].Get("outcome.status").Str, f.execution.Get("status").Str, about)
	if f.execution.Get("status").Str != pass {
		assert.Len(t, attempts, 1+f.retries, about)
	}
	sent := f.byAttempt(t, attempts)
	for i, attempt := range attempts {
		f.judgeAttempt(t, attempt, sent[i], about)
	}
	w.judgeEvents(t, f, about)
	w.judgeLinks(t, f, about)
	assert.NotContains(t, f.result.Raw, secretPassword)
}

// byAttempt gives each attempt the submits that have the value which was first seen during it.
func (f *flow) byAttempt(t *testing.T, attempts []gjson.Result) [][]string {
	sent, owners := make([][]string, len(attempts)), map[string]int{}
	for _, s := range f.submitted() {
		if _, known := owners[s.code]; !known {
			for i, attempt := range attempts {
				if start := attempt.Get("start_time"); start.Str != "" && start.Time().Before(s.at) {
					owners[s.code] = i
				}
			}
			assert.Empty(t, sent[owners[s.code]], "an attempt of %s had two generated values: %v", f.name, f.submitted())
		}
		sent[owners[s.code]] = append(sent[owners[s.code]], s.what)
	}
	return sent
}

func (f *flow) judgeAttempt(t *testing.T, attempt gjson.Result, sent []string, about string) {
	status, due := attempt.Get("outcome.status").Str, f.bug.submits()
	if status == errored && f.exposed {
		assert.Equal(t, slices.DeleteFunc(due, func(each string) bool { return !slices.Contains(sent, each) }), append([]string{}, sent...), "an action was repeated in %s", about)
		return
	}
	assert.Equal(t, map[bool]string{true: pass, false: fail}[f.bug == noBug], status, about)
	assert.EqualValues(t, f.bug, attempt.Get("failed_step").Int(), about)
	assert.Equal(t, due, sent, "an action was repeated or left out in %s", about)
	if f.bug != noBug {
		assert.NotEmpty(t, attempt.Get("root_cause.summary").Str, about)
	}
	if kinds := []string{"har", "console", "summary", "trace", "video"}; !f.exposed && !f.shaky && (f.evidence == "full" || f.bug != noBug) {
		for _, kind := range kinds[:map[bool]int{true: 5, false: 3}[f.evidence == "full"]] {
			assert.Contains(t, f.result.Get("links").Map(), attempt.Get("evidence."+kind).Str, "no %s for %s", kind, about)
		}
	}
}

// judgeEvents checks that nothing was told twice, and the end last.
func (w *world) judgeEvents(t *testing.T, f *flow, about string) {
	lines, err := w.api.Text("GET /api/executions/"+f.id+"/events", "")
	require.NoError(t, err)
	var told []string
	for line := range strings.Lines(lines) {
		event := gjson.Get(line, "result.event")
		require.EqualValues(t, len(told)+1, event.Get("sequence").Int(), line)
		for _, kind := range []string{"accepted", "attempt_started", "step_finished", "attempt_finished", "flow_finished", "finished"} {
			if what := event.Get(kind); what.Exists() {
				if strings.Contains(kind, "attempt") || kind == "step_finished" {
					kind = fmt.Sprint(kind, event.Get("attempt"), "/", what.Get("index"))
				}
				assert.NotContains(t, told, kind, about)
				told = append(told, kind)
			}
		}
	}
	assert.Equal(t, []string{"flow_finished", "finished"}, told[max(0, len(told)-2):], about)
}

// judgeLinks fetches them from S3 itself, with no credentials.
func (w *world) judgeLinks(t *testing.T, f *flow, about string) {
	for key, link := range f.result.Get("links").Map() {
		require.True(t, strings.HasPrefix(link.Str, w.S3.URL+"/"), link.Str)
		answer, err := http.Get(link.Str)
		require.NoError(t, err)
		content, err := io.ReadAll(answer.Body)
		assert.NoError(t, cmp.Or(err, answer.Body.Close()), "%s of %s", key, about)
		assert.Equal(t, http.StatusOK, answer.StatusCode, "%s of %s", key, about)
		assert.NotEmpty(t, content, key)
	}
}

// stall is the longest that the shop heard nothing from an ended flow after a moment. It includes the flow's own work.
func (f *flow) stall(since time.Time) (longest time.Duration) {
	if accepted := f.execution.Get("create_time").Time(); accepted.After(since) {
		since = accepted
	}
	for _, s := range append(f.submitted(), submit{at: f.result.Get("end_time").Time()}) {
		if s.at.After(since) {
			longest, since = max(longest, s.at.Sub(since)), s.at
		}
	}
	return longest
}
