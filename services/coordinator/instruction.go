package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	navigationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/navigation/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// follow carries out one instruction. An error is a fault of qamesh's own.
func (r *stepRun) follow(ctx context.Context, instruction *corev1.Instruction) (*corev1.Outcome, error) {
	if verdict, err := r.onDesktop(ctx, instruction); verdict != nil || err != nil {
		return verdict, err
	}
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
	case *corev1.Instruction_Conditional:
		return r.branch(ctx, kind.Conditional)
	case *corev1.Instruction_Capture:
		return r.capture(ctx, kind.Capture)
	case *corev1.Instruction_AwaitMail:
		return r.awaitMail(ctx, kind.AwaitMail)
	case *corev1.Instruction_Mail:
		return r.useMail(ctx, kind.Mail)
	case *corev1.Instruction_Route:
		return r.route(ctx, instruction)
	case *corev1.Instruction_Script:
		return r.evaluate(ctx, instruction)
	case *corev1.Instruction_RunCommand:
		return r.runCommand(ctx)
	case *corev1.Instruction_Audit:
		return r.audit(ctx, kind.Audit)
	case *corev1.Instruction_Prohibition:
		return r.forbid(kind.Prohibition), nil
	case *corev1.Instruction_Screenshot:
		r.wantsScreenshot = true
		return outcome.Pass(""), nil
	case *corev1.Instruction_Pause:
		return outcome.Pass(""), r.wait(ctx, kind.Pause.AsDuration())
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

// recordAction keeps only the id of what is tried at the prompt, since nothing has taken the secrets out of that.
func (a *attempt) recordAction(ctx context.Context, id *corev1.ActionId, req proto.Message) error {
	if a.debug.trying {
		req = id
	}
	if a.kept == 0 {
		a.flush(ctx) // An action on record with no journal would mean that the host has lost the session.
	}
	if err := a.do(ctx, "action", func(ctx context.Context) error { return a.Store.RecordAction(ctx, a.claim, id, req) }); err != nil {
		return fmt.Errorf("record the action: %w", err)
	}
	return nil
}

func (r *stepRun) navigate(ctx context.Context, to *corev1.Navigate) (*corev1.Outcome, error) {
	opened, err := r.open(ctx, to)
	if !r.login.untried || !outcome.Passed(opened.GetOutcome()) {
		return opened.GetOutcome(), err
	}
	r.login.untried = false
	found, err := r.pageExpiry(ctx, opened)
	if err != nil {
		return nil, err
	}
	again, verdict, err := r.mend(ctx, found)
	if again {
		return r.navigate(ctx, to)
	}
	return cmp.Or(verdict, opened.GetOutcome()), err
}

func (r *stepRun) open(ctx context.Context, to *corev1.Navigate) (*navigationv1.NavigateResponse, error) {
	ctx, cancel := r.withDeadline(ctx)
	defer cancel()
	req := &navigationv1.NavigateRequest{Session: r.session, ActionId: r.nextAction(), Navigate: to, BaseUrl: r.flow.GetBaseUrl()}
	stored := proto.CloneOf(req)
	if to.GetUrl() != "" {
		// The address says if it was withheld.
		_ = r.rewrite(ctx, func(visit func(string) string) {
			stored.Navigate = &corev1.Navigate{To: &corev1.Navigate_Url{Url: visit(to.GetUrl())}}
		})
	}
	if err := r.recordAction(ctx, req.GetActionId(), stored); err != nil {
		return nil, err
	}
	return r.navigation.Navigate(ctx, req)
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

// verifyByRules with handOver does not wait out a check that is beyond them.
func (r *stepRun) verifyByRules(ctx context.Context, check *corev1.Check, condition, handOver bool) (*corev1.Outcome, error) {
	timeout := cmp.Or(check.GetTimeout().AsDuration(), r.timeout)
	ctx, cancel := context.WithTimeout(ctx, timeout+r.timeout+callMargin)
	defer cancel()
	response, err := r.verification.Verify(ctx, &verificationv1.VerifyRequest{
		Session: r.session, Check: check, Timeout: durationpb.New(timeout), BaseUrl: r.flow.GetBaseUrl(), Condition: condition, HandOver: handOver,
	})
	if !condition {
		r.used(response.GetLocator())
	}
	r.needsJudgement = response.GetNeedsJudgement()
	return response.GetOutcome(), err
}

func (r *stepRun) used(locators ...string) {
	for _, locator := range locators {
		if locator != "" {
			r.locators = append(r.locators, locator)
		}
	}
}

func (r *stepRun) branch(ctx context.Context, conditional *corev1.Conditional) (*corev1.Outcome, error) {
	decided, err := r.decide(ctx, conditional.GetCondition())
	taken := conditional.GetThen()
	switch {
	case err != nil:
		return nil, err
	case decided.GetStatus() == corev1.Status_STATUS_FAIL:
		taken = conditional.GetOtherwise()
	case !outcome.Passed(decided):
		return decided, nil
	}
	seen, _, _ := strings.Cut(decided.GetDetail(), "\n")
	verdict := outcome.Pass("There was nothing to do. %s", seen)
	var warnings []string
	for _, instruction := range taken {
		verdict, err = r.carryOut(ctx, instruction)
		if warnings = append(warnings, verdict.GetWarnings()...); !outcome.Passed(verdict) {
			break
		}
	}
	if verdict != nil {
		verdict.Warnings = warnings
	}
	return verdict, err
}

func (r *stepRun) capture(ctx context.Context, capture *corev1.Capture) (*corev1.Outcome, error) {
	if capture.GetOneTimeCode() != "" {
		return r.makeCode(ctx, capture)
	}
	ctx, cancel := r.withDeadline(ctx)
	defer cancel()
	response, err := r.verification.Read(ctx, &verificationv1.ReadRequest{Session: r.session, Capture: capture, Timeout: durationpb.New(r.timeout)})
	if outcome.Passed(response.GetOutcome()) {
		err = r.keep(ctx, capture.GetVariable(), response.GetValue())
	} else {
		delete(r.values, capture.GetVariable())
	}
	if capture.GetImplied() && err == nil {
		return outcome.Pass(""), nil // The check that needs the value says if there is none.
	}
	r.used(response.GetLocator())
	return response.GetOutcome(), err
}
