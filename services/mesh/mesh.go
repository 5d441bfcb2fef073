package mesh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"

	"github.com/qamesh/qamesh/libs/blob"
	"github.com/qamesh/qamesh/libs/bus"
	"github.com/qamesh/qamesh/libs/client"
	"github.com/qamesh/qamesh/libs/datadir"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	clusterv1 "github.com/qamesh/qamesh/libs/gen/qamesh/cluster/v1"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/rpc"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/service"
	"github.com/qamesh/qamesh/libs/telemetry"
	"github.com/qamesh/qamesh/libs/toolchain"
	"github.com/qamesh/qamesh/libs/vault"
)

// Config is what one process of a mesh needs.
type Config struct {
	// Services is empty for all that a team, or with none a run, needs. Without a team, the coordinator alone can read and change records, but run nothing.
	Services []string
	// Workers is how many flows run at once. In a cluster it is the host's slots or, in a process that has none, the other
	// services' if it is not 0.
	Workers int
	Tools   toolchain.Tools
	Headed  bool
	Extras  Extras
	// RecycleAfter is as in the host's Config, but 0 means DefaultRecycleAfter.
	RecycleAfter int
	// Key opens the secrets of the requests that the mesh will get.
	Key    secret.Key
	Models model.Set
	// Baselines is the folder of the pictures that pages are compared with; empty for one in the data directory.
	Baselines string
	// Inputs has the files that generators are given; nil for the evidence store.
	Inputs  inputs.Store
	Log     *slog.Logger
	Tracing trace.TracerProvider
	// Team is nil for a mesh that only its own process uses. With one, Key is not needed.
	Team *Team
	// Edges need a team.
	Edges
	// Host, if set, takes the browser host's place, for a benchmark of the rest.
	Host func(address string) service.Spec
}

// DefaultRecycleAfter makes a new browser cost about a hundredth of the sessions that it serves.
const DefaultRecycleAfter = 200

// Mesh is the services of one process, over its edges.
type Mesh struct {
	edges
	cfg       Config
	data      *datadir.Dir
	network   rpc.Network
	addresses map[string]string
	// pages reaches hosts for the agents that read their pages.
	pages hosts.Dial
	// vault is nil without a gateway, and door unless that connects to the embedded NATS server.
	vault *vault.Vault
	door  *bus.Door
	// These are nil unless somebody can scrape them.
	metrics prometheus.Registerer
	stages  *service.Metrics

	// checks holds each service's Ready, if it has one. It is complete once started is set.
	checks            map[string]func() error
	started, stopping atomic.Bool
	// alive ends, with the cause, when a service fails.
	alive context.Context
	fail  context.CancelCauseFunc
	// report is status, which reads the wiring table, and so cannot be named in it.
	report func(context.Context) *clusterv1.Status
}

// Start starts services once the servers that they need answer. The mesh then runs until Stop, whatever
// becomes of ctx; data must stay open until then.
func Start(ctx context.Context, data *datadir.Dir, cfg Config) (*Mesh, error) {
	if cfg.Log = telemetry.Logs(cfg.Log.Handler()); len(cfg.Services) == 0 && cfg.Team == nil {
		cfg.Services = ForFlows()
	}
	m := &Mesh{cfg: cfg, data: data, addresses: map[string]string{}, checks: map[string]func() error{}}
	m.report = m.status
	m.alive, m.fail = context.WithCancelCause(context.WithoutCancel(ctx))
	if err := m.startAll(ctx); err != nil {
		return nil, errors.Join(err, m.Stop())
	}
	m.started.Store(true)
	return m, nil
}

