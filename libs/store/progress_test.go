package store

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// writeAll makes every write that takes a claim. The last gives the claim up.
func (w *world) writeAll(claim *Claim) []error {
	action := &browserhostv1.ActRequest{ActionId: &corev1.ActionId{Attempt: 1, Sequence: 1}}
	return []error{
		w.RecordAction(w.ctx, claim, action.GetActionId(), action),
		w.RecordEvent(w.ctx, claim, stepPassed()),
		w.SaveLogin(w.ctx, claim, &corev1.Secret{Sealed: []byte("state")}),
		errorOf(w.RecordRun(w.ctx, claim, "site", &rcav1.Run{})),
		w.Scrub(w.ctx, claim, claim.Request, []*browserhostv1.ActRequest{action}),
		errorOf(w.EndAttempt(w.ctx, claim, &corev1.Attempt{Number: claim.Attempts + 1, Outcome: outcome.Fail("")}, false)),
		w.Requeue(w.ctx, claim),
	}
}

func supersededWritesNothing(w *world) {
	other := w.another()
	for how, supersede := range map[string]func(*Claim){
		"taken over": func(c *Claim) { must(other.ClaimRunning(w.ctx, bob, Holding{ID: idOf(c), Epoch: c.Epoch}))(w) },
		"requeued":   func(c *Claim) { require.NoError(w, errors.Join(w.writeAll(c)...)) },
		"claimed anew": func(c *Claim) {
			require.NoError(w, w.Requeue(w.ctx, c))
			must(other.ClaimQueued(w.ctx, ann, idOf(c), "host"))(w)
		},
		"ended": func(c *Claim) { w.end(c, outcome.Pass("")) },
		"forgotten": func(c *Claim) {
			w.end(c, outcome.Pass(""))
			require.NoError(w, other.Forget(w.ctx, []string{idOf(c)}))
		},
	} {
		claim := w.start(&request{ExecutionId: how})
		supersede(claim)
		before, was := w.dump(ofExecutions...), *claim
		for i, err := range w.writeAll(claim) {
			assert.ErrorIs(w, err, ErrSuperseded, "%s, write %d", how, i)
		}
		assert.ErrorIs(w, errorOf(w.EndAttempt(w.ctx, claim, &corev1.Attempt{Number: 9, Outcome: outcome.Fail("")}, true)), ErrSuperseded, how)
		assert.Equal(w, before, w.dump(ofExecutions...), how)
		assert.Equal(w, was, *claim, how)
	}
}

func successorMissesNothing(w *world) {
	other := w.another()
	for round := range 20 {
		old, writing, stopped := w.start(&request{ExecutionId: strconv.Itoa(round)}), make(chan struct{}), make(chan error, 1)
		go func() {
			var err error
			// Bounded, since on SQLite a writer that never rests can keep another process out.
			for i := 0; i < 20 && err == nil; i++ {
				if round%2 == 0 {
					err = w.RecordEvent(w.ctx, old, stepPassed())
				} else {
					_, err = w.EndAttempt(w.ctx, old, &corev1.Attempt{Number: old.Attempts + 1}, false)
				}
				if i == 0 {
					close(writing)
				}
			}
			stopped <- cmp.Or(err, ErrSuperseded)
		}()
		<-writing
		claim := must(other.ClaimRunning(w.ctx, bob, Holding{ID: idOf(old), Epoch: 1}))(w)
		require.ErrorIs(w, <-stopped, ErrSuperseded)
		require.Equal(w, []any{old.Events, old.Attempts}, []any{claim.Events, claim.Attempts})
		other.end(claim, outcome.Pass(""))
	}
}

func eventsAreListed(w *world) {
	for _, id := range []string{"a", "b", "unasked"} {
		claim := w.start(&request{ExecutionId: id})
		for range 10 {
			require.NoError(w, w.RecordEvent(w.ctx, claim, stepPassed()))
		}
		w.end(claim, outcome.Fail(""))
	}
	list := func(after map[string]uint64, most int) map[string][]uint64 {
		found := map[string][]uint64{}
		for _, event := range must(w.EventsAfter(w.ctx, after, most))(w) {
			found[event.GetExecutionId()] = append(found[event.GetExecutionId()], event.GetSequence())
			assert.Equal(w, event.GetSequence() == 11, event.GetFinished() == corev1.Status_STATUS_FAIL)
		}
		return found
	}
	assert.Equal(w, map[string][]uint64{"a": {9, 10, 11}, "b": {11}}, list(map[string]uint64{"a": 8, "b": 10, "unknown": 0}, 100))
	assert.Equal(w, map[string][]uint64{"a": {1, 2}}, list(map[string]uint64{"a": 0}, 2))
	assert.Empty(w, list(nil, 100))
}
