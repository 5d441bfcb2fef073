package screen

import (
	"image"

	"github.com/qamesh/qamesh/services/video/internal/pixels"
)

// These are in pixels or grey levels, and were chosen on the benchmark's recordings.
const (
	faintestEdge, shortestRule = 6, 20
	lowestBox, tallestBox      = 9, 420
	// mostRules bounds the work on a striped picture.
	mostRules = 3000
)

// rules returns the level, even edges: the tops and bottoms of things, which letters are too short and uneven to make.
func rules(picture *image.Gray) (found []image.Rectangle) {
	const longestBreak = 3
	for y := 1; y < picture.Rect.Dy()-1 && len(found) < mostRules; y++ {
		above, below := pixels.Row(picture, picture.Rect, y-1), pixels.Row(picture, picture.Rect, y+1)
		from, to, count := 0, 0, 0
		for x := 1; x <= len(above); x++ {
			if x < len(above) && runsOn(above, below, x, count >= shortestRule) {
				if count == 0 {
					from = x
				}
				to, count = x+1, count+1
			} else if count > 0 && (x-to >= longestBreak || x == len(above)) {
				if count >= shortestRule && 10*count >= 9*(to-from) {
					found = append(found, trimmed(image.Rect(from, y, to, y+1), above, below))
				}
				count = 0
			}
		}
	}
	return found
}

// runsOn is true if the edge between two rows is at x as it is just before.
// A bold rule that is well begun may be less even, since a codec ruffles it around a caret.
func runsOn(above, below []uint8, x int, begun bool) bool {
	const uneven = 14
	edge := pixels.Gap(above[x], below[x])
	if edge < faintestEdge {
		return false
	}
	ruffle := pixels.Gap(above[x], above[x-1]) + pixels.Gap(below[x], below[x-1])
	return ruffle <= uneven || begun && 5*ruffle <= edge
}

// trimmed cuts from a bold rule the faint ends that a codec smears it into.
func trimmed(rule image.Rectangle, above, below []uint8) image.Rectangle {
	middle := pixels.Middle(rule).X
	faint := func(x int) bool { return 4*pixels.Gap(above[x], below[x]) < pixels.Gap(above[middle], below[middle]) }
	for faint(rule.Min.X) {
		rule.Min.X++
	}
	for faint(rule.Max.X - 1) {
		rule.Max.X--
	}
	return rule
}

// boxes pairs rules into the outlines of fields, buttons and panels, and rubs their sides out of strokes.
func boxes(picture *image.Gray, rules []image.Rectangle, strokes []bool) (found []image.Rectangle) {
	for i, top := range rules {
		for _, bottom := range rules[i+1:] {
			height := bottom.Min.Y - top.Min.Y
			if height > tallestBox {
				break
			} else if height < lowestBox || pixels.Gap(top.Min.X, bottom.Min.X) > 6 || pixels.Gap(top.Max.X, bottom.Max.X) > 6 {
				continue
			}
			flat := top.Union(bottom)
			left, right := side(picture, flat, flat.Min.X+1, -1), side(picture, flat, flat.Max.X-2, 1)
			if left >= 0 && right >= 0 {
				found = append(found, image.Rect(left, flat.Min.Y, right+1, flat.Max.Y))
				for y := flat.Min.Y; y < flat.Max.Y; y++ {
					row := strokes[y*picture.Stride:][:picture.Stride]
					clear(row[max(0, left-3):max(left+1, flat.Min.X-2)])
					clear(row[min(right, flat.Max.X+2):min(len(row), right+4)])
				}
			}
			break
		}
	}
	return found
}

// side goes outwards from x, past any rounded corner, to an upright edge. It returns -1 if there is none.
func side(picture *image.Gray, flat image.Rectangle, x, step int) int {
	edge := func(from, to int) bool {
		for y := from; y <= to; y++ {
			if pixels.Gap(picture.GrayAt(x-1, y).Y, picture.GrayAt(x+1, y).Y) < faintestEdge {
				return false
			}
		}
		return x > 0 && x < picture.Stride-1
	}
	middle, boldest := pixels.Middle(flat).Y, 0
	for y, x := flat.Min.Y, pixels.Middle(flat).X; y < flat.Min.Y+4; y++ {
		boldest = max(boldest, pixels.Gap(picture.GrayAt(x, y-1).Y, picture.GrayAt(x, y+1).Y))
	}
	for gone := range min(flat.Dy()/2, 30) + 5 {
		// Near the rule's end the side is straight, and taller than a letter's stem. Further out, one that runs on is a panel's.
		if gone < 3 && edge(flat.Min.Y+flat.Dy()/5, flat.Max.Y-1-flat.Dy()/5) {
			return x
		} else if gone >= 3 && edge(middle-flat.Dy()/8, middle+flat.Dy()/8) {
			letter := pixels.Gap(picture.GrayAt(x-1, middle).Y, picture.GrayAt(x+1, middle).Y) > 2*boldest+8
			if letter || gone > 5 && edge(flat.Min.Y-2, flat.Min.Y) && edge(flat.Max.Y, flat.Max.Y+2) {
				break
			}
			return x
		}
		x += step
	}
	return -1
}
