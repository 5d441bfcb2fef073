package store

import "context"

// Spend adds to the tokens that a run's executions have used between them.
func (s *Store) Spend(ctx context.Context, workspace, run string, tokens uint64) error {
	_, err := s.db.ExecContext(ctx, `INSERT INTO spending (workspace, run, tokens) VALUES ($1, $2, $3)
		ON CONFLICT (workspace, run) DO UPDATE SET tokens = spending.tokens + excluded.tokens`, workspace, run, int64(min(tokens, 1<<40)))
	return err
}

// Spent returns that sum.
func (s *Store) Spent(ctx context.Context, workspace, run string) (tokens uint64, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT COALESCE(MAX(tokens), 0) FROM spending WHERE workspace = $1 AND run = $2`, workspace, run).Scan(&tokens)
	return tokens, err
}
