package report

import (
	"fmt"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// ModelUse is what was asked of models.
type ModelUse struct {
	Calls        int    `json:"calls"`
	InputTokens  uint64 `json:"input_tokens"`
	OutputTokens uint64 `json:"output_tokens"`
}

func fromUse(use *corev1.ModelUse) ModelUse {
	return ModelUse{int(use.GetCalls()), use.GetInputTokens(), use.GetOutputTokens()}
}

// modelLine sums up a run's use of models; "" if it had none.
func modelLine(flows []Flow) string {
	var sum ModelUse
	for _, f := range flows {
		for _, a := range append([]Attempt{f.Attempt}, f.Earlier...) {
			sum = ModelUse{sum.Calls + a.ModelUse.Calls, sum.InputTokens + a.ModelUse.InputTokens, sum.OutputTokens + a.ModelUse.OutputTokens}
		}
	}
	if sum.Calls == 0 {
		return ""
	}
	return fmt.Sprintf("%s: %d tokens in, %d out\n", counted(sum.Calls, "model call"), sum.InputTokens, sum.OutputTokens)
}

// noteBlocks shows, once, what a model has just made of each step; and the findings of audits that passed.
func (t terminal) noteBlocks(flows []Flow) (blocks []string) {
	const mostFindings = 5
	var visit func(f Flow, s Step)
	visit = func(f Flow, s Step) {
		title := fmt.Sprintf("%s, step %d: %s", f.Name, s.Index, s.Text)
		lines := slices.Clone(s.ReadAs)
		if s.Goal {
			for _, inner := range s.Steps {
				lines = append(lines, inner.Text)
			}
		} else {
			for _, inner := range s.Steps {
				visit(f, inner)
			}
		}
		for _, value := range s.MadeUp {
			lines = append(lines, "Made up: "+value)
		}
		if s.ModelCalls > 0 && len(lines) > 0 {
			blocks = append(blocks, textBlock(t.paint(ansiYellow, "MODEL"), title, lines))
		}
		if len(s.Findings) > 0 && s.Status == Pass {
			lines = nil
			for _, finding := range s.Findings[:min(mostFindings, len(s.Findings))] {
				lines = append(lines, finding.Severity+": "+finding.Title)
			}
			blocks = append(blocks, textBlock(t.paint(ansiYellow, "AUDIT"), title+" ("+countFindings(s.Findings)+")", lines))
		}
	}
	for _, f := range flows {
		for _, s := range f.allSteps() {
			visit(f, s)
		}
	}
	return blocks
}
