package store

import (
	"strconv"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

func repeatsRunOnce(w *world) {
	require.NoError(w, w.Enqueue(w.ctx, "theirs", &request{ExecutionId: "0"}, ""))
	for _, name := range []string{"first", "repeat"} {
		require.NoError(w, w.Enqueue(w.ctx, "q", &request{ExecutionId: "1", Workspace: "w", Flow: &corev1.Flow{Name: name}}, "trace of "+name))
	}
	claim := w.ready("1")[0]
	assert.Equal(w, "first", claim.Request.GetFlow().GetName())
	assert.Equal(w, &Claim{Request: claim.Request, Epoch: 1, Traceparent: "trace of first", Host: "host"}, claim)
	w.ready()
	execution := must(w.Execution(w.ctx, "1"))(w)
	assert.Equal(w, []any{"w", "first", corev1.Status_STATUS_RUNNING}, []any{execution.GetWorkspace(), execution.GetFlow().GetName(), execution.GetStatus()})
	assert.ErrorIs(w, errorOf(w.Execution(w.ctx, "unknown")), ErrNotFound)
}

func racingRequestsCountOnce(w *world) {
	const rounds = 20
	all := w.processes()
	for round := range rounds {
		together(all, func(i int, w *world) {
			assert.NoError(w, w.Enqueue(w.ctx, "q", &request{ExecutionId: strconv.Itoa(round), Flow: &corev1.Flow{Locks: []string{strconv.Itoa(i)}}}, ""))
		})
	}
	assert.Len(w, w.dump("executions"), rounds)
	assert.Len(w, w.dump("locks"), rounds)
}

func queueIsCounted(w *world) {
	require.NoError(w, w.Enqueue(w.ctx, "theirs", &request{ExecutionId: "other"}, ""))
	w.add(&request{ExecutionId: "1"}, &request{ExecutionId: "2"}, &request{ExecutionId: "3"})
	w.start(&request{ExecutionId: "running"})
	w.end(w.start(&request{ExecutionId: "ended"}), outcome.Pass(""))
	waiting, started, err := w.Depth(w.ctx, "q")
	require.NoError(w, err)
	assert.Equal(w, []uint32{3, 1, 3, 2}, []uint32{waiting, started, must(w.Waiting(w.ctx, "q", 10))(w), must(w.Waiting(w.ctx, "q", 2))(w)})
}

func cancellationReachesOwners(w *world) {
	w.start(&request{ExecutionId: "running"})
	w.end(w.start(&request{ExecutionId: "ended"}), outcome.Pass(""))
	w.add(&request{ExecutionId: "waiting"}, &request{ExecutionId: "clean-up", CleansUpAfter: []string{"ended"}}, &request{ExecutionId: "unnamed"})
	assert.Equal(w, []string{"running", "waiting"}, must(w.MarkCancelled(w.ctx, []string{"unknown", "running", "ended", "waiting", "clean-up"}))(w))
	assert.Equal(w, []Holding{{"running", 1, true}}, must(w.Holdings(w.ctx, ann))(w))
	assert.Equal(w, []bool{true, false, false}, each(w.ready("waiting", "clean-up", "unnamed"), func(c *Claim) bool { return c.Cancelled }))
}

func stampsNeverRepeat(w *world) {
	before := time.Now().UnixMilli()
	assert.GreaterOrEqual(w, must(w.Stamp(w.ctx))(w).UnixMilli(), before)
	// As a process with a fast clock would leave it.
	ahead := before + long.Milliseconds()
	must(w.db.ExecContext(w.ctx, `UPDATE clock SET stamp = $1`, ahead))(w)
	got := make([]int64, 4)
	together(w.processes(), func(i int, w *world) {
		stamp, err := w.Stamp(w.ctx)
		assert.NoError(w, err)
		got[i] = stamp.UnixMilli() - ahead
	})
	assert.ElementsMatch(w, []int64{1, 2, 3, 4}, got)
}
