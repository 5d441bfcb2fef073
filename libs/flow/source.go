package flow

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Values go into selectors and scripts as data, whatever they hold.

var (
	wholeNumber = regexp.MustCompile(`^(0|[1-9]\d{0,14})$`)
	anyNumber   = regexp.MustCompile(`^-?(0|[1-9]\d{0,14})(\.\d+)?$`)
)

// fillSource gives write each value, the source before it, and the quote that it is inside; 0 for none.
func fillSource(source string, values map[string]string, escapes bool, write func(before, value string, quote rune) string) string {
	var out strings.Builder
	var quote rune
	for _, piece := range Pieces(source) {
		if value, known := values[piece.Name]; known && piece.Variable {
			out.WriteString(write(out.String(), value, quote))
			continue
		}
		out.WriteString(piece.Text)
		escaped := false
		for _, r := range piece.Text {
			switch {
			case escaped:
				escaped = false
			case r == '\\':
				escaped = escapes
			case r == quote:
				quote = 0
			case quote == 0 && strings.ContainsRune("'\"`", r):
				quote = r
			}
		}
	}
	return out.String()
}

// ExpandScript fills in JavaScript. Outside a string, a value is a number if it is one, and else a string.
// Every character is escaped, so that a mistake about where strings end cannot make code of one.
func ExpandScript(source string, values map[string]string) string {
	return fillSource(source, values, true, func(_, value string, quote rune) string {
		if anyNumber.MatchString(value) {
			return value
		}
		var text strings.Builder
		for _, unit := range utf16.Encode([]rune(value)) {
			fmt.Fprintf(&text, `\u%04x`, unit)
		}
		if quote != 0 {
			return text.String()
		}
		return `"` + text.String() + `"`
	})
}

func expandSelector(selector *corev1.Selector, values map[string]string) string {
	switch selector.GetLanguage() {
	case corev1.SelectorLanguage_SELECTOR_LANGUAGE_CSS:
		return fillSource(selector.GetSource(), values, true, func(before, value string, _ rune) string {
			if wholeNumber.MatchString(value) && strings.HasSuffix(before, "(") {
				return value
			}
			var text strings.Builder
			for _, r := range value {
				fmt.Fprintf(&text, `\%x `, r)
			}
			return text.String()
		})
	case corev1.SelectorLanguage_SELECTOR_LANGUAGE_XPATH:
		return expandXPath(selector.GetSource(), values)
	}
	return Expand(selector.GetSource(), values)
}

// xpathPart matches a string, or a variable outside one.
var xpathPart = regexp.MustCompile(`'[^']*'|"[^"]*"|` + placeholder.String())

// expandXPath writes each string anew, since XPath has no escapes.
func expandXPath(source string, values map[string]string) string {
	return xpathPart.ReplaceAllStringFunc(source, func(part string) string {
		text := Expand(part, values)
		if part[0] == '\'' || part[0] == '"' {
			text = text[1 : len(text)-1]
		} else if anyNumber.MatchString(text) {
			return text
		}
		if !strings.Contains(text, "'") {
			return "'" + text + "'"
		}
		return "concat('" + strings.ReplaceAll(text, "'", `', "'", '`) + "')"
	})
}
