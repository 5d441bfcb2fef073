package lesson

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/memory"
)

// Spell returns a copy of a flow with the plain steps that are remembered in place of its goals, rewordings and judgements.
func Spell(original *corev1.Flow, memories []*corev1.Memory) *corev1.Flow {
	f := proto.CloneOf(original)
	known, owners := map[memory.ID][]string{}, memory.Owners(f)
	for _, m := range memories {
		known[memory.IDOf(m.GetKey())] = m.GetSteps()
	}
	linesOf := func(step *corev1.Step, text string) (lines []string) {
		owner, goals := owners[step], 0
		meaning := known[memory.IDOf(owner.Key(memory.Meaning))]
		if proof := known[memory.IDOf(owner.Nth(memory.Proof, 1, f))]; proof != nil {
			return proof
		} else if meaning == nil {
			return []string{text}
		}
		for _, line := range meaning {
			steps := []string{line}
			if marked(line).GetGoal() != "" {
				if goals++; known[memory.IDOf(owner.Nth(memory.Goal, goals, f))] != nil {
					steps = known[memory.IDOf(owner.Nth(memory.Goal, goals, f))]
				}
			}
			lines = append(lines, steps...)
		}
		return lines
	}
	var spell func(steps []*corev1.Step) []*corev1.Step
	spell = func(steps []*corev1.Step) (spelled []*corev1.Step) {
		for _, step := range steps {
			if condition := flow.Condition(step); condition != nil && len(linesOf(condition, condition.GetText())) == 1 {
				condition.Text = linesOf(condition, condition.GetText())[0]
			}
			switch block := step.GetBlock().(type) {
			case *corev1.Step_Group:
				block.Group.Steps = spell(block.Group.GetSteps())
			case *corev1.Step_Branch:
				block.Branch.Then, block.Branch.Otherwise = spell(block.Branch.GetThen()), spell(block.Branch.GetOtherwise())
			case *corev1.Step_Loop:
				block.Loop.Steps = spell(block.Loop.GetSteps())
			default:
				for _, line := range linesOf(step, step.GetText()) {
					spelled = append(spelled, &corev1.Step{Text: line, Soft: step.GetSoft(), Screenshot: step.GetScreenshot()})
				}
				continue
			}
			spelled = append(spelled, step)
		}
		return spelled
	}
	if lines := linesOf(nil, f.GetSuccessCriteria()); len(lines) == 1 && marked(lines[0]) == nil {
		f.SuccessCriteria = lines[0]
	}
	f.Before, f.Steps, f.After = spell(f.GetBefore()), spell(f.GetSteps()), spell(f.GetAfter())
	// With no goal left, a prohibition has nothing to hold back, and would still need a model.
	plain, _ := flow.Wording(f)
	if !slices.ContainsFunc(plain, func(step *corev1.Step) bool { return marked(step.GetText()).GetGoal() != "" }) {
		f.Steps = slices.DeleteFunc(f.Steps, func(step *corev1.Step) bool { return strings.HasPrefix(step.GetText(), Never) })
	}
	return f
}
