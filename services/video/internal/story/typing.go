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
	cleared, arrow bool
}

// followTyping reports whether a field's value changed, and takes fields out of the change.
func (t *Teller) followTyping(m *moment) bool {
	if ty := t.open.typing; ty != nil && t.form == ty.field && t.retype(m, ty) {
		return true
	}
	field := t.editedField(m)
	if field.Empty() {
		return false
	}
	moved := field.Add(image.Pt(0, m.Shift))
	if d := t.open; d.typing == nil && d.after != nil && d.Tip.In(field) {
		d.name = func(*deed) {} // That click only gave the field the focus.
	}
	t.begin(*m, func(d *deed) { t.nameTyping(d, field) })
	t.form, t.open.typing = moved, &typing{field: moved, was: t.now.Contents(field), value: m.screen.Contents(moved), edits: 1, arrow: t.now.HasArrow(field)}
	m.forget(moved)
	return true
}

// retype keeps up with the field that is being typed in, and reports whether it was edited.
func (t *Teller) retype(m *moment, ty *typing) bool {
	if t.replaces(*m) && !m.screen.HasBox(ty.field) || m.Shift != 0 {
		return false
	}
	value := m.screen.Contents(ty.field)
	m.forget(ty.field)
	ty.cleared = len(value) == 0 || len(ty.was) > 0 && value[0].SameAs(ty.was[0]) || len(ty.value) > 0 && 3*value[0].Look.Contrast() < 2*ty.value[0].Look.Contrast()
	if ty.cleared || t.replaces(*m) {
		return false
	}
	// It is read as late as can be, when the caret and the pointer may have left it.
	edited := len(value) != len(ty.value) || pixels.Gap(value[len(value)-1].Max.X, ty.value[len(value)-1].Max.X) > 2
	if ty.value = value; edited {
		ty.edits, t.open.until = ty.edits+1, m.At
	}
	return edited && m.Pointer.Since <= t.spent
}

// editedField returns the field, as it lay on the screen before, that alone has a new value.
func (t *Teller) editedField(m *moment) (found image.Rectangle) {
	shift := image.Pt(0, m.Shift)
	for _, line := range m.screen.Lines {
		_, changed := pixels.Changed(t.now.Picture, m.screen.Picture, line.Rectangle, pixels.Strong)
		if changed.Dx() < 4 || changed.In(m.Rest.Cover()) || changed.In(m.Pointer.Cover()) || line.Plain != line.Look {
			continue
		}
		earlier := t.now.Cut(line.Sub(shift))
		field := t.now.FieldAround(earlier)
		elsewhere := func(other *screen.Line) bool { return !other.Overlaps(field) }
		if later := m.screen.FieldAround(line).Sub(shift); field.Empty() || !later.Empty() && later.In(field) && !pixels.Alike(later, field, 7) {
			field = later
		}
		if field.Empty() || field.Dy() > 5*t.now.Unit && len(t.now.Within(field)) > 2 {
			field = t.now.UnderlineOf(earlier)
		}
		quiet := !slices.ContainsFunc(slices.Concat(m.Came, m.Went), elsewhere)
		value, was := m.screen.Contents(field.Add(shift)), t.now.Contents(field)
		switch {
		case field.Empty() || len(value) == 0 || !value[0].Overlaps(line.Rectangle) || t.open.typing != nil && field.Overlaps(t.form):
		case len(was) > 0 && (value[0].SameAs(was[0]) || pixels.Alike(value[0].Rectangle, was[0].Add(shift), 2)):
		case !quiet && !t.typedAmidChange(m, field, value[0]):
		case found.Empty():
			found = field
		case !found.Overlaps(field) && !quiet:
			return image.Rectangle{}
		}
	}
	return found
}

// typedAmidChange tells typing that filters a list from a new page with a box in the same place.
func (t *Teller) typedAmidChange(m *moment, field image.Rectangle, value *screen.Line) bool {
	moved := field.Add(image.Pt(0, m.Shift))
	if !t.now.HasBox(field) || !m.screen.HasBox(moved) || field.Dy() > 5*t.now.Unit || 10*value.Look.Contrast() < 7*m.screen.Contrast || len(t.now.Within(field)) > 3 {
		return false
	}
	ring, _ := pixels.Changed(t.now.Picture, m.screen.Picture, image.Rect(field.Min.X, field.Min.Y-4, field.Max.X, field.Min.Y+3), pixels.Strong/2)
	return m.Pointer.Tip().In(field) && t.story.Pointer || ring > field.Dx()/2 && !t.replaces(*m) || t.now.HasArrow(field)
}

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
	if i := slices.IndexFunc(labels, wellRead); i >= 0 && (!faint || was == "" || closeBy(labels[i], field)) {
		d.Target, _ = labels[i].Text()
	}
	if d.Target = strings.TrimRight(d.Target, " *:.…"); d.Target == "" {
		d.Doubt = "the field has no name that could be read"
	}
	if d.Masked = ty.value[0].Masked() || IsSecret(d.Target); d.Masked {
		return
	}
	for _, line := range ty.value {
		text, sure := t.reader.Spell(line)
		if d.Value = strings.TrimSpace(d.Value + " " + strings.TrimRight(text, "|")); !sure || line.Max.X > ty.field.Max.X-line.Dy() {
			d.Doubt = "the value was hard to read, or ran out of its field"
		}
	}
	if spaced.MatchString(d.Value) {
		d.Value = strings.ReplaceAll(d.Value, " ", "")
	}
	if fold(d.Value) == "" || d.Value == was {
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
