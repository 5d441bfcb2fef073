package coordinator

import (
	"context"
	"slices"
	"time"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	interpretationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/interpretation/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// A stepRun gathers what one step's instructions report.
type stepRun struct {
	*attempt
	locators []string
	// wantsScreenshot is set by a screenshot instruction.
	wantsScreenshot bool
	// needsJudgement is set if the step ended on a check that rules cannot judge.
	needsJudgement bool
	// skipsJudgement lets the checks after such a one run, so that a false one still fails.
	skipsJudgement bool
}

var goHome = &corev1.Instruction{Kind: &corev1.Instruction_Navigate{Navigate: &corev1.Navigate{To: &corev1.Navigate_Move{Move: corev1.Move_MOVE_HOME}}}}

func (a *attempt) runStep(ctx context.Context, index uint32, step *corev1.Step, reading *interpretationv1.Reading) *corev1.StepResult {
	instructions := reading.GetInstructions()
	if len(instructions) > 0 && index == 1 && !opensPage(instructions[0]) {
		instructions = slices.Concat([]*corev1.Instruction{goHome}, instructions)
	}
	run := &stepRun{attempt: a}
	result := run.perform(ctx, index, step.GetText(), instructions)
	if len(instructions) == 0 {
		result.Outcome, a.hopeless = notUnderstood(reading), true
	}
	run.photograph(ctx, result, step.GetScreenshot())
	return result
}

func opensPage(instruction *corev1.Instruction) bool {
	return instruction.GetNavigate().GetUrl() != "" || instruction.GetNavigate().GetMove() == corev1.Move_MOVE_HOME
}

func notUnderstood(reading *interpretationv1.Reading) *corev1.Outcome {
	return outcome.Advise(outcome.Error("%s", reading.GetProblem().GetDetail()), reading.GetProblem().GetAdvice())
}

// checkCriteria runs the success criteria as a last check. Where they need
// judgement they are left unchecked, with a warning, unless the run is strict.
func (a *attempt) checkCriteria(ctx context.Context, reading *interpretationv1.Reading) *corev1.StepResult {
	run := &stepRun{attempt: a, skipsJudgement: true}
	result := run.perform(ctx, uint32(len(a.flow.GetSteps())+1), a.flow.GetSuccessCriteria(), reading.GetInstructions())
	if unread := len(reading.GetInstructions()) == 0; unread || run.needsJudgement {
		result.Outcome = outcome.Advise(
			outcome.Error("The success criteria were not checked, because judging them needs a model: %s", outcome.Quote(a.flow.GetSuccessCriteria())),
			"say what can be seen: 'Order placed' is shown and the URL contains /orders")
		a.hopeless = unread
		if !a.options.GetStrict() {
			result.Outcome.Status = corev1.Status_STATUS_SKIPPED
			a.warn("%s", result.GetOutcome().GetDetail())
			return result
		}
	}
	run.photograph(ctx, result, corev1.ScreenshotPolicy_SCREENSHOT_POLICY_ON_FAILURE)
	return result
}

// perform follows instructions until one does not pass.
func (r *stepRun) perform(ctx context.Context, index uint32, text string, instructions []*corev1.Instruction) *corev1.StepResult {
	start := time.Now()
	ctx = r.forStep(ctx, index)
	result := &corev1.StepResult{Index: index, Text: text}
	begin, cancel := context.WithTimeout(ctx, callMargin)
	defer cancel()
	_, err := r.host.BeginStep(begin, &browserhostv1.BeginStepRequest{Session: r.session, Step: index, Text: text})

	var warnings []string
	var unjudged *corev1.Outcome
	for _, instruction := range instructions {
		if err != nil {
			break
		}
		result.Outcome, err = r.follow(ctx, flow.Bind(instruction, r.values))
		warnings = append(warnings, result.GetOutcome().GetWarnings()...)
		if r.needsJudgement && r.skipsJudgement {
			unjudged = result.GetOutcome()
		} else if !outcome.Passed(result.GetOutcome()) {
			break
		}
	}
	if unjudged != nil && outcome.Passed(result.GetOutcome()) {
		result.Outcome, r.needsJudgement = unjudged, true
	}
	switch verdict := result.GetOutcome().GetStatus(); {
	case err != nil:
		result.Outcome = fault(ctx, err)
	case verdict != corev1.Status_STATUS_PASS && verdict != corev1.Status_STATUS_FAIL && verdict != corev1.Status_STATUS_ERROR:
		result.Outcome = outcome.Error("The step got no verdict.")
	}
	result.Outcome.Warnings, result.Locators, result.Duration = warnings, r.locators, durationpb.New(time.Since(start))
	r.review(ctx, result)
	return result
}

// photograph adds the step's screenshot, if its policy and the evidence mode call for one.
func (r *stepRun) photograph(ctx context.Context, result *corev1.StepResult, policy corev1.ScreenshotPolicy) {
	passed := outcome.Passed(result.GetOutcome())
	wanted := r.keeps(passed)
	switch {
	case r.wantsScreenshot, policy == corev1.ScreenshotPolicy_SCREENSHOT_POLICY_ALWAYS:
		wanted = r.keeps(false)
	case policy == corev1.ScreenshotPolicy_SCREENSHOT_POLICY_ON_FAILURE:
		wanted = wanted && !passed
	case policy == corev1.ScreenshotPolicy_SCREENSHOT_POLICY_NEVER:
		wanted = false
	}
	if !wanted || ctx.Err() != nil {
		return
	}
	call, cancel := context.WithTimeout(r.forStep(ctx, result.GetIndex()), callMargin)
	defer cancel()
	shot, err := r.host.Screenshot(call, &browserhostv1.ScreenshotRequest{Session: r.session, Step: result.GetIndex()})
	switch {
	case err == nil:
		result.Screenshot = shot.GetKey()
	case r.wantsScreenshot && passed:
		result.Outcome = fault(ctx, err) // Taking it was the step.
	case ctx.Err() == nil:
		result.Outcome.Warnings = append(result.Outcome.Warnings, "There is no screenshot: "+status.Convert(err).Message())
	}
}

// redact has the host go over a result's texts. If it cannot, they are withheld.
func (a *attempt) redact(ctx context.Context, result *corev1.StepResult) {
	fields := []*string{&result.Text, &result.Outcome.Detail}
	for _, list := range [][]string{result.GetLocators(), result.GetOutcome().GetWarnings()} {
		for i := range list {
			fields = append(fields, &list[i])
		}
	}
	req := &browserhostv1.RedactRequest{Session: a.session}
	for _, field := range fields {
		req.Texts = append(req.Texts, *field)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callMargin)
	defer cancel()
	response, _ := a.host.Redact(ctx, req)
	for i, field := range fields {
		if *field = "(withheld: it could not be checked for passwords)"; i < len(response.GetTexts()) {
			*field = response.GetTexts()[i]
		}
	}
}
