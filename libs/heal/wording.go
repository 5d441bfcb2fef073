package heal

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"

	"github.com/qamesh/qamesh/libs/match"
)

// How many bytes are read of a name, and of any other text.
const longestName, longestText = 160, 1000

// A wording is a name, read for what it means.
type wording struct {
	text string
	// letters is the same for names that differ only in case, spacing or punctuation.
	letters string
	// spelled and stems have each word but the counts and prices.
	spelled, stems []string
	// terms has one word for each meaning in it, in order, without fillers.
	terms []string
	// verbs holds the terms that say what it does: the first action, and any after an "and".
	verbs []string
	// proper holds the terms that may be somebody's name.
	proper []string
}

var (
	wordPattern = regexp.MustCompile(`[\pL\pM\pN]+|[×✕✖🗑✎⚙+]`)
	prices      = regexp.MustCompile(`\p{Sc} ?\d[\d.,]*|\d[\d.,]* ?(\p{Sc}|USD|EUR|GBP)`)
	tallies     = regexp.MustCompile(`\(\d+\)|\d+ (items?|unread|new|results?)\b|` + prices.String())
)

// Meanings returns a word for each meaning in a name, in order. Synonyms have the same one.
func Meanings(name string) []string { return readWording(name).terms }

func readWording(text string) wording {
	w := wording{text: clip(text, longestName)}
	plain := strings.ReplaceAll(w.text, "&", " and ")
	written := wordPattern.FindAllString(plain, -1)
	w.letters = match.Fold(strings.Join(written, ""))
	if hasDigit(plain) {
		// A name that is nothing but an amount keeps it.
		if rest := wordPattern.FindAllString(tallies.ReplaceAllString(plain, " "), -1); len(rest) > 0 {
			written = rest
		}
	}
	for _, word := range written {
		word = match.Fold(word)
		w.spelled, w.stems = append(w.spelled, word), append(w.stems, english.Stem(word, true))
	}
	for i, length := 0, 0; i < len(w.stems); i += length {
		var term string
		// The A of "Plan A" is no article.
		if term, length = meaningOf(w.stems[i:]); length == 1 && fillers[w.stems[i]] && (i == 0 || written[i] != "A" || i < len(written)-1) {
			continue
		}
		w.terms = append(w.terms, term)
		switch acts := isAction[term] && imperatives[w.spelled[i]]; {
		case acts && slices.Equal(w.verbs, []string{"yes"}) && !vague[term]:
			w.verbs[0] = term
		case acts && (len(w.verbs) == 0 || w.stems[i-1] == "and"):
			w.verbs = append(w.verbs, term)
		}
		if _, known := meanings[term]; i > 0 && !known && !commonplaces[term] && unicode.IsUpper([]rune(written[i])[0]) {
			w.proper = append(w.proper, term)
		}
	}
	return w
}

// Terms has a word for each meaning in a name, so that "Log in" and "Sign in" have the same.
// Fillers, counts and prices are left out.
func Terms(name string) []string { return readWording(name).terms }

// meaningOf reads the longest known phrase that stems starts with, or else one stem.
func meaningOf(stems []string) (term string, length int) {
	for length = min(4, len(stems)); length > 0; length-- {
		if term, ok := meanings[strings.Join(stems[:length], " ")]; ok {
			return term, length
		}
	}
	return stems[0], 1
}

func (w wording) empty() bool { return w.letters == "" }

func (w wording) same(other wording) bool { return !w.empty() && w.letters == other.letters }

// denies is true of "approve" in "Don't approve".
func (w wording) denies(term string) bool {
	at := slices.Index(w.terms, term)
	return at > 0 && (denials[w.terms[at-1]] || at > 1 && w.terms[at-1] == "t" && denials[w.terms[at-2]])
}

// A change is how one list of words became another.
type change struct{ kept, dropped, added []string }

func changeOf(before, after []string) change {
	var c change
	for _, word := range before {
		if slices.Contains(after, word) {
			c.kept = append(c.kept, word)
		} else {
			c.dropped = append(c.dropped, word)
		}
	}
	c.added = where(after, func(word string) bool { return !slices.Contains(before, word) })
	return c
}

// swaps is true if something took the place of something else.
func (c change) swaps() bool { return len(c.dropped) > 0 && len(c.added) > 0 }

// extends is true if one list is all of the other, and perhaps more.
func (c change) extends() bool { return len(c.kept) > 0 && !c.swaps() }

func (c change) synonymous() bool { return len(c.kept) > 0 && len(c.dropped)+len(c.added) == 0 }

// words returns the first few dozen words of text, in lower case.
func words(text string) []string {
	all := strings.FieldsFunc(strings.ToLower(clip(text, longestText)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return all[:min(len(all), 60)]
}

func distinct(words []string) []string {
	slices.Sort(words)
	return slices.Compact(words)
}

func clip(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "")
}

func where(words []string, keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !keep(word) })
}

func has(words []string, set map[string]bool) bool {
	return slices.ContainsFunc(words, func(word string) bool { return set[word] })
}

func hasDigit(word string) bool { return strings.ContainsAny(word, "0123456789") }

func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
