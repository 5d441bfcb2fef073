package grammar

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/secret"
)

// A cursor moves through the text of a step that is not all words.
type cursor struct {
	step string
	at   int
	past context

	found   []*corev1.Instruction
	defines []string
	secrets [][2]int
	// implied is set if the subject's words held the verb, as in "returns 200".
	implied bool
	// waits is set if the step can only be a wait for mail.
	waits bool
	// advice is set once the step is known to be about HTTP, and problem once it
	// is known what is wrong with it.
	advice, problem string
}

// An httpValue is a word or a quoted text, and where its text starts in the step.
type httpValue struct {
	text   string
	from   int
	quoted bool
}

var (
	httpQuotes   = map[rune]string{'\'': `'’`, '‘': `’'`, '"': `"”`, '“': `”"`, '`': "`"}
	httpPair     = regexp.MustCompile(`([^&=]+)=([^&]+)`)
	httpMember   = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"(?:\s*:\s*(?:"((?:[^"\\]|\\.)*)"|([\d$][^\s,\]]*?)\}*(?:[\s,\]]|$)))?`)
	httpUserInfo = regexp.MustCompile(`://[^/?#@\s:]*:?([^/?#@\s]*)@`)
	// httpCredential finds a value after a name, however badly the two are joined.
	httpCredential = regexp.MustCompile(`^['"”’]?[\s:=]+(?:(?:set to|as|is) +)?(?:["“](?:(?i:bearer|basic) +)?([^"”]+)|['‘](?:(?i:bearer|basic) +)?([^'’]+)|(?:(?i:bearer|basic) +)?([^\s&,'"”’]+))`)
	httpName       = regexp.MustCompile(`[\w-]+`)
)

func (c *cursor) rest() string {
	c.at = len(c.step) - len(strings.TrimLeftFunc(c.step[c.at:], unicode.IsSpace))
	return c.step[c.at:]
}

func (c *cursor) done() bool { return c.rest() == "" }

// eat moves past the longest of the phrases, which "|" separates, and returns it; empty if none is next.
func (c *cursor) eat(phrases string) (eaten string) {
	start := c.at
	end := start
	for phrase := range strings.SplitSeq(phrases, "|") {
		if c.at = start; len(phrase) > len(eaten) && c.eatWords(phrase) {
			eaten, end = phrase, c.at
		}
	}
	c.at = end
	return eaten
}

func (c *cursor) eatWords(phrase string) bool {
	for word := range strings.FieldsSeq(phrase) {
		rest := c.rest()
		if curly := strings.ReplaceAll(word, "'", "’"); len(rest) >= len(curly) && strings.EqualFold(rest[:len(curly)], curly) {
			word = curly
		}
		if len(rest) < len(word) || !strings.EqualFold(rest[:len(word)], word) {
			return false
		}
		next, _ := utf8.DecodeRuneInString(rest[len(word):])
		ends := len(rest) == len(word) || unicode.IsSpace(next) || strings.ContainsRune(",;:", next) || next == '.' && strings.TrimSpace(rest[len(word)+1:]) == ""
		if c.at += len(word); (unicode.IsLetter(rune(word[0])) || unicode.IsDigit(rune(word[0]))) && !ends {
			return false
		}
	}
	return true
}

// undoUnless returns a function that puts the cursor back if ok is then false.
func (c *cursor) undoUnless(ok *bool) func() {
	at, secrets := c.at, len(c.secrets)
	return func() {
		if !*ok {
			c.at, c.secrets = at, c.secrets[:secrets]
		}
	}
}

func (c *cursor) refuse(problem, advice string) bool {
	if c.problem == "" {
		c.problem, c.advice = problem, advice
	}
	return false
}

