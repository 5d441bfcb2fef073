package measure

import (
	"cmp"
	"math"
	"strings"

	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
)

// A Sample is one request, or one pass through a group.
type Sample struct {
	Kind  performancev1.EndpointKind
	Label string
	// Start is in milliseconds since 1970; 0 if unknown.
	Start, Millis float64
	// Unjudged is set if the file does not say whether it failed.
	Failed, Unjudged bool
	// Status and Message say why it failed.
	Status, Message string
}

// Record counts a sample.
func (r *Run) Record(s Sample) {
	const mostLabels = 5000
	key := endpointKey{s.Kind, s.Label}
	own := r.labels[key]
	if own == nil {
		if own = r.Endpoint(s.Kind, generalize(s.Label)); len(r.labels) < mostLabels && len(s.Label) <= longestLabel {
			r.labels[endpointKey{s.Kind, strings.Clone(s.Label)}] = own
		}
	}
	r.samples++
	r.unjudged = r.unjudged || s.Unjudged
	if s.Start > 0 {
		r.Span(s.Start, s.Start+s.Millis)
	} else if s.Kind == Request {
		r.undated++
	}
	failed, reason := 0.0, ""
	if s.Failed {
		failed, reason = 1, Reason(s.Status, s.Message)
	}
	count := func(e *Endpoint) {
		e.Figures[Requests]++
		e.Figures[Failed] += failed
		e.Blame(reason, failed)
		e.times().Add(s.Millis, r.exact())
		if s.Start > 0 {
			slice := r.Slice(e, s.Start)
			slice.logs += math.Log1p(s.Millis)
			if slice.Add(1, failed, 1, s.Millis); !e.plain {
				slice.times().Add(s.Millis, r.exact())
			}
		}
	}
	if count(own); s.Kind == Request {
		if count(r.Total); !s.Failed {
			r.Succeeded.times().Add(s.Millis, r.exact())
		}
	}
}

// Span widens the run to hold a stretch of time.
func (r *Run) Span(start, end float64) {
	if start > 0 && end >= start {
		r.Start, r.End = min(cmp.Or(r.Start, start), start), max(r.End, end)
	}
}

// Sampled reports whether the run was read request by request.
func (r *Run) Sampled() bool { return r.samples > 0 }

// TotalGroups has the groups stand for the requests, for a log that holds nothing else.
func (r *Run) TotalGroups() {
	for _, e := range r.Endpoints {
		r.pour(r.Total, e)
	}
}

func (r *Run) exact() bool { return r.samples <= MostExact }

func (e *Endpoint) times() *Distribution {
	if e.Times == nil {
		e.Times = &Distribution{}
	}
	return e.Times
}

// A Metric is one of k6's that has thresholds, as its log gives it.
type Metric struct {
	// Type is "counter", "gauge", "rate" or "trend".
	Type       string
	Thresholds []string
	// Timed is set if its values are milliseconds.
	Timed  bool
	Values Distribution

	last, nonzero float64
}

// AddPoint takes a value of one of the Metrics, and passes over any other.
func (r *Run) AddPoint(metric string, value float64) {
	const mostExactPoints = 5 * MostExact
	m := r.Metrics[metric]
	if m == nil {
		return
	}
	r.points++
	if m.last = value; value != 0 {
		m.nonzero++
	}
	m.Values.Add(value, m.Type == "trend" && m.Values.Count < MostExact && r.points <= mostExactPoints)
}

// Endpoint gives the figures that k6's thresholds can name, for a run of that many seconds.
func (m *Metric) Endpoint(seconds float64) *Endpoint {
	e := NewEndpoint()
	switch {
	case m.Type == "trend":
		e.Times = &m.Values
	case m.Type == "counter" && seconds > 0:
		e.Figures = Figures{"count": m.Values.Sum, "rate": m.Values.Sum / seconds}
	case m.Values.Count == 0:
	case m.Type == "gauge":
		e.Figures["value"] = m.last
	case m.Type == "rate":
		e.Figures["rate"] = m.nonzero / m.Values.Count
	}
	return e
}
