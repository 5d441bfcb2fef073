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

// The titles of the blocks that a flow's before and after steps are run as.
const (
	BeforeTitle = "Before"
	AfterTitle  = "After"
)

// Whole returns a flow's steps with its before and after steps around them.
func Whole(f *corev1.Flow) []*corev1.Step {
	return slices.Concat(f.GetBefore(), f.GetSteps(), f.GetAfter())
}

// AfterIndex is the number under which a flow's after steps are reported.
func AfterIndex(f *corev1.Flow) uint32 {
	if f.GetSuccessCriteria() != "" {
		return uint32(len(f.GetSteps())) + 2
	}
	return uint32(len(f.GetSteps())) + 1
}

// Wording returns all that is read as English: the plain steps at any depth,
// and the conditions, each in the order they are written.
func Wording(f *corev1.Flow) (plain, conditions []*corev1.Step) {
	for step := range All(Whole(f)) {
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
	if login := f.GetLogin(); login != nil {
		texts = append(texts, &login.Check)
	}
	for i := range f.GetProhibitions() {
		texts = append(texts, &f.Prohibitions[i])
	}
	variables := slices.Clone(f.GetVariables())
	for step := range All(Whole(f)) {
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

// StepName words a step's number for a message. 0 stands for a before or after step.
func StepName(index int) string {
	if index == 0 {
		return "a before or after step"
	}
	return fmt.Sprintf("step %d", index)
}
