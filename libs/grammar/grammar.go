// Package grammar reads steps written in plain English as instructions, with
// no model. A step is understood only if a rule accounts for every word of it;
// anything else is refused with a rewording to try, never guessed at.
//
// A step is tokenised (token.go), split into clauses (here), and each clause is
// matched (pattern.go) against the tables in actions.go and checks.go. The
// words that those use are in vocabulary.go.
package grammar

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const (
	// maxTokens bounds a step's words and marks; quoted text counts as one.
	maxTokens = 80
	// maxEffort bounds backtracking. The longest steps in testdata use under a tenth of it.
	maxEffort  = 200_000
	maxPresses = 100
	maxPause   = 5 * time.Minute
)

// Reading is how one step was read.
type Reading struct {
	// Instructions is empty if the step was not understood.
	Instructions []*corev1.Instruction
	// Problem and Advice then say why, and what to write instead.
	Problem, Advice string
	// Passwords are the byte ranges of the step that are typed into, or
	// compared with, a field that the step calls a password.
	Passwords [][2]int
}

// Read reads a flow's steps in order, since "it" and "the same field" refer back.
func Read(steps []string) []Reading {
	readings := make([]Reading, len(steps))
	var previous *corev1.Target
	for i, step := range steps {
		readings[i] = read(step, previous, false)
		previous = lastTarget(readings[i].Instructions, previous)
	}
	return readings
}

// ReadCheck reads text that may only check, as success criteria do.
func ReadCheck(text string) Reading { return read(text, nil, true) }

type parser struct {
	step       string
	checksOnly bool
	// previous is what "it" means; nil if nothing has been named yet.
	previous *corev1.Target
	targets  map[[3]int]*corev1.Target
	// values holds where in the step each instruction's value stands.
	values map[*corev1.Instruction]value
	effort int
}

func read(step string, previous *corev1.Target, checksOnly bool) Reading {
	tokens, err := tokenize(step)
	if err != nil {
		return Reading{Problem: "The step was not understood: " + err.Error() + ".", Advice: "close the quote, or use another kind of quote around text that holds one"}
	}
	if len(tokens) > maxTokens {
		return Reading{Problem: fmt.Sprintf("The step has more than %d words outside quotes.", maxTokens), Advice: "split it into shorter steps"}
	}
	p := newParser(step, previous, checksOnly)
	found := p.whole(tokens)
	if found == nil || p.effort > maxEffort {
		return Reading{Problem: "The step was not understood.", Advice: advise(step, tokens, previous, checksOnly), Passwords: p.likelyPasswords(tokens)}
	}
	for _, instruction := range found {
		if instruction.GetPause().AsDuration() > maxPause {
			return Reading{Problem: "A step may wait for at most 5 minutes.", Advice: "wait for what you expect instead: Wait until 'Done' appears"}
		}
	}
	return Reading{Instructions: found, Passwords: p.passwords(found)}
}

func newParser(step string, previous *corev1.Target, checksOnly bool) *parser {
	return &parser{
		step: step, previous: previous, checksOnly: checksOnly,
		targets: map[[3]int]*corev1.Target{}, values: map[*corev1.Instruction]value{},
	}
}

func (p *parser) whole(s span) instructions {
	s, _ = s.cutSuffix(setOf(".|!"))
	if found := p.firstRule(captioned, s); found != nil && !p.checksOnly {
		return found
	}
	return p.sentence(s, nil)
}

// sentence reads clauses joined by connectors. It splits wherever both sides
// can be read, so "and" stays in a name or value only if nothing else fits.
// verb is the opening of the clause before, which this one may share.
func (p *parser) sentence(s, verb span) instructions {
	before := p.previous
	for at := 1; at < len(s)-1 && p.effort <= maxEffort; at++ {
		rest, ok := s[at:].cutPrefix(connectors)
		if !ok {
			continue
		}
		first, opening := p.clause(s[:at], verb)
		if first == nil {
			continue
		}
		p.previous = lastTarget(first, before)
		others := p.sentence(rest, opening)
		p.previous = before
		if others != nil {
			return slices.Concat(first, others)
		}
	}
	found, _ := p.clause(s, verb)
	return found
}

// clause reads one action or statement. It also returns the verb that the next
// clause may leave out, as in: enter name 'a' and email 'b'.
func (p *parser) clause(s, verb span) (instructions, span) {
	for trimmed := true; trimmed && len(s) > 1; {
		s, trimmed = s.cutPrefix(leadIns)
	}
	if found := p.statement(s); found != nil || p.checksOnly {
		return found, nil
	}
	action, _ := s.cutPrefix(actors)
	action = baseForm(action, len(action) < len(s))
	if found := p.action(action); found != nil {
		rest, _ := action.cutPrefix(classes["type"])
		return found, action[:len(action)-len(rest)]
	}
	if len(verb) > 0 && slices.ContainsFunc(s, func(t token) bool {
		return t.quoted || t.word == "with" || t.word == "as" || t.word == "in" || t.word == "password"
	}) {
		if found := p.action(slices.Concat(verb, s)); found != nil && !found[0].GetInteract().GetTarget().GetFocused() && !startsWithVerb(s) {
			return found, verb
		}
	}
	return nil, nil
}

// action also reads a place that comes first: "In the dialog, click Save".
func (p *parser) action(s span) instructions {
	if found := p.firstRule(actions, s); found != nil {
		return found
	}
	comma := slices.IndexFunc(s, func(t token) bool { return t.word == "," })
	var c captures
	if comma < 1 || !p.place(s[:comma], &c) {
		return nil
	}
	found := p.firstRule(actions, s[comma+1:])
	for _, instruction := range found {
		interaction := instruction.GetInteract()
		if interaction.GetTarget() == nil {
			return nil
		}
		interaction.Target = inside(interaction.GetTarget(), c.place)
	}
	return found
}

// statement reads a check, with or without a verb of checking before it.
func (p *parser) statement(s span) instructions {
	s, _ = s.cutSuffix(afterthoughts)
	s, changed := s.cutSuffix(anyMore)
	body, _ := s.cutPrefix(actors)
	body, announced := body.cutPrefix(classes["verify"])
	if rest, waiting := s.cutPrefix(setOf("wait for|wait until|wait till")); waiting {
		body, announced, changed = rest, true, true
	}
	var found instructions
	if announced {
		body, _ = body.cutPrefix(setOf(":"))
		body, _ = body.cutPrefix(setOf("that|if|whether|for"))
		found = p.firstRule(statements, body)
		// "Check 'Eggs'" ticks a box, and "Confirm 'Delete'" presses a button.
		if found == nil && (s[0].word != "check" && s[0].word != "confirm" || s[min(1, len(s)-1)].word == ":") {
			found = p.firstRule(mentions, body)
		}
	}
	if found == nil && !startsWithVerb(s) {
		found = p.firstRule(statements, s)
	}
	for _, instruction := range found {
		instruction.GetCheck().Change = instruction.GetCheck().GetChange() || changed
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
	for word := range setOf("am|see|save|expected") {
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

func lastTarget(found instructions, otherwise *corev1.Target) *corev1.Target {
	for _, instruction := range slices.Backward(found) {
		k := instruction.GetCheck()
		if text := k.GetText(); text != nil {
			return &corev1.Target{Name: text.GetText(), Quoted: text.GetQuoted(), Within: text.GetWithin(), Words: text.GetText()}
		}
		for _, target := range []*corev1.Target{instruction.GetInteract().GetTarget(), k.GetVisible(), k.GetContent().GetTarget(), k.GetState().GetTarget()} {
			if target != nil {
				return target
			}
		}
	}
	return otherwise
}
