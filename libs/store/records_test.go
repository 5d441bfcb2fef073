package store

import (
	"cmp"
	"fmt"
	"sync/atomic"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/records"
)

func recordsAreWrittenInTurn(w *world) {
	var committed atomic.Int32
	// Each row is named for how many it saw, so two writers at once would collide.
	write := func(w *world, verdict error) error {
		return w.Records().Write(w.ctx, func(tx records.Tx) error {
			tx.Then(func() { committed.Add(1) })
			seen, err := records.Value[uint32](tx, `SELECT COUNT(*) FROM workspaces`)
			return cmp.Or(err, tx.Exec(`INSERT INTO workspaces (id, body) VALUES ($1, $2)`, fmt.Sprint("w", seen), &corev1.Origin{Step: seen}), verdict)
		})
	}
	require.ErrorIs(w, write(w, assert.AnError), assert.AnError)
	together(w.processes(), func(_ int, w *world) {
		for range 5 {
			assert.NoError(w, write(w, nil))
		}
	})
	read := w.Records().Read(w.ctx)
	assert.EqualValues(w, 20, committed.Load())
	assert.Len(w, must(records.Values[string](read, `SELECT id FROM workspaces`))(w), 20)
	list, args := records.List([]string{"w0", "w19", "w20"}, "w")
	found := must(records.Messages[*corev1.Origin](read, `SELECT body FROM workspaces WHERE instr(id, $1) = 1 AND id IN `+list+` ORDER BY position`, args...))(w)
	assert.Equal(w, []uint32{0, 19}, each(found, (*corev1.Origin).GetStep))

	// The API passes enums, and files that are empty.
	require.NoError(w, w.Records().Write(w.ctx, func(tx records.Tx) error {
		return tx.Exec(`INSERT INTO files VALUES ('w0', 'path', $1, '', $2)`, corev1.Status_STATUS_FAIL, []byte{})
	}))
	assert.Equal(w, corev1.Status_STATUS_FAIL, must(records.Value[corev1.Status](read, `SELECT kind FROM files`))(w))
}
