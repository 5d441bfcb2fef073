package store

import (
	"database/sql"
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

func newerIsRefused(w *world) {
	must(w.db.ExecContext(w.ctx, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`))(w)
	_, err := w.open()
	assert.ErrorIs(w, err, ErrTooNew)
	assert.False(w, IsOutage(err))
}

func TestEightProcessesMigratePostgresAtOnce(t *testing.T) {
	t.Parallel()
	open := postgresAt(t, newDatabase(t))
	var starting sync.WaitGroup
	for i := range 8 {
		starting.Go(func() {
			if s, err := open(); assert.NoError(t, err) {
				assert.NoError(t, errors.Join(s.Enqueue(t.Context(), "q", &request{ExecutionId: strconv.Itoa(i)}, ""), s.Close()))
			}
		})
	}
	starting.Wait()
	w := newWorld(t, open)
	assert.Len(t, w.dump("executions"), 8)
	assert.Len(t, w.dump("clock"), 1)
}

// oldSQLite returns a file at an earlier version, once fill has run on it.
func oldSQLite(t *testing.T, version int64, fill func(*world)) *world {
	path := filepath.Join(t.TempDir(), "db")
	db := must(sql.Open("sqlite", path+"?_pragma=synchronous(OFF)"))(t)
	provider := must(goose.NewProvider(goose.DialectSQLite3, db, must(fs.Sub(migrations, "migrations/sqlite"))(t)))(t)
	must(provider.UpTo(t.Context(), version))(t)
	fill(&world{T: t, Store: &Store{db: db}, ctx: t.Context()})
	require.NoError(t, db.Close())
	return newWorld(t, sqliteAt(t, path))
}

func TestMemoriesFromBeforeBranchesHoldOnEach(t *testing.T) {
	t.Parallel()
	w := oldSQLite(t, 6, func(w *world) {
		old := must(proto.Marshal(&corev1.Memory{Key: &corev1.MemoryKey{Flow: "f", Step: "s"}, File: "old"}))(w)
		must(w.db.Exec(`INSERT INTO memories VALUES ('w', 'f', 's', 0, $1)`, old))(w)
	})
	for scope, want := range map[Scope][]string{{"w", "", ""}: {"old"}, {"w", "", "b"}: {"old"}, {"w", "Pixel 7", "b"}: nil, {"other", "", ""}: nil} {
		assert.Equal(t, want, w.notes(scope, "f"), scope)
	}
}

func TestSQLiteFromBeforeClustersOpensWhole(t *testing.T) {
	t.Parallel()
	kept := []string{"attempts", "actions", "events", "locks", "workspaces", "(SELECT position, result_id, batch_id, workspace, stage, heard, request FROM pending)", "(SELECT id, status, body FROM batches)", "(SELECT id, status, epoch, request FROM executions)"}
	var before []string
	w := oldSQLite(t, 8, func(w *world) {
		for id, status := range map[string]string{"waiting": "STATUS_QUEUED", "running": "STATUS_RUNNING", "ended": "STATUS_PASS"} {
			must(w.db.Exec(`INSERT INTO executions (id, workspace, queue, name, status, epoch, traceparent, created_at, request) VALUES ($1, 'w', 'q', '', $2, 1, '', 0, $3)`,
				id, status, must(proto.Marshal(&request{ExecutionId: id}))(w)))(w)
		}
		must(w.db.Exec(`INSERT INTO attempts VALUES ('ended', 1, x''); INSERT INTO actions VALUES ('running', 1, 1, x''); INSERT INTO events VALUES ('running', 1, x'');
			INSERT INTO locks VALUES ('running', 'lock'); INSERT INTO workspaces VALUES (1, 'w', 'body');
			INSERT INTO batches VALUES (1, 'b', 'w', 'r', '', 1, '', '', '', '', '', '', '', '', 0, NULL, NULL, FALSE, 'body');
			INSERT INTO pending VALUES (1, 'waiting', 'b', 'w', 'sent', 0, NULL)`))(w)
		before = w.dump(kept...)
	})
	assert.Equal(t, before, w.dump(kept...))
	orphans := must(w.Holdings(w.ctx, ann))(t)
	require.Equal(t, []Holding{{ID: "running", Epoch: 1}}, orphans)
	claim := must(w.ClaimRunning(w.ctx, ann, orphans[0]))(t)
	_, acted, err := w.Unfinished(w.ctx, claim)
	require.NoError(t, err)
	assert.True(t, acted)
	w.end(claim, outcome.Error("Lost."))
	w.ready("waiting")
	assert.NoError(t, errorOf(w.Stamp(w.ctx)))
}
