package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/report"
)

func newMergeCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use: "merge SHARD.json...", Short: "Join the results of a run's shards",
		Long: "Join the files that run --shard I/N --json wrote. Evidence is looked for in a data directory beside each.\n\n" +
			"Exit code: that of one run of all the flows; 2 if a shard is missing, given twice or from another selection.",
		Example: "  qamesh merge 'shards/*/results.json' --html report.html",
		RunE:    f.merge,
	}
	for name, into := range map[string]*string{"json": &f.json, "junit": &f.junit, "html": &f.html} {
		cmd.Flags().StringVar(into, name, "", "write all the results to `FILE`, as run does")
		cmd.Flags().Lookup(name).Annotations = map[string][]string{notASetting: {}}
	}
	f.declareGitHub(cmd.Flags())
	return cmd
}

func (f *runFlags) merge(cmd *cobra.Command, patterns []string) error {
	if len(patterns) == 0 {
		return errors.New("no shard's results were given\n  Try: qamesh merge shard-1.json shard-2.json")
	}
	files, outputs := matching(patterns), f.outputs()
	for _, o := range outputs {
		if slices.ContainsFunc(files, func(file string) bool { return sameFile(file, o.path) }) {
			return fmt.Errorf("%s %s is also given as a shard\n  Try: name another file", o.flag, o.path)
		}
	}
	if err := checkOutputs(outputs); err != nil {
		return err
	}
	parts := make([]report.Part, len(files))
	for i, file := range files {
		if slices.ContainsFunc(files[:i], func(earlier string) bool { return sameFile(earlier, file) }) {
			return fmt.Errorf("%s is given twice\n  Try: keep one of them", file)
		} else if err := readShard(file, &parts[i]); err != nil {
			return err
		}
	}
	results, err := report.Merge(parts)
	if err != nil {
		return err
	}
	return f.conclude(cmd, results, nil, report.WriteText)
}

// matching expands the patterns that a shell has not. One that fits nothing stays, to be missed by name.
func matching(patterns []string) (files []string) {
	for _, pattern := range patterns {
		found, _ := filepath.Glob(pattern)
		if _, err := os.Stat(pattern); err == nil || found == nil {
			found = []string{pattern}
		}
		files = append(files, found...)
	}
	return files
}

func readShard(file string, into *report.Part) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return document.FileError(file, err)
	}
	if into.File = file; json.Unmarshal(text, &into.Flows) != nil || into.Flows == nil {
		return fmt.Errorf("%s is not a run's results, or is cut short\n  Try: give the files that run --shard I/N --json FILE wrote", file)
	}
	dir, err := filepath.Abs(filepath.Dir(file))
	report.Relocate(into.Flows, dir)
	return err
}
