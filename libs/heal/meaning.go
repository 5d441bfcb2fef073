package heal

import (
	"slices"
	"strings"
)

// opposed is true if two names cannot be names for one control.
func opposed(old, now wording) bool {
	if old.same(now) {
		return false
	}
	terms, stems := changeOf(old.terms, now.terms), changeOf(old.stems, now.stems)
	return contrasted(terms) || !terms.synonymous() && (contrasted(stems) || reversed(stems)) ||
		slices.ContainsFunc(terms.kept, func(term string) bool { return old.denies(term) != now.denies(term) }) ||
		turnsHarmful(old.terms, terms.added) && (has(old.terms, isAction) || len(terms.kept) > 0) ||
		turnsHarmful(now.terms, terms.dropped) && has(terms.added, isAction) ||
		has(terms.kept, harmful) && has(terms.added, sweeping)
}

func contrasted(c change) bool {
	return c.swaps() && slices.ContainsFunc(contrasts, func(set map[string]bool) bool { return has(c.dropped, set) && has(c.added, set) })
}

// reversed is true of "Lock" and "Unlock", "Connect" and "Disconnect".
func reversed(c change) bool {
	undoes := func(words, others []string) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			return slices.ContainsFunc([]string{"un", "dis", "de", "in", "non"}, func(prefix string) bool {
				rest, found := strings.CutPrefix(word, prefix)
				return found && len(rest) > 2 && slices.Contains(others, rest)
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
	c := changeOf(where(old.terms, in(isAction)), where(now.terms, in(isAction)))
	if len(c.kept) > 0 {
		return len(c.added) > 0 && !has(c.added, vague)
	}
	return c.swaps() && !mayReword(c.dropped, c.added) && !mayReword(c.added, c.dropped)
}

func mayReword(a, b []string) bool {
	return has(a, vague) && has(b, commits) || has(a, retreats) && has(b, retreats)
}

// bare is true of a name such as "Edit", which leaves it to its surroundings to say what is edited.
func (w wording) bare() bool {
	return !slices.ContainsFunc(w.terms, func(term string) bool { return !isAction[term] || selfEvident[term] })
}
