package performance

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
	"github.com/qamesh/qamesh/libs/loadreport"
	"github.com/qamesh/qamesh/services/performance/internal/measure"
)

// A threshold is a limit on one figure. Its scope is empty for the total.
type threshold struct {
	text, scope, figure, operator, unit string
	limit                               float64
}

var thresholdForm = regexp.MustCompile(`^(?:(.+):)?\s*([\w.() ]+?)\s*(<=|>=|===?|!=|<|>)\s*(-?\d*\.?\d+(?:e[-+]?\d{1,2})?)\s*(ms|s|%)?$`)

func splitThreshold(text string) (threshold, bool) {
	const longest = 500
	parts := thresholdForm.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil || len(text) > longest {
		return threshold{}, false
	}
	limit, err := strconv.ParseFloat(parts[4], 64)
	t := threshold{scope: strings.TrimSpace(parts[1]), figure: measure.Canonical(parts[2]), operator: parts[3], limit: limit, unit: parts[5]}
	t.text = measure.Scrub(strings.TrimPrefix(parts[0], parts[1]+":"))
	return t, err == nil
}

func parseThreshold(text string) (threshold, error) {
	t, ok := splitThreshold(text)
	switch timed := loadreport.IsTime(t.figure); {
	case !ok:
		return t, errors.New("is not a figure, a comparison and a number")
	case !timed && !slices.Contains([]string{measure.ErrorRate, measure.Throughput, measure.Requests, measure.Failed}, t.figure):
		return t, errors.New("names no known figure: they are p0 to p100, min, avg, med, max, error_rate, rps, requests and failed")
	case timed && t.unit == "s":
		t.limit, _ = strconv.ParseFloat(strconv.FormatFloat(t.limit, 'f', -1, 64)+"e3", 64) // Multiplying would round.
	case t.figure == measure.ErrorRate && t.unit == "%":
		t.limit, _ = strconv.ParseFloat(strconv.FormatFloat(t.limit, 'f', -1, 64)+"e-2", 64)
	case t.figure == measure.ErrorRate && t.unit == "" && t.limit >= 1:
		return t, errors.New("needs a % sign, or a share below 1")
	case t.unit != "" && (!timed || t.unit != "ms"):
		return t, fmt.Errorf("has a unit that does not fit %s", t.figure)
	}
	return t, nil
}

func (t threshold) holds(value float64) bool {
	switch {
	case t.operator == "!=":
		return value != t.limit
	case value == t.limit:
		return strings.HasSuffix(t.operator, "=")
	case value < t.limit:
		return t.operator[0] == '<'
	}
	return t.operator[0] == '>'
}

// judge gives a result for each endpoint in scope: the one of that name, or else all whose names hold it.
func (t test) judge(limit threshold) (results []*performancev1.Threshold) {
	if limit.scope == "" {
		return append(results, t.judgeOne(limit, t.Total))
	} else if i := slices.IndexFunc(t.ranked, func(e *measure.Endpoint) bool { return e.Name == limit.scope }); i >= 0 {
		return append(results, t.judgeOne(limit, t.ranked[i]))
	}
	untold := func(subject, why string) {
		results = append(results, &performancev1.Threshold{Expression: limit.text, Subject: subject, Verdict: unknown, Detail: why})
	}
	for _, e := range t.ranked {
		switch {
		case e.Name == measure.Others:
			untold(e.Name, "these endpoints were not told apart")
		case limit.scope == "*" && e.Kind != measure.Group, strings.Contains(strings.ToLower(e.Name), strings.ToLower(limit.scope)):
			results = append(results, t.judgeOne(limit, e))
		}
	}
	if len(results) == 0 {
		untold(measure.Scrub(limit.scope), "the files name no such endpoint")
	} else if limit.scope == "*" && t.ranked[0].Kind == measure.Subset {
		untold(limit.scope, "the summary has figures for only some of the endpoints")
	}
	return results
}

func (t test) judgeOne(limit threshold, e *measure.Endpoint) *performancev1.Threshold {
	result := &performancev1.Threshold{Expression: limit.text, Subject: e.Name, Verdict: unknown, Actual: t.optional(e, limit.figure)}
	if result.Actual == nil {
		result.Detail = "the files do not give " + limit.figure
		return result
	}
	value := result.GetActual()
	result.Detail = limit.figure + " is " + loadreport.Value(limit.figure, value)
	_, isPercentile := measure.Percentile(limit.figure)
	switch estimated := isPercentile && e.Times.Sketched(); {
	case estimated && limit.holds(value/(1+measure.SketchError)) != limit.holds(value/(1-measure.SketchError)):
		result.Detail += ", an estimate that is too near the limit to tell"
	case limit.holds(value):
		result.Verdict = passed
	default:
		result.Verdict = failed
	}
	return result
}

// ownThresholds takes k6's word where a summary has it, and otherwise judges what its log names.
// A shard's summary does not speak for the other shards.
func (t test) ownThresholds() []*performancev1.Threshold {
	results := t.Thresholds
	if len(results) > 0 && !t.Sharded {
		return results
	}
	for _, name := range slices.Sorted(maps.Keys(t.Metrics)) {
		metric, first := t.Metrics[name], len(results)
		for _, text := range metric.Thresholds {
			result := &performancev1.Threshold{Expression: measure.Scrub(text), Verdict: unknown, Detail: "it is not understood"}
			if limit, ok := splitThreshold(text); ok {
				result = t.judgeOne(limit, metric.Endpoint(t.Duration()))
			}
			if !metric.Timed {
				result.Detail = strings.Replace(result.GetDetail(), " ms", "", 1)
			}
			results = append(results, result)
		}
		if len(metric.Thresholds)+len(t.Thresholds) == 0 {
			results = append(results, &performancev1.Threshold{Verdict: unknown, Detail: "k6's log leaves out the limit of a threshold with tags; add its summary"})
		}
		for _, result := range results[first:] {
			result.Subject, result.FromFile = measure.Scrub(name), true
		}
	}
	return results
}
