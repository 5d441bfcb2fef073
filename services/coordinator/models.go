package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/wrapperspb"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/model"
)

// mostCalls is how many a task may make: a few questions, each asked twice at most.
const mostCalls = 8

func (a *attempt) mayAsk() bool { return a.options.GetModels() != nil }

// A paid answer says what a model's part in it cost.
type paid interface{ GetUse() *corev1.ModelUse }

// consult sends a task with what is left of the run's tokens, and books what it used, to the attempt and to
// tally. If the run has no model, the grant is nil. waits is how long the task may also spend on the page.
func consult[T paid](ctx context.Context, a *attempt, tally **corev1.ModelUse, waits time.Duration, send func(context.Context, *corev1.ModelGrant) (T, error)) (answer T, err error) {
	options, workspace := a.options.GetModels(), a.claim.Request.GetWorkspace()
	run := cmp.Or(options.GetRun(), a.claim.Request.GetExecutionId())
	var grant *corev1.ModelGrant
	if a.mayAsk() {
		spent, err := lookUp(ctx, a.journal, "spent", func(ctx context.Context) (*wrapperspb.UInt64Value, error) {
			tokens, err := a.Store.Spent(ctx, workspace, run)
			return wrapperspb.UInt64(tokens), err
		})
		if err != nil {
			return answer, fmt.Errorf("read the run's budget: %w", err)
		}
		budget := cmp.Or(options.GetBudget(), model.DefaultBudget)
		grant = &corev1.ModelGrant{Tokens: budget - min(budget, spent.GetValue()), Timeout: options.GetTimeout()}
		waits += mostCalls * cmp.Or(options.GetTimeout().AsDuration(), model.DefaultTimeout)
	}
	call, cancel := context.WithTimeout(ctx, waits+callMargin)
	defer cancel()
	if answer, err = send(call, grant); err != nil || answer.GetUse().GetCalls() == 0 {
		return answer, err
	}
	if a.result.ModelUse = model.Add(a.result.GetModelUse(), answer.GetUse()); tally != nil {
		*tally = model.Add(*tally, answer.GetUse())
	}
	if err := a.do(context.WithoutCancel(ctx), "spend", func(ctx context.Context) error {
		return a.Store.Spend(ctx, workspace, run, model.Tokens(answer.GetUse()))
	}); err != nil {
		return answer, fmt.Errorf("book the model's tokens: %w", err)
	}
	return answer, nil
}
