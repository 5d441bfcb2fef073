package grammar

import (
	"slices"
	"strings"
)

// What can be told of a step that no rule reads.

// Quotes returns the texts that a step has in quotes, and the rest of it with one ¤ for each.
func Quotes(step string) (quoted []string, rest string) {
	s, err := tokenize(step)
	if err != nil {
		return nil, step
	}
	var out strings.Builder
	done := 0
	for _, t := range s {
		if t.quoted {
			out.WriteString(step[done:t.from] + "¤")
			quoted, done = append(quoted, t.text), t.to
		}
	}
	return quoted, out.String() + step[done:]
}

var (
	// claimVerbs leave out "check" and "confirm", which may be things to do.
	claimVerbs = setOf("verify|assert|ensure|expect|validate|make sure|expected|check that|check if|check whether|confirm that|check :|i should see|should see")
	sequels    = setOf("then|and|,|;|.")
)

// IsClaim is true for an English step that only says what should be so.
func IsClaim(step string) bool {
	s, _ := tokenize(step) // One that cannot be split is no claim.
	s, _ = withoutHeading(s).cutPrefix(leadIns)
	rest, is := s.cutPrefix(claimVerbs)
	for i := 1; is && i < len(rest); i++ {
		_, claims := rest[i:].cutPrefix(claimVerbs)
		is = claims || !sequels[rest[i-1].word] || !startsWithVerb(rest[i:])
	}
	return is
}

// HasClaim is true for an English step that says, somewhere in it, what should be so.
func HasClaim(step string) bool {
	s, _ := tokenize(step)
	for i := range s {
		if _, is := s[i:].cutPrefix(claimVerbs); is || s[i].word == "should" {
			return true
		}
	}
	return false
}

// opinions are what no one piece of text can show.
var opinions = setOf(`correct|correctly|right|wrong|valid|ok|okay|fine|good|nice|proper|properly|accurate|appropriate|appropriately|relevant|reasonable|sensible|
	same|different|readable|legible|clear|usable|consistent|aligned|centred|centered|looks|look|professional|all|every|each|only|both|sum|than|unique|today|current|
	latest|newest|sorted|order of|and|but|twice|once|first|last|above|below|top|bottom|left|bold`)

// IsPlainFact is true for a condition that one text on the page could settle.
func IsPlainFact(condition string) bool {
	s, err := tokenize(condition)
	s, _ = s.cutPrefix(leadIns)
	return err == nil && !s.has(opinions) && !s.has(negations) && !slices.ContainsFunc(s, func(t token) bool { return colours[t.word] != "" })
}
