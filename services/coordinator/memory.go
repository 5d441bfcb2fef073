package coordinator

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/store"
)

// A slot is one target of the flow, with what the attempt knows and learns of it.
type slot struct {
	memory.Slot
	// known is the stored memory, with the heals that this attempt has applied; nil if there is none.
	known *corev1.Memory
	// seen is to be stored; doubtful is set if a heal or a model led to it, which may have been astray.
	seen     *corev1.Sighting
	doubtful bool
	made     []*corev1.Heal
}

// variables returns those in the target's words.
func (s *slot) variables() []string {
	return flow.Variables(s.Key.GetStep())
}

// namedByData is true if a variable gives the element's name. Which element has that name is then what is being tested.
func (s *slot) namedByData(opens bool) bool {
	subject, _ := memory.Subject(s.Interact.GetTarget(), s.Interact.GetGesture(), opens)
	return len(flow.Variables(subject.GetName())) > 0
}

func (a *attempt) scope() store.Scope {
	return store.Scope{Workspace: a.claim.Request.GetWorkspace(), Device: a.options.GetDevice(), Branch: a.claim.Request.GetBranch()}
}

// recall reads what is remembered of the flow. It follows interpretation.
func (a *attempt) recall(ctx context.Context) error {
	known, err := lookUpAll(ctx, a.journal, "memories", func(ctx context.Context) ([]*corev1.Memory, error) {
		return a.Store.Memories(ctx, a.scope(), memory.FlowName(a.flow))
	})
	if err != nil {
		return fmt.Errorf("read the memory: %w", err)
	}
	byKey := map[memory.ID]*corev1.Memory{}
	for _, m := range known {
		byKey[memory.IDOf(m.GetKey())] = m
	}
	for _, each := range memory.Slots(a.flow, func(step *corev1.Step) []*corev1.Instruction { return a.readings[step].GetInstructions() }) {
		a.slots = append(a.slots, &slot{Slot: each, known: a.trusted(byKey[memory.IDOf(each.Key)])})
	}
	a.lessons = lessons{
		owners: memory.Owners(a.flow), known: byKey, learned: map[memory.ID]*corev1.Memory{},
		sources: map[memory.ID]string{}, goals: map[memory.Owner]int{}, slots: map[memory.ID]uint32{},
	}
	return nil
}

// slotOf returns an empty slot for a gesture whose element is not remembered.
func (a *attempt) slotOf(in *corev1.Interact) *slot {
	if in.GetSlot() == 0 {
		return &slot{}
	}
	return a.slots[in.GetSlot()-1]
}

// forAgents is a slot's memory as discovery and healing take it.
func (a *attempt) forAgents(s *slot) *corev1.Memory {
	return memory.Recall(s.known, a.values, func(h *corev1.Heal) bool {
		return h.GetState() == corev1.HealState_HEAL_STATE_APPLIED || memory.Followed(h, a.options.GetHeal())
	})
}

// learn notes what discovery saw of an element that was then used with success.
func (a *attempt) learn(s *slot, seen *corev1.Sighting) {
	if seen == nil || s.seen != nil || s.Key == nil {
		return
	}
	memory.Generalise(seen, a.values, s.variables())
	if s.namedByData(seen.GetOpens()) {
		// Each row of data has another element, and one of them is enough.
		if seen.Named = false; s.known.GetSeen().GetElement().GetRole() == seen.GetElement().GetRole() && s.known != nil {
			return
		}
	}
	s.seen, s.doubtful = seen, s.doubtful || len(a.applied) > 0
}

// remember stores what the attempt learned. Its heals and lessons are kept only if it passed.
func (a *attempt) remember(ctx context.Context) {
	passed := outcome.Passed(a.result.GetOutcome())
	fate := corev1.HealState_HEAL_STATE_DISCARDED
	if passed {
		fate = corev1.HealState_HEAL_STATE_KEPT
	}
	for _, shown := range a.applied {
		shown.State = fate
	}
	var changes []store.MemoryChange
	var learned []*corev1.Memory
	for _, s := range a.slots {
		if s.doubtful && !passed {
			s.seen = nil
		}
		if s.seen == nil && s.made == nil {
			continue
		}
		news := proto.CloneOf(&corev1.Memory{Key: s.Key, Seen: s.seen, Heals: s.made})
		learned = append(learned, news)
		changes = append(changes, store.MemoryChange{Key: s.Key, Edit: func(m *corev1.Memory) error {
			if !proto.Equal(news.GetKey(), s.Key) {
				return nil // The step's own words hold a password.
			}
			if news.GetSeen() != nil {
				m.Seen, m.File = news.GetSeen(), memory.FileName(a.flow)
			}
			for _, h := range news.GetHeals() {
				if h.GetState() == corev1.HealState_HEAL_STATE_APPLIED {
					h.State = fate
				}
				memory.Note(m, h, time.Now())
			}
			return nil
		}})
	}
	if passed {
		changes = append(changes, a.lessonChanges(ctx)...)
	}
	if changes == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callMargin)
	defer cancel()
	err := a.rewrite(ctx, func(visit func(string) string) {
		for _, m := range learned {
			m.Key.Step = visit(m.GetKey().GetStep())
			memory.Texts(m.GetSeen(), visit)
			for _, h := range m.GetHeals() {
				h.Before, h.After, h.Doubt = visit(h.GetBefore()), visit(h.GetAfter()), visit(h.GetDoubt())
				memory.Texts(h.GetSeen(), visit)
			}
		}
	})
	if err == nil {
		err = a.do(ctx, "remember", func(ctx context.Context) error { return a.Store.ChangeMemories(ctx, a.scope(), changes...) })
	}
	if err != nil {
		a.warn("The flow's elements and heals were not remembered: %v", err)
	}
}
