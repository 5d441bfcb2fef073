package redact

import (
	"encoding/base64"
	"html"
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// unescaped is a text with one layer of URL, JSON and HTML escapes undone.
// Encoders disagree on which characters to escape, so each is read on its own.
type unescaped struct {
	text string
	// escapes holds where each one ended; nil if there were none.
	escapes []struct{ before, after int }
}

func unescape(text string) (u unescaped) {
	var out strings.Builder
	done := 0
	for at := 0; at < len(text); at++ {
		if c := text[at]; c != '%' && c != '\\' && c != '&' {
			continue
		}
		if meaning, length := escapeAt(text[at:]); length > 0 {
			if done == 0 {
				out.Grow(len(text))
			}
			out.WriteString(text[done:at])
			out.WriteString(meaning)
			done = at + length
			at = done - 1
			u.escapes = append(u.escapes, struct{ before, after int }{done, out.Len()})
		}
	}
	if u.escapes != nil {
		out.WriteString(text[done:])
		u.text = out.String()
	}
	return u
}

// origin turns an offset in the unescaped text into one in the original.
func (u unescaped) origin(at int) int {
	i := sort.Search(len(u.escapes), func(i int) bool { return u.escapes[i].after > at })
	if i == 0 {
		return at
	}
	return u.escapes[i-1].before + at - u.escapes[i-1].after
}

// escapeAt reads the escape that text begins with; its length is 0 if there is none.
func escapeAt(text string) (meaning string, length int) {
	const longestEntity = 12
	hex := func(from, digits int) (rune, bool) {
		if len(text) < from+digits || strings.Trim(text[from:from+digits], "0123456789abcdefABCDEF") != "" {
			return 0, false
		}
		number, err := strconv.ParseUint(text[from:from+digits], 16, 16)
		return rune(number), err == nil
	}
	switch {
	case len(text) < 2:
	case text[0] == '%':
		if b, ok := hex(1, 2); ok {
			return string([]byte{byte(b)}), 3
		}
	case text[0] == '&':
		entity := text[:strings.IndexByte(text[:min(len(text), longestEntity)], ';')+1]
		if meaning := html.UnescapeString(entity); utf8.RuneCountInString(meaning) == 1 {
			return meaning, len(entity)
		}
	case text[1] == 'u':
		unit, ok := hex(2, 4)
		if low, paired := hex(8, 4); ok && paired && utf16.IsSurrogate(unit) && text[6:8] == `\u` {
			return string(utf16.DecodeRune(unit, low)), 12
		} else if ok {
			return string(unit), 6
		}
	case text[1] == 'x':
		if char, ok := hex(2, 2); ok {
			return string(char), 4
		}
	default:
		if i := strings.IndexByte(`\"'/nrtbf`, text[1]); i >= 0 {
			return "\\\"'/\n\r\t\b\f"[i : i+1], 2
		}
	}
	return "", 0
}

// standard gives each character of either base64 alphabet as the standard one has it, and others as 0.
var standard = func() (table [256]byte) {
	for _, c := range []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/") {
		table[c] = c
	}
	table['-'], table['_'] = '+', '/'
	return table
}()

// eachBase64 visits what text[at:end] decodes to, wherever that is at least so many
// bytes. Each stretch is read four ways, since a path or a prefix may run into it.
func eachBase64(text string, least int, visit func(at, end int, decoded string)) {
	const group = 4
	var run, decoded []byte
	for end := 0; end < len(text); {
		start := end
		for run = run[:0]; end < len(text) && standard[text[end]] != 0; end++ {
			run = append(run, standard[text[end]])
		}
		if len(run) == 0 {
			end++
			continue
		}
		padded := end
		for padded < min(end+2, len(text)) && text[padded] == '=' {
			padded++
		}
		for skip := 0; skip < min(group, len(run)) && padded-start-skip >= group && (len(run)-skip)*3/group >= least; skip++ {
			part, to := run[skip:], padded
			if len(part)%group == 1 {
				part, to = part[:len(part)-1], end-1
			}
			decoded, _ = base64.RawStdEncoding.AppendDecode(decoded[:0], part) // Its alphabet and length are known to be right.
			visit(start+skip, to, string(decoded))
		}
	}
}
