package mesh

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/qamesh/qamesh/libs/fleet"
	clusterv1 "github.com/qamesh/qamesh/libs/gen/qamesh/cluster/v1"
	"github.com/qamesh/qamesh/libs/service"
)

// grace is how long a stopping service may finish its work. By the time a mesh
// in one process stops, nobody is waiting for that work.
const grace = 200 * time.Millisecond

// start runs one service, and keeps it in the directory, until the mesh stops.
func (m *Mesh) start(t target) error {
	port, err := m.network.Listen(t.name)
	if err != nil {
		return fmt.Errorf("%w\n  Try: another address for --listen", err)
	}
	m.addresses[t.name] = port.Address
	spec, err := t.build(m)
	if err != nil {
		port.Close()
		return err
	} else if t.agent {
		m.feed(t.name, &spec)
	}
	if spec.Ready != nil {
		m.checks[t.name] = spec.Ready
	}
	runtime := service.Runtime{Name: t.name, Log: m.log(t.name), Tracing: m.cfg.Tracing, Metrics: m.stages, Grace: grace}
	if m.cfg.IsCluster() {
		runtime.Grace = max(grace, m.cfg.Team.Drain)
	}

	lasting := context.WithoutCancel(m.alive)
	self := &clusterv1.Replica{Service: t.name, Id: rand.Text(), Address: port.Address, StartTime: timestamppb.Now()}
	if t.need.API && m.servesOthers() {
		self.Address = m.cfg.Team.Listener.Addr().String() // Nothing calls its own port.
	}
	var unheard bool
	announce := func() {
		now := proto.CloneOf(self)
		if now.Draining = m.stopping.Load(); spec.Describe != nil {
			spec.Describe(now)
		}
		err := m.fleet.Announce(lasting, now)
		if err != nil && !unheard {
			runtime.Log.Warn("waiting for "+redisName, "error", err)
		}
		unheard = err != nil
	}
	announce()
	ctx, stop := context.WithCancel(lasting)
	var parts sync.WaitGroup
	done := make(chan struct{})
	parts.Go(func() {
		defer close(done)
		if err := runtime.Run(ctx, port, spec); err != nil {
			m.fail(fmt.Errorf("%s: %w", t.name, err))
		}
	})
	parts.Go(func() {
		for tick, stopping := time.Tick(fleet.Renewal), ctx.Done(); ; announce() {
			select {
			case <-tick:
			case <-stopping:
				stopping = nil
			case <-done:
				_ = m.fleet.Withdraw(lasting, self.GetId()) // It lapses anyway.
				return
			}
		}
	})
	m.stops = append(m.stops, func() error {
		stop()
		parts.Wait()
		return nil
	})
	return nil
}

// feed gives an agent its queue.
func (m *Mesh) feed(name string, spec *service.Spec) {
	var busy atomic.Int32
	spec.Queue = m.bus.Tasks(name, m.slots().agent)
	spec.Describe = func(r *clusterv1.Replica) { r.Slots, r.Busy = uint32(m.slots().agent), uint32(busy.Load()) }
	inner := spec.Intercept
	spec.Intercept = func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		busy.Add(1)
		defer busy.Add(-1)
		if inner != nil {
			return inner(ctx, req, info, handle)
		}
		return handle(ctx, req)
	}
}

// slots is how much each kind of service takes on at once.
type slots struct{ host, coordinator, agent int }

func (m *Mesh) slots() slots {
	usual := slots{m.cfg.Workers, 1000, 64}
	switch n := m.cfg.Workers; {
	case !m.cfg.IsCluster():
		// A flow that is saving its evidence needs no worker. It has one task at a time, and a cancelled flow's may linger.
		return slots{2 * n, n, 2 * n}
	case n == 0 || m.runs(hostName):
		return usual
	default:
		return slots{n, n, n}
	}
}
