// Package screen finds the lines of text and the boxes in a picture, tells how two pictures differ
// in those terms, and reads the lines that are asked for.
package screen

import (
	"image"
	"slices"

	"github.com/qamesh/qamesh/services/video/internal/pixels"
)

// A Screen is a picture, and what is laid out on it.
type Screen struct {
	Picture *image.Gray
	// Lines are in order from the top.
	Lines []*Line
	Boxes []image.Rectangle
	// Unit is the height of an ordinary line, and Contrast that of dark print.
	Unit, Contrast int

	rules []image.Rectangle
}

// A Line is marks that stand together in a row. They may turn out to be no text.
type Line struct {
	image.Rectangle
	Look Look
	// Plain is how it looked when it first came.
	Plain Look
	// LitAt is the column around which its look last changed.
	LitAt int
	// Caret is true of a field's value that had one after it.
	Caret bool

	on *Screen
	// reading is shared by the screens on which its pixels are the same.
	reading *reading
}

// Look is what pointing at a control changes.
type Look struct {
	Ground, Ink int
	Underlined  bool
}

// Contrast is in grey levels.
func (l Look) Contrast() int { return pixels.Gap(l.Ground, l.Ink) }

// Like allows for a codec, which keeps a flat shade better than thin strokes.
func (l Look) Like(other Look) bool {
	return pixels.Gap(l.Ground, other.Ground) < 6 && pixels.Gap(l.Ink, other.Ink) < 36 && l.Underlined == other.Underlined
}

const (
	// faintestStroke is in grey levels, and tallestLine in pixels.
	faintestStroke, tallestLine = 22, 80
	// mostLines bounds the work on a photograph.
	mostLines = 400
)

// Of lays out a picture.
func Of(picture *image.Gray) *Screen {
	s := &Screen{Picture: picture, rules: rules(picture), Unit: 12}
	// Only upright strokes are marked, so that underlines and borders join nothing.
	strokes := make([]bool, len(picture.Pix))
	for i := 1; i < len(strokes)-1; i++ {
		strokes[i] = pixels.Gap(picture.Pix[i-1], picture.Pix[i+1]) > faintestStroke
	}
	s.Boxes = boxes(picture, s.rules, strokes)
	var heights, contrasts []int
	for _, area := range s.rows(pixels.Patches(picture.Rect.Dy(), func(y int) []bool { return strokes[y*picture.Stride:][:picture.Stride] })) {
		if area.Dx() < 5 || area.Dy() < 3 || len(s.Lines) == mostLines {
			continue
		}
		line := s.Cut(area)
		if s.Lines = append(s.Lines, line); line.Wordy() {
			heights, contrasts = append(heights, area.Dy()), append(contrasts, line.Look.Contrast())
		}
	}
	if len(heights) > 0 {
		slices.Sort(heights)
		slices.Sort(contrasts)
		s.Unit, s.Contrast = heights[len(heights)/2], contrasts[len(contrasts)*3/4]
	}
	return s
}

// Cut returns any area as a line.
func (s *Screen) Cut(area image.Rectangle) *Line {
	l := &Line{Rectangle: area.Intersect(s.Picture.Rect), on: s, reading: &reading{}}
	l.Look.Ground, l.Look.Ink = pixels.Levels(s.Picture, area.Inset(-2))
	for y := max(l.Min.Y, l.Max.Y-3); y < min(l.Max.Y+2, s.Picture.Rect.Max.Y) && l.Wordy(); y++ {
		inked := 0
		for _, level := range pixels.Row(s.Picture, l.Rectangle, y) {
			if 4*pixels.Gap(int(level), l.Look.Ground) > l.Look.Contrast() {
				inked++
			}
		}
		l.Look.Underlined = l.Look.Underlined || 100*inked > 88*l.Dx()
	}
	l.Plain = l.Look
	return l
}

// Wordy is false of an icon, a speck or a single letter.
func (l *Line) Wordy() bool { return l.Dy() >= 5 && 2*l.Dx() >= 3*l.Dy() && l.Dx() >= 12 }

// Beside is true if the line is level with an area.
func (l *Line) Beside(area image.Rectangle) bool {
	y := pixels.Middle(l.Rectangle).Y
	return area.Min.Y <= y && y < area.Max.Y
}

// Within returns the lines whose middles are in an area.
func (s *Screen) Within(area image.Rectangle) (found []*Line) {
	for _, line := range s.Lines {
		if pixels.Middle(line.Rectangle).In(area) {
			found = append(found, line)
		}
	}
	return found
}
