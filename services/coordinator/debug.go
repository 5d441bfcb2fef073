package coordinator

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/outcome"
)

// debug is how a person has steered an attempt so far.
type debug struct {
	pauses uint32
	// reached is the number of the last step to have begun.
	reached uint32
	// stepping asks for a pause before the next step, and stopped for no more.
	stepping, stopped, trying bool
	// meddledAt is the step at which one that acts was first tried; 0 for none.
	meddledAt uint32
	// earlier holds the steps that a tried one may refer to, and last is the one that was last run or paused at.
	earlier []*corev1.Step
	last    *corev1.Step
}

// A pause is an attempt's wait for orders.
type pause struct {
	*coordinatorv1.Pause
	orders chan order
	over   chan struct{}
}

type order struct {
	*coordinatorv1.SteerRequest
	answer chan<- answer
}

type answer struct {
	*coordinatorv1.SteerResponse
	err error
}

func (s *server) pauseOf(id string) *pause {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.paused[id]
}

func (s *server) setPause(id string, p *pause) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.paused[id] = p; p == nil {
		delete(s.paused, id)
	}
}

func (p *pause) shown() *coordinatorv1.Pause {
	if p == nil {
		return nil
	}
	return p.Pause
}

var errNotPaused = status.Error(codes.FailedPrecondition, "the execution is not at that pause")

