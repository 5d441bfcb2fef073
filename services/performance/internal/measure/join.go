package measure

import (
	"maps"
	"slices"

	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
)

// AddShard adds the requests of another load generator's log. The shard is spent.
func (r *Run) AddShard(shard *Run) {
	r.samples, r.Seconds, r.Sharded = r.samples+shard.samples, 0, true
	r.unjudged, r.undated = r.unjudged || shard.unjudged, r.undated+shard.undated
	r.Span(shard.Start, shard.End)
	r.reach(shard.first, shard.last)
	for shard.Step < r.Step {
		shard.coarsen()
	}
	r.pour(r.Total, shard.Total)
	r.pour(r.Succeeded, shard.Succeeded)
	for _, e := range shard.Endpoints {
		r.pour(r.Endpoint(e.Kind, e.Name), e)
	}
	for name, check := range shard.checks {
		r.Check(name, check.GetPassed(), check.GetFailed())
	}
	for name, theirs := range shard.Metrics {
		if ours := r.Metrics[name]; ours != nil {
			ours.nonzero += theirs.nonzero
			ours.Values.Merge(&theirs.Values, r.exact())
		} else {
			r.Metrics[name] = theirs
		}
	}
	r.adopt(shard)
}

func (r *Run) pour(into, from *Endpoint) {
	into.Figures[Requests] += from.Figures[Requests]
	into.Figures[Failed] += from.Figures[Failed]
	into.times().Merge(from.Times, r.exact())
	for _, reason := range slices.Sorted(maps.Keys(from.Reasons)) {
		into.Blame(reason, from.Reasons[reason])
	}
	for index, s := range from.slices {
		if into.plain {
			s.distribution = nil
		}
		r.pourSlice(into.slice(index), s)
	}
}

// Complete takes what r lacks from another account of the same requests, and counts none of them again.
func (r *Run) Complete(other *Run) {
	if len(r.Checks) == 0 {
		r.Checks, r.checks = other.Checks, other.checks
	}
	if len(r.Metrics) == 0 {
		r.Metrics = other.Metrics
	}
	if r.adopt(other); r.Sampled() {
		return
	}
	if r.Span(other.Start, other.End); len(other.Total.slices) > 0 && len(r.Total.slices) == 0 {
		r.Step, r.first, r.last = other.Step, other.first, other.last
	}
	fill := func(ours, theirs *Endpoint) {
		if len(ours.Reasons) == 0 {
			ours.Reasons = theirs.Reasons
		}
		if len(ours.slices) == 0 {
			ours.slices = theirs.slices
		}
		for name, value := range theirs.Figures {
			if _, known := ours.Figures[name]; !known {
				ours.Figures[name] = value
			}
		}
	}
	fill(r.Total, other.Total)
	labels := map[*Endpoint]string{}
	for key, e := range other.endpoints {
		labels[e] = key.name
	}
	for _, e := range other.Endpoints {
		fill(r.Endpoint(e.Kind, labels[e]), e)
	}
}

func (r *Run) adopt(other *Run) {
	r.Sources = append(r.Sources, other.Sources...)
	for _, theirs := range other.Thresholds {
		if !slices.ContainsFunc(r.Thresholds, func(ours *performancev1.Threshold) bool {
			return ours.GetSubject() == theirs.GetSubject() && ours.GetExpression() == theirs.GetExpression() && ours.GetVerdict() == theirs.GetVerdict()
		}) {
			r.Thresholds = append(r.Thresholds, theirs)
		}
	}
	if r.Sampled() == other.Sampled() {
		for _, note := range other.Notes {
			r.Note("%s", note)
		}
	}
}
