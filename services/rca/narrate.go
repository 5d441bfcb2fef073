package rca

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/qamesh/qamesh/libs/digest"
	"github.com/qamesh/qamesh/libs/footprint"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	"github.com/qamesh/qamesh/libs/model"
)

type narrative struct {
	Explanation string `json:"explanation"`
}

var narrativeQuestion = &model.Question[narrative]{Name: "explanation", Instructions: `A browser test failed. Rules have already named the likely cause.
"explanation": two to four plain sentences for the developer who must mend it: what happened, in order, and where to look first.
Use only the facts that are given, and say so if they do not settle it.`}

// narrate has a model tell the story of the evidence. It has no say in the class or the group.
func narrate(ctx context.Context, account *model.Account, req *rcav1.ExplainRequest, cause *corev1.RootCause) (string, error) {
	const most, longestExplanation = 15, 1500
	last := func(all []string) []string {
		for i, text := range all {
			all[i] = digest.Disarm(text)
		}
		return all[max(0, len(all)-most):]
	}
	var steps, clues, requests, console []string
	for _, stride := range req.GetFootprint().GetSteps() {
		steps = append(steps, fmt.Sprintf("%d. %s", stride.GetIndex(), stride.GetText()))
	}
	for _, clue := range cause.GetEvidence() {
		clues = append(clues, clue.GetText())
	}
	for _, x := range req.GetFacts().GetExchanges() {
		if address, _, _ := strings.Cut(x.GetUrl(), "?"); !footprint.Succeeded(x) && !x.GetCancelled() {
			requests = append(requests, strings.TrimSpace(fmt.Sprintf("step %d: %s %s %d %s", x.GetStep(), x.GetMethod(), address, x.GetStatus(), x.GetFailure())))
		}
	}
	for _, entry := range req.GetFacts().GetConsoleErrors() {
		console = append(console, fmt.Sprintf("step %d: %s", entry.GetStep(), entry.GetText()))
	}
	lines := req.GetScene().GetLines()
	answer, err := model.Ask(ctx, account, narrativeQuestion, model.Input[narrative]{
		Data: map[string]any{
			"steps": last(steps), "failed_step": req.GetFailure().GetText(), "likely_cause": digest.Disarm(cause.GetSummary()), "evidence": last(clues),
			"failed_requests": last(requests), "console_errors": last(console), "page_text": last(append([]string{}, lines[:min(most, len(lines))]...)),
		},
		Check: func(n narrative) error {
			if strings.TrimSpace(n.Explanation) == "" {
				return errors.New("the explanation is empty")
			}
			return nil
		},
	})
	if err != nil {
		return "", err
	}
	return digest.Clip(strings.Join(strings.Fields(answer.Explanation), " "), longestExplanation), nil
}
