package flow

import (
	"cmp"
	"fmt"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/document"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// The limits of a flow and of its options. Sizes keep a request, and the
// instructions read from it, within one message of the bus.
const (
	DefaultTimeout = 10 * time.Second
	MaxTimeout     = 10 * time.Minute
	MaxRetries     = 10

	maxSteps       = 1000
	maxStepLength  = 4000
	maxNameLength  = 200
	maxFlowBytes   = 128 << 10
	maxOptionBytes = 256 << 10
	minSide        = 100
	maxSide        = 8192
)

var viewportFix = fmt.Sprintf(`give whole pixels from %d to %d: {"width": 375, "height": 812}`, minSide, maxSide)

func validSide(pixels uint32) bool { return minSide <= pixels && pixels <= maxSide }

// Fault returns an error at a line of a flow's file; line 0 means the flow's first.
func Fault(f *corev1.Flow, line uint32, fix, format string, args ...any) error {
	return &document.Error{File: cmp.Or(f.GetFile(), "flow"), Line: int(cmp.Or(line, f.GetLine())), Problem: fmt.Sprintf(format, args...), Fix: fix}
}

// Validate returns an error if a flow is incomplete or past a limit.
func Validate(f *corev1.Flow) error {
	switch v := f.GetViewport(); {
	case len(f.GetSteps()) == 0:
		return Fault(f, 0, `add "steps": ["Navigate to /", "Verify 'Welcome' is shown"]`, "the flow has no steps")
	case len(f.GetSteps()) > maxSteps:
		return Fault(f, 0, "split it into several", "the flow has more than %d steps", maxSteps)
	case utf8.RuneCountInString(f.GetName()) > maxNameLength:
		return Fault(f, 0, "shorten it", "the flow's name is longer than %d characters", maxNameLength)
	case v != nil && (!validSide(v.GetWidth()) || !validSide(v.GetHeight())):
		return Fault(f, 0, viewportFix, "the viewport cannot be %d by %d", v.GetWidth(), v.GetHeight())
	}
	for i, step := range f.GetSteps() {
		if step.GetText() == "" {
			return Fault(f, step.GetLine(), "write the step, or remove it", "step %d is empty", i+1)
		}
		if utf8.RuneCountInString(step.GetText()) > maxStepLength {
			return Fault(f, step.GetLine(), "put long text in a variable", "step %d is longer than %d characters", i+1, maxStepLength)
		}
	}
	if proto.Size(f) > maxFlowBytes {
		return Fault(f, 0, "split it into several", "the flow is larger than %d KiB", maxFlowBytes>>10)
	}
	return nil
}

// ValidateOptions returns an error if the options are past a limit.
func ValidateOptions(options *corev1.RunOptions) error {
	switch timeout := options.GetTimeout(); {
	case timeout != nil && (timeout.AsDuration() < 100*time.Millisecond || timeout.AsDuration() > MaxTimeout):
		return fmt.Errorf("the timeout must be from 100ms to %s, not %s", MaxTimeout, timeout.AsDuration())
	case options.GetRetries() > MaxRetries:
		return fmt.Errorf("there can be at most %d retries", MaxRetries)
	case proto.Size(options) > maxOptionBytes:
		return fmt.Errorf("variables and secrets together are larger than %d KiB", maxOptionBytes>>10)
	}
	return nil
}
