// Package mesh wires services together. It is the only package that imports
// them, and the only one that knows which edges they are given.
package mesh

import (
	"cmp"

	"github.com/qamesh/qamesh/libs/blob"
	"github.com/qamesh/qamesh/libs/service"
	"github.com/qamesh/qamesh/services/browserhost"
	"github.com/qamesh/qamesh/services/coordinator"
	"github.com/qamesh/qamesh/services/discovery"
	"github.com/qamesh/qamesh/services/healing"
	"github.com/qamesh/qamesh/services/interpretation"
	"github.com/qamesh/qamesh/services/navigation"
	"github.com/qamesh/qamesh/services/rca"
	"github.com/qamesh/qamesh/services/verification"
)

// A service's name is also its address.
const (
	hostName        = "browser-host"
	coordinatorName = "coordinator"
	gatewayName     = "gateway"
)

type target struct {
	name string
	// agent is set if it takes tasks from qamesh.task.<name>.
	agent bool
	build func(*Mesh) service.Spec
}

// targets is the wiring table. Each stands below all that it calls, since they
// start from the top and stop from the bottom. A team's gateway comes after them all.
var targets = []target{
	{name: hostName, build: func(m *Mesh) service.Spec {
		return browserhost.New(browserhost.Config{
			Address: hostName, Tools: m.cfg.Tools, Headed: m.cfg.Headed, Key: m.cfg.Key, ExpectsGuards: m.cfg.Team != nil,
			Scratch: m.data.Private, Evidence: m.data.Evidence, Log: m.log(hostName),
		})
	}},
	{name: "interpretation", agent: true, build: func(m *Mesh) service.Spec { return interpretation.New(m.network.Dial, m.cfg.Models) }},
	{name: "navigation", agent: true, build: func(m *Mesh) service.Spec { return navigation.New(m.network.Dial) }},
	{name: "discovery", agent: true, build: func(m *Mesh) service.Spec { return discovery.New(m.pages, m.cfg.Models, m.cfg.Tools.Tesseract) }},
	{name: "healing", agent: true, build: func(m *Mesh) service.Spec { return healing.New(m.pages, m.cfg.Models) }},
	{name: "verification", agent: true, build: func(m *Mesh) service.Spec {
		return verification.New(m.pages, m.cfg.Models, verification.Config{
			Tesseract: m.cfg.Tools.Tesseract, Evidence: m.data.Evidence, Baselines: blob.NewFiles(cmp.Or(m.cfg.Baselines, m.data.Baselines)),
		})
	}},
	{name: "rca", agent: true, build: func(m *Mesh) service.Spec { return rca.New(m.cfg.Models) }},
	{name: coordinatorName, build: func(m *Mesh) service.Spec {
		spec := coordinator.New(coordinator.Config{
			Store: m.data.Store, Queue: m.data.Queue, Workers: m.cfg.Workers, Bus: m.bus, Hosts: m.network.Dial, Host: hostName,
			Evidence: m.data.Evidence, Sweep: m.data.Sweep, Log: m.log(coordinatorName), Tracing: m.cfg.Tracing, Drain: cmp.Or(m.cfg.Team, &Team{}).Drain,
		})
		spec.Queue = m.bus.Requests()
		return spec
	}},
}
