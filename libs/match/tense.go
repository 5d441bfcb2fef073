package match

import (
	"slices"
	"strings"
)

var (
	pastWords = wordSet("was were been")
	// unreal words speak of what has not happened, and failures of what did not.
	unreal    = wordSet("will would may might should can soon being scheduled pending want sure")
	failures  = wordSet("error errors problem problems")
	successes = wordSet("success successful successfully complete done ok")
	// demands open a sentence that asks for something, and so does not say that it is so.
	demands = wordSet("enter provide choose select type use")
	asks    = wordSet("must need needs required enter provide choose select type use should to")
)

// inTime weighs a sentence that has all of a claim's words. "Was published" is
// not borne out by "will be published", "Publishing…" or "Publish?".
func inTime(claim, said []string, question bool) Agreement {
	has := func(all []string, set map[string]bool) bool {
		return slices.ContainsFunc(all, func(word string) bool { return set[word] })
	}
	adds := func(set map[string]bool) bool { return has(said, set) && !has(claim, set) }
	done, begun, bare := false, false, false
	for i, word := range claim {
		if strings.HasSuffix(word, "ed") && (has(claim[:i], pastWords) || i == len(claim)-1 && !has(claim, unreal) && !slices.Contains(claim, "be") && !slices.Contains(claim, "is")) {
			done = true
			bare = bare || slices.ContainsFunc(said, func(other string) bool { return other == word[:len(word)-1] || other == word[:len(word)-2] })
			begun = begun || !slices.Contains(said, word) && slices.ContainsFunc(said, func(other string) bool { return strings.HasSuffix(other, "ing") && stem(other) == stem(word) })
		}
	}
	switch {
	case negated(claim):
	case done && (begun || question || adds(failures)), slices.Contains(claim, "will") && adds(pastWords):
		return Contradicts
	case done && adds(unreal) && !has(said, pastWords):
		return Contradicts
	// "Delete this page" does not say that it was; "Delete successful" does.
	case bare && !has(said, successes) && !slices.ContainsFunc(said, func(word string) bool { return strings.HasSuffix(word, "ed") }):
		return Unclear
	case has(said[:min(2, len(said))], demands) && !has(claim, asks):
		return Unclear
	}
	return Agrees
}
