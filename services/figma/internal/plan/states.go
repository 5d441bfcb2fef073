package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/figma/internal/design"
)

// key gives text as a check compares it: whole words, in any case.
func key(text string) string {
	return " " + strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ") + " "
}

func (s *screen) says(text string) bool { return strings.Contains(s.words, key(text)) }

func newScreen(from *design.Screen) *screen {
	var words []string
	for _, t := range from.Texts {
		words = append(words, t.Words)
	}
	return &screen{Screen: from, form: formOf(from), words: key(strings.Join(words, " "))}
}

var (
	errorName  = regexp.MustCompile(`(?i)error|invalid|validation|wrong|incorrect|fail`)
	errorWords = regexp.MustCompile(`(?i)\b(invalid|incorrect|wrong|required|must|can(no|['’])t|not (a )?valid|valid|do(es)?(n['’]t| not) match|too (short|long)|already|failed)\b`)
)

// complaints are the messages that state has and s has not.
func (s *screen) complaints(state *design.Screen) (found []string) {
	for _, t := range state.Texts {
		if t.Control == nil && !t.IsSample && !s.says(t.Words) && (t.IsRed || errorWords.MatchString(t.Words)) && !slices.Contains(found, t.Words) {
			found = append(found, t.Words)
		}
	}
	return found
}

// likeness is the same for frames that show one form in different states.
func (s *screen) likeness() string {
	if s.form == nil {
		return s.ID
	}
	parts := []string{fmt.Sprint(s.IsPhone()), s.Heading, s.form.submit.Label}
	for _, c := range s.form.inputs {
		parts = append(parts, string(c.Kind), c.Label)
	}
	return key(strings.Join(parts, " "))
}

// fold keeps one screen for each form, and returns which each frame became. Wanted frames are the last to be cut.
func (p *planner) fold(frames []*design.Screen) map[*design.Screen]*screen {
	if len(frames) > mostScreens {
		frames = slices.Concat(slices.DeleteFunc(slices.Clone(frames), func(s *design.Screen) bool { return !s.Wanted }), slices.DeleteFunc(slices.Clone(frames), func(s *design.Screen) bool { return s.Wanted }))
		if frames[mostScreens].Wanted {
			p.omit("from "+origin(frames[mostScreens]), "", "Only the first "+scenario.Count(mostScreens, "screen")+" are used.")
		}
		frames = frames[:mostScreens]
	}
	groups, became := map[string][]*screen{}, map[*design.Screen]*screen{}
	var order []string
	for _, frame := range frames {
		s := newScreen(frame)
		like := s.likeness()
		if groups[like] == nil {
			order = append(order, like)
		}
		groups[like] = append(groups[like], s)
	}
	for _, like := range order {
		base := slices.MinFunc(groups[like], func(a, b *screen) int { return a.clutter() - b.clutter() })
		for _, s := range groups[like] {
			became[s.Screen], base.Wanted, base.Starts = base, base.Wanted || s.Wanted, base.Starts || s.Starts
			if s != base && base.complaints(s.Screen) != nil {
				base.errors = append(base.errors, s.Screen)
			} else if s != base && s.Wanted {
				p.omit(origin(s.Screen), "", "It shows the same form as "+origin(base.Screen)+".")
			}
		}
		p.screens = append(p.screens, base)
	}
	return became
}

// clutter is least for the state in which a form is first seen.
func (s *screen) clutter() (n int) {
	for _, t := range s.Texts {
		if n++; t.IsRed || t.IsSample {
			n++
		}
	}
	if errorName.MatchString(s.Name) {
		n += len(s.Texts)
	}
	return n
}
