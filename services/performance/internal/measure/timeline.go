package measure

import (
	"cmp"
	"math"
)

const (
	// MostTimelines is how many endpoints have percentiles over time.
	MostTimelines = 20
	mostSlices    = 120
)

// A Slice is an endpoint's requests in one stretch of time.
type Slice struct {
	// Sum adds up the times of the Timed requests.
	Requests, Failed, Timed, Sum float64
	// Stated holds a summary's percentiles. They are lost when slices are joined.
	Stated Figures

	// logs adds up the logarithms of the times of requests that were read one by one.
	logs         float64
	distribution *Distribution
}

// Add counts requests.
func (s *Slice) Add(requests, failed, timed, sum float64) {
	s.Requests, s.Failed, s.Timed, s.Sum, s.Stated = s.Requests+requests, s.Failed+failed, s.Timed+timed, s.Sum+sum, nil
}

func (s *Slice) times() *Distribution {
	if s.distribution == nil {
		s.distribution = &Distribution{}
	}
	return s.distribution
}

// Slice returns the slice that holds a time, in milliseconds since 1970. Slices double in length as the run grows.
func (r *Run) Slice(e *Endpoint, at float64) *Slice {
	r.reach(at, at)
	return e.slice(r.index(at))
}

func (e *Endpoint) slice(index int64) *Slice {
	if e.slices[index] == nil {
		e.slices[index] = &Slice{}
	}
	return e.slices[index]
}

func (r *Run) index(at float64) int64 { return int64(math.Floor(at / r.Step)) }

func (r *Run) reach(first, last float64) {
	r.first, r.last = min(cmp.Or(r.first, first), cmp.Or(first, r.first)), max(r.last, last)
	for (r.last-r.first)/r.Step > mostSlices-2 {
		r.coarsen()
	}
}

func (r *Run) coarsen() {
	r.Step *= 2
	for _, e := range append([]*Endpoint{r.Total}, r.Endpoints...) {
		fine := e.slices
		e.slices = map[int64]*Slice{}
		for index, s := range fine {
			r.pourSlice(e.slice(index>>1), s)
		}
	}
}

func (r *Run) pourSlice(into, from *Slice) {
	into.logs += from.logs
	if into.Add(from.Requests, from.Failed, from.Timed, from.Sum); from.distribution != nil {
		into.times().Merge(from.distribution, r.exact())
	}
}

// An Interval is a slice, placed in seconds after the run's start.
type Interval struct {
	From, To float64
	// Endpoint has the interval's figures, for Run.Figure.
	*Endpoint
}

// Timeline has no gaps. It is empty if the files do not say when e's requests were made.
func (r *Run) Timeline(e *Endpoint) (timeline []Interval) {
	if len(e.slices) == 0 || r.timeless() {
		return nil
	}
	for index := r.index(r.first); index <= r.index(r.last); index++ {
		s, from := cmp.Or(e.slices[index], &Slice{}), float64(index)*r.Step-r.Start
		each := Interval{max(0, from) / 1000, max(0, min(from+r.Step, r.End-r.Start)) / 1000, &Endpoint{interval: true, Figures: Figures{Requests: s.Requests, Failed: s.Failed}}}
		// A sliver at either end would give a wild rate.
		if length := each.To - each.From; length >= r.Step/1000/2 {
			each.Figures[Throughput] = s.Requests / length
		}
		if each.State(s.Stated); s.Timed > 0 {
			each.Figures[Mean] = s.Sum / s.Timed
		}
		if r.Sampled() && s.Timed > 0 {
			each.Figures[Typical] = math.Expm1(s.logs / s.Timed)
		}
		if s.distribution != nil && s.distribution.Count == s.Timed {
			each.Times = s.distribution
		}
		timeline = append(timeline, each)
	}
	return timeline
}
