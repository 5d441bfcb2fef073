package intake

import (
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
)

// Readings holds how each plain step and each condition of a flow is read.
type Readings map[*corev1.Step]grammar.Reading

// Read reads a flow as the interpretation service will.
func Read(f *corev1.Flow) Readings {
	plain, conditions := flow.Wording(f)
	readings := Readings{}
	for i, reading := range grammar.Read(flow.Titles(plain)) {
		readings[plain[i]] = reading
	}
	for _, condition := range conditions {
		readings[condition] = grammar.ReadCondition(condition.GetText())
	}
	return readings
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
