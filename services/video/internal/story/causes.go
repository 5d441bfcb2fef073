package story

import (
	"cmp"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/qamesh/qamesh/services/video/internal/footage"
	"github.com/qamesh/qamesh/services/video/internal/pixels"
	"github.com/qamesh/qamesh/services/video/internal/screen"
)

const (
	// Changes closer together than burst are one, such as a fade. A page may take loading to fill in.
	burst, loading = 130 * time.Millisecond, 1200 * time.Millisecond
	// reaction is the least time in which a person acts on what has just come.
	reaction = 300 * time.Millisecond
)

// attribute makes the open deed the one that caused a change. It returns false for a change that is of no account.
func (t *Teller) attribute(m moment) bool {
	since, replaces := m.At-t.open.until, t.replaces(m)
	typed := t.open.typing != nil && !t.form.Empty()
	cleared := typed && t.open.typing.cleared
	// Such is a toast that goes, or a tooltip.
	slight := !cleared && (len(m.Came) == 0 && len(m.Went) <= 2 || len(m.Came)+len(m.Went) == 1)
	scrolled := m.Shift < -m.screen.Picture.Rect.Dy()/5
	if typed && !replaces && !cleared && (since < burst || t.suggests(m) || scrolled) && m.Pointer.Since <= t.spent {
		t.open.typing.left = t.open.typing.left || scrolled
		return true
	} else if t.open.loaded && since <= footage.Tick && len(t.cues) == 0 {
		return true // Every frame is new, as in a film.
	} else if t.story.Pointer {
		return t.attributeToPointer(m, typed, slight)
	}
	// What lights up as a page fills in is about to be clicked.
	cued := len(t.cues) > 0 && (len(m.Lit) == 0 || len(m.Went) == 0 || since > loading)
	switch {
	case !cued && slight:
		return false
	case t.open.after != nil && !typed && !replaces && (since < burst || since < loading && len(m.Went) <= len(m.Came)/2 && !cued):
	default:
		s := signs{cues: t.cues, form: t.form, typed: t.open.typing != nil && !t.open.typing.left, early: !replaces && since < loading && t.form.Empty() && t.open.loaded}
		t.begin(m, func(d *deed) { t.guess(d, s) })
		if m.Shift != 0 && len(m.Went) <= 2 && len(m.Lit) == 0 && len(s.cues) == 0 && s.form.Empty() {
			t.open.before = m.screen.Without(m.Came) // The control was scrolled to and clicked between two frames.
		}
	}
	return true
}

// suggests is true if all that came hangs under the field that is being typed in, and no button has lit up to account for it.
func (t *Teller) suggests(m moment) bool {
	if slices.ContainsFunc(t.cues, func(cue *screen.Line) bool { return !cue.Button().Empty() && !cue.Overlaps(t.form) }) {
		return false
	}
	below := image.Rect(t.form.Min.X-t.form.Dx(), t.form.Max.Y, t.form.Max.X+t.form.Dx(), t.form.Max.Y+20*t.now.Unit)
	return len(m.Came) > 0 && 2*t.form.Dx() < m.screen.Picture.Rect.Dx() && m.Came[0].Min.Y < t.form.Max.Y+3*t.now.Unit &&
		!slices.ContainsFunc(m.Came, func(line *screen.Line) bool { return !line.In(below) })
}

func (t *Teller) attributeToPointer(m moment, typed, slight bool) bool {
	since, spot := m.At-t.open.until, m.Pointer
	// A hand may be on its way before the page answers.
	if m.Rest.Since > t.spent && m.Rest.Since != spot.Since && (t.under(m.Rest) != nil || t.under(spot) == nil) {
		spot = m.Rest
	}
	line := t.under(spot)
	// A pointer that is still moving may only be passing over a page that fills in.
	aimed := spot.Since == m.Rest.Since || line != nil && (since > loading || t.replaces(m))
	inField := typed && spot.Tip().In(t.form) && line == nil
	fresh := spot.Since > t.spent && aimed && !inField
	switch {
	case fresh && t.bar.holds(spot.Tip()):
		t.spent = spot.Since
		t.begin(m, t.nameNavigation)
		t.open.absorbs = true
	case slight && (!fresh || line == nil || len(m.Came) == 0 && !slices.ContainsFunc(m.Went, line.SameAs)):
		return false
	case fresh && (since >= reaction || t.replaces(m) && since >= burst):
		t.spent = m.Pointer.Since
		t.begin(m, func(d *deed) { t.nameClick(d, spot, line) })
		t.open.Tip = spot.Tip()
	case typed:
		t.begin(m, func(d *deed) { d.Kind = Enter })
	case t.open.absorbs || since < loading || !t.replaces(m):
	case line != nil && spot.Since == m.Rest.Since:
		t.begin(m, func(d *deed) {
			t.nameClick(d, spot, line)
			d.Doubt = "the pointer had not moved since the step before"
		})
	default:
		t.begin(m, func(d *deed) { d.Kind = Unexplained })
	}
	return true
}

