package store

import (
	"strconv"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

func lockHoldsInAWorkspace(w *world) {
	theirs, other := w.another(), Owner{"theirs", "bob"}
	require.NoError(w, theirs.Enqueue(w.ctx, other.Queue, &request{ExecutionId: "holder", Workspace: "a", Flow: &corev1.Flow{Locks: []string{"x", "x"}}}, ""))
	holder := must(theirs.ClaimQueued(w.ctx, other, "holder", "host"))(w)
	w.add(&request{ExecutionId: "waiter", Workspace: "a", Flow: &corev1.Flow{Locks: []string{"y", "x"}}},
		&request{ExecutionId: "elsewhere", Workspace: "b", Flow: &corev1.Flow{Locks: []string{"x"}}})
	w.ready("elsewhere")
	theirs.end(holder, outcome.Fail(""))
	w.ready("waiter")
}

func batchKeepsToParallelism(w *world) {
	for _, id := range []string{"1", "2", "3", "4"} {
		w.add(&request{ExecutionId: id, Batch: "b", Parallelism: 2})
	}
	w.add(&request{ExecutionId: "alone"})
	w.end(w.ready("1", "2", "alone")[0], outcome.Pass(""))
	w.ready("3")
}

func setupFirstCleanUpLast(w *world) {
	w.add(&request{ExecutionId: "setup"}, &request{ExecutionId: "flow", SetupExecutionId: "setup"},
		&request{ExecutionId: "after flow", CleansUpAfter: []string{"flow"}}, &request{ExecutionId: "after both", CleansUpAfter: []string{"setup", "flow"}})
	setup := w.ready("setup")[0]
	require.NoError(w, w.RecordEvent(w.ctx, setup, stepPassed()))
	w.end(setup, outcome.Fail(""))
	w.end(w.ready("flow")[0], outcome.Error("Never started."))
	w.ready("after flow", "after both")
	for id, want := range map[string]bool{"after both": true, "after flow": false, "flow": false} {
		assert.Equal(w, want, must(w.NeedsCleanUp(w.ctx, id))(w), id)
	}
}

func lastFailedAreListed(w *world) {
	for i, ran := range []struct {
		queue, workspace, file, name string
		verdict                      *corev1.Outcome
	}{
		{"old", "w", "f", "mended", outcome.Fail("")}, {"old", "w", "f", "not run again", outcome.Error("")}, {"old", "w", "f", "broken", outcome.Pass("")},
		{"new", "w", "f", "mended", outcome.Pass("")}, {"new", "w", "f", "broken", outcome.Fail("")},
		{"new", "w", "", "no file", outcome.Fail("")}, {"new", "theirs", "f", "theirs", outcome.Fail("")},
	} {
		require.NoError(w, w.Enqueue(w.ctx, ran.queue, &request{ExecutionId: strconv.Itoa(i), Workspace: ran.workspace, Flow: &corev1.Flow{File: ran.file, Name: ran.name}}, ""))
		require.NoError(w, w.Abandon(w.ctx, ran.queue, ran.verdict))
	}
	assert.Equal(w, []FlowID{{"f", "not run again"}, {"f", "broken"}}, must(w.LastFailed(w.ctx, "w"))(w))
}
