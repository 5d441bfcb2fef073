// Package service is the runtime that every service shares. It serves one gRPC
// handler both directly and from a JetStream queue, through the same
// interceptors, and adds health, reflection, logs, traces and a graceful stop.
package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/bus"
	clusterv1 "github.com/qamesh/qamesh/libs/gen/qamesh/cluster/v1"
	"github.com/qamesh/qamesh/libs/rpc"
)

// streamWorkers keep their grown stacks from call to call. A call that finds none free gets a goroutine of its own.
const streamWorkers = 4

// Spec is what is particular to one service.
type Spec struct {
	// Desc is nil for a service that no other calls.
	Desc *grpc.ServiceDesc
	// Handler implements Desc.
	Handler any
	// Queue feeds Handler from JetStream; nil if it takes direct calls only.
	Queue bus.Queue
	// Loop is the service's own work, if any. Its context ends after the last
	// call has been answered.
	Loop func(context.Context) error
	// Intercept wraps each call to Handler; may be nil.
	Intercept grpc.UnaryServerInterceptor
	// Drain, if set, is called once the service is stopping, while it still answers. It returns when its work is done or its context ends.
	Drain func(context.Context)
	// Ready, if set, says why the service cannot work; nil if it can.
	Ready func() error
	// Describe, if set, fills in what the service says of itself to the others.
	Describe func(*clusterv1.Replica)
}

// Runtime is what is the same for every service.
type Runtime struct {
	Name    string
	Log     *slog.Logger
	Tracing trace.TracerProvider
	// Metrics may be nil.
	Metrics *Metrics
	// Grace is how long work in hand may take once the service is stopping.
	Grace time.Duration
}

// Run serves spec on listener until ctx ends or a part of it fails. To stop, it
// reports itself unhealthy, takes no new work, gives what it holds until Grace
// to finish, and hands back the rest. No goroutine of its own outlives it.
func (r Runtime) Run(ctx context.Context, port rpc.Port, spec Spec) error {
	server := grpc.NewServer(append(slices.Clip(port.Options),
		grpc.StatsHandler(otelgrpc.NewServerHandler(rpc.Tracing(r.Tracing)...)),
		grpc.UnaryInterceptor(r.interceptor(spec)),
		grpc.MaxRecvMsgSize(rpc.MaxMessage),
		grpc.NumStreamWorkers(streamWorkers),
		grpc.WaitForHandlers(true))...)
	healthy := health.NewServer()
	if spec.Desc != nil {
		server.RegisterService(spec.Desc, spec.Handler)
		healthy.SetServingStatus(spec.Desc.ServiceName, grpc_health_v1.HealthCheckResponse_SERVING)
	}
	grpc_health_v1.RegisterHealthServer(server, healthy)
	reflection.Register(server)

	parts, accept := errgroup.WithContext(ctx)
	work, cancelWork := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelWork()
	drained := make(chan struct{})

	parts.Go(func() error {
		if err := server.Serve(port); err != nil && !errors.Is(err, grpc.ErrServerStopped) {
			return fmt.Errorf("serve gRPC: %w", err)
		}
		return nil
	})
	parts.Go(func() error {
		defer close(drained)
		if spec.Queue == nil {
			return nil
		}
		return spec.Queue(accept, work, r.dispatcher(spec))
	})
	if spec.Loop != nil {
		parts.Go(func() error { return spec.Loop(work) })
	}
	parts.Go(func() error {
		<-accept.Done()
		healthy.Shutdown()
		force := time.AfterFunc(r.Grace, func() {
			cancelWork()
			server.Stop()
		})
		defer force.Stop()
		if spec.Drain != nil {
			spec.Drain(work)
		}
		server.GracefulStop()
		<-drained
		cancelWork()
		return nil
	})
	return parts.Wait()
}

// dispatcher reaches the handler through its generated method table, as the
// gRPC server does.
func (r Runtime) dispatcher(spec Spec) bus.Dispatch {
	methods, intercept := map[string]grpc.MethodHandler{}, r.interceptor(spec)
	for _, method := range spec.Desc.Methods {
		methods["/"+spec.Desc.ServiceName+"/"+method.MethodName] = method.Handler
	}
	return func(ctx context.Context, method string, request []byte) ([]byte, error) {
		handle := methods[method]
		if handle == nil {
			return nil, status.Errorf(codes.InvalidArgument, "%s has no method %q", spec.Desc.ServiceName, method)
		}
		decode := func(into any) error {
			if err := proto.Unmarshal(request, into.(proto.Message)); err != nil {
				return status.Errorf(codes.InvalidArgument, "decode the request: %v", err)
			}
			return nil
		}
		response, err := handle(spec.Handler, ctx, decode, intercept)
		if err != nil {
			return nil, err
		}
		return proto.Marshal(response.(proto.Message))
	}
}
