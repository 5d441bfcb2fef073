package lesson

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/qamesh/qamesh/libs/flow"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/memory"
)

// What of a page's text will be the same in the next run.

// passing matches what is likely to differ in the next run: a date, a time, an id or any long number.
var passing = regexp.MustCompile(`\S*(?:\d{3}|\d[:/-]\d|\pL\d|\d\pL)\S*|(?i)\b\d+ (?:second|minute|hour|day)s?\b|\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\pL*\.? \d+|\d+ (?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\pL*`)

// Proof returns the check that can stand for a condition from now on, given the text that showed
// it to hold; "" if none can. The text must have every variable, quotation and number of the condition.
func Proof(condition, shown string, values map[string]string) string {
	text := memory.Template(shown, values)
	quoted, _ := grammar.Quotes(condition)
	lacksVariable := func(name string) bool { return !slices.Contains(flow.Variables(text), name) }
	lacksText := func(part string) bool { return !Says(text, part) }
	lacksNumber := func(n string) bool { return !slices.Contains(number.FindAllString(text, -1), n) }
	if !grammar.IsPlainFact(condition) || Denies(condition) || !slices.Equal(lasting(text), []string{text}) || slices.ContainsFunc(flow.Variables(condition), lacksVariable) ||
		slices.ContainsFunc(quoted, lacksText) || slices.ContainsFunc(number.FindAllString(condition, -1), lacksNumber) {
		return ""
	}
	return Shown(text)
}

// Ending returns a check for each part of a text, seen at the end of a goal, that will be there next time; none if too little will.
func Ending(shown string, values map[string]string) (checks []string) {
	text := memory.Template(shown, values)
	parts := lasting(text)
	if !slices.ContainsFunc(parts, func(part string) bool { return part == text || len(strings.Fields(part)) > 1 }) {
		return nil
	}
	for _, part := range parts {
		if Shown(part) == "" {
			return nil
		} else if strings.ContainsFunc(part, unicode.IsLetter) {
			checks = append(checks, Shown(part))
		}
	}
	return checks
}

// lasting splits a template at what is passing.
func lasting(template string) (runs []string) {
	plain := template
	for _, piece := range flow.Pieces(template) {
		if piece.Variable {
			plain = strings.ReplaceAll(plain, piece.Text, strings.Repeat("_", len(piece.Text)))
		}
	}
	done := 0
	for _, at := range append(passing.FindAllStringIndex(plain, -1), []int{len(plain), len(plain)}) {
		if run := strings.TrimSpace(template[done:at[0]]); run != "" {
			runs = append(runs, run)
		}
		done = at[1]
	}
	return runs
}

// Given is a checksum of what a goal's steps depend on and do not name: its other variables, and the flow's prohibitions.
func Given(goal string, steps []string, values map[string]string, prohibitions []string) string {
	all, used := slices.Clone(prohibitions), flow.Variables(strings.Join(steps, " "))
	for _, name := range flow.Variables(goal) {
		if !slices.Contains(used, name) {
			all = append(all, name+"="+values[name])
		}
	}
	if len(all) == 0 {
		return ""
	}
	// So short a one tells of a change nearly always, and does not give a value away.
	return fmt.Sprintf("%.2x", sha256.Sum256(fmt.Appendf(nil, "%q", all)))
}
