package report

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// WriteText writes the closing results: a block for each flow that did not
// pass, the warnings, and the counts. It uses colour only if w is a terminal.
func WriteText(w io.Writer, flows []Flow) error {
	return terminalOf(w).writeResults(w, flows)
}

func (t terminal) writeResults(w io.Writer, flows []Flow) error {
	var blocks []string
	for _, f := range flows {
		if f.Status != Pass {
			blocks = append(blocks, t.problemBlock(f))
		}
	}
	blocks = append(blocks, t.warningBlocks(flows)...)
	code := ansiGreen
	if ExitCode(flows) != 0 {
		code = ansiRed
	}
	blocks = append(blocks, t.paint(code, tallyOf(flows).String())+"\n")
	if _, err := io.WriteString(w, strings.Join(blocks, "\n")); err != nil {
		return fmt.Errorf("write results: %w", err)
	}
	return nil
}

func (t terminal) problemBlock(f Flow) string {
	title := f.Name
	if at := f.endedAt(); at != "" {
		title += ", " + at
	}
	lines := reasonLines(f.Reason)
	if path := f.failingScreenshot(); path != "" {
		lines = append(lines, "Screenshot: "+belowWorkDir(path))
	}
	if path := f.Evidence.Trace; path != "" {
		lines = append(lines, "Trace: "+belowWorkDir(path))
	}
	return textBlock(t.status(f.Status), title, lines)
}

func (t terminal) warningBlocks(flows []Flow) []string {
	var blocks, shared []string
	add := func(title string, warnings []string) {
		if len(warnings) > 0 {
			blocks = append(blocks, textBlock(t.paint(ansiYellow, "WARN"), title, reasonLines(strings.Join(warnings, "\n"))))
		}
	}
	if len(flows) > 1 {
		for _, warning := range flows[0].Warnings {
			lacks := func(f Flow) bool { return !slices.Contains(f.Warnings, warning) }
			if !slices.ContainsFunc(flows, lacks) && !slices.Contains(shared, warning) {
				shared = append(shared, warning)
			}
		}
	}
	add("Every flow", shared)
	for _, f := range flows {
		add(f.Name, slices.DeleteFunc(slices.Clone(f.Warnings), func(s string) bool { return slices.Contains(shared, s) }))
	}
	return blocks
}

func textBlock(label, title string, lines []string) string {
	var b strings.Builder
	b.WriteString(label + "  " + Harmless(title) + "\n")
	for _, line := range lines {
		b.WriteString("  " + Harmless(line) + "\n")
	}
	return b.String()
}

// belowWorkDir shortens a path that is below the working directory.
func belowWorkDir(path string) string {
	if wd, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(wd, path); err == nil && filepath.IsLocal(rel) {
			return rel
		}
	}
	return path
}
