package grammar

import (
	"slices"
	"strings"
)

// verbs are the first words of the action and checking patterns.
var verbs = set{"wait": true}

// The rules refer to verbs, so it is filled once they exist.
func init() {
	for _, r := range append(slices.Clone(actions), on("@verify", nil)) {
		for _, part := range r.parts {
			for word := range part.first {
				verbs[word] = !joiners[word] && !logic[word]
			}
			if !part.optional {
				break
			}
		}
	}
	// These start names and statements more often than actions.
	for word := range setOf("see|expected|result|title|name|order|count|note|notice|back|record|browser|be|a|the|just|full-page|full|ok|okay|yes") {
		verbs[word] = false
	}
}

// startsWithVerb keeps "Click Save is visible" from being read as a statement
// about the text "Click Save".
func startsWithVerb(s span) bool { return len(s) > 0 && verbs[s[0].word] }

var irregular = map[string]string{"went": "go", "gone": "go", "chose": "choose", "chosen": "choose", "wrote": "write", "written": "write", "took": "take", "tries": "try"}

// baseForm turns the "clicks" of "the user clicks", or "clicked", into "click".
func baseForm(s span, hasActor bool) span {
	if len(s) == 0 || !hasActor || verbs[s[0].word] {
		return s
	}
	word := s[0].word
	bases := []string{irregular[word]}
	for _, ending := range []string{"s", "es", "d", "ed", "ing"} {
		if base, ok := strings.CutSuffix(word, ending); ok && base != "" {
			bases = append(bases, base, base+"e", base[:len(base)-1], strings.TrimSuffix(base, "i")+"y")
		}
	}
	if at := slices.IndexFunc(bases, func(base string) bool { return verbs[base] }); at >= 0 {
		s = slices.Clone(s)
		s[0].word = bases[at]
	}
	return s
}
