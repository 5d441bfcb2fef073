package store

import (
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// note adds to a memory's file, which stands for all that it holds.
func note(flow, step, text string) MemoryChange {
	return MemoryChange{&corev1.MemoryKey{Flow: flow, Step: step}, func(m *corev1.Memory) error {
		m.File += text
		return nil
	}}
}

func (w *world) notes(scope Scope, flow string) []string {
	return each(must(w.Memories(w.ctx, scope, flow))(w), (*corev1.Memory).GetFile)
}

func branchesAreApart(w *world) {
	trunk, branch := Scope{"w", "Pixel 7", ""}, Scope{"w", "pixel 7", "b"}
	require.NoError(w, w.ChangeMemories(w.ctx, trunk, note("f", "s", "old"), note("other", "s", "other")))
	require.NoError(w, w.ChangeMemories(w.ctx, branch, note("f", "s", ", changed")))
	for scope, want := range map[Scope][]string{
		trunk: {"old"}, branch: {"old, changed"}, {"w", "Pixel 7", "c"}: {"old"}, {"w", "", "b"}: nil, {"theirs", "Pixel 7", ""}: nil,
	} {
		assert.Equal(w, want, w.notes(scope, "f"), scope)
	}
	require.NoError(w, w.ChangeMemories(w.ctx, branch, MemoryChange{note("f", "s", "").Key, func(m *corev1.Memory) error {
		m.Reset()
		return nil
	}}))
	assert.Equal(w, []string{"old"}, w.notes(branch, "f"))
}

func memoriesArePaged(w *world) {
	require.NoError(w, w.ChangeMemories(w.ctx, Scope{}, note("é", "a", "5"), note("a", "b", "3"), note("B", "z", "1"), note("z", "a", "4"), note("a", "C", "2")))
	var after *corev1.MemoryKey
	for _, want := range [][]string{{"1", "2"}, {"3", "4"}, {"5"}} {
		page := must(w.MemoriesAfter(w.ctx, Scope{}, after, 2))(w)
		require.Equal(w, want, each(page, (*corev1.Memory).GetFile))
		after = page[len(page)-1].GetKey()
	}
}

func memoryChangesAreAtomic(w *world) {
	refusal := MemoryChange{Edit: func(*corev1.Memory) error { return assert.AnError }}
	require.ErrorIs(w, w.ChangeMemories(w.ctx, Scope{}, note("f", "s", "undone"), refusal), assert.AnError)
	together(w.processes(), func(_ int, w *world) {
		for range 10 {
			assert.NoError(w, w.ChangeMemories(w.ctx, Scope{}, note("f", "s", "x")))
		}
	})
	assert.Equal(w, []string{strings.Repeat("x", 40)}, w.notes(Scope{}, "f"))
}
