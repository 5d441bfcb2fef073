package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	interpretationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/interpretation/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/lesson"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/outcome"
)

// mostSetbacks is how many of a goal's steps may fail or be refused before it ends.
const mostSetbacks = 3

// A goalRun is one goal, pursued by a model or replayed from memory.
type goalRun struct {
	*stepRun
	// goal has its variables unfilled.
	goal  string
	hosts []string
	// taken holds the steps that worked.
	taken []string
	// before holds the page at the start, and as it was before the last click or key.
	before   [2]*match.Page
	warnings []string
	// obstacles holds, by step, why a control could not be used, until it has been.
	obstacles map[string]*corev1.Outcome
}

func (r *stepRun) reach(ctx context.Context, goal string) (verdict *corev1.Outcome, err error) {
	if err := flow.CheckKnown(goal, r.values); err != nil {
		return outcome.Error("The step could not run: %v.", err), nil
	}
	r.hasGoal = true
	r.lessons.goals[r.owner]++
	start, err := r.look(ctx)
	if err != nil {
		return nil, err
	}
	g := &goalRun{stepRun: r, goal: goal, obstacles: map[string]*corev1.Outcome{}, before: [2]*match.Page{start, start}, hosts: r.ownHosts(goal, cmp.Or(start.GetUrl(), r.browser.standing.GetUrl()))}
	defer func() {
		if verdict != nil {
			verdict.Warnings = slices.Compact(append(g.warnings, verdict.GetWarnings()...))
		}
	}()
	key, written := r.owner.Nth(memory.Goal, r.lessons.goals[r.owner], r.flow), r.writtenProhibitions()
	if known := r.lesson(key); known != nil && known.GetGiven() == lesson.Given(goal, known.GetSteps(), r.values, written) {
		return g.replay(ctx, known.GetSteps())
	} else if !r.mayAsk() {
		r.hopeless = true
		return outcome.Advise(outcome.Error("The step is a goal, and no way to it is remembered for these values: that needs a model."), "give a --model"), nil
	}
	judged, err := g.pursue(ctx)
	if outcome.Passed(judged.GetOutcome()) && len(g.taken) > 0 {
		steps := slices.Concat(g.taken, g.ending(ctx, judged.GetProof()))
		r.teach(key, r.text, steps, lesson.Given(goal, steps, r.values, written))
	}
	return judged.GetOutcome(), err
}

// pursue is the loop of look and act. The model that plans does not get to say that it has succeeded.
func (g *goalRun) pursue(ctx context.Context) (*verificationv1.JudgeResponse, error) {
	end := func(verdict *corev1.Outcome, err error) (*verificationv1.JudgeResponse, error) {
		return &verificationv1.JudgeResponse{Outcome: verdict}, err
	}
	prohibitions, problem := g.prohibitions(ctx)
	if problem != nil {
		return end(problem, nil)
	}
	req := &interpretationv1.PlanRequest{Session: g.session, Goal: g.goal, Variables: g.offered(g.goal), Prohibitions: prohibitions, Hosts: g.hosts, Timeout: durationpb.New(g.timeout)}
	req.TrustedHosts = g.options.GetEnvironment().GetTrustedHosts()
	limit, setbacks := cmp.Or(g.options.GetModels().GetGoalTurns(), model.DefaultGoalTurns), 0
	// doubt is the verdict on a "done" that came too early, after that many steps.
	var doubt *corev1.Outcome
	doubted := 0
	for range limit {
		plan, err := g.plan(ctx, req)
		if g.warnings = append(g.warnings, plan.GetWarnings()...); err != nil || plan.GetStop() != nil {
			return end(plan.GetStop(), err)
		}
		turn := plan.GetTurn()
		setback := outcome.Error("The model kept to a step that is not allowed: %s, where %s.", outcome.Quote(turn.GetStep()), turn.GetProblem())
		switch {
		case plan.GetReached() && len(g.obstacles) > 0:
			// To have got there another way does not mend the way that was meant.
			return end(g.obstacles[slices.Min(slices.Collect(maps.Keys(g.obstacles)))], nil)
		case plan.GetReached() && doubt != nil && len(g.taken) == 0:
			return end(outcome.Error("The model took no step toward the goal. %s", doubt.GetDetail()), nil)
		case plan.GetReached() && doubt != nil && len(g.taken) == doubted:
			return end(doubt, nil)
		case plan.GetReached():
			judged, err := g.judgeGoal(ctx, prohibitions)
			if judged.GetOutcome().GetStatus() != corev1.Status_STATUS_FAIL || doubt != nil {
				return judged, err
			}
			doubt, doubted, turn = judged.GetOutcome(), len(g.taken), &interpretationv1.Turn{Step: "done", Problem: judged.GetOutcome().GetDetail()}
		case turn.GetProblem() != "":
			g.warnings = append(g.warnings, fmt.Sprintf("The model was kept from %s: %s.", outcome.Quote(turn.GetStep()), turn.GetProblem()))
		default:
			if setback = g.try(ctx, turn.GetStep(), plan.GetChosen(), setbacks < mostSetbacks); !outcome.Passed(setback) && !isSetback(setback) {
				return end(setback, nil)
			} else if !outcome.Passed(setback) {
				turn.Problem = setback.GetDetail()
			}
		}
		if turn.GetProblem() != "" && !plan.GetReached() {
			if setbacks++; setbacks > mostSetbacks {
				return end(setback, nil)
			}
		}
		req.Turns = append(req.Turns, turn)
	}
	return end(outcome.Advise(outcome.Error("The goal was not reached in %d turns.", limit), "split it into smaller goals, or raise --goal-turns"), nil)
}

