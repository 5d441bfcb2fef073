// Package coordinator runs flows. It alone loops, retries and writes results:
// it takes requests, asks the agents and a browser host for each step in turn,
// stores what happened, and only then announces it.
package coordinator

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/flow"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	discoveryv1 "github.com/qamesh/qamesh/libs/gen/qamesh/discovery/v1"
	healingv1 "github.com/qamesh/qamesh/libs/gen/qamesh/healing/v1"
	interpretationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/interpretation/v1"
	navigationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/navigation/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/service"
	"github.com/qamesh/qamesh/libs/store"
)

// Bus is what the coordinator needs of the message bus.
type Bus interface {
	Agent(name string) grpc.ClientConnInterface
	PublishEvent(ctx context.Context, workspace string, event *coordinatorv1.Event) error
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
	Drain    time.Duration
	Bus      Bus
	Hosts    hosts.Dial
	Evidence Evidence
	// Sweep ends the executions that other processes have abandoned.
	Sweep func(context.Context) error
	// Host is the address of the browser host that gets new sessions.
	Host    string
	Log     *slog.Logger
	Tracing trace.TracerProvider
}

type server struct {
	coordinatorv1.UnimplementedCoordinatorServiceServer
	Config
	tracer         trace.Tracer
	interpretation interpretationv1.InterpretationServiceClient
	navigation     navigationv1.NavigationServiceClient
	discovery      discoveryv1.DiscoveryServiceClient
	verification   verificationv1.VerificationServiceClient
	healing        healingv1.HealingServiceClient
	rca            rcav1.RcaServiceClient

	// wake says that there may be work and a worker for it.
	wake chan struct{}
	// mu makes claiming an execution and listing it as running one step.
	mu      sync.Mutex
	running map[string]context.CancelCauseFunc
	// paused holds the running executions that wait to be steered.
	paused map[string]*pause
	// working counts those that hold a worker.
	working   int
	lastStamp int64
}

// New returns the service.
func New(cfg Config) service.Spec {
	s := &server{
		Config:         cfg,
		tracer:         cfg.Tracing.Tracer("qamesh/coordinator"),
		interpretation: interpretationv1.NewInterpretationServiceClient(cfg.Bus.Agent("interpretation")),
		navigation:     navigationv1.NewNavigationServiceClient(cfg.Bus.Agent("navigation")),
		discovery:      discoveryv1.NewDiscoveryServiceClient(cfg.Bus.Agent("discovery")),
		verification:   verificationv1.NewVerificationServiceClient(cfg.Bus.Agent("verification")),
		healing:        healingv1.NewHealingServiceClient(cfg.Bus.Agent("healing")),
		rca:            rcav1.NewRcaServiceClient(cfg.Bus.Agent("rca")),
		wake:           make(chan struct{}, 1),
		running:        map[string]context.CancelCauseFunc{},
		paused:         map[string]*pause{},
	}
	return service.Spec{Desc: &coordinatorv1.CoordinatorService_ServiceDesc, Handler: s, Loop: s.work}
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
	carried := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carried)
	if err := s.Store.Enqueue(ctx, s.Queue, req, carried["traceparent"]); err != nil {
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
	return &coordinatorv1.ListEventsResponse{Events: events}, err
}

func (s *server) Forget(ctx context.Context, req *coordinatorv1.ForgetRequest) (*coordinatorv1.ForgetResponse, error) {
	if req.GetOnlySecrets() {
		return &coordinatorv1.ForgetResponse{}, s.Store.ForgetSecrets(ctx, req.GetExecutionIds())
	}
	return &coordinatorv1.ForgetResponse{}, s.Store.Forget(ctx, req.GetExecutionIds())
}

func (s *server) Cancel(ctx context.Context, req *coordinatorv1.CancelRequest) (*coordinatorv1.CancelResponse, error) {
	// Held throughout, so that a freed worker does not start the next on the list.
	s.mu.Lock()
	defer s.mu.Unlock()
	// A flow may have been waiting for a login that is now cancelled.
	defer s.nudge()
	for _, id := range req.GetExecutionIds() {
		if cleans, _, err := s.Store.CleansUp(ctx, id); err != nil {
			return nil, fmt.Errorf("read %s: %w", id, err)
		} else if cleans {
			continue
		}
		if cancel := s.running[id]; cancel != nil {
			cancel(nil)
			continue
		}
		claim, err := s.Store.ClaimQueued(ctx, s.Queue, id)
		if errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("take %s off the queue: %w", id, err)
		}
		if err := s.endUnstarted(context.WithoutCancel(ctx), claim); err != nil {
			return nil, err
		}
	}
	return &coordinatorv1.CancelResponse{}, nil
}
