package loadreport

import (
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
	"github.com/qamesh/qamesh/libs/report"
)

const widestName = 80

// WriteText writes for a terminal. Of long tables it shows the first rows.
func WriteText(w io.Writer, r *performancev1.Report) {
	say := func(format string, args ...any) { fmt.Fprintln(w, report.Harmless(fmt.Sprintf(format, args...))) }
	if len(r.GetRuns()) > 1 {
		say("The files are of %d runs, which are reported apart.", len(r.GetRuns()))
	}
	for i, run := range r.GetRuns() {
		if len(r.GetRuns()) > 1 {
			say("")
			say("Run %d: %s", i+1, Title(run))
		} else {
			say("%s", Title(run))
		}
		for _, source := range run.GetSources() {
			say("  %s (%s)", source.GetName(), source.GetFormat())
		}
		for _, source := range run.GetBaseline() {
			say("  %s (baseline, %s)", source.GetName(), source.GetFormat())
		}
		say("")
		table := append([][]string{Columns}, Rows(run)...)
		for _, row := range table {
			row[0] = runewidth.Truncate(row[0], widestName, "…")
		}
		writeTable(say, table, 1)
		say(`  Times are in ms, and "-" is unknown. Percentiles: %s.`, run.GetPercentileMethod())
		list := func(heading string, lines ...string) {
			if len(lines) > 0 && lines[0] != "" {
				say("")
				say("%s", heading)
				for _, line := range lines {
					say("  - %s", line)
				}
			}
		}
		var findings []string
		for _, f := range run.GetFindings() {
			findings = append(findings, f.GetText())
		}
		list("Findings", findings...)
		list("In a model's words", run.GetNarrative())
		for _, s := range Sections(run) {
			var table [][]string
			for _, each := range s.Rulings {
				table = append(table, []string{Word(each.Verdict), each.What, each.Detail})
			}
			say("")
			say("%s", s.Title)
			writeTable(say, table, len(table[0]))
		}
		list("Notes", run.GetNotes()...)
		say("")
		say("%s  %s", Word(run.GetVerdict()), run.GetReason())
	}
	if len(r.GetRuns()) > 1 {
		say("")
		say("%s  the worst of %d runs", Word(r.GetVerdict()), len(r.GetRuns()))
	}
}

// writeTable sets the first few columns to the left, and the others to the right.
func writeTable(say func(string, ...any), table [][]string, left int) {
	const mostRows = 22
	shown, widths := table[:min(len(table), mostRows)], make([]int, len(table[0]))
	for _, row := range shown {
		for i, cell := range row {
			widths[i] = max(widths[i], runewidth.StringWidth(report.Harmless(cell)))
		}
	}
	for _, row := range shown {
		line := ""
		for i, cell := range row {
			fill := runewidth.FillLeft
			if i < left {
				fill = runewidth.FillRight
			}
			line += "  " + fill(report.Harmless(cell), widths[i])
		}
		say("%s", strings.TrimRight(line, " "))
	}
	if len(table) > mostRows {
		say("  … and %d more, which --json and --html have", len(table)-mostRows)
	}
}
