package store

import (
	"crypto/rand"
	"strconv"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	"github.com/qamesh/qamesh/libs/records"
)

func anyTextIsTaken(w *world) {
	var huge string // Random, or PostgreSQL would compress it to fit an index.
	for len(huge) < 20_000 {
		huge += rand.Text()
	}
	for i, text := range []string{"a\x00b", `'"\u0000 $1 %`, huge} {
		flow, id := &corev1.Flow{Name: text, File: text, Locks: []string{text}}, strconv.Itoa(i)
		claim := w.start(&request{ExecutionId: id, Flow: flow})
		require.NoError(w, w.RecordEvent(w.ctx, claim, stepPassed()))
		assert.Equal(w, text, must(w.Execution(w.ctx, id))(w).GetFlow().GetName())
		w.add(&request{ExecutionId: "locked out " + id, Flow: flow})
		w.ready()
		must(w.RecordRun(w.ctx, claim, text, &rcav1.Run{Flow: text, Passed: true}))(w)
		assert.Equal(w, []string{text}, each(must(w.Runs(w.ctx, "", text))(w), (*rcav1.Run).GetFlow))
		assert.Len(w, must(w.Neighbours(w.ctx, "", "other", text))(w), 1)
		require.NoError(w, w.ChangeMemories(w.ctx, Scope{}, note(text, text, "1"), note(text, text, "2")))
		assert.Equal(w, []string{"12"}, w.notes(Scope{}, text))
	}
	assert.Empty(w, must(w.Runs(w.ctx, "", "a"))(w), "a NUL does not end the text")

	// No message can hold invalid UTF-8, but other arguments can.
	for _, text := range []string{"a\x00b", "c\xffd"} {
		require.NoError(w, w.Enqueue(w.ctx, text, &request{ExecutionId: rand.Text()}, text))
		assert.Len(w, must(w.ClaimNext(w.ctx, Owner{text, text}, forAll(map[string]int{text: 1}), 1))(w), 1)
		require.NoError(w, w.Spend(w.ctx, text, text, 7))
		assert.EqualValues(w, 7, must(w.Spent(w.ctx, text, text))(w))
		assert.ErrorIs(w, errorOf(w.Execution(w.ctx, text)), ErrNotFound)
		assert.Empty(w, must(w.MarkCancelled(w.ctx, []string{text}))(w))
		assert.Len(w, must(w.EventsAfter(w.ctx, map[string]uint64{text: 0, "0": 0}, 10))(w), 1)
		require.NoError(w, w.Records().Write(w.ctx, func(tx records.Tx) error {
			return tx.Exec(`INSERT INTO secrets VALUES ($1, $1, '', $2)`, text, []byte(text))
		}))
		assert.Equal(w, []byte(text), must(records.Value[[]byte](w.Records().Read(w.ctx), `SELECT sealed FROM secrets WHERE name = $1`, text))(w))
	}
}
