package api

import (
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

// LastAttempt is nil if none has ended.
func LastAttempt(result *gatewayv1.Result) *corev1.Attempt {
	if attempts := result.GetAttempts(); len(attempts) > 0 {
		return attempts[len(attempts)-1]
	}
	return nil
}

// StepsRun returns an attempt's steps in their order, with its set-up, success criteria and clean-up.
func StepsRun(a *corev1.Attempt) []*corev1.StepResult {
	return slices.DeleteFunc(slices.Concat([]*corev1.StepResult{a.GetBefore()}, a.GetSteps(), []*corev1.StepResult{a.GetSuccessCriteria(), a.GetAfter()}), func(s *corev1.StepResult) bool { return s == nil })
}

// WentWrong is true for a FAIL or an ERROR.
func WentWrong(step *corev1.StepResult) bool {
	verdict := step.GetOutcome().GetStatus()
	return verdict == corev1.Status_STATUS_FAIL || verdict == corev1.Status_STATUS_ERROR
}

// ByUrgency puts first the results that are most worth a look.
func ByUrgency(results []*gatewayv1.Result) {
	order := []corev1.Status{
		corev1.Status_STATUS_FAIL, corev1.Status_STATUS_ERROR, corev1.Status_STATUS_RUNNING, corev1.Status_STATUS_AWAITING_APPROVAL, corev1.Status_STATUS_QUEUED,
		corev1.Status_STATUS_PASS, corev1.Status_STATUS_SIMULATED, corev1.Status_STATUS_SKIPPED,
	}
	rank := func(r *gatewayv1.Result) int {
		if at := slices.Index(order, r.GetStatus()); at > 1 || !r.GetQuarantined() {
			return at
		}
		return 4
	}
	slices.SortStableFunc(results, func(a, b *gatewayv1.Result) int { return rank(a) - rank(b) })
}
