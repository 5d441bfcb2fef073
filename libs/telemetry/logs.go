// Package telemetry is what a process tells its operators: logs, traces, metrics and readiness.
package telemetry

import (
	"context"
	"log/slog"

	"go.opentelemetry.io/otel/trace"

	"github.com/qamesh/qamesh/libs/rpc"
)

// Logs returns a logger that adds to each line the execution and the trace of its context.
func Logs(to slog.Handler) *slog.Logger { return slog.New(traced{to}) }

type traced struct{ slog.Handler }

func (t traced) Handle(ctx context.Context, line slog.Record) error {
	if origin := rpc.Origin(ctx); origin != nil {
		line.AddAttrs(slog.String("execution", origin.GetExecutionId()), slog.Any("attempt", origin.GetAttempt()), slog.Any("step", origin.GetStep()))
	}
	if span := trace.SpanContextFromContext(ctx); span.HasTraceID() && span.TraceID() != noTrace.TraceID() {
		line.AddAttrs(slog.String("trace_id", span.TraceID().String()))
	}
	return t.Handler.Handle(ctx, line)
}

func (t traced) WithAttrs(attrs []slog.Attr) slog.Handler { return traced{t.Handler.WithAttrs(attrs)} }

func (t traced) WithGroup(name string) slog.Handler { return traced{t.Handler.WithGroup(name)} }
