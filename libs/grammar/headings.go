package grammar

import (
	"regexp"
	"slices"
)

// What stands before a step and is no part of it.

var (
	// stepNumber matches "3)", "3.", a bullet, "Step 3:" and "TC-31 step 3 -", in the words of a step's first tokens.
	stepNumber = regexp.MustCompile(`^(?:\d{1,3}\)|\d{1,3} \.|[-*•]|(?:[a-z]+-\d+ )?step \d{1,3} [:.–—-])$`)
	persona    = regexp.MustCompile(`^as an?(?: [a-z-]+){1,2}(?: ,)? i$`)
	expected   = setOf("expected|expected result|expected outcome")
)

// withoutHeading takes off a step's number and the "As a student" before an "I". It makes a colon of the dash in "Expected - …".
func withoutHeading(s span) span {
	for n := min(len(s)-1, 6); n > 0; n-- {
		switch phrase := s[:n].phrase(); {
		case stepNumber.MatchString(phrase):
			s = slices.Clone(s[n:])
			s[0].opens = true
			return withoutHeading(s)
		case persona.MatchString(phrase):
			return s[n-1:]
		case expected[phrase] && dashes[s[n].word]:
			s = slices.Clone(s)
			s[n].word, s[n].text = ":", ":"
		}
	}
	return s
}
