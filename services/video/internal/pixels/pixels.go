// Package pixels measures grey pictures whose corner is at the origin.
package pixels

import (
	"bytes"
	"image"
)

// Strong is a difference in grey level that a codec's noise seldom reaches.
const Strong = 48

// Gap is how far apart two numbers are.
func Gap[T uint8 | int](a, b T) int {
	gap := int(a) - int(b)
	return max(gap, -gap)
}

// Row returns the pixels of an area's row y. The area must lie in the picture.
func Row(picture *image.Gray, area image.Rectangle, y int) []uint8 {
	return picture.Pix[y*picture.Stride:][area.Min.X:area.Max.X]
}

// Middle returns an area's centre.
func Middle(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }

// Distance is how far a point lies outside an area, along the axis on which it is further.
func Distance(p image.Point, r image.Rectangle) int {
	return max(0, r.Min.X-p.X, p.X-r.Max.X, r.Min.Y-p.Y, p.Y-r.Max.Y)
}

// Alike is true if no side of one area is further than slack from the other's.
func Alike(a, b image.Rectangle, slack int) bool {
	return max(Gap(a.Min.X, b.Min.X), Gap(a.Min.Y, b.Min.Y), Gap(a.Max.X, b.Max.X), Gap(a.Max.Y, b.Max.Y)) <= slack
}

// Changed counts the pixels of an area that differ by more than level, and bounds them.
func Changed(a, b *image.Gray, area image.Rectangle, level int) (count int, bounds image.Rectangle) {
	area = area.Intersect(a.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		was, is := Row(a, area, y), Row(b, area, y)
		if bytes.Equal(was, is) {
			continue
		}
		first, last := -1, 0
		for x := range was {
			if Gap(was[x], is[x]) > level {
				if count, last = count+1, x; first < 0 {
					first = x
				}
			}
		}
		if first >= 0 {
			bounds = bounds.Union(image.Rect(area.Min.X+first, y, area.Min.X+last+1, y+1))
		}
	}
	return count, bounds
}

// Levels returns an area's median level, and the level furthest from that, stray pixels aside.
func Levels(picture *image.Gray, area image.Rectangle) (ground, ink int) {
	var counts [256]int
	area = area.Intersect(picture.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for _, level := range Row(picture, area, y) {
			counts[level]++
		}
	}
	at := func(percent int) (level int) {
		for left := area.Dx() * area.Dy() * percent / 100; level < 255 && left >= counts[level]; level++ {
			left -= counts[level]
		}
		return level
	}
	dark, ground, light := at(2), at(50), at(98)
	if ground-dark > light-ground {
		return ground, dark
	}
	return ground, light
}

// Differences returns the patches in which two pictures differ by more than level.
func Differences(a, b *image.Gray, level int) []image.Rectangle {
	marks := make([]bool, a.Rect.Dx())
	return Patches(a.Rect.Dy(), func(y int) []bool {
		was, is := Row(a, a.Rect, y), Row(b, a.Rect, y)
		if bytes.Equal(was, is) {
			return nil
		}
		for x := range marks {
			marks[x] = Gap(was[x], is[x]) > level
		}
		return marks
	})
}

// Patches bounds each group of marked pixels that touch, or all but touch along a row.
func Patches(height int, marked func(y int) []bool) (found []image.Rectangle) {
	const reach = 2
	type run struct{ from, to, patch int }
	var bounds []image.Rectangle
	var parent []int
	root := func(i int) int {
		for ; parent[i] != i; i = parent[i] {
			parent[i] = parent[parent[i]]
		}
		return i
	}
	var above, runs []run
	for y := range height {
		above, runs = runs, above[:0]
		for x, mark := range marked(y) {
			if last := len(runs) - 1; mark && last >= 0 && x-runs[last].to < reach {
				runs[last].to = x + 1
			} else if mark {
				runs = append(runs, run{from: x, to: x + 1})
			}
		}
		next := 0
		for i, r := range runs {
			own := len(parent)
			runs[i].patch, parent, bounds = own, append(parent, own), append(bounds, image.Rect(r.from, y, r.to, y+1))
			for next < len(above) && above[next].to < r.from {
				next++
			}
			for j := next; j < len(above) && above[j].from <= r.to; j++ {
				if other := root(above[j].patch); other != own {
					parent[other], bounds[own] = own, bounds[own].Union(bounds[other])
				}
			}
		}
	}
	for i, b := range bounds {
		if parent[i] == i {
			found = append(found, b)
		}
	}
	return found
}
