package coordinator

import (
	"context"
	"maps"
	"strings"

	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

func (a *attempt) valuesForProgram() map[string]string {
	if a.flow.GetProgram() == nil {
		return nil
	}
	return a.knownValues()
}

// knownValues also has those of the flow's own variables that can be worked out yet.
func (a *attempt) knownValues() map[string]string {
	values := maps.Clone(a.values)
	for _, variable := range a.flow.GetVariables() {
		if _, given := values[variable.GetName()]; !given && flow.CheckKnown(variable.GetValue(), values) == nil {
			values[variable.GetName()], _ = flow.Evaluate(variable, values) // setVariables reports it.
		}
	}
	return values
}

func (r *stepRun) runCommand(ctx context.Context) (*corev1.Outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, flow.TimeLimit(r.flow.GetProgram())+callMargin)
	defer cancel()
	req := &browserhostv1.RunCommandRequest{Session: r.session, ActionId: r.nextAction()}
	if err := r.recordAction(ctx, req.GetActionId(), req); err != nil {
		return nil, err
	}
	req.Values = r.valuesForProgram()
	ran, err := r.host.RunCommand(ctx, req)
	for _, each := range ran.GetCases() {
		each.Index, r.steps = r.index, append(r.steps, each)
	}
	return ofProgram(ran.GetOutcome()), err
}

// ofProgram takes a verdict that may be nil.
func ofProgram(verdict *corev1.Outcome) *corev1.Outcome {
	if verdict == nil || outcome.Passed(verdict) {
		return verdict
	}
	first, _, _ := strings.Cut(verdict.GetDetail(), "\n")
	return outcome.Because(verdict, corev1.Reason_REASON_PROGRAM, first)
}
