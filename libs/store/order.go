package store

import (
	"context"
	"database/sql"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// addOrder records what a request waits for.
func addOrder(ctx context.Context, tx *sql.Tx, req *coordinatorv1.SubmitRequest) error {
	for statement, values := range map[string][]string{
		`INSERT INTO locks (execution_id, name) VALUES ($1, $2)`:                     req.GetFlow().GetLocks(),
		`INSERT INTO waits (execution_id, for_id, cleans_up) VALUES ($1, $2, FALSE)`: {req.GetSetupExecutionId()},
		`INSERT INTO waits (execution_id, for_id, cleans_up) VALUES ($1, $2, TRUE)`:  req.GetCleansUpAfter(),
	} {
		for _, value := range values {
			if value == "" {
				continue
			}
			if _, err := tx.ExecContext(ctx, statement+` ON CONFLICT DO NOTHING`, req.GetExecutionId(), value); err != nil {
				return err
			}
		}
	}
	return nil
}

// NeedsCleanUp reports whether any of those that an execution cleans up after has started.
// One that never did has no event but its verdict.
func (s *Store) NeedsCleanUp(ctx context.Context, id string) (needed bool, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM waits JOIN events ON events.execution_id = for_id WHERE waits.execution_id = $1 AND cleans_up AND sequence > 1)`, id).Scan(&needed)
	return needed, err
}

// FlowID names a flow by its file and its name.
type FlowID struct{ File, Name string }

// LastFailed returns the flows that did not pass in the last queue to have them.
func (s *Store) LastFailed(ctx context.Context, workspace string) (failed []FlowID, err error) {
	var id FlowID
	err = scan(ctx, s.db, []any{&id.File, &id.Name}, func() error { failed = append(failed, id); return nil },
		`SELECT file, name FROM executions AS ran WHERE workspace = $1 AND file <> '' AND status <> $2 AND NOT EXISTS
		(SELECT 1 FROM executions WHERE workspace = $1 AND file = ran.file AND name = ran.name AND position > ran.position AND queue <> ran.queue)
		ORDER BY position`, workspace, corev1.Status_STATUS_PASS.String())
	return failed, err
}
