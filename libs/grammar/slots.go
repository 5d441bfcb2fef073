package grammar

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// fill offers s to the named slot, which records in c what it reads.
func (p *parser) fill(slot string, s span, c *captures) bool {
	switch slot {
	case "target":
		target := p.target(s)
		c.pronoun = s.phrase() == "it"
		c.targets = add(c.targets, target)
		return target != nil
	case "things":
		things := p.counted(s, c.number == 1)
		c.targets = add(c.targets, things)
		return things != nil
	case "path":
		return p.path(s, c)
	case "pagename":
		return p.pageName(s, c)
	case "credentials":
		return p.credentials(s, c)
	case "variable":
		c.variable = variable(s)
		return c.variable != ""
	case "naming":
		return naming(s, c)
	case "noun":
		c.noun = s.phrase()
		return len(s) <= 2 && s.isPlain() && !s.has(logic) && !s.has(joiners) && !s.has(determiners) && !s.has(namedAs)
	case "items":
		return p.items(s, c)
	case "place":
		return p.place(s, c)
	case "subjects":
		c.firstSubjects, c.subjects = c.subjects, p.subjects(s)
		return c.subjects != nil
	case "difference":
		return p.difference(s, c)
	case "not":
		return (s[0].word == "not" || s[0].word == "no") && verbGroup(s, false, c)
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
		return !s.has(breaks) || !s.has(thenWord)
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
	// Words to search for, which may well be ordinary ones.
	"phrase": func(s span) bool {
		return s.isQuote() || s.isPlain() && !leftOpen(s) && !s.has(logic) && !s.has(connectors) && !s.has(insides) && !bracketed(s)
	},
	// What something is said to say, in the author's own words.
	"speech": func(s span) bool {
		return !s.isQuote() && !bracketed(s) && !s.has(breaks) && !s.has(expectations) && !resumes(s)
	},
	// A word or two that may be a value, in any letter case: "is open", but not "is correct".
	"word": func(s span) bool {
		return len(s) <= 3 && s.isPlain() && !s.has(logic) && !s.has(joiners) && !s.has(judgements) && !s.has(determiners) && !bracketed(s) &&
			!s.has(classes["shown"]) && !s.has(classes["hidden"]) && !s.has(classes["gone"]) && !s.has(generalNouns) && !s.has(afterthoughts)
	},
	"amount": func(s span) bool {
		return len(s) <= 2 && !s.has(logic) && (strings.ContainsAny(s[0].text, "0123456789") || strings.HasPrefix(s[0].text, "${") || numbers[s.phrase()] > 0 || s.phrase() == "zero")
	},
	"regexp": func(s span) bool {
		return s.isQuote() || len(s[0].text) > 1 && strings.HasPrefix(s[0].text, "/") && strings.HasSuffix(s[len(s)-1].text, "/")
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
	if s[0].recalled {
		return value{text: s[0].text, quoted: true}
	}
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
	return openData[s[0].text] || joiners[s[0].word] || len(s) > 1 && s[len(s)-1].aside.text != "" || len(s) > 1 && lengths[s[len(s)-1].word]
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
		case word == "never" && !c.negated:
			c.negated = true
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
	if s[0].word == "of" || s[0].word == "by" || s[0].word == "using" || s[0].word == "through" {
		return false
	}
	vicinity := &corev1.Target{Kind: corev1.Kind_KIND_VICINITY, Words: p.source(s)}
	if !opensModifier[s[0].word] || !p.modify(vicinity, s) || vicinity.GetFresh() || len(vicinity.GetHolding()) > 0 {
		rest, ok := s.cutPrefix(insides)
		c.place = p.target(rest)
		return ok && c.place != nil
	}
	if c.place = vicinity; vicinity.GetPosition() == nil && vicinity.GetAnchor() == nil {
		c.place = vicinity.GetWithin()
	}
	return true
}

var (
	pageNouns = setOf("page|screen|view")
	pathMarks = setOf(">|->|→|»|›|>>")
	thenWord  = setOf("then")
)

// pageName reads "the Billing page".
func (p *parser) pageName(s span, c *captures) bool {
	s, _ = s.cutPrefix(owners)
	s, isPage := s.cutSuffix(pageNouns)
	var named corev1.Target
	if !isPage || len(s) == 0 || s.has(relativePages) && len(s) == 1 && !s[0].quoted || s.has(insides) && s.has(determiners) || !p.name(s, &named) {
		return false
	}
	c.page = value{text: named.GetName(), quoted: named.GetQuoted()}
	return true
}

var relativePages = setOf("next|previous|same|current|first|last|second|third|new|that|whole|full")

// path reads "Settings > Users".
func (p *parser) path(s span, c *captures) bool {
	if !s.has(pathMarks) {
		return false
	}
	for len(s) > 0 {
		end := slices.IndexFunc(s, func(t token) bool { return pathMarks[t.word] })
		if end < 0 {
			end = len(s)
		}
		target := p.target(s[:end])
		if target == nil || end == len(s)-1 {
			return false
		}
		c.targets, s = add(c.targets, target), s[min(end+1, len(s)):]
	}
	return true
}

// items reads two or more texts: "Day, Dinner and Cook", "'A' then 'B'".
func (p *parser) items(s span, c *captures) bool {
	parts := s.split(sequenceMarks)
	for _, part := range parts {
		if !valueSlots["tail"](part) || part.has(finiteVerbs) {
			return false
		}
		c.values = add(c.values, p.value(part))
	}
	return len(parts) > 1
}

var sequenceMarks = setOf(",|and|, and|then|, then|and then|, and then|followed by|, followed by")

// resumes is true if, after an "and" or a comma, the words go on to another clause of the step.
func resumes(s span) bool {
	return slices.ContainsFunc(s.split(listSeparators)[1:], func(part span) bool {
		_, acted := part.cutPrefix(actors)
		return startsWithVerb(part) || acted || len(part) > 0 && (determiners[part[0].word] || part[0].quoted || part[0].word == "there")
	})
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
