// Package story tells, from the stills of a recording, what was done and what came of it.
package story

import (
	"cmp"
	"image"
	"slices"
	"time"

	"github.com/agnivade/levenshtein"

	"github.com/qamesh/qamesh/services/video/internal/footage"
	"github.com/qamesh/qamesh/services/video/internal/pixels"
	"github.com/qamesh/qamesh/services/video/internal/screen"
)

// Kind is what sort of thing was done.
type Kind string

// The kinds. Unexplained is a change for which no action was found.
const (
	Click       Kind = "click"
	Type        Kind = "type"
	Select      Kind = "select"
	Tick        Kind = "tick"
	Untick      Kind = "untick"
	Enter       Kind = "enter"
	Navigate    Kind = "navigate"
	Unexplained Kind = "unexplained"
)

// An Action is one thing that was done.
type Action struct {
	Kind Kind
	At   time.Duration
	// Target is the control's words, and is empty if it has none. Near is words that tell it from others like it.
	Target, Near string
	// Value is what was typed or chosen, or the path that was opened.
	Value          string
	Button, Masked bool
	// Doubt is why it may be wrong, as a phrase.
	Doubt string
	// Result is well-read words that came of it, and were nowhere on the screen before.
	Result string
	// Before and After are kept for the first MostPictured actions that are in doubt.
	Before, After *image.Gray
	// Tip is where the pointer was, if there is one.
	Tip image.Point
}

// MostPictured bounds the memory that pictures take.
const MostPictured = 12

// A Story is what a recording shows.
type Story struct {
	// Path is that of the first screen if there is an address bar, and Heading its largest words.
	Path, Heading string
	Actions       []Action
	Pointer       bool
}

// A Teller is given the stills in order.
type Teller struct {
	reader *screen.Reader
	story  Story
	bar    addressBar
	// now is the last screen that had words on it, and settled the last on which something was done or came of it.
	now, settled *screen.Screen
	open         *deed
	// form is the last control that was filled in on this page.
	form image.Rectangle
	// typedLast is the field that may still have the focus.
	typedLast image.Rectangle
	// cues are the lines that last lit up, as under a pointer that the recording does not show. clicked is where that was last.
	cues    []*screen.Line
	cuedAt  time.Duration
	clicked image.Point
	// spent is when the pointer came to the last spot that has been accounted for.
	spent    time.Duration
	pictured int
}

// A deed is an action that is not over, since more may yet come of it.
type deed struct {
	Action
	// after is the last screen that brought new words, and until the time of the last change.
	before, after *screen.Screen
	until         time.Duration
	// name fills in the action, once it is over.
	name   func(*deed)
	typing *typing
	// absorbs is set if any change is this deed's until the pointer goes elsewhere.
	absorbs bool
	// loaded is set if it brought another page.
	loaded bool
}

// NewTeller returns one that reads with reader.
func NewTeller(reader *screen.Reader) *Teller { return &Teller{reader: reader} }

// See returns an error only if the reader fails.
func (t *Teller) See(still footage.Still) error {
	s := screen.Of(t.bar.hide(still.Picture))
	if t.now == nil && t.bar.find(t.reader, s) {
		s = screen.Of(t.bar.hide(still.Picture))
	}
	switch {
	case !slices.ContainsFunc(s.Lines, (*screen.Line).Wordy):
		return t.reader.Err // A page is loading.
	case t.now == nil:
		t.open, t.settled = &deed{before: s, after: s, until: still.At, name: t.nameStart, loaded: true}, s
		t.bar.picture = still.Picture
		t.story.Path, _ = t.bar.read(t.reader)
	default:
		t.story.Pointer = t.story.Pointer || !still.Pointer.Box.Empty()
		t.explain(moment{still, s, s.Follow(t.now, still.Pointer.Cover(), still.Rest.Cover())})
	}
	// A later address may be the next page's, which shows before that page does.
	if t.now = s; still.At-t.open.until < 2*reaction {
		t.bar.picture = still.Picture
	}
	return t.reader.Err
}

// End returns the story.
func (t *Teller) End() (Story, error) {
	if t.open != nil {
		t.close()
	}
	return t.story, t.reader.Err
}

// A moment is a change, and the screen that it left.
type moment struct {
	footage.Still
	screen *screen.Screen
	screen.Change
}

