package coordinator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/outcome"
)

// browserState is what an attempt remembers of its browser between instructions.
type browserState struct {
	standing *browserhostv1.Standing
	// holding is set while the host holds native dialogs for a step.
	holding bool
	// windows holds, for each subject of a browser check, the actions that it last covered.
	windows map[string]window
}

type window struct{ from, to uint32 }

// browse carries out an instruction that is about the browser, not the page.
// It is offered each one first, and returns no outcome for the others.
func (r *stepRun) browse(ctx context.Context, instruction *corev1.Instruction) (*corev1.Outcome, error) {
	r.trail.followed = append(r.trail.followed, instruction)
	checks := instruction.GetConditional().GetCondition()
	if check := instruction.GetCheck(); check != nil {
		checks = []*corev1.Check{check}
	}
	for _, check := range flow.Parts[*corev1.BrowserCheck](checks...) {
		r.narrow(check)
	}
	if verdict, taken, err := r.attendToDialog(ctx, instruction, checks); taken || err != nil {
		return verdict, err
	}
	if action := instruction.GetBrowser(); action != nil {
		return r.operate(ctx, action)
	}
	return r.switchByName(ctx, instruction.GetInteract())
}

// narrow keeps a check from passing on what an earlier one has seen, once
// there has been an action since. Checks for failures cover the whole flow.
func (r *stepRun) narrow(check *corev1.BrowserCheck) {
	subject := fmt.Sprintf("%T %s", check.GetKind(), check.GetTraffic().GetUrl())
	if traffic := check.GetTraffic(); traffic != nil && traffic.GetUrl() == "" && traffic.GetAnswer() != nil {
		return
	}
	last, known := r.browser.windows[subject]
	if known && r.actions > last.to {
		last.from = last.to + 1
	}
	if r.browser.windows == nil {
		r.browser.windows = map[string]window{}
	}
	r.browser.windows[subject], check.SinceAction = window{last.from, r.actions}, last.from
}

func (r *stepRun) operate(ctx context.Context, action *corev1.BrowserAction) (*corev1.Outcome, error) {
	if own := action.GetSwitchTab().GetOtherwise(); own != nil && r.browser.standing.GetTabs() <= 1 {
		return r.interact(ctx, &corev1.Interact{Gesture: &corev1.Gesture{Kind: &corev1.Gesture_Click{Click: &corev1.Click{}}}, Target: own})
	}
	acted, err := r.act(ctx, &browserhostv1.ActRequest{Browser: action})
	return acted.GetOutcome(), err
}

// switchByName takes "the 'Help' tab" for one of the browser's, if it has
// several and the page has no tab of that name.
func (r *stepRun) switchByName(ctx context.Context, in *corev1.Interact) (*corev1.Outcome, error) {
	target := in.GetTarget()
	if r.browser.standing.GetTabs() <= 1 || in.GetGesture().GetClick() == nil || target.GetKind() != corev1.Kind_KIND_TAB ||
		target.GetName() == "" || target.GetWithin() != nil || target.GetAnchor() != nil || target.GetOrdinal() != 0 {
		return nil, nil
	}
	onPage, err := r.verifyByRules(ctx, &corev1.Check{Kind: &corev1.Check_Visible{Visible: target}}, true, false)
	if onPage.GetStatus() != corev1.Status_STATUS_FAIL {
		return nil, err
	}
	return r.operate(ctx, &corev1.BrowserAction{Kind: &corev1.BrowserAction_SwitchTab{SwitchTab: &corev1.TabChoice{By: &corev1.TabChoice_Title{Title: target.GetName()}}}})
}

// review adds to a finished step what went wrong out of sight while it ran.
func (r *stepRun) review(ctx context.Context, result *corev1.StepResult) {
	defer r.track(ctx, result)
	if ctx.Err() != nil {
		return
	}
	steps := len(r.flow.GetSteps())
	if r.flow.GetSuccessCriteria() != "" {
		steps++
	}
	verdict := result.GetOutcome()
	last := int(result.GetIndex()) >= steps && len(r.next) == 0 || !outcome.Passed(verdict) && !r.wentOn
	call, cancel := r.withDeadline(ctx)
	defer cancel()
	seen, err := r.host.Review(call, &browserhostv1.ReviewRequest{Session: r.session, Last: last && !r.deciding})
	r.browser.standing, r.browser.holding = seen.GetStanding(), false
	warnings := slices.Concat(verdict.GetWarnings(), seen.GetWarnings())
	switch troubles := seen.GetTroubles(); {
	case seen.GetSetback().GetReason() == corev1.Reason_REASON_ADDRESS_REFUSED:
		verdict, warnings = seen.GetSetback(), append(warnings, troubles...)
	// A failure counts only if the browser is known to have outlived it.
	case seen.GetBroken() && verdict.GetStatus() == corev1.Status_STATUS_FAIL:
		verdict = fault(ctx, errors.New("the page crashed, or the browser closed"))
	case !outcome.Passed(verdict) && (err == nil || verdict.GetStatus() != corev1.Status_STATUS_FAIL || ctx.Err() != nil):
		warnings = append(warnings, troubles...)
	case err != nil:
		verdict = outcome.Error("qamesh could not find out how the step ended: %s", status.Convert(err).Message())
		verdict.Reason = corev1.Reason_REASON_FAULT
	case seen.GetSetback() != nil:
		verdict, warnings = seen.GetSetback(), append(warnings, troubles...)
		verdict.Detail = "The action that a dialog interrupted did not succeed. " + verdict.GetDetail()
	case len(troubles) > 0 && r.options.GetStrict():
		verdict = outcome.Advise(outcome.Fail("%s", strings.Join(troubles, " ")), "run without --strict to make this a warning")
		verdict.Reason = corev1.Reason_REASON_STRICT
	default:
		warnings = append(warnings, troubles...)
	}
	result.Outcome, verdict.Warnings = verdict, warnings
}

