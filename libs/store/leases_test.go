package store

import (
	"slices"
	"strconv"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/outcome"
)

func (w *world) lease(name, holder string, life time.Duration) bool {
	return must(w.Lease(w.ctx, name, holder, life))(w)
}

func leaseHasOneHolder(w *world) {
	won := make([]bool, 4)
	together(w.processes(), func(i int, w *world) {
		var err error
		won[i], err = w.Lease(w.ctx, "job", strconv.Itoa(i), long)
		assert.NoError(w, err)
	})
	require.ElementsMatch(w, []bool{true, false, false, false}, won)
	assert.True(w, w.lease("job", strconv.Itoa(slices.Index(won, true)), brief))
	w.eventually("the lease lapsed", func() bool { return w.lease("job", "ann", long) })

	assert.True(w, w.lease("other", "bob", long))
	require.NoError(w, w.EndLeases(w.ctx, "ann"))
	assert.True(w, w.lease("job", "cat", long))
	assert.False(w, w.lease("other", "cat", long))
	require.NoError(w, w.EndAllLeases(w.ctx))
	assert.True(w, w.lease("other", "cat", long))
}

func holdingsPassOn(w *world) {
	holdings := func(owner Owner) []Holding { return must(w.Holdings(w.ctx, owner))(w) }
	w.lease("ann", "ann", long)
	w.lease("bob", "bob", long)
	w.add(&request{ExecutionId: "waiting"})
	w.end(w.start(&request{ExecutionId: "ended"}), outcome.Pass(""))
	w.start(&request{ExecutionId: "1"})
	held := Holding{ID: "1", Epoch: 1}
	assert.Equal(w, []Holding{held}, holdings(ann))
	assert.Empty(w, holdings(bob))

	w.lease("ann", "ann", brief)
	w.eventually("the lease lapsed", func() bool { return slices.Equal([]Holding{held}, holdings(bob)) })
	assert.Empty(w, holdings(Owner{"theirs", "cat"}))
	claim := must(w.ClaimRunning(w.ctx, bob, held))(w)
	assert.Equal(w, &Claim{Request: claim.Request, Epoch: 2, Host: "host", Takeovers: 1}, claim)
	assert.Empty(w, holdings(ann))
	for _, stale := range []Holding{held, {ID: "ended", Epoch: 1}, {ID: "waiting"}} {
		assert.ErrorIs(w, errorOf(w.ClaimRunning(w.ctx, ann, stale)), ErrNotFound, stale.ID)
	}
}
