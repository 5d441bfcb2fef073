package formats

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/qamesh/qamesh/services/performance/internal/measure"
)

const (
	httpDuration, grpcDuration = "http_req_duration", "grpc_req_duration"
	// expectedOnly is the one subset that k6 keeps without being given a threshold for it.
	expectedOnly = httpDuration + "{expected_response:true}"
	mostMetrics  = 1000
)

func readK6Log(in *input, run *measure.Run) error {
	run.Interpolates = true
	return in.jsonLines(func(line []byte) error {
		name := gjson.GetBytes(line, "metric").Str
		switch kind := gjson.GetBytes(line, "type").Str; {
		case kind == "Metric":
			return declareK6Metric(run, name, gjson.GetBytes(line, "data"))
		case kind != "Point":
			return errors.New("it is neither a metric nor a point of k6's")
		case !k6Matters(run, name):
			return nil
		}
		data := gjson.GetBytes(line, "data")
		tags := data.Get("tags")
		return recordK6Point(run, name, data.Get("time").Str, data.Get("value").Raw, func(tag ...string) string { return tags.Get(tag[0]).String() })
	})
}

func readK6CSV(t *table, run *measure.Run) error {
	run.Interpolates = true
	return t.rows(func() error {
		if name := t.text("metric_name"); k6Matters(run, name) {
			return recordK6Point(run, name, t.text("timestamp"), t.text("metric_value"), t.text)
		}
		return nil
	})
}

func k6Matters(run *measure.Run, metric string) bool {
	return metric == httpDuration || metric == grpcDuration || metric == "checks" || run.Metrics[metric] != nil
}

func declareK6Metric(run *measure.Run, name string, data gjson.Result) error {
	if limits := data.Get("thresholds").Array(); len(limits) > 0 && run.Metrics[name] == nil {
		metric := &measure.Metric{Type: data.Get("type").Str, Timed: data.Get("contains").Str == "time"}
		for _, limit := range limits {
			metric.Thresholds = append(metric.Thresholds, cmp.Or(limit.Get("threshold").Str, limit.String()))
		}
		run.Metrics[name] = metric
	}
	// A subset is there for a threshold's sake, which the log leaves out.
	for _, subset := range data.Get("submetrics.#.name").Array() {
		if subset.Str != expectedOnly {
			run.Metrics[subset.Str] = &measure.Metric{}
		}
	}
	if len(run.Metrics) > mostMetrics {
		return fmt.Errorf("more than %d metrics have thresholds", mostMetrics)
	}
	return nil
}

func recordK6Point(run *measure.Run, metric, at, number string, tag func(...string) string) error {
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || !(math.Abs(value) < largestAmount) {
		return errors.New("the point's value is not a plain number, such as 1234.5")
	}
	if run.AddPoint(metric, value); metric == "checks" {
		run.Check(k6CheckName(tag("group"), tag("check")), value, 1-value)
	} else if metric == httpDuration || metric == grpcDuration {
		// A point is stamped when its request ends.
		s := measure.Sample{Kind: measure.Request, Label: cmp.Or(tag("name"), tag("url")), Millis: max(0, value), Start: instant(at) - value, Status: tag("status")}
		switch expected := tag("expected_response"); {
		case metric == grpcDuration:
			s.Failed, s.Unjudged = s.Status != "0", s.Status == ""
		case expected != "":
			s.Failed = strings.EqualFold(expected, "false")
		default:
			s.Failed, s.Unjudged = statusFails(s.Status), s.Status == ""
		}
		if metric == httpDuration {
			s.Label = withMethod(tag("method"), s.Label)
		}
		if s.Failed {
			s.Message = tag("error")
		}
		run.Record(s)
	}
	return nil
}

func k6CheckName(group, check string) string {
	return strings.ReplaceAll(strings.TrimPrefix(group+"::"+check, "::"), "::", " / ")
}

// statusFails is the rule of k6 and vegeta: all but 200 to 399.
func statusFails(status string) bool {
	code, _ := strconv.Atoi(status)
	return code < 200 || code > 399
}

func withMethod(method, name string) string {
	if strings.HasPrefix(name, method+" ") {
		return name
	}
	return strings.TrimSpace(method + " " + name)
}
