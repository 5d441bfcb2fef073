package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qamesh/qamesh/internal/runner"
	"github.com/qamesh/qamesh/libs/batch"
	"github.com/qamesh/qamesh/libs/datadir"
	"github.com/qamesh/qamesh/libs/flow"
	"github.com/qamesh/qamesh/libs/flowfile"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/libs/store"
)

// selectFlows loads the flows at paths and applies --grep, --tag, --skip-tag and --last-failed.
// A flow brings its login and its file's before and after steps, whatever those say of them.
func (f *runFlags) selectFlows(cmd *cobra.Command, paths []string) (batch.Selection, error) {
	notices := cmd.ErrOrStderr()
	glossary, err := f.glossary()
	if err != nil {
		return batch.Selection{}, err
	}
	failed, paths, err := f.lastFailures(cmd.Context(), paths)
	if err != nil {
		return batch.Selection{}, err
	}
	suite, err := flowfile.Load(paths, []string{f.json, f.junit, f.lock, f.dataDir, f.state}, glossary)
	watchOf(cmd).note(cmd, f, suite)
	for _, notice := range suite.Notices {
		fmt.Fprintln(notices, "qamesh:", report.Harmless(notice))
	}
	if err != nil {
		return batch.Selection{}, err
	}
	wanted, unwanted := flowfile.SplitTags(strings.Join(f.tags, ",")), flowfile.SplitTags(strings.Join(f.skipTags, ","))
	all, where := suite.Flows, strings.Join(paths, ", ")
	named, tagged, listed := 0, 0, map[*corev1.Flow]bool{}
	for _, each := range all {
		if hooks := suite.Hooks[each]; each == hooks.Setup || each == hooks.Cleanup {
			listed[each] = f.lastFailed && failed(each)
		} else if strings.Contains(strings.ToLower(flow.Expand(each.GetName(), each.GetRow())), strings.ToLower(f.grep)) {
			if named++; (wanted == nil || hasTag(each, wanted...)) && !hasTag(each, unwanted...) {
				tagged, listed[each] = tagged+1, failed(each)
			}
		}
	}
	chosen := batch.Select(suite, listed)
	switch {
	case named == 0:
		return chosen, fmt.Errorf("no flow selected: of the %d in %s, none has %q in its name\n  Try: correct --grep, or leave it out", len(all), where, f.grep)
	case tagged == 0:
		return chosen, fmt.Errorf("no flow selected: --tag and --skip-tag leave none of the %d in %s\n  Try: correct them; the flows' tags are: %s", named, where, tagsOf(all))
	case len(chosen.Flows) == 0:
		return chosen, fmt.Errorf("no flow selected: of the %d in %s, none failed when it last ran\n  Try: leave out --last-failed", tagged, where)
	}
	for _, tag := range wanted {
		if !slices.ContainsFunc(all, func(each *corev1.Flow) bool { return hasTag(each, tag) }) {
			fmt.Fprintf(notices, "qamesh: no flow has the tag %q\n", tag)
		}
	}
	return chosen, nil
}

// lastFailures returns the test for --last-failed, and paths or, if there are none, the files of the flows that failed.
func (f *runFlags) lastFailures(ctx context.Context, paths []string) (func(*corev1.Flow) bool, []string, error) {
	if !f.lastFailed {
		return func(*corev1.Flow) bool { return true }, paths, nil
	}
	run, err := f.intake()
	if err != nil {
		return nil, nil, err
	}
	data, err := datadir.Open(ctx, f.dataDir)
	if err != nil {
		return nil, nil, err
	}
	failed, err := data.Store.LastFailed(ctx, runner.Workspace)
	if err := errors.Join(err, data.Close()); err != nil {
		return nil, nil, err
	}
	var files []string
	for _, id := range failed {
		if _, err := os.Stat(id.File); err == nil && !slices.Contains(files, id.File) {
			files = append(files, id.File)
		}
	}
	if files == nil {
		return nil, nil, fmt.Errorf("no flow selected: %s has no record of one that failed when it last ran\n  Try: leave out --last-failed", f.dataDir)
	} else if len(paths) > 0 {
		files = paths
	}
	return func(each *corev1.Flow) bool {
		name := run.Prepare(each).Flow.GetName()
		return slices.ContainsFunc(failed, func(id store.FlowID) bool { return id.Name == name && sameFile(id.File, each.GetFile()) })
	}, files, nil
}

func hasTag(f *corev1.Flow, tags ...string) bool {
	return slices.ContainsFunc(f.GetTags(), func(own string) bool {
		return slices.ContainsFunc(tags, func(tag string) bool { return strings.EqualFold(tag, own) })
	})
}

func tagsOf(flows []*corev1.Flow) string {
	var tags []string
	for _, each := range flows {
		tags = append(tags, each.GetTags()...)
	}
	if slices.Sort(tags); tags == nil {
		return "none"
	}
	return report.Harmless(strings.Join(slices.Compact(tags), ", "))
}
