//go:build linux

package faults

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/e2e/cluster"
)

// mostDelay is what the loss of an agent or a coordinator may cost a flow.
const mostDelay = 15 * time.Second

func killAgents() (all []fault) {
	for _, name := range agents {
		all = append(all, killAgent(name))
	}
	return all
}

// step ends the test if a part fails, since the next would find the cluster in no known state.
func step(t *testing.T, name string, part func(*testing.T)) {
	if !t.Run(name, part) {
		t.FailNow()
	}
}

// Its parts share one cluster, and its scenes several faults each, to be quick. It asserts nothing about time.
func TestCluster(t *testing.T) {
	w := newWorld(t, 1)
	step(t, "starts before its edges", w.startsBeforeItsEdges)
	w.furnish(t)
	step(t, "traces an execution", w.tracesAnExecution)
	step(t, "serves the command line", w.servesTheCommandLine)
	step(t, "reaches the generators", w.reachesTheGenerators)
	step(t, "fires a schedule once", w.firesAScheduleOnce)
	step(t, "queues and takes turns", w.queuesAndTakesTurns)
	step(t, "refuses calls without the token", w.refusesCallsWithoutTheToken)
	w.leavesNothing(t)
	play := func(name string, faults ...fault) {
		step(t, name, func(t *testing.T) { t.Logf("The longest stall was %.1f s.", w.cast(t).play(faults...).Seconds()) })
	}
	play("loses every agent, with every task delivered twice", append(killAgents(), deliverTwice)...)
	step(t, "shows its status", w.showsItsStatus)
	step(t, "serves the dashboard's metrics", w.servesTheDashboardsMetrics)
	step(t, "recycles browsers", w.recyclesBrowsers)
	play("pauses a coordinator and drains a host", drainHost, pauseCoordinator)
	play("loses a coordinator, a gateway and a NATS node", killGateway, loseNATSNode, killCoordinator)
	play("loses every edge", restartNATS, restartRedis, restartPostgres, restartS3)
	play("loses a browser host", killHost)
	step(t, "stops cleanly", w.stopsCleanly)
	step(t, "logs no secret", w.logsHoldNoSecret)
}

// Each fault comes alone, and at least once.
func TestChaos(t *testing.T) {
	if os.Getenv("CHAOS") == "" {
		t.Skip("make chaos runs it")
	}
	const scenes = 34
	w := newWorld(t, rand.Uint64N(1_000_000))
	require.NoError(t, cluster.Together(w.Processes(), (*cluster.Process).Start))
	w.furnish(t)
	w.leavesNothing(t)
	kinds := append(killAgents(), killCoordinator, houndCoordinators, pauseCoordinator, killGateway, killHost, killRenderers, drainHost, restartEverything,
		restartNATS, restartRedis, restartPostgres, restartS3, loseNATSNode, deliverTwice)
	plan := slices.Clone(kinds)
	for len(plan) < scenes {
		plan = append(plan, kinds[w.random.IntN(len(kinds))])
	}
	w.random.Shuffle(len(plan), func(i, j int) { plan[i], plan[j] = plan[j], plan[i] })

	stalls := map[string][]time.Duration{}
	defer w.summarise(stalls)
	for i, f := range append([]fault{noFault}, plan...) {
		step(t, fmt.Sprint(i, " ", f.name), func(t *testing.T) {
			s := w.cast(t)
			s.longestOutage, s.loose = 6*time.Second, []*flow{{order: order{bug: []bug{noBug, declined, wrongTotal}[w.random.IntN(3)]}}, {}}
			stall := s.play(f)
			if stalls[f.name] = append(stalls[f.name], stall); f.bounded {
				assert.LessOrEqual(t, stall, mostDelay)
			}
		})
	}
	for _, name := range []string{"verification", coordinator} {
		step(t, "a long wait loses its "+name, func(t *testing.T) { stalls["kill "+name+" in a long wait"] = []time.Duration{w.waitsNoLonger(t, name)} })
	}
	assert.GreaterOrEqual(t, len(w.flows), 200)
	step(t, "stops cleanly", w.stopsCleanly)
	step(t, "logs no secret", w.logsHoldNoSecret)
}

// waitsNoLonger returns how far past its timeout a check fails, if that service is killed late in its wait.
func (w *world) waitsNoLonger(t *testing.T, service string) time.Duration {
	const timeout = 30 * time.Second
	f := &flow{order: order{bug: wrongTotal}}
	w.enter(f)
	accepted, err := w.api.Do("POST /api/executions", `{"flow": {"name": "waits", "steps": ["Navigate to %s/%s/{uuid}/open", "The page shows 'Never'"]}, "options": {"timeout": "30s"}}`, w.shop.URL, f.name)
	require.NoError(t, err)
	f.id = accepted.Get("id").Str
	require.NoError(t, await(func() error { return unless(f.reached("open"), "the page was not opened") }))
	time.Sleep(timeout - 5*time.Second)
	require.NoError(t, cluster.Together(w.Processes(service), func(p *cluster.Process) error { p.Kill(); return p.Start() }))
	require.NoError(t, w.finish(f))
	assert.Equal(t, []any{fail, 2.0}, f.result.Get("[status,failed_step]").Value())
	delay := f.result.Get("end_time").Time().Sub(f.submitted()[0].at) - timeout
	assert.Positive(t, delay)
	assert.LessOrEqual(t, delay, mostDelay)
	return delay
}

// noFault shows how much of a stall is the flows' own work.
var noFault = fault{"(none)", false, func(*scene) func() error { return nil }}

func (w *world) summarise(stalls map[string][]time.Duration) {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "\nFAULT\tTIMES\tLONGEST STALL")
	for _, name := range slices.Sorted(maps.Keys(stalls)) {
		fmt.Fprintf(out, "%s\t%d\t%.1f s\n", name, len(stalls[name]), slices.Max(stalls[name]).Seconds())
	}
	verdicts := map[string]int{}
	for _, f := range w.flows {
		attempts := strings.NewReplacer("STATUS_", "", `"`, "", "[", "", "]", "", ",", ", then ").Replace(f.result.Get("attempts.#.outcome.status").Raw)
		if strings.Contains(f.result.Get("attempts.#.outcome.warnings").Raw, "was not kept") {
			attempts += ", with evidence missing"
		}
		verdicts[map[bool]string{true: "PASS", false: "FAIL"}[f.bug == noBug]+"\t"+attempts]++
	}
	fmt.Fprintln(out, "\nDUE\tGOT\tFLOWS")
	for _, row := range slices.Sorted(maps.Keys(verdicts)) {
		fmt.Fprintf(out, "%s\t%d\n", row, verdicts[row])
	}
	out.Flush()
}
