// Package flow holds the rules that every flow keeps however it arrives: its
// shape, its limits and its variables.
package flow

import (
	"fmt"
	"iter"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Inner returns the steps directly inside a block; none for a plain step.
func Inner(step *corev1.Step) []*corev1.Step {
	return slices.Concat(step.GetGroup().GetSteps(), step.GetBranch().GetThen(), step.GetBranch().GetOtherwise(), step.GetLoop().GetSteps())
}

// Condition returns what a branch or a loop judges; nil if it judges nothing.
func Condition(step *corev1.Step) *corev1.Step {
	if branch := step.GetBranch(); branch != nil {
		return branch.GetCondition()
	}
	return step.GetLoop().GetUntil()
}

// All yields every step at any depth, a block before the steps inside it.
func All(steps []*corev1.Step) iter.Seq[*corev1.Step] {
	return func(yield func(*corev1.Step) bool) {
		for _, step := range steps {
			if !yield(step) {
				return
			}
			for inner := range All(Inner(step)) {
				if !yield(inner) {
					return
				}
			}
		}
	}
}

// Wording returns all that is read as English: the plain steps at any depth,
// and the conditions, each in the order they are written.
func Wording(f *corev1.Flow) (plain, conditions []*corev1.Step) {
	for step := range All(f.GetSteps()) {
		if step.GetBlock() == nil {
			plain = append(plain, step)
		} else if condition := Condition(step); condition != nil {
			conditions = append(conditions, condition)
		}
	}
	return plain, conditions
}

// Title is a step's text or, for a block, one line that stands for it.
func Title(step *corev1.Step) string {
	switch loop := step.GetLoop(); {
	case step.GetBranch() != nil:
		return "If " + Condition(step).GetText()
	case loop.GetUntil() != nil:
		return fmt.Sprintf("Repeat until %s, at most %s", loop.GetUntil().GetText(), Times(loop.GetTimes()))
	case loop != nil:
		return "Repeat " + Times(loop.GetTimes())
	}
	return step.GetText()
}

// Times words a count of turns.
func Times(n uint32) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

// Titles returns the title of each step.
func Titles(steps []*corev1.Step) []string {
	titles := make([]string, len(steps))
	for i, step := range steps {
		titles[i] = Title(step)
	}
	return titles
}

// Texts returns the title of each of a flow's own steps.
func Texts(f *corev1.Flow) []string { return Titles(f.GetSteps()) }

// Templates returns every text of a flow in which variables are filled in at
// run time, for reading or rewriting.
func Templates(f *corev1.Flow) []*string {
	texts := []*string{&f.SuccessCriteria}
	for i := range f.GetProhibitions() {
		texts = append(texts, &f.Prohibitions[i])
	}
	variables := slices.Clone(f.GetVariables())
	for step := range All(f.GetSteps()) {
		texts, variables = append(texts, &step.Text), append(variables, step.GetGroup().GetArguments()...)
		if condition := Condition(step); condition != nil {
			texts = append(texts, &condition.Text)
		}
	}
	for _, variable := range variables {
		texts = append(texts, &variable.Value)
	}
	return texts
}
