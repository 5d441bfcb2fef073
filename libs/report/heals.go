package report

import (
	"fmt"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// The states that a result's heal can be in.
const (
	healSuggested = "suggested"
	healApplied   = "applied"
	healKept      = "kept"
	healDiscarded = "discarded"
	healApproved  = "approved"
)

func fromHeal(heal *corev1.Heal) Heal {
	return Heal{
		ID: heal.GetId(), State: lowerName(heal.GetState(), "HEAL_STATE_"), Before: heal.GetBefore(), After: heal.GetAfter(),
		Confidence: heal.GetConfidence(), Doubt: heal.GetDoubt(), Earlier: heal.GetEarlier(),
	}
}

func (h Heal) triggered() bool {
	return !h.Earlier && (h.State == healApplied || h.State == healKept || h.State == healDiscarded)
}

// change reads like `button "Submit" → button "Send" (93% sure, heal 4f2a)`.
func (h Heal) change() string {
	return fmt.Sprintf("%s → %s (%.0f%% sure, heal %s)", h.Before, h.After, 100*h.Confidence, h.ID)
}

// fate says what became of the heal, and what is left to do.
func (h Heal) fate() string {
	review := "review: qamesh heals approve|reject " + h.ID
	switch {
	case h.State == healSuggested && h.Doubt != "":
		return fmt.Sprintf("Suggested, not applied: %s. If it is right: qamesh heals approve %s", strings.TrimSuffix(h.Doubt, "."), h.ID)
	case h.State == healSuggested:
		return "Suggested, not applied. If it is right: qamesh heals approve " + h.ID
	case h.State == healApproved:
		return "Approved earlier."
	case h.Earlier:
		return "Followed from an earlier run, and still unreviewed; " + review
	case h.State == healKept:
		return "Kept; " + review
	case h.State == healDiscarded:
		return "Discarded, because the flow did not pass."
	case h.State == healApplied:
		return "Applied; it is kept if the flow passes."
	}
	return "It is " + h.State + "."
}

// allHeals includes those of the steps inside a block, once each.
func (s Step) allHeals() []Heal {
	all := slices.Clone(s.Heals)
	for _, inner := range s.Steps {
		for _, h := range inner.allHeals() {
			if !slices.Contains(all, h) {
				all = append(all, h)
			}
		}
	}
	return all
}

// A stepHeal is a heal, and where it was first met.
type stepHeal struct {
	Heal
	flow string
	step Step
}

// openHeals lists the heals that nobody has approved. The rows of a data table
// share theirs, so each is listed once.
func openHeals(flows []Flow) []stepHeal {
	var open []stepHeal
	for _, f := range flows {
		for _, s := range f.allSteps() {
			for _, h := range s.allHeals() {
				listed := slices.ContainsFunc(open, func(other stepHeal) bool { return other.ID == h.ID && other.State == h.State })
				if h.State != healApproved && !listed {
					open = append(open, stepHeal{h, f.Name, s})
				}
			}
		}
	}
	return open
}
