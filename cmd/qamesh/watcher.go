package main

import (
	"github.com/qamesh/qamesh/libs/flow"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/report"
)

// A watcher shows a run's progress and gathers its results.
type watcher struct {
	batch
	locate   func(key string) string
	progress *report.Progress
	results  []report.Flow
}

func newWatcher(work batch, locate func(string) string, progress *report.Progress) *watcher {
	return &watcher{batch: work, locate: locate, progress: progress, results: make([]report.Flow, len(work.requests))}
}

func (w *watcher) Event(i int, event *coordinatorv1.Event) {
	switch kind := event.GetKind().(type) {
	case *coordinatorv1.Event_AttemptStarted:
		f := w.requests[i].GetFlow()
		w.progress.Started(event.GetExecutionId(), f.GetName(), int(event.GetAttempt()), flow.Texts(f))
	case *coordinatorv1.Event_StepFinished:
		w.progress.StepDone(event.GetExecutionId(), report.FromStep(kind.StepFinished, w.locate))
	}
}

func (w *watcher) Ended(i int, execution *corev1.Execution) {
	w.results[i] = report.FromExecution(execution, w.locate)
	w.results[i].Warnings = append(w.results[i].Warnings, w.warnings[i]...)
	w.progress.Finished(execution.GetId(), w.results[i])
}

// finish returns a result for every request, in order. One that never ended,
// because of fault, is an ERROR.
func (w *watcher) finish(fault error) []report.Flow {
	for i, req := range w.requests {
		if w.results[i].Status == "" {
			w.Ended(i, &corev1.Execution{Id: req.GetExecutionId(), Flow: req.GetFlow(), Attempts: []*corev1.Attempt{
				{Number: 1, FailedStep: 1, Outcome: outcome.Error("qamesh stopped before this flow ended: %v", fault)},
			}})
		}
	}
	w.progress.Close()
	return w.results
}
