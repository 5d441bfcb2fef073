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

// weighHistory makes a cause flaky if the unchanged flow has got past it on a retry, or has had it
// briefly twice before. Once is not enough: a bug that was mended may have come back.
func (q *inquiry) weighHistory(cause *corev1.RootCause) {
	// A streak is an unbroken run of failed attempts. The newest is first.
	type streak struct {
		attempts      int
		same, retried bool
	}
	streaks, passes, runs := []streak{{attempts: len(q.GetEarlier()) + 1}}, 0, 1
	for _, run := range q.GetHistory() {
		if run.GetVersion() != q.GetVersion() {
			break
		}
		if runs++; run.GetPassed() {
			streaks, passes = append(streaks, streak{}), passes+1
		}
		last, same := &streaks[len(streaks)-1], slices.Contains(run.GetGroups(), cause.GetGroup())
		last.attempts, last.same, last.retried = last.attempts+len(run.GetGroups()), last.same || same, last.retried || same && run.GetPassed()
	}
	brief := slices.DeleteFunc(slices.Clone(streaks[1:]), func(s streak) bool { return !s.same || s.attempts >= steadyStreak })
	flips := len(brief) > 1 || len(brief) == 1 && brief[0].retried
	record := clue(corev1.ClueKind_CLUE_KIND_HISTORY, 0, "The flow, as it is now, passed in %d of its last %d runs", passes, runs)
	if len(brief) > 0 {
		record.Text += ", and has had this cause before"
	}
	if !flips || streaks[0].attempts >= steadyStreak || q.GetRetried() {
		if passes > 1 || len(brief) > 0 { // One pass is no pattern.
			cause.Evidence = append(cause.Evidence, record)
		}
		return
	}
	cause.Class, cause.Advice = flaky, flakyAdvice
	cause.Summary = "This failure comes and goes with no change to the flow: " + inSentence(cause.GetTitle()) + "."
	cause.Evidence = slices.Insert(cause.GetEvidence(), min(1, len(cause.GetEvidence())), record)
}
