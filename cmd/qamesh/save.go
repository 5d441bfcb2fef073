package main

import (
	"context"
	"io"
	"path/filepath"

	"github.com/qamesh/qamesh/libs/client"
	"github.com/qamesh/qamesh/libs/flowfile"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/lesson"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/report"
)

// spellOut gathers, for --save-flows, the flows that passed, with what is remembered in place of a model's part.
func (f *runFlags) spellOut(ctx context.Context, c client.Client, requests []*coordinatorv1.SubmitRequest) error {
	if f.saveFlows == "" {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	memories, err := c.Memories(ctx, workspace)
	if err != nil {
		return err
	}
	saved := map[[2]string]bool{}
	for _, req := range requests {
		// The record has been cleared of passwords that came to light in the run.
		record, err := c.Coordinator.GetExecution(ctx, &coordinatorv1.GetExecutionRequest{ExecutionId: req.GetExecutionId()})
		if err != nil {
			return err
		}
		ran := record.GetExecution().GetFlow()
		if name := [2]string{ran.GetFile(), memory.FlowName(ran)}; record.GetExecution().GetStatus() == corev1.Status_STATUS_PASS && !saved[name] {
			spelled := lesson.Spell(ran, memories)
			spelled.Name, saved[name], f.spelled = name[1], true, append(f.spelled, spelled)
		}
	}
	return nil
}

func (f *runFlags) writeSpelled(w io.Writer, _ []report.Flow) error {
	return flowfile.Write(w, filepath.Dir(f.saveFlows), f.spelled)
}
