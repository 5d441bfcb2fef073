package coordinator

import (
	"cmp"
	"context"
	"slices"

	"github.com/qamesh/qamesh/libs/flow"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	discoveryv1 "github.com/qamesh/qamesh/libs/gen/qamesh/discovery/v1"
	"github.com/qamesh/qamesh/libs/grammar"
)

// rank asks discovery what each of a step's targets could be or, for a survey, what the page has.
func (a *attempt) rank(ctx context.Context, step *corev1.Step, survey bool) (*coordinatorv1.SteerResponse, error) {
	r, response := &stepRun{attempt: a}, &coordinatorv1.SteerResponse{}
	ctx, cancel := r.withDeadline(ctx)
	defer cancel()
	var ask func(*corev1.Target, *corev1.Gesture) error
	ask = func(target *corev1.Target, gesture *corev1.Gesture) error {
		ranking, err := a.discovery.Rank(ctx, &discoveryv1.RankRequest{Session: a.session, Target: target, Gesture: withoutText(gesture)})
		response.Rankings = append(response.Rankings, ranking)
		// If nothing fits, the fault may be in the place or the anchor.
		for _, part := range []*corev1.Target{target.GetWithin(), target.GetAnchor()} {
			if err == nil && part != nil && !slices.ContainsFunc(ranking.GetCandidates(), (*discoveryv1.Candidate).GetPicked) {
				err = ask(part, nil)
			}
		}
		return err
	}
	var err error
	if survey {
		err, step = ask(nil, nil), nil
	} else if problem := a.readings[step].GetProblem(); problem != nil {
		response.Result = &corev1.StepResult{Text: step.GetText(), Outcome: problem}
	}
	for instruction := range grammar.All(a.readings[step].GetInstructions()) {
		bound := flow.Bind(instruction, a.values)
		if targets := flow.Parts[*corev1.Target](bound); err == nil && targets != nil && bound.GetConditional() == nil {
			var verdict *corev1.Outcome
			if verdict, err = r.watchSelectors(ctx, bound); verdict != nil {
				response.Result = &corev1.StepResult{Text: step.GetText(), Outcome: verdict}
			} else if err == nil {
				err = ask(cmp.Or(bound.GetInteract().GetTarget(), targets[0]), bound.GetInteract().GetGesture())
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return response, a.rewrite(ctx, func(visit func(string) string) { visitTexts(response, visit) })
}
