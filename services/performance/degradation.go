package performance

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
	"github.com/qamesh/qamesh/libs/loadreport"
	"github.com/qamesh/qamesh/services/performance/internal/measure"
)

// What it takes for a stretch of a run to count as worse than the rest. The two scores are far above their usual
// bars, since the best of thousands of stretches is put to the test.
const (
	fewestRequests, fewestIntervals = 10, 2
	leastTimeRatio, leastTimeRise   = 2, 20 // the rise is in milliseconds
	leastTimeScore                  = 40    // an F statistic
	starkTimeRatio, starkTimeScore  = 10, 25
	leastRateRatio, leastRateRise   = 3, 0.02
	leastRateScore                  = 25 // a G statistic
	// leastShare is the part of a run that is more than a moment.
	leastShare = 0.1
)

// A stretch sums up intervals. Their times count by their logarithms.
type stretch struct {
	requests, failed            float64
	timed, weight, logs, square float64
}

func (s stretch) plus(other stretch, sign float64) stretch {
	return stretch{
		s.requests + sign*other.requests, s.failed + sign*other.failed,
		s.timed + sign*other.timed, s.weight + sign*other.weight, s.logs + sign*other.logs, s.square + sign*other.square,
	}
}

func (s stretch) typical() float64 { return math.Exp(s.logs / s.weight) }
func (s stretch) rate() float64    { return s.failed / s.requests }
func (s stretch) scatter() float64 { return s.square - s.logs*s.logs/s.weight }

// surprise is the negative log-likelihood of the failures, at the stretch's own rate.
func (s stretch) surprise() float64 {
	if s.failed <= 0 || s.failed >= s.requests {
		return 0
	}
	return -s.failed*math.Log(s.rate()) - (s.requests-s.failed)*math.Log(1-s.rate())
}

// A change is a stretch, from one interval to another, and the rest of the run.
type change struct {
	from, to measure.Interval
	in, out  stretch
	// opens and closes are set if it starts or ends with the endpoint's requests.
	opens, closes bool
	// measured words which time was slower; empty if the stretch was found by its failures.
	measured string
}

func (c change) slowness() float64 {
	in, out := c.in, c.out
	// Any run is slower than its last moments, when the load has eased off.
	windsDown := !c.closes && out.timed < leastShare*(in.timed+out.timed)
	if windsDown || min(in.timed, out.timed) < fewestIntervals || in.logs/in.weight <= out.logs/out.weight {
		return 0
	}
	within := max(in.scatter()+out.scatter(), 1e-9)
	return (in.plus(out, 1).scatter() - within) / within * (in.timed + out.timed - 2)
}

func (c change) brokenness() float64 {
	if c.in.rate() <= c.out.rate() {
		return 0
	}
	return 2 * (c.in.plus(c.out, 1).surprise() - c.in.surprise() - c.out.surprise())
}

func (c change) slower() bool {
	// A run of few intervals, as Artillery's are, cannot score high even for a stark change.
	sure := c.slowness() > leastTimeScore || c.in.typical() >= starkTimeRatio*c.out.typical()
	return sure && c.in.typical() >= max(leastTimeRatio*c.out.typical(), c.out.typical()+leastTimeRise)
}

// lasts reports whether the stretch is long and busy enough to be known by its p95, which a few stalls can move.
func (c change) lasts() bool {
	const fewest = 4
	return c.in.timed >= max(fewest, leastShare*(c.in.timed+c.out.timed)) && c.in.requests >= fewestForPercentiles*c.in.timed
}

func (c change) failsMore() bool {
	return c.in.rate() >= max(leastRateRatio*c.out.rate(), c.out.rate()+leastRateRise)
}

// A course is an endpoint's intervals that have requests. sums[i] is the stretch of those before i.
type course struct {
	intervals []measure.Interval
	sums      []stretch
}

// courseOf times each interval by the first of figures that it has.
func (t test) courseOf(e *measure.Endpoint, figures ...string) course {
	const fullWeight = 20 // More requests than these make an interval's time no surer.
	c := course{slices.DeleteFunc(t.Timeline(e), func(each measure.Interval) bool { return each.Figures[measure.Requests] == 0 }), []stretch{{}}}
	for i, each := range c.intervals {
		s := stretch{requests: each.Figures[measure.Requests], failed: t.get(each.Endpoint, measure.Failed)}
		if at := slices.IndexFunc(figures, func(name string) bool { return t.optional(each.Endpoint, name) != nil }); at >= 0 {
			value, weight := math.Log(max(t.get(each.Endpoint, figures[at]), 1)), min(s.requests, fullWeight)
			s.timed, s.weight, s.logs, s.square = 1, weight, weight*value, weight*value*value
		}
		c.sums = append(c.sums, c.sums[i].plus(s, 1))
	}
	return c
}