// under returns the words of the control that the pointer is on, if it has any: if it can, as they were before the pointer came.
func (t *Teller) under(spot footage.Spot) *screen.Line {
	on := func(s *screen.Screen) (best *screen.Line) {
		least := s.Unit
		for _, line := range s.Lines {
			away := pixels.Distance(spot.Tip(), line.Rectangle)
			if !line.Wordy() {
				continue
			} else if spot.Tip().In(line.Button()) || slices.ContainsFunc(t.cues, line.SameAs) && line.Beside(spot.Cover()) {
				away = min(away, s.Unit/2)
			}
			if away < least {
				best, least = line, away
			}
		}
		return best
	}
	line := cmp.Or(on(t.settled), on(t.now))
	// The pointer may have been lost on its way there.
	if line == nil && len(t.cues) == 1 && pixels.Distance(spot.Tip(), t.cues[0].Rectangle) < 15*t.now.Unit && t.cuedAt >= spot.Since {
		return t.cues[0]
	}
	return line
}

func (t *Teller) nameClick(d *deed, spot footage.Spot, line *screen.Line) {
	d.Kind, d.Tip = Click, spot.Tip()
	t.reader.Read(d.before.Lines...)
	if line != nil {
		t.reader.Read(line)
		t.aim(d, line, d.Tip.X)
	}
	if d.Target != "" {
		return
	}
	d.Doubt = "what the pointer was on has no words"
	least, leads := d.before.Picture.Rect.Dx()/2, false
	for _, line := range d.before.Lines {
		if away := pixels.Distance(d.Tip, line.Rectangle); away < least && line.Beside(spot.Cover()) && wellRead(line) {
			d.Near, _ = line.Text()
			least, leads = away, d.Tip.X < line.Min.X && away < 3*line.Dy() && spot.Since+reaction/2 < d.At
		}
	}
	if d.Near == "" {
		d.Kind = Unexplained
	} else if leads && !d.loaded {
		d.Kind, d.Target, d.Near, d.Doubt = Tick, d.Near, "", "the pointer hid what it was on"
	}
}

// aim names a line, or its part at column x, as the target.
func (t *Teller) aim(d *deed, line *screen.Line, x int) {
	var confidence float64
	if d.Target, confidence = line.TextAt(x); d.Target != "" && confidence < legible {
		d.Doubt = "its words were hard to read"
	}
	d.Target = uncounted(strings.TrimRight(d.Target, ".,"))
	var namesakes []*screen.Line
	for _, other := range d.before.Lines {
		if text, _ := other.Text(); !other.Overlaps(line.Rectangle) && d.Target != "" && fold(text) == fold(d.Target) {
			namesakes = append(namesakes, other)
		}
	}
	if slices.ContainsFunc(namesakes, func(other *screen.Line) bool {
		return other.Plain.Like(line.Plain) && pixels.Gap(other.Dy(), line.Dy()) <= 2
	}) {
		d.Near = landmark(d.before, line, namesakes)
	} else if len(namesakes) > 0 {
		d.Button = !line.Button().Empty()
	}
}

// landmark returns words that are on the screen once, and in the line's own row or card.
func landmark(s *screen.Screen, line *screen.Line, namesakes []*screen.Line) (best string) {
	times := map[string]int{}
	for _, other := range s.Lines {
		text, _ := other.Text()
		times[text]++
	}
	home := image.Rect(0, line.Min.Y-s.Unit/2, line.Min.X, line.Max.Y+s.Unit/2)
	if i := slices.IndexFunc(namesakes, func(other *screen.Line) bool { return other.Beside(home) }); i >= 0 {
		pitch := s.Picture.Rect.Dx()
		for _, other := range namesakes {
			if other.Beside(home) {
				pitch = min(pitch, pixels.Gap(other.Min.X, line.Min.X))
			}
		}
		home = image.Rect(line.Max.X+s.Unit-pitch, line.Min.Y-9*s.Unit, line.Max.X+s.Unit, line.Min.Y)
	}
	most := 0
	for _, other := range s.Within(home) {
		text, _ := other.Text()
		if weight := other.Look.Contrast()*other.Dy() - other.Min.X/8; wellRead(other) && times[text] == 1 && (best == "" || weight > most) {
			best, most = text, weight
		}
	}
	return best
}
