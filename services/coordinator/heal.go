package coordinator

import (
	"context"
	"fmt"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	discoveryv1 "github.com/qamesh/qamesh/libs/gen/qamesh/discovery/v1"
	healingv1 "github.com/qamesh/qamesh/libs/gen/qamesh/healing/v1"
	"github.com/qamesh/qamesh/libs/memory"
)

// heal asks where a lost element went. If it applies a heal, discovery will now
// follow that; otherwise it adds to miss why it did not.
func (r *stepRun) heal(ctx context.Context, s *slot, req *discoveryv1.LocateRequest, miss *corev1.Outcome) (applied bool, _ *corev1.Outcome, err error) {
	mode := r.options.GetHeal()
	if mode == corev1.HealMode_HEAL_MODE_OFF || s.namedByData(s.known.GetSeen().GetOpens()) {
		return false, miss, nil
	}
	answer, err := consult(ctx, r.attempt, &r.use, r.timeout, func(ctx context.Context, grant *corev1.ModelGrant) (*healingv1.HealResponse, error) {
		return r.healing.Heal(ctx, &healingv1.HealRequest{Session: r.session, Target: req.GetTarget(), Gesture: req.GetGesture(), Memory: req.GetMemory(), Grant: grant})
	})
	if err != nil {
		return false, miss, err
	} else if problem := answer.GetProblem(); problem != nil {
		problem.Detail = miss.GetDetail() + "\nIt may have been renamed. " + problem.GetDetail()
		return false, problem, nil
	}
	made := answer.GetHeal()
	if made == nil {
		miss.Detail += fmt.Sprintf("\nAn earlier run used %s. It was not healed: %s.", memory.Locator(req.GetMemory().GetSeen().GetElement()), answer.GetRefusal())
		return false, miss, nil
	}
	memory.Generalise(made.GetSeen(), r.values, s.variables())
	made.Id = memory.HealID(s.Key, made.GetSeen().GetElement())
	if mode == corev1.HealMode_HEAL_MODE_SUGGEST && made.GetState() == corev1.HealState_HEAL_STATE_APPLIED {
		made.State, made.Doubt = corev1.HealState_HEAL_STATE_SUGGESTED, "this run only suggests heals"
	}
	s.made = append(s.made, made)
	if made.GetState() != corev1.HealState_HEAL_STATE_APPLIED {
		miss.Detail += fmt.Sprintf("\nIt may now be %s. It was not healed: %s.", made.GetAfter(), made.GetDoubt())
		r.show(made, false)
		return false, miss, nil
	}
	s.known.Heals = append(slices.DeleteFunc(s.known.Heals, func(h *corev1.Heal) bool { return h.GetId() == made.GetId() }), made)
	return true, miss, nil
}

// show puts a heal in the step's result, once.
func (r *stepRun) show(h *corev1.Heal, earlier bool) {
	if slices.ContainsFunc(r.heals, func(shown *corev1.Heal) bool { return shown.GetId() == h.GetId() }) {
		return
	}
	shown := &corev1.Heal{
		Id: h.GetId(), State: h.GetState(), Before: h.GetBefore(), After: h.GetAfter(), Confidence: h.GetConfidence(), Earlier: earlier,
	}
	if !earlier {
		shown.Box = h.GetSeen().GetElement().GetBox()
	}
	if r.heals = append(r.heals, shown); h.GetState() == corev1.HealState_HEAL_STATE_APPLIED {
		r.applied = append(r.applied, shown)
	} else if !earlier {
		shown.Doubt, shown.Disputed = h.GetDoubt(), h.GetDisputed()
	}
}
