package intake

import (
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
)

// Readings holds how each plain step and each condition of a flow is read.
type Readings map[*corev1.Step]grammar.Reading

// Read reads a flow as the interpretation service will. The success criteria's reading is that of nil.
func Read(f *corev1.Flow) Readings {
	plain, conditions := flow.Wording(f)
	readings, glossary := Readings{}, grammar.Glossary(f.GetGlossary())
	steps := glossary.Read(flow.Titles(plain))
	for i, reading := range steps {
		readings[plain[i]] = reading
	}
	for _, condition := range conditions {
		readings[condition] = glossary.ReadCondition(condition.GetText(), steps...)
	}
	if criteria := f.GetSuccessCriteria(); criteria != "" {
		readings[nil] = glossary.ReadCondition(criteria, steps...)
	}
	return readings
}

func readsMail(readings Readings) bool {
	for _, reading := range readings {
		for each := range grammar.All(reading.Instructions) {
			if each.GetAwaitMail() != nil {
				return true
			}
		}
	}
	return false
}
