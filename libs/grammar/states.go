package grammar

import (
	"cmp"
	"strings"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Statements about the state that an element is in.

func inState(c captures) instructions {
	word := states[c.phrase("state")]
	// "The status is Active" gives a value.
	if notElements[strings.ToLower(c.target(0).GetWords())] || (isProperty(c.target(0)) || c.target(0).GetKindWord() == "each" && c.phrase("state") != "selected" && !strings.HasSuffix(c.phrase("state"), "abled")) && valueStates[c.phrase("state")] ||
		c.plural && len(c.subjects) == 0 && !c.target(0).GetQuoted() && strings.Contains(c.target(0).GetName(), " and ") {
		return nil
	}
	c.negated = c.negated != word.opposite
	// These are open by being there.
	if word.state == corev1.State_STATE_EXPANDED && openByShowing[c.target(0).GetKind()] {
		return check(c, isShown(c.target(0)))
	}
	want := &corev1.StateCheck{Target: c.target(0), State: word.state, MayMeanSetting: strings.HasSuffix(c.phrase("state"), "abled") && !strings.HasSuffix(c.target(0).GetKindWord(), "box")}
	return check(c, &corev1.Check{Kind: &corev1.Check_State{State: want}})
}

var (
	valueStates = setOf("active|open|opened|closed|enabled|disabled|on|off|selected|required")
	properties  = setOf("status|state|type|mode|value|setting|stage|resolution")
)

func isProperty(target *corev1.Target) bool {
	words := strings.Fields(strings.ToLower(target.GetName()))
	kind := target.GetKind()
	return kind == corev1.Kind_KIND_CELL || kind == corev1.Kind_KIND_COLUMN && target.GetWithin() != nil || kind == corev1.Kind_KIND_BADGE ||
		len(words) > 0 && properties[words[len(words)-1]] && (kind == corev1.Kind_KIND_UNSPECIFIED || kind == corev1.Kind_KIND_TEXT)
}

var openByShowing = map[corev1.Kind]bool{
	corev1.Kind_KIND_DIALOG: true, corev1.Kind_KIND_PAGE: true, corev1.Kind_KIND_FORM: true, corev1.Kind_KIND_MESSAGE: true,
	corev1.Kind_KIND_TOOLTIP: true, corev1.Kind_KIND_NAVIGATION: true, corev1.Kind_KIND_SIDEBAR: true, corev1.Kind_KIND_FIELD: true,
}

// allInState reads "'Eggs' and 'Milk' are ticked" and "2 checkboxes are ticked".
func allInState(c captures) instructions {
	var parts []instructions
	for _, s := range c.subjects {
		one := c
		switch word := states[c.phrase("state")]; {
		case s.count != nil && !c.negated || s.none && s.target != nil && !c.negated:
			switch {
			// Counted, they are the items of a list, and not whatever has their name.
			case s.someOf && s.target.GetKind() == corev1.Kind_KIND_UNSPECIFIED:
				parts = append(parts, subject{count: countOf(s.target, corev1.Operator_OPERATOR_AT_LEAST, 1)}.shown(c))
				s = subject{count: countOf(s.target, corev1.Operator_OPERATOR_SAME_NUMBER, 0)}
			case s.someOf:
				parts = append(parts, check(c, isShown(s.target)))
			}
			s.count, s.target = proto.CloneOf(s.count), proto.CloneOf(s.target)
			things := cmp.Or(s.count.GetTarget(), s.target)
			if word.state != corev1.State_STATE_EXPANDED || word.opposite {
				things.State, things.NotInState = word.state, word.opposite
			}
			if s.count != nil {
				s.count.Text = ""
			}
			parts = append(parts, s.shown(c))
			continue
		case s.none || len(c.subjects) == 1:
			return nil
		case s.target != nil:
			one.targets = []*corev1.Target{s.target}
		case s.text != nil:
			one.targets = []*corev1.Target{{Name: s.text.text, Quoted: s.text.quoted, Words: s.text.text}}
		default:
			return nil
		}
		parts = append(parts, inState(one))
	}
	return allOf(parts...)
}

// shownInState needs one check only, since a state is read from what is shown.
func shownInState(c captures) instructions {
	if c.negated {
		return nil
	}
	return inState(c)
}

func withState(word string) func(captures) instructions {
	return func(c captures) instructions {
		c.said = add(c.said, said{"state", word})
		return inState(c)
	}
}

// coloured says that the element is there, and then whether it has the colour.
func coloured(c captures) instructions {
	painted := proto.CloneOf(c.target(0))
	painted.Colour = colours[c.phrase("colour")]
	painted.Words += " in " + painted.GetColour()
	return allOf(check(captures{}, isShown(c.target(0))), check(c, isShown(painted)))
}
