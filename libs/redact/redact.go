// Package redact replaces secret values, in the encodings that browsers and
// servers give them, in text and in the evidence files that Playwright writes.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

// Redactor replaces a fixed set of values. The zero value replaces nothing.
// Its cost grows with the text, and hardly with the number of values.
type Redactor struct {
	marks map[string]string
	index *index
	reach reach
}

// A Match is a stretch of text, in bytes, that holds a value in some form.
type Match struct {
	From, To int
	Mark     string
}

// How many escapings and base64 encodings, one inside another, are seen through.
const (
	mostEscapings = 5
	mostEncodings = 2
)

// New returns a Redactor that replaces each key of marks with its value. A
// plain value, such as "admin", is replaced only where it stands as one.
func New(marks map[string]string) Redactor {
	return Redactor{}.with(marks)
}

// with adds values. Those that r has keep their marks.
func (r Redactor) with(marks map[string]string) Redactor {
	all := map[string]string{}
	for _, source := range []map[string]string{marks, r.marks} {
		for value, mark := range source {
			if value = strings.ToValidUTF8(value, ""); strings.TrimSpace(value) != "" {
				all[value] = mark
			}
		}
	}
	if len(all) == 0 {
		return r
	}
	return Redactor{marks: all, index: newIndex(all), reach: r.reach}
}

// InProse returns a Redactor that also replaces a plain value wherever it is a word of a sentence.
func (r Redactor) InProse() Redactor { return r.within(prose) }

// Everywhere returns a Redactor that spares no use of a plain value, so that
// two texts are equal afterwards if they were before.
func (r Redactor) Everywhere() Redactor { return r.within(everywhere) }

func (r Redactor) within(reach reach) Redactor {
	r.reach = reach
	return r
}

// Empty reports whether there is nothing to replace.
func (r Redactor) Empty() bool { return r.index == nil }

// String returns text with every form of every value replaced.
func (r Redactor) String(text string) string {
	matches := r.Find(text)
	if matches == nil {
		return text
	}
	var out strings.Builder
	done := 0
	for _, m := range matches {
		if r.reach != everywhere && isJSONNumber(text, m) {
			m.Mark = `"` + m.Mark + `"`
		}
		out.WriteString(text[done:m.From] + m.Mark)
		done = m.To
	}
	return out.String() + text[done:]
}

// isJSONNumber is true where a bare mark would leave JSON that does not parse.
func isJSONNumber(text string, m Match) bool {
	before, after := strings.TrimRight(text[:m.From], " "), strings.TrimLeft(text[m.To:], " \r\n")
	return strings.HasSuffix(before, `":`) && !strings.HasSuffix(before, `\":`) && allDigits(text[m.From:m.To]) &&
		(strings.HasPrefix(after, ",") || strings.HasPrefix(after, "}"))
}

// Find returns what String replaces, in order. Values that overlap make one match.
func (r Redactor) Find(text string) []Match {
	if r.Empty() {
		return nil
	}
	matches := r.search(text, mostEscapings, mostEncodings)
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Or(a.From-b.From, b.To-a.To) })
	var joined []Match
	for _, m := range matches {
		if last := len(joined) - 1; last >= 0 && m.From < joined[last].To {
			joined[last].To = max(joined[last].To, m.To)
		} else {
			joined = append(joined, m)
		}
	}
	// A mark is found so that nothing inside it is, and redacting twice changes nothing more.
	if joined = slices.DeleteFunc(joined, func(m Match) bool { return m.Mark == "" }); len(joined) == 0 {
		return nil
	}
	return joined
}

// search looks in text, and then in each thing that text may be an encoding of.
func (r Redactor) search(text string, escapings, encodings int) (matches []Match) {
	var inner unescaped
	if escapings > 0 {
		inner = unescape(text)
	}
	innermost := inner.escapes == nil
	r.index.each(text, func(at int, n *needle) {
		end := at + len(n.text)
		switch {
		case n.decoded && escapings == mostEscapings:
		case n.ordinary() && !innermost && r.reach != everywhere && !strings.ContainsAny(n.text, `\%&`):
			// What stands beside a word is known only once nothing is escaped.
		case n.standsBetween(text[:at], text[end:], r.reach):
			matches = append(matches, Match{at, end, n.mark})
		}
	})
	if !innermost {
		for _, m := range r.search(inner.text, escapings-1, encodings) {
			from, to := inner.origin(m.From), inner.origin(m.To)
			// With no escape in it, only its own spelling counts.
			if n := r.index.exactly(text[from:to]); n == nil || !n.decoded || escapings < mostEscapings {
				matches = append(matches, Match{from, to, m.Mark})
			}
		}
	} else if encodings > 0 {
		eachBase64(text, r.index.shortest, func(at, end int, decoded string) {
			for _, m := range r.search(decoded, mostEscapings, encodings-1) {
				to := at + (m.To*4+2)/3
				if m.To == len(decoded) {
					to = end
				}
				matches = append(matches, Match{at + m.From*4/3, to, m.Mark})
			}
		})
	}
	return matches
}
