// Package coordinator runs flows. It alone loops, retries and writes results:
// it takes requests, asks the agents and a browser host for each step in turn,
// stores what happened, and only then announces it.
package coordinator

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/fleet"
	"github.com/qamesh/qamesh/libs/flow"
	clusterv1 "github.com/qamesh/qamesh/libs/gen/qamesh/cluster/v1"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/service"
	"github.com/qamesh/qamesh/libs/store"
	"github.com/qamesh/qamesh/libs/telemetry"
)

// Bus is what the coordinator needs of the message bus.
type Bus interface {
	Agent(name string) grpc.ClientConnInterface
	PublishEvent(ctx context.Context, workspace string, event *coordinatorv1.Event) error
	Connected() bool
	Nudge(topic, about string)
	OnNudge(ctx context.Context, topic string, hear func(about string)) error
}

// Evidence is where the coordinator stores each attempt's summary.
type Evidence interface {
	Put(ctx context.Context, key string, content io.Reader) error
}

// Config is what a coordinator needs.
type Config struct {
	Store *store.Store
	// Queue names the executions that it takes; a database may hold others.
	Queue string
	// Workers is how many flows it runs at once.
	Workers int
	// Drain is how long those may go on once it is stopping.
	Drain time.Duration
	// Successors says that a flow may be taken up, by another coordinator or after an outage, while its host lives on. That costs a journal.
	Successors bool
	// HandsOver leaves to them the flows that outlast the drain, which are otherwise interrupted.
	HandsOver bool
	Fleet     *fleet.Directory
	Bus       Bus
	Hosts     hosts.Dial
	Evidence  Evidence
	// Sweep ends the executions that other processes have abandoned.
	Sweep   func(context.Context) error
	Log     *slog.Logger
	Tracing trace.TracerProvider
	// Metrics may be nil.
	Metrics prometheus.Registerer
}

type server struct {
	coordinatorv1.UnimplementedCoordinatorServiceServer
	Config
	owner   store.Owner
	tracer  trace.Tracer
	metrics metrics
	rca     rcav1.RcaServiceClient

	// sound ends when the record cannot be kept, held when the flights are left to others, and flows when they are interrupted.
	sound, held, flows           context.Context
	fail, handOver, interruptAll context.CancelCauseFunc
	flights                      sync.WaitGroup
	leased                       atomic.Bool
	// wake says that there may be work and a worker for it.
	wake chan struct{}
	// claiming makes claiming an execution and listing it as running one step.
	claiming sync.Mutex

	mu      sync.Mutex
	running map[string]*flight
	// paused holds the running executions that wait to be steered.
	paused map[string]*pause
	// working counts those that hold a worker.
	working int
	// shunned holds when each host last turned a flow away.
	shunned map[string]time.Time
}

// New returns the service.
func New(cfg Config) service.Spec {
	s := &server{
		Config: cfg, owner: store.Owner{Queue: cfg.Queue, ID: rand.Text()},
		tracer: cfg.Tracing.Tracer("qamesh/coordinator"), metrics: newMetrics(cfg.Metrics), rca: rcav1.NewRcaServiceClient(cfg.Bus.Agent("rca")),
		wake: make(chan struct{}, 1), running: map[string]*flight{}, paused: map[string]*pause{}, shunned: map[string]time.Time{},
	}
	s.sound, s.fail = context.WithCancelCause(context.Background())
	s.held, s.handOver = context.WithCancelCause(context.Background())
	s.flows, s.interruptAll = context.WithCancelCause(context.Background())
	return service.Spec{Desc: &coordinatorv1.CoordinatorService_ServiceDesc, Handler: s, Loop: s.work, Intercept: outages, Describe: func(r *clusterv1.Replica) {
		s.mu.Lock()
		defer s.mu.Unlock()
		r.Slots, r.Busy = uint32(s.Workers), uint32(s.working)
	}}
}

// outages tells callers that they may try again.
func outages(ctx context.Context, req any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	response, err := handle(ctx, req)
	if store.IsOutage(err) {
		return nil, status.Error(codes.Unavailable, "the database cannot be reached")
	}
	return response, err
}

// Both names become parts of subjects and of evidence keys.
var plainName = regexp.MustCompile(`^[\w-]{1,64}$`)

