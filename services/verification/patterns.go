package verification

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

const months = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`

var shapes = map[corev1.Shape]string{
	corev1.Shape_SHAPE_IDENTIFIER: `[\w-]*\d[\w-]*`,
	corev1.Shape_SHAPE_NUMBER:     `\d+(?:[.,]\d+)*`,
	corev1.Shape_SHAPE_PRICE:      `(?:\p{Sc}|\b(?:usd|eur|gbp) )\s?\d+(?:[.,]\d+)*|\d+(?:[.,]\d+)*\s?(?:\p{Sc}|(?:usd|eur|gbp|euros?|dollars?|pounds?)\b)`,
	corev1.Shape_SHAPE_DATE:       `\b\d{4}-\d\d-\d\d|\b\d\d?[./-]\d\d?[./-]\d{2,4}\b|\b\d\d?(?:st|nd|rd|th)? ` + months + `(?:,? \d{4})?|\b` + months + ` \d\d?(?:st|nd|rd|th)?\b(?:,? \d{4})?`,
	corev1.Shape_SHAPE_TIME:       `\b\d\d?:\d\d(?::\d\d)?(?: ?[ap]\.?m\b)?`,
	corev1.Shape_SHAPE_EMAIL:      `[\w.+-]+@[\w-]+(?:\.[\w-]+)+`,
}

// shapeNouns end a name that asks for a shape: "the order number".
var shapeNouns = map[string]corev1.Shape{
	"id": corev1.Shape_SHAPE_IDENTIFIER, "number": corev1.Shape_SHAPE_IDENTIFIER, "reference": corev1.Shape_SHAPE_IDENTIFIER, "code": corev1.Shape_SHAPE_IDENTIFIER,
}

func shapeNamed(target *corev1.Target) (label string, shape corev1.Shape) {
	words := strings.Fields(target.GetName())
	if len(words) < 2 {
		return "", corev1.Shape_SHAPE_UNSPECIFIED
	}
	return strings.Join(words[:len(words)-1], " "), shapeNouns[strings.ToLower(words[len(words)-1])]
}

// labelled returns the distinct values of a shape that follow a label, on its line or at the start of the next.
func labelled(lines []string, label string, shape corev1.Shape) []string {
	pattern := `(` + shapes[shape] + `)`
	if label != "" {
		// Only a noun and a small verb may come between: "Order number is #12", but not "Order failed with 500".
		const between = `(?: (?:id|number|no\.?|reference|ref\.?|code|date|time|price|amount|email|address))*(?: is| of| on)?`
		pattern = `\b` + regexp.QuoteMeta(label) + between + `[ :#\n]+` + pattern
	} else if shape == corev1.Shape_SHAPE_IDENTIFIER {
		pattern = `(?:\b(?:id|reference|ref|code)\b(?: is)?[ .:#\n]+|#)` + pattern
	}
	var found []string
	for _, parts := range regexp.MustCompile(`(?i)`+pattern).FindAllStringSubmatch(strings.Join(lines, "\n"), 100) {
		if !slices.Contains(found, parts[1]) {
			found = append(found, parts[1])
		}
	}
	return found
}

func examinePattern(page *match.Page, check *corev1.PatternCheck) finding {
	place := match.Result{Matches: []match.Region{page.Whole()}, Score: 1}
	if check.GetWithin() != nil {
		if place = page.FindHolder(check.GetWithin()); len(place.Matches) == 0 {
			return finding{verdict: page.Miss(place, match.AsPlace)}
		}
	}
	var lines []string
	for _, r := range place.Matches {
		if r.Node != nil && r.Value != nil {
			lines = append(lines, r.GetValue())
		}
		lines = append(lines, page.Lines(r)...)
	}
	what := strings.TrimSpace(check.GetLabel() + " " + enumWord(check.GetShape()))
	f := finding{confidence: 0.8 * place.Score, seen: fmt.Sprintf("No %s is shown. The text is %s.", what, outcome.Quote(strings.Join(lines, " ")))}
	found := labelled(lines, check.GetLabel(), check.GetShape())
	if len(found) == 0 && check.GetLabel() != "" {
		// It may be under a column header, or in an element that is marked as it.
		for noun, shape := range shapeNouns {
			holders := page.FindHolder(&corev1.Target{Name: check.GetLabel() + " " + noun, Within: check.GetWithin()})
			if shape == check.GetShape() && len(holders.Matches) > 0 && !holders.Weak {
				found = append(found, regexp.MustCompile(`^#?(?:`+shapes[shape]+`)$`).FindAllString(page.Value(holders.Matches[0]), 1)...)
			}
		}
	}
	if len(found) > 0 {
		f.holds, f.seen = true, fmt.Sprintf("The %s %s is shown.", what, outcome.Quote(found[0]))
	} else if others := labelled(lines, "", check.GetShape()); check.GetLabel() != "" && len(others) > 0 {
		f.verdict = needsModel("The page shows %s, but does not call it the %s.", outcome.Quote(others[0]), what)
	}
	return f
}

// enumWord turns STATE_READ_ONLY into "read-only".
func enumWord(value fmt.Stringer) string {
	_, word, _ := strings.Cut(value.String(), "_")
	return strings.ToLower(strings.ReplaceAll(word, "_", "-"))
}

func needsModel(format string, args ...any) *corev1.Outcome {
	verdict := outcome.Because(outcome.Error(format+" Judging that needs a model.", args...), corev1.Reason_REASON_UNRECOGNISED, "")
	return outcome.Advise(verdict, "use the words that the page shows, in quotes")
}
