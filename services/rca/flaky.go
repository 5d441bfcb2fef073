package rca

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const flakyAdvice = "find what differs between runs, such as timing, shared data or a busy server"

// passedOnRetry gives the cause of the first failure.
func passedOnRetry(earlier []*corev1.RootCause) *corev1.RootCause {
	var failed *corev1.RootCause
	if len(earlier) > 0 {
		failed = earlier[0]
	}
	title := cmp.Or(failed.GetTitle(), "The cause is not known")
	return &corev1.RootCause{
		Class: flaky, Title: title, Group: failed.GetGroup(), Evidence: failed.GetEvidence(), Advice: flakyAdvice,
		Summary: fmt.Sprintf("The first attempt failed and a retry passed: %s.", inSentence(title)),
	}
}

// steadyStreak is how many failed attempts in a row make a regression, however
// the flow did before.
const steadyStreak = 3

// weighHistory makes a cause flaky if the unchanged flow has had it briefly
// before, and has passed since.
func (q *inquiry) weighHistory(cause *corev1.RootCause) {
	// streaks counts the failed attempts in each unbroken run of them, newest first.
	streaks, passes, runs := []int{len(q.GetEarlier()) + 1}, 0, 1
	same := []bool{true}
	for _, run := range q.GetHistory() {
		if run.GetVersion() != q.GetVersion() {
			break
		}
		if runs++; run.GetPassed() {
			streaks, same, passes = append(streaks, 0), append(same, false), passes+1
		}
		last := len(streaks) - 1
		streaks[last], same[last] = streaks[last]+len(run.GetGroups()), same[last] || slices.Contains(run.GetGroups(), cause.GetGroup())
	}
	flipped := false
	for i := 1; i < len(streaks); i++ {
		flipped = flipped || same[i] && streaks[i] < steadyStreak
	}
	if passes == 0 {
		return
	}
	record := clue(corev1.ClueKind_CLUE_KIND_HISTORY, 0, "The flow, as it is now, passed in %d of its last %d runs", passes, runs)
	if !flipped || streaks[0] >= steadyStreak || q.GetRetried() {
		if passes > 1 { // One pass is no pattern.
			cause.Evidence = append(cause.Evidence, record)
		}
		return
	}
	cause.Class, cause.Advice = flaky, flakyAdvice
	cause.Summary = "This failure comes and goes with no change to the flow: " + inSentence(cause.GetTitle()) + "."
	cause.Evidence = slices.Insert(cause.GetEvidence(), min(1, len(cause.GetEvidence())), record)
}
