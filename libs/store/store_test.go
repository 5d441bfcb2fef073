package store

import (
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

func openAt(t *testing.T, dir string) *Store {
	s, err := OpenSQLite(t.Context(), filepath.Join(dir, "a b?#%.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func enqueue(t *testing.T, s *Store, queue, id, name string) {
	require.NoError(t, s.Enqueue(t.Context(), queue, &coordinatorv1.SubmitRequest{ExecutionId: id, Flow: &corev1.Flow{Name: name}}, ""))
}

func TestARepeatedRequestRunsOnceAndOnlyInItsQueue(t *testing.T) {
	s := openAt(t, t.TempDir())
	enqueue(t, s, "theirs", "0", "other")
	enqueue(t, s, "ours", "1", "first")
	enqueue(t, s, "ours", "1", "repeat")
	claim, err := s.ClaimNext(t.Context(), "ours")
	require.NoError(t, err)
	assert.Equal(t, "first", claim.Request.GetFlow().GetName())
	_, err = s.ClaimNext(t.Context(), "ours")
	assert.ErrorIs(t, err, ErrNotFound)
	_, err = s.Execution(t.Context(), "unknown")
	assert.ErrorIs(t, err, ErrNotFound)
}

func TestTwoConnectionsNeverClaimTheSameExecution(t *testing.T) {
	dir := t.TempDir()
	stores := []*Store{openAt(t, dir), openAt(t, dir)}
	var want []string
	for i := range 50 {
		want = append(want, strconv.Itoa(i))
		enqueue(t, stores[0], "q", want[i], "")
	}
	got := make([][]string, len(stores))
	var claiming sync.WaitGroup
	for i, s := range stores {
		claiming.Go(func() {
			for {
				claim, err := s.ClaimNext(t.Context(), "q")
				if err != nil {
					assert.ErrorIs(t, err, ErrNotFound)
					return
				}
				got[i] = append(got[i], claim.Request.GetExecutionId())
			}
		})
	}
	claiming.Wait()
	assert.ElementsMatch(t, want, append(got[0], got[1]...))
}

func TestAbandonedWorkIsAnErrorAndItsOwnerCanWriteNoMore(t *testing.T) {
	ctx, s := t.Context(), openAt(t, t.TempDir())
	enqueue(t, s, "dead", "running", "")
	enqueue(t, s, "dead", "waiting", "")
	enqueue(t, s, "alive", "other", "")
	claim, err := s.ClaimNext(ctx, "dead")
	require.NoError(t, err)
	_, err = s.EndAttempt(ctx, claim, &corev1.Attempt{Number: 1, Outcome: outcome.Fail("no")}, false)
	require.NoError(t, err)
	step := &coordinatorv1.Event{Attempt: 2, Kind: &coordinatorv1.Event_StepFinished{StepFinished: &corev1.StepResult{Index: 1, Outcome: outcome.Pass("")}}}
	require.NoError(t, s.RecordEvent(ctx, claim, step))
	assert.EqualValues(t, 2, step.GetSequence())

	require.NoError(t, s.Abandon(ctx, "dead", outcome.Error("gone")))

	for id, want := range map[string]corev1.Status{"running": corev1.Status_STATUS_ERROR, "waiting": corev1.Status_STATUS_ERROR, "other": corev1.Status_STATUS_QUEUED} {
		execution, err := s.Execution(ctx, id)
		require.NoError(t, err)
		assert.Equal(t, want, execution.GetStatus(), id)
	}
	execution, err := s.Execution(ctx, "running")
	require.NoError(t, err)
	require.Len(t, execution.GetAttempts(), 2)
	assert.Len(t, execution.GetAttempts()[1].GetSteps(), 1)
	assert.EqualValues(t, 2, execution.GetAttempts()[1].GetFailedStep())

	assert.ErrorIs(t, s.RecordAction(ctx, claim, &corev1.ActionId{Attempt: 2, Sequence: 1}, &corev1.Gesture{}), ErrSuperseded)
	_, err = s.EndAttempt(ctx, claim, &corev1.Attempt{Number: 3, Outcome: outcome.Pass("")}, true)
	assert.ErrorIs(t, err, ErrSuperseded)
}

func TestADatabaseFromANewerVersionIsRefused(t *testing.T) {
	dir := t.TempDir()
	_, err := openAt(t, dir).db.ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
	require.NoError(t, err)
	_, err = OpenSQLite(t.Context(), filepath.Join(dir, "a b?#%.db"))
	assert.ErrorContains(t, err, "a newer qamesh wrote this database")
}

func TestAFlowWaitsForItsLoginAndGetsOnlyAPassedOnesState(t *testing.T) {
	s, ctx := openAt(t, t.TempDir()), t.Context()
	for _, req := range []*coordinatorv1.SubmitRequest{{ExecutionId: "login"}, {ExecutionId: "member", LoginExecutionId: "login"}, {ExecutionId: "guest"}} {
		req.Workspace = "ours"
		require.NoError(t, s.Enqueue(ctx, "q", req, ""))
	}
	next := func(want string) *Claim {
		claim, err := s.ClaimNext(ctx, "q")
		require.NoError(t, err)
		require.Equal(t, want, claim.Request.GetExecutionId())
		return claim
	}
	lacks := func(workspace string) {
		_, err := s.Login(ctx, workspace, "login")
		assert.ErrorIs(t, err, ErrNotFound)
	}
	login := next("login")
	next("guest")
	require.NoError(t, s.SaveLogin(ctx, login, &corev1.Secret{Sealed: []byte("state")}))
	lacks("ours")
	_, err := s.EndAttempt(ctx, login, &corev1.Attempt{Number: 1, Outcome: outcome.Pass("")}, true)
	require.NoError(t, err)
	next("member")
	state, err := s.Login(ctx, "ours", "login")
	require.NoError(t, err)
	assert.Equal(t, "state", string(state.GetSealed()))
	lacks("theirs")
	require.NoError(t, s.ForgetLogins(ctx, "q"))
	lacks("ours")
}

func TestALockHoldsAcrossProcessesWithinAWorkspace(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	ours, theirs := openAt(t, dir), openAt(t, dir)
	add := func(queue, id, workspace string, locks ...string) {
		require.NoError(t, ours.Enqueue(ctx, queue, &coordinatorv1.SubmitRequest{ExecutionId: id, Workspace: workspace, Flow: &corev1.Flow{Locks: locks}}, ""))
	}
	next := func(want string) {
		claim, err := theirs.ClaimNext(ctx, "theirs")
		require.NoError(t, err)
		require.Equal(t, want, claim.Request.GetExecutionId())
	}
	add("ours", "holder", "a", "ann")
	add("theirs", "waiter", "a", "bob", "ann")
	add("theirs", "elsewhere", "b", "ann")
	holder, err := ours.ClaimNext(ctx, "ours")
	require.NoError(t, err)
	next("elsewhere")
	_, err = theirs.ClaimNext(ctx, "theirs")
	require.ErrorIs(t, err, ErrNotFound)
	_, err = ours.EndAttempt(ctx, holder, &corev1.Attempt{Number: 1, Outcome: outcome.Fail("")}, true)
	require.NoError(t, err)
	next("waiter")
}
