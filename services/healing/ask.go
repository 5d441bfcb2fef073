package healing

import (
	"context"
	"slices"

	"github.com/qamesh/qamesh/libs/digest"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	healingv1 "github.com/qamesh/qamesh/libs/gen/qamesh/healing/v1"
	"github.com/qamesh/qamesh/libs/heal"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/shortlist"
)

// ask puts to a model what the rules left in doubt. It can lift their doubt, but nothing that they forbid:
// its pick is applied only if they rank that first too, and is otherwise a suggestion.
func (c *contest) ask(ctx context.Context, account *model.Account, ruled *healingv1.HealResponse) *healingv1.HealResponse {
	const most = 8
	var allowed []int
	var listed []match.Region
	for _, i := range c.decision.Ranking {
		if len(allowed) < most && c.candidates[i].GetName() != "" && heal.Forbidden(c.lost, c.candidates[i]) == "" && !heal.Disputed(c.lost, c.candidates[i]) && c.objection(i) == "" {
			allowed, listed = append(allowed, i), append(listed, c.regions[i])
		}
	}
	if len(allowed) == 0 {
		return ruled
	}
	answer, err := shortlist.Ask(ctx, account, digest.Controls(c.page, listed), "the control that used to be "+digest.Disarm(memory.Locator(c.lost.GetElement())),
		"The page has been redesigned. The wanted control may have a new name, or may have been removed.")
	if err != nil {
		return &healingv1.HealResponse{Problem: model.Trouble(err)}
	} else if answer.Index < 0 {
		return ruled
	}
	pick := allowed[answer.Index]
	made := c.healTo(pick, model.Reported)
	twin := func(i int) bool { return i != pick && memory.Alike(c.candidates[i], c.candidates[pick]) }
	if made.GetState() == corev1.HealState_HEAL_STATE_APPLIED && (pick != allowed[0] || slices.ContainsFunc(allowed, twin)) {
		made.State, made.Doubt = corev1.HealState_HEAL_STATE_SUGGESTED, "only the model takes it for the same: "+outcome.Quote(answer.Reason)
	}
	return &healingv1.HealResponse{Heal: made}
}
