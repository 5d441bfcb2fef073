package heal

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// disputed is true if now plainly does something else, and is not just unproven.
func (m memory) disputed(now *element) bool {
	return m.otherState(now) || otherAction(m.name, now.name) || repriced(m.name, now.name) || rowChanged(m.element, now)
}

// doubt says why now may be suggested but not applied; "" if there is no such reason.
func (m memory) doubt(now *element, page []*element) string {
	switch {
	case !m.samePurpose(now):
		return "only its place and looks suggest that it does the same"
	case m.otherPurpose(now), m.repurposed(now, page):
		return "it may do something else"
	case m.hasNamesake(now) && !elsewhere(page, now, func(other *element) bool { return other.name.same(now.name) }):
		return "something of that name already stood beside the old one"
	case rowChanged(m.element, now):
		return "it may belong to another row or record"
	case m.otherSection(now, page):
		return fmt.Sprintf("it is in %q, not in %q", now.section.text, m.section.text)
	case !slices.Equal(m.GetFrames(), now.GetFrames()) && !m.tiedTo(now):
		return "it is in another frame"
	}
	return ""
}

// repurposed is true if a choice or an action has kept its key but none of its
// meaning, as from "Add to cart" to "Sold out", and a translation does not explain it.
// A form's button that only says to submit it does what its form does, whatever it is called.
func (m memory) repurposed(now *element, page []*element) bool {
	action := len(m.name.verbs) > 0 && len(now.name.verbs) == 0 && !now.name.empty() && !m.kind.isField() && m.kind != checkbox &&
		!m.address.same(now.address) && (!m.GetSubmits() || !now.GetSubmits() || !has(m.name.verbs, general))
	if !action && m.kind != choice || sharedMeaning(m.element, now) > 0 {
		return false
	}
	foreign := strings.ContainsFunc(now.name.letters, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
	unchanged := slices.DeleteFunc(slices.Clone(m.lookAlikes), func(old *element) bool {
		return m.kind == choice && old.kind != choice || !slices.ContainsFunc(page, func(other *element) bool { return other.name.same(old.name) })
	})
	if len(m.lookAlikes) == 0 {
		return !foreign && m.section.same(now.section)
	}
	return !foreign && len(unchanged) > 0 && (m.kind == choice || 2*len(unchanged) >= len(m.lookAlikes))
}

// otherSection is true if now is under another title, and that is not just the old one reworded.
func (m memory) otherSection(now *element, page []*element) bool {
	if !changeOf(m.section.terms, now.section.terms).swaps() {
		return false
	}
	return elsewhere(page, now, func(other *element) bool { return other.section.same(m.section) }) ||
		!m.tiedTo(now) && (m.name.bare() || m.kind != pressable && overlap(m.neighbours, now.neighbours) < 0.5)
}
