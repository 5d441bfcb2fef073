package coordinator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/outcome"
)

// Mock mode reads every step, on each side of each branch, and carries out none. Nothing is remembered of it.

func simulated(format string, args ...any) *corev1.Outcome {
	return &corev1.Outcome{Status: corev1.Status_STATUS_SIMULATED, Detail: fmt.Sprintf(format, args...)}
}

func (a *attempt) simulate(ctx context.Context) error {
	a.hopeless = true
	req := &rcav1.PredictRequest{Version: a.version()}
	for _, own := range flow.Whole(a.flow) {
		index := uint32(slices.Index(a.flow.GetSteps(), own) + 1)
		result := &corev1.StepResult{Index: index, Text: flow.Title(own), Outcome: a.rehearse(ctx, index, own, req)}
		if a.redact(ctx, result); index > 0 {
			a.result.Steps = append(a.result.Steps, result)
		}
		if result.GetOutcome().GetStatus() != corev1.Status_STATUS_SIMULATED {
			a.end(max(1, index), result.GetOutcome())
			return nil
		}
	}
	for _, s := range a.slots {
		if req.Elements++; s.known.GetSeen() != nil {
			req.Remembered++
		}
		if slices.ContainsFunc(s.known.GetHeals(), func(h *corev1.Heal) bool { return memory.IsOpen(h) && !memory.Followed(h, a.options.GetHeal()) }) {
			req.Lost = append(req.Lost, s.Key.GetStep())
		}
	}
	var err error
	req.History, err = lookUpAll(ctx, a.journal, "runs", func(ctx context.Context) ([]*rcav1.Run, error) {
		runs, err := a.Store.Runs(ctx, a.claim.Request.GetWorkspace(), a.flow.GetName())
		for _, run := range runs {
			run.Footprint = nil
		}
		return runs, err
	})
	if err != nil {
		return err
	}
	answer, err := consult(ctx, a, nil, 0, func(ctx context.Context, grant *corev1.ModelGrant) (*rcav1.PredictResponse, error) {
		req.Grant = grant
		return a.rca.Predict(ctx, req)
	})
	if err == nil {
		likely := map[corev1.Status]string{corev1.Status_STATUS_PASS: "It would likely pass.", corev1.Status_STATUS_FAIL: "It would likely fail.", 0: "There is no telling how it would end."}
		a.result.Prediction, a.result.FailedStep, a.warnings = answer.GetPrediction(), 0, append(a.warnings, answer.GetWarnings()...)
		a.result.Outcome = simulated("Nothing was run. %s %s", likely[answer.GetPrediction().GetStatus()], answer.GetPrediction().GetReason())
	}
	return err
}

// rehearse says what a step, and those inside it, would do. A value that only a run could read stays a name.
func (a *attempt) rehearse(ctx context.Context, index uint32, own *corev1.Step, req *rcav1.PredictRequest) *corev1.Outcome {
	var meanings []string
	for step := range flow.All([]*corev1.Step{own}) {
		if step.GetBlock() != nil {
			if step = flow.Condition(step); step == nil {
				continue
			}
		}
		reading := a.readings[step]
		instructions := reading.GetInstructions()
		if len(instructions) == 0 {
			var problem *corev1.Outcome
			if instructions, problem = (&stepRun{attempt: a}).understand(a.forStep(ctx, index), step, reading, false); len(instructions) == 0 {
				return a.notUnderstood(reading, problem)
			}
		}
		for _, instruction := range instructions {
			meanings = append(meanings, grammar.Describe(flow.Bind(instruction, a.values)))
		}
		req.Steps = append(req.Steps, flow.Expand(step.GetText(), a.values))
	}
	if len(meanings) == 0 {
		return outcome.Error("The step has nothing to do.")
	}
	return simulated("%.2000s", strings.Join(meanings, "; "))
}
