package coordinator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/outcome"
)

// A blockRun gathers the results of a group, a branch or a loop.
type blockRun struct {
	*attempt
	result   *corev1.StepResult
	warnings []string
	troubles troubles
	// ended is set once something has happened that ends the flow.
	ended bool
}

// runBlock runs a block that is, or is inside, the flow's step of that index.
func (a *attempt) runBlock(ctx context.Context, index uint32, step *corev1.Step, next []*corev1.Step) *corev1.StepResult {
	start := a.now()
	b := &blockRun{attempt: a, result: &corev1.StepResult{Index: index, Text: flow.Title(step)}}
	var seen string
	switch block := step.GetBlock().(type) {
	case *corev1.Step_Group:
		b.group(ctx, block.Group, next)
	case *corev1.Step_Branch:
		seen = b.branch(ctx, block.Branch, next)
	case *corev1.Step_Loop:
		seen = b.loop(ctx, block.Loop)
	}
	if b.result.Outcome = b.troubles.verdict(); b.result.GetOutcome() == nil {
		b.result.Outcome = outcome.Pass("%s", seen)
	}
	b.result.Soft = len(b.troubles) > 0 && !b.ended
	b.result.Outcome.Warnings, b.result.Duration = b.warnings, durationpb.New(a.now().Sub(start))
	return b.result
}

// steps runs some of the block's steps; where says which turn they are in, if any.
func (b *blockRun) steps(ctx context.Context, steps, next []*corev1.Step, where string) {
	for i, step := range steps {
		if b.ended {
			return
		}
		result := b.runStep(ctx, b.result.GetIndex(), step, slices.Concat(steps[i+1:], next), true)
		b.result.Steps, b.result.ModelUse = append(b.result.Steps, result), model.Add(b.result.GetModelUse(), result.GetModelUse())
		b.note(result.GetOutcome().GetWarnings())
		if !outcome.Passed(result.GetOutcome()) {
			b.troubles.add(where+result.GetText(), result.GetOutcome())
			b.ended = !result.GetSoft()
		}
	}
}

func (b *blockRun) note(warnings []string) {
	for _, warning := range warnings {
		if !slices.Contains(b.warnings, warning) {
			b.warnings = append(b.warnings, warning)
		}
	}
}

func (b *blockRun) end(verdict *corev1.Outcome) {
	b.troubles.add("", verdict)
	b.ended = true
}

func (b *blockRun) group(ctx context.Context, group *corev1.StepGroup, next []*corev1.Step) {
	inner := map[string]string{}
	for _, argument := range group.GetArguments() {
		value, err := flow.Evaluate(argument, b.values)
		if err == nil {
			err = flow.CheckKnown(argument.GetValue(), b.values)
		}
		if err != nil {
			b.end(outcome.Error("The group could not start: %v.", err))
			return
		}
		inner[argument.GetName()] = value
	}
	for name, value := range inner {
		if outer, had := b.values[name]; had {
			defer func() { b.values[name] = outer }()
		} else {
			defer delete(b.values, name)
		}
		b.values[name] = value
	}
	if b.tidying != nil {
		b.tidyAll(ctx, group.GetSteps(), next)
	} else {
		b.steps(ctx, group.GetSteps(), next, "")
	}
}

func (b *blockRun) branch(ctx context.Context, branch *corev1.StepBranch, next []*corev1.Step) string {
	holds, seen := b.judge(ctx, branch.GetCondition())
	if holds {
		b.steps(ctx, branch.GetThen(), next, "")
		return "The condition held. " + seen
	}
	b.steps(ctx, branch.GetOtherwise(), next, "")
	return "The condition did not hold. " + seen
}

func (b *blockRun) loop(ctx context.Context, loop *corev1.StepLoop) string {
	until, seen := loop.GetUntil(), ""
	var next []*corev1.Step
	if until != nil {
		next = []*corev1.Step{until}
	}
	for turn := uint32(1); turn <= loop.GetTimes() && !b.ended; turn++ {
		b.result.Steps = slices.DeleteFunc(b.result.Steps, unremarkable)
		if b.steps(ctx, loop.GetSteps(), next, fmt.Sprintf("Turn %d: ", turn)); until != nil && !b.ended {
			var holds bool
			if holds, seen = b.judge(ctx, until); holds {
				return fmt.Sprintf("It ran %s. %s", flow.Times(turn), seen)
			}
		}
	}
	if until != nil && !b.ended {
		b.end(outcome.Fail("It ran %s, and the condition still did not hold. %s", flow.Times(loop.GetTimes()), seen))
	}
	return fmt.Sprintf("It ran %s.", flow.Times(loop.GetTimes()))
}

func unremarkable(result *corev1.StepResult) bool {
	return outcome.Passed(result.GetOutcome()) && result.GetScreenshot() == "" && result.GetFindings() == nil &&
		!slices.ContainsFunc(result.GetSteps(), func(inner *corev1.StepResult) bool { return !unremarkable(inner) })
}

// judge decides a condition. One that cannot be decided ends the flow, so
// neither way is ever taken on a guess.
func (b *blockRun) judge(ctx context.Context, condition *corev1.Step) (holds bool, seen string) {
	reading := b.readings[condition]
	run := &stepRun{attempt: b.attempt, deciding: true}
	defer func() { b.result.ModelUse = model.Add(b.result.GetModelUse(), run.use) }()
	instructions, problem := run.understand(ctx, condition, reading, true)
	if len(instructions) == 0 {
		b.end(b.notUnderstood(reading, problem))
		return false, ""
	}
	verdict := run.perform(ctx, b.result.GetIndex(), b.result.GetText(), instructions).GetOutcome()
	b.note(verdict.GetWarnings())
	if !outcome.Passed(verdict) {
		b.end(verdict)
	}
	return outcome.Passed(verdict) && !run.decidedNo, strings.TrimSpace(verdict.GetDetail())
}
