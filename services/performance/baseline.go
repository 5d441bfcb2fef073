package performance

import (
	"math"
	"regexp"
	"slices"
	"strings"

	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
	"github.com/qamesh/qamesh/libs/loadreport"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/performance/internal/measure"
)

const (
	// leastSlowdown, in milliseconds, is more than tools that round to whole ones can be off by.
	leastSlowdown = 2
	// leastErrorRise is a share of all requests.
	leastErrorRise = 0.01
	// fewestForPercentiles is the count below which p95 is the slowest request.
	fewestForPercentiles = 20
)

// compared gives each figure's name in the report.
var compared = []struct{ figure, field string }{
	{measure.P50, "p50_ms"}, {measure.P95, "p95_ms"}, {measure.ErrorRate, "error_rate"}, {measure.Throughput, "requests_per_second"},
}

var origin = regexp.MustCompile(`\w+://[^/\s]*`)

func (t test) compare(base test, tolerance float64) []*performancev1.Comparison {
	if base.Tool != t.Tool {
		t.Note("The baseline is from %s, which may time requests and count failures in another way.", base.Tool)
	}
	results := t.compareOne(t.Total, base, base.Total, tolerance)
	if len(results) == 0 {
		results = append(results, &performancev1.Comparison{Figure: "p95_ms", Verdict: unknown})
	}
	// The baseline may have been taken on another host.
	byName, byPath := map[string]*measure.Endpoint{}, map[string][]*measure.Endpoint{}
	for _, e := range base.ranked {
		path := origin.ReplaceAllString(e.Name, "")
		byName[e.Name], byPath[path] = e, append(byPath[path], e)
	}
	var added, dropped []string
	matched := map[*measure.Endpoint]bool{}
	for _, e := range t.ranked {
		was := byName[e.Name]
		if alike := byPath[origin.ReplaceAllString(e.Name, "")]; was == nil && len(alike) == 1 {
			was = alike[0]
		}
		if matched[was] = true; was == nil {
			added = append(added, e.Name)
		} else {
			results = append(results, t.compareOne(e, base, was, tolerance)...)
		}
	}
	for _, e := range base.ranked {
		if !matched[e] {
			dropped = append(dropped, e.Name)
		}
	}
	for i, names := range [][]string{added, dropped} {
		if len(names) > 0 {
			t.Note("Only %s has %s, which could not be compared: %s.", []string{"this run", "the baseline"}[i], scenario.Count(len(names), "endpoint"), some(names))
		}
	}
	return results
}

func (t test) compareOne(e *measure.Endpoint, base test, was *measure.Endpoint, tolerance float64) (results []*performancev1.Comparison) {
	count, baseCount := t.get(e, measure.Requests), base.get(was, measure.Requests)
	for _, each := range compared {
		c := &performancev1.Comparison{Endpoint: e.Name, Figure: each.field, Baseline: base.optional(was, each.figure), Current: t.optional(e, each.figure), Verdict: passed}
		before, now, worse := c.GetBaseline(), c.GetCurrent(), false
		switch {
		case c.Baseline == nil && c.Current == nil, e != t.Total && (c.Baseline == nil || c.Current == nil || each.figure == measure.Throughput):
			continue
		case c.Baseline == nil || c.Current == nil:
			c.Verdict = unknown
		case loadreport.IsTime(each.figure):
			worse = now > before*(1+tolerance) && now-before > leastSlowdown
		case each.figure == measure.Throughput:
			worse = now < before*(1-tolerance)
		default:
			worse = now-before > leastErrorRise
		}
		// What is worse on too little evidence neither fails nor passes.
		slight := loadreport.IsTime(each.figure) && min(count, baseCount) > 0 && min(count, baseCount) < fewestForPercentiles ||
			each.figure == measure.ErrorRate && byChance(before, baseCount, now, count)
		switch {
		case !worse:
		case !slight:
			c.Verdict = failed
		case e == t.Total:
			c.Verdict = unknown
		default:
			c.Verdict = notJudged
		}
		results = append(results, c)
	}
	return results
}

// byChance reports whether two rates are within two standard errors of each other.
func byChance(a, countA, b, countB float64) bool {
	pooled := (a*countA + b*countB) / (countA + countB)
	return math.Abs(a-b) < 2*math.Sqrt(pooled*(1-pooled)*(1/countA+1/countB))
}

// some lists the first few.
func some(names []string) string {
	const most = 3
	if len(names) > most {
		names = append(slices.Clone(names[:most]), "and "+loadreport.Number(float64(len(names)-most))+" more")
	}
	return strings.Join(names, ", ")
}
