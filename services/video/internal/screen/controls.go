package screen

import (
	"image"
	"slices"

	"github.com/qamesh/qamesh/services/video/internal/pixels"
)

// BoxAround returns the smallest box that holds an area, or an empty one.
func (s *Screen) BoxAround(area image.Rectangle) (best image.Rectangle) {
	for _, box := range s.Boxes {
		if area.In(box.Inset(-2)) && (best.Empty() || box.Dx()*box.Dy() < best.Dx()*best.Dy()) {
			best = box
		}
	}
	return best
}

// HasBox allows for a focus ring.
func (s *Screen) HasBox(box image.Rectangle) bool {
	return slices.ContainsFunc(s.Boxes, func(other image.Rectangle) bool { return pixels.Alike(box, other, 7) })
}

// Button returns the box that the line is in the middle of, or an empty one.
func (l *Line) Button() image.Rectangle {
	box := l.on.BoxAround(l.Rectangle)
	if box.Empty() || box.Dy() > 4*max(l.Dy(), l.on.Unit) || pixels.Gap(l.Min.X-box.Min.X, box.Max.X-l.Max.X) > 2*l.Dy() {
		return image.Rectangle{}
	}
	// A faint tint with no outline marks the current item of a menu.
	for y := box.Min.Y - 3; y <= box.Min.Y+1; y++ {
		if y >= 0 && pixels.Gap(int(l.on.Picture.GrayAt(pixels.Middle(box).X, y).Y), l.Look.Ground) >= 20 {
			return box
		}
	}
	return image.Rectangle{}
}

// Filled is true of a button in a shade of its own, as a page's main one is.
func (l *Line) Filled() bool {
	button := l.Button()
	return !button.Empty() && pixels.Gap(int(l.on.Picture.GrayAt(pixels.Middle(button).X, button.Max.Y+3).Y), l.Look.Ground) > 60
}

// FieldAround returns the box on this screen of which a line could be the value, or an empty one.
func (s *Screen) FieldAround(line *Line) (field image.Rectangle) {
	size, inner := max(line.Dy(), s.Unit), s.BoxAround(line.Rectangle)
	for _, box := range s.Boxes {
		before, after := line.Min.X-box.Min.X, box.Max.X-line.Max.X
		fits := box.Dx() >= 4*size && before <= 4*size && line.Min.Y-box.Min.Y <= 2*size && (before <= size || pixels.Gap(before, after) >= size)
		// The innermost box may be only a selection.
		if fits && (box == inner && field.Empty() || line.In(box) && box.Dy() <= 4*size && box.Dx() > 3*max(inner.Dx(), field.Dx())/2 && inner.Dy() < 2*size) {
			field = box
		}
	}
	return field
}

// UnderlineOf returns the space over the rule that a line starts on, or an empty one. Some fields have no more outline than that.
func (s *Screen) UnderlineOf(line *Line) image.Rectangle {
	size := max(line.Dy(), s.Unit)
	for _, rule := range s.rules {
		if drop := rule.Min.Y - line.Max.Y; drop > 0 && drop < 2*size && rule.Min.X <= line.Min.X+2 && line.Min.X-rule.Min.X < 4*size && rule.Dx() > max(8*size, line.Dx()+size) {
			return image.Rect(rule.Min.X, rule.Min.Y-size-drop-min(drop, size/2), rule.Max.X, rule.Min.Y)
		}
	}
	return image.Rectangle{}
}

// Contents returns the lines of a field's value or placeholder, without its icons and the corners of its outline.
func (s *Screen) Contents(field image.Rectangle) (found []*Line) {
	lines := s.Within(field.Inset(min(field.Dy()/4, s.Unit/2)))
	slices.SortStableFunc(lines, func(a, b *Line) int { return a.Min.X - b.Min.X })
	for _, line := range lines {
		i := slices.IndexFunc(found, func(first *Line) bool { return line.Beside(first.Inset(-2)) })
		starts := line.Min.X-field.Min.X <= 4*max(line.Dy(), s.Unit)
		switch {
		case i < 0 && starts:
			found = append(found, line)
		case i < 0:
		case !found[i].Wordy() && starts && 2*(line.Min.X-found[i].Max.X) > s.Unit*2/3:
			found[i] = line
		case line.Min.X-found[i].Max.X < s.Unit:
			found[i] = s.Cut(found[i].Union(line.Rectangle))
		}
	}
	for i, line := range found {
		found[i] = s.withoutCaret(line, field)
	}
	slices.SortFunc(found, func(a, b *Line) int { return a.Min.Y - b.Min.Y })
	wordy := slices.ContainsFunc(found, (*Line).Wordy)
	return slices.DeleteFunc(found, func(line *Line) bool { return line.Dx() < 4 || wordy && !line.Wordy() })
}

