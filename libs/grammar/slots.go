package grammar

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// fill offers s to the named slot, which records in c what it reads.
func (p *parser) fill(slot string, s span, c *captures) bool {
	switch slot {
	case "target":
		target := p.target(s)
		c.pronoun = s.phrase() == "it"
		c.targets = add(c.targets, target)
		return target != nil
	case "place":
		return p.place(s, c)
	case "subjects":
		c.subjects = p.subjects(s)
		return c.subjects != nil
	case "aux":
		return verbGroup(s, false, c)
	case "be":
		return verbGroup(s, true, c)
	case "key":
		key := keyName(s)
		c.values = add(c.values, value{text: key})
		return key != ""
	case "number":
		n, ok := number(s)
		c.number = n
		return ok
	case "times":
		return repetitions(s, c)
	case "duration":
		return duration(s, c)
	case "remark":
		return !s.has(setOf("then"))
	}
	if !valueSlots[slot](s) {
		return false
	}
	c.values = add(c.values, p.value(s))
	return true
}

// valueSlots differ in how much unquoted text they trust.
var valueSlots = map[string]func(span) bool{
	"quoted": span.isQuote,
	// Text with a word of the pattern after it, which shows where it ends.
	"value": func(s span) bool {
		return s.isQuote() || s.isPlain() && !leftOpen(s) && !s.has(logic)
	},
	// Text that ends the clause, where it could swallow another.
	"tail": func(s span) bool {
		return s.isQuote() || s.isPlain() && !leftOpen(s) && !s.has(logic) && !s.has(connectors) && !bracketed(s)
	},
	// Text with no pattern around it: quoted, or without a joining word.
	"bare": func(s span) bool {
		return s.isQuote() || s.isPlain() && !leftOpen(s) && !s.has(logic) && !s.has(joiners) && !bracketed(s)
	},
	// One word that is plainly data, such as an address.
	"datum": func(s span) bool {
		return s.isQuote() || len(s) == 1 && s.isPlain() && strings.ContainsAny(s[0].text, "0123456789@${")
	},
	// Text that cannot be a description: "is Dana", but not "is correct".
	"literal": func(s span) bool { return s.isQuote() || isLiteral(s) },
	"url":     func(s span) bool { return len(s) == 1 && clearURL.MatchString(s[0].text) },
	"file":    func(s span) bool { return s.isQuote() || len(s) == 1 && hostOrFile.MatchString(s[0].text) },
	"address": func(s span) bool { return len(s) == 1 && hostOrFile.MatchString(s[0].text) },
}

var (
	clearURL   = regexp.MustCompile(`^(?i:[a-z]+://|about:|file:|data:|javascript:|\.{0,2}/|[#?]|\$\{|localhost\b|www\.)`)
	hostOrFile = regexp.MustCompile(`^[\w-]+(?:[./:][\w-]+)+(?:[/?#]\S*)?$`)
)

func (p *parser) value(s span) value {
	if s.isQuote() {
		_, opener := utf8.DecodeRuneInString(p.step[s[0].from:])
		from := s[0].from + opener
		return value{text: s[0].text, quoted: true, from: from, to: from + len(s[0].text)}
	}
	return value{text: p.source(s), from: s[0].from, to: s[len(s)-1].to}
}

func (p *parser) source(s span) string { return p.step[s[0].from:s[len(s)-1].to] }

// leftOpen is true for "a valid address" and "some text". With a capital, as
// in "The Hobbit", the word is taken to be part of the value.
func leftOpen(s span) bool {
	return openData[s[0].text] || joiners[s[0].word] || len(s) > 1 && lengths[s[len(s)-1].word]
}

func bracketed(s span) bool {
	for _, t := range s {
		if strings.HasPrefix(t.text, "(") && strings.ContainsFunc(t.text, unicode.IsLetter) {
			return true
		}
	}
	return false
}

