package discovery

import (
	"fmt"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

// explain says why an answer's element was taken. It follows remember.
func (l look) explain(r recollection, found answer) {
	element, ok := l.page.Referred(found.GetElement())
	if !ok {
		return
	}
	choice := &corev1.Choice{Words: l.GetTarget().GetWords(), Locator: found.GetLocator(), Box: l.page.Footprint(element)}
	switch found.Choice = choice; {
	case r.chosen:
		choice.Reasons = []string{"The rules could not tell which element the words mean, so a model chose this one."}
	case r.followed != nil:
		choice.Reasons = []string{"The element that earlier runs used has gone, and a heal leads to this one."}
	case r.warning != "":
		choice.Reasons = []string{"Several elements fit the words equally well, and this is the one that earlier runs used."}
	case found.GetProgress() != nil && l.GetProgress().GetOpened() == nil:
		choice.Reasons = []string{"It had to be used first, to reach what the step names."}
	default:
		if choice.Reasons = l.fit(element); found.GetRemembered() {
			choice.Reasons = append(choice.Reasons, "Earlier runs used the same element.")
		}
	}
}

// fit says how an element answers to the step's words.
func (l look) fit(element match.Region) (reasons []string) {
	t := l.GetTarget()
	say := func(holds bool, format string, args ...any) {
		if holds {
			reasons = append(reasons, fmt.Sprintf(format, args...))
		}
	}
	switch {
	case t.GetSelector() != nil:
		say(true, "The step's selector matches it.")
	case l.page.IsCalled(element, t):
		say(true, "It is named or labelled %s, as the step says.", outcome.Quote(t.GetName()))
	case t.GetName() != "":
		say(true, "It is not called exactly %s, but what the page says of it comes closest.", outcome.Quote(t.GetName()))
	default:
		say(true, "The step gives no name, and this is the kind of element that it describes.")
	}
	say(t.GetWithin() != nil, "It was looked for in %s.", t.GetWithin().GetWords())
	say(t.GetAnchor() != nil, "It was told from others by where it stands to %s.", t.GetAnchor().GetWords())
	say(t.GetOrdinal() > 0, "It is number %d of those that fit.", t.GetOrdinal())
	say(t.GetOrdinal() < 0, "It is number %d from the end of those that fit.", -t.GetOrdinal())
	say(t.GetOrdinal() == 0, "No other element fits as well.")
	return reasons
}
