package store

import (
	"context"
	"database/sql"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
)

// ended picks the execution $1, if it has.
const ended = ` FROM executions WHERE id = $1 AND status NOT IN (` + queued + `, ` + running + `)`

// Forget deletes those of the executions that have ended, and their part in their flows' history.
func (s *Store) Forget(ctx context.Context, ids []string) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		for _, id := range ids {
			for _, statement := range []string{
				`DELETE FROM runs WHERE position IN (SELECT position` + ended + `)`,
				`DELETE FROM spending WHERE (workspace, run) IN (SELECT workspace, batch` + ended + `)`,
				`DELETE` + ended,
			} {
				if _, err := tx.ExecContext(ctx, statement, id); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// ForgetSecrets takes out of those of the executions that have ended all that was sealed for a browser host.
func (s *Store) ForgetSecrets(ctx context.Context, ids []string) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		for _, id := range ids {
			found, err := messages[coordinatorv1.SubmitRequest](ctx, tx, `SELECT request`+ended, id)
			if err != nil {
				return err
			}
			for _, req := range found {
				req.Options, req.Renewal = nil, nil
				if err := insert(ctx, tx, `UPDATE executions SET request = $2 WHERE id = $1`, req, id); err != nil {
					return err
				}
				if _, err := tx.ExecContext(ctx, `DELETE FROM logins WHERE execution_id = $1`, id); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
