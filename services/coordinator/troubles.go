package coordinator

import (
	"fmt"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// troubles lists what did not pass, in order. There are several only after a soft check.
type troubles []trouble

type trouble struct {
	// where names the step; empty if the reader knows it already.
	where   string
	verdict *corev1.Outcome
}

// mostTroubles bounds a reason's length; each step's own result has the rest.
const mostTroubles = 50

func (t *troubles) add(where string, verdict *corev1.Outcome) {
	*t = append(*t, trouble{where, verdict})
}

// verdict has the status and kind of the first trouble, so that a false check is never
// hidden by a later ERROR, and the details of all. It is nil if there are none.
func (t troubles) verdict() *corev1.Outcome {
	if len(t) == 0 {
		return nil
	}
	all := &corev1.Outcome{Status: t[0].verdict.GetStatus(), Confidence: t[0].verdict.GetConfidence(), Reason: t[0].verdict.GetReason(), Subject: t[0].verdict.GetSubject()}
	var lines []string
	for i, each := range t[:min(len(t), mostTroubles)] {
		detail := each.verdict.GetDetail()
		if advice := each.verdict.GetAdvice(); i == len(t)-1 {
			all.Advice = advice
		} else if advice != "" {
			detail += "\nTry: " + advice
		}
		if each.where != "" {
			detail = each.where + " — " + detail
		}
		lines = append(lines, detail)
	}
	if len(t) > mostTroubles {
		lines = append(lines, fmt.Sprintf("And %d more.", len(t)-mostTroubles))
	}
	all.Detail = strings.Join(lines, "\n")
	return all
}
