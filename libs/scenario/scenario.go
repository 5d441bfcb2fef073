// Package scenario helps agents to word steps around other people's text.
package scenario

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"github.com/jinzhu/inflection"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
)

var placeholders = regexp.MustCompile(`\$?\{[^{}]*\}|\$\{`)

// Literal returns text so that nothing in it is a variable. A generated value's name has no escape, so that gets a space.
func Literal(text string) string {
	return placeholders.ReplaceAllStringFunc(text, func(found string) string {
		if strings.HasPrefix(found, "$") {
			return "$" + found
		} else if flow.IsGenerated(strings.Trim(found, "{}")) {
			return "{ " + found[1:]
		}
		return found
	})
}

// Quote returns text, on one line, as a step must write it for all of it to be a name or a value.
func Quote(text string) string { return QuoteTemplate(Literal(text)) }

// QuoteTemplate is Quote for text whose variables are meant.
func QuoteTemplate(text string) string {
	text = Line(text)
	for _, marks := range [][2]string{{"'", "'"}, {`"`, `"`}, {"`", "`"}, {"«", "»"}} {
		quoted := marks[0] + text + marks[1]
		if found, _ := grammar.Quotes(quoted + " and"); !strings.Contains(text, marks[1]) && len(found) == 1 && found[0] == text {
			return quoted
		}
	}
	// A page's text is matched whatever the shape of its quotes.
	return "`" + strings.ReplaceAll(text, "`", "'") + "`"
}

// Line returns valid text with single spaces, and no control characters.
func Line(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\ufffd"), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// Steps returns steps about which there is no doubt.
func Steps(texts ...string) (steps []*corev1.ScenarioStep) {
	for _, text := range texts {
		steps = append(steps, &corev1.ScenarioStep{Text: text})
	}
	return steps
}

// Texts undoes Steps.
func Texts(steps []*corev1.ScenarioStep) (texts []string) {
	for _, step := range steps {
		texts = append(texts, step.GetText())
	}
	return texts
}

// Count returns a number with its noun: "1 page", "2 pages".
func Count(n int, noun string) string {
	if n != 1 {
		noun = inflection.Plural(noun)
	}
	return fmt.Sprint(n, " ", noun)
}

var plainPath = regexp.MustCompile(`^[\w/-]+$`)

// Opening takes a whole address that has been checked, and returns its origin and the step that opens it from there.
func Opening(page string) (origin, step string) {
	u, _ := url.Parse(strings.TrimSpace(page))
	origin, u.Scheme, u.Host, u.Path = u.Scheme+"://"+u.Host, "", "", cmp.Or(u.Path, "/")
	if plainPath.MatchString(u.String()) {
		return origin, "Navigate to " + u.String()
	}
	return origin, "Navigate to " + Quote(u.String())
}
