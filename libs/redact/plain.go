package redact

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/qamesh/qamesh/libs/secret"
)

// A kind says how likely a value is to stand in a text for some other reason.
type kind int

const (
	// distinctive values are replaced wherever they are.
	distinctive kind = iota
	// A number, such as 123456, is replaced unless it is part of a longer one.
	number
	// A longWord, such as swordfish, is replaced unless it is part of a longer one.
	longWord
	// A shortWord, such as page or 1234, is also spared in paths, addresses and code.
	shortWord
	// A stockWord, such as admin or 12, is replaced only where it is a whole value.
	stockWord
)

// A reach says what sort of text is being redacted.
type reach int

const (
	content reach = iota
	prose
	everywhere
	// markup is style sheets, keys and names, in which a word is never a password.
	markup
	// structure is Playwright's ids and times, in which a number is none either.
	structure
)

// stock holds the weak passwords that applications also use as words.
var stock = regexp.MustCompile(`(?i)^(admin|administrator|default|demo|guest|login|pass|password|root|secret|test|user|welcome|.{1,3})$`)

func kindOf(value string) kind {
	const shortestLongWord, longestNumber = 6, 11
	switch {
	case stock.MatchString(value):
		return stockWord
	case secret.Distinctive(value) && allDigits(value) && len(value) <= longestNumber:
		return number
	case secret.Distinctive(value):
		return distinctive
	case utf8.RuneCountInString(value) >= shortestLongWord:
		return longWord
	}
	return shortWord
}

func (n *needle) ordinary() bool { return n.kind != distinctive }

func allDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

var (
	// attribute ends where markup names a kind of thing: type="password", [class=admin], name="text".
	attribute = regexp.MustCompile(`[\s\[](type|class|id|name|for|role|rel|autocomplete|data-testid)=["']?$`)
	// category ends where data does: "role": "admin".
	category = regexp.MustCompile(`(?i)\b(role|type)["']?\s?[:=]\s?["']?$`)
	// labelled ends where a password is announced: <password>, "password is ".
	labelled = regexp.MustCompile(`(?i)(pass(word|code|phrase|wd)|\b(pass|pwd?|pin|secret))(>|["']?( is| was|:|=)? )$`)
	// joinedLeft and joinedRight are the edges of a word that is part of a path, an address or code.
	joinedLeft  = regexp.MustCompile(`([/@#$_]|\w[-.]|[\s,{}]\.|\$\{)$`)
	joinedRight = regexp.MustCompile(`^([/=(_]|[-.]\w|["']\s?:)`)
	valueEnd    = regexp.MustCompile(`^($|[&;#,})\]"'@\r\n])`)
)

// standsBetween reports whether the needle, with that text on either side, is to be replaced.
func (n *needle) standsBetween(before, after string, reach reach) bool {
	const context = 32
	left, _ := utf8.DecodeLastRuneInString(before)
	right, _ := utf8.DecodeRuneInString(after)
	switch short := len(n.text) < 6; {
	case n.kind == distinctive, reach == everywhere && !short:
		return true
	case n.kind == number:
		return reach != structure && !unicode.IsDigit(left) && !unicode.IsDigit(right)
	case reach == markup, reach == structure, short && !inText(before, after):
		return false
	}
	first, _ := utf8.DecodeRuneInString(n.text)
	last, _ := utf8.DecodeLastRuneInString(n.text)
	if joins(left, first) || joins(last, right) {
		return false
	}
	before, after = before[max(0, len(before)-context):], after[:min(len(after), context)]
	switch {
	case reach == everywhere:
		return true
	case attribute.MatchString(before):
		return false
	case n.kind == longWord:
		return true
	case joinedLeft.MatchString(before), joinedRight.MatchString(after), right == '@' && left != ':':
		return false
	}
	return n.kind == shortWord || reach == prose || isWholeValue(before, after)
}

// joins is true if two neighbours are of one word. Scripts without spaces give no way to tell.
func joins(a, b rune) bool {
	inWord := func(c rune) bool {
		return unicode.IsDigit(c) || unicode.In(c, unicode.Latin, unicode.Cyrillic, unicode.Greek)
	}
	return inWord(a) && inWord(b)
}

// isWholeValue is true for all of a text, a quotation, a part of a multipart
// body, or what follows a key, as in a query, an object or "user:password".
func isWholeValue(before, after string) bool {
	quoted := before != "" && strings.Contains(`"'`, before[len(before)-1:]) && strings.HasPrefix(after, before[len(before)-1:])
	key := strings.TrimSuffix(before, " ")
	switch {
	case labelled.MatchString(before):
		return true
	case category.MatchString(before):
		return false
	case before == "":
		return after == ""
	}
	return quoted || strings.HasSuffix(before, "\r\n\r\n") && strings.HasPrefix(after, "\r\n--") ||
		(strings.HasSuffix(key, "=") || strings.HasSuffix(key, ":")) && valueEnd.MatchString(after)
}

// inText is false amid binary data, where a few bytes match by chance.
func inText(before, after string) bool {
	const around = 8
	readable := func(c rune, size int) bool {
		return size == 0 || c != utf8.RuneError && (!unicode.IsControl(c) || unicode.IsSpace(c))
	}
	for range around {
		left, leftSize := utf8.DecodeLastRuneInString(before)
		right, rightSize := utf8.DecodeRuneInString(after)
		if !readable(left, leftSize) || !readable(right, rightSize) {
			return false
		}
		before, after = before[:len(before)-leftSize], after[rightSize:]
	}
	return true
}
