package grammar

import (
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

var (
	conditionWords = setOf("if|unless|in case")
	// ifThere ends an action that is only for a target that exists.
	ifThere = setOf(`if available|if present|if shown|if visible|if displayed|if any|if there is one|if it is there|if it exists|if it appears|
		if it is shown|if it is visible|if it is present|if it is available|if it is displayed|if it shows up|if one appears|if it pops up|
		if offered|if prompted|if asked|if one is shown|when available|when present`)
	// ifNeeded ends an action that brings about a state, and so does nothing if that is so already.
	ifNeeded = setOf(`if needed|if necessary|if it is not already|if not already|unless it already is|unless it is already|if it is not|
		unless they are off already|unless it is off already|unless it is on already|unless they are on already|unless it is already on|unless it is already off`)
	otherwise = setOf("otherwise|else|or else|if not")
	// "If asked to log in" is so when there is a password field.
	signInWords, askingWords = setOf("log|sign|login"), setOf("asked|asks|prompted|prompts|wants|required|requires")
	thenWords                = setOf(",|then|, then")
	pauses                   = setOf(",|;|.")
)

// conditional reads a whole step, which may depend on a condition:
//
//	if statement, actions [, otherwise actions]
//	actions if statement
func (p *parser) conditional(s span) instructions {
	if p.checksOnly || !s.has(conditionWords) {
		return p.sentence(s, carried{})
	}
	bare := s
	for trimmed := true; trimmed && len(bare) > 1; {
		bare, trimmed = bare.cutPrefix(leadIns)
	}
	if rest, ok := bare.cutPrefix(conditionWords); ok {
		return p.conditionFirst(rest, bare[0].word == "unless")
	}
	// "Check if the total is shown" is a check.
	if found := p.sentence(s, carried{}); found != nil {
		return found
	}
	for at := len(s) - 2; at > 0; at-- {
		if !conditionWords[s[at].word] {
			continue
		}
		actions, _ := s[:at].cutSuffix(comma)
		actions, _ = actions.cutSuffix(setOf("only|, but only|but only"))
		then := p.sentence(actions, carried{})
		if then == nil || !acts(then) {
			continue
		}
		before := p.previous
		p.previous = lastTarget(then, before)
		condition := checksOf(p.sentence(s[at+1:], carried{}))
		p.previous = before
		if condition != nil {
			return branch(condition, then, nil, s[at].word == "unless")
		}
	}
	return nil
}

func (p *parser) conditionFirst(s span, unless bool) instructions {
	before := p.previous
	defer func() { p.previous = before }()
	for at := 1; at < len(s); at++ {
		rest, marked := s[at:].cutPrefix(thenWords)
		if !marked && !startsWithVerb(rest) {
			continue
		}
		p.previous = before
		read := p.sentence(s[:at], carried{})
		if s[:at].has(signInWords) && s[:at].has(askingWords) {
			read = check(captures{}, isShown(onDuty(corev1.Duty_DUTY_PASSWORD, "the password field")))
		}
		condition := checksOf(read)
		if condition == nil {
			continue
		}
		p.previous = lastTarget(read, before)
		var alternative instructions
		if split := slices.IndexFunc(rest, func(t token) bool { return otherwise[t.word] }); split > 0 {
			after, _ := rest[split+1:].cutPrefix(comma)
			if alternative = p.sentence(after, carried{}); alternative == nil {
				continue
			}
			rest, _ = rest[:split].cutSuffix(pauses)
		}
		if then := p.sentence(rest, carried{}); then != nil {
			return branch(condition, then, alternative, unless)
		}
	}
	return nil
}

func branch(condition []*corev1.Check, then, alternative instructions, unless bool) instructions {
	if unless {
		then, alternative = alternative, then
	}
	return instructions{{Kind: &corev1.Instruction_Conditional{Conditional: &corev1.Conditional{Condition: condition, Then: then, Otherwise: alternative}}}}
}

// checksOf returns nil unless found is all checks.
func checksOf(found instructions) []*corev1.Check {
	var checks []*corev1.Check
	for _, instruction := range found {
		if instruction.GetCheck() == nil {
			return nil
		}
		checks = append(checks, instruction.GetCheck())
	}
	return checks
}

// optionally reads "click 'Skip' if available" and "tick Terms if it is not already".
func (p *parser) optionally(s span, read func(span) instructions) instructions {
	rest, optional := s.cutSuffix(ifThere)
	if !optional {
		var needed bool
		if rest, needed = s.cutSuffix(ifNeeded); !needed {
			return read(s)
		}
	}
	rest, _ = rest.cutSuffix(comma)
	found := read(rest)
	if len(found) != 1 || found[0].GetInteract().GetTarget() == nil {
		return nil
	}
	switch found[0].GetInteract().GetGesture().GetKind().(type) {
	case *corev1.Gesture_SetChecked, *corev1.Gesture_SetExpanded, *corev1.Gesture_Choose:
	default:
		if !optional {
			return nil
		}
	}
	found[0].GetInteract().Optional = optional
	return found
}
