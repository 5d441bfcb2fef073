package screen

import (
	"cmp"
	"image"
	"slices"

	"github.com/qamesh/qamesh/services/video/internal/pixels"
)

// A row is marks that have been joined, all in one box.
type row struct {
	image.Rectangle
	box image.Rectangle
	// first is its first mark, and rest bounds the others.
	first, rest image.Rectangle
}

// rows joins letters and words into lines, from the top.
func (s *Screen) rows(marks []image.Rectangle) (lines []image.Rectangle) {
	const mostMarks = 8000
	var found []row
	for _, mark := range marks[:min(len(marks), mostMarks)] {
		if mark.Dy() >= 2 && mark.Dy() <= tallestLine && !s.isOutline(mark) {
			found = append(found, row{Rectangle: mark, first: mark, box: s.BoxAround(mark.Inset(1))})
		}
	}
	// The second pass joins the pieces that began with a low letter.
	for _, r := range joined(joined(found)) {
		icon := 6*pixels.Gap(r.first.Dx(), r.first.Dy()) <= r.first.Dy() && r.first.Dy() > r.rest.Dy() && r.rest.Dx() > r.first.Dx() && r.rest.Min.X > r.first.Max.X
		if icon {
			lines = append(lines, r.first, r.rest)
		} else {
			lines = append(lines, r.Rectangle)
		}
	}
	slices.SortFunc(lines, func(a, b image.Rectangle) int { return cmp.Or(a.Min.Y-b.Min.Y, a.Min.X-b.Min.X) })
	return lines
}

// isOutline is true of the end of a box, or of the focus ring around one.
func (s *Screen) isOutline(mark image.Rectangle) bool {
	return 3*mark.Dx() < 2*mark.Dy() && slices.ContainsFunc(s.Boxes, func(box image.Rectangle) bool {
		return 5*mark.Dy() >= 4*box.Dy() && mark.Overlaps(box.Inset(-6)) &&
			min(pixels.Gap(mark.Min.X, box.Min.X), pixels.Gap(mark.Max.X, box.Max.X)) <= 8
	})
}

func joined(pieces []row) (done []row) {
	slices.SortFunc(pieces, func(a, b row) int { return cmp.Or(a.Min.X-b.Min.X, a.Min.Y-b.Min.Y) })
	var open []row
	for _, piece := range pieces {
		open = slices.DeleteFunc(open, func(r row) bool {
			passed := piece.Min.X-r.Max.X > 2*r.Dy()+4
			if passed {
				done = append(done, r)
			}
			return passed
		})
		i := slices.IndexFunc(open, func(r row) bool { return pixels.Alike(r.box, piece.box, 6) && continues(r.Rectangle, piece.Rectangle) })
		if i < 0 {
			open = append(open, piece)
		} else if r := &open[i]; r.rest.Empty() && piece.Min.X < r.first.Max.X {
			r.Rectangle = r.Union(piece.Rectangle)
			r.first = r.Rectangle
		} else {
			r.Rectangle, r.rest = r.Union(piece.Rectangle), r.rest.Union(piece.Rectangle)
		}
	}
	return append(done, open...)
}

func continues(line, mark image.Rectangle) bool {
	low, high := line, mark
	if low.Dy() > high.Dy() {
		low, high = high, low
	}
	shared, gap := min(line.Max.Y, mark.Max.Y)-max(line.Min.Y, mark.Min.Y), mark.Min.X-line.Max.X
	switch towers := 10*high.Dy() > 17*low.Dy(); {
	case 10*shared < 6*low.Dy():
		return false
	case high.Dy() <= 6:
		return gap <= 5 // The dots of a password.
	case towers && 3*high.Dx() <= high.Dy() && high.Dy() > 2*low.Dy():
		return false // A border or a caret.
	case towers && low.Dx() > 3*low.Dy() && low.Dy() > 5 && high.Dx() < 2*high.Dy():
		return gap < 1 // An icon beside words.
	}
	return 100*gap <= 58*min(high.Dy(), 3*low.Dy())
}
