package story

import (
	"image"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/services/video/internal/pixels"
	"github.com/qamesh/qamesh/services/video/internal/screen"
)

// typing is the filling in of one field.
type typing struct {
	field image.Rectangle
	// was is what the field showed at first, and value what it last held.
	was, value []*screen.Line
	edits      int
	// cleared is set while the field is back as it was, as after Enter in one that adds to a list.
	cleared bool
	// arrow is set for a dropdown, and left once the page has been scrolled on from the field.
	arrow, left bool
}

// followTyping reports whether a field's value changed, and takes fields out of the change.
func (t *Teller) followTyping(m *moment) bool {
	retyped := t.open.typing != nil && t.form == t.open.typing.field && t.retype(m, t.open.typing)
	if t.story.Pointer && m.At == m.Pointer.Since {
		return retyped // What a moving pointer lights up or uncovers is not typed.
	}
	field := t.editedField(m)
	if field.Empty() {
		return retyped
	}
	moved := field.Add(image.Pt(0, m.Shift))
	if d := t.open; d.typing == nil && d.after != nil && d.Tip.In(field) {
		d.name = func(*deed) {} // That click only gave the field the focus.
	}
	t.begin(*m, func(d *deed) { t.nameTyping(d, field) })
	if t.settled.HasBox(field) {
		t.open.before = t.settled // It has no caret, and the pointer is not on it.
	}
	t.form, t.open.typing = moved, &typing{field: moved, was: t.open.before.Contents(field), value: m.screen.Contents(moved), edits: 1, arrow: t.now.HasArrow(field)}
	t.typedLast = moved
	m.forget(moved)
	return true
}

// retype keeps up with the field that is being typed in, and reports whether it was edited.
func (t *Teller) retype(m *moment, ty *typing) bool {
	// A list may grow under a field that stays.
	moved := ty.field.Add(image.Pt(0, m.Shift))
	if edge, _ := pixels.Changed(t.now.Picture, m.screen.Picture, image.Rect(ty.field.Min.X, ty.field.Min.Y-3*t.now.Unit, ty.field.Max.X, ty.field.Min.Y+2), pixels.Strong); edge == 0 {
		moved = ty.field
	} else if (t.replaces(*m) || m.Shift != 0) && !m.screen.HasBox(moved) {
		return false
	}
	value := m.screen.Contents(moved)
	m.forget(moved)
	ty.field = moved
	ty.cleared = len(value) == 0 || len(ty.was) > 0 && value[0].SameAs(ty.was[0]) || 3*value[0].Look.Contrast() < 2*ty.value[0].Look.Contrast()
	if ty.cleared || t.replaces(*m) || value[0].Min.X < ty.value[0].Min.X-t.now.Unit/2 {
		return false
	}
	// It is read as late as can be, when the caret and the pointer may have left it.
	edited := m.Shift == 0 && (len(value) != len(ty.value) || pixels.Gap(value[len(value)-1].Max.X, ty.value[len(value)-1].Max.X) > 2)
	if ty.value = value; edited {
		ty.edits, t.open.until = ty.edits+1, m.At
	}
	return edited && m.Pointer.Since <= t.spent
}

// editedField returns the field, as it lay on the screen before, that alone has a new value.
func (t *Teller) editedField(m *moment) (found image.Rectangle) {
	for _, line := range m.screen.Lines {
		if m.screen.Redrawn(t.now, line, m.Rest.Cover(), m.Pointer.Cover()) < 8 {
			continue
		}
		earlier := t.now.Cut(line.Sub(image.Pt(0, m.Shift)))
		field := t.now.FieldAround(earlier)
		if field.Empty() || field.Dy() > 5*t.now.Unit && len(t.now.Within(field.Inset(t.now.Unit/2))) > 2 {
			// A faint outline may show only once it has the focus.
			if field = m.screen.FieldAround(line); field.Empty() || field.Dy() > 5*t.now.Unit || m.Shift != 0 {
				field = t.now.UnderlineOf(earlier)
			}
		}
		switch {
		case field.Empty() || t.open.typing != nil && pixels.Middle(field).In(t.form) || !t.typedIn(m, field, line):
		case found.Empty():
			found = field
		case !found.Overlaps(field) && len(m.Came) > 2:
			return image.Rectangle{}
		}
	}
	return found
}

