package flow

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// RunCommand is the step that runs a flow's command, and the only one of a flow that has written none.
const RunCommand = "Run the flow's command"

const usualTimeLimit, longestTimeLimit = 10 * time.Minute, 6 * time.Hour

// IsRunCommand takes a step's text.
func IsRunCommand(text string) bool {
	return strings.EqualFold(strings.ReplaceAll(strings.TrimRight(text, ". "), "’", "'"), RunCommand)
}

// TimeLimit takes a program that may be nil.
func TimeLimit(p *corev1.Program) time.Duration {
	return cmp.Or(p.GetTimeLimit().AsDuration(), usualTimeLimit)
}

func validateProgram(f *corev1.Flow) error {
	p, runs := f.GetProgram(), slices.ContainsFunc(slices.Collect(All(f.GetSteps())), func(step *corev1.Step) bool { return IsRunCommand(step.GetText()) })
	switch {
	case runs && p.GetCommand() == "":
		return Fault(f, 0, `add "command": "pytest tests"`, "a step runs the flow's command, and it has none")
	case p == nil:
		return nil
	case p.GetDesktop() && p.GetSetup() == "":
		return Fault(f, 0, `add the command that starts the application: "setup": "myapp &"`, "a desktop flow needs a setup")
	case !p.GetDesktop() && p.GetSetup()+p.GetDesktopType() != "":
		return Fault(f, 0, `add "container_type": "desktop"; for steps that come first, write before`, "setup and desktop_type are for a desktop application")
	case !p.GetDesktop() && p.GetCommand() == "", p.GetJunit() != "" && p.GetCommand() == "":
		return Fault(f, 0, `add "command": "pytest tests"`, "junit and time_limit are for a command, and the flow has none")
	case p.GetCommand() != "" && !runs:
		return Fault(f, 0, "add the step: "+RunCommand, "the flow has a command and steps, and none of them runs it")
	case TimeLimit(p) < time.Second || TimeLimit(p) > longestTimeLimit:
		return Fault(f, 0, "give one from 1s to 6h", "time_limit cannot be %s", TimeLimit(p))
	}
	return nil
}
