package store

import (
	"context"
	"database/sql"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// SaveLogin stores the sealed browser state that an execution ended with.
func (s *Store) SaveLogin(ctx context.Context, claim *Claim, state *corev1.Secret) error {
	return s.fenced(ctx, claim, func(tx *sql.Tx, id string) error {
		return insert(ctx, tx, `INSERT INTO logins (execution_id, state) VALUES ($1, $2) ON CONFLICT (execution_id) DO UPDATE SET state = excluded.state`, state, id)
	})
}

// Login returns the state that an execution saved. It returns ErrNotFound
// unless that execution is of the workspace, and passed.
func (s *Store) Login(ctx context.Context, workspace, id string) (*corev1.Secret, error) {
	return s.saved(ctx, workspace, id, true)
}

// Leftovers is Login for an execution that need not have passed.
func (s *Store) Leftovers(ctx context.Context, workspace, id string) (*corev1.Secret, error) {
	return s.saved(ctx, workspace, id, false)
}

func (s *Store) saved(ctx context.Context, workspace, id string, mustPass bool) (*corev1.Secret, error) {
	var states []*corev1.Secret
	err := s.transact(ctx, func(tx *sql.Tx) (err error) {
		states, err = messages[corev1.Secret](ctx, tx,
			`SELECT state FROM logins JOIN executions ON id = execution_id WHERE id = $1 AND workspace = $2 AND (status = $3 OR NOT $4)`,
			id, workspace, corev1.Status_STATUS_PASS.String(), mustPass)
		return err
	})
	if err != nil {
		return nil, err
	} else if len(states) == 0 {
		return nil, ErrNotFound
	}
	return states[0], nil
}

// ForgetLogins deletes the states that a queue's executions saved.
func (s *Store) ForgetLogins(ctx context.Context, queue string) error {
	_, err := s.db.ExecContext(ctx, `DELETE FROM logins WHERE execution_id IN (SELECT id FROM executions WHERE queue = $1)`, queue)
	return err
}
