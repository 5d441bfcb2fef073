package verification

import (
	"context"
	"slices"
	"strconv"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

// longestValue bounds what is read into a variable, in bytes.
const longestValue = 10_000

func (s server) Read(ctx context.Context, req *verificationv1.ReadRequest) (*verificationv1.ReadResponse, error) {
	var answer *verificationv1.ReadResponse
	err := s.hosts.Watch(ctx, req.GetSession(), hosts.Left(ctx, req.GetTimeout().AsDuration()), func(page *match.Page) (final bool) {
		answer = read(page, req.GetCapture())
		if unsettled := page.GetUnsettled(); unsettled != "" {
			answer.Outcome = outcome.Because(outcome.Error("The value was not read, because the page never settled: %s.", unsettled), corev1.Reason_REASON_UNSETTLED, "")
			return false
		}
		return outcome.Passed(answer.GetOutcome()) || req.GetCapture().GetImplied()
	})
	return answer, err
}

func read(page *match.Page, capture *corev1.Capture) *verificationv1.ReadResponse {
	answer := &verificationv1.ReadResponse{Value: page.GetTitle()}
	switch {
	case capture.GetUrl():
		answer.Value = page.GetUrl()
	case capture.GetCount() != nil:
		n, f := count(page, capture.GetCount())
		if list, partial := page.Partial(f.covers); partial {
			f.verdict = page.Unseen(list)
		}
		answer.Value, answer.Outcome = strconv.Itoa(n), f.verdict
	case capture.GetAfter() != "":
		answer.Value, answer.Outcome = after(page, capture.GetAfter())
	case capture.GetContent() != nil:
		answer.Value, answer.Locator, answer.Outcome = valueOf(page, capture.GetContent())
	}
	if answer.GetOutcome() == nil {
		answer.Outcome = outcome.Pass("${%s} is %s.", capture.GetVariable(), outcome.Quote(answer.GetValue()))
	}
	return answer
}

func after(page *match.Page, label string) (string, *corev1.Outcome) {
	switch found := slices.Compact(match.After(strings.Join(page.Lines(page.Whole()), "\n"), label)); len(found) {
	case 0:
		return "", outcome.Fail("The page shows no text after %s.", outcome.Quote(label))
	case 1:
		return found[0], nil
	default:
		return "", outcome.Advise(outcome.Error("The page shows %s %d times.", outcome.Quote(label), len(found)), "quote more of the words before the value")
	}
}

// valueOf returns a verdict if there is no one value that target can mean.
func valueOf(page *match.Page, target *corev1.Target) (value, locator string, verdict *corev1.Outcome) {
	result := page.FindHolder(target)
	if label, shape := shapeNamed(target); shape != corev1.Shape_SHAPE_UNSPECIFIED && (len(result.Matches) != 1 || !result.Exact) && target.GetWithin() == nil && target.GetAnchor() == nil {
		if found := labelled(page.Lines(page.Whole()), label, shape); len(found) == 1 {
			return found[0], "", nil
		}
	}
	if result.Whole {
		result = match.Result{Missing: target, Unsure: true}
	}
	holder, f := only(page, target, result)
	switch value = page.Value(holder); {
	case f.verdict != nil:
		return "", "", f.verdict
	case holder.GetValueHidden():
		return "", f.locator, outcome.Error("The %s holds a password, which is not read.", f.locator)
	case len(value) > longestValue:
		return "", f.locator, outcome.Advise(outcome.Error("The %s has more than %d bytes of text.", f.locator, longestValue), "name a smaller part of it")
	case value == "" && holder.Value == nil:
		return "", f.locator, outcome.Fail("The %s shows no text.", f.locator)
	}
	return value, f.locator, nil
}
