// Package runs accepts executions, hands their flows to the coordinator, and keeps their record.
//
// An execution is accepted once it and its flows are committed here. One loop, in one of the gateways, does all the rest from the database, so a
// server that is killed loses none: it submits the flows, takes over the coordinator's events under new numbers, and ends the execution.
package runs

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/qamesh/qamesh/libs/blob"
	"github.com/qamesh/qamesh/libs/bus"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/vault"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
	"github.com/qamesh/qamesh/services/gateway/internal/catalog"
)

// mostFlows bounds one execution.
const mostFlows = 5000

// Bus is what this package needs of the message bus.
type Bus interface {
	OnEvent(ctx context.Context, hear func(execution string)) error
	Nudge(topic, about string)
	OnNudge(ctx context.Context, topic string, hear func(about string)) error
	ServeRequests(ctx context.Context, take func(context.Context, bus.Request) error) error
	Announce(workspace, request, contentType string, event []byte) error
}

// Leases is the store's.
type Leases interface {
	Lease(ctx context.Context, name, holder string, life time.Duration) (held bool, err error)
	EndLeases(ctx context.Context, holder string) error
}

// Config is what the service needs.
type Config struct {
	DB          *records.DB
	Vault       *vault.Vault
	Bus         Bus
	Leases      Leases
	Tracer      trace.Tracer
	Evidence    blob.Store
	Coordinator coordinatorv1.CoordinatorServiceClient
	Targets     catalog.Targets
	Sealer      secret.Sealer
	// Link returns a signed link to a key of evidence, and Digest a keyed hash.
	Link   func(key string) string
	Digest func(data []byte) string
	// Notify is told, in the transaction that makes it so, of an execution that waits or has ended.
	Notify func(records.Tx, *gatewayv1.Execution) error
	// Audit records what was asked for by no RPC.
	Audit func(ctx context.Context, e *gatewayv1.Execution)
	// Compact overwrites what has been deleted.
	Compact func(context.Context) error
	// Models is nil if the server has none.
	Models *corev1.ModelOptions
	// Queue is its coordinators'. Gateways that share a database and not a queue each hand on only what they accepted.
	Queue string
	// Local is set on a person's own machine, where every address is trusted.
	Local bool
	// MailListener is where flows may listen for mail.
	MailListener string
	// QueueLimit is how many flows a workspace may have that have not ended.
	QueueLimit int
	// Rate limits each workspace's requests on NATS.
	Rate *call.Limit
	Log  *slog.Logger
}

// Service is the ExecutionService.
type Service struct {
	gatewayv1.UnimplementedExecutionServiceServer
	Config
	// work wakes the tracker, and tidy the retention.
	work, tidy call.Bell

	mu sync.Mutex
	// stirred holds the flows that the coordinator has announced events of.
	stirred map[string]bool
	// watchers holds, for each execution, those to ring when it has a new event.
	watchers map[string]map[call.Bell]bool
	// watching counts those of each workspace.
	watching map[string]int
}

// New returns the service. Its loops must run for anything to happen.
func New(cfg Config) *Service {
	return &Service{Config: cfg, work: call.NewBell(), tidy: call.NewBell(), stirred: map[string]bool{}, watchers: map[string]map[call.Bell]bool{}, watching: map[string]int{}}
}

// Loops returns the service's own work. Each runs until its context ends.
func (s *Service) Loops() []func(context.Context) error {
	return []func(context.Context) error{s.lead, s.serveNATS, s.keepSchedules, s.keepRetention}
}

// warn logs an error of work that will be tried again.
func (s *Service) warn(ctx context.Context, what string, err error) {
	if err != nil && ctx.Err() == nil {
		s.Log.ErrorContext(ctx, what, "error", err)
	}
}
