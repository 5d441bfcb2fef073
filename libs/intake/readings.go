package intake

import (
	"slices"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
)

// Readings holds how each plain step and each condition of a flow is read.
type Readings map[*corev1.Step]grammar.Reading

// Read reads a flow as the interpretation service will.
func Read(f *corev1.Flow) Readings {
	plain, conditions := flow.Wording(f)
	readings, glossary := Readings{}, grammar.Glossary(f.GetGlossary())
	for i, reading := range glossary.Read(flow.Titles(plain)) {
		readings[plain[i]] = reading
	}
	for _, condition := range conditions {
		readings[condition] = glossary.ReadCondition(condition.GetText())
	}
	return readings
}

func readsMail(f *corev1.Flow, readings Readings) bool {
	all := grammar.Glossary(nil).ReadCondition(f.GetSuccessCriteria()).Instructions
	for _, reading := range readings {
		all = append(all, flatten(reading.Instructions)...)
	}
	return slices.ContainsFunc(all, func(each *corev1.Instruction) bool { return each.GetAwaitMail() != nil })
}

// flatten returns instructions with those inside their conditionals.
func flatten(instructions []*corev1.Instruction) []*corev1.Instruction {
	var all []*corev1.Instruction
	for _, each := range instructions {
		all = append(all, each)
		all = append(all, flatten(each.GetConditional().GetThen())...)
		all = append(all, flatten(each.GetConditional().GetOtherwise())...)
	}
	return all
}
