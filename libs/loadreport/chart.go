package loadreport

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
)

// The plot, within the view box of page.html.
const plotLeft, plotWidth, plotBottom, plotHeight = 52.0, 412.0, 168.0, 158.0

type chart struct {
	Title  string
	Lines  []line
	Bars   []bar
	Bands  []bar
	XTicks []tick
	YTicks []tick
}

type line struct{ Label, Class, Path string }

type bar struct{ X, Y, Width, Height float64 }

type tick struct {
	At    float64
	Label string
}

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

// charts shows an endpoint over time or, if the files have no times, its percentiles.
func charts(run *performancev1.Run, e *performancev1.Endpoint) []chart {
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
	var all []chart
	if has(p50) {
		all = append(all, timeChart("Response time, ms", timeline, marked, p50, p95))
	} else if has(mean) {
		all = append(all, timeChart("Response time, ms", timeline, marked, mean))
	}
	return append(all, timeChart("Requests per second", timeline, marked, traffic, failing))
}

func timeChart(title string, timeline []*performancev1.Interval, marked []*performancev1.Finding, all ...series) chart {
	c, most, end := chart{Title: title}, 0.0, max(timeline[len(timeline)-1].GetToSeconds(), 1)
	for _, s := range all {
		for _, each := range timeline {
			most = max(most, *cmp.Or(s.value(each.GetFigures()), new(0.0)))
		}
	}
	x, y := func(seconds float64) float64 { return tenths(plotLeft + plotWidth*seconds/end) }, c.scale(most)
	for _, s := range all {
		var path strings.Builder
		pen := "M"
		for _, each := range timeline {
			if value := s.value(each.GetFigures()); value == nil {
				pen = "M"
			} else { // "h0" makes a dot of a point that stands alone.
				fmt.Fprintf(&path, "%s%v %vh0", pen, x((each.GetFromSeconds()+each.GetToSeconds())/2), y(*value))
				pen = "L"
			}
		}
		if path.Len() > 0 {
			c.Lines = append(c.Lines, line{s.label, s.class, path.String()})
		}
	}
	for _, f := range marked {
		from, to := x(f.GetFromSeconds()), x(*cmp.Or(f.ToSeconds, &end))
		c.Bands = append(c.Bands, bar{from, plotBottom - plotHeight, tenths(to - from), plotHeight})
	}
	unit := 1.0
	for unit < 3600 && end > 5*60*unit {
		unit *= 60
	}
	for at, step := 0.0, unit*max(1, roundUp(end/unit/6)); at <= end; at += step {
		c.XTicks = append(c.XTicks, tick{x(at), Number(at/unit) + map[float64]string{1: "s", 60: "m", 3600: "h"}[unit]})
	}
	return c
}

func percentileChart(f *performancev1.Figures) []chart {
	labels, values := []string{"min", "p50", "p90", "p95", "p99", "max"}, []*float64{f.MinMs, f.P50Ms, f.P90Ms, f.P95Ms, f.P99Ms, f.MaxMs}
	if f.P50Ms == nil && f.P95Ms == nil {
		return nil
	}
	c := chart{Title: "Response time by percentile, ms"}
	y, slot := c.scale(max(f.GetP50Ms(), f.GetP95Ms(), f.GetP99Ms(), f.GetMaxMs())), plotWidth/float64(len(values))
	for i, value := range values {
		middle := plotLeft + slot*(float64(i)+0.5)
		if value == nil {
			labels[i] += " ?"
		} else {
			c.Bars = append(c.Bars, bar{tenths(middle - slot/4), y(*value), tenths(slot / 2), tenths(plotBottom - y(*value))})
		}
		c.XTicks = append(c.XTicks, tick{tenths(middle), labels[i]})
	}
	return []chart{c}
}

// scale draws an axis from 0 to most or a little more, and returns where a value lies on it.
func (c *chart) scale(most float64) func(float64) float64 {
	most = max(most, 0.001)
	step := roundUp(most / 5)
	steps := math.Ceil(most / step)
	y := func(value float64) float64 { return tenths(plotBottom - plotHeight*value/(steps*step)) }
	for i := 0.0; i <= steps; i++ {
		c.YTicks = append(c.YTicks, tick{y(i * step), Number(i * step)})
	}
	return y
}

// roundUp returns 1, 2 or 5 times a power of ten.
func roundUp(value float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(value)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= value {
			return factor * power
		}
	}
	return 10 * power
}

func tenths(value float64) float64 { return math.Round(value*10) / 10 }
