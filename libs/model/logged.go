package model

import (
	"context"
	"log/slog"
)

type logged struct {
	Model
	log *slog.Logger
}

// Logged has each question and answer written to a log, at debug level. It returns nil for nil.
func Logged(m Model, log *slog.Logger) Model {
	if m == nil {
		return nil
	}
	return logged{m, log}
}

func (l logged) Complete(ctx context.Context, req Request) (Reply, error) {
	reply, err := l.Model.Complete(ctx, req)
	l.log.DebugContext(ctx, "model asked", "model", l.Name(), "question", req.SchemaName, "data", req.Data, "pictures", len(req.Pictures), "answer", reply.Text, "error", err)
	return reply, err
}
