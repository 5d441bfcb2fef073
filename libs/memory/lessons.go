package memory

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
)

// How what a model has made of a step is keyed.

// An Owner is a step, a condition or the success criteria of a flow.
type Owner struct {
	flow, suffix string
	// repeat counts those of the flow that read the same, from 0.
	repeat uint32
}

// Owners returns one for each plain step and condition of a flow, and under nil, for its success criteria.
func Owners(f *corev1.Flow) map[*corev1.Step]Owner {
	const longest = 300
	owners, repeats := map[*corev1.Step]Owner{}, map[string]uint32{}
	plain, conditions := flow.Wording(f)
	for _, step := range slices.Concat(plain, conditions, []*corev1.Step{nil}) {
		text := step.GetText()
		if step == nil {
			text = f.GetSuccessCriteria()
		}
		if len(text) > longest {
			text = fmt.Sprintf("the long step %.6x", sha256.Sum256([]byte(text)))
		}
		owners[step] = Owner{FlowName(f), " (in: " + text + ")", repeats[text]}
		repeats[text]++
	}
	return owners
}

// Key names one thing that is remembered for the owner.
func (o Owner) Key(what string) *corev1.MemoryKey {
	return &corev1.MemoryKey{Flow: o.flow, Step: what + o.suffix, Repeat: o.repeat}
}

// Owns is true for a key that Key could have made.
func (o Owner) Owns(key *corev1.MemoryKey) bool {
	return key.GetFlow() == o.flow && key.GetRepeat() == o.repeat && strings.HasSuffix(key.GetStep(), o.suffix)
}

// Slots returns the targets of instructions that a model made of the owner. repeats counts those so far that read the same.
func (o Owner) Slots(instructions []*corev1.Instruction, repeats map[string]int) (slots []Slot) {
	for instruction := range grammar.All(instructions) {
		if words := describe(instruction.GetInteract()); words != "" {
			if repeats[words]++; repeats[words] > 1 {
				words += fmt.Sprintf(", time %d", repeats[words])
			}
			slots = append(slots, Slot{Key: o.Key(words), Interact: instruction.GetInteract()})
		}
	}
	return slots
}

// These start what is remembered for an owner, apart from its elements.
const (
	Meaning = "meaning"
	Goal    = "goal"
	Proof   = "proof"
)

// Nth names the owner's goal or proof of that number, from 1. Each row of a table has its own, since its pages differ.
func (o Owner) Nth(what string, n int, f *corev1.Flow) *corev1.MemoryKey {
	if what = fmt.Sprint(what, " ", n); f.GetName() != o.flow {
		what += " for " + f.GetName()
	}
	return o.Key(what)
}
