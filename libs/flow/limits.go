package flow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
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
	MaxNameLength  = 200
	MaxLocks       = 20
	// MaxSteps counts the steps inside blocks and groups too.
	MaxSteps = 1000
	// MaxDepth is how many blocks and groups may be around a step.
	MaxDepth = 8
	// MaxTurns is how often a loop may repeat, and how many turns a goal may take.
	MaxTurns = 100
	// MaxVariables bounds a flow's variables, a group's parameters and a table's columns.
	MaxVariables = 200
	// MaxStepLength is in characters.
	MaxStepLength = 4000

	// maxRuns counts a step once for each turn of the loops around it.
	maxRuns        = 10_000
	maxFlowBytes   = 128 << 10
	maxOptionBytes = 256 << 10
	minSide        = 100
	maxSide        = 8192
)

// ViewportFix says what a viewport may be.
var ViewportFix = fmt.Sprintf(`give whole pixels from %d to %d: {"width": 375, "height": 812}`, minSide, maxSide)

// ValidSide reports whether a viewport may be that wide or tall.
func ValidSide(pixels uint32) bool { return minSide <= pixels && pixels <= maxSide }

// Fault returns an error at a line of a flow's file; line 0 means the flow's first.
func Fault(f *corev1.Flow, line uint32, fix, format string, args ...any) error {
	return &document.Error{File: cmp.Or(f.GetFile(), "flow"), Line: int(cmp.Or(line, f.GetLine())), Problem: fmt.Sprintf(format, args...), Fix: fix}
}

// StepFault returns an error at a step, which may be from another file than its flow.
func StepFault(f *corev1.Flow, step *corev1.Step, fix, format string, args ...any) error {
	return Fault(&corev1.Flow{File: cmp.Or(step.GetFile(), f.GetFile()), Line: f.GetLine()}, step.GetLine(), fix, format, args...)
}

// Validate returns an error if a flow is incomplete or past a limit.
func Validate(f *corev1.Flow) error {
	switch v := f.GetViewport(); {
	case len(f.GetSteps()) == 0:
		return Fault(f, 0, `add "steps": ["Navigate to /", "Verify 'Welcome' is shown"]`, "the flow has no steps")
	case len(f.GetVariables()) > MaxVariables:
		return Fault(f, 0, "keep those that its steps use", "the flow has more than %d variables", MaxVariables)
	case len(f.GetLocks()) > MaxLocks:
		return Fault(f, 0, "name only what flows share", "the flow has more than %d locks", MaxLocks)
	case utf8.RuneCountInString(f.GetName()) > MaxNameLength:
		return Fault(f, 0, "shorten it", "the flow's name is longer than %d characters", MaxNameLength)
	case v != nil && (!ValidSide(v.GetWidth()) || !ValidSide(v.GetHeight())):
		return Fault(f, 0, ViewportFix, "the viewport cannot be %d by %d", v.GetWidth(), v.GetHeight())
	}
	size := extent{flow: f}
	for i, step := range f.GetSteps() {
		if err := size.add(step, i+1, 0, 1); err != nil {
			return err
		}
	}
	for _, step := range slices.Concat(f.GetBefore(), f.GetAfter()) {
		if err := size.add(step, 0, 0, 1); err != nil {
			return err
		}
	}
	if proto.Size(f) > maxFlowBytes {
		return Fault(f, 0, "split it into several", "the flow is larger than %d KiB", maxFlowBytes>>10)
	}
	return validateProgram(f)
}

// An extent is how much of a flow has been checked so far.
type extent struct {
	flow        *corev1.Flow
	steps, runs int
}

// add checks a step that is in the flow's step of that index, inside depth
// blocks, and may run turns times.
func (e *extent) add(step *corev1.Step, index, depth, turns int) error {
	e.steps, e.runs = e.steps+1, e.runs+turns
	inner, loop := Inner(step), step.GetLoop()
	switch {
	case e.steps > MaxSteps:
		return Fault(e.flow, 0, "split it into several", "the flow has more than %d steps", MaxSteps)
	case e.runs > maxRuns:
		return StepFault(e.flow, step, "repeat less often", "with its repeats, the flow has more than %d steps", maxRuns)
	case depth > MaxDepth:
		return StepFault(e.flow, step, "flatten them", "blocks and groups are nested more than %d deep", MaxDepth)
	case Title(step) == "", step.GetBlock() != nil && len(inner) == 0,
		(step.GetBranch() != nil || loop.GetUntil() != nil) && Condition(step).GetText() == "":
		return StepFault(e.flow, step, "write the step, or remove it", "%s is empty", StepName(index))
	case utf8.RuneCountInString(Title(step)) > MaxStepLength:
		return StepFault(e.flow, step, "put long text in a variable", "%s is longer than %d characters", StepName(index), MaxStepLength)
	case loop != nil && (loop.GetTimes() < 1 || loop.GetTimes() > MaxTurns):
		return StepFault(e.flow, step, fmt.Sprintf("give a count from 1 to %d", MaxTurns), "%s cannot repeat %d times", StepName(index), loop.GetTimes())
	}
	for _, each := range inner {
		if err := e.add(each, index, depth+1, turns*int(max(1, loop.GetTimes()))); err != nil {
			return err
		}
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
	case options.GetModels().GetGoalTurns() > MaxTurns:
		return fmt.Errorf("a goal can have at most %d turns", MaxTurns)
	case options.GetModels().GetTimeout().AsDuration() < 0 || options.GetModels().GetTimeout().AsDuration() > time.Hour:
		return errors.New("a model's timeout can be at most an hour")
	case proto.Size(options) > maxOptionBytes:
		return fmt.Errorf("variables, secrets, stubs and certificates together are larger than %d KiB", maxOptionBytes>>10)
	}
	return nil
}
