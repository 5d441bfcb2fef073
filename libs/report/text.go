package report

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// mostClues is how much of a root cause's evidence a terminal shows.
const mostClues = 3

// WriteText writes the closing results: a block for each flow that did not
// pass or was flaky, the causes that flows share, the heals, what models
// made of steps, the warnings, and the counts. It uses colour only if w is a terminal.
func WriteText(w io.Writer, flows []Flow) error {
	return terminalOf(w).writeResults(w, flows)
}

func (t terminal) writeResults(w io.Writer, flows []Flow) error {
	var blocks []string
	groups := causeGroups(flows)
	for i, f := range flows {
		cause := f.causeLines(mostClues)
		if slices.ContainsFunc(groups, func(g causeGroup) bool { return slices.Contains(g.members[1:], i) }) {
			cause = cause[:1] // The first of its group gives the rest.
		}
		if history := f.History.String(); history != "" {
			cause = append(cause, "History: "+history)
		}
		if f.Flaky {
			blocks = append(blocks, textBlock(t.paint(ansiYellow, "FLAKY"), f.Name, append(reasonLines(strings.Join(f.Warnings, "\n")), cause...)))
		} else if f.Status != Pass {
			blocks = append(blocks, t.problemBlock(f, cause))
		}
	}
	for _, g := range groups {
		blocks = append(blocks, t.groupBlock(g, flows))
	}
	for _, h := range openHeals(flows) {
		title := fmt.Sprintf("%s, step %d: %s", h.flow, h.step.Index, h.step.Text)
		blocks = append(blocks, textBlock(t.paint(ansiYellow, "HEAL"), title, []string{h.change(), h.fate()}))
	}
	blocks = slices.Concat(blocks, t.noteBlocks(flows), t.warningBlocks(flows))
	code := ansiGreen
	if ExitCode(flows) != 0 {
		code = ansiRed
	}
	blocks = append(blocks, modelLine(flows)+t.paint(code, tallyOf(flows).String())+"\n")
	if _, err := io.WriteString(w, strings.Join(blocks, "\n")); err != nil {
		return fmt.Errorf("write results: %w", err)
	}
	return nil
}

func (t terminal) problemBlock(f Flow, cause []string) string {
	title := f.Name
	if at := f.endedAt(); at != "" {
		title += ", " + at
	}
	lines := append(reasonLines(f.Reason), cause...)
	if path := f.failingScreenshot(); path != "" {
		lines = append(lines, "Screenshot: "+belowWorkDir(path))
	}
	if at := f.FailedStep - 1; at >= 0 && at < len(f.Steps) && f.Steps[at].Pictures["diff"] != "" {
		lines = append(lines, "Difference: "+belowWorkDir(f.Steps[at].Pictures["diff"]))
	}
	if path := f.Evidence.Trace; path != "" {
		lines = append(lines, "Trace: "+belowWorkDir(path))
	}
	return textBlock(t.status(f.Status), title, lines)
}

func (t terminal) groupBlock(g causeGroup, flows []Flow) string {
	const most = 10
	var lines []string
	for _, i := range g.members[:min(most, len(g.members))] {
		lines = append(lines, flows[i].Name)
	}
	if more := len(g.members) - most; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return textBlock(t.paint(ansiYellow, "CAUSE"), fmt.Sprintf("%s (%s)", g.Heading(), g.Class), lines)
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
		if !f.Flaky { // Its own block has them.
			add(f.Name, slices.DeleteFunc(slices.Clone(f.Warnings), func(s string) bool { return slices.Contains(shared, s) }))
		}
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
