package coordinator

import (
	"context"
	"maps"
	"slices"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	interpretationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/interpretation/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/httpstep"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/outcome"
)

// A stepRun gathers what one step's instructions report.
type stepRun struct {
	*attempt
	index uint32
	// owner and text are those of the step, the condition or the success criteria.
	owner    memory.Owner
	text     string
	locators []string
	choices  []*corev1.Choice
	// unmoved is the attempt's count of actions for as long as the page stands as it did before the step.
	unmoved uint32
	heals   []*corev1.Heal
	// These are as in StepResult.
	use            *corev1.ModelUse
	steps          []*corev1.StepResult
	readAs, madeUp []string
	findings       []*corev1.Finding
	pictures       []*corev1.Picture
	// repeats counts the targets that a model has named for the owner, by their words.
	repeats map[string]int
	// oneCheck is set if the step is one check, and planned if a model chose it toward a goal.
	oneCheck, planned bool
	hasGoal           bool
	// familiar and unfamiliar count the elements that were acted on, by whether they were remembered.
	familiar, unfamiliar int
	// wantsScreenshot is set by a screenshot instruction.
	wantsScreenshot bool
	// needsJudgement is set if the step ended on a check that rules cannot judge.
	needsJudgement bool
	// skipsJudgement lets the checks after such a one run, so that a false one still fails.
	skipsJudgement bool
	// soft lets the step go on after a false check; wentOn is set if nothing worse happened.
	soft, wentOn bool
	// deciding makes the checks a condition; decidedNo is set if one was false.
	deciding, decidedNo bool
	// next holds the steps that follow, and statusIsChecked is set while what
	// follows the current instruction checks a response's status.
	next            []*corev1.Step
	statusIsChecked bool
	// inner is set for a step inside a block.
	inner bool
}

var goHome = &corev1.Instruction{Kind: &corev1.Instruction_Navigate{Navigate: &corev1.Navigate{To: &corev1.Navigate_Move{Move: corev1.Move_MOVE_HOME}}}}

// runStep runs the flow's step of that index, or an inner step of it.
func (a *attempt) runStep(ctx context.Context, index uint32, step *corev1.Step, next []*corev1.Step, inner bool) *corev1.StepResult {
	if step.GetBlock() == nil {
		return a.attend(ctx, index, step, func() *corev1.StepResult { return a.runPlain(ctx, index, step, next, inner) })
	}
	result := a.runBlock(ctx, index, step, next)
	if !inner {
		(&stepRun{attempt: a}).photograph(ctx, result, step.GetScreenshot())
	}
	return result
}

func (a *attempt) runPlain(ctx context.Context, index uint32, step *corev1.Step, next []*corev1.Step, inner bool) *corev1.StepResult {
	run := &stepRun{attempt: a, soft: step.GetSoft(), next: next, inner: inner}
	reading := a.readings[step]
	instructions, problem := run.understand(a.forStep(ctx, index), step, reading, false)
	result := run.perform(ctx, index, step.GetText(), instructions)
	if len(instructions) == 0 {
		result.Outcome = a.notUnderstood(reading, problem)
	}
	result.Soft = run.wentOn && result.GetOutcome().GetStatus() == corev1.Status_STATUS_FAIL
	run.photograph(ctx, result, step.GetScreenshot())
	return result
}

// withHome starts the flow at its base URL, if it comes to need a page before it opens one.
func (a *attempt) withHome(instructions []*corev1.Instruction) []*corev1.Instruction {
	first := slices.IndexFunc(instructions, func(each *corev1.Instruction) bool {
		betweenRequests := each.GetPause() != nil && a.answer != nil
		return !flow.IsOffPage(each) && !betweenRequests
	})
	if a.opened || first < 0 {
		return instructions
	}
	if a.opened = true; flow.OpensPage(instructions[first]) {
		return instructions
	}
	return slices.Insert(slices.Clone(instructions), first, goHome)
}

