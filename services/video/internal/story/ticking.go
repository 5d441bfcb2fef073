package story

import (
	"image"
	"slices"

	"github.com/qamesh/qamesh/services/video/internal/pixels"
	"github.com/qamesh/qamesh/services/video/internal/screen"
)

// followTicking reports whether a checkbox or radio button has changed. It looks back to the settled screen,
// since a pointer that hid the box uncovers it bit by bit.
func (t *Teller) followTicking(m *moment) bool {
	if len(m.Came)+len(m.Went) > 6 || m.Shift != 0 {
		return false
	}
	unit := t.now.Unit
	for _, box := range pixels.Differences(t.settled.Picture, m.screen.Picture, pixels.Strong*2/3) {
		if 2*box.Dy() < unit || box.Dy() > 3*unit || 2*pixels.Gap(box.Dx(), box.Dy()) > box.Dy() || t.open.typing != nil && box.Overlaps(t.form) {
			continue
		}
		label, later := labelOf(t.settled, box), labelOf(m.screen, box)
		if label == nil || later == nil || pixels.Gap(later.Max.X, label.Max.X) > 3 {
			continue
		}
		kind := markOf(t.settled, m.screen, box)
		// A list may grey out what is done, whatever its boxes look like. So may a page that is loading.
		if kind == "" && !t.open.loaded && pixels.Gap(label.Look.Ground, later.Look.Ground) < 6 && 3*later.Look.Contrast() < 2*label.Look.Contrast() {
			kind = Tick
		}
		if kind == "" {
			continue
		}
		t.begin(*m, func(d *deed) {
			t.reader.Read(label)
			if d.Target, _ = label.Text(); d.Target != "" {
				d.Kind = kind
			}
		})
		t.form = box.Union(label.Rectangle)
		m.forget(t.form)
		return true
	}
	return false
}

// markOf tells whether a square box has got a mark or lost one. An empty box is even inside, and has an outline.
func markOf(before, after *screen.Screen, box image.Rectangle) Kind {
	core := box.Inset(box.Dy() / 4)
	switch was, is := unevenness(before, core), unevenness(after, core); {
	case 4*pixels.Gap(box.Dx(), box.Dy()) > box.Dy() || 3*box.Dy() < 2*before.Unit:
	case was <= 16 && is >= 60 && outlined(before, box):
		return Tick
	case is <= 16 && was >= 60 && outlined(after, box):
		return Untick
	}
	return ""
}

// outlined is true if there is an edge on each side of a box's middle.
func outlined(s *screen.Screen, box image.Rectangle) bool {
	middle := pixels.Middle(box)
	return !slices.ContainsFunc([]image.Point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}, func(way image.Point) bool {
		for far := range box.Dy() {
			if at := middle.Add(way.Mul(far)); pixels.Gap(s.Picture.GrayAt(at.X, at.Y).Y, s.Picture.GrayAt(middle.X, middle.Y).Y) >= 10 {
				return false
			}
		}
		return true
	})
}

func unevenness(s *screen.Screen, area image.Rectangle) int {
	return pixels.Gap(pixels.Levels(s.Picture, area))
}

// labelOf returns the words to the right of a box.
func labelOf(s *screen.Screen, box image.Rectangle) *screen.Line {
	i := slices.IndexFunc(s.Lines, func(line *screen.Line) bool {
		return line.Beside(box) && line.Min.X < box.Max.X+3*max(box.Dx(), line.Dy()) && line.Min.X > box.Min.X-box.Dx()/2 && line.Max.X > box.Max.X+2*box.Dx()
	})
	if i < 0 {
		return nil
	}
	area := s.Lines[i].Rectangle
	area.Min.X = max(area.Min.X, box.Max.X+2)
	return s.Cut(area)
}
