// Package mesh wires services together. It is the only package that imports
// them, and the only one that knows which edges they are given.
package mesh

import (
	"cmp"
	"context"
	"slices"

	"github.com/qamesh/qamesh/libs/datadir"
	"github.com/qamesh/qamesh/libs/fleet"
	clusterv1 "github.com/qamesh/qamesh/libs/gen/qamesh/cluster/v1"
	"github.com/qamesh/qamesh/libs/service"
	"github.com/qamesh/qamesh/services/apispec"
	"github.com/qamesh/qamesh/services/browserhost"
	"github.com/qamesh/qamesh/services/codegen"
	"github.com/qamesh/qamesh/services/coordinator"
	"github.com/qamesh/qamesh/services/discovery"
	"github.com/qamesh/qamesh/services/figma"
	"github.com/qamesh/qamesh/services/gateway"
	"github.com/qamesh/qamesh/services/healing"
	"github.com/qamesh/qamesh/services/interpretation"
	"github.com/qamesh/qamesh/services/navigation"
	"github.com/qamesh/qamesh/services/performance"
	"github.com/qamesh/qamesh/services/rca"
	"github.com/qamesh/qamesh/services/testgen"
	"github.com/qamesh/qamesh/services/ticket"
	"github.com/qamesh/qamesh/services/verification"
	"github.com/qamesh/qamesh/services/video"
)

const hostName, coordinatorName, gatewayName = fleet.BrowserHost, fleet.Coordinator, "gateway"

// Need is what services cannot do without, apart from the bus and the board.
type Need struct{ Database, Evidence, SealingKey, Browser, Models, API bool }

type target struct {
	name string
	// agent is set if it takes tasks from qamesh.task.<name>.
	agent bool
	// optional is set if no flow needs it.
	optional bool
	need     Need
	build    func(*Mesh) (service.Spec, error)
}

func agent(name string, need Need, build func(*Mesh) service.Spec) target {
	return target{name: name, agent: true, need: need, build: func(m *Mesh) (service.Spec, error) { return build(m), nil }}
}

// generator is an agent that reads or writes files, which go by way of the evidence store.
func generator(name string, need Need, build func(*Mesh) service.Spec) target {
	need.Evidence = true
	t := agent(name, need, build)
	t.optional = true
	return t
}

var agents = []target{
	agent("interpretation", Need{Models: true}, func(m *Mesh) service.Spec { return interpretation.New(m.network.Dial, m.cfg.Models) }),
	agent("navigation", Need{}, func(m *Mesh) service.Spec { return navigation.New(m.network.Dial) }),
	agent("discovery", Need{Models: true}, func(m *Mesh) service.Spec { return discovery.New(m.pages, m.cfg.Models, m.cfg.Tools.Tesseract) }),
	agent("healing", Need{Models: true}, func(m *Mesh) service.Spec { return healing.New(m.pages, m.cfg.Models) }),
	agent("verification", Need{Models: true, Evidence: true}, func(m *Mesh) service.Spec {
		return verification.New(m.pages, m.cfg.Models, verification.Config{Tesseract: m.cfg.Tools.Tesseract, Evidence: m.evidence, Baselines: m.baselines})
	}),
	agent("rca", Need{Models: true}, func(m *Mesh) service.Spec { return rca.New(m.cfg.Models) }),
	generator("ticket", Need{SealingKey: true}, func(m *Mesh) service.Spec { return ticket.New(m.cfg.Inputs, m.cfg.Key, m.board) }),
	generator("figma", Need{SealingKey: true, Models: true}, func(m *Mesh) service.Spec { return figma.New(m.cfg.Inputs, m.evidence, m.cfg.Key, m.cfg.Models) }),
	generator("apispec", Need{Models: true}, func(m *Mesh) service.Spec { return apispec.New(m.cfg.Inputs, m.cfg.Models) }),
	generator("video", Need{Models: true}, func(m *Mesh) service.Spec { return video.New(m.cfg.Inputs, m.data.Private, m.cfg.Models) }),
	generator("testgen", Need{Models: true}, func(m *Mesh) service.Spec { return testgen.New(m.cfg.Models) }),
	generator("codegen", Need{}, func(*Mesh) service.Spec { return codegen.New() }),
	generator("performance", Need{Models: true}, func(m *Mesh) service.Spec { return performance.New(m.cfg.Inputs, m.cfg.Models) }),
}

