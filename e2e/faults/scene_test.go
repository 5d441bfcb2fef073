//go:build linux

package faults

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/qamesh/qamesh/e2e/cluster"
)

// A fault strikes while some flows are held at gates. They are then let go, into its effects.
type fault struct {
	name string
	// bounded is set if it must delay a flow by no more than mostDelay.
	bounded bool
	// strike returns what undoes it, which fails unless the fault is seen to have landed; or nil.
	strike func(*scene) (mend func() error)
}

// A scene is some flows, and the faults that they meet.
type scene struct {
	*world
	t *testing.T
	// held stand at their gates when the faults strike. Of the loose, the first is somewhere on its way, and the last comes afterwards.
	held, loose   []*flow
	longestOutage time.Duration
	// shaky is set if evidence may be missing.
	shaky bool
	// checks run once the flows have ended.
	checks []func()
	// busiest is the coordinator that has the most of the held.
	busiest *cluster.Process
}

// cast has a flow waiting in each agent that waits, and one in an action.
func (w *world) cast(t *testing.T) *scene {
	pick := func(from ...string) string { return from[w.random.IntN(len(from))] }
	return &scene{world: w, t: t, longestOutage: time.Second, loose: []*flow{{}}, held: []*flow{
		{order: order{gate: "total"}, evidence: "full"},
		{order: order{gate: "open"}},
		{order: order{gate: "shelf", bug: declined}},
		{order: order{gate: pick("sign-in", "tidy"), bug: []bug{noBug, declined}[w.random.IntN(2)]}},
	}}
}

func (s *scene) all() []*flow { return slices.Concat(s.held, s.loose) }

// play returns the longest that a flow stood still.
func (s *scene) play(faults ...fault) (stall time.Duration) {
	t := s.t
	has := func(one fault) bool {
		return slices.ContainsFunc(faults, func(f fault) bool { return f.name == one.name })
	}
	if has(killHost) {
		for _, f := range s.all()[1:] {
			f.retries = 1
		}
	}
	for _, f := range s.held {
		require.NoError(t, s.submit(f))
	}
	for _, f := range s.held {
		require.NoError(t, await(f.atGate))
	}
	s.busiest = s.holder()
	if len(s.loose) > 1 {
		require.NoError(t, s.submit(s.loose[0]))
		time.Sleep(time.Duration(s.random.Int64N(int64(2 * time.Second))))
	}
	var work []func() error
	for _, f := range faults {
		if mend := f.strike(s); mend != nil {
			work = append(work, mend)
		}
	}
	struck := time.Now()
	for _, f := range s.held {
		close(f.through)
	}
	late := s.loose[len(s.loose)-1]
	work = append(work, func() error { return s.submit(late) })
	if has(killAgent("healing")) {
		work = append(work, func() error {
			f, err := s.healed()
			s.loose = append(s.loose, f)
			return err
		})
	}
	atOnce(t, work...)
	for _, f := range s.all() {
		f.shaky = s.shaky
		s.judge(t, f)
	}
	for _, check := range s.checks {
		check()
	}
	for _, f := range s.all() {
		stall = max(stall, f.stall(struck))
	}
	s.leavesNothing(t)
	return stall
}

func (s *scene) holder() *cluster.Process {
	busy := map[string]int64{}
	require.NoError(s.t, await(func() error {
		page, err := s.Processes(gateway)[0].Get("/status")
		var sum int64
		for _, replica := range gjson.Parse(page).Get(`replicas.#(service=="coordinator")#`).Array() {
			busy[replica.Get("address").Str] = replica.Get("busy").Int()
			sum += replica.Get("busy").Int()
		}
		return cmp.Or(err, unless(sum == int64(len(s.held)), "the coordinators do not say that they have the flows: %s", page))
	}))
	return slices.MaxFunc(s.Processes(coordinator), func(a, b *cluster.Process) int { return cmp.Compare(busy[a.Address], busy[b.Address]) })
}

// hostOf returns nil for a flow that has had none.
func (s *scene) hostOf(f *flow) *cluster.Process {
	for _, p := range s.Processes(host) {
		if s.count(s.t, `SELECT COUNT(*) FROM executions WHERE batch = $1 AND host = $2`, f.id, p.Address) > 0 {
			return p
		}
	}
	return nil
}

func (s *scene) othersThan(p *cluster.Process) []*cluster.Process {
	return slices.DeleteFunc(s.Processes(p.Service), func(other *cluster.Process) bool { return other == p })
}
