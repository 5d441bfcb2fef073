package coordinator

import (
	"context"
	"fmt"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// browserState is what an attempt remembers of its browser between instructions.
type browserState struct{}

// browse carries out an instruction that is about the browser, not the page.
// It is offered each one first, and returns no outcome for the others.
func (r *stepRun) browse(_ context.Context, instruction *corev1.Instruction) (*corev1.Outcome, error) {
	if instruction.GetBrowser() != nil {
		return outcome.Error("This version of qamesh does not know that kind of instruction."), nil
	}
	return nil, nil
}

// review adds to a finished step what went wrong out of sight while it ran.
func (r *stepRun) review(context.Context, *corev1.StepResult) {}

// act stores the action before sending it. That write is refused if another
// coordinator has taken the execution, so this one then does nothing.
func (r *stepRun) act(ctx context.Context, req *browserhostv1.ActRequest) (*browserhostv1.ActResponse, error) {
	ctx, cancel := r.withDeadline(ctx)
	defer cancel()
	req.Session, req.ActionId = r.session, r.nextAction()
	if err := r.Store.RecordAction(ctx, r.claim, req.GetActionId(), req); err != nil {
		return nil, fmt.Errorf("record the action: %w", err)
	}
	response, err := r.host.Act(ctx, req)
	r.mustRedact = r.mustRedact || response.GetMustRedact()
	return response, err
}
