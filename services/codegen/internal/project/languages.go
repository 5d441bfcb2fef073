package project

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

// A language says how each construct is written. In a format, %s stands for what the name says.
type language struct {
	indent, end, closer                 string
	constant, variable                  string // Name, value.
	ifOpen, elseOpen, repeatOpen, empty string
	tryOpen, finallyOpen                string
	and, or, not, yes, no, await, isSet string
	quote                               func(string) string
	// interpolate joins literals, which are at the even places, with code. It returns "" if the language cannot.
	interpolate func(pieces []string) string
	name        func(words []string) string
}

var typeScript = language{
	indent: "  ", end: ";", closer: "}", constant: "const %s = %s", variable: "let %s = %s",
	ifOpen: "if (%s) {", elseOpen: "} else {", repeatOpen: "for (let %[1]s = 0; %[1]s < %[2]d; %[1]s++) {", tryOpen: "try {", finallyOpen: "} finally {",
	and: " && ", or: " || ", not: "!(%s)", yes: "true", no: "false", await: "await ", isSet: "%s",
	quote: func(text string) string { return quoted(text, escapeJS) }, name: camel,
	interpolate: func(pieces []string) string {
		return "`" + joined(pieces, "${%s}", func(text string) string { return strings.ReplaceAll(escaped(text, '`', escapeJS), "${", `\${`) }) + "`"
	},
}

var python = language{
	indent: "    ", constant: "%s = %s", variable: "%s = %s",
	ifOpen: "if %s:", elseOpen: "else:", repeatOpen: "for %s in range(%d):", empty: "pass", tryOpen: "try:", finallyOpen: "finally:",
	and: " and ", or: " or ", not: "not %s", yes: "True", no: "False", isSet: "%s",
	quote: func(text string) string { return `"` + escaped(text, '"', escapePython) + `"` }, name: snake,
	interpolate: func(pieces []string) string {
		// Before Python 3.12 an f-string's code could hold no quote or backslash.
		for i := 1; i < len(pieces); i += 2 {
			if strings.ContainsAny(pieces[i], `"\`) {
				return ""
			}
		}
		braces := strings.NewReplacer("{", "{{", "}", "}}")
		return `f"` + joined(pieces, "{%s}", func(text string) string { return braces.Replace(escaped(text, '"', escapePython)) }) + `"`
	},
}

var java = language{
	indent: "    ", end: ";", closer: "}", constant: "String %s = %s", variable: "String %s = %s",
	ifOpen: "if (%s) {", elseOpen: "} else {", repeatOpen: "for (int %[1]s = 0; %[1]s < %[2]d; %[1]s++) {", tryOpen: "try {", finallyOpen: "} finally {",
	and: " && ", or: " || ", not: "!(%s)", yes: "true", no: "false", isSet: "!%s.isEmpty()",
	quote: func(text string) string { return `"` + escaped(text, '"', escapeJava) + `"` }, name: camel,
	interpolate: func([]string) string { return "" },
}

func joined(pieces []string, code string, literal func(string) string) string {
	var out strings.Builder
	for i, piece := range pieces {
		if i%2 == 0 {
			out.WriteString(literal(piece))
		} else {
			fmt.Fprintf(&out, code, piece)
		}
	}
	return out.String()
}

// quoted takes single quotes unless double ones spare an escape.
func quoted(text string, unseen func(rune) string) string {
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		return `"` + escaped(text, '"', unseen) + `"`
	}
	return "'" + escaped(text, '\'', unseen) + "'"
}

// escaped writes text for the inside of a string. unseen spells a character that does not print, such as one that turns the direction of writing.
func escaped(text string, quote rune, unseen func(rune) string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == quote || r == '\\':
			out.WriteString(`\` + string(r))
		case r == '\n':
			out.WriteString(`\n`)
		case !unicode.IsPrint(r):
			out.WriteString(unseen(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func escapeJS(r rune) string     { return fmt.Sprintf(`\u{%x}`, r) }
func escapePython(r rune) string { return fmt.Sprintf(`\U%08x`, r) }

// escapeJava writes control characters in octal, since javac reads \u000d as a line end even inside a string.
func escapeJava(r rune) (text string) {
	if r <= 0o377 {
		return fmt.Sprintf(`\%03o`, r)
	}
	for _, unit := range utf16.Encode([]rune{r}) {
		text += fmt.Sprintf(`\u%04x`, unit)
	}
	return text
}

var word = regexp.MustCompile(`[A-Z]+[a-z]*\d*|[a-z]+\d*|\d+`)

// wordsOf returns the first of a name's ASCII words, with fallback before them if they could not start an identifier.
func wordsOf(name, fallback string) []string {
	const most, longest = 12, 20
	words := word.FindAllString(name, most)
	for i, each := range words {
		words[i] = strings.ToLower(each[:min(len(each), longest)])
	}
	if len(words) == 0 || unicode.IsDigit(rune(words[0][0])) {
		words = slices.Insert(words, 0, fallback)
	}
	return words
}

func snake(words []string) string { return strings.Join(words, "_") }

func camel(words []string) string { return words[0] + pascal(words[1:]) }

func pascal(words []string) (name string) {
	for _, each := range words {
		name += strings.ToUpper(each[:1]) + each[1:]
	}
	return name
}

// reserved holds what any of the languages, or the support code, has a use for.
var reserved = strings.Fields(`abstract alone and app arguments as assert async await boolean break browser by byte case catch char class clone const continue debugger def
	default del delete do double elif else enum eval except expect export extends false final finalize finally fixture float for from function generated global goto if implements
	import in instanceof int interface is lambda let long native new nonlocal not notify null or package page pass private protected public pytest raise range record
	return secret short static strictfp super switch synchronized test this throw throws transient true try typeof undefined var void volatile wait while with yield
	after_all afterAll as_json asJson before_all beforeAll by_role byRole getClass hashCode in_json inJson in_path inPath in_query inQuery notifyAll toString`)

// A namespace hands out names that differ from one another in more than letter case and underscores.
type namespace map[string]int

func (n namespace) take(words []string, join func([]string) string) string {
	name := join(words)
	if slices.Contains(reserved, name) {
		words = append(slices.Clip(words), "value")
		name = join(words)
	}
	for first := keyOf(name); n[keyOf(name)] > 0; {
		n[first]++
		name = join(append(slices.Clip(words), fmt.Sprint(n[first])))
	}
	n[keyOf(name)]++
	return name
}

func keyOf(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
