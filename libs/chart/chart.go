// Package chart works out where the parts of a small SVG chart go.
package chart

import (
	"fmt"
	"math"
)

// The plot, within a view box of 480 by 190.
const (
	Left   = 52.0
	Width  = 412.0
	Bottom = 168.0
	Height = 158.0
)

// A Chart is ready to be drawn.
type Chart struct {
	Title string
	Lines []Line
	// Bands mark stretches of the x axis.
	Bars, Bands    []Bar
	XTicks, YTicks []Tick
}

// A Line has an SVG path.
type Line struct {
	Label, Class, Path string
	drawing            bool
}

// A Bar is a rectangle.
type Bar struct{ X, Y, Width, Height float64 }

// A Tick labels a place on an axis.
type Tick struct {
	At    float64
	Label string
}

// To adds a point, which is a dot if it stands alone.
func (l *Line) To(x, y float64) {
	l.Path += fmt.Sprintf("%s%v %vh0", map[bool]string{false: "M", true: "L"}[l.drawing], x, y)
	l.drawing = true
}

// Gap parts the next point from the last.
func (l *Line) Gap() { l.drawing = false }

// Scale draws an axis from 0 to most or a little more, and returns where a value lies on it.
func (c *Chart) Scale(most float64, word func(float64) string) func(float64) float64 {
	most = max(most, 0.001)
	step := RoundUp(most / 5)
	steps := math.Ceil(most / step)
	y := func(value float64) float64 { return Tenths(Bottom - Height*value/(steps*step)) }
	for i := 0.0; i <= steps; i++ {
		c.YTicks = append(c.YTicks, Tick{y(i * step), word(i * step)})
	}
	return y
}

// RoundUp returns 1, 2 or 5 times a power of ten.
func RoundUp(value float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(value)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= value {
			return factor * power
		}
	}
	return 10 * power
}

// Tenths is as fine as a place need be.
func Tenths(value float64) float64 { return math.Round(value*10) / 10 }
