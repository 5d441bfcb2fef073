// Package story tells, from the stills of a recording, what was done and what came of it.
package story

import (
	"image"
	"slices"
	"time"

	"github.com/qamesh/qamesh/services/video/internal/footage"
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
	// cue is the line that last lit up, as under a pointer that the recording does not show.
	cue *screen.Line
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
		t.open, t.settled = &deed{before: s, after: s, until: still.At, name: t.nameStart}, s
	default:
		t.story.Pointer = t.story.Pointer || !still.Pointer.Box.Empty()
		t.explain(moment{still, s, s.Follow(t.now, still.Pointer.Cover(), still.Rest.Cover())})
	}
	t.now, t.bar.picture = s, still.Picture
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
	m.forget(t.bar.statusArea(m.screen))
	acted := t.followTyping(&m) || t.followTicking(&m)
	if acted {
		t.settled, t.cue, t.spent = m.screen, nil, m.Pointer.Since
	}
	if len(m.Came)+len(m.Went) == 0 {
		// A backdrop changes the look of everything.
		if len(m.Lit) > 0 && len(m.Lit) <= 2 && !acted {
			t.cue = slices.MaxFunc(m.Lit, func(a, b *screen.Line) int { return a.Dx() - b.Dx() })
		} else if m.Shift != 0 {
			t.settled, t.cue, t.form = m.screen, nil, t.form.Add(image.Pt(0, m.Shift))
		}
		return
	}
	if !acted && !t.attribute(m) {
		return
	}
	if len(m.Came) > 0 || t.open.after == nil {
		t.open.after = m.screen
	}
	t.open.until, t.settled, t.cue = m.At, m.screen, nil
	if t.replaces(m) {
		t.form = image.Rectangle{}
	}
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
	t.open = &deed{Action: Action{At: m.At}, before: t.now, until: m.At, name: name}
}

func (t *Teller) close() {
	d := t.open
	d.name(d)
	if path, moved := t.bar.read(t.reader); moved && d.Kind == Unexplained {
		d.Kind, d.Value, d.Doubt = Navigate, path, "the address changed, and nothing was seen to change it"
	}
	if d.Kind == "" {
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

func (t *Teller) nameStart(d *deed) {
	t.reader.Read(d.after.Lines...)
	t.story.Path, _ = t.bar.read(t.reader)
	if heading := headingOf(d.after.Lines); heading != nil {
		t.story.Heading, _ = heading.Text()
	}
}
