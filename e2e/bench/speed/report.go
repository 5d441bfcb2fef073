package main

import (
	"fmt"
	"io"
	"slices"
)

// A comparison is one figure that is held to a limit.
type comparison struct {
	measure      string
	value, limit float64
}

func (b *bench) compare(measure string, value, limit float64) {
	b.comparisons = append(b.comparisons, comparison{measure, value, limit})
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// seconds lists the wall and CPU times of the timed runs.
func (c *contestant) seconds() (wall, cpu []float64) {
	for _, used := range c.runs[1:] {
		wall, cpu = append(wall, used.Wall.Seconds()), append(cpu, used.CPU.Seconds())
	}
	return wall, cpu
}

func (c *contestant) wall() float64 {
	wall, _ := c.seconds()
	return median(wall)
}

func (c *contestant) mebibytes() float64 { return float64(c.runs[0].Memory) / (1 << 20) }

// report writes two Markdown tables.
func (b *bench) report(w io.Writer) {
	fmt.Fprintln(w, "| Workload | Runner, evidence | Median s | Least to most | CPU s | Peak MiB |\n| --- | --- | --- | --- | --- | --- |")
	for _, c := range b.results {
		wall, cpu := c.seconds()
		fmt.Fprintf(w, "| %s | %s | %.2f | %.2f to %.2f | %.1f | %.0f |\n", c.load.name, c.name, median(wall), slices.Min(wall), slices.Max(wall), median(cpu), c.mebibytes())
	}
	fmt.Fprintln(w, "\n| Measure | Result | Limit | |\n| --- | --- | --- | --- |")
	for _, c := range b.comparisons {
		verdict := "missed"
		if c.value <= c.limit {
			verdict = "met"
		}
		fmt.Fprintf(w, "| %s | %.2f | %g | %s |\n", c.measure, c.value, c.limit, verdict)
	}
}