// notUnderstood is the model's problem with a step or, if none was asked, that of the rules.
func (a *attempt) notUnderstood(reading *interpretationv1.Reading, problem *corev1.Outcome) *corev1.Outcome {
	if a.hopeless = problem == nil || problem.GetReason() == corev1.Reason_REASON_NOT_UNDERSTOOD; problem != nil {
		return problem
	}
	return outcome.Because(outcome.Advise(outcome.Error("%s", reading.GetProblem().GetDetail()), reading.GetProblem().GetAdvice()), corev1.Reason_REASON_NOT_UNDERSTOOD, "")
}

// checkCriteria runs the success criteria as a last check. Where they need
// judgement and there is no model, they are left unchecked, with a warning, unless the run is strict.
func (a *attempt) checkCriteria(ctx context.Context, reading *interpretationv1.Reading) *corev1.StepResult {
	run := &stepRun{attempt: a, skipsJudgement: true}
	index := uint32(len(a.flow.GetSteps()) + 1)
	instructions, problem := run.understand(a.forStep(ctx, index), nil, reading, true)
	result := run.perform(ctx, index, a.flow.GetSuccessCriteria(), instructions)
	if unread := len(instructions) == 0; problem != nil {
		result.Outcome = a.notUnderstood(reading, problem)
	} else if (unread || run.needsJudgement) && !a.mayAsk() {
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

// carryOut fills in an instruction's variables and follows it.
func (r *stepRun) carryOut(ctx context.Context, instruction *corev1.Instruction) (*corev1.Outcome, error) {
	if goal := instruction.GetGoal(); goal != "" {
		return r.reach(ctx, goal)
	}
	// What a branch reads into a variable has a value only once the branch is taken.
	values := r.values
	for inner := range grammar.All(slices.Concat(instruction.GetConditional().GetThen(), instruction.GetConditional().GetOtherwise())) {
		if name := flow.Defined(inner); name != "" {
			values = maps.Clone(values)
			values[name] = "…"
		}
	}
	if err := flow.CheckValues(instruction, values); err != nil {
		return outcome.Error("The step could not run: %v.", err), nil
	}
	bound := flow.Bind(instruction, r.values)
	if conditional := bound.GetConditional(); conditional != nil {
		conditional.Then, conditional.Otherwise = instruction.GetConditional().GetThen(), instruction.GetConditional().GetOtherwise()
	}
	if verdict, err := r.watchSelectors(ctx, bound); verdict != nil || err != nil {
		return verdict, err
	}
	if !r.deciding || bound.GetCheck() == nil {
		return r.follow(ctx, bound)
	}
	// The browser sees a condition first, since it may be about a dialog or a request.
	condition := &corev1.Conditional{Condition: []*corev1.Check{bound.GetCheck()}}
	if verdict, err := r.browse(ctx, &corev1.Instruction{Kind: &corev1.Instruction_Conditional{Conditional: condition}}); verdict != nil || err != nil {
		return verdict, err
	}
	return r.decide(ctx, condition.GetCondition())
}

// perform follows instructions until one does not pass.
func (r *stepRun) perform(ctx context.Context, index uint32, text string, instructions []*corev1.Instruction) *corev1.StepResult {
	start := r.now()
	ctx, r.index, r.oneCheck = r.forStep(ctx, index), index, len(instructions) == 1 && instructions[0].GetCheck() != nil
	result := &corev1.StepResult{Index: index, Text: text}
	r.unmoved = r.actions
	begin, cancel := context.WithTimeout(ctx, callMargin)
	defer cancel()
	_, err := r.host.BeginStep(begin, &browserhostv1.BeginStepRequest{Session: r.session, Step: index, Text: text})

	var warnings []string
	var unjudged *corev1.Outcome
	var falseChecks troubles
	var confidences []float32
	instructions = r.withHome(instructions)
	for i := 0; i < len(instructions) && err == nil; i++ {
		instruction := instructions[i]
		r.statusIsChecked = instruction.GetRequest() != nil && r.checksStatus(instructions[i+1:], r.next)
		result.Outcome, err = r.carryOut(ctx, instruction)
		if err == nil && r.leavesChoice(instruction.GetInteract(), result.GetOutcome()) {
			instructions = slices.Concat(instructions[:i+1], r.asGoal())
			continue
		}
		warnings = append(warnings, result.GetOutcome().GetWarnings()...)
		if confidence := result.GetOutcome().GetConfidence(); confidence > 0 {
			confidences = append(confidences, confidence)
		}
		if (instruction.GetRequest() != nil || instruction.GetResponse() != nil) && !outcome.Passed(result.GetOutcome()) && r.answer != nil && r.keeps(false) && !r.deciding {
			result.Response = httpstep.Excerpt(r.answer)
		}
		isFalse := err == nil && grammar.IsCheck(instruction) && result.GetOutcome().GetStatus() == corev1.Status_STATUS_FAIL
		if isFalse && r.deciding {
			// That is an answer, not a failure, and must not hide one that review finds.
			result.Outcome, r.decidedNo = outcome.Pass("%s", result.GetOutcome().GetDetail()), true
			break
		}
		if r.needsJudgement && r.skipsJudgement {
			unjudged = result.GetOutcome()
		} else if isFalse && r.soft {
			falseChecks.add("", result.GetOutcome())
			result.Outcome = outcome.Pass("")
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
	if len(confidences) > 0 && outcome.Passed(result.GetOutcome()) {
		result.Outcome.Confidence = slices.Min(confidences) // A pass is as sure as its weakest check.
	}
	if len(falseChecks) > 0 {
		if r.wentOn = outcome.Passed(result.GetOutcome()); !r.wentOn {
			falseChecks.add("", result.GetOutcome())
		}
		result.Outcome = falseChecks.verdict()
	}
	result.Outcome.Warnings, result.Locators, result.Duration = warnings, r.locators, durationpb.New(r.now().Sub(start))
	result.Heals, result.Remembered = r.heals, r.familiar > 0 && r.unfamiliar == 0
	result.ModelUse, result.Steps, result.ReadAs, result.MadeUp, result.Findings, result.Pictures = r.use, r.steps, r.readAs, r.madeUp, r.findings, r.pictures
	result.Goal, result.Choices = r.hasGoal, r.choices
	r.review(ctx, result)
	return result
}

// photograph adds the step's screenshot, if its policy and the evidence mode call for one.
func (r *stepRun) photograph(ctx context.Context, result *corev1.StepResult, policy corev1.ScreenshotPolicy) {
	passed := outcome.Passed(result.GetOutcome())
	// A block has a screenshot of its own, which shows any failure that ends it.
	wanted := r.keeps(passed) && (!r.inner || result.GetSoft())
	switch {
	case r.wantsScreenshot, policy == corev1.ScreenshotPolicy_SCREENSHOT_POLICY_ALWAYS:
		wanted = r.keeps(false)
	case policy == corev1.ScreenshotPolicy_SCREENSHOT_POLICY_ON_FAILURE:
		wanted = wanted && !passed
	case policy == corev1.ScreenshotPolicy_SCREENSHOT_POLICY_NEVER:
		wanted = false
	}
	if !wanted || !r.opened || ctx.Err() != nil {
		return
	}
	number := result.GetIndex()
	if r.inner {
		// These are numbered on from the success criteria, or the after steps.
		r.innerShots++
		if number = uint32(len(r.flow.GetSteps())) + 1 + r.innerShots; len(r.flow.GetAfter()) > 0 {
			number = flow.AfterIndex(r.flow) + r.innerShots
		}
	}
	call, cancel := context.WithTimeout(r.forStep(ctx, result.GetIndex()), callMargin)
	defer cancel()
	shot, err := r.host.Screenshot(call, &browserhostv1.ScreenshotRequest{Session: r.session, Step: number})
	switch {
	case err == nil:
		result.Screenshot, result.ScreenshotSize = shot.GetKey(), shot.GetSize()
	case r.wantsScreenshot && passed:
		result.Outcome = fault(ctx, err) // Taking it was the step.
	case ctx.Err() == nil:
		result.Outcome.Warnings = append(result.Outcome.Warnings, "There is no screenshot: "+status.Convert(err).Message())
	}
}
