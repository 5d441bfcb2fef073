package report

import (
	"cmp"
	"slices"

	flows "github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Place is a line of a flow file.
type Place struct {
	File string `json:"file"`
	// Line counts from 1; 0 if it is not known.
	Line int `json:"line,omitempty"`
}

// failedAt is where the step that ended the attempt is written, or else its flow; nil if no step did.
func (a Attempt) failedAt(flow *corev1.Flow) *Place {
	if a.FailedStep == 0 || flow.GetFile() == "" {
		return nil
	}
	place := &Place{flow.GetFile(), int(flow.GetLine())}
	point := func(step *corev1.Step) {
		if step.GetLine() > 0 {
			*place = Place{cmp.Or(step.GetFile(), flow.GetFile()), int(step.GetLine())}
		}
	}
	var written []*corev1.Step
	var ran []Step
	switch at := a.FailedStep - 1; {
	case a.FailedIn == "before":
		written, ran = flow.GetBefore(), a.Before.Steps
	case a.FailedIn == "after":
		written, ran = flow.GetAfter(), a.After.Steps
	case at < len(flow.GetSteps()):
		point(flow.GetSteps()[at])
		written, ran = stepsIn(flow.GetSteps()[at]), a.Steps[at].Steps
	}
	// A block's results leave out the steps that did not run, so they are matched by their words.
	for {
		failed := slices.IndexFunc(ran, func(s Step) bool { return s.Status == Fail || s.Status == Error })
		same := func(step *corev1.Step) bool { return flows.Title(step) == ran[failed].Text }
		if failed < 0 {
			return place
		}
		at := slices.IndexFunc(written, same)
		if at < 0 || slices.ContainsFunc(written[at+1:], same) {
			return place
		}
		point(written[at])
		written, ran = stepsIn(written[at]), ran[failed].Steps
	}
}

func stepsIn(block *corev1.Step) []*corev1.Step {
	return slices.Concat(block.GetGroup().GetSteps(), block.GetBranch().GetThen(), block.GetBranch().GetOtherwise(), block.GetLoop().GetSteps())
}
