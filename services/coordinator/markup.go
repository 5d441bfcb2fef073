package coordinator

import (
	"context"
	"time"

	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/httpstep"
	"github.com/qamesh/qamesh/libs/outcome"
)

// Selectors and scripts, which go by a page's markup and not by its words.

// scriptPause is the time between tries of a script that is checked.
const scriptPause = 100 * time.Millisecond

// watchSelectors readies the host for an instruction. It returns a verdict only if that cannot run.
func (r *stepRun) watchSelectors(ctx context.Context, bound *corev1.Instruction) (*corev1.Outcome, error) {
	selectors := flow.Parts[*corev1.Selector](bound)
	if selectors == nil && !r.selecting {
		return nil, nil
	}
	ctx, cancel := r.withDeadline(ctx)
	defer cancel()
	response, err := r.host.WatchSelectors(ctx, &browserhostv1.WatchSelectorsRequest{Session: r.session, Selectors: selectors})
	if r.selecting = selectors != nil; outcome.Passed(response.GetOutcome()) {
		return nil, nil
	}
	r.hopeless = err == nil
	return response.GetOutcome(), err
}

// valuesFor returns the variables that an instruction leaves for the host to fill in.
func (a *attempt) valuesFor(instruction *corev1.Instruction) map[string]string {
	values := map[string]string{}
	for _, name := range flow.Uses(instruction) {
		if value, known := a.values[name]; known {
			values[name] = value
		}
	}
	return values
}

// evaluate runs a script once, unless it is checked: that is tried until it holds, as any check is.
func (r *stepRun) evaluate(ctx context.Context, instruction *corev1.Instruction) (*corev1.Outcome, error) {
	ctx, cancel := r.withDeadline(ctx)
	defer cancel()
	check := instruction.GetScript().GetCheck()
	req := &browserhostv1.EvaluateRequest{Session: r.session, Source: instruction.GetScript().GetSource()}
	if check == nil || check.GetVariable() != "" {
		req.ActionId = r.nextAction()
		if err := r.recordAction(ctx, req.GetActionId(), req); err != nil {
			return nil, err
		}
	}
	req.Values = r.valuesFor(instruction)
	for giveUp := r.now().Add(r.timeout); ; {
		response, err := r.host.Evaluate(ctx, req)
		verdict, value := response.GetOutcome(), ""
		if outcome.Passed(verdict) && check != nil {
			value, verdict = httpstep.OfScript(check, response.GetJson())
			verdict.Warnings = response.GetOutcome().GetWarnings()
		} else if r.deciding && verdict.GetStatus() == corev1.Status_STATUS_FAIL {
			verdict.Status = corev1.Status_STATUS_ERROR // An exception is not a no.
		}
		if outcome.Passed(verdict) && check.GetVariable() != "" {
			err = r.keep(ctx, check.GetVariable(), value)
		}
		if err != nil || outcome.Passed(verdict) || req.GetActionId() != nil || r.deciding || verdict.GetReason() != 0 || r.now().After(giveUp) {
			return verdict, err
		} else if err := r.wait(ctx, scriptPause); err != nil {
			return nil, err
		}
	}
}
