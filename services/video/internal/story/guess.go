package story

import (
	"image"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/services/video/internal/pixels"
	"github.com/qamesh/qamesh/services/video/internal/screen"
)

// The weights of the signs that a line was clicked, when no pointer shows. They were chosen on the benchmark's recordings.
const (
	litUp, echoed, submits, nowCurrent = 4.0, 3.0, 3.2, 2.0
	isButton, leftItsRow, isHeading    = 0.8, 0.6, -2.5
	// convincing is the least that makes a step.
	convincing = 1.4
)

// guess names the deed by the signs. form is the control that was last filled in, and entered is true if that was the last thing done.
func (t *Teller) guess(d *deed, cue *screen.Line, form image.Rectangle, entered bool) {
	t.reader.Read(slices.Concat(d.before.Lines, d.after.Lines)...)
	news, heading, submit := newLines(d.before, d.after), headingOf(d.before.Lines), submitButton(d.before, form)
	title := headingOf(news)
	var best *screen.Line
	most, why := convincing, ""
	for _, line := range d.before.Lines {
		text, _ := line.Text()
		if len(stems(text)) == 0 || len(strings.Fields(text)) > 8 || line.Overlaps(form) {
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
		later := counterpart(d.after, line)
		sign(cue != nil && pixels.Alike(cue.Rectangle, line.Rectangle, 4), litUp, "it lit up just before the change")
		sign(line == submit, submits, "it is the form's button, but Enter would do the same")
		sign(true, echoed*echo(text, news, title), "the next screen echoes its words")
		sign(later != nil && standsOut(d.after, later) && !standsOut(d.before, line), nowCurrent, "it is marked as current afterwards")
		sign(!line.Button().Empty(), isButton, "it is a button")
		sign(later == nil && rowStays(d, line), leftItsRow, "it is gone afterwards")
		sign(line == heading && line.Dy() > 5*d.before.Unit/4, isHeading, "")
		if score > most {
			best, most, why = line, score, reason
		}
	}
	switch {
	case entered && submit == nil && most < litUp:
		d.Kind, d.Doubt = Enter, "no pointer shows, and the field has no button with words"
	case best != nil:
		d.Kind = Click
		t.aim(d, best, linkColumn(best, news))
		d.Doubt = "no pointer shows; " + why
	default:
		d.Kind = Unexplained
	}
}

// linkColumn picks the part of a line that the next screen echoes most.
func linkColumn(line *screen.Line, news []*screen.Line) int {
	best, most := pixels.Middle(line.Rectangle).X, 0.0
	for x := line.Min.X; x < line.Max.X; x += line.Dy() {
		text, _ := line.TextAt(x)
		if score := echo(text, news, headingOf(news)); score > most {
			best, most = x, score
		}
	}
	return best
}

// echo is how far, from 0 to 1, new lines repeat the words of a text. The title counts most.
func echo(text string, news []*screen.Line, title *screen.Line) (most float64) {
	own := stems(text)
	for _, line := range news {
		said, _ := line.Text()
		theirs, shared := stems(said), 0.0
		for _, stem := range own {
			if slices.Contains(theirs, stem) {
				shared++
			}
		}
		if shared == 0 {
			continue
		}
		score := shared / float64(len(own)) * (0.6 + 0.4*shared/float64(len(theirs)))
		if line != title {
			score *= 0.55
		}
		most = max(most, score)
	}
	return most
}

// submitButton returns the button that most plainly follows a control.
func submitButton(s *screen.Screen, form image.Rectangle) (best *screen.Line) {
	least := 0
	for _, line := range s.Lines {
		button := line.Button()
		text, _ := line.Text()
		beside := line.Beside(form) && button.Min.X >= form.Max.X-4 && button.Min.X < form.Max.X+3*s.Unit
		below := button.Min.Y >= form.Max.Y-4 && button.Min.X < form.Max.X+12*s.Unit && button.Max.X > form.Min.X-12*s.Unit
		if form.Empty() || button.Empty() || !beside && !below || len(stems(text)) == 0 || backsOut.MatchString(text) {
			continue
		}
		// A filled button, or one with a verb of sending, may be further off.
		away, reach := max(0, button.Min.Y-form.Max.Y), 5*s.Unit
		if around, _ := pixels.Levels(s.Picture, button.Inset(-button.Dy()*2)); pixels.Gap(around, line.Look.Ground) > 60 {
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
