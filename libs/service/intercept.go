package service

import (
	"context"
	"log/slog"
	"runtime/debug"
	"time"

	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/rpc"
)

// defaultDeadline bounds a call whose caller set no deadline.
const defaultDeadline = 15 * time.Minute

// intercept wraps every call, direct or queued. It logs no request or
// response, since those hold users' text.
func (r Runtime) intercept(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (response any, err error) {
	if _, ok := ctx.Deadline(); !ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, defaultDeadline)
		defer cancel()
	}
	start := time.Now()
	defer func() {
		level := slog.LevelDebug
		attrs := []slog.Attr{slog.String("method", info.FullMethod), slog.Duration("took", time.Since(start))}
		if cause := recover(); cause != nil {
			level, err = slog.LevelError, status.Errorf(codes.Internal, "panic: %v", cause)
			attrs = append(attrs, slog.String("stack", string(debug.Stack())))
		}
		if err != nil {
			level, err = max(level, slog.LevelWarn), toStatus(err)
			attrs = append(attrs, slog.Any("error", err))
		}
		if origin := rpc.Origin(ctx); origin != nil {
			attrs = append(attrs, slog.String("execution", origin.GetExecutionId()),
				slog.Any("attempt", origin.GetAttempt()), slog.Any("step", origin.GetStep()))
		}
		if span := trace.SpanContextFromContext(ctx); span.HasTraceID() {
			attrs = append(attrs, slog.String("trace_id", span.TraceID().String()))
		}
		r.Log.LogAttrs(ctx, level, "call", attrs...)
	}()
	// What the spans around this one have beyond it is the cost of the transport.
	ctx, span := r.Tracing.Tracer("qamesh/service").Start(ctx, "handle")
	defer span.End()
	return handle(ctx, req)
}

// toStatus is the one place where errors get a gRPC code.
func toStatus(err error) error {
	if s, ok := status.FromError(err); ok {
		return s.Err()
	}
	if s := status.FromContextError(err); s.Code() != codes.Unknown {
		return s.Err()
	}
	return status.Error(codes.Internal, err.Error())
}
