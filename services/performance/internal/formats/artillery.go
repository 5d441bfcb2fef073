package formats

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/qamesh/qamesh/services/performance/internal/measure"
)

const (
	byEndpoint = "plugins.metrics-by-endpoint."
	// artilleryStep is how often Artillery sums up, in milliseconds.
	artilleryStep = 10_000
)

func readArtillery(doc gjson.Result, run *measure.Run) error {
	whole := doc.Get("aggregate")
	if !whole.Get("counters").Exists() && !whole.Get("requestsCompleted").Exists() {
		return errUnknown
	}
	counters := whole.Get("counters").Map()
	// Other engines count errors but no requests, which would read as if all had failed.
	if len(counters) > 0 && counters["http.requests"].Num == 0 {
		return nil
	}
	for e, period := range artilleryPeriod(whole, run) {
		e.State(period.Figures)
		e.Reasons = period.Reasons
	}
	run.Total.Figures[measure.Requests] = max(run.Total.Figures[measure.Requests], counters["http.requests"].Num)
	run.Succeeded.State(artilleryTimes(whole.Get(`summaries.http\.response_time\.2xx`)))
	if passed, failed := counters["plugins.expect.ok"].Num, counters["plugins.expect.failed"].Num; passed+failed > 0 {
		run.Check("expectations", passed, failed)
	}
	if passed, failed := counters["vusers.completed"].Num, counters["vusers.failed"].Num; passed+failed > 0 {
		run.Check("virtual users finish their scenario", passed, failed)
	}
	run.Span(instant(whole.Get("firstMetricAt").Raw), instant(whole.Get("lastMetricAt").Raw))
	run.Step = artilleryStep
	for _, each := range doc.Get("intermediate").ForEach {
		at := instant(each.Get("period").String())
		if end := instant(each.Get("timestamp").Str); at == 0 && end > artilleryStep { // Version 1 stamps a period's end.
			at = cmp.Or(run.End, end-artilleryStep)
			run.Span(at, end)
		}
		if at == 0 {
			continue
		}
		for e, period := range artilleryPeriod(each, run) {
			slice, timed := run.Slice(e, at), period.Figures["timed"]
			alone := slice.Requests == 0
			if slice.Add(period.Figures[measure.Requests], period.Figures[measure.Failed], timed, timed*period.Figures[measure.Mean]); alone && run.Step == artilleryStep {
				slice.Stated = period.Figures
			}
		}
	}
	return nil
}

// artilleryPeriod gives the figures, in one period, of each of the run's endpoints and of its total.
func artilleryPeriod(period gjson.Result, run *measure.Run) map[*measure.Endpoint]*measure.Endpoint {
	all := map[*measure.Endpoint]*measure.Endpoint{}
	of := func(e *measure.Endpoint) *measure.Endpoint {
		if all[e] == nil {
			all[e] = measure.NewEndpoint()
			all[e].Name, all[e].Figures = e.Name, measure.Figures{measure.Requests: 0, measure.Failed: 0}
		}
		return all[e]
	}
	count := func(e *measure.Endpoint, status, problem string, n gjson.Result) {
		// "Failed capture or match" and the like follow an answer, which is counted already.
		if !isAmount(n) || strings.HasPrefix(problem, "Failed ") {
			return
		}
		if of(e).Figures[measure.Requests] += n.Num; problem != "" || status >= "400" {
			of(e).Figures[measure.Failed] += n.Num
			of(e).Blame(measure.Reason(status, problem), n.Num)
		}
	}
	for status, n := range period.Get("codes").ForEach {
		count(run.Total, status.Str, "", n)
	}
	for problem, n := range period.Get("errors").ForEach {
		count(run.Total, "", problem.Str, n)
	}
	for key, n := range period.Get("counters").ForEach {
		rest, isEndpoint := strings.CutPrefix(key.Str, byEndpoint)
		if status, is := strings.CutPrefix(rest, "http.codes."); is {
			count(run.Total, status, "", n)
		} else if problem, is := strings.CutPrefix(rest, "errors."); is {
			count(run.Total, "", problem, n)
		} else if name, status, is := strings.Cut(rest, ".codes."); is && isEndpoint {
			count(run.Endpoint(measure.Request, name), status, "", n)
		} else if name, problem, is := strings.Cut(rest, ".errors."); is && isEndpoint {
			count(run.Endpoint(measure.Request, name), "", problem, n)
		}
	}
	of(run.Total).State(artilleryTimes(period.Get("latency")))
	for key, times := range period.Get("summaries").ForEach {
		if name, is := strings.CutPrefix(key.Str, byEndpoint+"response_time."); is {
			of(run.Endpoint(measure.Request, name)).State(artilleryTimes(times))
		} else if key.Str == "http.response_time" {
			of(run.Total).State(artilleryTimes(times))
		}
	}
	return all
}

func artilleryTimes(times gjson.Result) measure.Figures {
	figures := figuresOf(times, map[string]string{
		measure.Min: "min", measure.Mean: "mean", measure.Max: "max", measure.P50: "median", "p75": "p75", "p90": "p90", measure.P95: "p95", measure.P99: "p99", "p99.9": "p999",
	})
	if _, known := figures[measure.Mean]; known {
		figures["timed"] = times.Get("count").Num
	}
	return figures
}
