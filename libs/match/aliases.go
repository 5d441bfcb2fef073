package match

import (
	"cmp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// What an author's asides and reasons say about a target.

// aliased adds what the author's asides name, and favours what they or the reason bear out.
func (s search) aliased(found []candidate) []candidate {
	t := s.target
	hints := slices.Clone(t.GetAliases())
	if t.GetReason() != "" {
		hints = append(hints, t.GetReason())
	}
	for at, c := range found {
		for _, hint := range hints {
			all := newName(hint, false).telling()
			own := s.own(c.from)
			for _, word := range all {
				found[at].score += 2.5 * margin * own.bears(word) / float64(len(all))
			}
		}
	}
	// An alias stands in only for a description: a name that is not there is not there.
	if n := s.name(); !n.described && t.GetName() != "" {
		return found
	}
	for _, alias := range t.GetAliases() {
		other := s
		other.target = aliasTarget(t, alias)
		for _, c := range other.candidates() {
			at := slices.IndexFunc(found, func(f candidate) bool { return f.from == c.from })
			if score := min(c.score, decorated); at < 0 {
				found = append(found, candidate{c.Region, score - margin})
			} else {
				found[at].score = max(found[at].score, score) + margin
			}
		}
	}
	return found
}

// aliasTarget reads an alias, which may end in a noun of its own: "hamburger menu".
func aliasTarget(t *corev1.Target, alias string) *corev1.Target {
	other := &corev1.Target{Name: alias, Kind: t.GetKind(), KindWord: t.GetKindWord(), Within: t.GetWithin(), Anchor: t.GetAnchor(), Words: "the " + alias}
	for _, noun := range []string{" menu", " icon", " button"} {
		if name, ok := strings.CutSuffix(alias, noun); ok {
			other.Name, other.Kind, other.KindWord = name, corev1.Kind_KIND_ICON, "icon"
		}
	}
	return other
}

// serving finds "the button to add a user": one whose label has the verb, and no word that the reason has not.
func (s search) serving(reason string) []candidate {
	why := bag{}
	why.addText(reason)
	verb, _, _ := strings.Cut(Fold(reason), " ")
	var found []candidate
	most := 0
	s.each(func(i int, fit float64) {
		label := newName(cmp.Or(s.nodes[i].GetName(), s.Text(s.region(i))), false).telling()
		own := s.own(i)
		if own.bears(verb) > 0 && !slices.ContainsFunc(label, func(word string) bool { return why.bears(word) == 0 && !neutral[word] }) {
			found, most = append(found, candidate{s.region(i), fit * (partial + 1.5*margin*float64(min(len(label), 3)))}), max(most, len(label))
		}
	})
	// "Sort in reverse order" has more of the reason than "Sort in order".
	return slices.DeleteFunc(found, func(c candidate) bool { return most > 3 && len(newName(c.GetName(), false).telling()) < most })
}
