package generate

import (
	"path/filepath"
	"slices"
	"time"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	ticketv1 "github.com/qamesh/qamesh/libs/gen/qamesh/ticket/v1"
	"github.com/qamesh/qamesh/libs/report"
)

// FailureOf returns what a bug report says of a flow. open returns nil for evidence that is gone.
// The HAR and the trace stay behind, since they hold all that the application sent.
func FailureOf(f report.Flow, open func(path string) *corev1.InputFile) *ticketv1.Failure {
	failure := &ticketv1.Failure{Flow: f.Name, FailedStep: uint32(f.FailedStep), Reason: f.Reason}
	for _, step := range f.Steps {
		failure.Steps = append(failure.Steps, step.Text)
	}
	if f.Criteria != nil {
		failure.Steps = append(failure.Steps, f.Criteria.Text)
	}
	if f.FailedIn != "" || f.FailedStep > len(failure.GetSteps()) {
		failure.FailedStep = 0
	}
	if cause := f.RootCause; cause != nil {
		failure.Cause = cause.Summary
		for _, clue := range cause.Evidence {
			failure.Clues = append(failure.Clues, clue.Text)
		}
	}
	at := f.Summary.Environment
	for _, detail := range [][2]string{
		{"Base URL", at.BaseURL}, {"Browser", f.Summary.Browser}, {"Device", at.Device}, {"Viewport", at.Viewport},
		{"Started", f.Summary.StartedAt.UTC().Format(time.RFC3339)}, {"Execution", f.ExecutionID},
	} {
		if detail[1] != "" {
			failure.Details = append(failure.Details, detail[0]+": "+detail[1])
		}
	}
	paths := []string{"", f.Evidence.Console, f.Evidence.Video}
	for _, shot := range f.Screenshots {
		if shot.Step <= f.FailedStep {
			paths[0] = shot.Path
		}
	}
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return path == "" }) {
		if file := open(path); file != nil {
			file.Name, failure.Evidence = filepath.Base(path), append(failure.Evidence, file)
		}
	}
	return failure
}
