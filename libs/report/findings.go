package report

import (
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Finding is one thing that an audit found.
type Finding struct {
	// Severity is "critical", "high", "medium" or "low".
	Severity string `json:"severity"`
	// Category is "functional", "ux", "ui" or "accessibility".
	Category    string   `json:"category"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	ReproSteps  []string `json:"repro_steps"`
	Rule        string   `json:"rule"`
	Screenshot  string   `json:"screenshot,omitempty"`
}

var severities = []string{"critical", "high", "medium", "low"}

func fromFinding(f *corev1.Finding, locate func(string) string) Finding {
	return Finding{
		Severity: lowerName(f.GetSeverity(), "SEVERITY_"), Category: lowerName(f.GetCategory(), "CATEGORY_"), Title: f.GetTitle(),
		Description: f.GetDescription(), ReproSteps: f.GetReproSteps(), Rule: f.GetRule(), Screenshot: locate(f.GetScreenshot()),
	}
}

func (s Step) allFindings() []Finding {
	all := slices.Clone(s.Findings)
	for _, inner := range s.Steps {
		all = append(all, inner.allFindings()...)
	}
	return all
}

// countFindings reads like "1 high, 2 low".
func countFindings(findings []Finding) string {
	var counts []string
	for _, severity := range severities {
		if n := len(slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Severity != severity })); n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", severity))
		}
	}
	return strings.Join(counts, ", ")
}

// Audit is the report of "qamesh audit". Scripts depend on these fields: add to them, never change them.
type Audit struct {
	Summary string `json:"summary"`
	// Status is "passed", "issues_found" or "error".
	Status string `json:"status"`
	// Duration is in milliseconds.
	Duration  int64          `json:"duration"`
	Findings  []auditFinding `json:"findings"`
	Artifacts []artifact     `json:"artifacts"`
	Metadata  struct {
		ScenarioName string `json:"scenarioName"`
		BaseURL      string `json:"baseUrl"`
		Viewport     struct {
			Width  int `json:"width"`
			Height int `json:"height"`
		} `json:"viewport"`
		Timestamp time.Time `json:"timestamp"`
	} `json:"metadata"`
	Warnings []string `json:"warnings"`
	ModelUse ModelUse `json:"model"`
}

type auditFinding struct {
	Severity       string   `json:"severity"`
	Title          string   `json:"title"`
	Description    string   `json:"description"`
	ReproSteps     []string `json:"reproSteps"`
	Category       string   `json:"category"`
	ScreenshotName string   `json:"screenshotName,omitempty"`
	Rule           string   `json:"rule"`
}

type artifact struct {
	Type        string `json:"type"`
	Name        string `json:"name"`
	ContentType string `json:"contentType"`
	Base64Data  string `json:"base64Data"`
}

// auditFindings are those of a flow that opens a page and audits it. A page that does not open is one.
func auditFindings(f Flow) (findings []Finding) {
	for _, step := range f.Steps {
		findings = append(findings, step.allFindings()...)
	}
	if f.Status == Fail && findings == nil {
		findings = []Finding{{
			Severity: severities[0], Category: "functional", Title: "The page could not be opened", Description: f.Reason, Rule: "navigation",
			ReproSteps: []string{"Navigate to " + f.Summary.Environment.BaseURL}, Screenshot: f.failingScreenshot(),
		}}
	}
	return findings
}

func auditSummary(f Flow) (status, summary string) {
	switch findings := auditFindings(f); {
	case f.Status == Error:
		return "error", "The audit could not be completed. " + f.Reason
	case len(findings) > 0:
		return "issues_found", fmt.Sprintf("The audit found %s: %s.", counted(len(findings), "issue"), countFindings(findings))
	}
	return "passed", "The audit found no issues."
}

// WriteAudit writes the JSON report of such a flow, with its pictures inside.
func WriteAudit(w io.Writer, flows []Flow) error {
	f := flows[0]
	a := Audit{Duration: f.DurationMS, Findings: []auditFinding{}, Artifacts: []artifact{}, Warnings: append([]string{}, f.Warnings...), ModelUse: f.ModelUse}
	a.Status, a.Summary = auditSummary(f)
	a.Metadata.ScenarioName, a.Metadata.BaseURL, a.Metadata.Timestamp = f.Name, f.Summary.Environment.BaseURL, f.Summary.StartedAt
	_, _ = fmt.Sscanf(f.Summary.Environment.Viewport, "%dx%d", &a.Metadata.Viewport.Width, &a.Metadata.Viewport.Height) // There is none if no browser opened.
	attach := func(path string) (name string, err error) {
		name = strings.TrimSuffix(filepath.Base(path), ".png")
		if path == "" {
			return "", nil
		} else if slices.ContainsFunc(a.Artifacts, func(known artifact) bool { return known.Name == name }) {
			return name, nil
		}
		picture, err := os.ReadFile(path)
		a.Artifacts = append(a.Artifacts, artifact{"screenshot", name, "image/png", base64.StdEncoding.EncodeToString(picture)})
		return name, err
	}
	if n := len(f.Screenshots); n > 0 {
		if _, err := attach(f.Screenshots[n-1].Path); err != nil {
			return err
		}
	}
	for _, each := range auditFindings(f) {
		name, err := attach(each.Screenshot)
		if err != nil {
			return err
		}
		a.Findings = append(a.Findings, auditFinding{each.Severity, each.Title, each.Description, each.ReproSteps, each.Category, name, each.Rule})
	}
	return Encode(w, a)
}

// WriteAuditText writes the same for a terminal.
func WriteAuditText(w io.Writer, flows []Flow) error {
	t, f := terminalOf(w), flows[0]
	var blocks []string
	for _, each := range auditFindings(f) {
		lines, colour := strings.Split(each.Description, "\n"), ansiYellow
		if each.Screenshot != "" {
			lines = append(lines, "Screenshot: "+belowWorkDir(each.Screenshot))
		}
		if slices.Index(severities, each.Severity) <= 1 {
			colour = ansiRed
		}
		blocks = append(blocks, textBlock(t.paint(colour, strings.ToUpper(each.Severity)), fmt.Sprintf("%s (%s, %s)", each.Title, each.Category, each.Rule), lines))
	}
	_, summary := auditSummary(f)
	for line := range strings.Lines(summary + "\n" + modelLine(flows)) {
		blocks = append(blocks, Harmless(strings.TrimSuffix(line, "\n")))
	}
	_, err := io.WriteString(w, strings.Join(append(t.warningBlocks(flows), blocks...), "\n")+"\n")
	return err
}
