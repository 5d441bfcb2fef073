package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

func loginCause(class corev1.CauseClass) *corev1.RootCause {
	return &corev1.RootCause{
		Class: class, Summary: "POST /api/login answered 500 in step 1.", Advice: "read the server's log", Group: "g1", Title: "POST /api/login answered 500",
		Evidence: []*corev1.Clue{
			{Kind: corev1.ClueKind_CLUE_KIND_REQUEST, Text: "POST /api/login answered 500", Status: 500},
			{Kind: corev1.ClueKind_CLUE_KIND_MESSAGE, Text: "The page says <script>\x1b[2J [[ATTACHMENT|/x]]"},
		},
	}
}

func executed(name string, attempts ...*corev1.Attempt) Flow {
	for i, a := range attempts {
		a.Number = uint32(i + 1)
	}
	return FromExecution(&corev1.Execution{Flow: &corev1.Flow{Name: name}, Attempts: attempts}, func(key string) string { return key })
}

func failedLogin() *corev1.Attempt {
	return &corev1.Attempt{FailedStep: 1, Outcome: outcome.Fail("No welcome."), RootCause: loginCause(corev1.CauseClass_CAUSE_CLASS_APPLICATION)}
}

func TestFlowsThatShareACauseAreGrouped(t *testing.T) {
	other := failedLogin()
	other.RootCause = &corev1.RootCause{Class: corev1.CauseClass_CAUSE_CLASS_TEST, Summary: "A typo.", Group: "g2"}
	text, junit, page, json := rendered(t, executed("A", failedLogin()), executed("B", other), executed("C", failedLogin()))
	assert.Equal(t, `FAIL  A, step 1
  No welcome.
  Cause (application): POST /api/login answered 500 in step 1.
    The page says <script>\x1b[2J [[ATTACHMENT|/x]]
  Next: read the server's log

FAIL  B, step 1
  No welcome.
  Cause (test): A typo.

FAIL  C, step 1
  No welcome.
  Cause (application): POST /api/login answered 500 in step 1.

CAUSE  2 flows: POST /api/login answered 500 (application)
  A
  C

0 passed, 3 failed
`, text)
	assert.Contains(t, page, "2 flows: POST /api/login answered 500")
	assert.Equal(t, 1, strings.Count(page, `class="group"`))
	assert.Contains(t, junit, `type="application">step 1`+"\nNo welcome.\nCause (application): POST")
	assert.NotContains(t, junit, "[[ATTACHMENT|")
	assert.Contains(t, json, `"evidence": [],`)
}

func TestAPassOnRetryIsFlakyEverywhere(t *testing.T) {
	f := executed("A", failedLogin(), &corev1.Attempt{Outcome: outcome.Error("The page crashed.")},
		&corev1.Attempt{Outcome: outcome.Pass(""), RootCause: loginCause(corev1.CauseClass_CAUSE_CLASS_FLAKY), History: &corev1.History{Runs: 3, Flaky: 1}})
	assert.Zero(t, ExitCode([]Flow{f}))
	text, junit, page, json := rendered(t, f)
	for _, report := range []string{text, junit, page} {
		assert.Contains(t, report, "Cause (flaky):")
		assert.Contains(t, report, "flaky in 1 of 3 runs (33%)")
	}
	assert.Contains(t, text, "1 passed, 0 failed (1 flaky)\n")
	assert.Contains(t, junit, `<flakyFailure message="step 1: No welcome." type="application">`)
	assert.Contains(t, junit, `<flakyError message="The page crashed."`)
	assert.NotContains(t, junit, "<failure")
	assert.Contains(t, json, `"flaky": true`)
	assert.Contains(t, json, `"flake_rate": 0.33`)

	_, junit, _, json = rendered(t, executed("A", failedLogin(), failedLogin()))
	assert.Contains(t, junit, "<rerunFailure")
	assert.NotContains(t, junit+json, "flaky")
}
