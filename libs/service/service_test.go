package service

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/bus"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	interpretationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/interpretation/v1"
	"github.com/qamesh/qamesh/libs/rpc"
	"github.com/qamesh/qamesh/libs/telemetry"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var desc = &interpretationv1.InterpretationService_ServiceDesc

// agent is a service whose one method is a function of the request's first step.
type agent struct {
	interpretationv1.UnimplementedInterpretationServiceServer
	handle func(ctx context.Context, step string) error
}

func (a agent) Interpret(ctx context.Context, req *interpretationv1.InterpretRequest) (*interpretationv1.InterpretResponse, error) {
	return &interpretationv1.InterpretResponse{Steps: []*interpretationv1.Reading{{}}}, a.handle(ctx, req.GetSteps()[0])
}

type world struct {
	*testing.T
	server  *bus.Embedded
	bus     *bus.Bus
	network *rpc.Memory
	tracing trace.TracerProvider
	logs    bytes.Buffer
	log     *slog.Logger
	ackWait time.Duration
	metrics *Metrics
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{T: t, tracing: sdktrace.NewTracerProvider(), ackWait: time.Minute}
	w.log = telemetry.Logs(slog.NewJSONHandler(&w.logs, &slog.HandlerOptions{Level: slog.LevelDebug}))
	var err error
	w.server, err = bus.Embed(t.TempDir(), nil)
	require.NoError(t, err)
	w.network = rpc.NewMemory(w.tracing)
	t.Cleanup(func() { assert.NoError(t, errors.Join(w.network.Close(), w.server.Close())) })
	w.bus, _ = w.connect()
	require.NoError(t, w.bus.Prepare(t.Context()))
	return w
}

func (w *world) connect() (b *bus.Bus, cut func()) {
	conn, err := w.server.Dial()
	require.NoError(w, err)
	w.Cleanup(conn.Close)
	b, err = bus.New(conn, bus.Config{Log: w.log, Tracing: w.tracing, AckWait: w.ackWait})
	require.NoError(w, err)
	return b, conn.Close
}

// replica runs the agent with one slot on its own connection. stop waits for it.
func (w *world) replica(address string, grace time.Duration, handle func(context.Context, string) error) (stop, cut func()) {
	b, cut := w.connect()
	return w.run(address, grace, Spec{Desc: desc, Handler: agent{handle: handle}, Queue: b.Tasks("agent", 1)}), cut
}

func (w *world) run(address string, grace time.Duration, spec Spec) (stop func()) {
	port, err := w.network.Listen(address)
	require.NoError(w, err)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = Runtime{Name: "agent", Log: w.log, Tracing: w.tracing, Metrics: w.metrics, Grace: grace}.Run(ctx, port, spec)
	}()
	stop = func() {
		cancel()
		<-done
	}
	w.Cleanup(stop)
	return stop
}

func (w *world) direct(address string) grpc.ClientConnInterface {
	conn, err := w.network.Dial(address)
	require.NoError(w, err)
	return conn
}

func ask(ctx context.Context, conn grpc.ClientConnInterface, step string) error {
	ctx, cancel := context.WithTimeout(ctx, defaultDeadline/3)
	defer cancel()
	response, err := interpretationv1.NewInterpretationServiceClient(conn).Interpret(ctx, &interpretationv1.InterpretRequest{Steps: []string{step}})
	if err == nil && len(response.GetSteps()) != 1 {
		return errors.New("the response was lost")
	}
	return err
}

func (w *world) askLater(step string) <-chan error {
	answer := make(chan error, 1)
	go func() { answer <- ask(w.Context(), w.bus.Agent("agent"), step) }()
	return answer
}

