package coordinator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/store"
)

// execute runs attempts until one passes or no more are allowed. Its error is
// about the record, never about the test. release frees its worker early.
func (s *server) execute(ctx context.Context, claim *store.Claim, release func()) error {
	ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": claim.Traceparent})
	ctx, span := s.tracer.Start(ctx, "execution",
		trace.WithAttributes(attribute.String("qamesh.execution", claim.Request.GetExecutionId())))
	defer span.End()

	if claim.Request.GetCleansUpAfter() != nil {
		if _, needed, err := s.Store.CleansUp(ctx, claim.Request.GetExecutionId()); err == nil && !needed {
			return s.endUnstarted(context.WithoutCancel(ctx), claim)
		}
	}
	stumbled := false
	if claim.Attempts > 0 {
		earlier, err := s.Store.Execution(context.WithoutCancel(ctx), claim.Request.GetExecutionId())
		if stumbled = outcome.Stumbled(earlier.GetAttempts()); err != nil {
			return err
		}
	}
	for number := claim.Attempts + 1; ; number, stumbled = number+1, true {
		a := s.newAttempt(claim, number)
		a.stumbled = stumbled
		result, err := a.run(ctx, release)
		if err != nil {
			return err
		}
		passed := outcome.Passed(result.GetOutcome())
		if passed && number > 1 {
			result.Outcome.Warnings = append(result.Outcome.Warnings, fmt.Sprintf("The flow passed only on attempt %d.", number))
		}
		last := a.isLast() || ctx.Err() != nil && !errors.Is(context.Cause(ctx), errStopping)
		if err := s.endAttempt(context.WithoutCancel(ctx), claim, result, last); err != nil || last || errors.Is(context.Cause(ctx), errStopping) {
			return err
		}
	}
}

// isLast is true of an attempt that has ended, if no other is due.
func (a *attempt) isLast() bool {
	return outcome.Passed(a.result.GetOutcome()) || a.hopeless || a.result.GetNumber() > a.options.GetRetries()
}

func (s *server) endUnstarted(ctx context.Context, claim *store.Claim) error {
	verdict := outcome.Because(outcome.Error("The run was interrupted before this flow started."), corev1.Reason_REASON_INTERRUPTED, "")
	result := &corev1.Attempt{Number: claim.Attempts + 1, FailedStep: 1, Outcome: verdict}
	result.RootCause, verdict.Warnings = s.explain(ctx, &rcav1.ExplainRequest{Failure: &rcav1.Failure{Outcome: verdict}})
	return s.endAttempt(ctx, claim, result, true)
}

func (s *server) endAttempt(ctx context.Context, claim *store.Claim, result *corev1.Attempt, last bool) error {
	event, err := s.Store.EndAttempt(ctx, claim, result, last)
	if err == nil {
		s.announce(ctx, claim, event)
	}
	return err
}

// record stores an event, then announces it. It does so even after a
// cancellation, which must not lose what has already happened.
func (s *server) record(ctx context.Context, claim *store.Claim, event *coordinatorv1.Event) error {
	ctx = context.WithoutCancel(ctx)
	err := s.Store.RecordEvent(ctx, claim, event)
	if err == nil {
		s.announce(ctx, claim, event)
	}
	return err
}

// announce may fail without harm: the database is the record.
func (s *server) announce(ctx context.Context, claim *store.Claim, event *coordinatorv1.Event) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if err := s.Bus.PublishEvent(ctx, claim.Request.GetWorkspace(), event); err != nil {
		s.Log.WarnContext(ctx, "event not published", "execution", event.GetExecutionId(), "error", err)
	}
}