func (t *Teller) explain(m moment) {
	acted := t.followTicking(&m) || t.followTyping(&m)
	if len(m.Came)+len(m.Went) <= 4 {
		t.sift(&m)
	}
	// A backdrop changes the look of everything.
	if len(m.Lit) > 0 && len(m.Lit) <= 2 && !t.replaces(m) {
		t.cues, t.cuedAt = slices.Clone(m.Lit), m.At
	} else if m.Shift != 0 {
		t.cues = nil
	}
	// A box may be seen to be ticked only when the pointer has left it.
	if acted {
		if t.cues = nil; t.open.typing != nil || m.Pointer.Cover().Overlaps(t.form) {
			t.spent = m.Pointer.Since
		} else if m.Rest.Cover().Overlaps(t.form) {
			t.spent = max(t.spent, m.Rest.Since)
		}
	}
	changed := len(m.Came)+len(m.Went) > 0 && (acted || t.attribute(m))
	if !acted {
		t.form = t.form.Add(image.Pt(0, m.Shift))
	}
	if changed {
		if t.open.until = m.At; len(m.Came) > 0 || t.open.after == nil {
			t.open.after = m.screen
		}
		if t.replaces(m) {
			t.form, t.typedLast, t.cues, t.open.loaded = image.Rectangle{}, image.Rectangle{}, nil, true
		}
	}
	if acted || changed || m.Shift != 0 {
		t.settled = m.screen
	}
}

// sift takes out of a small change what is no result: a link that is drawn anew as it is pointed at or left, and parts of drawings.
func (t *Teller) sift(m *moment) {
	if m.At-m.Pointer.Since < reaction*2/3 {
		near := func(line *screen.Line) bool {
			return line.Overlaps(m.Pointer.Cover().Inset(-t.now.Unit)) || line.Overlaps(m.Rest.Cover().Inset(-t.now.Unit))
		}
		m.Came, m.Went = slices.DeleteFunc(m.Came, near), slices.DeleteFunc(m.Went, near)
	}
	t.reader.Read(slices.Concat(m.Came, m.Went)...)
	if len(m.Came) == 1 && len(m.Went) == 1 && pixels.Alike(m.Came[0].Rectangle, m.Went[0].Rectangle, 4) {
		is, _ := m.Came[0].Text()
		was, _ := m.Went[0].Text()
		if digits.FindString(is) == digits.FindString(was) && levenshtein.ComputeDistance(is, was) <= 1+len(is)/5 {
			_, part := pixels.Changed(t.now.Picture, m.screen.Picture, m.Came[0].Rectangle, pixels.Strong)
			m.Came[0].LitAt = pixels.Middle(part).X
			m.Lit, m.Came, m.Went = m.Came, nil, nil
		}
	}
	illegible := func(line *screen.Line) bool { return !wellRead(line) }
	m.Came, m.Went = slices.DeleteFunc(m.Came, illegible), slices.DeleteFunc(m.Went, illegible)
}

// forget leaves what came and went in an area out of the change.
func (m *moment) forget(area image.Rectangle) {
	inside := func(line *screen.Line) bool { return line.Overlaps(area) }
	m.Came, m.Went, m.Lit = slices.DeleteFunc(m.Came, inside), slices.DeleteFunc(m.Went, inside), slices.DeleteFunc(m.Lit, inside)
}

// replaces is true if much of what was on the screen has gone, as when another page opens.
func (t *Teller) replaces(m moment) bool {
	had := 0
	for _, line := range t.now.Lines {
		if line.Wordy() {
			had++
		}
	}
	return len(m.Went) >= 3 && 4*len(m.Went) >= had
}

func (t *Teller) begin(m moment, name func(*deed)) {
	t.close()
	t.open, t.cues = &deed{Action: Action{At: m.At}, before: t.now, until: m.At, name: name}, nil
}

func (t *Teller) close() {
	d := t.open
	d.name(d)
	if path, moved := t.bar.read(t.reader); moved && d.Kind == Unexplained {
		d.Kind, d.Value, d.Doubt = Navigate, path, "the address changed, and nothing was seen to change it"
	}
	if d.Kind == Enter && t.last().Kind != Type {
		d.Kind = Unexplained
	} else if d.Kind == "" {
		return
	}
	if d.after != nil {
		d.Result = t.result(d)
	}
	if (d.Doubt != "" || d.Kind == Unexplained) && !d.Masked && t.pictured < MostPictured {
		d.Before, d.After = d.before.Picture, t.now.Picture
		t.pictured++
	}
	t.story.Actions = append(t.story.Actions, d.Action)
}

// last returns the last action that is over, if any.
func (t *Teller) last() Action {
	if len(t.story.Actions) == 0 {
		return Action{}
	}
	return t.story.Actions[len(t.story.Actions)-1]
}

func (t *Teller) nameStart(d *deed) {
	t.reader.Read(d.after.Lines...)
	// A banner is a box too, but a wide one.
	unpressable := slices.DeleteFunc(slices.Clone(d.after.Lines), func(line *screen.Line) bool {
		return !line.Button().Empty() && line.Button().Dx() < line.Dx()+4*line.Dy()
	})
	if heading := cmp.Or(headingOf(unpressable), headingOf(d.after.Lines)); heading != nil {
		t.story.Heading, _ = heading.Text()
	}
}
