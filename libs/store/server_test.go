package store

import (
	"database/sql"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

func TestRecoveryRepeatsNoActionUnasked(t *testing.T) {
	s, ctx := openAt(t, t.TempDir()), t.Context()
	for _, each := range []struct {
		id      string
		acted   bool
		retries uint32
	}{{"idle", false, 0}, {"acted", true, 0}, {"retried", true, 1}} {
		require.NoError(t, s.Enqueue(ctx, "q", &coordinatorv1.SubmitRequest{ExecutionId: each.id, Options: &corev1.RunOptions{Retries: each.retries}}, ""))
		claim, err := s.ClaimNext(ctx, "q")
		require.NoError(t, err)
		if each.acted {
			require.NoError(t, s.RecordAction(ctx, claim, &corev1.ActionId{Attempt: 1, Sequence: 1}, &corev1.Step{}))
		}
	}
	for range 2 {
		require.NoError(t, s.Recover(ctx, "q", outcome.Error("Lost.")))
	}
	again := map[string]uint32{}
	for claim, err := s.ClaimNext(ctx, "q"); err == nil; claim, err = s.ClaimNext(ctx, "q") {
		again[claim.Request.GetExecutionId()] = claim.Attempts
	}
	assert.Equal(t, map[string]uint32{"idle": 0, "retried": 1}, again)
	ended, err := s.Execution(ctx, "acted")
	require.NoError(t, err)
	assert.Equal(t, corev1.Status_STATUS_ERROR, ended.GetStatus())
}

func TestMemoriesFromBeforeBranchesHoldOnEach(t *testing.T) {
	path, ctx := filepath.Join(t.TempDir(), "db"), t.Context()
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	files, err := fs.Sub(migrations, "migrations")
	require.NoError(t, err)
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	require.NoError(t, err)
	_, err = provider.UpTo(ctx, 6)
	require.NoError(t, err)
	key := &corev1.MemoryKey{Flow: "f", Step: "s"}
	old, err := proto.Marshal(&corev1.Memory{Key: key, File: "old"})
	require.NoError(t, err)
	_, err = db.Exec(`INSERT INTO memories VALUES ('w', 'f', 's', 0, $1)`, old)
	require.NoError(t, err)
	require.NoError(t, db.Close())

	s, err := OpenSQLite(ctx, path)
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, s.ChangeMemories(ctx, Scope{Workspace: "w", Branch: "b"}, MemoryChange{key, func(m *corev1.Memory) error {
		m.File += ", changed"
		return nil
	}}))
	for scope, want := range map[Scope][]string{
		{"w", "", ""}: {"old"}, {"w", "", "b"}: {"old, changed"}, {"w", "", "c"}: {"old"}, {"w", "Pixel 7", "b"}: nil, {"other", "", ""}: nil,
	} {
		found, err := s.MemoriesAfter(ctx, scope, nil, 10)
		require.NoError(t, err)
		var got []string
		for _, m := range found {
			got = append(got, m.GetFile())
		}
		assert.Equal(t, want, got, scope)
	}
}