// withoutCaret trims a line to its ink inside a field, less any thin bar at its end that is taller than the rest.
func (s *Screen) withoutCaret(line *Line, field image.Rectangle) *Line {
	area := line.Intersect(field)
	inkOf := func(from, to int) (bounds image.Rectangle) {
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for x := max(from, area.Min.X); x < to; x++ {
				if 3*pixels.Gap(int(s.Picture.GrayAt(x, y).Y), line.Look.Ground) > line.Look.Contrast() {
					bounds = bounds.Union(image.Rect(x, y, x+1, y+1))
				}
			}
		}
		return bounds
	}
	all := inkOf(area.Min.X, area.Max.X)
	bar := all.Max.X
	for bar > all.Max.X-3 && inkOf(bar-1, bar).Dy() >= max(all.Dy()-1, s.Unit) {
		bar--
	}
	if rest := inkOf(all.Min.X, bar); rest.Dy() <= all.Dy()-2 && (rest.Max.Y < all.Max.Y || 4*rest.Dy() > 3*all.Dy()) {
		line = s.Cut(rest)
		line.Caret = true
		return line
	}
	return s.Cut(all)
}

// Masked is true of a row of dots.
func (l *Line) Masked() bool {
	if l.Dx() < 3*l.Dy() {
		return false
	}
	// Unlike letters, dots are the same upside down.
	unlike, ink := 0, 0
	for y := range l.Dy() {
		upper, lower := pixels.Row(l.on.Picture, l.Rectangle, l.Min.Y+y), pixels.Row(l.on.Picture, l.Rectangle, l.Max.Y-1-y)
		for x := range upper {
			unlike, ink = unlike+pixels.Gap(upper[x], lower[x]), ink+pixels.Gap(int(upper[x]), l.Look.Ground)
		}
	}
	return 2*l.Dy() <= l.on.Unit || 4*unlike < ink
}

// HasArrow is true of a field that ends in a mark wider than it is tall, as a dropdown does.
func (s *Screen) HasArrow(field image.Rectangle) bool {
	end := field.Inset(2)
	end.Min.X = end.Max.X - min(field.Dy(), 3*s.Unit)
	return slices.ContainsFunc(s.Within(end), func(mark *Line) bool {
		return mark.Min.X >= end.Min.X && 10*mark.Dx() >= 14*mark.Dy() && mark.Dy() < s.Unit && mark.Dx() < 3*s.Unit/2 && pixels.Gap(pixels.Middle(mark.Rectangle).Y, pixels.Middle(field).Y) < 4
	})
}

// LabelsOf returns the lines that could name a field, the likeliest first.
func (s *Screen) LabelsOf(field image.Rectangle) (found []*Line) {
	distance := func(line *Line) int {
		left, up := field.Min.X-line.Max.X, field.Min.Y-line.Max.Y
		switch {
		case !line.Wordy() || line.Dy() > 3*s.Unit/2+1 || !line.Button().Empty():
		case line.Beside(field) && left > -3 && left < 12*s.Unit && s.FieldAround(line).Dy() != field.Dy():
			return left / 3
		case up > -line.Dy() && up < 3*s.Unit/2 && pixels.Gap(line.Min.X, field.Min.X) < 3*s.Unit/2:
			return max(0, up)
		}
		return -1
	}
	for _, line := range s.Lines {
		if distance(line) >= 0 {
			found = append(found, line)
		}
	}
	slices.SortStableFunc(found, func(a, b *Line) int { return distance(a) - distance(b) })
	return found
}

// Marked is true of a line with a bar of its own a little way under it, as the current tab has.
func (l *Line) Marked() bool {
	return slices.ContainsFunc(l.on.rules, func(rule image.Rectangle) bool {
		drop := rule.Min.Y - l.Max.Y
		return drop > 0 && drop < 2*l.Dy() && rule.Min.X <= l.Min.X+l.Dy()*2 && rule.Max.X >= l.Max.X-l.Dy() && rule.Dx() < l.Dx()+8*l.Dy() &&
			pixels.Gap(l.on.Picture.GrayAt(pixels.Middle(rule).X, rule.Min.Y-1).Y, l.on.Picture.GrayAt(pixels.Middle(rule).X, rule.Min.Y+1).Y) > 2*pixels.Strong
	})
}
