package grammar

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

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
	case "journey":
		return isJourney(s)
	case "path":
		return p.path(s, c)
	case "pagename":
		return !s.standsIn() && p.pageName(s, c)
	case "appname":
		return len(s) <= 2 && isLiteral(s) && s[0].text != s[0].word
	case "credentials":
		return p.credentials(s, c)
	case "variable":
		c.variable = variable(s)
		return c.variable != ""
	case "naming":
		return naming(s, c)
	case "noun":
		c.noun = s.phrase()
		return len(s) <= 2 && s.isPlain() && !s.has(logic) && !s.has(joiners) && !s.has(determiners) && !s.has(namedAs) && !s.has(measuring) &&
			(len(s) == 1 || s[1].text == s[1].word || s[0].text != s[0].word) // In "the heading Hello Dana", the noun has one word.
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
		c.awaited = p.awaited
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
	if !valueSlots[slot](s) || s.standsIn() {
		return false
	}
	c.values = add(c.values, p.value(s))
	return true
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
		// The "all" of "Show all is ticked" is the page's.
		case word == "all" && i == 0 && len(s) > 1 && s[1].word == "is":
			return false
		// "Is expected to contain" and "is to include" have no verb "to be" of their own.
		case copulas[word] && i+1 < len(s) && (s[i+1].word == "to" || s[i+1].word == "expected" && i+2 < len(s)):
		case word == "expected" && (i+1 == len(s) || s[i+1].word != "to"):
			return false
		case word == "never" && !c.negated:
			c.negated = true
		case copulas[word] && needCopula && !hasCopula:
			hasCopula, c.plural, c.singular = true, word == "are" || word == "were", word == "is"
		case !auxiliaries[word], word == "to" && i == len(s)-1 && i == 0 && !c.awaited:
			return false
		}
	}
	c.adjoining = len(s) > 0 && adjoining[s[len(s)-1].word]
	return hasCopula == needCopula
}

// place reads "on the page" or "in the footer".
func (p *parser) place(s span, c *captures) bool {
	if everywhere[s.phrase()] {
		return true
	}
	if s.phrase() == "one of them" {
		c.place = p.list
		return p.list != nil
	}
	// "Thanks for registering" and "In progress" are the page's words.
	ownWords := s.isPlain() && len(s) > 1 && !s.has(owners) && !s.has(kindPhrases) && (s[0].text == "for" && isWords(s[1].text) || s.opensWithStatus())
	// "Changes from Pending to Paid" names no place.
	if ownWords || s[0].word == "from" && s.has(toWord) && !s.has(determiners) || s[0].word == "of" || s[0].word == "by" || s[0].word == "using" || s[0].word == "through" {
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
	measuring = setOf("over|exceeding|beyond|between|large|small|big")
	pageNouns = setOf("page|screen|view")
	pathMarks = setOf(">|->|→|»|›|>>")
	toWord    = setOf("to")
	thenWord  = setOf("then")
)

var (
	travelVerbs = setOf("go|going|head|hop|pop|kick|begin|start|look|fire|pull|visit|browse|open|opened|navigate|jump|load|point|lives|land|get")
	towards     = setOf("to|at|on|onto|from|with")
)

// isJourney is true for any way of saying "go to" that leads up to an address: "Kick off at", "have the editor open at".
func isJourney(s span) bool {
	return len(s) >= 2 && len(s) <= 9 && s.isPlain() && towards[s[len(s)-1].word] && s.has(travelVerbs) && !s.has(logic) && !s.has(andWord) &&
		!s[1:].has(literalVerbs) && (!literalVerbs[s[0].word] || s[0].word == "pop") && !s.has(setOf("tab|window|request|link|field|set"))
}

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
		if !valueSlots["tail"](part) || part.has(finiteVerbs) || !part.isQuote() && part.has(insides) && part.has(determiners) {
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
