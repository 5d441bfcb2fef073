package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/store"
)

// Set-up and clean-up: a flow's own before and after steps, and the executions that stand for a file's.

// setUp runs the before steps as one block.
func (a *attempt) setUp(ctx context.Context) (goesOn bool, err error) {
	if len(a.flow.GetBefore()) == 0 {
		return true, nil
	}
	block := &corev1.Step{Text: flow.BeforeTitle, Block: &corev1.Step_Group{Group: &corev1.StepGroup{Steps: a.flow.GetBefore()}}}
	result := a.runStep(ctx, 0, block, nil, false)
	a.result.Before = result
	return outcome.Passed(result.GetOutcome()) || result.GetSoft(), a.finishStep(ctx, result)
}

// cleanUp runs the after steps as one block. An interruption does not stop them.
func (a *attempt) cleanUp(ctx context.Context) error {
	steps := a.flow.GetAfter()
	if len(steps) == 0 {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	if len(a.troubles) > 0 {
		a.trail.standing = a.standing(ctx)
	}
	start := a.now()
	b := &blockRun{attempt: a, result: &corev1.StepResult{Index: flow.AfterIndex(a.flow), Text: flow.AfterTitle}}
	a.tidying = &tidying{}
	b.tidyAll(ctx, steps, nil)
	var unrun *corev1.Outcome
	if a.tidying.skipped {
		unrun = &corev1.Outcome{Status: corev1.Status_STATUS_SKIPPED, Detail: "Some of the steps did not run."}
	}
	b.result.Outcome, b.result.Duration = cmp.Or(b.troubles.verdict(), unrun, outcome.Pass("")), durationpb.New(a.now().Sub(start))
	b.result.Outcome.Warnings, a.result.After = b.warnings, b.result
	(&stepRun{attempt: a}).photograph(ctx, b.result, corev1.ScreenshotPolicy_SCREENSHOT_POLICY_ON_FAILURE)
	return a.finishStep(ctx, b.result)
}

// tidying is how far the clean-up steps have kept to their course.
type tidying struct {
	skipped, failed bool
	// derailed is set after a step that did not pass or did not run, and unanswered if that was only a request that did not run.
	derailed, unanswered bool
}

// tidyAll goes on whatever a step comes to.
func (b *blockRun) tidyAll(ctx context.Context, steps, next []*corev1.Step) {
	for i := range steps {
		result := b.tidy(ctx, b.result.GetIndex(), slices.Concat(steps[i:], next), true)
		verdict := result.GetOutcome()
		b.result.Steps, b.result.ModelUse = append(b.result.Steps, result), model.Add(b.result.GetModelUse(), result.GetModelUse())
		if b.note(verdict.GetWarnings()); verdict.GetStatus() == corev1.Status_STATUS_SKIPPED {
			b.note([]string{outcome.Quote(result.GetText()) + ": " + verdict.GetDetail()})
		} else if !outcome.Passed(verdict) {
			b.troubles.add(result.GetText(), verdict)
			b.ended = b.ended || !result.GetSoft()
		}
	}
}

// tidy runs the first of some clean-up steps, unless it needs a value that the flow never got. After
// one that did not pass, a click could land on the wrong page, so the next to run must start afresh.
func (a *attempt) tidy(ctx context.Context, index uint32, steps []*corev1.Step, inner bool) *corev1.StepResult {
	t, step := a.tidying, steps[0]
	found := a.readings[step].GetInstructions()
	ofAnswer := len(found) > 0 && found[0].GetResponse() != nil
	result := &corev1.StepResult{Index: index, Text: flow.Title(step), Outcome: &corev1.Outcome{Status: corev1.Status_STATUS_SKIPPED}}
	switch name := a.lacks(step); {
	case name != "":
		result.Outcome.Detail = fmt.Sprintf("It did not run, because ${%s} never got a value.", name)
		t.unanswered = len(found) > 0 && (found[0].GetRequest() != nil || ofAnswer)
		t.skipped, t.derailed = true, t.derailed || !t.unanswered
	case step.GetGroup() != nil:
		return a.runStep(ctx, index, step, steps[1:], inner)
	case t.derailed && !startsAfresh(found), t.unanswered && ofAnswer:
		result.Outcome.Detail, t.skipped = "It did not run, because the step before it did not pass.", true
		// A flow cannot pass with a check of its own unmade.
		if len(a.troubles) == 0 && !t.failed && !ofAnswer && slices.ContainsFunc(found, grammar.IsCheck) {
			result.Outcome.Status, t.failed = corev1.Status_STATUS_ERROR, true
		}
	default:
		t.derailed, t.unanswered = false, false
		result = a.runStep(ctx, index, step, steps[1:], inner)
		passed := outcome.Passed(result.GetOutcome())
		t.failed, t.derailed = t.failed || !passed, !passed && !result.GetSoft()
	}
	return result
}

// lacks returns a variable that a step uses, and that neither has a value nor gets one in it. A group's steps answer for themselves.
func (a *attempt) lacks(step *corev1.Step) string {
	var used, own []string
	for each := range flow.All([]*corev1.Step{step}) {
		used = append(used, flow.Variables(flow.Title(each))...)
		for _, argument := range each.GetGroup().GetArguments() {
			used, own = append(used, flow.Variables(argument.GetValue())...), append(own, argument.GetName())
		}
		for instruction := range grammar.All(a.readings[each].GetInstructions()) {
			own = append(own, flow.Defined(instruction))
		}
		if step.GetGroup() != nil {
			own = nil
			break
		}
	}
	for _, name := range used {
		if _, known := a.values[name]; !known && !slices.Contains(own, name) {
			return name
		}
	}
	return ""
}

// startsAfresh is true of instructions that begin with a request, or by opening an address.
func startsAfresh(found []*corev1.Instruction) bool {
	return len(found) > 0 && (found[0].GetRequest() != nil || flow.OpensPage(found[0]))
}

// cleansUp is true if the whole flow is a file's after steps.
func (a *attempt) cleansUp() bool { return len(a.claim.Request.GetCleansUpAfter()) > 0 }

// handOn keeps the variables of a file's set-up, however far it got.
func (a *attempt) handOn(ctx context.Context) {
	names := a.claim.Request.GetHandsOn()
	if len(names) == 0 {
		return
	}
	req := &browserhostv1.SaveStateRequest{ValuesOnly: true, Values: map[string]string{}}
	for _, name := range names {
		if value, known := a.values[name]; known {
			req.Values[name] = value
		}
	}
	if err := a.save(context.WithoutCancel(ctx), req); err != nil && len(a.troubles) == 0 {
		a.end(1, fault(ctx, err))
	}
}

// takeOver adds the variables of the flow's set-up to its own. It returns a verdict only if the flow cannot start.
func (a *attempt) takeOver(ctx context.Context) (*corev1.Outcome, error) {
	id, workspace := a.claim.Request.GetSetupExecutionId(), a.claim.Request.GetWorkspace()
	if id == "" {
		return nil, nil
	}
	setup, err := a.execution(ctx, id)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, fmt.Errorf("read the set-up: %w", err)
	}
	if (setup.GetStatus() != corev1.Status_STATUS_PASS || setup.GetWorkspace() != workspace) && !a.cleansUp() {
		a.hopeless = true
		return outcome.Because(outcome.Error("The flow did not run, because its file's before steps did not pass."), corev1.Reason_REASON_SETUP_FAILED, ""), nil
	}
	state, err := lookUp(ctx, a.journal, "leftovers", func(ctx context.Context) (*corev1.Secret, error) { return a.Store.Leftovers(ctx, workspace, id) })
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read the set-up: %w", err)
	}
	a.mustRedact = true
	restored, err := a.host.RestoreState(ctx, &browserhostv1.RestoreStateRequest{Session: a.session, State: state})
	for name, value := range restored.GetValues() {
		if _, own := a.values[name]; !own && !flow.IsGenerated(name) || a.cleansUp() && flow.IsGenerated(name) {
			a.values[name] = value
		}
	}
	return nil, err
}
