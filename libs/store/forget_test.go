package store

import (
	"errors"
	"fmt"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// fill starts an execution that has a row in each of its tables.
func (w *world) fill(id string) *Claim {
	options := &corev1.RunOptions{Secrets: []*corev1.Secret{{Sealed: []byte("sealed for " + id)}}}
	require.NoError(w, errors.Join(w.writeAll(w.start(&request{
		ExecutionId: id, Batch: id, SetupExecutionId: "setup", Flow: &corev1.Flow{Name: id, Locks: []string{id}}, Options: options, Renewal: &request{Options: options},
	}))...))
	require.NoError(w, w.Spend(w.ctx, "", id, 1))
	return must(w.ClaimQueued(w.ctx, ann, id, "host"))(w)
}

func endedIsForgotten(w *world) {
	w.fill("running")
	w.add(&request{ExecutionId: "waiting"})
	w.end(w.fill("unnamed"), outcome.Pass(""))
	before := w.dump(ofExecutions...)
	w.end(w.fill("ended"), outcome.Pass(""))
	require.NoError(w, w.Forget(w.ctx, []string{"unknown", "running", "waiting", "ended"}))
	require.NoError(w, w.Compact(w.ctx))
	assert.Equal(w, before, w.dump(ofExecutions...))
}

func endedLosesSecrets(w *world) {
	w.fill("running")
	w.end(w.fill("ended"), outcome.Pass(""))
	require.NoError(w, w.ForgetSecrets(w.ctx, []string{"unknown", "running", "ended"}))
	left := fmt.Sprint(w.dump(ofExecutions...))
	assert.Contains(w, left, "sealed for running")
	assert.NotContains(w, left, "sealed for ended")
	assert.NoError(w, errorOf(w.Leftovers(w.ctx, "", "running")))
	assert.ErrorIs(w, errorOf(w.Leftovers(w.ctx, "", "ended")), ErrNotFound)
	assert.Equal(w, "ended", must(w.Execution(w.ctx, "ended"))(w).GetFlow().GetName())
}
