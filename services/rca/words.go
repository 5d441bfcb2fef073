package rca

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/kljensen/snowball/english"

	"github.com/qamesh/qamesh/libs/heal"
	"github.com/qamesh/qamesh/libs/match"
)

var (
	word      = regexp.MustCompile(`[\pL\pN]+`)
	camelHump = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	// phrasal verbs are one word: "sign in" is no nearer to "sign up" than to anything else.
	phrasal = regexp.MustCompile(`\b(sign|log|check)(?:ged|ed)?[ -](in|on|out|off|up)\b`)

	// untelling words are in every step or address.
	untelling = strings.Fields("api app the and see should shown show click type verify page button link field error message text www com http https html json static assets not with that read propert undefin")
	// auxiliaries make a sentence of a message, and add nothing to it.
	auxiliaries = heal.Terms("has have been is was successfully")
)

func words(text string) []string {
	return word.FindAllString(phrasal.ReplaceAllString(match.Fold(text), "$1$2"), -1)
}

func stem(w string) string { return english.Stem(w, true) }

// stems returns a text's telling words.
func stems(text string) (all []string) {
	for _, w := range words(camelHump.ReplaceAllString(text, "$1 $2")) {
		if len(w) > 2 && !isNumber(w) && !slices.Contains(untelling, w) && !slices.Contains(untelling, stem(w)) {
			all = append(all, heal.Terms(w)...)
		}
	}
	return all
}

func meanings(text string) []string {
	return slices.DeleteFunc(heal.Terms(text), func(term string) bool { return slices.Contains(auxiliaries, term) })
}

func isNumber(w string) bool { return strings.ContainsFunc(w, unicode.IsDigit) }

func mentions(text, name string) bool {
	return someRun(words(name), words(text), slices.Equal)
}

// someRun is true if fits holds for a run of shown that is as long as sought.
func someRun(sought, shown []string, fits func(sought, run []string) bool) bool {
	for i := 0; len(sought) > 0 && i+len(sought) <= len(shown); i++ {
		if fits(sought, shown[i:i+len(sought)]) {
			return true
		}
	}
	return false
}

// differences returns the places where two runs of words differ.
func differences(a, b []string) (places []int) {
	for i := range a {
		if a[i] != b[i] {
			places = append(places, i)
		}
	}
	return places
}

// misspelt is true if shown has sought but for a slip of the fingers in one word.
func misspelt(sought, shown string) bool {
	return someRun(words(sought), words(shown), func(a, b []string) bool {
		places := differences(a, b)
		return len(places) == 1 && slipped(a[places[0]], b[places[0]])
	})
}

// slipped leaves out short words, numbers, prefixes and tenses, where a letter or two make another thing.
func slipped(a, b string) bool {
	longest := max(len([]rune(a)), len([]rune(b)))
	if longest < 4 || isNumber(a+b) || a[0] != b[0] || stem(a) == stem(b) && strings.HasSuffix(a, "ed") != strings.HasSuffix(b, "ed") {
		return false
	}
	letters := func(w string) []rune { return slices.Sorted(slices.Values([]rune(w))) }
	switch distance := levenshtein.ComputeDistance(a, b); {
	case distance == 2 && slices.Equal(letters(a), letters(b)):
		return true
	case longest == 4:
		return distance == 1 && len(a) != len(b)
	default:
		return distance == 1 || distance == 2 && longest >= 9
	}
}

// paraphrases is true if shown says sought in other words.
func paraphrases(sought, shown string) bool {
	a, b := meanings(sought), meanings(shown)
	past := func(text string) bool {
		return slices.ContainsFunc(words(text), func(w string) bool { return strings.HasSuffix(w, "ed") })
	}
	// "Save changes" offers what "Saved changes" reports.
	return past(sought) == past(shown) && len(words(sought)) > 1 && len(b) <= len(a)+when(len(a) > 1, 2) && !mentions(shown, sought) && compatible(sought, shown) && someRun(a, b, slices.Equal)
}

// renames is true if a control named shown is likely the one that was named sought.
func renames(sought, shown string) bool {
	a, b := meanings(sought), meanings(shown)
	if len(a) > len(b) {
		a, b = b, a
	}
	return misspelt(sought, shown) && len(b) == len(a) || len(a) > 0 && len(b) <= len(a)+1+when(len(a) > 1 || a[0] == b[0], 1) && compatible(sought, shown) &&
		!slices.ContainsFunc(a, func(w string) bool { return !slices.Contains(b, w) })
}

// compatible is false if two texts have other numbers, or opposite meanings.
func compatible(a, b string) bool {
	numbers := func(text string) []string {
		return slices.DeleteFunc(words(text), func(w string) bool { return !isNumber(w) })
	}
	failed := func(text string) bool { return slices.Contains(words(text), "failed") }
	return slices.Equal(numbers(a), numbers(b)) && failed(a) == failed(b) && !heal.Opposed(a, b)
}

// differsInValue is true if shown has sought with other numbers, or with one other word.
func differsInValue(sought, shown string) bool {
	return someRun(words(sought), words(shown), func(a, b []string) bool {
		places := differences(a, b)
		numbers := !slices.ContainsFunc(places, func(i int) bool { return !isNumber(a[i]) || !isNumber(b[i]) })
		return len(places) > 0 && len(places) < len(a) && (numbers || len(places) == 1 && places[0] > 0)
	})
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
