package grammar

import (
	"maps"
	"slices"

	"github.com/agnivade/levenshtein"
)

const checkAdvice = `name what can be seen, with its text in quotes: Verify 'Order placed' is shown`

// rewordings are tried in order; the first with a word in the step gives the advice.
var rewordings = []struct {
	words  set
	advice string
}{
	{setOf("if|unless|when|whether|or|either"), `say what can be seen, then what to do: If 'Accept' is shown, click it`},
	{setOf("verify|assert|ensure|expect|should|must|is|are|sure"), checkAdvice},
	{setOf("type|enter|fill|input|write|put|set"), `give the exact text in quotes, and name the field: Type 'Ann' in the 'First name' field`},
	{setOf("select|choose|pick"), `quote the option and name the list: Select 'Canada' from the 'Country' dropdown`},
	{setOf("click|tap|press|hit|hover|tick|untick|check|uncheck"), `quote the name as the page shows it: Click 'Delete' in the row for 'Oslo'`},
	{setOf("navigate|go|visit|open"), `give a path or a full address: Navigate to /settings`},
	{setOf("wait"), `say what to wait for: Wait until 'Loading' is gone`},
	{setOf("scroll"), `say where to: Scroll to the 'Reviews' heading`},
	{setOf("drag"), `name both ends: Drag 'Task 1' to 'Done'`},
	{setOf("log|login|sign|signin"), `give the user and the password: Log in as 'ann' with password ${PASSWORD}`},
	{setOf("no|has|shows|contains"), checkAdvice},
}

// problem tells a check that asks for an opinion from wording that is only unknown.
func problem(s span) string {
	if s.has(judgements) && (s.has(copulas) || s.has(classes["verify"]) || !startsWithVerb(s)) {
		return "The step was not understood: it asks for judgement, which needs a model."
	}
	if len(s) > 0 && !startsWithVerb(s) && s.has(copulas) || s[:min(2, len(s))].has(classes["verify"]) {
		return "The step was not understood. As it is worded, the check needs a model."
	}
	return "The step was not understood."
}

// advise suggests a rewording of a step that was not understood.
func advise(step string, s span, past context, checksOnly bool) string {
	if checksOnly || len(s) == 0 {
		return checkAdvice
	}
	if verb := misspelt(s[0].word); verb != "" {
		corrected := slices.Clone(s)
		corrected[0].word = verb
		if newParser(step, past, false).whole(corrected) != nil {
			return `write "` + verb + `" for "` + s[0].text + `"`
		}
	}
	for _, r := range rewordings {
		if s.has(r.words) {
			return r.advice
		}
	}
	return `write each thing that a person would do or see: Click 'Add to cart', then verify 'Added' is shown`
}

// misspelt returns the verb that word is a slip or two away from, if any. Too many words of two letters are a slip away from "do" or "go".
func misspelt(word string) string {
	if len(word) <= 2 {
		return ""
	}
	best, limit := "", min(2, len(word)/2)+1
	for _, verb := range slices.Sorted(maps.Keys(verbs)) {
		if distance := levenshtein.ComputeDistance(word, verb); verbs[verb] && distance < limit {
			best, limit = verb, distance
		}
	}
	if best == word {
		return ""
	}
	return best
}
