package heal

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Disputed is true if there is a sign that a candidate does something else than the lost element did.
func Disputed(lost *corev1.Sighting, candidate *corev1.Signals) bool {
	return recall(lost).disputed(read(candidate))
}

// disputed is true if now plainly does something else, and is not just unproven.
func (m memory) disputed(now *element) bool {
	return m.otherState(now) || otherAction(m.name, now.name) || repriced(m.name, now.name) || rowChanged(m.element, now)
}

// doubt says why now may be suggested but not applied; "" if there is no such reason.
func (m memory) doubt(now *element, page []*element) string {
	switch {
	case !m.samePurpose(now):
		return "only its place and looks suggest that it does the same"
	case m.otherPurpose(now), m.unexplained(now) && !m.translated(now):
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

// unexplained is true if a control has kept its key or address but none of its meaning. Markup often
// names only a slot, such as "card-action" or "amount", that now holds something else.
func (m memory) unexplained(now *element) bool {
	acts, stillActs := len(m.name.verbs) > 0, len(now.name.verbs) > 0
	name := changeOf(m.name.terms, now.name.terms)
	switch {
	case m.name.empty() || now.name.empty() || m.pictured != now.pictured || sharedMeaning(m.element, now) > 0 || misspelt(name),
		m.kind.isField() && within(kin, name), m.nowSaysTitle(now):
		return false
	case m.GetSubmits() && now.GetSubmits() && (has(m.name.verbs, general) || acts && has(now.name.verbs, general)),
		m.kind.isField() && (now.GetRole() == "searchbox" || slices.Contains(m.hints(), "search")),
		m.address.same(now.address) && (!acts || !stillActs):
		// These do what their form does, or go where their address does, whatever they are called.
		return false
	case m.kind == choice:
		return m.keys[boundKey] == "" || m.keys[boundKey] != now.keys[boundKey]
	case acts && !stillActs && !m.kind.isField() && m.kind != checkbox:
		return true
	}
	return !m.markupSpells(m.name, now) && !m.markupSpells(now.name, now)
}

// markupSpells is true if a key or the address that now has kept holds the first meaning of a name.
func (m memory) markupSpells(name wording, now *element) bool {
	kept := changeOf(m.keyWords, now.keyWords).kept
	if m.address.same(now.address) {
		kept = slices.Concat(kept, m.address)
	}
	markup := readWording(strings.Join(kept, " "))
	return len(name.terms) > 0 && (slices.Contains(markup.terms, name.terms[0]) || within(kin, change{dropped: name.terms[:1], added: markup.terms}) ||
		len(name.terms[0]) > 3 && strings.Contains(markup.letters, name.terms[0]))
}

// translated is true if the page may be in another language now.
func (m memory) translated(now *element) bool {
	switch {
	case strings.ContainsFunc(now.name.letters, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }):
		return true
	case known(now.name), m.section.same(now.section):
		return false
	case len(m.lookAlikes) == 0:
		return !m.section.empty()
	}
	return len(m.unchanged) == 0 || m.kind != choice && 2*len(m.unchanged) < len(m.lookAlikes)
}

// otherSection is true if now is under another title, and that is not just the old one reworded.
func (m memory) otherSection(now *element, page []*element) bool {
	if !changeOf(m.section.terms, now.section.terms).swaps() {
		return false
	}
	return elsewhere(page, now, func(other *element) bool { return other.section.same(m.section) }) ||
		!m.tiedTo(now) && (m.name.bare() || m.kind != pressable && overlap(m.neighbours, now.neighbours) < 0.5)
}
