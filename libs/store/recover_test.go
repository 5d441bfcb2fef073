package store

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

func unfinishedSaysIfActed(w *world) {
	claim := w.start(&request{ExecutionId: "1"})
	is := func(number, steps int, acted bool) {
		w.Helper()
		claim = must(w.ClaimRunning(w.ctx, bob, Holding{ID: "1", Epoch: claim.Epoch}))(w)
		attempt, got, err := w.Unfinished(w.ctx, claim)
		require.NoError(w, err)
		assert.Equal(w, []any{number, steps, acted}, []any{int(attempt.GetNumber()), len(attempt.GetSteps()), got})
	}
	is(1, 0, false)
	require.NoError(w, w.RecordEvent(w.ctx, claim, stepPassed()))
	is(1, 1, false)
	for range 2 { // A successor may record an action again.
		require.NoError(w, w.RecordAction(w.ctx, claim, &corev1.ActionId{Attempt: 1, Sequence: 1}, &corev1.Step{}))
		is(1, 1, true)
	}
	must(w.EndAttempt(w.ctx, claim, &corev1.Attempt{Number: 1, Outcome: outcome.Error("Lost.")}, false))(w)
	is(2, 0, false)
}

func abandonedIsAnError(w *world) {
	require.NoError(w, w.Enqueue(w.ctx, "alive", &request{ExecutionId: "other"}, ""))
	w.add(&request{ExecutionId: "waiting"})
	w.end(w.start(&request{ExecutionId: "ended"}), outcome.Pass(""))
	claim := w.start(&request{ExecutionId: "running"})
	must(w.EndAttempt(w.ctx, claim, &corev1.Attempt{Number: 1, Outcome: outcome.Fail("no")}, false))(w)
	require.NoError(w, w.RecordEvent(w.ctx, claim, stepPassed()))

	require.NoError(w, w.Abandon(w.ctx, "q", outcome.Error("gone")))

	assert.Equal(w, []corev1.Status{corev1.Status_STATUS_ERROR, corev1.Status_STATUS_ERROR, corev1.Status_STATUS_PASS, corev1.Status_STATUS_QUEUED},
		each([]string{"running", "waiting", "ended", "other"}, w.status))
	attempts := must(w.Execution(w.ctx, "running"))(w).GetAttempts()
	require.Len(w, attempts, 2)
	assert.Len(w, attempts[1].GetSteps(), 1)
	assert.EqualValues(w, 2, attempts[1].GetFailedStep())
	assert.ErrorIs(w, w.RecordEvent(w.ctx, claim, stepPassed()), ErrSuperseded)
}