func TestACallAndATaskReachTheHandlerAlike(t *testing.T) {
	w := newWorld(t)
	registry := prometheus.NewRegistry()
	w.metrics = NewMetrics(registry)
	contexts := make(chan context.Context, 1)
	stop, _ := w.replica("a", 0, func(ctx context.Context, step string) error {
		switch step {
		case "panic":
			panic("oh")
		case "refuse":
			return status.Error(codes.NotFound, "no such thing")
		case "break":
			return errors.New("broken")
		}
		contexts <- ctx
		return nil
	})
	ctx, span := w.tracing.Tracer("test").Start(rpc.WithOrigin(t.Context(), &corev1.Origin{ExecutionId: "e1", Attempt: 2, Step: 3}), "test")
	for way, conn := range map[string]grpc.ClientConnInterface{"gRPC": w.direct("a"), "JetStream": w.bus.Agent("agent")} {
		require.NoError(t, ask(ctx, conn, "private words"), way)
		seen := <-contexts
		assert.Equal(t, span.SpanContext().TraceID(), trace.SpanContextFromContext(seen).TraceID(), way)
		assert.EqualValues(t, 3, rpc.Origin(seen).GetStep(), way)
		deadline, _ := seen.Deadline()
		assert.Less(t, time.Until(deadline), defaultDeadline/2, "%s: the deadline is the caller's", way)
		for step, want := range map[string]codes.Code{"panic": codes.Internal, "refuse": codes.NotFound, "break": codes.Internal} {
			assert.Equal(t, want, status.Code(ask(ctx, conn, step)), way, step)
		}
	}
	stop()
	assert.Equal(t, 8, bytes.Count(w.logs.Bytes(), []byte(`"execution":"e1","attempt":2,"step":3,"trace_id":"`+span.SpanContext().TraceID().String())))
	assert.NotContains(t, w.logs.String(), "private words")
	families, err := registry.Gather()
	require.NoError(t, err)
	counts := map[string]float64{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			counts[family.GetName()] += metric.GetCounter().GetValue() + float64(metric.GetHistogram().GetSampleCount())
		}
	}
	assert.Equal(t, map[string]float64{"qamesh_stage_seconds": 8, "qamesh_stage_errors_total": 6}, counts)
}

func TestATaskOutlivesItsReplica(t *testing.T) {
	for _, how := range []string{"stopped", "cut off"} {
		t.Run(how, func(t *testing.T) {
			w := newWorld(t)
			w.ackWait = 500 * time.Millisecond
			taken := make(chan struct{}, 100)
			stop, cut := w.replica("a", 0, func(ctx context.Context, _ string) error {
				taken <- struct{}{}
				<-ctx.Done()
				return ctx.Err()
			})
			answer := w.askLater("x")
			<-taken
			map[string]func(){"stopped": stop, "cut off": cut}[how]()
			w.replica("b", 0, func(context.Context, string) error { return nil })
			assert.NoError(t, <-answer)
		})
	}
}

func TestStoppingReportsUnhealthyAndFinishesWorkInHand(t *testing.T) {
	w := newWorld(t)
	taken, release := make(chan struct{}), make(chan struct{})
	stop, _ := w.replica("a", time.Minute, func(ctx context.Context, _ string) error {
		close(taken)
		<-release
		return ctx.Err()
	})
	watching, endWatch := context.WithCancel(t.Context())
	health, err := grpc_health_v1.NewHealthClient(w.direct("a")).Watch(watching, &grpc_health_v1.HealthCheckRequest{})
	require.NoError(t, err)
	next := func() string {
		update, err := health.Recv()
		require.NoError(t, err)
		return update.GetStatus().String()
	}
	assert.Equal(t, "SERVING", next())

	answer := w.askLater("x")
	<-taken
	go stop()
	assert.Equal(t, "NOT_SERVING", next())
	endWatch()
	close(release)
	assert.NoError(t, <-answer)
}

func TestADrainingServiceStillAnswers(t *testing.T) {
	w := newWorld(t)
	answer := errors.New("it never drained")
	stop := w.run("a", time.Minute, Spec{
		Desc: desc, Handler: agent{handle: func(context.Context, string) error { return nil }},
		Drain: func(ctx context.Context) { answer = ask(ctx, w.direct("a"), "x") },
	})
	stop()
	assert.NoError(t, answer)
}

func TestThePortsSecurityIsApplied(t *testing.T) {
	t.Parallel()
	r := Runtime{Log: slog.New(slog.DiscardHandler), Tracing: noop.NewTracerProvider()}
	network := func(token string) *rpc.TCP {
		made, err := rpc.NewTCP(rpc.TCPConfig{Address: "127.0.0.1:0", Security: rpc.Security{Token: token}, Tracing: r.Tracing})
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, made.Close()) })
		return made
	}
	token := rand.Text()
	port, err := network(token).Listen("a")
	require.NoError(t, err)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { assert.NoError(t, r.Run(t.Context(), port, Spec{})) })
	for given, want := range map[string]codes.Code{token: codes.OK, "": codes.Unauthenticated} {
		conn, err := network(given).Dial(port.Address)
		require.NoError(t, err)
		_, err = grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{}, grpc.WaitForReady(true))
		assert.Equal(t, want, status.Code(err))
	}
}
