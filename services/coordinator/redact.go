package coordinator

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Intake takes out the passwords that a step's words give away. The rest are
// known only to the host, from the moment they go into a password field.

// rewrite has the host go over the texts that walk visits, if it knows of such a
// password. walk is called twice. If the host cannot, the texts are withheld.
func (a *attempt) rewrite(ctx context.Context, walk func(visit func(string) string)) error {
	if !a.mustRedact {
		return nil
	}
	req := &browserhostv1.RedactRequest{Session: a.session}
	walk(func(text string) string {
		req.Texts = append(req.Texts, text)
		return text
	})
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callMargin)
	defer cancel()
	response, err := a.host.Redact(ctx, req)
	texts := response.GetTexts()
	walk(func(text string) string {
		if len(texts) > 0 {
			text, texts = texts[0], texts[1:]
		} else if text != "" {
			text = "(withheld: it could not be checked for passwords)"
		}
		return text
	})
	return err
}

// redact takes such passwords out of a step's result, and out of what is on record already.
func (a *attempt) redact(ctx context.Context, result *corev1.StepResult) {
	_ = a.rewrite(ctx, func(visit func(string) string) { visitResult(result, visit) }) // The texts say if they were withheld.
	if !a.mustRedact || a.typed == nil {
		return
	}
	if err := a.scrub(context.WithoutCancel(ctx)); err != nil {
		a.warn("A password may still be in the record of this run: %v", err)
	}
	a.typed = nil
}

func visitResult(result *corev1.StepResult, visit func(string) string) {
	result.Text, result.Outcome.Detail, result.Outcome.Subject = visit(result.GetText()), visit(result.GetOutcome().GetDetail()), visit(result.GetOutcome().GetSubject())
	for _, list := range [][]string{result.GetLocators(), result.GetOutcome().GetWarnings(), result.GetReadAs(), result.GetMadeUp()} {
		for i, text := range list {
			list[i] = visit(text)
		}
	}
	for _, h := range result.GetHeals() {
		h.Before, h.After, h.Doubt = visit(h.GetBefore()), visit(h.GetAfter()), visit(h.GetDoubt())
	}
	for _, f := range result.GetFindings() {
		visitTexts(f, visit)
	}
	if response := result.GetResponse(); response != nil {
		visitTexts(response, visit)
	}
	for _, choice := range result.GetChoices() {
		visitTexts(choice, visit)
	}
	for _, inner := range result.GetSteps() {
		visitResult(inner, visit)
	}
}

// scrub rewrites the stored request, from which reports take the steps that did not run, and the actions that typed.
func (a *attempt) scrub(ctx context.Context) error {
	request, found := proto.CloneOf(a.claim.Request), false
	err := a.rewrite(ctx, func(visit func(string) string) {
		note := func(text string) string {
			clean := visit(text)
			found = found || clean != text
			return clean
		}
		f, variables := request.GetFlow(), request.GetOptions().GetVariables()
		for _, text := range append(flow.Templates(f), &f.Name, &f.TemplateName) {
			*text = note(*text)
		}
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			variables[name] = note(variables[name])
		}
		for _, action := range a.typed {
			action.Gesture = &corev1.Gesture{Kind: &corev1.Gesture_Fill{Fill: note(action.GetGesture().GetFill())}, Append: action.GetGesture().GetAppend()}
		}
	})
	if err != nil {
		return fmt.Errorf("ask the browser host: %w", err)
	} else if !found {
		return nil
	}
	if request.GetOptions() != nil {
		request.Options.Retries = 0 // A coordinator that has only this would type the wrong password.
	}
	a.flush(ctx)
	return a.do(ctx, "scrub", func(ctx context.Context) error { return a.Store.Scrub(ctx, a.claim, request, a.typed) })
}