// worst returns the stretch with the highest score, if that is above the bar.
func (c course) worst(score func(change) float64, bar float64) (found change, ok bool) {
	all := c.sums[len(c.intervals)]
	for from := range c.intervals {
		for to := from + 1; to <= len(c.intervals); to++ {
			in := c.sums[to].plus(c.sums[from], -1)
			// The last few requests of a run are too few to show that it recovered.
			each := change{c.intervals[from], c.intervals[to-1], in, all.plus(in, -1), c.sums[from].requests < fewestRequests, all.requests-c.sums[to].requests < fewestRequests, ""}
			if min(in.requests, each.out.requests) >= fewestRequests && score(each) > bar {
				found, bar, ok = each, score(each), true
			}
		}
	}
	return found, ok
}

// worstStretches returns the stretch in which e was slowest and the one in which it failed most, if they are beyond chance.
func (t test) worstStretches(e *measure.Endpoint) (changes []change) {
	usual := t.courseOf(e, measure.Typical, measure.P50, measure.Mean)
	if c, ok := usual.worst(change.slowness, starkTimeScore); ok && c.slower() {
		c.measured = "a typical request took"
		changes = append(changes, c)
	} else if c, ok := t.courseOf(e, measure.P95).worst(change.slowness, starkTimeScore); ok && c.slower() && c.lasts() {
		c.measured = "p95 was typically"
		changes = append(changes, c)
	}
	if c, ok := usual.worst(change.brokenness, leastRateScore); ok && c.failsMore() && (len(changes) == 0 || !changes[0].failsMore() || c.from.From < changes[0].from.From-t.Step/1000) {
		changes = append(changes, c)
	}
	return changes
}

// degradations looks at the total only if no endpoint shows a change: its requests may be too few for that.
func (t test) degradations() (findings []*finding) {
	const most = 4
	for _, e := range t.parts(measure.Request, func(*measure.Endpoint) bool { return true }) {
		for _, c := range t.worstStretches(e) {
			findings = append(findings, t.describe(e, c))
		}
	}
	if len(findings) == 0 || len(findings) > most {
		var overall []*finding
		for _, c := range t.worstStretches(t.Total) {
			overall = append(overall, t.describe(t.Total, c))
		}
		slices.SortStableFunc(findings, func(a, b *finding) int {
			return cmp.Or(cmp.Compare(a.GetKind(), b.GetKind()), cmp.Compare(a.GetFromSeconds(), b.GetFromSeconds()))
		})
		if len(findings) > most {
			var rest []string
			for _, f := range findings[most-1:] {
				rest = append(rest, f.GetSubject())
			}
			findings = append(findings[:most-1], &finding{Kind: findings[most-1].GetKind(), Text: "These were worse for a part of the run too: " + some(slices.Compact(rest)) + "."})
		}
		findings = append(overall, findings...)
	}
	return findings
}

func (t test) describe(e *measure.Endpoint, c change) *finding {
	var how []string
	if c.measured != "" {
		how = append(how, fmt.Sprintf("%s %s, against %s", c.measured, millis(c.in.typical()), millis(c.out.typical())))
	}
	if c.failsMore() {
		how = append(how, fmt.Sprintf("%s failed, against %s", percent(c.in.rate()), percent(c.out.rate())))
	}
	f := &finding{Kind: performancev1.FindingKind_FINDING_KIND_DEGRADED, Subject: e.Name, FromSeconds: &c.from.From, ToSeconds: &c.to.To}
	clock := time.UnixMilli(int64(t.Start + 1000*c.from.From)).UTC().Format(time.TimeOnly)
	when := fmt.Sprintf("degraded from about %s into the run (%s UTC)", loadreport.Elapsed(c.from.From), clock)
	switch {
	case c.closes:
		f.ToSeconds, when = nil, when+" to the end"
	case c.opens:
		f.Kind, when = performancev1.FindingKind_FINDING_KIND_WARM_UP, "was worse at first, until about "+loadreport.Elapsed(c.to.To)
	default:
		when += " until about " + loadreport.Elapsed(c.to.To)
	}
	f.Text = fmt.Sprintf("%s %s: %s in the rest of the run.", cmp.Or(e.Name, "The service"), when, strings.Join(how, ", and "))
	return f
}
