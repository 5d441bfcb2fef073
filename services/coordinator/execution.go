package coordinator

import (
	"context"
	"errors"
	"fmt"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/store"
	"github.com/qamesh/qamesh/libs/telemetry"
)

// A flight is an execution for as long as this coordinator has it.
type flight struct {
	*server
	claim *store.Claim
	// live ends when the run is interrupted. Its clean-up then goes on.
	live      context.Context
	interrupt context.CancelCauseFunc
	// release frees its worker early.
	release func()
}

func (f *flight) id() string { return f.claim.Request.GetExecutionId() }

// execute runs attempts until one passes or no more are allowed. Its error is about the record, never about the test.
func (f *flight) execute() error {
	ctx, span := f.tracer.Start(telemetry.Under(f.live, f.claim.Traceparent), "execution",
		trace.WithAttributes(attribute.String("qamesh.execution", f.id()), attribute.Int64("qamesh.epoch", int64(f.claim.Epoch))))
	defer span.End()
	lasting := context.WithoutCancel(ctx)

	unwanted := f.claim.Cancelled && f.claim.Takeovers == 0
	if f.claim.Request.GetCleansUpAfter() != nil {
		needed, err := f.Store.NeedsCleanUp(lasting, f.id())
		if unwanted = !needed; err != nil {
			return err
		}
	}
	if unwanted {
		return f.endUnstarted(lasting, f.unstarted(lasting))
	}
	var attempts []*corev1.Attempt
	if f.claim.Attempts > 0 {
		earlier, err := f.Store.Execution(lasting, f.id())
		if attempts = earlier.GetAttempts(); err != nil {
			return err
		}
	}
	for inherited := f.claim.Epoch > 1; ; {
		result, last, err := f.try(f.origin(ctx), inherited, outcome.Stumbled(attempts))
		stopping := errors.Is(context.Cause(ctx), errStopping)
		cancelled := f.claim.Cancelled || ctx.Err() != nil && !stopping
		switch {
		case f.held.Err() != nil:
			return errHandedOver
		case errors.Is(err, errTurnedAway) && cancelled:
			return f.endUnstarted(lasting, f.unstarted(lasting))
		case errors.Is(err, errTurnedAway):
			if f.shun(f.origin(ctx), f.claim.Host, err); f.claim.Attempts == 0 || !f.Successors {
				return f.Store.Requeue(lasting, f.claim)
			} else if err := f.move(ctx); err != nil {
				return err
			}
			inherited = true // Its start may be on record.
			continue
		case err != nil && !mustLetGo(err):
			result, err = f.giveUp(f.origin(ctx), err)
			last = result.GetNumber() > f.claim.Request.GetOptions().GetRetries()
		}
		if err != nil {
			return err
		} else if outcome.Passed(result.GetOutcome()) && result.GetNumber() > 1 {
			result.Outcome.Warnings = append(result.Outcome.Warnings, fmt.Sprintf("The flow passed only on attempt %d.", result.GetNumber()))
		}
		if err := f.endAttempt(lasting, result, last || cancelled); err != nil || last || cancelled || stopping {
			return err
		}
		attempts, inherited = append(attempts, result), false
	}
}

// try runs the attempt that has not ended, from wherever it has got to. An error says why it cannot go on here.
func (f *flight) try(ctx context.Context, inherited, stumbled bool) (result *corev1.Attempt, last bool, err error) {
	conn, err := f.Hosts(f.claim.Host)
	if err != nil {
		return nil, false, f.start(ctx, inherited, err)
	}
	a := f.newAttempt(conn)
	defer a.halt(nil)
	if a.past, err = f.resume(ctx, a.keeper, inherited); err != nil {
		return nil, false, err
	}
	go keepWanted(f.origin(a.going), a.keeper, f.nextSession())
	a.kept, a.stumbled = uint32(len(a.past)), stumbled
	a.run(ctx)
	return a.result, a.isLast(), context.Cause(a.going)
}

// isLast is true of an attempt that has ended, if no other is due.
func (a *attempt) isLast() bool {
	return outcome.Passed(a.result.GetOutcome()) || a.hopeless || a.result.GetNumber() > a.options.GetRetries()
}

// unstarted is the result of an execution that is ended before it starts.
func (s *server) unstarted(ctx context.Context) *corev1.Attempt {
	verdict := outcome.Because(outcome.Error("The run was interrupted before this flow started."), corev1.Reason_REASON_INTERRUPTED, "")
	result := &corev1.Attempt{FailedStep: 1, Outcome: verdict}
	// There may be thousands to end, which must not each wait for an agent that is away.
	if s.Bus.Connected() && s.Fleet.Of("rca") != nil {
		result.RootCause, verdict.Warnings = explain(ctx, s.rca, &rcav1.ExplainRequest{Failure: &rcav1.Failure{Outcome: verdict}})
	}
	return result
}

func (f *flight) endUnstarted(ctx context.Context, result *corev1.Attempt) error {
	result.Number = f.claim.Attempts + 1
	return f.endAttempt(ctx, result, true)
}

func (f *flight) endAttempt(ctx context.Context, result *corev1.Attempt, last bool) error {
	origin := f.origin(ctx)
	event, err := f.Store.EndAttempt(ctx, f.claim, result, last)
	if err == nil {
		f.announce(ctx, event)
		f.metrics.count(result, last)
		f.Log.InfoContext(origin, "attempt ended", "workspace", f.claim.Request.GetWorkspace(), "status", result.GetOutcome().GetStatus())
	}
	return err
}

// announce may fail without harm: the database is the record.
func (f *flight) announce(ctx context.Context, event *coordinatorv1.Event) {
	if err := f.Bus.PublishEvent(ctx, f.claim.Request.GetWorkspace(), event); err != nil {
		f.Log.WarnContext(ctx, "event not published", "error", err)
	}
}
