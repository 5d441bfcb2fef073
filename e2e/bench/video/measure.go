package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	videov1 "github.com/qamesh/qamesh/libs/gen/qamesh/video/v1"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/video"
)

// A result counts actions, then recordings.
type result struct{ done, read, right, recordings, replayed int }

// measure gives the agent the file's bytes, under a name that says nothing.
func (b *bench) measure(ctx context.Context, f flow, file string) (result, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return result{}, err
	}
	agent := video.New(nil, b.scratch, model.Set{}).Handler.(videov1.VideoServiceServer)
	answer, err := agent.Analyze(ctx, &videov1.AnalyzeRequest{File: &corev1.InputFile{Name: "recording", At: &corev1.InputFile_Content{Content: content}}})
	if err != nil {
		return result{}, fmt.Errorf("%s: %w", file, err)
	}
	var steps []string
	for _, s := range answer.GetAnalysis().GetScenarios() {
		steps = append(steps, scenario.Texts(s.GetSteps())...)
	}
	found := actionsIn(steps)
	r := result{done: len(f.Actions), read: len(found), right: inOrder(f.Actions, found), recordings: 1}
	verdict := ""
	if b.replay && len(steps) > 0 {
		if !strings.HasPrefix(steps[0], "Navigate ") {
			steps = slices.Insert(steps, 0, "Navigate to "+f.Start)
		}
		err := b.onFresh(ctx, f.app(), func(base string) error {
			_, err := b.runSteps(ctx, f, base, steps, "none")
			return err
		})
		if _, failed := errors.AsType[*exec.ExitError](err); failed {
			verdict = ", does not replay"
		} else if err != nil {
			return r, err
		} else {
			verdict, r.replayed = ", replays", 1
		}
	}
	fmt.Printf("%s: %d of %d actions, and %d wrong%s\n", filepath.Base(file), r.right, r.done, r.read-r.right, verdict)
	if b.verbose {
		fmt.Println("    " + strings.Join(steps, "\n    "))
	}
	return r, nil
}

// A table has a row for each style, and for each application.
type table map[string]result

func (t table) add(app, style string, r result) {
	for _, row := range []string{"style " + style, "application " + app, "total"} {
		sum := t[row]
		t[row] = result{sum.done + r.done, sum.read + r.read, sum.right + r.right, sum.recordings + r.recordings, sum.replayed + r.replayed}
	}
}

func (t table) print(to io.Writer) error {
	w := tabwriter.NewWriter(to, 0, 0, 3, ' ', 0)
	fmt.Fprintln(w, "\n\tactions given back\tactions read that are right\tflows that replay")
	for _, row := range slices.Sorted(maps.Keys(t)) {
		r := t[row]
		fmt.Fprintf(w, "%s\t%d of %d (%d%%)\t%d of %d (%d%%)\t%d of %d\n", row,
			r.right, r.done, 100*r.right/r.done, r.right, r.read, 100*r.right/max(1, r.read), r.replayed, r.recordings)
	}
	return w.Flush()
}
