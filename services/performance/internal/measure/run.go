// Package measure holds what is known of a load test, whichever tool ran it. A run takes bounded memory,
// however many requests, endpoints or hours it has.
package measure

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
)

// The names of figures, beside percentiles such as "p95" and "p99.9". Times are in milliseconds.
const (
	Requests   = "requests"
	Failed     = "failed"
	ErrorRate  = "error_rate"
	Throughput = "rps"
	Min        = "min"
	Mean       = "avg"
	Max        = "max"
	P50        = "p50"
	P95        = "p95"
	P99        = "p99"
	// Typical is an interval's geometric mean. One stall does not move it far, and it does not leap between two
	// kinds of request, as the median of a few does.
	Typical = "typical"
)

// The kinds of endpoint.
const (
	Request = performancev1.EndpointKind_ENDPOINT_KIND_REQUEST
	Group   = performancev1.EndpointKind_ENDPOINT_KIND_GROUP
	Subset  = performancev1.EndpointKind_ENDPOINT_KIND_SUBSET
)

const (
	// Others stands for the endpoints, the reasons or the checks that there is no room for.
	Others = "(others)"

	mostEndpoints, mostReasons, mostChecks = 500, 20, 500
)

// Figures has no entry for what is unknown.
type Figures map[string]float64

// An Endpoint is some of a run's requests, or all.
type Endpoint struct {
	Name    string
	Kind    performancev1.EndpointKind
	Figures Figures
	// Times is nil unless the requests were read one by one.
	Times *Distribution
	// Reasons counts the failures.
	Reasons map[string]float64

	slices map[int64]*Slice
	// plain is set if its slices keep no percentiles.
	plain bool
	// interval is set if it stands for a part of the run's time.
	interval bool
}

// A Run is what one or more files tell of one execution of a test.
type Run struct {
	Tool    string
	Sources []*performancev1.Source
	// Start and End are in milliseconds since 1970; 0 if unknown.
	Start, End float64
	// Seconds is the length that a summary states.
	Seconds float64
	// Succeeded is the requests that did not fail, where the file tells them apart.
	Total, Succeeded *Endpoint
	Endpoints        []*Endpoint
	Checks           []*performancev1.Check
	// Thresholds are those that the tool has judged, and Metrics has those that it has only named.
	Thresholds []*performancev1.Threshold
	Metrics    map[string]*Metric
	Notes      []string
	// Interpolates is set for k6, which has its own kind of percentile.
	Interpolates bool
	// Step is the length of a slice of time, in milliseconds.
	Step float64
	// Partial is set for a file that only adds to another's figures.
	Partial bool
	// Sharded is set once the logs of several load generators have been added up.
	Sharded bool

	endpoints, labels map[endpointKey]*Endpoint
	checks            map[string]*performancev1.Check
	samples, points   int
	// first and last are the times of the outermost slices.
	first, last float64
	// unjudged is set once a request's outcome was not recorded.
	unjudged bool
	// undated counts the requests whose time was not.
	undated int
}

type endpointKey struct {
	kind performancev1.EndpointKind
	name string
}

// NewRun returns a run of which nothing is known.
func NewRun(tool string) *Run {
	return &Run{
		Tool: tool, Total: NewEndpoint(), Succeeded: NewEndpoint(), Step: 1000, Metrics: map[string]*Metric{},
		endpoints: map[endpointKey]*Endpoint{}, labels: map[endpointKey]*Endpoint{}, checks: map[string]*performancev1.Check{},
	}
}

// NewEndpoint returns one that is of no run.
func NewEndpoint() *Endpoint {
	return &Endpoint{Figures: Figures{}, Reasons: map[string]float64{}, slices: map[int64]*Slice{}}
}

