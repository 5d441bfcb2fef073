package memory

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
)

// A Slot is one target of a flow, as its step was read.
type Slot struct {
	Key      *corev1.MemoryKey
	Interact *corev1.Interact
}

// FlowName is the name that a flow's memories are kept under.
func FlowName(f *corev1.Flow) string { return cmp.Or(f.GetTemplateName(), f.GetName()) }

// Branch is the one that a run with those labels learns on. A pull request is not the default branch, even if its own is not named.
func Branch(branch, pullRequest string) string {
	if branch == "" && pullRequest != "" {
		return "pull/" + pullRequest
	}
	return branch
}

// FileName is that of a flow's file, without the folder, which differs between machines.
func FileName(f *corev1.Flow) string {
	if f.GetFile() == "" {
		return ""
	}
	return filepath.Base(f.GetFile())
}

// Slots returns a flow's targets, given how each step is read. It numbers each Interact by its place in the result.
func Slots(f *corev1.Flow, read func(*corev1.Step) []*corev1.Instruction) []Slot {
	var slots []Slot
	repeats := map[string]uint32{}
	plain, _ := flow.Wording(f)
	for _, step := range plain {
		for instruction := range grammar.All(read(step)) {
			in := instruction.GetInteract()
			if words := describe(in); words != "" {
				slots = append(slots, Slot{Key: &corev1.MemoryKey{Flow: FlowName(f), Step: words, Repeat: repeats[words]}, Interact: in})
				repeats[words]++
				in.Slot = uint32(len(slots))
			}
		}
	}
	return slots
}

// describe returns "" for a gesture whose element is not remembered. To scroll
// to something is to check that it is there.
func describe(in *corev1.Interact) string {
	target, verb := in.GetTarget(), ""
	switch in.GetGesture().GetKind().(type) {
	case *corev1.Gesture_Click:
		verb = "click"
	case *corev1.Gesture_Fill:
		verb = "type in"
	case *corev1.Gesture_Choose:
		if verb = "choose"; target.GetWithin() != nil {
			verb, target = "choose from", target.GetWithin()
		}
	case *corev1.Gesture_SetChecked:
		verb = "tick or clear"
	case *corev1.Gesture_SetExpanded:
		verb = "open or close"
	case *corev1.Gesture_Press:
		verb = "press a key in"
	case *corev1.Gesture_Hover:
		verb = "point at"
	case *corev1.Gesture_Drag:
		verb = "drag"
	case *corev1.Gesture_Upload:
		verb = "upload to"
	}
	if verb == "" || target.GetWords() == "" || target.GetFocused() || flow.Parts[*corev1.Selector](target) != nil {
		return ""
	}
	return verb + " " + strings.TrimSpace(target.GetWords())
}

// An ID is a key as a map takes it.
type ID struct {
	flow, step string
	repeat     uint32
}

// IDOf returns a key's ID.
func IDOf(key *corev1.MemoryKey) ID { return ID{key.GetFlow(), key.GetStep(), key.GetRepeat()} }

// CompareKeys orders keys as the store and the lock file do.
func CompareKeys(a, b *corev1.MemoryKey) int {
	return cmp.Or(strings.Compare(a.GetFlow(), b.GetFlow()), strings.Compare(a.GetStep(), b.GetStep()), cmp.Compare(a.GetRepeat(), b.GetRepeat()))
}
