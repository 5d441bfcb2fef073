package coordinator

import (
	"context"

	"google.golang.org/grpc/status"

	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// A trail is what an attempt notes as it goes, to explain a failure by.
type trail struct {
	failure *rcav1.Failure
}

// diagnose gives the attempt its root cause. It needs the session still open.
func (a *attempt) diagnose(ctx context.Context) {
	if verdict := a.result.GetOutcome(); !outcome.Passed(verdict) {
		a.trail.failure = &rcav1.Failure{Step: a.result.GetFailedStep(), Outcome: verdict}
	} else if a.result.GetNumber() == 1 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callMargin)
	defer cancel()
	explained, err := a.rca.Explain(ctx, &rcav1.ExplainRequest{Failure: a.trail.failure})
	if a.result.RootCause = explained.GetRootCause(); err != nil {
		a.warn("No root cause was found: %s", status.Convert(err).Message())
	}
}
