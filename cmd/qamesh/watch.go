package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/qamesh/qamesh/libs/flowfile"
	"github.com/qamesh/qamesh/libs/loginstate"
	"github.com/qamesh/qamesh/libs/report"
)

// lookEvery is how often files are looked at. Polling sees a save by renaming, a new folder and a mounted volume alike.
const lookEvery = 250 * time.Millisecond

// A watch repeats a whole command line, so that each run reads the settings anew.
type watch struct {
	paths []string
	// read holds the files that runs have needed, and written the files and folders that they write.
	read    map[string]bool
	written []string
}

type watchKey struct{}

// watchOf is nil unless cmd is one of a watch's runs.
func watchOf(cmd *cobra.Command) *watch {
	w, _ := cmd.Context().Value(watchKey{}).(*watch)
	return w
}

func startsWatch(cmd *cobra.Command) bool {
	asked, _ := cmd.Flags().GetBool("watch")
	return asked && watchOf(cmd) == nil
}

// watch ends with the exit code of the last run.
func (f *runFlags) watch(cmd *cobra.Command, paths []string) error {
	if err := needsPaths(cmd, paths); err != nil {
		return err
	} else if f.debug || f.pauseAt != nil || f.confirm {
		return errors.New("--watch cannot be used with --debug, --pause-at or --confirm\n  Try: leave one of them out")
	}
	w := &watch{paths: paths, read: map[string]bool{}}
	w.note(cmd, f, flowfile.Suite{})
	ctx := context.WithValue(cmd.Context(), watchKey{}, w)
	for {
		before, start := w.look(), time.Now()
		code := finish(newRoot().ExecuteContext(ctx))
		if ctx.Err() != nil {
			return exit{code: code}
		}
		// A file that this run was the first to need has not changed for that.
		for path, now := range w.look() {
			if _, known := before[path]; !known && w.read[path] && now.modified < start.UnixNano() {
				before[path] = now
			}
		}
		fmt.Fprintln(cmd.ErrOrStderr(), "\nWatching for changes. Ctrl-C ends.")
		changed := w.await(ctx, before)
		if changed == "" {
			return exit{code: code}
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "\nChanged: %s\n", report.Harmless(filepath.Base(changed)))
	}
}

// note learns what a run reads and writes. A nil watch has no use for that.
func (w *watch) note(cmd *cobra.Command, f *runFlags, suite flowfile.Suite) {
	if w == nil {
		return
	}
	envFiles, _ := cmd.Flags().GetStringArray("env-file")
	for _, path := range slices.Concat(suite.Files, suite.Unread, suite.Tables, envFiles, []string{flowfile.SettingsFile}) {
		w.read[absolute(path)] = true
	}
	for _, path := range []string{f.json, f.junit, f.html, f.saveFlows, f.lock, f.dataDir, f.baselines} {
		if path != "" && !slices.Contains(w.written, absolute(path)) {
			w.written = append(w.written, absolute(path))
		}
	}
}

func absolute(path string) string {
	full, _ := filepath.Abs(path)
	return full
}

type fileState struct{ size, modified int64 }

func (w *watch) look() map[string]fileState {
	states := map[string]fileState{}
	for _, path := range slices.AppendSeq(flowfile.Find(w.paths, w.written), maps.Keys(w.read)) {
		if info, err := os.Stat(path); err == nil {
			states[absolute(path)] = fileState{info.Size(), info.ModTime().UnixNano()}
		}
	}
	return states
}

// await returns a file that has changed, once all have been still for a moment; "" if ctx ends first.
func (w *watch) await(ctx context.Context, before map[string]fileState) string {
	for last := before; ; {
		select {
		case <-ctx.Done():
			return ""
		case <-time.After(lookEvery):
		}
		now := w.look()
		if maps.Equal(now, last) {
			for _, path := range slices.AppendSeq(slices.Collect(maps.Keys(now)), maps.Keys(before)) {
				if now[path] != before[path] && !w.wrote(path) {
					return path
				}
			}
			before = now
		}
		last = now
	}
}

func (w *watch) wrote(path string) bool {
	within := func(own string) bool { return strings.HasPrefix(path, own+string(filepath.Separator)) }
	return slices.Contains(w.written, path) || !w.read[path] && slices.ContainsFunc(w.written, within) || loginstate.Holds(path)
}