func validate(req *coordinatorv1.SubmitRequest) error {
	if !plainName.MatchString(req.GetExecutionId()) || !plainName.MatchString(req.GetWorkspace()) {
		return errors.New(`execution_id and workspace must each be 1 to 64 letters, digits, "-" or "_"`)
	}
	if key := req.GetLoginStateKey(); key != "" && (path.Clean(key) != key || !strings.HasPrefix(key, req.GetWorkspace()+"/")) {
		return errors.New("login_state_key must be a key of the request's workspace")
	}
	if renewal := req.GetRenewal(); renewal != nil {
		if !renewal.GetIsLogin() || renewal.GetRenewal() != nil || renewal.GetWorkspace() != req.GetWorkspace() || renewal.GetExecutionId() == req.GetExecutionId() {
			return errors.New("a renewal must be another login of the same workspace, with no renewal of its own")
		} else if err := validate(renewal); err != nil {
			return fmt.Errorf("the renewal: %w", err)
		}
	}
	return errors.Join(flow.Validate(req.GetFlow()), flow.ValidateOptions(req.GetOptions()))
}

func (s *server) Submit(ctx context.Context, req *coordinatorv1.SubmitRequest) (*coordinatorv1.SubmitResponse, error) {
	if err := validate(req); err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	if err := s.Store.Enqueue(ctx, s.Queue, req, telemetry.Traceparent(ctx)); err != nil {
		return nil, fmt.Errorf("record the request: %w", err)
	}
	s.nudge()
	return &coordinatorv1.SubmitResponse{}, nil
}

func (s *server) GetExecution(ctx context.Context, req *coordinatorv1.GetExecutionRequest) (*coordinatorv1.GetExecutionResponse, error) {
	execution, err := s.Store.Execution(ctx, req.GetExecutionId())
	if errors.Is(err, store.ErrNotFound) {
		return nil, status.Error(codes.NotFound, err.Error())
	}
	return &coordinatorv1.GetExecutionResponse{Execution: execution, Pause: s.pauseOf(req.GetExecutionId()).shown()}, err
}

func (s *server) ListEvents(ctx context.Context, req *coordinatorv1.ListEventsRequest) (*coordinatorv1.ListEventsResponse, error) {
	const most = 1000
	events, err := s.Store.EventsAfter(ctx, req.GetAfter(), most)
	return &coordinatorv1.ListEventsResponse{Events: events, More: len(events) == most}, err
}

func (s *server) Forget(ctx context.Context, req *coordinatorv1.ForgetRequest) (*coordinatorv1.ForgetResponse, error) {
	if req.GetOnlySecrets() {
		return &coordinatorv1.ForgetResponse{}, s.Store.ForgetSecrets(ctx, req.GetExecutionIds())
	}
	return &coordinatorv1.ForgetResponse{}, s.Store.Forget(ctx, req.GetExecutionIds())
}

func (s *server) Cancel(ctx context.Context, req *coordinatorv1.CancelRequest) (*coordinatorv1.CancelResponse, error) {
	// A flow may have been waiting for a login that is now cancelled.
	defer s.nudge()
	// All are marked first, so that a freed worker does not start the next on the list.
	ids, err := s.Store.MarkCancelled(ctx, req.GetExecutionIds())
	if err != nil {
		return nil, fmt.Errorf("record the cancellation: %w", err)
	}
	lasting := context.WithoutCancel(ctx)
	result := sync.OnceValue(func() *corev1.Attempt { return s.unstarted(lasting) })
	for _, id := range ids {
		if f, land, err := s.takeQueued(lasting, id, ""); err != nil {
			return nil, fmt.Errorf("take %s off the queue: %w", id, err)
		} else if f != nil {
			land(f.endUnstarted(lasting, result()))
		} else if f := s.flying(id); f != nil {
			f.interrupt(nil)
		}
	}
	return &coordinatorv1.CancelResponse{}, nil
}

// takeQueued is board for an execution that is taken out of turn, and needs no worker. It returns nil unless that is waiting.
func (s *server) takeQueued(ctx context.Context, id, host string) (*flight, func(error), error) {
	s.claiming.Lock()
	defer s.claiming.Unlock()
	claim, err := s.Store.ClaimQueued(context.WithoutCancel(ctx), s.owner, id, host)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	f, land := s.board(ctx, claim, 0)
	return f, land, nil
}
