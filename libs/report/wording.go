package report

import (
	"fmt"
	"strings"
)

// String reads like "4 passed, 1 failed, 1 error (1 flaky, 2 heals kept)".
func (t tally) String() string {
	s := fmt.Sprintf("%d passed, %d failed", t.Passed, t.Failed)
	if t.Errors > 0 {
		s += ", " + counted(t.Errors, "error")
	}
	if t.Simulated > 0 {
		s += fmt.Sprintf(", %d simulated", t.Simulated)
	}
	if t.Skipped > 0 {
		s += fmt.Sprintf(", %d skipped", t.Skipped)
	}
	var notes []string
	if t.Flaky > 0 {
		notes = append(notes, fmt.Sprintf("%d flaky", t.Flaky))
	}
	for _, state := range []string{healKept, healSuggested, healDiscarded} {
		if n := t.Heals[state]; n > 0 {
			notes = append(notes, counted(n, "heal")+" "+state)
		}
	}
	if len(notes) > 0 {
		s += " (" + strings.Join(notes, ", ") + ")"
	}
	return s
}

// endedAt reads like "step 4: Click Save". It is empty when no step is to blame.
func (a Attempt) endedAt() string {
	if a.FailedStep <= 0 {
		return ""
	} else if a.FailedIn != "" {
		return a.FailedIn + " steps"
	}
	if a.Criteria != nil && a.FailedStep == a.criteriaIndex() {
		return "success criteria: " + a.Criteria.Text
	}
	for _, s := range a.Steps {
		if s.Index == a.FailedStep {
			return fmt.Sprintf("step %d: %s", s.Index, s.Text)
		}
	}
	return fmt.Sprintf("step %d", a.FailedStep)
}

// cause reads like "step 4: The button is covered.", from the reason's first line.
func (a Attempt) cause() string {
	var parts []string
	if a.FailedIn != "" {
		parts = append(parts, a.endedAt())
	} else if a.FailedStep > 0 {
		parts = append(parts, fmt.Sprintf("step %d", a.FailedStep))
	}
	if lines := reasonLines(a.Reason); len(lines) > 0 {
		parts = append(parts, lines[0])
	}
	return strings.Join(parts, ": ")
}

func criteriaLabel(s Status) string {
	if s == Skipped {
		return "not checked"
	}
	return string(s.verdict())
}

func reasonLines(reason string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(reason)) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func shortDuration(ms int64) string {
	switch {
	case ms < 1000:
		return fmt.Sprintf("%dms", ms)
	case ms < 59_950: // would round to 60.0s
		return fmt.Sprintf("%.1fs", float64(ms)/1000)
	default:
		s := (ms + 500) / 1000
		return fmt.Sprintf("%dm%02ds", s/60, s%60)
	}
}
