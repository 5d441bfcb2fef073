package sight

import (
	"image"
	"image/color"
)

// Finding the flat shapes in a picture, and telling its ink from them.

// These are in pixels, or in levels of one colour channel. They were chosen on the canvases in the tests.
const (
	// smooth is the most that neighbours in one shape differ, so that a gradient is one.
	smooth = 6
	// A shape this large that fills its bounds is no letter.
	narrowest, lowest, fullness = 20, 16, 0.55
	// widestLetter bounds a letter of any fullness.
	widestLetter = 120
	// A button is no larger than this.
	widestButton, tallestButton = 480, 160
)

type shape struct {
	bounds image.Rectangle
	pixels int
	colour color.RGBA
}

func (s shape) isFull() bool {
	return s.bounds.Dx() >= narrowest && s.bounds.Dy() >= lowest && float64(s.pixels) >= fullness*float64(s.bounds.Dx()*s.bounds.Dy())
}

func (s shape) isGround() bool {
	return s.isFull() || s.bounds.Dx() > widestLetter || s.bounds.Dy() > widestLetter
}

func distance(a, b color.RGBA) int {
	gap := func(a, b uint8) int { return max(int(a)-int(b), int(b)-int(a)) }
	return max(gap(a.R, b.R), gap(a.G, b.G), gap(a.B, b.B))
}

// shapesOf splits a picture into runs of like colour. owners gives each pixel's shape, from 1.
func shapesOf(picture *image.RGBA) (shapes []shape, owners []int32) {
	size := picture.Bounds()
	owners = make([]int32, size.Dx()*size.Dy())
	var stack []image.Point
	for start := range owners {
		if owners[start] != 0 {
			continue
		}
		at := image.Pt(start%size.Dx(), start/size.Dx())
		s := shape{colour: picture.RGBAAt(at.X, at.Y)}
		owners[start], stack = int32(len(shapes)+1), append(stack, at)
		for len(stack) > 0 {
			at, stack = stack[len(stack)-1], stack[:len(stack)-1]
			s.bounds, s.pixels = s.bounds.Union(image.Rectangle{at, at.Add(image.Pt(1, 1))}), s.pixels+1
			for _, next := range [...]image.Point{{at.X + 1, at.Y}, {at.X - 1, at.Y}, {at.X, at.Y + 1}, {at.X, at.Y - 1}} {
				if i := next.Y*size.Dx() + next.X; next.In(size) && owners[i] == 0 && distance(picture.RGBAAt(at.X, at.Y), picture.RGBAAt(next.X, next.Y)) <= smooth {
					owners[i], stack = owners[start], append(stack, next)
				}
			}
		}
		shapes = append(shapes, s)
	}
	return shapes, owners
}

// separate returns the shapes that could be buttons, and the picture as dark ink
// on white, whatever its colours. Tesseract misses light text on a coloured button.
func separate(picture *image.RGBA) (buttons []shape, ink *image.Gray) {
	shapes, owners := shapesOf(picture)
	size := picture.Bounds()
	for _, s := range shapes {
		if s.isFull() && s.bounds.Dx() <= widestButton && s.bounds.Dy() <= tallestButton && s.bounds.In(size.Inset(1)) {
			buttons = append(buttons, s)
		}
	}
	ink = image.NewGray(size)
	Fill(ink, size, color.White)
	for y := range size.Dy() {
		row := owners[y*size.Dx():][:size.Dx()]
		// Ink has the same ground on both sides. What lies between two grounds is the edge of a shape.
		last := -1
		for x, owner := range row {
			if !shapes[owner-1].isGround() {
				continue
			}
			for between := last + 1; last >= 0 && row[last] == owner && between < x; between++ {
				ink.SetGray(between, y, color.Gray{Y: uint8(max(0, 255-3*distance(picture.RGBAAt(between, y), picture.RGBAAt(x, y))/2))})
			}
			last = x
		}
	}
	return buttons, ink
}
