package grammar

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// valueSlots differ in how much unquoted text they trust.
var valueSlots = map[string]func(span) bool{
	"quoted": span.isQuote,
	// Text with a word of the pattern after it, which shows where it ends.
	"value": func(s span) bool { return s.isQuote() || isGiven(s) },
	// Text that ends the clause, where it could swallow another.
	"tail": func(s span) bool { return s.isQuote() || isGiven(s) && !s.has(connectors) && !bracketed(s) },
	// Text with no pattern around it: quoted, or without a joining word.
	"bare": func(s span) bool { return s.isQuote() || isGiven(s) && !s.has(joiners) && !bracketed(s) },
	// Words to search for, which may well be ordinary ones.
	"phrase": func(s span) bool {
		return s.isQuote() || isGiven(s) && !s.has(connectors) && !s.has(insides) && !bracketed(s)
	},
	// A name with small words in it: "Kind of Blue".
	"title": func(s span) bool {
		return isLiteral(s) && s[len(s)-1].text != s[len(s)-1].word && !s.has(connectors) && !s[1:].has(placeWords)
	},
	// What something is said to say, in the author's own words.
	"speech": func(s span) bool {
		return !s.isQuote() && s[0].word != "and" && !bracketed(s) && !s.has(breaks) && !resumes(s) && !s.has(comma) && (!s.has(expectations) || !s.has(andWord))
	},
	// What may be a sentence of the page's, copied with no quotes: "VPN drops every hour".
	"sentence": isSentence,
	// What is to be typed, where a field is named after it.
	"prose": isProse,
	"word":  isWord,
	"datum": isDatum,
	"one":   func(s span) bool { return isDatum(s) || len(s) == 1 && isWord(s) && !kindPhrases[s[0].word] },
	// Text that cannot be a description: "is Dana", but not "is correct".
	"literal": func(s span) bool { return s.isQuote() || isLiteral(s) },
	// A name in any letter case, with no "the" to make it a description.
	"name": func(s span) bool {
		return s.isQuote() || isLiteral(s) || isWord(s) && !s.has(kindPhrases) && !s.has(actors) && !s.has(finiteVerbs) && !s.has(auxiliaries) && !startsWithVerb(s)
	},
	"amount": func(s span) bool {
		_, spelled := numbers[s.phrase()]
		return spelled || len(s) <= 2 && !s.has(logic) && (strings.ContainsAny(s[0].text, "0123456789") || strings.HasPrefix(s[0].text, "${"))
	},
	"regexp": func(s span) bool {
		return s.isQuote() || len(s[0].text) > 1 && strings.HasPrefix(s[0].text, "/") && strings.HasSuffix(s[len(s)-1].text, "/")
	},
	"url":     func(s span) bool { return len(s) == 1 && clearURL.MatchString(s[0].text) },
	"address": func(s span) bool { return len(s) == 1 && hostOrFile.MatchString(s[0].text) },
}

// isGiven is true for unquoted text that is meant as it stands.
func isGiven(s span) bool { return s.isPlain() && !leftOpen(s) && !s.hasLogic() }

// hasLogic passes over a first word that has a capital in mid-sentence, as a page's "Never" or "Not set" has.
func (s span) hasLogic() bool {
	if len(s) > 0 && denials[s[0].text] && !s[0].opens {
		s = s[1:]
	}
	return s.hasGoverning()
}

// governs is true if the i-th word is one of logic. The "times" of "Opening times" is not.
func (s span) governs(i int) bool {
	if s[i].word == "times" && i > 0 {
		_, counted := number(s[i-1 : i])
		return counted || severalWords[s[i-1].word] || strings.HasPrefix(s[i-1].text, "${")
	}
	return logic[s[i].word]
}

var severalWords = setOf("few|several|many|multiple|more|of|all|hundred|thousand|dozen")

func (s span) hasGoverning() bool {
	for i := range s {
		if s.governs(i) {
			return true
		}
	}
	return false
}

var placeWords = setOf("in|inside|within|on|from|among|via|through|using")

var denials = setOf("No|Not|Never")

