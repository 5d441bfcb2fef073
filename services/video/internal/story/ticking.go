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
		if 3*box.Dy() < 2*unit || box.Dy() > 3*unit || 4*pixels.Gap(box.Dx(), box.Dy()) > box.Dy() || t.open.typing != nil && box.Overlaps(t.form) {
			continue
		}
		core := box.Inset(box.Dy() / 4)
		was, is := unevenness(t.settled, core), unevenness(m.screen, core)
		empty := t.settled
		if is < was {
			empty = m.screen
		}
		label := labelOf(t.settled, box)
		// An empty box is even inside, and has an outline.
		if label == nil || min(was, is) > 30 || max(was, is) < 60 || unevenness(empty, box.Inset(-box.Dy()/2)) < 12 {
			continue
		}
		t.begin(*m, func(d *deed) {
			t.reader.Read(label)
			if d.Target, _ = label.Text(); d.Target == "" {
				return
			} else if d.Kind = Tick; is < was {
				d.Kind = Untick
			}
		})
		t.form = box.Union(label.Rectangle)
		m.forget(t.form)
		return true
	}
	return false
}

func unevenness(s *screen.Screen, area image.Rectangle) int { return pixels.Gap(pixels.Levels(s.Picture, area)) }

// labelOf returns the words to the right of a box.
func labelOf(s *screen.Screen, box image.Rectangle) *screen.Line {
	i := slices.IndexFunc(s.Lines, func(line *screen.Line) bool {
		return line.Beside(box) && line.Min.X < box.Max.X+2*max(box.Dx(), line.Dy()) && line.Min.X > box.Min.X-box.Dx()/2 && line.Max.X > box.Max.X+2*box.Dx()
	})
	if i < 0 {
		return nil
	}
	area := s.Lines[i].Rectangle
	area.Min.X = max(area.Min.X, box.Max.X+2)
	return s.Cut(area)
}
