package portal

import (
	"fmt"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/api"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

const noShot = "No screenshot was kept."

func shotOf(caption string, step *corev1.StepResult) kit.Shot {
	return kit.Shot{Caption: caption, Source: kept(step.GetScreenshot()), Size: step.GetScreenshotSize(), Instead: noShot}
}

func outlinesOf(step *corev1.StepResult) (boxes []*corev1.Box) {
	for len(step.GetChoices()) == 0 && len(step.GetSteps()) > 0 {
		step = step.GetSteps()[0] // Only a block's first step found the page as the screenshot before has it.
	}
	for _, choice := range step.GetChoices() {
		if choice.GetBox() != nil {
			boxes = append(boxes, choice.GetBox())
		}
	}
	return boxes
}

// shots returns the pictures of the open step: two for one that went wrong, and else the one before or after it.
func (d *diagnosis) shots() []kit.Shot {
	step, here := d.step(), fmt.Sprint(d.step().GetIndex())
	var previous *corev1.StepResult
	if d.open > 0 {
		previous = d.steps[d.open-1]
	}
	before, after := shotOf("Before this step", previous), shotOf("After this step", step)
	before.Outlines, before.More = outlinesOf(step), kit.Link{Text: "Show after", Href: d.to("step", here, "shot", "after")}
	if before.Source != "" {
		after.More = kit.Link{Text: "Show before", Href: d.to("step", here, "shot", "before")}
	}
	asked := d.query().Get("shot")
	switch {
	case before.Source != "" && (asked == "before" || asked == "" && before.Outlines != nil && !api.WentWrong(step) && d.attempt != nil):
		return []kit.Shot{before}
	case !api.WentWrong(step) && after.Source == "":
		return nil
	case !api.WentWrong(step):
		return []kit.Shot{after}
	}
	after.Caption = "This run"
	if passing := d.lastPassing(); passing.Source != "" {
		return []kit.Shot{passing, after}
	} else if after.Source != "" {
		return []kit.Shot{after}
	}
	return nil
}

// lastPassing is the open step in the last run that passed or, failing that, the last step of this run that did.
func (d *diagnosis) lastPassing() kit.Shot {
	if id := d.result.GetLastPassId(); id != "" {
		earlier, err := d.visit.result(id)
		if status.Code(err) != codes.NotFound {
			d.note(err)
		}
		same := slices.DeleteFunc(stepsOf(earlier, api.LastAttempt(earlier)), func(s *corev1.StepResult) bool { return s.GetText() != d.step().GetText() || s.GetScreenshot() == "" })
		if len(same) > 0 {
			step := same[max(0, slices.IndexFunc(same, func(s *corev1.StepResult) bool { return s.GetIndex() == d.step().GetIndex() }))]
			shot := shotOf("Last passing run", step)
			shot.More = kit.Link{Text: "Open it", Href: d.at("runs/"+earlier.GetExecutionId(), "flow", id, "step", fmt.Sprint(step.GetIndex()))}
			return shot
		}
	}
	for at, step := range slices.Backward(d.steps[:d.open]) {
		if statusOf(step) == passed && step.GetScreenshot() != "" {
			shot := shotOf(fmt.Sprint("Last passing step: ", step.GetIndex()), step)
			if at == d.open-1 {
				shot.Outlines = outlinesOf(d.step())
			}
			return shot
		}
	}
	return kit.Shot{}
}
