package store

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func spendingAddsUp(w *world) {
	together(w.processes(), func(_ int, w *world) { assert.NoError(w, w.Spend(w.ctx, "w", "run", 1<<31)) })
	require.NoError(w, w.Spend(w.ctx, "w", "absurd", 1<<64-1))
	assert.EqualValues(w, uint64(1<<33), must(w.Spent(w.ctx, "w", "run"))(w))
	assert.EqualValues(w, uint64(1<<40), must(w.Spent(w.ctx, "w", "absurd"))(w))
	assert.Zero(w, must(w.Spent(w.ctx, "theirs", "run"))(w))
}
