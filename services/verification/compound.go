package verification

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

func checksIn(check *corev1.Check) []*corev1.Check {
	parts := slices.Clone(check.GetEvery().GetChecks())
	for _, option := range check.GetAny().GetOptions() {
		parts = append(parts, option.GetChecks()...)
	}
	return parts
}

// claimsAbsence is true if the check, or a part of it, could hold for words that were not read.
func claimsAbsence(check *corev1.Check) bool {
	return check.GetNegated() && check.GetUrl() == nil && check.GetTitle() == nil && check.GetState() == nil || wantsNone(check) ||
		check.GetState().GetState() == corev1.State_STATE_EMPTY || slices.ContainsFunc(checksIn(check), claimsAbsence)
}

// all answers as the first check that does not pass or, if all do, as the least sure of them.
func (j judge) all(checks []*corev1.Check) *verificationv1.VerifyResponse {
	answer := &verificationv1.VerifyResponse{Outcome: outcome.Error("There is nothing to check.")}
	for i, check := range checks {
		if check.GetBrowser() != nil {
			return &verificationv1.VerifyResponse{Outcome: outcome.Advise(outcome.Error("A check on the browser cannot be one of several options."), "give it a step of its own")}
		}
		next, _ := j.verify(check)
		if !outcome.Passed(next.GetOutcome()) {
			return next
		}
		if i == 0 || next.GetOutcome().GetConfidence() < answer.GetOutcome().GetConfidence() {
			answer = next
		}
	}
	return answer
}

// any fails only if every option does. If one cannot be judged, neither can the whole.
func (j judge) any(options *corev1.AnyCheck) (answer *verificationv1.VerifyResponse, final bool) {
	var details []string
	answer = &verificationv1.VerifyResponse{Outcome: outcome.Fail("")}
	for _, option := range options.GetOptions() {
		next := j.all(option.GetChecks())
		switch next.GetOutcome().GetStatus() {
		case corev1.Status_STATUS_PASS:
			return next, true
		case corev1.Status_STATUS_ERROR:
			answer = next
		default:
			answer.Outcome.Confidence = next.GetOutcome().GetConfidence()
		}
		details = append(details, next.GetOutcome().GetDetail())
	}
	if answer.Outcome.Detail = strings.Join(details, "\n"); answer.GetOutcome().GetStatus() == corev1.Status_STATUS_ERROR {
		answer.Outcome.Confidence = 0
	}
	return answer, false
}

func (j judge) every(every *corev1.EveryCheck) (answer *verificationv1.VerifyResponse, final bool) {
	j.page, j.drawn = cmp.Or(j.drawn, j.page), nil // Each thing is judged alone, with what is drawn in it.
	// With none of the things, the check could not fail. Counting also waits for the page to settle.
	some := &corev1.Check{Kind: &corev1.Check_Count{Count: &corev1.CountCheck{Target: every.GetTarget(), Min: 1}}}
	things := j.page.Items(every.GetTarget()).Matches
	if kind := every.GetTarget().GetKind(); kind == corev1.Kind_KIND_CELL || kind == corev1.Kind_KIND_COLUMN {
		some = &corev1.Check{Kind: &corev1.Check_Visible{Visible: every.GetTarget()}}
	}
	if answer, final = j.verify(some); !outcome.Passed(answer.GetOutcome()) {
		return answer, final
	}
	if list, partial := j.page.Partial(things); partial {
		return &verificationv1.VerifyResponse{Outcome: j.page.Unseen(list)}, false
	}
	for _, thing := range things {
		one := j
		one.page = j.page.Only(thing)
		if next := one.all(every.GetChecks()); !outcome.Passed(next.GetOutcome()) {
			next.Outcome.Detail = "In the " + j.page.Locator(thing) + ": " + next.GetOutcome().GetDetail()
			return next, false
		}
	}
	if len(things) == 0 || j.page.GetUnsettled() != "" {
		return &verificationv1.VerifyResponse{Outcome: outcome.Error("Found none of %s on a settled page.", every.GetTarget().GetWords())}, false
	}
	answer.Outcome.Detail = fmt.Sprintf("It holds for all %d.", len(things))
	return answer, true
}
