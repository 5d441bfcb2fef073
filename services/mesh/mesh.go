package mesh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/qamesh/qamesh/libs/bus"
	"github.com/qamesh/qamesh/libs/client"
	"github.com/qamesh/qamesh/libs/datadir"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/rpc"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/service"
	"github.com/qamesh/qamesh/libs/toolchain"
	"github.com/qamesh/qamesh/libs/vault"
)

// grace is how long a stopping service may finish its work. By the time a mesh
// in one process stops, nobody is waiting for that work.
const grace = 200 * time.Millisecond

// Config is what a mesh in one process needs.
type Config struct {
	// Workers is how many flows run at once.
	Workers int
	// RecordsOnly starts no agent and no browser: the mesh can read and change records, but run nothing.
	RecordsOnly bool
	Tools       toolchain.Tools
	Headed      bool
	// Key opens the secrets of the requests that the mesh will get.
	Key    secret.Key
	Models model.Set
	// Baselines is the folder of the pictures that pages are compared with; empty for one in the data directory.
	Baselines string
	Log       *slog.Logger
	Tracing   trace.TracerProvider
	// Team is nil for a mesh that only its own process uses. With one, Key is not needed.
	Team *Team
}

// Mesh is every service in one process, over the embedded edges: NATS with
// JetStream, gRPC in memory, SQLite and files.
type Mesh struct {
	cfg     Config
	data    *datadir.Dir
	bus     *bus.Bus
	network *rpc.Memory
	// pages reaches hosts for the agents that read their pages.
	pages hosts.Dial
	// vault is nil without a team, and door unless that connects to NATS.
	vault *vault.Vault
	door  *bus.Door

	// alive ends, with the cause, when a service fails.
	alive context.Context
	fail  context.CancelCauseFunc
	// stops undoes each part, in the order they were started.
	stops []func() error
}

// Start starts the whole wiring table. The mesh runs until Stop, whatever
// becomes of ctx; data must stay open until then.
func Start(ctx context.Context, data *datadir.Dir, cfg Config) (*Mesh, error) {
	m := &Mesh{cfg: cfg, data: data, network: rpc.NewMemory(cfg.Tracing)}
	m.pages = hosts.Dial(m.network.Dial).Holding(2 * cfg.Workers)
	m.alive, m.fail = context.WithCancelCause(context.WithoutCancel(ctx))
	if cfg.Team != nil {
		if err := m.openVault(ctx); err != nil {
			return nil, errors.Join(err, m.Stop())
		}
	}
	if err := m.startBus(m.alive); err != nil {
		return nil, errors.Join(err, m.Stop())
	}
	m.stops = append(m.stops, m.network.Close)
	for _, t := range targets {
		if !cfg.RecordsOnly || t.name == coordinatorName {
			m.start(t)
		}
	}
	if cfg.Team != nil {
		if err := m.startGateway(m.alive); err != nil {
			return nil, errors.Join(err, m.Stop())
		}
	}
	return m, nil
}

func (m *Mesh) startBus(ctx context.Context) error {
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
	m.bus, err = bus.Open(ctx, conn, bus.Config{Log: m.log("bus"), Tracing: m.cfg.Tracing, TasksInMemory: true})
	return err
}

func (m *Mesh) start(t target) {
	spec := t.build(m)
	if t.agent {
		// A flow has one task at a time, and a cancelled flow's may linger.
		spec.Queue = m.bus.Tasks(t.name, 2*m.cfg.Workers)
	}
	m.run(t.name, spec)
}

func (m *Mesh) run(name string, spec service.Spec) {
	listener := m.network.Listen(name)
	ctx, stop := context.WithCancel(context.WithoutCancel(m.alive))
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := (service.Runtime{Log: m.log(name), Tracing: m.cfg.Tracing, Grace: grace}).Run(ctx, listener, spec); err != nil {
			m.fail(fmt.Errorf("%s: %w", name, err))
		}
	}()
	m.stops = append(m.stops, func() error {
		stop()
		<-done
		return nil
	})
}

func (m *Mesh) log(name string) *slog.Logger { return m.cfg.Log.With("service", name) }

// Client returns a client that reaches the mesh as any other would: by the bus
// and by gRPC. It gives up if a service fails.
func (m *Mesh) Client() (client.Client, error) {
	conn, err := m.network.Dial(coordinatorName)
	return client.Client{Bus: m.bus, Coordinator: coordinatorv1.NewCoordinatorServiceClient(conn), Alive: m.alive}, err
}

// Stop stops every part in reverse order and waits for it.
func (m *Mesh) Stop() error {
	var errs []error
	for _, stop := range slices.Backward(m.stops) {
		errs = append(errs, stop())
	}
	m.fail(errors.New("the mesh has stopped"))
	return errors.Join(errs...)
}
