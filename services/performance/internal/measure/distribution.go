package measure

import (
	"math"
	"slices"

	"github.com/DataDog/sketches-go/ddsketch"
)

const (
	// MostExact is how many requests of a run are kept one by one.
	MostExact = 200_000
	// SketchError is how far off, as a share, a percentile may be after that.
	SketchError = 0.01
	// sketchBins spans nine powers of ten. Beyond them the smallest values run together.
	sketchBins = 1024
)

// A Distribution holds values exactly, or else in a sketch of bounded size.
type Distribution struct {
	Count, Sum, Min, Max float64

	values []float64
	sorted bool
	sketch *ddsketch.DDSketch
}

// Add takes a finite value. Unless exact is set, the distribution is a sketch from then on.
func (d *Distribution) Add(value float64, exact bool) {
	d.widen(1, value, value, value)
	if d.values, d.sorted = append(d.values, value), false; !exact || d.sketch != nil {
		d.fold()
	}
}

// Merge adds the values of other, which may be nil.
func (d *Distribution) Merge(other *Distribution, exact bool) {
	if other == nil || other.Count == 0 {
		return
	}
	d.widen(other.Count, other.Sum, other.Min, other.Max)
	if d.values, d.sorted = append(d.values, other.values...), false; !exact || d.sketch != nil || other.sketch != nil {
		d.fold()
	}
	if other.sketch != nil {
		_ = d.sketch.MergeWith(other.sketch) // It fails only for another accuracy.
	}
}

func (d *Distribution) widen(count, sum, least, most float64) {
	if d.Count == 0 {
		d.Min, d.Max = least, most
	}
	d.Count, d.Sum, d.Min, d.Max = d.Count+count, d.Sum+sum, min(d.Min, least), max(d.Max, most)
}

func (d *Distribution) fold() {
	if d.sketch == nil {
		d.sketch, _ = ddsketch.LogCollapsingLowestDenseDDSketch(SketchError, sketchBins)
	}
	for _, value := range d.values {
		_ = d.sketch.Add(value) // It fails only for what is not finite.
	}
	if d.values = d.values[:0]; cap(d.values) > 1 {
		d.values = nil
	}
}

// Sketched reports whether percentiles are estimates.
func (d *Distribution) Sketched() bool { return d != nil && d.sketch != nil }

// Percentile takes p from 0 to 100. It is the value of nearest rank or, as k6 has it, one between two ranks.
func (d *Distribution) Percentile(p float64, interpolate bool) float64 {
	rank := max(0, math.Ceil(p*d.Count/100-1e-9)-1)
	if interpolate {
		rank = p / 100 * (d.Count - 1)
	}
	below, above := d.at(math.Floor(rank)), d.at(math.Ceil(rank))
	return below + (above-below)*(rank-math.Floor(rank))
}

func (d *Distribution) at(rank float64) float64 {
	switch {
	case rank >= d.Count-1:
		return d.Max
	case d.sketch != nil:
		value, _ := d.sketch.GetValueAtQuantile((rank + 0.5) / (d.Count - 1))
		return min(max(value, d.Min), d.Max)
	case !d.sorted:
		slices.Sort(d.values)
		d.sorted = true
	}
	return d.values[int(rank)]
}
