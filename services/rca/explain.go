package rca

import (
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
)

func explain(req *rcav1.ExplainRequest) *corev1.RootCause {
	switch verdict := req.GetFailure().GetOutcome(); {
	case verdict == nil:
		return &corev1.RootCause{Class: corev1.CauseClass_CAUSE_CLASS_FLAKY, Summary: "The flow passed only on a retry."}
	case verdict.GetReason() == corev1.Reason_REASON_INTERRUPTED, verdict.GetReason() == corev1.Reason_REASON_FAULT:
		return &corev1.RootCause{Class: corev1.CauseClass_CAUSE_CLASS_ENVIRONMENT, Summary: "qamesh could not finish the run."}
	case verdict.GetStatus() == corev1.Status_STATUS_ERROR:
		return &corev1.RootCause{Class: corev1.CauseClass_CAUSE_CLASS_TEST, Summary: "The step cannot be carried out as it is written."}
	}
	return &corev1.RootCause{Class: corev1.CauseClass_CAUSE_CLASS_APPLICATION, Summary: "The page is not as the step expects."}
}
