package report

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	// GitHub's runner obeys "::" at the start of a line, after any white space, and "##[" anywhere in it.
	lineCommand   = regexp.MustCompile(`((?:^|[\r\n])[\s\v\x{85}\p{Z}]*:):`)
	escapeMessage = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", "##[", "## [")
	escapeValue   = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", "##[", "## [", ":", "%3A", ",", "%2C")
)

// Inert is a writer to a GitHub job's log. It puts a space into whatever the runner would take for a command.
type Inert struct{ Log io.Writer }

func (i Inert) Write(text []byte) (int, error) {
	_, err := io.WriteString(i.Log, strings.ReplaceAll(lineCommand.ReplaceAllString(string(text), "$1 :"), "##[", "## ["))
	if err != nil {
		return 0, err
	}
	return len(text), nil
}

// WriteAnnotations writes a GitHub workflow command for each flow that failed, is an ERROR or was flaky. root is the repository's folder.
func WriteAnnotations(w io.Writer, root string, flows []Flow) error {
	var out strings.Builder
	for _, f := range flows {
		level, label, lines := "error", string(f.Status.verdict()), append(reasonLines(f.endedAt()+"\n"+f.Reason), f.causeLines(mostClues)...)
		if f.Flaky {
			level, label, lines = "warning", "FLAKY", reasonLines(strings.Join(f.Warnings, "\n"))
		} else if !f.troubled() {
			continue
		}
		for i, line := range lines {
			lines[i] = Harmless(line)
		}
		fmt.Fprintf(&out, "::%s ", level)
		if place := cmp.Or(f.FailedAt, &Place{File: f.File}); place.File != "" {
			fmt.Fprintf(&out, "file=%s,line=%d,", escapeValue.Replace(Harmless(fromRoot(root, place.File))), max(1, place.Line))
		}
		fmt.Fprintf(&out, "title=%s::%s\n", escapeValue.Replace(Harmless(label+" "+f.Name)), escapeMessage.Replace(strings.Join(lines, "\n")))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (f Flow) troubled() bool { return f.Status.verdict() == Fail || f.Status.verdict() == Error }

func fromRoot(root, path string) string {
	if full, err := filepath.Abs(path); err == nil {
		if rel, err := filepath.Rel(root, full); err == nil && filepath.IsLocal(rel) {
			path = rel
		}
	}
	return filepath.ToSlash(path)
}

// GitHub drops a summary of more than 1 MiB, which these keep it below.
const (
	mostRows     = 100
	longestEntry = 400
)

// WriteJobSummary writes the counts and a table in GitHub's Markdown, with the flows that did not pass first.
func WriteJobSummary(w io.Writer, flows []Flow) error {
	var first, rest []string
	for _, f := range flows {
		label, rows := string(f.Status.verdict()), &rest
		if f.Flaky {
			label, rows = "FLAKY", &first
		} else if f.troubled() {
			label, rows = "**"+label+"**", &first
		}
		reason, _, _ := strings.Cut(strings.TrimSpace(f.Reason), "\n")
		*rows = append(*rows, fmt.Sprintf("| %s | %s | %s | %s | %s |\n", label, cell(f.Name), shortDuration(f.DurationMS), cell(f.endedAt()), cell(reason)))
	}
	text, rows := fmt.Sprintf("\n### qamesh: %s\n\n", tallyOf(flows)), append(first, rest...)
	if len(rows) > 0 {
		text += "| Status | Flow | Time | Ended at | Why |\n| --- | --- | --- | --- | --- |\n" + strings.Join(rows[:min(len(rows), mostRows)], "")
	}
	if more := len(rows) - mostRows; more > 0 {
		text += fmt.Sprintf("\nAnd %d more.\n", more)
	}
	_, err := io.WriteString(w, text)
	return err
}

// cell makes text a code span: with backslashes alone, GitHub would still link addresses and mentions.
func cell(text string) string {
	letters := []rune(strings.TrimSpace(Harmless(text)))
	if len(letters) == 0 {
		return ""
	} else if len(letters) > longestEntry {
		letters = append(letters[:longestEntry], '…')
	}
	// Parsers disagree on whether a backslash before an escaped bar ends the cell.
	text, fence := strings.NewReplacer(`\|`, `\ \|`, "|", `\|`).Replace(string(letters)), "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + " " + text + " " + fence
}
