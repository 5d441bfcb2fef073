package coordinator

import (
	"context"
	"fmt"
	"time"

	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/mailstep"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/secret"
)

// Mail and one-time codes, which reach a flow from outside its page.

// codePatience allows for several flows that each wait for a code of one secret.
const codePatience = 30 * time.Minute

func (a *attempt) readsMail() bool {
	reads := a.options.GetDebugging() != nil || flow.Parts[*corev1.AwaitMail](a.criteria) != nil
	for _, reading := range a.readings {
		reads = reads || a.options.GetEnvironment().GetInbox() != nil && flow.Parts[*corev1.AwaitMail](reading) != nil
	}
	return reads
}

// awaitMail does not take again what a step took before the last action.
func (r *stepRun) awaitMail(ctx context.Context, want *corev1.AwaitMail) (*corev1.Outcome, error) {
	if fits, _ := mailstep.Fits(want, r.mail); fits && want.GetImplied() && want.GetOrdinal() == 0 && r.actions == r.mailAction {
		return outcome.Pass(""), nil
	}
	ctx, cancel := context.WithTimeout(ctx, want.GetTimeout().AsDuration()+r.timeout+callMargin)
	defer cancel()
	want.Another = want.GetAnother() || !want.GetImplied() && want.GetOrdinal() <= 0 && r.actions != r.mailAction
	response, err := r.host.AwaitMail(ctx, &browserhostv1.AwaitMailRequest{Session: r.session, ActionId: r.nextAction(), Wanted: want})
	if !want.GetNegated() {
		r.mail, r.mailAction = response.GetMail(), r.actions
	}
	return response.GetOutcome(), err
}

func (r *stepRun) useMail(ctx context.Context, use *corev1.MailUse) (*corev1.Outcome, error) {
	if r.mail == nil {
		return outcome.Advise(outcome.Error("There is no message, because no step has waited for one."), "wait for one first: Wait for an email to {unique_email}"), nil
	} else if !use.GetFollow() && use.GetVariable() == "" {
		return mailstep.Judge(use, r.mail), nil
	}
	value, verdict := mailstep.Value(use, r.mail)
	switch {
	case verdict != nil:
		return verdict, nil
	case use.GetFollow():
		if verdict, err := r.navigate(ctx, &corev1.Navigate{To: &corev1.Navigate_Url{Url: value}}); !outcome.Passed(verdict) || verdict.GetWarnings() != nil {
			return verdict, err
		}
		return outcome.Pass(""), nil // The address may hold a token.
	}
	return outcome.Pass("It is now ${%s}.", use.GetVariable()), r.keep(ctx, use.GetVariable(), value)
}

// keep sets a variable. If its name says that it is a secret, it is one from now on.
func (r *stepRun) keep(ctx context.Context, name, value string) error {
	if r.values[name] = value; !secret.IsSensitive(name) {
		return nil
	}
	ctx, cancel := r.withDeadline(ctx)
	defer cancel()
	r.mustRedact = true
	if _, err := r.host.Conceal(ctx, &browserhostv1.ConcealRequest{Session: r.session, Name: name, Value: value}); err != nil {
		return fmt.Errorf("hide ${%s}: %w", name, err)
	}
	return nil
}

func (r *stepRun) makeCode(ctx context.Context, capture *corev1.Capture) (*corev1.Outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, codePatience)
	defer cancel()
	response, err := r.host.MakeCode(ctx, &browserhostv1.MakeCodeRequest{Session: r.session, ActionId: r.nextAction(), Secret: capture.GetOneTimeCode()})
	if r.mustRedact = true; outcome.Passed(response.GetOutcome()) {
		r.values[capture.GetVariable()] = response.GetCode()
	}
	return response.GetOutcome(), err
}
