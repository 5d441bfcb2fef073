package performance

import (
	"math"
	"regexp"
	"slices"

	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
	"github.com/qamesh/qamesh/services/performance/internal/measure"
)

// A sorter puts files together into runs as they are read, so that many shards take the memory of one.
type sorter []*pile

// A pile is a run, with the outline of each file that went into it.
type pile struct {
	run      *measure.Run
	outlines []outline
}

// An outline is enough of a file to know its run by.
type outline struct {
	source           *performancev1.Source
	start            float64
	figures          measure.Figures
	sampled, partial bool
}

func (s *sorter) add(run *measure.Run) {
	figures := measure.Figures{}
	for _, name := range []string{measure.Requests, measure.Failed, measure.Min, measure.Mean, measure.Max} {
		if value, known := run.Figure(run.Total, name); known {
			figures[name] = value
		}
	}
	*s = append(*s, &pile{run, []outline{{run.Sources[0], run.Start, figures, run.Sampled(), run.Partial}}})
	// A log may be the link between a summary and an earlier shard.
	newest := len(*s) - 1
	for i := newest - 1; i >= 0; i-- {
		if (*s)[i].take((*s)[newest]) {
			*s, newest = slices.Delete(*s, newest, newest+1), i
		}
	}
}

// take reports whether other was of the same run, and is now part of p.
func (p *pile) take(other *pile) bool {
	ours, theirs := p.run, other.run
	switch {
	case ours.Tool != theirs.Tool:
		return false
	case slices.ContainsFunc(p.outlines, func(o outline) bool { return slices.ContainsFunc(other.outlines, o.sameRun) }):
		if slices.Compare(richness(theirs), richness(ours)) > 0 {
			ours, theirs = theirs, ours
		}
		ours.Complete(theirs)
		ours.Note("Files that tell of the same requests were read together, and the requests counted once.")
	case ours.Sampled() && theirs.Sampled() && min(ours.End, theirs.End)-max(ours.Start, theirs.Start) > max(ours.End-ours.Start, theirs.End-theirs.Start)/2:
		ours.AddShard(theirs)
		ours.Note("Logs of different requests at the same time were added up, as the shards of one run.")
	default:
		return false
	}
	p.run, p.outlines = ours, append(p.outlines, other.outlines...)
	return true
}

// richness orders the accounts of one run. The richest gives its figures.
func richness(r *measure.Run) []float64 {
	rank := 1.0
	if r.Sampled() {
		rank = 2
	} else if r.Partial {
		rank = 0
	}
	return []float64{rank, r.Total.Figures[measure.Requests], float64(len(r.Endpoints)), float64(len(r.Metrics))}
}

var locustName = regexp.MustCompile(`^(.*)_(?:stats|stats_history|failures|exceptions)\.csv(?:\.gz)?$`)

func (o outline) sameRun(other outline) bool {
	// near reports whether both have a figure, and differ by no more than a margin and a share of it.
	near := func(name string, margin, share float64) bool {
		a, known := o.figures[name]
		b, alsoKnown := other.figures[name]
		return known && alsoKnown && math.Abs(a-b) <= margin+share*max(a, b)
	}
	agree := func(name string, margin float64) bool {
		_, known := o.figures[name]
		_, alsoKnown := other.figures[name]
		return !known || !alsoKnown || near(name, margin, 0)
	}
	if (o.partial || other.partial) && o.source.GetFormat() != other.source.GetFormat() {
		// Locust gives a run's files one prefix, and writes them at different moments, so their counts differ.
		if a, b := locustName.FindStringSubmatch(o.source.GetName()), locustName.FindStringSubmatch(other.source.GetName()); a != nil && b != nil {
			return a[1] == b[1]
		}
		const lag = 0.2
		_, counted := o.figures[measure.Requests]
		_, alsoCounted := other.figures[measure.Requests]
		return counted && alsoCounted && near(measure.Requests, 0, lag) && near(measure.Min, 0, lag) || counted != alsoCounted && near(measure.Failed, 0, lag)
	}
	// Summaries round, some to whole milliseconds, and k6's CSV has its times in whole seconds.
	rounding := 1.0
	if o.sampled && other.sampled || o.source.GetFormat() == other.source.GetFormat() {
		rounding = 1e-5
	} else if o.figures[measure.Max] != math.Trunc(o.figures[measure.Max]) {
		rounding = 1e-3 * o.figures[measure.Mean]
	}
	return near(measure.Requests, 0, 0) && agree(measure.Failed, 0) && agree(measure.Min, rounding) && agree(measure.Mean, rounding) && agree(measure.Max, max(rounding, 0.5)) &&
		(o.start == 0 || other.start == 0 || math.Abs(o.start-other.start) <= 1000)
}
