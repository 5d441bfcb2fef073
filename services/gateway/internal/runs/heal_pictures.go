package runs

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/qamesh/qamesh/libs/api"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// GetHealPictures takes the new element from the first result that made the heal, and the old from the last pass before that.
func (s *Heals) GetHealPictures(ctx context.Context, req *gatewayv1.GetHealPicturesRequest) (*gatewayv1.GetHealPicturesResponse, error) {
	tx, answer := s.Runs.DB.Read(ctx), &gatewayv1.GetHealPicturesResponse{}
	id, err := records.Value[string](tx, `SELECT result_id FROM heal_results WHERE workspace = $1 AND heal_id = $2 ORDER BY result_id LIMIT 1`, call.Who(ctx).In(), req.GetHealId())
	if errors.Is(err, sql.ErrNoRows) {
		return answer, nil
	} else if err != nil {
		return nil, err
	}
	healed, err := s.Runs.Result(ctx, id)
	if err != nil {
		return nil, err
	}
	var heal *corev1.Heal
	var text string
	answer.After = s.picture(healed, func(step *corev1.StepResult) (*corev1.Box, bool) {
		at := slices.IndexFunc(step.GetHeals(), func(h *corev1.Heal) bool { return h.GetId() == req.GetHealId() })
		if at >= 0 {
			heal, text = step.GetHeals()[at], step.GetText()
		}
		return cmp.Or(boxOf(step, heal.GetAfter()), heal.GetBox()), at >= 0
	})
	if id, err = lastPass(tx, healed); id == "" {
		return answer, err
	}
	earlier, err := s.Runs.Result(ctx, id)
	answer.Before = s.picture(earlier, func(step *corev1.StepResult) (*corev1.Box, bool) {
		return boxOf(step, heal.GetBefore()), step.GetText() == text
	})
	return answer, err
}

func boxOf(step *corev1.StepResult, locator string) *corev1.Box {
	if at := slices.IndexFunc(step.GetChoices(), func(c *corev1.Choice) bool { return c.GetLocator() == locator }); at >= 0 {
		return step.GetChoices()[at].GetBox()
	}
	return nil
}

// picture shows the page as the first step that fits found it. It is nil if none does.
func (s *Heals) picture(result *gatewayv1.Result, fits func(*corev1.StepResult) (*corev1.Box, bool)) *gatewayv1.HealPicture {
	steps := append([]*corev1.StepResult{nil}, api.StepsRun(api.LastAttempt(result))...)
	for i, top := range steps[1:] {
		for _, step := range flow.Parts[*corev1.StepResult](top) {
			box, is := fits(step)
			if !is {
				continue
			}
			shot := steps[i]
			if !outcome.Passed(step.GetOutcome()) && len(step.GetChoices()) == 0 {
				shot = top // It stopped before it acted.
			} else if step != top || !slices.ContainsFunc(step.GetChoices(), func(c *corev1.Choice) bool { return c.GetBox() != nil }) {
				box = nil
			}
			shown := &gatewayv1.HealPicture{ResultId: result.GetId(), Step: top.GetIndex(), Key: shot.GetScreenshot(), Size: shot.GetScreenshotSize(), Box: box}
			if shown.GetKey() != "" {
				shown.Link = s.Runs.Link(shown.GetKey())
			}
			return shown
		}
	}
	return nil
}
