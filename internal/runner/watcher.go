package runner

import (
	"github.com/qamesh/qamesh/libs/batch"
	"github.com/qamesh/qamesh/libs/flow"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/report"
)

// A watcher shows a run's progress and gathers its results.
type watcher struct {
	batch.Batch
	locate   func(key string) string
	progress *report.Progress
	results  []report.Flow
	// passed holds, for each request that has, its flow as the record has it: cleared of passwords that came to light in the run.
	passed []*corev1.Flow
	// paused is nil unless flows may pause. It returns when the flow has been told to go on.
	paused func(i int, pause *coordinatorv1.Pause)
	// pauses holds the number of each request's last.
	pauses map[int]uint32
}

func newWatcher(work batch.Batch, locate func(string) string, progress *report.Progress) *watcher {
	return &watcher{
		Batch: work, locate: locate, progress: progress, results: make([]report.Flow, len(work.Requests)), pauses: map[int]uint32{},
		passed: make([]*corev1.Flow, len(work.Requests)),
	}
}

func (w *watcher) Event(i int, event *coordinatorv1.Event) {
	switch kind := event.GetKind().(type) {
	case *coordinatorv1.Event_AttemptStarted:
		f := w.Requests[i].GetFlow()
		w.progress.Started(event.GetExecutionId(), f.GetName(), int(event.GetAttempt()), flow.Texts(f))
	case *coordinatorv1.Event_StepFinished:
		w.progress.StepDone(event.GetExecutionId(), report.FromStep(kind.StepFinished, w.locate))
	case *coordinatorv1.Event_Paused:
		if number := kind.Paused.GetNumber(); number > w.pauses[i] && w.paused != nil {
			w.pauses[i] = number
			w.paused(i, kind.Paused)
		}
	}
}

func (w *watcher) Interrupted() {
	if w.CleansUp() {
		w.progress.Say("Stopping. The after steps still run; press Ctrl-C again to skip them.")
	}
}

// add puts the results of logins that ran again after all the others.
func (w *watcher) add(renewed ...*corev1.Execution) {
	for _, execution := range renewed {
		result := report.FromExecution(execution, w.locate)
		result.Renewal = true
		w.results = append(w.results, result)
		w.progress.Finished(execution.GetId(), result)
	}
}

func (w *watcher) Ended(i int, execution *corev1.Execution) {
	w.results[i] = report.FromExecution(execution, w.locate)
	w.results[i].Warnings = append(w.results[i].Warnings, w.Warnings[i]...)
	if w.progress.Finished(execution.GetId(), w.results[i]); w.results[i].Status == report.Pass {
		w.passed[i] = execution.GetFlow()
	}
}

// finish returns a result for every request, in order. One that never ended,
// because of fault, is an ERROR.
func (w *watcher) finish(fault error) []report.Flow {
	for i, req := range w.Requests {
		if w.results[i].Status == "" {
			w.Ended(i, &corev1.Execution{Id: req.GetExecutionId(), Flow: req.GetFlow(), Attempts: []*corev1.Attempt{
				{Number: 1, FailedStep: 1, Outcome: outcome.Error("qamesh stopped before this flow ended: %v", fault)},
			}})
		}
	}
	w.progress.Close()
	return w.results
}

// skipped returns the results of a run that was not approved.
func skipped(work batch.Batch) (results []report.Flow) {
	refused := &corev1.Attempt{Number: 1, Outcome: &corev1.Outcome{Status: corev1.Status_STATUS_SKIPPED, Detail: "The run was not approved."}}
	for _, req := range work.Requests {
		results = append(results, report.FromExecution(&corev1.Execution{Flow: req.GetFlow(), Attempts: []*corev1.Attempt{refused}}, func(string) string { return "" }))
	}
	return results
}
