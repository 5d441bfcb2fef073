package main

import (
	"regexp"
	"strings"
	"unicode"
)

var wordings = map[string]*regexp.Regexp{
	"type":   regexp.MustCompile(`^Type .(?P<value>.*). in the .(?P<target>.*). field`),
	"select": regexp.MustCompile(`^Select .(?P<value>.*). from the .(?P<target>.*). dropdown`),
	"tick":   regexp.MustCompile(`^Tick (?:the checkbox next to )?.(?P<target>.*).$`),
	"press":  regexp.MustCompile(`^Press (?P<target>\w+)`),
	"click":  regexp.MustCompile(`^Click (?:the )?['"](?P<target>.*?)['"](?: |$)`),
}

// actionsIn leaves out checks, and the step that opens the first page. Any other step that it cannot read matches nothing.
func actionsIn(steps []string) (found []action) {
	for i, step := range steps {
		if strings.HasPrefix(step, "Verify ") || i == 0 && strings.HasPrefix(step, "Navigate ") {
			continue
		}
		var a action
		for kind, wording := range wordings {
			if at := wording.FindStringSubmatchIndex(step); at != nil {
				a = action{kind: kind, target: string(wording.ExpandString(nil, "$target", step, at)), value: string(wording.ExpandString(nil, "$value", step, at))}
			}
		}
		found = append(found, a)
	}
	return found
}

// is wants a value letter for letter, and a target's letters and digits in any case.
func (a action) is(b action) bool {
	bare := func(text string) string {
		return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ")
	}
	return a.kind == b.kind && bare(a.target) == bare(b.target) && (a.kind == "click" || a.value == b.value)
}

// inOrder is the length of the longest common subsequence.
func inOrder(truth, found []action) int {
	row := make([]int, len(found)+1)
	for _, want := range truth {
		diagonal := 0
		for j, got := range found {
			best := max(row[j], row[j+1])
			if want.is(got) {
				best = diagonal + 1
			}
			diagonal, row[j+1] = row[j+1], best
		}
	}
	return row[len(found)]
}