// isProse is true for words that start with a capital, and have none that could govern the step.
func isProse(s span) bool {
	first, _ := utf8.DecodeRuneInString(s[0].text)
	return s.isPlain() && len(s) > 2 && unicode.IsUpper(first) && !bracketed(s) && !s.has(governing)
}

// isSentence is true for prose that does not speak of elements either.
func isSentence(s span) bool {
	return isProse(s) && !resumes(s) &&
		!slices.ContainsFunc(s, func(t token) bool {
			return kindPhrases[t.text] || classes["shown"][t.text] || classes["hidden"][t.text] || judgements[t.text]
		})
}

var governing = setOf("and|if|unless|when|while|until|then|but|or|nor|either|except|without|only|should|must|twice|times|instead|.|;|->|=>|→")

// isDatum is true for one word that is plainly data, such as an address.
func isDatum(s span) bool {
	return s.isQuote() || len(s) == 1 && s.isPlain() && strings.ContainsAny(s[0].text, "0123456789@${")
}

// isWord is true for a word or two that may be a value, in any letter case: "is open", but not "is correct".
func isWord(s span) bool { return len(s) <= 3 && s.isPlain() && !bracketed(s) && !s.has(notValues) }

var notValues = union(logic, joiners, judgements, determiners, generalNouns, afterthoughts, classes["shown"], classes["hidden"], classes["gone"])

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
	return openData[s[0].text] || joiners[s[0].word] && !s.opensWithStatus() || len(s) > 1 && s[len(s)-1].aside.text != "" || len(s) > 1 && lengths[s[len(s)-1].word]
}

// opensWithStatus is true for "In progress" and "On hold" in mid-sentence, where the capital shows that they name no place.
func (s span) opensWithStatus() bool {
	return len(s) > 1 && !s[0].opens && statusOpeners[s[0].text] && !owners[s[1].word] && !s.has(kindPhrases)
}

var statusOpeners = setOf("In|On|To|At")

// These brackets hold data, not an aside: "(id=1)", "Dublin (DUB)".
var setting, abbreviation = regexp.MustCompile(`^\(\w+=\w+\)$`), regexp.MustCompile(`^\([A-Z]{3,4}\)$`)

func bracketed(s span) bool {
	for i, t := range s {
		code := i > 0 && s[i-1].text != s[i-1].word && !s[i-1].quoted && abbreviation.MatchString(t.text)
		if strings.HasPrefix(t.text, "(") && strings.ContainsFunc(t.text, unicode.IsLetter) && !setting.MatchString(t.text) && !code {
			return true
		}
	}
	return false
}

// isLiteral is true for unquoted words that read as the page's own: they start
// with a capital, a digit, a sign or a variable, and describe nothing.
func isLiteral(s span) bool {
	if !s.isPlain() || notElements[s.phrase()] || s.phrase() == "it" && s[0].opens || s.hasGoverning() && (len(s) > 1 || s.hasLogic()) || bracketed(s) || determiners[s[0].word] || joiners[s[0].word] && !s.opensWithStatus() || connectors[s[len(s)-1].word] {
		return false
	}
	for i, t := range s {
		if generalNouns[t.text] || i == 0 && generalNouns[t.word] && !isMenuEntry(s) || t.word == "and" || t.word == "." || t.text == "beside" || t.text == "next" && i+1 < len(s) && s[i+1].word == "to" {
			return false
		}
	}
	first, _ := utf8.DecodeRuneInString(s[0].text)
	return !unicode.IsLower(first) || strings.ContainsAny(s[0].text, "0123456789@{=") || len(s) == 1 && slug.MatchString(s[0].text) && !kindPhrases[s[0].word] && !classes["state"][s[0].word]
}

// isMenuEntry is true for "All Tickets" and "My Account" in mid-sentence.
func isMenuEntry(s span) bool {
	return len(s) > 1 && !s[0].opens && (s[0].text == "All" || s[0].text == "My")
}

// slug matches a name that a person would not say: "price-model", "read_me.txt".
var slug = regexp.MustCompile(`^[a-z]{3,}(?:[-_.][a-z]{3,})+$`)
