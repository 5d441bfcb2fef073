package formats

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
	"github.com/qamesh/qamesh/libs/loadreport"
	"github.com/qamesh/qamesh/services/performance/internal/measure"
)

// readK6Summary reads both --summary-export and the data of handleSummary.
func readK6Summary(doc gjson.Result, run *measure.Run) error {
	run.Seconds = doc.Get("state.testRunDurationMs").Num / 1000
	readK6Group(doc.Get("root_group"), run, 0)
	return readK6Metrics(doc.Get("metrics").Map(), run)
}

func readK6NewSummary(doc gjson.Result, run *measure.Run) error {
	run.Seconds = doc.Get("config.duration").Num
	metrics := map[string]gjson.Result{}
	for _, metric := range doc.Get("results.metrics").Array() {
		metrics[metric.Get("name").Str] = metric
	}
	for _, check := range doc.Get("results.checks.results").Array() {
		run.Check(check.Get("name").Str, check.Get("passes").Num, check.Get("fails").Num)
	}
	if doc.Get("results.passed").Type == gjson.False {
		run.Thresholds = append(run.Thresholds, &performancev1.Threshold{Expression: "k6's own verdict", FromFile: true, Verdict: performancev1.Verdict_VERDICT_FAILED})
	}
	return readK6Metrics(metrics, run)
}

// readK6Group takes lists, and objects by name.
func readK6Group(group gjson.Result, run *measure.Run, depth int) {
	path := group.Get("path").Str
	for _, check := range group.Get("checks").ForEach {
		run.Check(k6CheckName(path, check.Get("name").Str), check.Get("passes").Num, check.Get("fails").Num)
	}
	for _, inner := range group.Get("groups").ForEach {
		if depth < deepestGroup {
			readK6Group(inner, run, depth+1)
		}
	}
}

func readK6Metrics(metrics map[string]gjson.Result, run *measure.Run) error {
	has := func(name string) bool { return metrics[name].Exists() }
	duration, counter := httpDuration, "http_reqs"
	switch {
	case !slices.ContainsFunc([]string{httpDuration, grpcDuration, counter, "iterations", "data_sent", "vus"}, has):
		return errUnknown
	case !has(httpDuration) && has(grpcDuration):
		duration, counter = grpcDuration, "grpc_reqs"
		run.Note("The file has no HTTP metric. The figures are those of gRPC calls, whose failures k6 does not count.")
	case has(grpcDuration):
		run.Note("The figures are those of HTTP requests, and leave out the gRPC calls.")
	}
	of := func(tags string) measure.Figures {
		figures, counts, failures := k6Values(metrics[duration+tags]), k6Values(metrics[counter+tags]), k6Values(metrics["http_req_failed"+tags])
		if rate, known := failures["rate"]; known && duration == httpDuration {
			// "passes" counts the times that "failed" was true.
			figures[measure.Requests] = cmp.Or(failures["total"], failures["passes"]+failures["fails"])
			figures[measure.Failed] = math.Round(rate * figures[measure.Requests])
		} else if count := cmp.Or(counts["count"], figures["count"]); count > 0 {
			figures[measure.Requests] = count
		}
		if rate := counts["rate"]; rate > 0 {
			figures[measure.Throughput], run.Seconds = rate, cmp.Or(run.Seconds, counts["count"]/rate)
		}
		if figures[measure.Max] == 0 && figures[measure.Mean] == 0 && figures[measure.P95] == 0 { // k6 writes zeros where it timed nothing.
			maps.DeleteFunc(figures, func(name string, _ float64) bool { return loadreport.IsTime(name) })
		}
		return figures
	}
	run.Total.State(of(""))
	run.Succeeded.State(of("{expected_response:true}"))
	for _, name := range slices.Sorted(maps.Keys(metrics)) {
		if base, tags, is := strings.Cut(name, "{"); is && name != expectedOnly && slices.Contains([]string{duration, counter, "http_req_failed"}, base) {
			label := strings.TrimSuffix(tags, "}")
			if tag, value, _ := strings.Cut(label, ":"); tag == "name" || tag == "url" {
				label = value
			}
			run.Endpoint(measure.Subset, label).State(of("{" + tags))
		}
		readK6Thresholds(name, metrics[name], run)
	}
	return nil
}

func k6Values(metric gjson.Result) measure.Figures {
	figures := measure.Figures{}
	if values := metric.Get("values"); values.Exists() {
		metric = values
	}
	for name, value := range metric.ForEach {
		if isAmount(value) {
			figures[measure.Canonical(name.Str)] = value.Num
		}
	}
	if value, exported := figures["value"]; exported && metric.Get("passes").Exists() {
		figures["rate"] = value
	}
	return figures
}

func readK6Thresholds(name string, metric gjson.Result, run *measure.Run) {
	values := k6Values(metric)
	for expression, outcome := range metric.Get("thresholds").ForEach {
		t := &performancev1.Threshold{Subject: measure.Scrub(name), Expression: measure.Scrub(expression.String()), FromFile: true, Verdict: performancev1.Verdict_VERDICT_UNKNOWN}
		// The export says whether it was broken, and handleSummary whether it was kept.
		if ok := outcome.Get("ok"); outcome.Type == gjson.True || ok.Type == gjson.False {
			t.Verdict = performancev1.Verdict_VERDICT_FAILED
		} else if outcome.Type == gjson.False || ok.Type == gjson.True {
			t.Verdict = performancev1.Verdict_VERDICT_PASSED
		}
		figure := measure.Canonical(expression.Str[:max(0, strings.IndexAny(expression.Str, "<>=!"))])
		if value, known := values[figure]; known {
			t.Actual, t.Detail = &value, fmt.Sprint(figure, " is ", loadreport.Number(value))
			if metric.Get("contains").Str == "time" || strings.Contains(name, "_duration") {
				t.Detail = fmt.Sprint(figure, " is ", loadreport.Value(figure, value))
			}
		}
		run.Thresholds = append(run.Thresholds, t)
	}
}
