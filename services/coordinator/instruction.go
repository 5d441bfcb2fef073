package coordinator

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	discoveryv1 "github.com/qamesh/qamesh/libs/gen/qamesh/discovery/v1"
	navigationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/navigation/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// follow carries out one instruction. An error is a fault of qamesh's own.
func (r *stepRun) follow(ctx context.Context, instruction *corev1.Instruction) (*corev1.Outcome, error) {
	if verdict, err := r.browse(ctx, instruction); verdict != nil || err != nil {
		return verdict, err
	}
	switch kind := instruction.GetKind().(type) {
	case *corev1.Instruction_Request, *corev1.Instruction_Response:
		return r.request(ctx, instruction)
	case *corev1.Instruction_Navigate:
		return r.navigate(ctx, kind.Navigate)
	case *corev1.Instruction_Interact:
		return r.interact(ctx, kind.Interact)
	case *corev1.Instruction_Check:
		return r.verify(ctx, kind.Check, false)
	case *corev1.Instruction_Screenshot:
		r.wantsScreenshot = true
		return outcome.Pass(""), nil
	case *corev1.Instruction_Pause:
		select {
		case <-time.After(kind.Pause.AsDuration()):
			return outcome.Pass(""), nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return outcome.Error("This version of qamesh does not know that kind of instruction."), nil
}

// withDeadline bounds one call, which may wait on the page three times: for an
// element to be ready, for its state, and for the page to settle.
func (r *stepRun) withDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, 3*r.timeout+callMargin)
}

func (r *stepRun) nextAction() *corev1.ActionId {
	r.actions++
	return &corev1.ActionId{ExecutionId: r.claim.Request.GetExecutionId(), Attempt: r.result.GetNumber(), Sequence: r.actions, Epoch: r.claim.Epoch}
}

func (r *stepRun) navigate(ctx context.Context, to *corev1.Navigate) (*corev1.Outcome, error) {
	ctx, cancel := r.withDeadline(ctx)
	defer cancel()
	req := &navigationv1.NavigateRequest{Session: r.session, ActionId: r.nextAction(), Navigate: to, BaseUrl: r.flow.GetBaseUrl()}
	if err := r.Store.RecordAction(ctx, r.claim, req.GetActionId(), req); err != nil {
		return nil, fmt.Errorf("record the action: %w", err)
	}
	response, err := r.navigation.Navigate(ctx, req)
	return response.GetOutcome(), err
}

// decide judges a condition on the settled page: PASS if all its checks hold,
// FAIL if one does not, and ERROR if that cannot be told.
func (r *stepRun) decide(ctx context.Context, condition []*corev1.Check) (verdict *corev1.Outcome, err error) {
	for _, check := range condition {
		if verdict, err = r.verify(ctx, check, true); !outcome.Passed(verdict) {
			break
		}
	}
	return verdict, err
}

func (r *stepRun) verify(ctx context.Context, check *corev1.Check, condition bool) (*corev1.Outcome, error) {
	ctx, cancel := r.withDeadline(ctx)
	defer cancel()
	response, err := r.verification.Verify(ctx, &verificationv1.VerifyRequest{
		Session: r.session, Check: check, Timeout: durationpb.New(r.timeout), BaseUrl: r.flow.GetBaseUrl(), Condition: condition,
	})
	if locator := response.GetLocator(); locator != "" {
		r.locators = append(r.locators, locator)
	}
	r.needsJudgement = response.GetNeedsJudgement()
	return response.GetOutcome(), err
}

// interact finds the target and acts on it. It looks again if the page replaced
// the element in between, or if a dropdown had to be opened first.
func (r *stepRun) interact(ctx context.Context, in *corev1.Interact) (*corev1.Outcome, error) {
	// A lapse is tried again a few times however short the timeout is.
	const leastTries = 3
	giveUp := time.Now().Add(r.timeout)
	opened := false
	for try := 1; try <= leastTries || time.Now().Before(giveUp); try++ {
		target, err := r.locate(ctx, in.GetTarget(), in.GetGesture(), opened)
		if !outcome.Passed(target.GetOutcome()) {
			return target.GetOutcome(), err
		}
		destination, err := r.locate(ctx, in.GetDestination(), nil, false)
		if !outcome.Passed(destination.GetOutcome()) {
			return destination.GetOutcome(), err
		}
		gesture := in.GetGesture()
		if target.GetOpener() {
			gesture = &corev1.Gesture{Kind: &corev1.Gesture_Click{Click: &corev1.Click{}}}
		}
		acted, err := r.act(ctx, &browserhostv1.ActRequest{Gesture: gesture, Element: target.GetElement(), Destination: destination.GetElement()})
		if acted.GetLapsed() {
			continue
		}
		for _, used := range []string{target.GetLocator(), destination.GetLocator()} {
			if used != "" {
				r.locators = append(r.locators, used)
			}
		}
		if !target.GetOpener() || !outcome.Passed(acted.GetOutcome()) {
			return acted.GetOutcome(), err
		}
		opened, try = true, 0
	}
	return outcome.Error("The page kept replacing %s before it could be used.", in.GetTarget().GetWords()), nil
}

// locate passes, with no element, for a gesture that has no such target.
func (r *stepRun) locate(ctx context.Context, target *corev1.Target, gesture *corev1.Gesture, opened bool) (*discoveryv1.LocateResponse, error) {
	if target == nil {
		return &discoveryv1.LocateResponse{Outcome: outcome.Pass("")}, nil
	}
	ctx, cancel := r.withDeadline(ctx)
	defer cancel()
	return r.discovery.Locate(ctx, &discoveryv1.LocateRequest{
		Session: r.session, Target: target, Gesture: gesture, Timeout: durationpb.New(r.timeout), Opened: opened,
	})
}
