package coordinator

import (
	"context"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// request carries out a Request or a ResponseCheck.
func (r *stepRun) request(context.Context, *corev1.Instruction) (*corev1.Outcome, error) {
	return outcome.Error("This version of qamesh does not know that kind of instruction."), nil
}
