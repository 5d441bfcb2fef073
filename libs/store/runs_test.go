package store

import (
	"crypto/rand"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
)

func historyIsBounded(w *world) {
	record := func(workspace, site string, run *rcav1.Run) (history *corev1.History) {
		claim := w.start(&request{ExecutionId: rand.Text(), Workspace: workspace})
		for range 2 { // A successor may record a run again.
			history = must(w.RecordRun(w.ctx, claim, site, run))(w)
		}
		return history
	}
	record("w", "shop", &rcav1.Run{Flow: "a", Passed: true, Flaky: true})
	record("w", "shop", &rcav1.Run{Flow: "neighbour", Passed: true})
	record("w", "shop", &rcav1.Run{Flow: "failing"})
	record("w", "blog", &rcav1.Run{Flow: "elsewhere", Passed: true})
	record("theirs", "shop", &rcav1.Run{Flow: "a", Passed: true})
	record("theirs", "shop", &rcav1.Run{Flow: "b", Passed: true})
	for range historyLength + 2 {
		record("w", "shop", &rcav1.Run{Flow: "a"})
	}
	history := record("w", "shop", &rcav1.Run{Flow: "a", Flaky: true})
	assert.Equal(w, []uint32{historyLength, 1}, []uint32{history.GetRuns(), history.GetFlaky()})

	own := must(w.Runs(w.ctx, "w", "a"))(w)
	require.Len(w, own, historyLength+1)
	assert.True(w, own[0].GetFlaky())
	assert.True(w, own[historyLength].GetPassed())
	assert.Equal(w, []string{"neighbour"}, each(must(w.Neighbours(w.ctx, "w", "a", "shop"))(w), (*rcav1.Run).GetFlow))
}
