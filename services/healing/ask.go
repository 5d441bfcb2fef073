package healing

import (
	"cmp"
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
)

type successor struct {
	Reason     string  `json:"reason"`
	Control    int     `json:"control"`
	Confidence float64 `json:"confidence"`
}

var successorQuestion = &model.Question[successor]{Name: "successor", Instructions: `A browser test used a control that the page no longer has. It was either renamed or removed.
Say which of the numbered controls is the same one under a new name.

"reason": one short sentence.
"control": its number, or 0 if it was removed. A control that does anything else, however near, is not it.
"confidence": from 0 to 1.`}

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
	old := c.lost.GetElement()
	answer, err := model.Ask(ctx, account, successorQuestion, model.Input[successor]{
		Data: struct {
			Controls []string `json:"controls"`
			Lost     string   `json:"lost"`
			Place    string   `json:"it_was_in,omitempty"`
		}{digest.Controls(c.page, listed), digest.Disarm(memory.Locator(old)), digest.Disarm(cmp.Or(old.GetRecord(), old.GetSection()))},
		Check: func(a successor) error {
			return cmp.Or(digest.CheckIndex(a.Control, len(listed)), model.CheckConfidence(a.Confidence))
		},
	})
	if err != nil {
		return &healingv1.HealResponse{Problem: model.Trouble(err)}
	} else if answer.Control == 0 || answer.Confidence < model.Sure {
		return ruled
	}
	pick := allowed[answer.Control-1]
	made := c.healTo(pick, answer.Confidence)
	twin := func(i int) bool { return i != pick && memory.Alike(c.candidates[i], c.candidates[pick]) }
	if made.GetState() == corev1.HealState_HEAL_STATE_APPLIED && (pick != allowed[0] || slices.ContainsFunc(allowed, twin)) {
		made.State, made.Doubt = corev1.HealState_HEAL_STATE_SUGGESTED, "only the model takes it for the same: "+outcome.Quote(answer.Reason)
	}
	return &healingv1.HealResponse{Heal: made}
}
