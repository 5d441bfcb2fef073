package grammar

import (
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// carried is what a clause hands on to the next in its step.
type carried struct {
	// verb may be left out of the next, as in: enter name 'a' and email 'b'.
	verb span
	// place is that of "In the dialog, …", and holds to the end of the step.
	place *corev1.Target
}

// sentence reads clauses joined by connectors. It splits wherever both sides
// can be read, so "and" stays in a name or value only if nothing else fits.
func (p *parser) sentence(s span, from carried) instructions {
	before := p.previous
	for at := 1; at < len(s)-1 && p.effort <= maxEffort; at++ {
		rest, ok := s[at:].cutPrefix(connectors)
		if !ok {
			continue
		}
		// In "Verify 'A' and 'B' are gone", what is said of 'A' is yet to come.
		complete := startsWithVerb(rest) || s[at:len(s)-len(rest)].has(setOf("then|.|;"))
		first, onward := p.clause(s[:at], from, complete)
		if first == nil {
			continue
		}
		p.previous = lastTarget(first, before)
		others := p.sentence(rest, onward)
		p.previous = before
		if others != nil {
			return slices.Concat(first, others)
		}
	}
	found, _ := p.clause(s, from, true)
	return found
}

// clause reads one action or statement. Only a complete one may be a bare mention.
func (p *parser) clause(s span, from carried, complete bool) (instructions, carried) {
	if found := p.firstRule(givens, s); found != nil && !p.checksOnly {
		return found, carried{}
	}
	for trimmed := true; trimmed && len(s) > 1; {
		s, trimmed = s.cutPrefix(leadIns)
	}
	if found := p.statement(s, complete); found != nil || p.checksOnly {
		return found, carried{place: from.place}
	}
	action, _ := s.cutPrefix(actors)
	action = baseForm(action, len(action) < len(s))
	if found, onward := p.action(action, from.place); found != nil {
		return found, onward
	}
	if len(from.verb) == 0 || len(s) == 0 || startsWithVerb(s) && keyName(s) == "" {
		return nil, from
	}
	// With its verb left out, only a key or a field with its value is clear enough.
	found, onward := p.action(slices.Concat(from.verb, s), from.place)
	paired := !s.isPlain() || s.has(setOf("with|as|in|into|password"))
	if found == nil || sharedVerb(found[0], paired) == nil {
		return nil, from
	}
	return found, onward
}

// sharedVerb returns the verbs of an instruction that the next clause may borrow from.
func sharedVerb(instruction *corev1.Instruction, paired bool) set {
	switch in := instruction.GetInteract(); {
	case in.GetGesture().GetPress() != nil:
		return setOf("press|hit")
	case in.GetGesture().GetFill() != "" && !in.GetTarget().GetFocused() && paired:
		return classes["type"]
	}
	return nil
}

// action also reads a place that comes first: "In the dialog, click Save".
func (p *parser) action(s span, place *corev1.Target) (instructions, carried) {
	found := p.firstRule(actions, s)
	if comma := slices.IndexFunc(s, func(t token) bool { return t.word == "," }); found == nil && comma > 0 {
		if c := (captures{}); p.place(s[:comma], &c) {
			s, place = s[comma+1:], c.place
			found = p.firstRule(actions, s)
		}
	}
	if found == nil {
		return nil, carried{}
	}
	for _, instruction := range found {
		// "It" is already in the place, and a key press has no target.
		if in := instruction.GetInteract(); in.GetTarget() != nil && in.GetTarget() != p.previous && !in.GetTarget().GetFocused() {
			in.Target = inside(in.GetTarget(), place)
		}
	}
	rest, _ := s.cutPrefix(sharedVerb(found[0], true))
	return found, carried{verb: s[:len(s)-len(rest)], place: place}
}

// statement reads a check, with or without a verb of checking before it.
func (p *parser) statement(s span, complete bool) instructions {
	still := s.has(setOf("still|remains|remain|stays|stay"))
	s, _ = s.cutSuffix(afterthoughts)
	s, changed := s.cutSuffix(anyMore)
	body, _ := s.cutPrefix(actors)
	body, announced := body.cutPrefix(classes["verify"])
	if rest, waiting := s.cutPrefix(setOf("wait for|wait until|wait till")); waiting {
		body, announced, changed = rest, true, true
	}
	var found instructions
	if announced {
		body, labelled := body.cutPrefix(setOf(":"))
		body, _ = body.cutPrefix(setOf("that|if|whether|for"))
		found = p.firstRule(statements, body)
		// "Check 'Eggs'" ticks a box, and "Confirm 'Delete'" presses a button.
		if found == nil && complete && (labelled || !s[:min(2, len(s))].has(setOf("check|confirm"))) {
			found = p.firstRule(mentions, body)
		}
	}
	if found == nil && !startsWithVerb(s) {
		found = p.firstRule(statements, s)
	}
	for _, instruction := range found {
		k := instruction.GetCheck()
		k.Change, k.Still = k.GetChange() || changed, still
	}
	return found
}

// verbs are the first words of the action and checking patterns.
var verbs = func() set {
	first := set{"wait": true}
	for _, r := range append(slices.Clone(actions), on("@verify", nil)) {
		for phrase := range r.parts[0].phrases {
			word, _, _ := strings.Cut(phrase, " ")
			first[word] = !joiners[word]
		}
	}
	// These start names and statements more often than actions.
	for word := range setOf("see|save|expected") {
		first[word] = false
	}
	return first
}()

// startsWithVerb keeps "Click Save is visible" from being read as a statement
// about the text "Click Save".
func startsWithVerb(s span) bool { return len(s) > 0 && verbs[s[0].word] }

// baseForm turns the "clicks" of "the user clicks" into "click".
func baseForm(s span, hasActor bool) span {
	if len(s) == 0 || !hasActor || verbs[s[0].word] {
		return s
	}
	for _, ending := range []string{"s", "es"} {
		if base := strings.TrimSuffix(s[0].word, ending); verbs[base] {
			s = slices.Clone(s)
			s[0].word = base
			break
		}
	}
	return s
}