// isLiteral is true for unquoted words that read as the page's own: they start
// with a capital, a digit, a sign or a variable, and describe nothing.
func isLiteral(s span) bool {
	if !s.isPlain() || notElements[s.phrase()] || s.has(logic) || bracketed(s) || determiners[s[0].word] || joiners[s[0].word] || connectors[s[len(s)-1].word] {
		return false
	}
	for i, t := range s {
		if generalNouns[t.text] || i == 0 && generalNouns[t.word] || t.word == "and" || t.word == "." {
			return false
		}
	}
	first, _ := utf8.DecodeRuneInString(s[0].text)
	return !unicode.IsLower(first) || strings.ContainsAny(s[0].text, "0123456789@{")
}

var (
	copulas     = setOf("is|are|be|was|were|been|am|got|gets|remains|remain|stays|stay|becomes|become")
	auxiliaries = setOf("should|must|will|does|do|can|has|have|to|still|now|also|already|currently")
)

// verbGroup reads the small words around a statement's verb: "should no longer
// be", "does not". Two negations are refused rather than cancelled.
func verbGroup(s span, needCopula bool, c *captures) bool {
	hasCopula := false
	for i := 0; i < len(s); i++ {
		switch word := s[i].word; {
		case word == "not" || word == "no" && i+1 < len(s) && s[i+1].word == "longer":
			if c.negated {
				return false
			}
			c.negated = true
			if word == "no" {
				c.change = true
				i++
			}
		case copulas[word] && needCopula && !hasCopula:
			hasCopula, c.plural = true, word == "are" || word == "were"
		case !auxiliaries[word]:
			return false
		}
	}
	return hasCopula == needCopula
}

// place reads "on the page" or "in the footer".
func (p *parser) place(s span, c *captures) bool {
	if everywhere[s.phrase()] {
		return true
	}
	rest, ok := s.cutPrefix(insides)
	if !ok || s[0].word == "of" {
		return false
	}
	c.place = p.target(rest)
	return c.place != nil
}

var decimal = regexp.MustCompile(`^\d{1,7}(\.\d{1,3})?$`)

func number(s span) (float64, bool) {
	phrase := s.phrase()
	if n, ok := numbers[phrase]; ok {
		return float64(n), true
	}
	n, err := strconv.ParseFloat(phrase, 64)
	return n, err == nil && decimal.MatchString(phrase)
}

func repetitions(s span, c *captures) bool {
	if n, ok := map[string]float64{"once": 1, "twice": 2}[s.phrase()]; ok {
		c.number = n
		return true
	}
	n, ok := number(s[:len(s)-1])
	c.number = n
	return ok && s[len(s)-1].word == "times" && n >= 1 && n <= maxPresses && n == float64(int(n))
}

// duration reads "2 seconds", "a minute" and "500ms" into seconds.
func duration(s span, c *captures) bool {
	last := s[len(s)-1].word
	unit := strings.TrimLeft(last, "0123456789.")
	amount := s[:len(s)-1]
	if unit != last {
		amount = add(amount, token{word: strings.TrimSuffix(last, unit)})
	}
	n, ok := number(amount)
	if amount.phrase() == "a" {
		n, ok = 1, true
	}
	c.number = n * units[unit]
	return ok && units[unit] > 0
}

// keyName reads "Enter", "the Delete key" and "Ctrl+A". It returns Playwright's
// name for the key, or "" if s does not name one.
func keyName(s span) string {
	s, _ = s.cutPrefix(determiners)
	s, saidKey := s.cutSuffix(setOf("key|keys"))
	phrase := s.phrase()
	if s.isQuote() {
		phrase = strings.ToLower(s[0].text)
	}
	names := strings.Split(phrase, "+")
	for i, name := range names {
		name = strings.TrimSpace(name)
		sure := saidKey || len(names) > 1
		switch {
		case i < len(names)-1:
			names[i] = modifiers[name]
		case len(name) == 1 && name[0] > ' ' && sure:
			names[i] = name
		case sure || !alsoButtons[name]:
			names[i] = keys[name]
		default:
			return ""
		}
		if names[i] == "" {
			return ""
		}
	}
	return strings.Join(names, "+")
}
