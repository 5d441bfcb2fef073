package performance

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/qamesh/qamesh/services/performance/internal/measure"
)

var trials = flag.Int("trials", 20, "how many runs of each shape TestChanceIsNoDegradation makes up")

// behaviour gives a request's time and status, from its endpoint, the second that it starts in and a usual time.
type behaviour func(endpoint string, second int, usual float64, random *rand.Rand) (float64, string)

// simulate has two endpoints share the requests.
func simulate(seed, seconds, perSecond int, behave behaviour) test {
	run, random := measure.NewRun("JMeter"), rand.New(rand.NewPCG(uint64(seed), 0))
	for i := range seconds * perSecond {
		s := measure.Sample{Kind: measure.Request, Label: []string{"list", "pay"}[i%2], Start: 1.7e12 + float64(i*1000/perSecond)}
		s.Millis, s.Status = behave(s.Label, i/perSecond, 80*math.Exp(0.4*random.NormFloat64()), random)
		s.Failed = s.Status != ""
		run.Record(s)
	}
	return testOf(run)
}

// affects makes a share of an endpoint's requests, or with no name of all, slower or fail for a time.
func affects(name string, from, to int, share, factor float64, status string) behaviour {
	return func(endpoint string, second int, usual float64, random *rand.Rand) (float64, string) {
		if cmp.Or(name, endpoint) == endpoint && second >= from && second < to && random.Float64() < share {
			return usual * factor, status
		}
		return usual, ""
	}
}

func TestFindings(t *testing.T) {
	for name, c := range map[string]struct {
		behave behaviour
		want   []string
	}{
		"healthy":          {affects("", 0, 0, 0, 1, ""), nil},
		"slow from midway": {affects("pay", 30, 60, 1, 3, ""), []string{"DEGRADED pay 30-"}},
		"slow for a while": {affects("pay", 20, 25, 1, 3, ""), []string{"DEGRADED pay 20-25"}},
		"a growing tail":   {affects("pay", 40, 60, 0.25, 6, ""), []string{"DEGRADED pay 40-"}},
		"an outage":        {affects("pay", 10, 20, 0.8, 1, "503"), []string{"DEGRADED pay 10-20", "ERRORS pay"}},
		"errors all over":  {affects("", 0, 60, 0.1, 1, "500"), []string{"ERRORS"}},
		"a cold start":     {affects("list", 0, 3, 1, 3, ""), []string{"WARM_UP list 0-3"}},
		"winding down":     {affects("", 58, 60, 1, 0.2, ""), nil},
		"a rate limit":     {affects("", 0, 60, 0.7, 0.2, "429"), []string{"ERRORS", "FAST_FAILURES"}},
		"a slow endpoint":  {affects("pay", 0, 60, 1, 10, ""), []string{"SLOW_ENDPOINT pay"}},
		"a long tail":      {affects("list", 0, 60, 0.03, 40, ""), []string{"LONG_TAIL list"}},
		"all time out":     {affects("", 0, 60, 1, 100, "504"), []string{"ALL_FAILED"}},
	} {
		var got []string
		for _, f := range simulate(1, 60, 60, c.behave).findings() {
			line := strings.TrimSpace(strings.TrimPrefix(f.GetKind().String(), "FINDING_KIND_") + " " + f.GetSubject())
			if f.FromSeconds != nil {
				line += fmt.Sprintf(" %v-", f.GetFromSeconds())
			}
			if f.ToSeconds != nil {
				line += fmt.Sprint(f.GetToSeconds())
			}
			got = append(got, line)
		}
		assert.Equal(t, c.want, got, name)
	}
}

// TestChanceIsNoDegradation makes up runs that never change, however noisy they are.
func TestChanceIsNoDegradation(t *testing.T) {
	for name, behave := range map[string]behaviour{
		"steady": affects("", 0, 0, 0, 1, ""), "3% fail": affects("", 0, 99, 0.03, 1, "500"),
		"3% stall": affects("", 0, 99, 0.03, 30, ""), "30% miss a cache": affects("", 0, 99, 0.3, 10, ""),
	} {
		invented := 0
		for seed := range *trials {
			if len(simulate(seed, 15+seed*7%59, []int{4, 10, 30, 100}[seed%4], behave).degradations()) > 0 {
				invented++
			}
		}
		t.Logf("%s: a change was found in %d of %d runs", name, invented, *trials)
		assert.LessOrEqual(t, invented, *trials/50, name)
	}
}

func TestLargeRunsAreBounded(t *testing.T) {
	run, random := measure.NewRun("JMeter"), rand.New(rand.NewPCG(1, 0))
	var times []float64
	for i := range measure.MostExact + 1000 {
		times = append(times, math.Exp(4+random.NormFloat64()))
		s := measure.Sample{Kind: measure.Request, Label: "home", Start: 1.7e12 + float64(i)*500, Millis: times[i]}
		if i%100 == 0 {
			s.Label, s.Failed, s.Message = fmt.Sprint("page ", i), true, fmt.Sprint("fault ", i)
		}
		run.Record(s)
	}
	slices.Sort(times)
	p95, result := times[len(times)*95/100-1], testOf(run)
	assert.InEpsilon(t, p95, result.get(run.Total, measure.P95), measure.SketchError)
	assert.Contains(t, result.method(), "within 1%")
	assert.Len(t, run.Endpoints, 501)
	assert.Len(t, run.Total.Reasons, 21)
	counted, timeline := 0.0, run.Timeline(run.Total)
	for _, each := range timeline {
		counted += each.Figures[measure.Requests]
	}
	assert.LessOrEqual(t, len(timeline), 120)
	assert.EqualValues(t, len(times), counted)
	for factor, want := range map[float64]any{0.97: failed, 0.9999: unknown, 1.03: passed} {
		assert.Equal(t, want, result.judgeOne(threshold{figure: measure.P95, operator: "<", limit: p95 * factor}, run.Total).GetVerdict(), factor)
	}
}