// Endpoint returns the endpoint that a file knows by label. Past the limit, that is the one named Others.
func (r *Run) Endpoint(kind performancev1.EndpointKind, label string) *Endpoint {
	key := endpointKey{kind, label}
	if r.endpoints[key] == nil && len(r.Endpoints) >= mostEndpoints {
		key.name = Others
		r.Note("There are more than %d endpoints. Those that came later are together in %s.", mostEndpoints, Others)
	}
	if r.endpoints[key] == nil {
		e := NewEndpoint()
		e.Kind, e.Name, e.plain = kind, Scrub(key.name), len(r.Endpoints) >= MostTimelines
		for n := 2; slices.ContainsFunc(r.Endpoints, func(other *Endpoint) bool { return other.Name == e.Name }); n++ {
			e.Name = fmt.Sprintf("%s (%d)", Scrub(key.name), n)
		}
		r.endpoints[endpointKey{kind, strings.Clone(key.name)}], r.Endpoints = e, append(r.Endpoints, e)
	}
	return r.endpoints[key]
}

// State records a summary's figures. Those of Others are kept only where they can be added up.
func (e *Endpoint) State(figures Figures) {
	for name, value := range figures {
		switch {
		case math.IsNaN(value) || math.IsInf(value, 0) || value < 0:
		case e.Name != Others:
			e.Figures[name] = value
		case name == Requests || name == Failed:
			e.Figures[name] += value
		}
	}
}

// Blame counts failures under a reason, which must be scrubbed.
func (e *Endpoint) Blame(reason string, count float64) {
	if _, known := e.Reasons[reason]; !known && len(e.Reasons) >= mostReasons {
		reason = Others
	}
	if count > 0 {
		e.Reasons[reason] += count
	}
}

// Check counts the outcomes of a script's assertion.
func (r *Run) Check(name string, passed, failed float64) {
	if r.checks[name] == nil && len(r.Checks) >= mostChecks || len(name) > longestLabel {
		name = Others
	}
	if r.checks[name] == nil {
		r.Checks = append(r.Checks, &performancev1.Check{Name: Scrub(name)})
		r.checks[strings.Clone(name)] = r.Checks[len(r.Checks)-1]
	}
	r.checks[name].Passed += passed
	r.checks[name].Failed += failed
}

// Note says something once.
func (r *Run) Note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

// Duration is in seconds; 0 if unknown.
func (r *Run) Duration() float64 {
	if r.Seconds > 0 || r.timeless() {
		return r.Seconds
	}
	return (r.End - r.Start) / 1000
}

// timeless lets a few requests go undated: JMeter stamps an interrupted one with 0.
func (r *Run) timeless() bool { return r.undated > r.samples/100 }

// Figure reports false for one that the files do not give.
func (r *Run) Figure(e *Endpoint, name string) (float64, bool) {
	if r.unjudged && (name == Failed || name == ErrorRate) {
		return 0, false
	} else if value, stated := e.Figures[name]; stated {
		return value, true
	}
	requests, counted := e.Figures[Requests]
	switch failed, judged := e.Figures[Failed]; {
	case name == ErrorRate:
		return failed / requests, judged && requests > 0
	case name == Throughput:
		return requests / r.Duration(), counted && r.Duration() > 0 && !e.interval
	case e.Times == nil || e.Times.Count == 0:
		return 0, false
	case name == Min:
		return e.Times.Min, true
	case name == Max:
		return e.Times.Max, true
	case name == Mean:
		return e.Times.Sum / e.Times.Count, true
	}
	if p, is := Percentile(name); is {
		return e.Times.Percentile(p, r.Interpolates), true
	}
	return 0, false
}

// Canonical turns the tools' names for a figure, such as "med" and "p(95)", into ours.
func Canonical(name string) string {
	switch name = strings.NewReplacer("(", "", ")", "", " ", "").Replace(strings.ToLower(name)); name {
	case "med", "median":
		return P50
	case "mean":
		return Mean
	}
	if p, is := Percentile(name); is {
		return fmt.Sprint("p", p)
	}
	return name
}

// Percentile returns 95 for "p95".
func Percentile(name string) (float64, bool) {
	digits, is := strings.CutPrefix(name, "p")
	p, err := strconv.ParseFloat(digits, 64)
	return p, is && err == nil && p >= 0 && p <= 100
}
