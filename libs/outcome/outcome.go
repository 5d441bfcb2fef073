// Package outcome builds the verdicts that services hand to one another.
package outcome

import (
	"fmt"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Pass says that the work ran and held, and what was seen.
func Pass(format string, args ...any) *corev1.Outcome {
	return &corev1.Outcome{Status: corev1.Status_STATUS_PASS, Detail: fmt.Sprintf(format, args...)}
}

// Fail says that the application did not do what a step says.
func Fail(format string, args ...any) *corev1.Outcome {
	return &corev1.Outcome{Status: corev1.Status_STATUS_FAIL, Detail: fmt.Sprintf(format, args...)}
}

// Error says that qamesh could not find out.
func Error(format string, args ...any) *corev1.Outcome {
	return &corev1.Outcome{Status: corev1.Status_STATUS_ERROR, Detail: fmt.Sprintf(format, args...)}
}

// Advise adds what the author could try, and returns o.
func Advise(o *corev1.Outcome, advice string) *corev1.Outcome {
	o.Advice = advice
	return o
}

// Because adds the kind of trouble and what it is about, and returns o.
func Because(o *corev1.Outcome, reason corev1.Reason, subject string) *corev1.Outcome {
	o.Reason, o.Subject = reason, subject
	return o
}

// Passed is true only for an explicit pass: a missing outcome is not one.
func Passed(o *corev1.Outcome) bool { return o.GetStatus() == corev1.Status_STATUS_PASS }

// Stumbled is true if one of some attempts did not pass, other than by an interruption or a fault of qamesh's. A pass after that is flaky.
func Stumbled(attempts []*corev1.Attempt) bool {
	return slices.ContainsFunc(attempts, func(a *corev1.Attempt) bool {
		return !Passed(a.GetOutcome()) && !slices.Contains([]corev1.Reason{corev1.Reason_REASON_INTERRUPTED, corev1.Reason_REASON_FAULT}, a.GetOutcome().GetReason())
	})
}

// Quote puts a user's or a page's text into a message: on one line, in quotes,
// and cut if it is long.
func Quote(text string) string {
	return `"` + strings.NewReplacer("\n", " ", "\r", " ", "\t", " ").Replace(Clip(text, 160)) + `"`
}

// Clip cuts text to that many characters and an ellipsis.
func Clip(text string, most int) string {
	for i := range text {
		if most--; most < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