func (m *Mesh) startAll(ctx context.Context) error {
	if err := m.connect(ctx); err != nil {
		return err
	}
	m.pages, m.cfg.Models = hosts.Dial(m.network.Dial).Holding(m.slots().agent), m.cfg.Models.Sharing(m.board)
	if m.bus.OverflowTo(m.evidence); m.cfg.Inputs == nil {
		m.cfg.Inputs = m.evidence
	}
	for _, t := range targets {
		if m.runs(t.name) {
			if err := m.start(t); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *Mesh) runs(name string) bool {
	return len(m.cfg.Services) == 0 || slices.Contains(m.cfg.Services, name)
}

// connect gives the mesh its network, and each edge: a server's if the settings name one, and else the embedded.
func (m *Mesh) connect(ctx context.Context) (err error) {
	team, registry := cmp.Or(m.cfg.Team, &Team{}), prometheus.NewRegistry()
	if team.Ops != nil {
		m.metrics, m.stages = registry, service.NewMetrics(registry)
	}
	m.store, m.evidence, m.baselines = m.data.Store, m.data.Evidence, blob.NewFiles(cmp.Or(m.cfg.Baselines, m.data.Baselines))
	to, carried := m.cfg.Edges, bus.Config{Log: m.log("bus"), Tracing: m.cfg.Tracing, Metrics: m.metrics, Public: m.cfg.Team != nil}
	if to.S3.Scratch = m.data.Private; !Needs(m.cfg.Services).Database {
		to.Database = ""
	}
	if !Needs(m.cfg.Services).Evidence {
		to.S3.URL = ""
	}
	if m.network = rpc.NewMemory(m.cfg.Tracing); to.IsCluster() {
		if team.RPC.Tracing = m.cfg.Tracing; team.RPC.Address == "" {
			team.RPC.Address = "127.0.0.1:0"
		}
		if m.network, err = rpc.NewTCP(team.RPC); err != nil {
			return err
		}
	}
	if err := m.dial(ctx, to, strings.Join(append([]string{"qamesh"}, m.cfg.Services...), " "), carried); err != nil {
		return err
	} else if m.bus == nil {
		if err := m.embedBus(ctx, team, carried); err != nil {
			return err
		}
	}
	if m.stops = append(m.stops, m.network.Close); team.Ops != nil {
		m.serveOps(team.Ops, registry)
	}
	if err := m.await(ctx, func(server string, why error) { m.cfg.Log.Error("waiting for "+server, "error", why) }); err != nil {
		return err
	} else if to.IsCluster() && (m.runs(coordinatorName) || m.runs(gatewayName)) {
		_, _ = m.fleet.Read(ctx) // It is read again and again.
		go m.fleet.Follow(m.alive)
	}
	if m.cfg.Team == nil {
		return nil
	}
	return m.openKeys(ctx)
}

func (m *Mesh) embedBus(ctx context.Context, team *Team, cfg bus.Config) error {
	if team.Door != "" {
		m.door = &bus.Door{Address: team.Door, TLS: team.TLS.Clone()}
	}
	server, err := bus.Embed(filepath.Join(cmp.Or(m.data.Kept, m.data.Private), "bus"), m.door)
	if err != nil {
		return err
	}
	m.stops = append(m.stops, server.Close)
	conn, err := server.Dial()
	if err != nil {
		return fmt.Errorf("connect to the message bus: %w", err)
	}
	m.stops = append(m.stops, func() error { conn.Close(); return nil })
	cfg.TasksInMemory = true
	if m.bus, err = bus.New(conn, cfg); err != nil {
		return err
	}
	return m.bus.Prepare(context.WithoutCancel(ctx))
}

func (m *Mesh) log(name string) *slog.Logger { return m.cfg.Log.With("service", name) }

// Address is where one of its services takes gRPC calls.
func (m *Mesh) Address(name string) string { return m.addresses[name] }

// Client returns a client that reaches the mesh as any other would: by the bus
// and by gRPC. It gives up if a service fails.
func (m *Mesh) Client() (client.Client, error) {
	conn, err := m.network.Dial(m.Address(coordinatorName))
	return client.Client{
		Bus: m.bus, Coordinator: coordinatorv1.NewCoordinatorServiceClient(conn), Host: browserhostv1.NewBrowserHostServiceClient(m.fleet.Any(hostName, m.network.Dial)), Alive: m.alive,
	}, err
}

// Agent returns the connection to a generator. If none is running, a call fails at once, and does not wait out its long deadline.
func (m *Mesh) Agent(name string) grpc.ClientConnInterface {
	if len(m.fleet.Of(name)) == 0 {
		return m.fleet.Any(name, m.network.Dial)
	}
	return m.bus.BulkAgent(name)
}

// Alive ends, with the cause, when a service fails.
func (m *Mesh) Alive() context.Context { return m.alive }

// Stop stops every part in reverse order and waits for it.
func (m *Mesh) Stop() error {
	m.stopping.Store(true)
	defer m.fail(errors.New("the mesh has stopped"))
	return m.close()
}
