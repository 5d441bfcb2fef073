package performance

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
	"github.com/qamesh/qamesh/libs/loadreport"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/performance/internal/measure"
)

const (
	passed    = performancev1.Verdict_VERDICT_PASSED
	notJudged = performancev1.Verdict_VERDICT_NOT_JUDGED
	unknown   = performancev1.Verdict_VERDICT_UNKNOWN
	failed    = performancev1.Verdict_VERDICT_FAILED
)

// A test is a run that is being assessed.
type test struct {
	*measure.Run
	// ranked holds the endpoints in the report's order.
	ranked []*measure.Endpoint
}

func testOf(run *measure.Run) test {
	t := test{run, slices.Clone(run.Endpoints)}
	if len(t.ranked) == 1 && t.ranked[0].Name == measure.Unnamed {
		t.ranked = nil
	}
	slices.SortStableFunc(t.ranked, func(a, b *measure.Endpoint) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(t.get(b, measure.Failed), t.get(a, measure.Failed)), cmp.Compare(t.get(b, measure.P95), t.get(a, measure.P95)))
	})
	return t
}

// get is for where an unknown figure may count as 0.
func (t test) get(e *measure.Endpoint, name string) float64 {
	if value, known := t.Figure(e, name); known {
		return value
	}
	return 0
}

func (t test) optional(e *measure.Endpoint, name string) *float64 {
	if value, known := t.Figure(e, name); known {
		return &value
	}
	return nil
}

func assess(run *measure.Run, by criteria) *performancev1.Run {
	t := testOf(run)
	result := &performancev1.Run{Tool: run.Tool, Sources: run.Sources, PercentileMethod: t.method(), Total: t.endpoint(run.Total, true), Checks: run.Checks, Findings: t.findings()}
	if seconds := run.Duration(); seconds > 0 {
		result.DurationSeconds = &seconds
	}
	if start := timestamppb.New(time.UnixMilli(int64(run.Start))); run.Start > 0 && start.IsValid() {
		result.StartedAt = start
	}
	for i, e := range t.ranked {
		result.Endpoints = append(result.Endpoints, t.endpoint(e, i < measure.MostTimelines))
	}
	result.Thresholds = t.ownThresholds()
	for _, each := range by.thresholds {
		result.Thresholds = append(result.Thresholds, t.judge(each)...)
	}
	if by.baseline != nil {
		result.Baseline, result.Comparisons = by.baseline.Sources, t.compare(testOf(by.baseline), by.tolerance)
	}
	t.noteGaps(result)
	result.Notes = run.Notes
	result.Verdict, result.Reason = verdictOf(result)
	return result
}

func (t test) endpoint(e *measure.Endpoint, overTime bool) *performancev1.Endpoint {
	result := &performancev1.Endpoint{Name: e.Name, Kind: e.Kind, Figures: t.figures(e), Failures: failuresOf(e)}
	if overTime {
		for _, each := range t.Timeline(e) {
			result.Timeline = append(result.Timeline, &performancev1.Interval{FromSeconds: each.From, ToSeconds: each.To, Figures: t.figures(each.Endpoint)})
		}
	}
	return result
}

func (t test) figures(e *measure.Endpoint) *performancev1.Figures {
	of := func(name string) *float64 { return t.optional(e, name) }
	return &performancev1.Figures{
		Requests: of(measure.Requests), Failed: of(measure.Failed), ErrorRate: of(measure.ErrorRate), RequestsPerSecond: of(measure.Throughput),
		MinMs: of(measure.Min), MeanMs: of(measure.Mean), P50Ms: of(measure.P50), P90Ms: of("p90"), P95Ms: of(measure.P95), P99Ms: of(measure.P99), MaxMs: of(measure.Max),
	}
}

func failuresOf(e *measure.Endpoint) (failures []*performancev1.Failure) {
	for _, reason := range slices.Sorted(maps.Keys(e.Reasons)) {
		failures = append(failures, &performancev1.Failure{Reason: reason, Count: e.Reasons[reason]})
	}
	slices.SortStableFunc(failures, func(a, b *performancev1.Failure) int { return cmp.Compare(b.GetCount(), a.GetCount()) })
	return failures
}

func (t test) method() string {
	method := "nearest rank"
	if t.Interpolates {
		method = "interpolated as k6 does"
	}
	switch {
	case !t.Sampled():
		return "as " + t.Tool + " gives them"
	case t.Total.Times.Sketched():
		return fmt.Sprintf("within %s, from a sketch, %s", loadreport.Percent(measure.SketchError), method)
	}
	return "exact, " + method
}

// fullerFiles names, for each tool, the file that has endpoints and times.
var fullerFiles = map[string]string{
	"k6": "the log of k6 run --out json=FILE", "vegeta": "the results, from vegeta encode", "Gatling": "simulation.log",
	"Locust": "the _stats.csv and _stats_history.csv of locust --csv NAME --csv-full-history", "Artillery": "a report made with the plugin metrics-by-endpoint",
}

func (t test) noteGaps(result *performancev1.Run) {
	var lacks []string
	if !slices.ContainsFunc(t.ranked, func(e *measure.Endpoint) bool { return e.Kind != measure.Subset }) {
		lacks = append(lacks, "which endpoint each request went to")
	}
	if len(result.GetTotal().GetTimeline()) == 0 {
		lacks = append(lacks, "when each request was made")
	}
	switch {
	case len(lacks) == 0:
	case !t.Sampled():
		t.Note("The files do not say %s. For that, add %s.", strings.Join(lacks, ", or "), fullerFiles[t.Tool])
	default:
		t.Note("The log does not say %s. A time must be a whole count since 1970, or a date with the year first.", strings.Join(lacks, ", or "))
	}
	if result.GetTotal().GetFigures().Failed == nil {
		t.Note("The files do not say how many requests failed.")
	}
	if t.Tool == "k6" && len(t.Thresholds)+len(t.Metrics) == 0 {
		t.Note("The files record no threshold. If the script has any, k6's CSV log and its machine-readable summary leave them out.")
	}
}

func verdictOf(run *performancev1.Run) (performancev1.Verdict, string) {
	thresholds, comparisons := map[performancev1.Verdict]int{}, map[performancev1.Verdict]int{}
	for _, each := range run.GetThresholds() {
		thresholds[each.GetVerdict()]++
	}
	for _, each := range run.GetComparisons() {
		comparisons[each.GetVerdict()]++
	}
	verdict, grounds := passed, []string(nil)
	say := func(holds bool, leadsTo performancev1.Verdict, format string, args ...any) {
		if holds {
			verdict, grounds = max(verdict, leadsTo), append(grounds, fmt.Sprintf(format, args...))
		}
	}
	all := scenario.Count(len(run.GetThresholds()), "threshold")
	say(run.GetTotal().GetFigures().GetErrorRate() >= 1, failed, "every request failed")
	say(thresholds[failed] > 0, failed, "%d of %s broken", thresholds[failed], all)
	say(comparisons[failed] > 0, failed, "%s from the baseline", scenario.Count(comparisons[failed], "regression"))
	say(thresholds[unknown] > 0, unknown, "%d of %s could not be judged", thresholds[unknown], all)
	say(comparisons[unknown] > 0, unknown, "%s could not be compared with the baseline", scenario.Count(comparisons[unknown], "figure"))
	say(verdict == passed && thresholds[passed] > 0, passed, "%s kept", all)
	say(verdict == passed && comparisons[passed] > 0, passed, "no regression from the baseline")
	say(len(grounds) == 0, notJudged, "no threshold and no baseline")
	return verdict, strings.Join(grounds, "; ")
}
