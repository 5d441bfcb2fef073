package grammar

import (
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// carried is what a clause hands on to the next in its step.
type carried struct {
	// verb may be left out of the next, as in: enter name 'a' and email 'b'.
	verb span
	// subject may be too: the button is shown and has the focus.
	subject *corev1.Target
	// place is that of "In the dialog, …", and holds to the end of the step.
	place *corev1.Target
}

type sentenceKey struct {
	from, to, verb           int
	previous, subject, place *corev1.Target
}

// sentence reads clauses joined by connectors. It splits wherever both sides
// can be read, so "and" stays in a name or value only if nothing else fits.
func (p *parser) sentence(s span, from carried) instructions {
	if len(s) == 0 {
		return nil
	}
	key := sentenceKey{s[0].from, s[len(s)-1].to, len(from.verb), p.previous, from.subject, from.place}
	if p.hopeless[key] {
		return nil
	}
	before, topic := p.previous, p.topic
	for at := 1; at < len(s)-1 && p.effort <= maxEffort; at++ {
		rest, ok := s[at:].cutPrefix(connectors)
		if !ok {
			continue
		}
		// In "Verify 'A' and 'B' are gone", what is said of 'A' is yet to come.
		complete := startsWithVerb(rest) || s[at:len(s)-len(rest)].has(breaks)
		first, onward := p.clause(s[:at], from, complete)
		if first == nil {
			continue
		}
		p.previous, p.topic = lastTarget(first, before), topicOf(first)
		others := p.sentence(rest, onward)
		p.previous, p.topic = before, topic
		if others != nil && !acts(others[:1]) {
			first = expectRefusal(first)
		}
		if others != nil {
			return slices.Concat(first, others)
		}
	}
	found, _ := p.clause(s, from, true)
	p.hopeless[key] = found == nil
	return found
}

// clause reads one action or statement. Only a complete one may be a bare mention.
func (p *parser) clause(s span, from carried, complete bool) (instructions, carried) {
	if found := p.firstRule(givens, s); found != nil && !p.checksOnly {
		return found, carried{}
	}
	for trimmed := true; trimmed && len(s) > 1; {
		// "Just 'Apples' is shown" and "Next is disabled" start with their subject.
		if rest, _ := s.cutPrefix(leadIns); len(rest) > 0 && (s[0].word == "just" && !startsWithVerb(rest) || copulas[rest[0].word] || rest[0].word == "should" ||
			(s[0].word == "first" || s[0].word == "next") && len(rest) == len(s)-1 && !startsWithVerb(rest) && !actors[rest[0].word]) {
			break
		}
		s, trimmed = s.cutPrefix(leadIns)
	}
	if found, onward := p.unplaced(s, from, complete); found != nil {
		return found, onward
	}
	// A place may come first: "In the dialog, click Save".
	for at := 2; at < len(s); at++ {
		rest, marked := s[at:].cutPrefix(placeEnders)
		if c := (captures{}); len(rest) > 0 && (marked || startsWithVerb(rest) || rest[0].word == "there") && p.place(s[:at], &c) {
			if found, onward := p.unplaced(rest, carried{place: c.place}, complete); found != nil {
				return found, onward
			}
		}
	}
	return nil, from
}

var placeEnders = setOf(",|:")

func (p *parser) unplaced(s span, from carried, complete bool) (instructions, carried) {
	if found := p.statement(s, from, complete); found != nil || p.checksOnly {
		return found, carried{place: from.place, subject: topicOf(found)}
	}
	action, hasActor := s.cutPrefix(actors)
	action, attempted := action.cutPrefix(attempts)
	action = baseForm(action, hasActor || attempted || len(from.verb) > 0 || p.inflected)
	if found, onward := p.action(action, from.place); found != nil {
		if p.inflected = p.inflected || hasActor; attempted {
			found = expectRefusal(found)
		}
		return found, onward
	}
	if len(s) == 0 || startsWithVerb(s) && keyName(s) == "" && !s.has(colon) {
		return nil, from
	}
	if found := p.firstRule(labelled, s); found != nil {
		return placed(found, from.place, p.previous), carried{place: from.place}
	}
	if found := p.firstRule(fragments, s); found != nil && complete {
		return narrowed(found, from.place), carried{place: from.place}
	}
	if len(from.verb) == 0 {
		return nil, from
	}
	// With its verb left out, only a key or a field with its value is clear enough.
	found, onward := p.action(slices.Concat(from.verb, s), from.place)
	paired := !s.isPlain() || s.has(pairings)
	if found == nil || sharedVerb(found[len(found)-1], paired) == nil {
		return nil, from
	}
	return found, onward
}

var (
	pairings    = setOf("with|as|in|into|to|for|from|password")
	pressVerbs  = setOf("press|hit")
	typingVerbs = union(classes["type"], classes["fill"], classes["set"])
	formOpeners = setOf("fill in the form with|fill out the form with|fill in the form :|fill the form with|complete the form with|fill out the form :|fill in :|enter :")
)

// sharedVerb returns the verbs of an instruction that the next clause may borrow from.
func sharedVerb(instruction *corev1.Instruction, paired bool) set {
	switch in := instruction.GetInteract(); {
	case in.GetGesture().GetPress() != nil:
		return pressVerbs
	case in.GetGesture().GetFill() != "" && !in.GetTarget().GetFocused() && paired:
		return typingVerbs
	case in.GetGesture().GetChoose() != nil && in.GetTarget().GetWithin() != nil && paired:
		return classes["select"]
	}
	return nil
}

func (p *parser) action(s span, place *corev1.Target) (instructions, carried) {
	if rest, ok := s.cutPrefix(formOpeners); ok {
		s = slices.Concat(span{{word: "enter", text: "enter", from: s[0].from, to: s[0].to}}, rest)
	}
	found := p.optionally(s, p.purposeful)
	if found == nil {
		return nil, carried{}
	}
	rest, _ := s.cutPrefix(sharedVerb(found[len(found)-1], true))
	return placed(found, place, p.previous), carried{verb: s[:len(s)-len(rest)], place: place}
}

// purposeful reads an action that may end in "again", or in why it is done.
func (p *parser) purposeful(s span) instructions {
	for at := 2; at < len(s)-1; at++ {
		why, ok := s[at:].cutPrefix(purposeWords)
		if !ok || len(why) == 0 || s[at].word != "so" && (!reasons[why[0].text] || why.has(logic) || why.has(connectors)) || why.has(breaks) || why.has(expectations) {
			continue
		}
		// Without an object, "to search" may end a name: "Click Add to search".
		found := p.firstRule(actions, s[:at])
		if found == nil || len(why) == 1 && p.firstRule(actions, s) != nil && !reasonsAlone[why[0].word] {
			continue
		}
		if in := found[len(found)-1].GetInteract(); in.GetTarget() != nil && in.GetGesture().GetClick() != nil {
			in.Target = withReason(in.GetTarget(), p.source(why))
		}
		return found
	}
	if rest, again := s.cutSuffix(repeats); again && len(rest) > 1 && s[len(rest)].text == s[len(rest)].word {
		if found := p.firstRule(actions, rest); found != nil && found[len(found)-1].GetInteract().GetGesture().GetFill() == "" || !s.isPlain() && found != nil {
			// "Click Try again" may be that whole name.
			if in := found[0].GetInteract(); len(found) == 1 && isBare(in.GetTarget()) && in.GetTarget() != p.previous {
				whole := in.GetTarget().GetName() + " " + p.source(s[len(rest):])
				in.Target = &corev1.Target{Name: whole, Words: whole, Alternatives: []*corev1.Target{in.GetTarget()}}
			}
			return found
		}
	}
	return p.firstRule(actions, s)
}

var (
	purposeWords = setOf("to|in order to|so that|so")
	reasonsAlone = setOf("continue|proceed|confirm|save|submit|finish|expand|collapse|close|apply|dismiss")
)

// placed limits the targets of actions to a place. "It" is already in the place, and a key press has no target.
func placed(found instructions, place, it *corev1.Target) instructions {
	for _, instruction := range found {
		if in := instruction.GetInteract(); in.GetTarget() != nil && in.GetTarget() != it && !in.GetTarget().GetFocused() {
			in.Target = inside(in.GetTarget(), place)
		}
	}
	return found
}