// value reads quoted text, or else one word without the marks that end a sentence.
func (c *cursor) value() (v httpValue, ok bool) {
	rest := c.rest()
	first, size := utf8.DecodeRuneInString(rest)
	if closers := httpQuotes[first]; closers != "" {
		for i, r := range rest[size:] {
			after := strings.TrimLeft(rest[min(len(rest), size+i+utf8.RuneLen(r)):], ".,;:")
			if next, _ := utf8.DecodeRuneInString(after); strings.ContainsRune(closers, r) && (after == "" || unicode.IsSpace(next)) {
				v = httpValue{text: rest[size : size+i], from: c.at + size, quoted: true}
				c.at += size + i + utf8.RuneLen(r)
				return v, true
			}
		}
		return v, false
	}
	if end := strings.IndexFunc(rest, unicode.IsSpace); end >= 0 {
		rest = rest[:end]
	}
	v = httpValue{text: strings.TrimRight(rest, ".,;:"), from: c.at}
	c.at += len(v.text)
	return v, v.text != ""
}

func (c *cursor) startsJSON() bool {
	return strings.HasPrefix(c.rest(), "{") || strings.HasPrefix(c.rest(), "[")
}

// json reads up to the bracket that closes the first or, if none does, to the end.
func (c *cursor) json() (httpValue, bool) {
	if !c.startsJSON() {
		return httpValue{}, false
	}
	from, depth, inString := c.at, 0, false
	for ; c.at < len(c.step) && (depth > 0 || c.at == from); c.at++ {
		switch b := c.step[c.at]; {
		case inString && b == '\\':
			c.at = min(c.at+1, len(c.step)-1)
		case b == '"':
			inString = !inString
		case !inString && (b == '{' || b == '['):
			depth++
		case !inString && (b == '}' || b == ']'):
			depth--
		}
	}
	return httpValue{text: c.step[from:c.at], from: from}, true
}

// statusText moves past the "Not Found" of "404 Not Found".
func (c *cursor) statusText(status string) {
	if code, err := strconv.Atoi(status); err == nil && http.StatusText(code) != "" {
		words := strings.ToLower(http.StatusText(code))
		c.eat(words + "|(" + words + ")")
	}
}

func (c *cursor) hide(v httpValue) {
	if v.text != "" {
		c.secrets = append(c.secrets, [2]int{v.from, v.from + len(v.text)})
	}
}

// hidePairs hides the credentials in a query or a form that starts at from.
func (c *cursor) hidePairs(pairs string, from int) {
	for _, at := range httpPair.FindAllStringSubmatchIndex(pairs, -1) {
		if secret.IsSensitive(pairs[at[2]:at[3]]) {
			c.hide(httpValue{text: pairs[at[4]:at[5]], from: from + at[4]})
		}
	}
}

// hideMembers hides the credentials in a JSON body.
func (c *cursor) hideMembers(body httpValue) {
	for _, at := range httpMember.FindAllStringSubmatchIndex(body.text, -1) {
		from, to := max(at[4], at[6]), max(at[5], at[7])
		if from < 0 || !secret.IsSensitive(body.text[at[2]:at[3]]) {
			continue
		}
		if at[6] >= 0 && body.text[from] == '$' && strings.HasPrefix(body.text[to:], "}") {
			to++ // The brace that closes a variable.
		}
		c.hide(httpValue{text: body.text[from:to], from: body.from + from})
	}
}

// likelyCredentials covers a step that was not understood, whose text is still reported.
func likelyCredentials(step string) [][2]int {
	var ranges [][2]int
	done := 0
	if at := httpUserInfo.FindStringSubmatchIndex(step); at != nil && at[3] > at[2] {
		ranges, done = append(ranges, [2]int{at[2], at[3]}), at[3]
	}
	for _, name := range httpName.FindAllStringIndex(step, -1) {
		if word := step[name[0]:name[1]]; name[0] < done || !secret.IsSensitive(word) && !strings.EqualFold(word, "auth") {
			continue
		}
		if at := httpCredential.FindStringSubmatchIndex(step[name[1]:]); at != nil {
			done = name[1] + max(at[3], at[5], at[7])
			ranges = append(ranges, [2]int{name[1] + max(at[2], at[4], at[6]), done})
		}
	}
	return ranges
}
