package story

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"

	"github.com/qamesh/qamesh/services/video/internal/screen"
)

// These are Tesseract's confidence, out of 100.
const legible, certain = 70, 88

var (
	// kindred gives one word to each of the things that applications say in several ways.
	kindred = strings.NewReplacer(
		"sign in", "login", "log in", "login", "log on", "login", "sign out", "logout", "log out", "logout", "log off", "logout",
		"sign up", "register", "create account", "register", "join", "register", "delete", "remove", "basket", "cart",
	)
	sends    = regexp.MustCompile(`(?i)^(sign|log|save|submit|send|create|add|register|pay|continue|next|search|update|apply|confirm|post|ok\b|go\b)`)
	command  = regexp.MustCompile(`(?i)^(add|buy|check ?out|choose|clear|close|continue|create|delete|edit|new|next|open|remove|save|show|upgrade|view)\b`)
	backsOut = regexp.MustCompile(`(?i)^(cancel|reset|back|close|clear|discard)`)
	secret   = regexp.MustCompile(`(?i)pass(word|code|phrase)|\bpin\b|secret|token`)
	// volatile is what another run would show otherwise: times, dates, serial numbers.
	volatile = regexp.MustCompile(`(?i)\d:\d\d|\d[/-]\d|\d{3}|#\d|\b(ago|now|today|yesterday|tomorrow|loading|saving|\w+day|\d+ ?m?s)\b|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\.? \d|\.\.\.|…`)
	plain    = regexp.MustCompile(`^[\pL\d][\pL\d ,.!?:'’@$%&-]*$`)
	digits   = regexp.MustCompile(`\d+`)
	letters  = regexp.MustCompile(`\pL{3}`)
	count    = regexp.MustCompile(`^(\pL.*\pL) \(?\d+\)?$`)
)

// fold returns the letters and digits of a text, in lower case, with single spaces.
func fold(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ")
}

// stems returns the words that carry a text's meaning.
func stems(text string) (found []string) {
	for word := range strings.FieldsSeq(kindred.Replace(fold(text))) {
		if letters.MatchString(word) && !english.IsStopWord(word) {
			found = append(found, english.Stem(word, false))
		}
	}
	return found
}

// uncounted drops the number from a short name such as "Inbox 3", since that changes.
func uncounted(name string) string {
	if found := count.FindStringSubmatch(name); found != nil && !strings.Contains(found[1], " ") {
		return found[1]
	}
	return name
}

func hasWords(line *screen.Line) bool {
	text, _ := line.Text()
	return letters.MatchString(text)
}

func wellRead(line *screen.Line) bool {
	_, confidence := line.Text()
	return confidence >= legible && hasWords(line)
}

// headingOf returns the tallest of the lines that were well read, or the first of those that are about as tall.
func headingOf(lines []*screen.Line) (best *screen.Line) {
	for _, line := range lines {
		if wellRead(line) && (best == nil || 10*line.Dy() > 11*best.Dy()+10) {
			best = line
		}
	}
	return best
}

// result picks the most prominent words that a check could rely on. Words that were there already would prove nothing.
func (t *Teller) result(d *deed) string {
	t.reader.Read(slices.Concat(d.before.Lines, d.after.Lines)...)
	var had strings.Builder
	for _, line := range d.before.Lines {
		text, _ := line.Text()
		had.WriteString(" " + fold(text))
	}
	var fit []*screen.Line
	for _, line := range d.after.Lines {
		text, confidence := line.Text()
		field := d.after.FieldAround(line)
		// A field's value or placeholder is no text of the page. A message in a box has another shade.
		inField := !field.Empty() && field.Dy() < 5*d.after.Unit && (line.Look.Ground > 248 || d.before.HasBox(field))
		if confidence < certain || !plain.MatchString(text) || len(stems(text)) == 0 || volatile.MatchString(text) || inField ||
			strings.Contains(had.String(), fold(text)) || d.typing != nil && line.Overlaps(d.typing.field) || uncounted(text) != text {
			continue
		}
		fit = append(fit, line)
	}
	prominence := func(line *screen.Line) int {
		text, _ := line.Text()
		return 4*min(line.Dy(), 3*d.after.Unit) + 3*min(4, len(strings.Fields(text))) - 30*line.Min.Y/d.after.Picture.Rect.Dy()
	}
	slices.SortStableFunc(fit, func(a, b *screen.Line) int { return prominence(b) - prominence(a) })
	for _, line := range fit[:min(3, len(fit))] {
		text, _ := line.Text()
		if spelt, agreed := t.reader.Spell(line); spelt == text && agreed >= 0.8 {
			return text
		}
	}
	return ""
}

// IsSecret is true of the name of a field whose value must not be written down, even if it was shown.
func IsSecret(name string) bool { return secret.MatchString(name) }
