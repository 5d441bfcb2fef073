package story

import (
	"image"
	"math"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/services/video/internal/pixels"
	"github.com/qamesh/qamesh/services/video/internal/screen"
)

// The weights of the signs that a line was clicked, when no pointer shows. They were chosen on the benchmark's recordings.
const (
	litUp, echoed, submits, nowCurrent, oddOneOut          = 4.0, 3.2, 3.2, 3.0, 1.5
	isButton, isFilled, commands, isUnderlined, leftItsRow = 1.2, 0.5, 0.8, 0.6, 0.5
	isHeading, isSentence                                  = -2.5, -0.7
	// convincing is the least that makes a step, and compelling the least while a page may still be filling in.
	convincing, compelling = 1.3, 2.8
)

// signs are what was known as a change began.
type signs struct {
	cues []*screen.Line
	// form is the control that was last filled in, and typed is true if typing was the last thing done.
	form  image.Rectangle
	typed bool
	// early is true if the change could be the end of the one before.
	early bool
}

// guess names the deed by the signs, and by what the screens before and after it say.
func (t *Teller) guess(d *deed, s signs) {
	t.reader.Read(slices.Concat(d.before.Lines, d.after.Lines)...)
	echo, heading, submit := newEcho(d.before, d.after), headingOf(d.before.Lines), submitButton(d.before, s.form)
	if s.typed && strings.Contains(fold(t.last().Target), "search") && submit != nil && !submit.Beside(s.form) {
		submit = nil
	}
	buttons := slices.DeleteFunc(slices.Clone(d.before.Lines), func(line *screen.Line) bool {
		text, _ := line.Text()
		return !hasWords(line) || line.Button().Empty() || len(strings.Fields(text)) > 4
	})
	var best *screen.Line
	column, most, why := 0, convincing, ""
	if s.early {
		most = compelling
	}
	for _, line := range d.before.Lines {
		text, _ := line.Text()
		if !letters.MatchString(text) || line.Overlaps(s.form) {
			continue
		}
		score, strongest, reason := 0.0, 0.0, ""
		sign := func(holds bool, weight float64, says string) {
			if !holds {
				return
			} else if score += weight; weight > strongest {
				strongest, reason = weight, says
			}
		}
		later, button := counterpart(d.after, line), slices.Contains(buttons, line)
		cue, x := slices.IndexFunc(s.cues, func(cue *screen.Line) bool { return pixels.Alike(cue.Rectangle, line.Rectangle, 4) }), echo.column(line)
		lit := cue >= 0
		if lit {
			x = s.cues[cue].LitAt
		}
		part, _ := line.TextAt(x)
		// What a page opened with under the pointer changes as the pointer leaves.
		sign(lit && pixels.Distance(t.clicked, line.Rectangle) > d.before.Unit, litUp, "it lit up just before the change")
		sign(line == submit, submits, "it is the form's button, but Enter would do the same")
		sign(true, echoed*echo.of(part, !button), "the next screen echoes its words")
		sign(later != nil && standsOut(d.after, later) && !standsOut(d.before, line), nowCurrent, "it is marked as current afterwards")
		sign(button && isOdd(line, buttons), oddOneOut, "it is shaded unlike its fellows")
		sign(button, isButton/math.Sqrt(float64(len(buttons))), "it is a button")
		sign(button && line.Filled(), isFilled, "it is the main button")
		sign(len(strings.Fields(part)) > 4 && !line.Look.Underlined, isSentence, "")
		sign(command.MatchString(text) && len(strings.Fields(text)) <= 3, commands, "it is worded as a command")
		sign(line.Look.Underlined, isUnderlined, "it is underlined")
		sign(later == nil && rowStays(d, line), leftItsRow, "it is gone afterwards")
		sign(line == heading && line.Dy() > 5*d.before.Unit/4, isHeading, "")
		if score > most {
			best, column, most, why = line, x, score, reason
		}
	}
	switch {
	case s.typed && submit == nil && most < litUp:
		d.Kind, d.Doubt = Enter, "no pointer shows, and the field has no button with words"
	case best != nil:
		d.Kind, t.clicked = Click, pixels.Middle(best.Rectangle)
		t.aim(d, best, column)
		d.Doubt = "no pointer shows; " + why
	case !s.early:
		d.Kind = Unexplained
	}
}

// isOdd is true of a button that has namesakes, and a shade that none of them has. With just one, the darker is taken for the one pointed at.
func isOdd(line *screen.Line, buttons []*screen.Line) bool {
	text, _ := line.Text()
	fellows := slices.DeleteFunc(slices.Clone(buttons), func(other *screen.Line) bool {
		said, _ := other.Text()
		return other == line || said != text
	})
	return len(fellows) > 0 && (len(fellows) > 1 || line.Look.Ground < fellows[0].Look.Ground) &&
		!slices.ContainsFunc(fellows, func(other *screen.Line) bool { return other.Look.Like(line.Look) })
}

// submitButton returns the button that most plainly follows a control.
func submitButton(s *screen.Screen, form image.Rectangle) (best *screen.Line) {
	least := 0
	for _, line := range s.Lines {
		button := line.Button()
		text, _ := line.Text()
		beside := line.Beside(form) && button.Min.X >= form.Max.X-4 && button.Min.X < form.Max.X+3*s.Unit
		below := button.Min.Y >= form.Max.Y-4 && button.Min.X < form.Max.X+12*s.Unit && button.Max.X > form.Min.X-12*s.Unit
		if form.Empty() || button.Empty() || !beside && !below || len(stems(text)) == 0 || backsOut.MatchString(text) || !line.Filled() && !sends.MatchString(text) {
			continue
		}
		// A filled button, or one with a verb of sending, may be further off.
		away, reach := max(0, button.Min.Y-form.Max.Y), 5*s.Unit
		if line.Filled() {
			reach *= 3
		}
		if sends.MatchString(text) {
			reach *= 3
		}
		if cost := 100 * away / reach; cost < 100 && (best == nil || cost < least) {
			best, least = line, cost
		}
	}
	return best
}

// counterpart returns the line with the same words in the same row of another screen.
func counterpart(s *screen.Screen, line *screen.Line) *screen.Line {
	text, _ := line.Text()
	for _, other := range s.Lines {
		if said, _ := other.Text(); text != "" && other.Beside(line.Rectangle) && fold(said) == fold(text) {
			return other
		}
	}
	return nil
}

// neighbours returns the words that are in a row with the line, as in a menu bar.
func neighbours(s *screen.Screen, line *screen.Line) []*screen.Line {
	return slices.DeleteFunc(s.Within(image.Rect(line.Min.X-20*s.Unit, line.Min.Y, line.Max.X+20*s.Unit, line.Max.Y)), func(other *screen.Line) bool {
		return other == line || !other.Wordy()
	})
}

func standsOut(s *screen.Screen, line *screen.Line) bool {
	row := neighbours(s, line)
	return len(row) >= 2 && !slices.ContainsFunc(row, func(other *screen.Line) bool { return other.Look.Like(line.Look) && other.Marked() == line.Marked() })
}

func rowStays(d *deed, line *screen.Line) bool {
	return slices.ContainsFunc(neighbours(d.before, line), func(other *screen.Line) bool { return counterpart(d.after, other) != nil })
}
