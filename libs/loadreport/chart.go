package loadreport

import (
	"cmp"
	"slices"

	"github.com/qamesh/qamesh/libs/chart"
	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
)

// A series is one figure over time.
type series struct {
	label, class string
	value        func(*performancev1.Figures) *float64
}

var (
	p50     = series{"p50", "first", func(f *performancev1.Figures) *float64 { return f.P50Ms }}
	p95     = series{"p95", "second", func(f *performancev1.Figures) *float64 { return f.P95Ms }}
	mean    = series{"mean", "first", func(f *performancev1.Figures) *float64 { return f.MeanMs }}
	traffic = series{"all", "first", func(f *performancev1.Figures) *float64 { return f.RequestsPerSecond }}
	failing = series{"failed", "bad", func(f *performancev1.Figures) *float64 {
		if f.Failed == nil || f.RequestsPerSecond == nil {
			return nil
		}
		return new(f.GetErrorRate() * f.GetRequestsPerSecond())
	}}
)

// Charts shows an endpoint over time or, if the files have no times, its percentiles.
func Charts(run *performancev1.Run, e *performancev1.Endpoint) []chart.Chart {
	timeline := e.GetTimeline()
	if len(timeline) == 0 {
		return percentileChart(e.GetFigures())
	}
	has := func(s series) bool {
		return slices.ContainsFunc(timeline, func(each *performancev1.Interval) bool { return s.value(each.GetFigures()) != nil })
	}
	var marked []*performancev1.Finding
	for _, f := range run.GetFindings() {
		if f.GetKind() == performancev1.FindingKind_FINDING_KIND_DEGRADED && f.FromSeconds != nil && (f.GetSubject() == e.GetName() || e.GetName() == "") {
			marked = append(marked, f)
		}
	}
	var all []chart.Chart
	if has(p50) {
		all = append(all, timeChart("Response time, ms", timeline, marked, p50, p95))
	} else if has(mean) {
		all = append(all, timeChart("Response time, ms", timeline, marked, mean))
	}
	return append(all, timeChart("Requests per second", timeline, marked, traffic, failing))
}

func timeChart(title string, timeline []*performancev1.Interval, marked []*performancev1.Finding, all ...series) chart.Chart {
	c, most, end := chart.Chart{Title: title}, 0.0, max(timeline[len(timeline)-1].GetToSeconds(), 1)
	for _, s := range all {
		for _, each := range timeline {
			most = max(most, *cmp.Or(s.value(each.GetFigures()), new(0.0)))
		}
	}
	x, y := func(seconds float64) float64 { return chart.Tenths(chart.Left + chart.Width*seconds/end) }, c.Scale(most, Number)
	for _, s := range all {
		line := chart.Line{Label: s.label, Class: s.class}
		for _, each := range timeline {
			if value := s.value(each.GetFigures()); value == nil {
				line.Gap()
			} else {
				line.To(x((each.GetFromSeconds()+each.GetToSeconds())/2), y(*value))
			}
		}
		if line.Path != "" {
			c.Lines = append(c.Lines, line)
		}
	}
	for _, f := range marked {
		from, to := x(f.GetFromSeconds()), x(*cmp.Or(f.ToSeconds, &end))
		c.Bands = append(c.Bands, chart.Bar{X: from, Y: chart.Bottom - chart.Height, Width: chart.Tenths(to - from), Height: chart.Height})
	}
	unit := 1.0
	for unit < 3600 && end > 5*60*unit {
		unit *= 60
	}
	for at, step := 0.0, unit*max(1, chart.RoundUp(end/unit/6)); at <= end; at += step {
		c.XTicks = append(c.XTicks, chart.Tick{At: x(at), Label: Number(at/unit) + map[float64]string{1: "s", 60: "m", 3600: "h"}[unit]})
	}
	return c
}

func percentileChart(f *performancev1.Figures) []chart.Chart {
	labels, values := []string{"min", "p50", "p90", "p95", "p99", "max"}, []*float64{f.MinMs, f.P50Ms, f.P90Ms, f.P95Ms, f.P99Ms, f.MaxMs}
	if f.P50Ms == nil && f.P95Ms == nil {
		return nil
	}
	c := chart.Chart{Title: "Response time by percentile, ms"}
	y, slot := c.Scale(max(f.GetP50Ms(), f.GetP95Ms(), f.GetP99Ms(), f.GetMaxMs()), Number), chart.Width/float64(len(values))
	for i, value := range values {
		middle := chart.Left + slot*(float64(i)+0.5)
		if value == nil {
			labels[i] += " ?"
		} else {
			c.Bars = append(c.Bars, chart.Bar{X: chart.Tenths(middle - slot/4), Y: y(*value), Width: chart.Tenths(slot / 2), Height: chart.Tenths(chart.Bottom - y(*value))})
		}
		c.XTicks = append(c.XTicks, chart.Tick{At: chart.Tenths(middle), Label: labels[i]})
	}
	return []chart.Chart{c}
}
