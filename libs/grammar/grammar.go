// Package grammar reads steps written in plain English as instructions, with
// no model. A step is understood only if a rule accounts for every word of it;
// anything else is refused with a rewording to try, never guessed at.
//
// A step is tokenised (token.go), split into clauses (clause.go), and each clause is
// matched (pattern.go) against the tables in actions.go and checks.go. The
// words that those use are in vocabulary.go.
package grammar

import (
	"fmt"
	"slices"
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
	// Defines names the variables that the step reads a value into.
	Defines []string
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
	if reading, ok := readRequest(step); ok && !checksOnly {
		return reading
	}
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
	return Reading{Instructions: found, Passwords: p.passwords(found, previous)}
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
	return p.sentence(s, carried{})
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
