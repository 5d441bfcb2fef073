package memory

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Past these, the oldest that no person had a hand in are dropped.
const (
	mostHeals   = 20
	mostChanges = 50
)

// HealID names the heal of a target to an element, whose signals are generalised.
func HealID(key *corev1.MemoryKey, to *corev1.Signals) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %d %q", key.GetFlow(), key.GetStep(), key.GetRepeat(), Identity(to)))
	return hex.EncodeToString(sum[:4])
}

// StateName is a state as people read and write it.
func StateName(state corev1.HealState) string {
	return strings.ToLower(strings.TrimPrefix(state.String(), "HEAL_STATE_"))
}

// IsRejected is true for a heal whose element must not be used.
func IsRejected(h *corev1.Heal) bool { return h.GetState() == corev1.HealState_HEAL_STATE_REJECTED }

// IsOpen is true for a heal that awaits a person's decision.
func IsOpen(h *corev1.Heal) bool {
	return h.GetState() == corev1.HealState_HEAL_STATE_KEPT || h.GetState() == corev1.HealState_HEAL_STATE_SUGGESTED
}

func isDecided(state corev1.HealState) bool {
	return state == corev1.HealState_HEAL_STATE_APPROVED || state == corev1.HealState_HEAL_STATE_REJECTED
}

// Followed says whether a run in that mode uses a stored heal.
func Followed(h *corev1.Heal, mode corev1.HealMode) bool {
	switch mode {
	case corev1.HealMode_HEAL_MODE_OFF:
		return false
	case corev1.HealMode_HEAL_MODE_SUGGEST:
		return h.GetState() == corev1.HealState_HEAL_STATE_APPROVED
	default:
		return h.GetState() == corev1.HealState_HEAL_STATE_APPROVED || h.GetState() == corev1.HealState_HEAL_STATE_KEPT
	}
}

// Find returns a memory's heal of that id; nil if it has none.
func Find(m *corev1.Memory, id string) *corev1.Heal {
	if at := slices.IndexFunc(m.GetHeals(), func(h *corev1.Heal) bool { return h.GetId() == id }); at >= 0 {
		return m.GetHeals()[at]
	}
	return nil
}

// Note adds what a run made of a heal. A run overrules no person, and does not take back a heal that another run kept.
func Note(m *corev1.Memory, made *corev1.Heal, now time.Time) {
	known := Find(m, made.GetId())
	if known == nil {
		known = &corev1.Heal{}
		if oldest := slices.IndexFunc(m.GetHeals(), func(h *corev1.Heal) bool { return !isDecided(h.GetState()) }); len(m.GetHeals()) >= mostHeals && oldest >= 0 {
			m.Heals = slices.Delete(m.Heals, oldest, oldest+1)
		}
		m.Heals = append(m.Heals, known)
	}
	if was := known.GetState(); was == made.GetState() || isDecided(was) || was == corev1.HealState_HEAL_STATE_KEPT {
		return
	}
	history := known.GetHistory()
	proto.Reset(known)
	proto.Merge(known, made)
	known.History = history
	change(known, made.GetState(), now)
}

// Review makes a person's decision: to approve, reject or undo.
func Review(h *corev1.Heal, state corev1.HealState, now time.Time) error {
	switch {
	case !isDecided(state) && state != corev1.HealState_HEAL_STATE_UNDONE:
		return fmt.Errorf("a heal can be approved, rejected or undone, not %s", StateName(state))
	case IsRejected(h) && state == corev1.HealState_HEAL_STATE_APPROVED:
		return fmt.Errorf("heal %s was rejected; undo that first", h.GetId())
	case h.GetState() != state:
		change(h, state, now)
	}
	return nil
}

func change(h *corev1.Heal, state corev1.HealState, now time.Time) {
	// Of two copies the later wins, so a change must be later than the last, whatever the clocks say.
	at := now.Truncate(time.Second)
	if last := changedAt(h); !at.After(last) {
		at = last.Add(time.Second)
	}
	if len(h.GetHistory()) >= mostChanges {
		h.History = slices.Delete(h.History, 1, 2)
	}
	h.State, h.History = state, append(h.History, &corev1.HealChange{State: state, Time: timestamppb.New(at)})
}

func changedAt(h *corev1.Heal) time.Time {
	if history := h.GetHistory(); len(history) > 0 {
		return history[len(history)-1].GetTime().AsTime()
	}
	return time.Time{}
}

// Merge takes another copy of a memory into m. The other's element wins. Of two
// copies of a heal the later one does, except that only a person can overrule a
// person: a runner that had not heard of a rejection does not bring the heal back.
func Merge(m, other *corev1.Memory, now time.Time) {
	m.File, m.Seen, m.Steps, m.Given = other.GetFile(), other.GetSeen(), other.GetSteps(), other.GetGiven()
	own := m.GetHeals()
	m.Heals = slices.Clone(other.GetHeals())
	for _, mine := range own {
		switch at := slices.IndexFunc(m.GetHeals(), func(h *corev1.Heal) bool { return h.GetId() == mine.GetId() }); {
		case at < 0:
			m.Heals = append(m.Heals, mine)
		case overrules(mine, m.GetHeals()[at]):
			m.Heals[at] = mine
		}
	}
	for _, h := range m.GetHeals() {
		if setByHand(h) {
			change(h, h.GetState(), now)
		}
	}
}

// setByHand is true if a heal's state was written into a lock file, so that its history lacks it.
func setByHand(h *corev1.Heal) bool {
	history := h.GetHistory()
	return len(history) == 0 || history[len(history)-1].GetState() != h.GetState()
}

func overrules(a, b *corev1.Heal) bool {
	if setByHand(b) {
		return false
	} else if at, bt := reviewedAt(a), reviewedAt(b); !at.Equal(bt) {
		return at.After(bt)
	} else if kept := corev1.HealState_HEAL_STATE_KEPT; (a.GetState() == kept) != (b.GetState() == kept) {
		return a.GetState() == kept
	}
	return changedAt(a).After(changedAt(b))
}

// reviewedAt is when a person last decided on a heal.
func reviewedAt(h *corev1.Heal) (at time.Time) {
	for _, c := range h.GetHistory() {
		if isDecided(c.GetState()) || c.GetState() == corev1.HealState_HEAL_STATE_UNDONE {
			at = c.GetTime().AsTime()
		}
	}
	return at
}

// Validate returns an error for a memory that lacks a part which runs rely on.
func Validate(m *corev1.Memory) error {
	switch {
	case m.GetKey().GetStep() == "":
		return errors.New("it names no step")
	case m.GetSeen().GetElement() == nil && len(m.GetSteps()) == 0:
		return errors.New("it has no element")
	}
	for _, h := range m.GetHeals() {
		if state := h.GetState(); h.GetId() == "" || h.GetSeen().GetElement() == nil || state == corev1.HealState_HEAL_STATE_UNSPECIFIED || state == corev1.HealState_HEAL_STATE_APPLIED {
			return errors.New("each heal needs an id, an element, and a state other than applied")
		}
	}
	return nil
}
