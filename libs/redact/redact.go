// Package redact replaces secret values, in the encodings that browsers and
// servers give them, in text and in the evidence files that Playwright writes.
package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Redactor replaces a fixed set of values. The zero value replaces nothing.
type Redactor struct {
	replacer *strings.Replacer
	// words holds the values that are replaced only as whole words.
	words map[string]string
}

// A value as short as this is replaced only where it stands alone. Inside
// longer words and numbers it is chance, and replacing it would garble them.
var (
	shortValue = regexp.MustCompile(`^\w{1,5}$`)
	shortWord  = regexp.MustCompile(`\b\w{1,5}\b`)
)

// New returns a Redactor that replaces each key of marks with its value.
func New(marks map[string]string) Redactor {
	all := map[string]string{}
	for _, value := range slices.Sorted(maps.Keys(marks)) {
		for _, form := range forms(value) {
			all[form] = marks[value]
		}
	}
	delete(all, "")
	if len(all) == 0 {
		return Redactor{}
	}
	words := maps.Clone(all)
	maps.DeleteFunc(words, func(form, _ string) bool { return !shortValue.MatchString(form) })
	maps.DeleteFunc(all, func(form, _ string) bool { return shortValue.MatchString(form) })
	// A mark maps to itself, so that redacting twice changes nothing more.
	for _, mark := range marks {
		all[mark] = mark
	}
	// Longest first, in case one value is the start of another.
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
	var pairs []string
	for _, form := range slices.SortedFunc(maps.Keys(all), longestFirst) {
		pairs = append(pairs, form, all[form])
	}
	return Redactor{replacer: strings.NewReplacer(pairs...), words: words}
}

// Empty reports whether there is nothing to replace.
func (r Redactor) Empty() bool { return r.replacer == nil }

// String returns text with every form of every value replaced.
func (r Redactor) String(text string) string {
	if r.Empty() {
		return text
	}
	text = r.replacer.Replace(text)
	if len(r.words) == 0 {
		return text
	}
	return shortWord.ReplaceAllStringFunc(text, func(word string) string { return cmp.Or(r.words[word], word) })
}

// Encoders disagree on which marks to leave alone.
var (
	asEncodeURIComponent = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")
	asBrowserForm        = strings.NewReplacer("%2A", "*", "~", "%7E")
	asAddressBar         = strings.NewReplacer(" ", "%20", `"`, "%22", "'", "%27", "<", "%3C", ">", "%3E")
	asHTMLText           = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

func forms(value string) []string {
	query, escaped, inJSON := url.QueryEscape(value), html.EscapeString(value), jsonEscape(value, false)
	named := strings.ReplaceAll(escaped, "&#34;", "&quot;")
	all := []string{
		value, strings.Join(strings.Fields(value), " "),
		query, asEncodeURIComponent.Replace(query), asBrowserForm.Replace(query), url.PathEscape(value), asAddressBar.Replace(value),
		inJSON, jsonEscape(inJSON, false), jsonEscape(value, true), strings.ReplaceAll(inJSON, "/", `\/`),
		escaped, strings.ReplaceAll(escaped, "+", "&#43;"), asHTMLText.Replace(value),
		named, strings.ReplaceAll(named, "&#39;", "&#x27;"), strings.ReplaceAll(named, "&#39;", "&#039;"), strings.ReplaceAll(named, "&#39;", "'"),
	}
	return append(all, base64Forms(value)...)
}

func jsonEscape(value string, escapeHTML bool) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(escapeHTML)
	_ = encoder.Encode(value) // A string always encodes.
	return out.String()[1 : out.Len()-len("\"\n")]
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
	return all
}
