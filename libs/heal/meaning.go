package heal

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Opposed is true if two names cannot be names for one control.
func Opposed(old, now string) bool { return opposed(readWording(old), readWording(now)) }

func opposed(old, now wording) bool {
	if old.same(now) {
		return false
	}
	terms, stems := changeOf(old.terms, now.terms), changeOf(old.stems, now.stems)
	return within(contrasts, terms) || !terms.synonymous() && (within(contrasts, stems) || reversed(changeOf(old.spelled, now.spelled))) ||
		slices.ContainsFunc(terms.kept, func(term string) bool { return old.denies(term) != now.denies(term) }) ||
		turnsHarmful(old.terms, terms.added) && (has(old.terms, isAction) || len(terms.kept) > 0) ||
		turnsHarmful(now.terms, terms.dropped) && has(terms.added, isAction) ||
		has(terms.kept, harmful) && has(terms.added, sweeping)
}

// within is true if a word has given way to another of the same set.
func within(sets []map[string]bool, c change) bool {
	return c.swaps() && slices.ContainsFunc(sets, func(set map[string]bool) bool { return has(c.dropped, set) && has(c.added, set) })
}

// reversed is true of "Lock" and "Unlock", "Connect" and "Disconnect".
func reversed(c change) bool {
	undoes := func(words, others []string) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			return slices.ContainsFunc([]string{"un", "dis", "de", "in", "non"}, func(prefix string) bool {
				rest, found := strings.CutPrefix(word, prefix)
				return found && len(rest) > 2 && slices.ContainsFunc(others, func(other string) bool { return stemPhrase(other) == stemPhrase(rest) })
			})
		})
	}
	return undoes(c.added, c.dropped) || undoes(c.dropped, c.added)
}

// turnsHarmful is true if added holds a harm, other than one way out of a dialog in place of another.
func turnsHarmful(old, added []string) bool {
	return slices.ContainsFunc(added, func(term string) bool { return harmful[term] && (!retreats[term] || !has(old, retreats)) })
}

// otherAction is true if both names say what they do, and it is not the same.
func otherAction(old, now wording) bool {
	c := changeOf(old.verbs, now.verbs)
	if len(c.kept) > 0 {
		return len(c.added) > 0 && !has(c.added, vague)
	}
	return c.swaps() && !within(kin, c) && !mayReword(old, now) && !mayReword(now, old)
}

// mayReword is true if a is vague enough to mean b, as "Continue" may mean "Log in" and "Continue browsing" may not.
func mayReword(a, b wording) bool {
	unexplained := slices.ContainsFunc(changeOf(a.terms, b.terms).dropped, func(term string) bool { return !isAction[term] && !commonplaces[term] })
	return has(a.verbs, vague) && has(b.verbs, commits) && !unexplained || has(a.verbs, retreats) && has(b.verbs, retreats)
}

// misspelt is true if one long word has changed by one letter.
func misspelt(c change) bool {
	return len(c.dropped) == 1 && len(c.added) == 1 && len(c.added[0]) > 5 && levenshtein.ComputeDistance(c.dropped[0], c.added[0]) == 1
}

// bare is true of a name such as "Edit", which leaves it to its surroundings to say what is edited.
func (w wording) bare() bool {
	return !slices.ContainsFunc(w.terms, func(term string) bool { return !isAction[term] || selfEvident[term] })
}
