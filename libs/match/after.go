package match

import (
	"regexp"
	"strings"
)

// follower is a key in groups, as "JBSW Y3DP EHPK 3PXP" or "123 456", or else one word.
const follower = `[\s\x{a0}:=]*((?:[A-Z\d]{4}|[a-z2-7]{4})(?: (?:[A-Z\d]{4}|[a-z2-7]{4})\b){3,}|\d{3} \d{3}\b|[^\s\x{a0}]+)`

// After returns what follows each mention of label in text, without the marks that end a sentence.
func After(text, label string) (found []string) {
	words := strings.Fields(label)
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	pattern := strings.Join(words, `[\s\x{a0}]+`)
	if pattern == "" {
		return nil
	}
	if endsInWord.MatchString(label) {
		pattern += `\b`
	}
	for _, groups := range regexp.MustCompile(`(?:^|[^\pL\pN])(?i:`+pattern+`)`+follower).FindAllStringSubmatch(text, -1) {
		found = append(found, strings.Trim(strings.TrimRight(groups[1], ".,;"), `"“”`))
	}
	return found
}

var endsInWord = regexp.MustCompile(`\w\s*$`)
