package store

import (
	"context"
	"time"
)

// Lease takes or renews a lease, unless another holds it. It only says who should work: a holder that is
// paused may go on after it has lapsed, so writes need a guard of their own.
func (s *Store) Lease(ctx context.Context, name, holder string, life time.Duration) (held bool, err error) {
	result, err := s.prompt.ExecContext(ctx, `INSERT INTO leases (name, holder, expires_at) VALUES ($1, $2, `+s.now+` + $3)
		ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at WHERE leases.holder = $2 OR leases.expires_at < `+s.now,
		name, holder, life.Milliseconds())
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows == 1, err
}

// EndLeases deletes a holder's leases, and all that have lapsed.
func (s *Store) EndLeases(ctx context.Context, holder string) error {
	_, err := s.prompt.ExecContext(ctx, `DELETE FROM leases WHERE holder = $1 OR expires_at < `+s.now, holder)
	return err
}

// EndAllLeases is for a process that knows itself to be the only one to take any.
func (s *Store) EndAllLeases(ctx context.Context) error {
	_, err := s.prompt.ExecContext(ctx, `DELETE FROM leases`)
	return err
}

// A Holding is an execution that is running.
type Holding struct {
	ID        string
	Epoch     uint64
	Cancelled bool
}

// Holdings returns the executions that are on record as the owner's, and those of its queue whose owners have no lease.
func (s *Store) Holdings(ctx context.Context, owner Owner) (all []Holding, err error) {
	var h Holding
	err = scan(ctx, s.prompt, []any{&h.ID, &h.Epoch, &h.Cancelled}, func() error { all = append(all, h); return nil },
		`SELECT id, epoch, cancelled FROM executions WHERE queue = $1 AND status = `+running+`
		AND (owner = $2 OR owner NOT IN (SELECT name FROM leases WHERE expires_at >= `+s.now+`))`, owner.Queue, owner.ID)
	return all, err
}
