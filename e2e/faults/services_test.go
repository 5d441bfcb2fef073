//go:build linux

package faults

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/e2e/cluster"
	"github.com/qamesh/qamesh/libs/testbed"
)

// The faults of qamesh's own processes.

// killAgent pauses it until there is a task for it, since some answer too quickly to be caught at work.
func killAgent(name string) fault {
	return fault{"kill " + name, true, func(s *scene) func() error {
		p := s.Processes(name)[0]
		p.Pause()
		return func() error {
			err := await(func() error {
				return unless(total(s.Processes(coordinator)[:1], "qamesh_queue_depth", `queue="`+name+`"`) > 0, "no task came for %s", name)
			})
			p.Kill()
			return cmp.Or(err, p.Start())
		}
	}}
}

// takeover returns what waits for one of those coordinators to take a flow over.
func takeover(by []*cluster.Process) func() error {
	before := total(by, "qamesh_takeovers_total")
	return func() error {
		return await(func() error { return unless(total(by, "qamesh_takeovers_total") > before, "no flow was taken over") })
	}
}

var killCoordinator = fault{"kill coordinator", true, func(s *scene) func() error {
	taken := takeover(s.othersThan(s.busiest))
	s.busiest.Kill()
	return func() error { return cmp.Or(taken(), s.busiest.Start()) }
}}

// Gates catch flows only at a few places. This catches them anywhere: between two calls, or with a dialog open.
var houndCoordinators = fault{"kill coordinators again and again", false, func(s *scene) func() error {
	all := s.Processes(coordinator)
	var lives [6]time.Duration
	for i := range lives {
		lives[i] = time.Duration(s.random.Int64N(int64(1500 * time.Millisecond)))
	}
	kill := func(p *cluster.Process) error { p.Kill(); return nil }
	require.NoError(s.t, cluster.Together(all, kill))
	return func() error {
		for _, life := range lives {
			err := cmp.Or(cluster.Together(all, (*cluster.Process).Start), await(func() error {
				return unless(total(all, "qamesh_takeovers_total") > 0 || total(all, "qamesh_queue_depth", `queue="flows"`, `state="running"`) == 0, "no flow was taken over")
			}))
			if time.Sleep(life); err != nil || total(all, "qamesh_queue_depth") == 0 {
				return err
			}
			_ = cluster.Together(all, kill) // It cannot fail.
		}
		return cluster.Together(all, (*cluster.Process).Start)
	}
}}

// The coordinator wakes with its answers in hand, while its successor is at work.
var pauseCoordinator = fault{"pause coordinator", true, func(s *scene) func() error {
	taken := takeover(s.othersThan(s.busiest))
	letGo := func() int { return strings.Count(s.busiest.Output(), "flow let go") }
	before := letGo()
	s.busiest.Pause()
	return func() error {
		err := taken()
		s.busiest.Resume()
		return cmp.Or(err, await(func() error { return unless(letGo() > before, "the coordinator that woke let no flow go") }))
	}
}}

// The one that follows the flows is killed, and stays away until they have ended. Stopping the other shows which that is.
var killGateway = fault{"kill gateway", false, func(s *scene) func() error {
	victim := s.Processes(gateway)[s.random.IntN(2)]
	other := s.othersThan(victim)[0]
	require.NoError(s.t, other.Stop())
	require.NoError(s.t, await(func() error {
		return unless(s.count(s.t, `SELECT COUNT(*) FROM leases WHERE name = 'tracker server'`) == 1, "no gateway follows the flows")
	}))
	require.NoError(s.t, other.Start())
	victim.Kill()
	s.checks = append(s.checks, func() { require.NoError(s.t, victim.Start()) })
	return nil
}}

func (s *scene) heldOn(p *cluster.Process) []*flow {
	return slices.DeleteFunc(slices.Clone(s.held), func(f *flow) bool { return s.hostOf(f) != p })
}

