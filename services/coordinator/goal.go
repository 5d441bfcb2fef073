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
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	interpretationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/interpretation/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/grammar"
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
}

func (r *stepRun) reach(ctx context.Context, goal string) (verdict *corev1.Outcome, err error) {
	if err := flow.CheckKnown(goal, r.values); err != nil {
		return outcome.Error("The step could not run: %v.", err), nil
	}
	r.goals++
	start, err := r.look(ctx)
	if err != nil {
		return nil, err
	}
	g := &goalRun{stepRun: r, goal: goal, hosts: r.ownHosts(goal, cmp.Or(start.GetUrl(), r.browser.standing.GetUrl()))}
	defer func() {
		if verdict != nil {
			verdict.Warnings = slices.Compact(append(g.warnings, verdict.GetWarnings()...))
		}
	}()
	key, written := r.owner.Nth(memory.Goal, r.goals, r.flow), r.writtenProhibitions()
	if known := r.lesson(key); known != nil && known.GetGiven() == lesson.Given(goal, known.GetSteps(), r.values, written) {
		return g.replay(ctx, known.GetSteps())
	} else if !r.mayAsk() {
		r.hopeless = true
		return outcome.Advise(outcome.Error("The step is a goal, and no way to it is remembered for these values: that needs a model."), "give a --model"), nil
	}
	g.before[0] = start
	judged, err := g.pursue(ctx)
	if outcome.Passed(judged.GetOutcome()) && len(g.taken) > 0 {
		steps := slices.Concat(g.taken, g.ending(ctx, judged.GetProof()))
		r.teach(key, steps, lesson.Given(goal, steps, r.values, written))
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
	req := &interpretationv1.PlanRequest{Session: g.session, Goal: g.goal, Variables: g.offered(), Prohibitions: prohibitions, Hosts: g.hosts, Timeout: durationpb.New(g.timeout)}
	limit, setbacks, doubted := cmp.Or(g.options.GetModels().GetGoalTurns(), model.DefaultGoalTurns), 0, -1
	for range limit {
		plan, err := g.plan(ctx, req)
		if g.warnings = append(g.warnings, plan.GetWarnings()...); err != nil || plan.GetStop() != nil {
			return end(plan.GetStop(), err)
		}
		turn := plan.GetTurn()
		setback := outcome.Error("The model kept to a step that is not allowed: %s, where %s.", outcome.Quote(turn.GetStep()), turn.GetProblem())
		switch {
		case plan.GetReached():
			judged, err := g.judgeGoal(ctx, prohibitions)
			if judged.GetOutcome().GetStatus() != corev1.Status_STATUS_FAIL || doubted >= 0 && len(g.taken) > 0 {
				return judged, err
			} else if doubted >= 0 {
				return end(outcome.Error("The model took no step toward the goal. %s", judged.GetOutcome().GetDetail()), nil)
			}
			doubted, turn = len(g.taken), &interpretationv1.Turn{Step: "done", Problem: judged.GetOutcome().GetDetail()}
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
	req := &verificationv1.JudgeRequest{Goal: true, Condition: flow.Expand(g.goal, g.offered()), Timeout: durationpb.New(g.timeout), Taken: g.taken[max(0, len(g.taken)-most):]}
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
	before := match.Index(&corev1.Page{})
	if stirs(line) {
		var err error
		if before, err = g.look(ctx); err != nil {
			return fault(ctx, err)
		}
	}
	verdict := g.take(ctx, line, chosen, true)
	if outcome.Passed(verdict) {
		g.taken = append(g.taken, line)
		// Behind a native dialog, the page is as it was before that opened.
		if len(before.GetNodes()) > 0 {
			g.before[1] = before
		}
	} else if mayGoOn && isSetback(verdict) {
		g.steps, g.repeats, g.trail.failed, g.trail.found = g.steps[:len(g.steps)-1], repeats, trail.failed, trail.found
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
	// Something follows, so a dialog that the step opens is left for that to answer.
	inner := &stepRun{attempt: g.attempt, owner: g.owner, text: line, inner: true, planned: true, next: []*corev1.Step{{}}}
	result := inner.perform(ctx, g.index, line, instructions)
	if typed := in.GetGesture().GetFill(); typed != "" && !lesson.Says(g.goal, typed) && !slices.ContainsFunc(flow.Variables(typed), func(name string) bool { return !flow.IsGenerated(name) }) {
		g.madeUp = append(g.madeUp, fmt.Sprintf("%s: %s", cmp.Or(in.GetTarget().GetName(), in.GetTarget().GetWords()), flow.Expand(typed, g.values)))
	}
	if host := hostOf(g.browser.standing.GetUrl()); outcome.Passed(result.GetOutcome()) && host != "" && !slices.Contains(g.hosts, host) {
		result.Outcome = outcome.Advise(outcome.Error("That led to %s, and a goal stays on the application's hosts.", host), "write the steps that go there, or name its address in the goal")
	}
	g.steps, g.use = append(g.steps, result), model.Add(g.use, result.GetModelUse())
	g.warnings = append(g.warnings, result.GetOutcome().GetWarnings()...)
	var told troubles
	if outcome.Passed(result.GetOutcome()) {
		return outcome.Pass("")
	}
	told.add(line, result.GetOutcome())
	return told.verdict()
}

// replay takes the steps as if they had been written. If one fails, no model is asked for a way round: that could be round a bug.
func (g *goalRun) replay(ctx context.Context, lines []string) (*corev1.Outcome, error) {
	for _, line := range lines {
		if line == lesson.Judge+g.goal && !g.mayAsk() {
			return outcome.Advise(outcome.Error("The goal's steps ran, but no text or address shows that it is reached: judging that needs a model."), "give a --model, or write the goal's steps and a check"), nil
		} else if line == lesson.Judge+g.goal {
			judged, err := g.judgeGoal(ctx, g.writtenProhibitions())
			return judged.GetOutcome(), err
		}
		if verdict := g.take(ctx, line, nil, false); !outcome.Passed(verdict) {
			verdict.Advice = cmp.Or(when(verdict.GetStatus() == corev1.Status_STATUS_FAIL, relearnAdvice), verdict.GetAdvice())
			return verdict, nil
		}
		g.taken = append(g.taken, line)
	}
	g.familiar++
	return outcome.Pass("The steps of an earlier run were taken again."), nil
}

// stirs is true for a step whose effect is yet to be seen. What is typed or chosen is read back.
func stirs(line string) bool {
	return !slices.ContainsFunc([]string{"Type ", "Clear ", "Select ", "Tick ", "Untick "}, func(verb string) bool { return strings.HasPrefix(line, verb) })
}

// ending returns the check that will tell, in later runs, that the goal is reached: one that its last click or key made true.
func (g *goalRun) ending(ctx context.Context, proof string) []string {
	line, claims := lesson.Ending(proof, g.values), grammar.HasClaim(g.goal)
	wasShown := func(page *match.Page) bool {
		return page != nil && page.Compare(page.Whole(), corev1.Operator_OPERATOR_CONTAINS, g.checkOf(line).GetText().GetText())
	}
	switch {
	case !claims && line != "" && !slices.ContainsFunc(g.before[:], wasShown) && g.holdsNow(ctx, line):
		return []string{line}
	case claims || slices.ContainsFunc(g.taken, stirs):
		return []string{lesson.Judge + g.goal}
	}
	return nil
}

func (a *attempt) look(ctx context.Context) (*match.Page, error) {
	ctx, cancel := context.WithTimeout(ctx, callMargin)
	defer cancel()
	if a.browser.standing.GetDialog() != nil {
		return match.Index(&corev1.Page{}), nil // Looking would dismiss it.
	}
	seen, err := a.host.Observe(ctx, &browserhostv1.ObserveRequest{Session: a.session})
	return match.Index(seen.GetPage()), err
}