// act stores the action before sending it. That write is refused if another
// coordinator has taken the execution, so this one then does nothing.
func (r *stepRun) act(ctx context.Context, req *browserhostv1.ActRequest) (*browserhostv1.ActResponse, error) {
	ctx, cancel := r.withDeadline(ctx)
	defer cancel()
	req.Session, req.ActionId = r.session, r.nextAction()
	if err := r.recordAction(ctx, req.GetActionId(), req); err != nil {
		return nil, err
	}
	response, err := r.host.Act(ctx, req)
	r.mustRedact, r.browser.standing = r.mustRedact || response.GetMustRedact(), response.GetStanding()
	return response, err
}

// attendToDialog lets an instruction answer or check a native dialog. If it is
// not taken, the host dismisses any dialog when the page is next needed. An
// instruction may be taken and yet have no outcome: it then goes its usual way,
// and finds the dialog in place of the page.
func (r *stepRun) attendToDialog(ctx context.Context, instruction *corev1.Instruction, checks []*corev1.Check) (verdict *corev1.Outcome, taken bool, err error) {
	open := r.browser.standing.GetDialog()
	in, check := instruction.GetInteract(), instruction.GetCheck()
	targets := flow.Parts[*corev1.Target](checks...)
	switch {
	case slices.ContainsFunc(targets, hosts.IsDialog):
		if open, err = r.holdDialogs(ctx, true); err != nil {
			return nil, false, err
		}
		if open == nil || slices.ContainsFunc(targets, func(t *corev1.Target) bool { return hosts.FitsDialog(t, open) }) {
			for _, target := range targets {
				hosts.AimAtDialog(target, open)
			}
			return nil, true, nil
		}
	case open != nil && !check.GetNegated() && (check.GetText() != nil || check.GetVisible() != nil):
		// What the dialog does not show may be on the page behind it.
		if _, err = r.holdDialogs(ctx, true); err == nil {
			verdict, err = r.verifyByRules(ctx, check, true, false)
		}
		if outcome.Passed(verdict) || err != nil {
			return verdict, true, err
		}
	case open != nil && instruction.GetScreenshot() != nil:
		return outcome.Advise(outcome.Error("No screenshot can be taken while a dialog of the browser's own is open."), "answer the dialog first"), true, nil
	case in != nil && (open != nil || hosts.MayAnswerDialog(in)):
		if verdict, err = r.answerDialog(ctx, in); verdict != nil || err != nil {
			return verdict, true, err
		}
	}
	if r.browser.holding {
		_, err = r.holdDialogs(ctx, false)
	}
	return nil, false, err
}

// answerDialog returns no outcome if a native dialog is open and in is no answer to it.
func (r *stepRun) answerDialog(ctx context.Context, in *corev1.Interact) (verdict *corev1.Outcome, err error) {
	open, err := r.holdDialogs(ctx, true)
	if open == nil && err == nil {
		// The dialog is the page's own, or has yet to open.
		before := r.actions
		if verdict, err = r.interact(ctx, in); err != nil || r.actions != before {
			return verdict, err
		}
		if open, err = r.holdDialogs(ctx, true); open == nil {
			return verdict, err
		}
	}
	if err != nil {
		return nil, err
	}
	answer, refusal := hosts.AnswerDialog(in, open)
	if answer == nil {
		return refusal, nil
	}
	r.locators = append(r.locators, hosts.DialogLocator(open))
	return r.operate(ctx, &corev1.BrowserAction{Kind: &corev1.BrowserAction_Answer{Answer: answer}})
}

// holdDialogs returns the native dialog that is open, if one is.
func (r *stepRun) holdDialogs(ctx context.Context, hold bool) (*corev1.Dialog, error) {
	ctx, cancel := r.withDeadline(ctx)
	defer cancel()
	response, err := r.host.HoldDialogs(ctx, &browserhostv1.HoldDialogsRequest{Session: r.session, Hold: hold})
	r.browser.standing, r.browser.holding = response.GetStanding(), hold
	return response.GetStanding().GetDialog(), err
}