// expose returns the held flows that are on a host. One that is on its way may be too.
func (s *scene) expose(victim *cluster.Process) []*flow {
	there := s.heldOn(victim)
	for _, f := range slices.Concat(there, s.loose[:len(s.loose)-1]) {
		f.exposed = true
	}
	return there
}

// It stays away until the flows have ended, so their retries must move to the other. Only the first flow has none.
var killHost = fault{"kill browser host", false, func(s *scene) func() error {
	victim := s.hostOf(s.held[0])
	if len(s.heldOn(victim)) == 1 {
		victim = s.othersThan(victim)[0]
	}
	there, family := s.expose(victim), testbed.Descendants(victim.PID())
	victim.Kill()
	s.checks = append(s.checks, func() {
		for _, f := range there {
			statuses := f.result.Get("attempts.#.outcome.status").Array()
			require.Len(s.t, statuses, 1+f.retries, f.name)
			if hadFailed := f.gate == "tidy" && f.bug != noBug; !hadFailed {
				assert.Equal(s.t, errored, statuses[0].Str, f.name)
			}
			if f.retries > 0 {
				assert.NotEqual(s.t, errored, statuses[1].Str, f.result.Get("reason").Str)
			}
		}
		require.NoError(s.t, victim.Start())
	})
	return func() error { return gone(family) }
}}

var killRenderers = fault{"kill renderers", false, func(s *scene) func() error {
	victim := s.hostOf(s.held[0])
	s.expose(victim)
	for _, renderer := range browserParts(victim.PID(), "renderer") {
		_ = syscall.Kill(renderer, syscall.SIGKILL) // It may have ended.
	}
	s.checks = append(s.checks, func() {
		assert.Equal(s.t, errored, s.held[0].execution.Get("status").Str)
		// More are held until one is on that host.
		var next []*flow
		for len(next) == 0 || s.hostOf(next[len(next)-1]) != victim {
			f := &flow{order: order{gate: "open"}}
			require.NoError(s.t, s.submit(f))
			require.NoError(s.t, await(f.atGate))
			next = append(next, f)
		}
		for _, f := range next {
			close(f.through)
			s.judge(s.t, f)
		}
	})
	return nil
}}

// Its flows must end as if nothing had happened, with their evidence.
var drainHost = fault{"drain browser host", false, func(s *scene) func() error {
	victim, stopped := s.hostOf(s.held[0]), make(chan error, 1)
	family := testbed.Descendants(victim.PID())
	go func() { stopped <- victim.Stop() }()
	require.NoError(s.t, await(says(victim, "stopping")))
	require.Positive(s.t, total([]*cluster.Process{victim}, "qamesh_slots", `state="busy"`))
	return func() error { return errors.Join(<-stopped, gone(family), victim.Start()) }
}}

// The flows stay at their gates, so that each replica must hand on what it holds. Hosts cannot, and come last.
var restartEverything = fault{"restart everything in turn", false, func(s *scene) func() error {
	restart := func(turn []*cluster.Process) (err error) {
		for _, p := range turn {
			err = cmp.Or(err, p.Stop(), p.Start())
		}
		return err
	}
	turn := s.Processes(append(agents, gateway, coordinator)...)
	s.random.Shuffle(len(turn), func(i, j int) { turn[i], turn[j] = turn[j], turn[i] })
	require.NoError(s.t, restart(turn))
	require.NoError(s.t, await(func() error {
		return unless(total(s.Processes(coordinator), "qamesh_takeovers_total") >= float64(len(s.held)), "the flows were not handed on")
	}))
	return func() error { return restart(s.Processes(host)) }
}}

// says checks that a replica's readiness has all those words.
func says(p *cluster.Process, words ...string) func() error {
	return func() error {
		said, err := p.Get("/readyz")
		return unless(!slices.ContainsFunc(words, func(each string) bool { return !strings.Contains(said, each) }), "%s does not say %q, but %q (%v)", p.Name, words, said, err)
	}
}
