package service

import (
	"context"
	"log/slog"
	"path"
	"runtime/debug"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// defaultDeadline bounds a call whose caller set no deadline.
const defaultDeadline = 15 * time.Minute

// Metrics are shared by a process's services.
type Metrics struct {
	seconds *prometheus.HistogramVec
	errors  *prometheus.CounterVec
}

// NewMetrics registers them.
func NewMetrics(with prometheus.Registerer) *Metrics {
	return &Metrics{
		promauto.With(with).NewHistogramVec(prometheus.HistogramOpts{
			Name: "qamesh_stage_seconds", Help: "How long calls and tasks took to handle, waits on the page included.", Buckets: prometheus.ExponentialBuckets(0.001, 2.5, 13),
		}, []string{"service", "method"}),
		promauto.With(with).NewCounterVec(prometheus.CounterOpts{Name: "qamesh_stage_errors_total", Help: "Calls and tasks that failed. A step that fails is not one."}, []string{"service", "method", "code"}),
	}
}

func (m *Metrics) count(service, fullMethod string, took time.Duration, err error) {
	if m == nil {
		return
	}
	m.seconds.WithLabelValues(service, path.Base(fullMethod)).Observe(took.Seconds())
	if err != nil {
		m.errors.WithLabelValues(service, path.Base(fullMethod), status.Code(err).String()).Inc()
	}
}

func (r Runtime) interceptor(spec Spec) grpc.UnaryServerInterceptor {
	if spec.Intercept == nil {
		return r.intercept
	}
	return func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		return r.intercept(ctx, req, info, func(ctx context.Context, req any) (any, error) { return spec.Intercept(ctx, req, info, handle) })
	}
}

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
		r.Metrics.count(r.Name, info.FullMethod, time.Since(start), err)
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