// targets is the wiring table. Each stands below all that it calls, since they start from the top and stop from the bottom.
var targets = slices.Concat([]target{{name: hostName, need: Need{Evidence: true, SealingKey: true, Browser: true}, build: (*Mesh).host}}, agents, []target{
	{name: coordinatorName, need: Need{Database: true, Evidence: true}, build: (*Mesh).coordinator},
	{name: gatewayName, optional: true, need: Need{Database: true, Evidence: true, SealingKey: true, API: true}, build: (*Mesh).gateway},
})

// Names lists the services.
func Names() (all []string) {
	for _, t := range targets {
		all = append(all, t.name)
	}
	return all
}

// ForFlows lists the services that it takes to run a flow.
func ForFlows() (all []string) {
	for _, t := range targets {
		if !t.optional {
			all = append(all, t.name)
		}
	}
	return all
}

// Needs is what any of the named services needs; with no names, any service.
func Needs(names []string) (all Need) {
	for _, t := range targets {
		if n := t.need; len(names) == 0 || slices.Contains(names, t.name) {
			all = Need{all.Database || n.Database, all.Evidence || n.Evidence, all.SealingKey || n.SealingKey, all.Browser || n.Browser, all.Models || n.Models, all.API || n.API}
		}
	}
	return all
}

// Extras are as in the host's Config.
type Extras = browserhost.Extras

func (m *Mesh) host() (service.Spec, error) {
	if m.cfg.Host != nil {
		return m.cfg.Host(m.Address(hostName)), nil
	}
	return browserhost.New(browserhost.Config{
		Address: m.Address(hostName), Tools: m.cfg.Tools, Headed: m.cfg.Headed, Extras: m.cfg.Extras, Key: m.cfg.Key, ExpectsGuards: m.servesOthers(), Scratch: m.data.Private, Evidence: m.evidence,
		Slots: m.slots().host, HasPeers: m.cfg.IsCluster(), RecycleAfter: cmp.Or(m.cfg.RecycleAfter, DefaultRecycleAfter), Board: m.board, Log: m.log(hostName), Metrics: m.metrics,
	}), nil
}

func (m *Mesh) servesOthers() bool { return m.cfg.Team != nil && m.cfg.Team.Local == nil }

func (m *Mesh) queue() string {
	if m.servesOthers() {
		return datadir.ServerQueue
	}
	return m.data.Queue
}

func (m *Mesh) coordinator() (service.Spec, error) {
	cfg := coordinator.Config{
		Store: m.store, Queue: m.queue(), Workers: m.slots().coordinator, Successors: m.cfg.Database != "", HandsOver: m.cfg.IsCluster(),
		Fleet: m.fleet, Bus: m.bus, Hosts: m.network.Dial,
		Evidence: m.evidence, Sweep: m.data.Sweep, Log: m.log(coordinatorName), Tracing: m.cfg.Tracing, Metrics: m.metrics,
	}
	if m.cfg.Team != nil {
		cfg.Drain = m.cfg.Team.Drain
	}
	if m.cfg.IsCluster() {
		// An agent that is scaled on the length of its queue may have no replica to make that.
		for _, each := range agents {
			if err := m.bus.Expect(context.Background(), each.name); err != nil {
				cfg.Log.Warn("queue not made", "agent", each.name, "error", err)
			}
		}
	}
	spec := coordinator.New(cfg)
	if m.cfg.Team == nil {
		spec.Queue = m.bus.Requests()
	}
	return spec, nil
}

func (m *Mesh) gateway() (service.Spec, error) {
	return gateway.New(m.alive, gateway.Config{
		Settings: m.cfg.Team.Gateway, Store: m.store, Queue: m.queue(), Vault: m.vault, Evidence: m.evidence, Baselines: m.baselines, Status: m.report, Bus: m.bus, Door: m.door, Board: m.board,
		Coordinator: m.fleet.Any(coordinatorName, m.network.Dial), Host: m.fleet.Any(hostName, m.network.Dial), Agent: m.Agent, Hosts: func() []*clusterv1.Replica { return m.fleet.Of(hostName) }, Sealer: m.cfg.Key.Sealer,
		Log: m.log(gatewayName), Tracing: m.cfg.Tracing,
	})
}
