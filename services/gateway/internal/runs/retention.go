package runs

import (
	"cmp"
	"context"
	"path"
	"time"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/accounts"
)

// Tidy has the retention applied now. Otherwise that is at the start, and once an hour.
func (s *Service) Tidy() { s.tidy.Ring() }

func (s *Service) keepRetention(ctx context.Context) error {
	for {
		all, err := accounts.Workspaces(s.DB.Read(ctx))
		s.warn(ctx, "workspaces not read", err)
		for _, w := range all {
			s.warn(ctx, "old executions not deleted", s.deleteOld(ctx, w))
		}
		select {
		case <-s.tidy:
		case <-time.After(time.Hour):
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *Service) deleteOld(ctx context.Context, w *gatewayv1.Workspace) error {
	old, err := records.Values[string](s.DB.Read(ctx), `SELECT id FROM batches WHERE workspace = $1 AND ended_at < $2`,
		w.GetId(), time.Now().AddDate(0, 0, -int(w.GetRetentionDays())).UnixMilli())
	if len(old) == 0 {
		return err
	}
	for _, id := range old {
		if err := s.delete(ctx, w.GetId(), id); err != nil {
			return err
		}
	}
	return s.Compact(ctx)
}

// delete removes the row last, since that is how the rest is found again after an interruption.
func (s *Service) delete(ctx context.Context, workspace, id string) error {
	flows, err := records.Values[string](s.DB.Read(ctx), `SELECT id FROM results WHERE batch_id = $1`, id)
	for _, folder := range append(flows, id) {
		err = cmp.Or(err, s.Evidence.Remove(ctx, path.Join(workspace, folder)))
	}
	if err = cmp.Or(err, s.forget(ctx, id, false)); err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx records.Tx) error {
		return cmp.Or(s.Vault.Drop(tx, id), tx.Exec(`DELETE FROM batches WHERE id = $1`, id))
	})
}
