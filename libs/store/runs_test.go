package store

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
)

func TestHistoryKeepsTheLatestRunsAndTheLastPass(t *testing.T) {
	s, id := openAt(t, t.TempDir()), 0
	record := func(workspace, site string, run *rcav1.Run) *corev1.History {
		id++
		require.NoError(t, s.Enqueue(t.Context(), "q", &coordinatorv1.SubmitRequest{ExecutionId: strconv.Itoa(id), Workspace: workspace}, ""))
		claim, err := s.ClaimNext(t.Context(), "q")
		require.NoError(t, err)
		history, err := s.RecordRun(t.Context(), claim, site, run)
		require.NoError(t, err)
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
	assert.Equal(t, []uint32{historyLength, 1}, []uint32{history.GetRuns(), history.GetFlaky()})

	own, others, err := s.Runs(t.Context(), "w", "a", "shop")
	require.NoError(t, err)
	require.Len(t, own, historyLength+1)
	assert.True(t, own[0].GetFlaky())
	assert.True(t, own[historyLength].GetPassed())
	require.Len(t, others, 1)
	assert.Equal(t, "neighbour", others[0].GetFlow())
}
