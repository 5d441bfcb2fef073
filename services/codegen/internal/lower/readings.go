package lower

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/lesson"
	"github.com/qamesh/qamesh/libs/memory"
)

// readings holds what a run with no model would make of each step and condition, and under nil, of the success criteria.
type readings struct {
	instructions map[*corev1.Step][]*corev1.Instruction
	problems     map[*corev1.Step]error
	sightings    map[*corev1.Interact]*corev1.Sighting
	// captured holds the variables that steps set.
	captured map[string]bool
}

func read(f *corev1.Flow, memories map[memory.ID]*corev1.Memory) readings {
	r := readings{map[*corev1.Step][]*corev1.Instruction{}, map[*corev1.Step]error{}, map[*corev1.Interact]*corev1.Sighting{}, map[string]bool{}}
	recall := func(slots []memory.Slot) {
		for _, slot := range slots {
			r.sightings[slot.Interact] = inUse(memories[memory.IDOf(slot.Key)])
		}
	}
	ruled, owners := intake.Read(f), memory.Owners(f)
	recall(memory.Slots(f, func(step *corev1.Step) []*corev1.Instruction { return ruled[step].Instructions }))
	_, conditions := flow.Wording(f)
	for step, reading := range ruled {
		owner, text, repeats, goals := owners[step], cmp.Or(step.GetText(), f.GetSuccessCriteria()), map[string]int{}, 0
		learnt := func(key *corev1.MemoryKey, otherwise []*corev1.Instruction) []*corev1.Instruction {
			lines := memories[memory.IDOf(key)].GetSteps()
			if lines == nil {
				return otherwise
			}
			instructions := lesson.Read(text, lines)
			recall(owner.Slots(instructions, repeats))
			return instructions
		}
		if lesson.IsMarked(text) {
			reading.Instructions = lesson.Read(text, []string{text})
		}
		meant := learnt(owner.Key(memory.Meaning), reading.Instructions)
		if len(meant) == 1 && meant[0].GetCheck() != nil && !slices.Contains(conditions, step) {
			meant = learnt(owner.Nth(memory.Proof, 1, f), meant)
		}
		for _, in := range meant {
			steps := []*corev1.Instruction{in}
			if in.GetGoal() != "" {
				goals++
				if plan := learnt(owner.Nth(memory.Goal, goals, f), nil); plan != nil {
					steps = plan
				}
			}
			r.instructions[step] = append(r.instructions[step], steps...)
		}
		if len(meant) == 0 {
			r.problems[step] = errors.New(strings.TrimSpace("the step is not understood. " + reading.Problem))
		}
		for in := range grammar.All(r.instructions[step]) {
			r.captured[flow.Defined(in)] = true
		}
	}
	return r
}

// inUse returns the element that a run would take: that of the latest heal in use, else the one that was first found.
func inUse(m *corev1.Memory) *corev1.Sighting {
	for _, heal := range slices.Backward(m.GetHeals()) {
		if memory.Followed(heal, corev1.HealMode_HEAL_MODE_AUTO) {
			return heal.GetSeen()
		}
	}
	return m.GetSeen()
}