// plan lets the model see a native dialog, which looking would otherwise dismiss.
func (g *goalRun) plan(ctx context.Context, req *interpretationv1.PlanRequest) (*interpretationv1.PlanResponse, error) {
	if g.browser.standing.GetDialog() != nil {
		if _, err := g.holdDialogs(ctx, true); err != nil {
			return nil, err
		}
	}
	return consult(ctx, g.attempt, &g.use, g.timeout, func(ctx context.Context, grant *corev1.ModelGrant) (*interpretationv1.PlanResponse, error) {
		req.Grant = grant
		return g.interpretation.Plan(ctx, req)
	})
}

func (g *goalRun) judgeGoal(ctx context.Context, prohibitions []string) (*verificationv1.JudgeResponse, error) {
	const most = 30
	req := &verificationv1.JudgeRequest{Goal: true, Condition: flow.Expand(g.goal, g.offered(g.goal)), Timeout: durationpb.New(g.timeout), Taken: g.taken[max(0, len(g.taken)-most):]}
	if len(prohibitions) > 0 {
		req.Step = "A goal that had to stop short of this: " + strings.Join(prohibitions, "; ")
	}
	return g.judge(ctx, req)
}

// isSetback is true for what a person would try another way round, such as a banner over a button.
func isSetback(verdict *corev1.Outcome) bool {
	return slices.Contains([]corev1.Reason{
		corev1.Reason_REASON_ABSENT, corev1.Reason_REASON_HIDDEN, corev1.Reason_REASON_COVERED, corev1.Reason_REASON_DISABLED,
		corev1.Reason_REASON_AMBIGUOUS, corev1.Reason_REASON_UNRECOGNISED,
	}, verdict.GetReason())
}

// try takes a step. If that is a setback and another way may be tried, it leaves only a warning.
func (g *goalRun) try(ctx context.Context, line string, chosen *corev1.Sighting, mayGoOn bool) *corev1.Outcome {
	trail, repeats := g.trail, maps.Clone(g.repeats)
	verdict := g.take(ctx, line, chosen, true)
	if delete(g.obstacles, line); outcome.Passed(verdict) {
		return verdict
	} else if mayGoOn && isSetback(verdict) {
		g.steps, g.repeats, g.trail.failed, g.trail.found = g.steps[:len(g.steps)-1], repeats, trail.failed, trail.found
		if reason := verdict.GetReason(); reason == corev1.Reason_REASON_DISABLED || reason == corev1.Reason_REASON_COVERED {
			g.obstacles[line] = verdict
		}
		g.warnings = append(g.warnings, "A step toward the goal did not work. "+verdict.GetDetail())
	}
	return verdict
}

// take runs one step inside the goal. fresh is set if a model has just chosen it, so that nothing remembered applies.
func (g *goalRun) take(ctx context.Context, line string, chosen *corev1.Sighting, fresh bool) *corev1.Outcome {
	instructions := g.adopt(line, []string{line})
	if instructions == nil {
		return outcome.Advise(outcome.Error("What is remembered of the goal cannot be read: %s", outcome.Quote(line)), "run with a model and --relearn")
	}
	in := instructions[0].GetInteract()
	if fresh {
		s := g.slotOf(in)
		s.known, s.seen = nil, nil
		g.settle(s, chosen)
	}
	before, err := g.before[1], error(nil)
	if stirs(line) {
		if before, err = g.look(ctx); err != nil {
			return fault(ctx, err)
		}
	}
	// Something follows, so a dialog that the step opens is left for that to answer.
	inner := &stepRun{attempt: g.attempt, owner: g.owner, text: line, inner: true, planned: true, next: []*corev1.Step{{}}}
	result := inner.perform(ctx, g.index, line, instructions)
	if typed := in.GetGesture().GetFill(); typed != "" && !lesson.Says(g.goal, typed) && !slices.ContainsFunc(flow.Variables(typed), func(name string) bool { return !flow.IsGenerated(name) }) {
		g.madeUp = append(g.madeUp, fmt.Sprintf("%s: %s", cmp.Or(in.GetTarget().GetName(), in.GetTarget().GetWords()), flow.Expand(typed, g.values)))
	}
	if typed := in.GetGesture().GetFill(); fresh && typed != "" && lesson.Says(g.goal, typed) && len(flow.Variables(typed)) == 0 {
		hidden := line
		if _ = g.rewrite(ctx, func(visit func(string) string) { hidden = visit(line) }); hidden != line { // If that cannot be told, it is assumed.
			g.warnings = append(g.warnings, "The goal spells out a password, which the model has now seen. Pass it with --secret.")
		}
	}
	if host := hostOf(g.browser.standing.GetUrl()); outcome.Passed(result.GetOutcome()) && host != "" && !slices.Contains(g.hosts, host) && !g.trusts(g.browser.standing.GetUrl()) {
		result.Outcome = outcome.Advise(outcome.Error("That led to %s, and a goal stays on the application's hosts.", host), "write the steps that go there, or name its address in the goal")
	}
	g.steps, g.use = append(g.steps, result), model.Add(g.use, result.GetModelUse())
	g.warnings = append(g.warnings, result.GetOutcome().GetWarnings()...)
	var told troubles
	if outcome.Passed(result.GetOutcome()) {
		// Behind a native dialog, the page is as it was before that opened.
		if g.taken = append(g.taken, line); len(before.GetNodes()) > 0 {
			g.before[1] = before
		}
		return outcome.Pass("")
	}
	told.add(line, result.GetOutcome())
	return told.verdict()
}
