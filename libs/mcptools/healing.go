package mcptools

import (
	"cmp"
	"slices"

	"github.com/qamesh/qamesh/libs/api"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	mcpv1 "github.com/qamesh/qamesh/libs/gen/qamesh/mcp/v1"
	"github.com/qamesh/qamesh/libs/memory"
)

func healingTools() []tool {
	review := func(name string, state corev1.HealState, description string) tool {
		return typed(name, changes, description, func(c *call, req *gatewayv1.ReviewHealRequest) (*gatewayv1.ReviewHealResponse, error) {
			req.State = state
			return c.api.ReviewHeal(c.ctx, req)
		}).without("state")
	}
	return []tool{
		typed("get_auto_healing_suggestions", reads, "List the heals that await review: where an element was renamed or moved, and what qamesh takes it to be now. KEPT is in use, and SUGGESTED is not. Give state for the others.", listHeals),
		review("approve_auto_healing", corev1.HealState_HEAL_STATE_APPROVED, "Have a test use the new element from now on. Approve only if it is the same control, since a wrong heal hides a bug."),
		review("reject_auto_healing", corev1.HealState_HEAL_STATE_REJECTED, "Say that the new element is not the old one, so that it is never used for that step."),
		review("undo_auto_healing", corev1.HealState_HEAL_STATE_UNDONE, "Take back a heal, or the approval or rejection of one."),
	}
}

// listHeals goes on until it has found some, since an empty page would read as there being none.
func listHeals(c *call, req *mcpv1.HealsRequest) (*mcpv1.Heals, error) {
	list, name := cmp.Or(req.GetInline(), &gatewayv1.ListHealsRequest{}), ""
	if id := req.GetTestCaseId(); id != "" {
		test, err := api.Get[*gatewayv1.TestCase](c.ctx, c.api, id, 0)
		if name = test.GetName(); err != nil {
			return nil, err
		}
	}
	for {
		got, err := c.api.ListHeals(c.ctx, list)
		heals := slices.DeleteFunc(got.GetHeals(), func(h *gatewayv1.Heal) bool {
			return list.GetState() == corev1.HealState_HEAL_STATE_UNSPECIFIED && !memory.IsOpen(h.GetHeal()) || name != "" && h.GetKey().GetFlow() != name
		})
		if list.PageToken = got.GetNextPageToken(); len(heals) > 0 || list.GetPageToken() == "" {
			return &mcpv1.Heals{Heals: heals, NextPageToken: list.GetPageToken()}, err
		}
	}
}