func (s *server) Steer(ctx context.Context, req *coordinatorv1.SteerRequest) (*coordinatorv1.SteerResponse, error) {
	p, answers := s.pauseOf(req.GetExecutionId()), make(chan answer, 1)
	if p == nil || p.GetNumber() != req.GetPause() {
		return nil, errNotPaused
	}
	select {
	case p.orders <- order{req, answers}:
	case <-p.over:
		return nil, errNotPaused
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case got := <-answers:
		return got.SteerResponse, got.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// attend runs a plain step, and pauses around it as the options ask. Its first failure stands, whatever is done about it.
func (a *attempt) attend(ctx context.Context, index uint32, step *corev1.Step, run func() *corev1.StepResult) *corev1.StepResult {
	asked, d := a.options.GetDebugging(), &a.debug
	if asked == nil || d.trying || d.stopped {
		return run()
	}
	result := &corev1.StepResult{Index: index, Text: step.GetText()}
	var failure *corev1.StepResult
	pauses := d.stepping || d.reached != index && slices.Contains(asked.GetSteps(), index)
	for d.reached = index; ; pauses = true {
		if pauses {
			if resume := a.pause(ctx, step, result); resume != coordinatorv1.Resume_RESUME_RUN {
				result.Outcome = cmp.Or(result.GetOutcome(), outcome.Because(outcome.Error("The step did not run: it was passed over at the prompt."), corev1.Reason_REASON_STEERED, ""))
				failure = cmp.Or(failure, result)
				failure.Soft = resume == coordinatorv1.Resume_RESUME_SKIP
				return failure
			}
		}
		if result = run(); outcome.Passed(result.GetOutcome()) {
			if failure != nil {
				failure.Soft = true
			}
			return cmp.Or(failure, result)
		}
		if failure = cmp.Or(failure, result); !asked.GetOnFailure() || a.live.Err() != nil {
			return failure
		}
	}
}

// leaveToPerson comes after the last step. A flow that was helped along has not passed.
func (a *attempt) leaveToPerson(ctx context.Context) {
	if len(a.troubles) == 0 && a.debug.meddledAt > 0 {
		verdict := outcome.Error("The steps passed, but so did others that were tried at the prompt.")
		a.end(a.debug.meddledAt, outcome.Advise(outcome.Because(verdict, corev1.Reason_REASON_STEERED, ""), "run the flow again for its own verdict"))
	}
	if len(a.troubles) == 0 && a.options.GetDebugging().GetAtEnd() {
		if a.pause(ctx, nil, nil) == coordinatorv1.Resume_RESUME_STOP {
			a.end(uint32(len(a.flow.GetSteps())), outcome.Because(outcome.Error("It was stopped at the prompt."), corev1.Reason_REASON_STEERED, ""))
		}
	}
}

// pause carries out orders until one resumes. step is nil after the last.
func (a *attempt) pause(ctx context.Context, step *corev1.Step, shown *corev1.StepResult) coordinatorv1.Resume {
	d, id := &a.debug, a.claim.Request.GetExecutionId()
	plain, _ := flow.Wording(a.flow)
	at := slices.Index(plain, step)
	if at < 0 {
		at = len(plain)
	}
	d.pauses++
	d.earlier, d.last = slices.Clone(plain[:at]), step
	p := &pause{&coordinatorv1.Pause{Number: d.pauses, Step: proto.CloneOf(shown), Position: uint32(at)}, make(chan order), make(chan struct{})}
	if p.GetStep().GetOutcome() != nil {
		a.redact(ctx, p.GetStep())
	}
	a.setPause(id, p)
	defer close(p.over)
	defer a.setPause(id, nil)
	// If it is not recorded, the client learns of it by asking.
	_ = a.record(ctx, &coordinatorv1.Event{Attempt: a.result.GetNumber(), Kind: &coordinatorv1.Event_Paused{Paused: p.Pause}})
	for {
		select {
		case <-a.live.Done():
			d.stopped = true
			return coordinatorv1.Resume_RESUME_STOP
		case o := <-p.orders:
			if resume := o.GetResume(); resume != coordinatorv1.Resume_RESUME_UNSPECIFIED {
				d.stepping, d.stopped = o.GetSingleStep(), resume == coordinatorv1.Resume_RESUME_STOP
				a.setPause(id, nil)
				o.answer <- answer{SteerResponse: &coordinatorv1.SteerResponse{}}
				return resume
			}
			response, err := a.obey(ctx, o.SteerRequest, step)
			o.answer <- answer{response, err}
		}
	}
}

func (a *attempt) obey(ctx context.Context, req *coordinatorv1.SteerRequest, paused *corev1.Step) (*coordinatorv1.SteerResponse, error) {
	step := req.GetTry()
	if text := req.GetExplain(); text != "" {
		step = &corev1.Step{Text: text}
	}
	if step != nil {
		if err := a.takeIn(ctx, step); err != nil {
			return nil, err
		}
	}
	if req.GetTry() == nil {
		return a.rank(ctx, cmp.Or(step, a.debug.last), req.GetSurvey())
	}
	d, trail := &a.debug, a.trail
	d.trying, d.last = true, step
	result := a.runStep(ctx, d.reached, step, []*corev1.Step{step}, true)
	d.trying, a.trail.failed, a.trail.found = false, trail.failed, trail.found
	a.redact(ctx, result)
	for each := range flow.All([]*corev1.Step{step}) {
		if outcome.Passed(result.GetOutcome()) && each.GetBlock() == nil {
			d.earlier = append(d.earlier, each)
		}
		for instruction := range grammar.All(a.readings[each].GetInstructions()) {
			if paused != nil && !grammar.IsCheck(instruction) && instruction.GetScreenshot() == nil {
				d.meddledAt = cmp.Or(d.meddledAt, max(1, d.reached))
			}
		}
	}
	if paused != nil && result.GetModelUse() != nil {
		d.meddledAt = cmp.Or(d.meddledAt, max(1, d.reached))
	}
	return &coordinatorv1.SteerResponse{Result: result}, nil
}

// takeIn readies a step that is not the flow's to be run like one that is.
func (a *attempt) takeIn(ctx context.Context, step *corev1.Step) error {
	ctx, cancel := context.WithTimeout(ctx, callMargin)
	defer cancel()
	alone := &corev1.Flow{Name: memory.FlowName(a.flow), Steps: []*corev1.Step{step}}
	if err := flow.Validate(alone); err != nil {
		return status.Error(codes.InvalidArgument, err.Error())
	}
	a.generate(alone, time.Now())
	owners := memory.Owners(alone)
	delete(owners, nil)
	maps.Copy(a.lessons.owners, owners)
	plain, conditions := flow.Wording(alone)
	return a.read(ctx, a.debug.earlier, plain, conditions)
}
