package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const flakyClass = "flaky"

func fromCause(cause *corev1.RootCause) *RootCause {
	if cause == nil {
		return nil
	}
	c := &RootCause{
		Class: lowerName(cause.GetClass(), "CAUSE_CLASS_"), Summary: cause.GetSummary(), Evidence: []Clue{},
		Advice: cause.GetAdvice(), Group: cause.GetGroup(), Title: cause.GetTitle(), Explanation: cause.GetExplanation(),
	}
	for _, clue := range cause.GetEvidence() {
		c.Evidence = append(c.Evidence, Clue{
			Kind: lowerName(clue.GetKind(), "CLUE_KIND_"), Text: clue.GetText(), Step: int(clue.GetStep()),
			Method: clue.GetMethod(), URL: clue.GetUrl(), Status: int(clue.GetStatus()), Failure: clue.GetFailure(), Source: clue.GetSource(),
		})
	}
	return c
}

func fromHistory(history *corev1.History) *History {
	if history.GetRuns() == 0 {
		return nil
	}
	runs, flaky := int(history.GetRuns()), int(history.GetFlaky())
	return &History{Runs: runs, Flaky: flaky, FlakeRate: math.Round(100*float64(flaky)/float64(runs)) / 100}
}

// String is empty unless the flow has been flaky.
func (h *History) String() string {
	if h == nil || h.Flaky == 0 {
		return ""
	}
	return fmt.Sprintf("flaky in %d of %s (%.0f%%)", h.Flaky, counted(h.Runs, "run"), 100*h.FlakeRate)
}

// line reads like "Cause (test): The step is not understood."
func (c *RootCause) line() string { return fmt.Sprintf("Cause (%s): %s", c.Class, c.Summary) }

// causeLines explains an attempt with at most that much evidence, leaving out
// what its reason or the summary has said.
func (a Attempt) causeLines(most int) []string {
	c := a.RootCause
	if c == nil {
		return nil
	}
	lines := []string{c.line()}
	for _, clue := range c.Evidence {
		if said := strings.Contains(c.Summary+a.Reason, strings.TrimSuffix(clue.Text, ".")); !said && len(lines) <= most {
			lines = append(lines, "  "+clue.Text)
		}
	}
	if c.Explanation != "" {
		lines = append(lines, "The model's account: "+c.Explanation)
	}
	if advice := a.freshAdvice(); advice != "" {
		lines = append(lines, "Next: "+advice)
	}
	return lines
}

// freshAdvice is the root cause's advice, unless the reason gives it.
func (a Attempt) freshAdvice() string {
	if a.RootCause == nil || strings.Contains(a.Reason, a.RootCause.Advice) {
		return ""
	}
	return a.RootCause.Advice
}

// A causeGroup is two or more flows with one root cause.
type causeGroup struct {
	*RootCause
	// members are indexes of flows.
	members []int
}

// Heading reads like "7 flows: POST /api/login answered 500".
func (g causeGroup) Heading() string { return counted(len(g.members), "flow") + ": " + g.Title }

// causeGroups returns the largest first. A group is flaky only if all its flows are.
func causeGroups(flows []Flow) []causeGroup {
	var groups []causeGroup
	at := map[string]int{}
	for i, f := range flows {
		if f.RootCause == nil || f.RootCause.Group == "" {
			continue
		}
		if _, known := at[f.RootCause.Group]; !known {
			at[f.RootCause.Group], groups = len(groups), append(groups, causeGroup{RootCause: f.RootCause})
		}
		g := &groups[at[f.RootCause.Group]]
		if g.members = append(g.members, i); g.Class == flakyClass {
			g.RootCause = f.RootCause
		}
	}
	groups = slices.DeleteFunc(groups, func(g causeGroup) bool { return len(g.members) < 2 })
	slices.SortStableFunc(groups, func(a, b causeGroup) int { return cmp.Compare(len(b.members), len(a.members)) })
	return groups
}