// typedIn tells typing from the other things that change in boxes: a page that fills in, a hover, a new page of the same layout.
func (t *Teller) typedIn(m *moment, field image.Rectangle, line *screen.Line) bool {
	moved := field.Add(image.Pt(0, m.Shift))
	value, was := m.screen.Contents(moved), t.now.Contents(field)
	if len(value) == 0 || len(was) > 1 || !value[0].Overlaps(line.Rectangle) || 5*value[0].Look.Contrast() < 3*m.screen.Contrast && !value[0].Masked() && !value[0].Caret {
		return false
	}
	pointed := value[0].Overlaps(m.Pointer.Cover()) || value[0].Overlaps(m.Rest.Cover())
	if len(was) > 0 && (pixels.Gap(value[0].Max.X, was[0].Max.X) <= 2 && !value[0].Caret || value[0].SameAs(was[0]) || pointed) {
		return false
	}
	ring, _ := pixels.Changed(t.settled.Picture, m.screen.Picture, image.Rect(field.Min.X, field.Max.Y-3, field.Max.X, field.Max.Y+4), pixels.Strong/2)
	boxed, stays := t.now.HasBox(field), m.screen.HasBox(moved)
	focused := m.Pointer.Tip().In(field) && t.story.Pointer || ring > field.Dx()*3/4 && m.Shift == 0 && (stays || len(was) == 0 || value[0].Caret)
	focused = focused || pixels.Middle(field).In(t.typedLast) && m.Shift == 0
	chosen := boxed && stays && t.now.HasArrow(field)
	if slices.ContainsFunc(slices.Concat(m.Came, m.Went), func(other *screen.Line) bool { return !other.Overlaps(field) }) {
		// Typing may filter a list.
		return boxed && stays && field.Dy() <= 5*t.now.Unit && (focused || value[0].Caret || chosen) && (!t.replaces(*m) || value[0].Caret || chosen)
	}
	// A field that had the focus from the start shows no change of it.
	plainly := len(was) == 0 || 4*was[0].Look.Contrast() < 3*value[0].Look.Contrast()
	return focused || chosen || value[0].Caret && (stays || plainly) || boxed && stays && plainly && field.Dy() <= 4*t.now.Unit
}

var typable = regexp.MustCompile(`^[\pL\d@.,' -]+$`)

// spaced finds the spaces that Tesseract puts in an email address.
var spaced = regexp.MustCompile(`^[\w.+-]+ ?@ ?[\w-]+( ?\. ?[\w-]+)+$`)

func (t *Teller) nameTyping(d *deed, field image.Rectangle) {
	ty, labels := d.typing, d.before.LabelsOf(field)
	t.reader.Read(slices.Concat(labels, ty.was)...)
	var was string
	if len(ty.was) > 0 {
		was, _ = ty.was[0].Text()
	}
	d.Kind, d.Target = Type, was
	faint := len(ty.was) > 0 && 5*ty.was[0].Look.Contrast() < 4*ty.value[0].Look.Contrast()
	// A label that is not close may be any text, and then the placeholder is the surer name.
	if i := slices.IndexFunc(labels, hasWords); i >= 0 && (was == "" || wellRead(labels[i]) && (!faint || closeBy(labels[i], field))) {
		d.Target, _ = labels[i].Text()
	}
	if d.Target = strings.TrimRight(d.Target, " *:.…”\"'"); d.Target == "" {
		d.Doubt = "the field has no name that could be read"
	}
	if d.Masked = ty.value[0].Masked() || IsSecret(d.Target); d.Masked {
		if !IsSecret(d.Target) && !slices.ContainsFunc(slices.Concat(labels, ty.was), wellRead) {
			d.Kind = "" // A rule or a row of icons may look like dots.
		}
		return
	}
	for _, line := range ty.value {
		text, agreed := t.reader.Spell(line)
		if agreed < 0.3 && ty.edits == 1 && !typable.MatchString(text) {
			continue // It is a picture that has loaded.
		} else if d.Value = strings.TrimSpace(d.Value + " " + strings.Trim(text, "|‘")); agreed < 1 || line.Max.X > ty.field.Max.X-line.Dy() {
			d.Doubt = "the value was hard to read, or ran out of its field"
		}
	}
	if spaced.MatchString(d.Value) {
		d.Value = strings.ReplaceAll(d.Value, " ", "")
	}
	if len(fold(d.Value)) < 2 && d.Doubt != "" || fold(d.Value) == fold(was) {
		d.Kind = ""
	} else if ty.arrow && ty.edits <= 2 {
		d.Kind = Select
	}
}

func closeBy(label *screen.Line, field image.Rectangle) bool {
	if label.Beside(field) {
		return field.Min.X-label.Max.X < 2*label.Dy()
	}
	return field.Min.Y-label.Max.Y <= label.Dy()+2 && label.Dx() < field.Dx()
}
