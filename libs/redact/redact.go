// Package redact replaces secret values, in the encodings that browsers and
// servers give them, in text and in the evidence files that Playwright writes.
package redact

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Redactor replaces a fixed set of values. The zero value replaces nothing.
type Redactor struct {
	forms []form
}

// A form is one way that a value can be written.
type form struct {
	pattern *regexp.Regexp
	// clue is in every match, and is quicker to look for.
	clue string
	mark string
}

var (
	plainRun = regexp.MustCompile(`[A-Za-z0-9]+`)
	// A value as short as this is replaced only where it stands alone. Inside
	// longer words and numbers it is chance, and replacing it would garble them.
	shortValue = regexp.MustCompile(`^\w{1,5}$`)
)

// New returns a Redactor that replaces each key of marks with its value.
func New(marks map[string]string) Redactor {
	var r Redactor
	literal := func(text, mark string) {
		pattern := regexp.QuoteMeta(text)
		if shortValue.MatchString(text) {
			pattern = `\b` + pattern + `\b`
		}
		r.forms = append(r.forms, form{regexp.MustCompile(pattern), text, mark})
	}
	for _, value := range slices.Sorted(maps.Keys(marks)) {
		mark := marks[value]
		if value = strings.ToValidUTF8(value, ""); strings.TrimSpace(value) == "" {
			continue
		}
		literal(mark, mark) // So that redacting twice changes nothing more.
		for _, encoded := range base64Forms(value) {
			literal(encoded, mark)
		}
		if shortValue.MatchString(value) {
			literal(value, mark)
			continue
		}
		var pattern strings.Builder
		for _, char := range value {
			pattern.WriteString(spellings(char))
		}
		clue := slices.MaxFunc(append(plainRun.FindAllString(value, -1), ""), func(a, b string) int { return len(a) - len(b) })
		r.forms = append(r.forms, form{regexp.MustCompile(pattern.String()), clue, mark})
	}
	return r
}

// Empty reports whether there is nothing to replace.
func (r Redactor) Empty() bool { return len(r.forms) == 0 }

// String returns text with every form of every value replaced.
func (r Redactor) String(text string) string {
	type match struct {
		from, to int
		mark     string
	}
	var matches []match
	for _, f := range r.forms {
		if strings.Contains(text, f.clue) {
			for _, at := range f.pattern.FindAllStringIndex(text, -1) {
				matches = append(matches, match{at[0], at[1], f.mark})
			}
		}
	}
	if matches == nil {
		return text
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Or(a.from-b.from, b.to-a.to) })
	var out strings.Builder
	done := 0
	for _, m := range matches {
		if m.from >= done {
			out.WriteString(text[done:m.from] + m.mark)
		}
		done = max(done, m.to) // One that overlaps goes under the same mark.
	}
	return out.String() + text[done:]
}

var (
	entities  = map[rune]string{'&': "amp", '<': "lt", '>': "gt", '"': "quot", '\'': "apos"}
	backslash = map[rune]string{'\n': "n", '\r': "r", '\t': "t"}
)

// spellings matches one character as it is, or escaped for a URL, JSON or HTML.
// Encoders disagree on which characters to escape, so each is matched on its own.
func spellings(char rune) string {
	if char < utf8.RuneSelf && (unicode.IsLetter(char) || unicode.IsDigit(char)) {
		return string(char)
	}
	var inURL, inJSON string
	for _, b := range []byte(string(char)) {
		inURL += fmt.Sprintf(`%%(?:25)?%02x`, b)
	}
	for _, unit := range utf16.Encode([]rune{char}) {
		inJSON += fmt.Sprintf(`\\+u%04x`, unit)
	}
	// The character itself comes last, so that "&amp;" is taken whole.
	all := []string{"(?i:" + inURL, inJSON, fmt.Sprintf(`(?:&|\\+u0026)#(?:0*%d|x0*%x);)`, char, char)}
	if name := entities[char]; name != "" {
		all = append(all, `(?:&|\\+u0026)`+name+";")
	}
	if letter := backslash[char]; letter != "" {
		all = append(all, `\\+`+letter)
	}
	if unicode.IsSpace(char) {
		// A form sends a space as "+", and a page shows a line end as a space.
		all = append(all, `\+|%2[bB]|\s`)
	}
	return `(?:\\|%5[cC])*(?:` + strings.Join(append(all, regexp.QuoteMeta(string(char))), "|") + ")"
}

// base64Forms covers the value alone, and at each of the three offsets that it
// can have in longer data, such as "user:password". There only the characters
// that depend on the value alone are known.
func base64Forms(value string) []string {
	const shortest = 6 // Fewer characters would match by chance.
	var all []string
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		all = append(all, encoding.EncodeToString([]byte(value)))
		for offset := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, offset), value...))
			if from, to := (offset*8+5)/6, (offset+len(value))*8/6; to-from >= shortest {
				all = append(all, encoded[from:to])
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
