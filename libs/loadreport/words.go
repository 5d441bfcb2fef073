// Package loadreport shows the performance agent's report to people: as text, and as a page.
package loadreport

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"

	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
)

// How much worse than its baseline a run may be, in percent.
const (
	DefaultTolerance = 20
	MaxTolerance     = 1000
)

const (
	passed  = performancev1.Verdict_VERDICT_PASSED
	failed  = performancev1.Verdict_VERDICT_FAILED
	unknown = performancev1.Verdict_VERDICT_UNKNOWN
)

var (
	english    = message.NewPrinter(language.English)
	timeFigure = regexp.MustCompile(`^(min|avg|max|p(100|\d\d?(\.\d+)?)(_ms)?)$`)
)

// IsTime reports whether a figure of that name is in milliseconds.
func IsTime(figure string) bool { return timeFigure.MatchString(figure) }

// Number keeps four digits or so, and never rounds a small value to 0.
func Number(value float64) string {
	decimals := 0
	if size := math.Abs(value); size > 0 {
		decimals = min(max(0, 3-int(math.Floor(math.Log10(size)))), 9)
	}
	return english.Sprint(number.Decimal(value, number.MaxFractionDigits(decimals)))
}

// Millis words a response time.
func Millis(value float64) string { return Number(value) + " ms" }

// Percent words a share.
func Percent(share float64) string { return Number(100*share) + "%" }

// Elapsed words a number of seconds, such as "1m12s".
func Elapsed(seconds float64) string {
	return (time.Duration(math.Round(seconds)) * time.Second).String()
}

// Value words a figure with its unit.
func Value(figure string, value float64) string {
	if IsTime(figure) {
		return Millis(value)
	} else if figure == "error_rate" {
		return Percent(value)
	}
	return Number(value)
}

// Word names a verdict.
func Word(v performancev1.Verdict) string {
	return cmp.Or(map[performancev1.Verdict]string{passed: "PASS", failed: "FAIL", unknown: "UNKNOWN"}[v], "NOT JUDGED")
}

// orDash marks what is unknown.
func orDash(value *float64, word func(float64) string) string {
	if value == nil {
		return "-"
	}
	return word(*value)
}

// Columns heads the table of Rows.
var Columns = []string{"Endpoint", "Requests", "Failed", "Req/s", "Mean", "p50", "p90", "p95", "p99", "Max"}

// Name says what kind an endpoint is, unless it is the usual one.
func Name(e *performancev1.Endpoint) string {
	switch e.GetKind() {
	case performancev1.EndpointKind_ENDPOINT_KIND_GROUP:
		return e.GetName() + " (group)"
	case performancev1.EndpointKind_ENDPOINT_KIND_SUBSET:
		return e.GetName() + " (subset)"
	}
	return cmp.Or(e.GetName(), "All requests")
}

// Rows has the total first.
func Rows(run *performancev1.Run) (all [][]string) {
	for _, e := range append([]*performancev1.Endpoint{run.GetTotal()}, run.GetEndpoints()...) {
		f := e.GetFigures()
		failures := orDash(f.Failed, Number)
		if f.GetErrorRate() > 0 {
			failures += " (" + Percent(f.GetErrorRate()) + ")"
		}
		row := []string{Name(e), orDash(f.Requests, Number), failures}
		for _, value := range []*float64{f.RequestsPerSecond, f.MeanMs, f.P50Ms, f.P90Ms, f.P95Ms, f.P99Ms, f.MaxMs} {
			row = append(row, orDash(value, Number))
		}
		all = append(all, row)
	}
	return all
}

// Title is such as "k6, 25s, from 2026-01-31 11:51:58 UTC".
func Title(run *performancev1.Run) string {
	parts := []string{run.GetTool()}
	if run.DurationSeconds != nil {
		parts = append(parts, Elapsed(run.GetDurationSeconds()))
	}
	if run.GetStartedAt() != nil {
		parts = append(parts, "from "+run.GetStartedAt().AsTime().Format(time.DateTime)+" UTC")
	}
	return strings.Join(parts, ", ")
}

// A Ruling is a threshold or a comparison, in words.
type Ruling struct {
	Verdict      performancev1.Verdict
	What, Detail string
}

// A Section has its rulings the worst first.
type Section struct {
	Title   string
	Rulings []Ruling
}

// Sections leaves out those that are empty.
func Sections(run *performancev1.Run) []Section {
	all := []Section{{Title: "Thresholds"}, {Title: "Against the baseline"}}
	for _, t := range run.GetThresholds() {
		all[0].Rulings = append(all[0].Rulings, Ruling{t.GetVerdict(), strings.TrimSpace(t.GetSubject() + " " + t.GetExpression()), t.GetDetail()})
	}
	for _, c := range run.GetComparisons() {
		word := func(value float64) string { return Value(c.GetFigure(), value) }
		detail := orDash(c.Baseline, word) + " → " + orDash(c.Current, word)
		switch both := c.Baseline != nil && c.Current != nil; {
		case both && c.GetVerdict() != passed && c.GetVerdict() != failed:
			detail += ", but of too few requests to tell"
		case both && c.GetBaseline() > 0 && c.GetFigure() != "error_rate":
			detail += fmt.Sprintf(" (%+.0f%%)", 100*(c.GetCurrent()/c.GetBaseline()-1))
		}
		figure := strings.ReplaceAll(strings.TrimSuffix(c.GetFigure(), "_ms"), "_", " ")
		all[1].Rulings = append(all[1].Rulings, Ruling{c.GetVerdict(), cmp.Or(c.GetEndpoint(), "All requests") + " " + figure, detail})
	}
	for _, s := range all {
		slices.SortStableFunc(s.Rulings, func(a, b Ruling) int { return cmp.Compare(b.Verdict, a.Verdict) })
	}
	return slices.DeleteFunc(all, func(s Section) bool { return len(s.Rulings) == 0 })
}
