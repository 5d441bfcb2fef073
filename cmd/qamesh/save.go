package main

import (
	"io"
	"path/filepath"

	"github.com/qamesh/qamesh/libs/flowfile"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/lesson"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/report"
)

// spellOut gathers, for --save-flows, the flows that passed, with what is remembered in place of a model's part.
func (f *runFlags) spellOut(memories []*corev1.Memory, passed []*corev1.Flow) {
	saved := map[[2]string]bool{}
	for _, ran := range passed {
		if name := [2]string{ran.GetFile(), memory.FlowName(ran)}; !saved[name] {
			spelled := lesson.Spell(ran, memories)
			spelled.Name, saved[name], f.spelled = name[1], true, append(f.spelled, spelled)
		}
	}
}

func (f *runFlags) writeSpelled(w io.Writer, _ []report.Flow) error {
	return flowfile.Write(w, filepath.Dir(f.saveFlows), f.spelled)
}
