package memory

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
)

const (
	kept      = corev1.HealState_HEAL_STATE_KEPT
	suggested = corev1.HealState_HEAL_STATE_SUGGESTED
	approved  = corev1.HealState_HEAL_STATE_APPROVED
	rejected  = corev1.HealState_HEAL_STATE_REJECTED
	undone    = corev1.HealState_HEAL_STATE_UNDONE
)

func TestAKeyHasTheTargetButNotTheValue(t *testing.T) {
	f := &corev1.Flow{Name: "Join (row 2)", TemplateName: "Join"}
	for _, text := range []string{"Type 'ann' in the Email field", "Enter 'bob' into the Email field", "Select 'Pro' from Plan", "Click Edit in the row for ${user}", "Verify 'Hi' is shown", "Press Enter"} {
		f.Steps = append(f.Steps, &corev1.Step{Text: text})
	}
	var keys []ID
	for i, slot := range Slots(f, func(step *corev1.Step) []*corev1.Instruction {
		return grammar.Read([]string{step.GetText()})[0].Instructions
	}) {
		assert.EqualValues(t, i+1, slot.Interact.GetSlot())
		keys = append(keys, IDOf(slot.Key))
	}
	assert.Equal(t, []ID{
		{"Join", "type in the Email field", 0}, {"Join", "type in the Email field", 1}, {"Join", "choose from Plan", 0}, {"Join", "click Edit in the row for ${user}", 0},
	}, keys)
}

func TestValuesAreStoredByNameAndPageTextIsNeverTakenForAVariable(t *testing.T) {
	seen := &corev1.Sighting{Element: &corev1.Signals{Name: "Remove Ann from Pro", Record: "Ann Annabel Pro ${user} {timestamp}"}}
	Generalise(seen, map[string]string{"user": "Ann", "plan": "Pro"}, []string{"user"})
	assert.Equal(t, "Remove ${user} from Pro", seen.GetElement().GetName())

	got := Recall(&corev1.Memory{Seen: seen}, map[string]string{"user": "Bob", "plan": "Free", "timestamp": "1"}, nil).GetSeen().GetElement()
	assert.Equal(t, "Bob Annabel Free ${user} {timestamp}", got.GetRecord())
}

// healed returns a memory whose heal has had the states, a minute apart from start.
func healed(t *testing.T, start int, states ...corev1.HealState) *corev1.Memory {
	m := &corev1.Memory{}
	for i, state := range states {
		if at := time.Unix(int64(60*(start+i)), 0); state == kept || state == suggested {
			Note(m, &corev1.Heal{Id: "a", State: state}, at)
		} else {
			require.NoError(t, Review(m.GetHeals()[0], state, at))
		}
	}
	return m
}

func TestARunOverrulesNoPerson(t *testing.T) {
	assert.Equal(t, rejected, healed(t, 0, kept, rejected, kept).GetHeals()[0].GetState())
	assert.Equal(t, approved, healed(t, 0, suggested, approved, suggested).GetHeals()[0].GetState())
	assert.Equal(t, kept, healed(t, 0, kept, rejected, undone, kept).GetHeals()[0].GetState())
	assert.Len(t, healed(t, 0, suggested, suggested).GetHeals()[0].GetHistory(), 1)
	assert.ErrorContains(t, Review(healed(t, 0, kept, rejected).GetHeals()[0], approved, time.Now()), "undo that first")
}

func TestMergingKeepsTheLastDecisionFromEitherSide(t *testing.T) {
	for _, c := range []struct {
		a, b *corev1.Memory
		want corev1.HealState
	}{
		{healed(t, 0, kept, rejected), healed(t, 9, kept), rejected},
		{healed(t, 0, kept, rejected), healed(t, 0, kept, rejected, undone), undone},
		{healed(t, 0, suggested), healed(t, 9, kept), kept},
		{healed(t, 0, kept), healed(t, 9, suggested), kept},
		{healed(t, 0, kept, rejected), &corev1.Memory{}, rejected},
	} {
		for _, pair := range [][2]*corev1.Memory{{c.a, c.b}, {c.b, c.a}} {
			into := proto.CloneOf(pair[0])
			Merge(into, proto.CloneOf(pair[1]), time.Now())
			require.Len(t, into.GetHeals(), 1)
			assert.Equal(t, c.want, into.GetHeals()[0].GetState())
		}
	}
}

func TestAStateWrittenByHandWinsAndJoinsTheHistory(t *testing.T) {
	stored, edited := healed(t, 9, kept, approved), healed(t, 0, kept)
	edited.Heals[0].State = rejected
	Merge(stored, edited, time.Now())
	assert.Equal(t, rejected, stored.GetHeals()[0].GetHistory()[1].GetState())
}
