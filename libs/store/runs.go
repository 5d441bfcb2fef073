package store

import (
	"context"
	"database/sql"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
)

// historyLength is how many of a flow's executions make up its history. Its
// last pass is kept as well, however old.
const historyLength = 20

const latestRuns = `SELECT position FROM runs WHERE workspace = $1 AND flow = $2 ORDER BY position DESC LIMIT $3`

// RecordRun adds an execution to its flow's history, and returns that history's counts.
func (s *Store) RecordRun(ctx context.Context, claim *Claim, site string, run *rcav1.Run) (*corev1.History, error) {
	workspace, history := claim.Request.GetWorkspace(), &corev1.History{}
	err := s.fenced(ctx, claim, func(tx *sql.Tx, id string) error {
		err := insert(ctx, tx, `INSERT INTO runs (position, workspace, flow, site, passed, flaky, run)
			VALUES ((SELECT position FROM executions WHERE id = $1), $2, $3, $4, $5, $6, $7)
			ON CONFLICT (position) DO UPDATE SET passed = excluded.passed, flaky = excluded.flaky, run = excluded.run`,
			run, id, workspace, run.GetFlow(), site, run.GetPassed(), run.GetFlaky())
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `DELETE FROM runs WHERE workspace = $1 AND flow = $2 AND position NOT IN (`+latestRuns+`)
			AND position <> (SELECT COALESCE(MAX(position), 0) FROM runs WHERE workspace = $1 AND flow = $2 AND passed)`,
			workspace, run.GetFlow(), historyLength)
		if err != nil {
			return err
		}
		return tx.QueryRowContext(ctx, `SELECT COUNT(*), COUNT(*) FILTER (WHERE flaky) FROM runs WHERE position IN (`+latestRuns+`)`,
			workspace, run.GetFlow(), historyLength).Scan(&history.Runs, &history.Flaky)
	})
	return history, err
}

// Runs returns a flow's history, newest first.
func (s *Store) Runs(ctx context.Context, workspace, flow string) ([]*rcav1.Run, error) {
	return messages[rcav1.Run](ctx, s.db, `SELECT run FROM runs WHERE workspace = $1 AND flow = $2 ORDER BY position DESC`, workspace, flow)
}

// Neighbours returns the last passes of the latest other flows on a site, newest first.
func (s *Store) Neighbours(ctx context.Context, workspace, flow, site string) ([]*rcav1.Run, error) {
	const most = 30
	return messages[rcav1.Run](ctx, s.db, `SELECT run FROM runs WHERE position IN
		(SELECT MAX(position) FROM runs WHERE workspace = $1 AND site = $2 AND passed AND flow <> $3 GROUP BY flow)
		ORDER BY position DESC LIMIT $4`, workspace, site, flow, most)
}
