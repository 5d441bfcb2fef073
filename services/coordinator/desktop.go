package coordinator

import (
	"cmp"
	"context"
	"slices"

	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// onDesktop takes the instructions that mean something else for a desktop application, and returns no outcome for the others.
func (r *stepRun) onDesktop(ctx context.Context, in *corev1.Instruction) (*corev1.Outcome, error) {
	if !r.flow.GetProgram().GetDesktop() {
		return nil, nil
	}
	switch move := in.GetNavigate().GetMove(); {
	case move == corev1.Move_MOVE_STAY, move == corev1.Move_MOVE_HOME && !r.launched:
		return r.launch(ctx, in.GetNavigate())
	case in.GetNavigate() != nil, in.GetBrowser() != nil, in.GetRoute() != nil, in.GetScript() != nil, in.GetAudit() != nil, in.GetMail().GetFollow(),
		slices.ContainsFunc(append(slices.Clone(in.GetConditional().GetCondition()), in.GetCheck()), isAboutBrowser):
		r.hopeless = true
		return outcome.Advise(outcome.Error("That step is for a browser, and this flow drives a desktop application."), "say what to click, type or press, or what the window shows"), nil
	}
	return nil, nil
}

func isAboutBrowser(check *corev1.Check) bool {
	parts := slices.Clone(check.GetEvery().GetChecks())
	for _, option := range check.GetAny().GetOptions() {
		parts = append(parts, option.GetChecks()...)
	}
	return check.GetUrl() != nil || check.GetBrowser() != nil || slices.ContainsFunc(parts, isAboutBrowser)
}

// launch starts the application, if it has not been, and waits for it to settle.
func (r *stepRun) launch(ctx context.Context, to *corev1.Navigate) (*corev1.Outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, flow.TimeLimit(r.flow.GetProgram())+r.timeout+callMargin)
	defer cancel()
	r.launched = true
	req := &browserhostv1.LoadRequest{Session: r.session, ActionId: r.nextAction(), Navigate: to}
	if err := r.recordAction(ctx, req.GetActionId(), req); err != nil {
		return nil, err
	}
	loaded, err := r.host.Load(ctx, req)
	verdict := cmp.Or(ofProgram(loaded.GetRefusal()), outcome.Pass(""))
	verdict.Warnings = loaded.GetWarnings()
	return verdict, err
}
