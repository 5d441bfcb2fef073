package heal

import (
	"fmt"
	"slices"
)

// doubt says why now may be suggested but not applied; "" if there is no such reason.
func (m memory) doubt(now *element, page []*element) string {
	elsewhere := func(is func(*element) bool) bool {
		return slices.ContainsFunc(page, func(other *element) bool { return other != now && !Nested(other.Signals, now.Signals) && is(other) })
	}
	switch {
	case !m.samePurpose(now):
		return fmt.Sprintf("only its place and looks suggest that %s does the same", now)
	case m.otherPurpose(now):
		return fmt.Sprintf("%s may do something else than %q", now, m.name.text)
	case m.hasNamesake(now) && !elsewhere(func(other *element) bool { return other.name.same(now.name) }):
		return fmt.Sprintf("%s already stood beside it", now)
	case m.rowChanged(now):
		return fmt.Sprintf("%s may belong to another row or record", now)
	case m.sectionChanged(now) && (elsewhere(func(other *element) bool { return other.section.same(m.section) }) || !m.tiedTo(now) && (m.name.bare() || m.kind != pressable && !m.nearby(now))):
		return fmt.Sprintf("%s is in %q, not in %q", now, now.section.text, m.section.text)
	case !slices.Equal(m.GetFrames(), now.GetFrames()) && !m.tiedTo(now):
		return fmt.Sprintf("%s is in another frame", now)
	}
	return ""
}

// samePurpose is true if there is evidence, other than place and looks, that now is for the same thing.
func (m memory) samePurpose(now *element) bool {
	name := changeOf(m.name.terms, now.name.terms)
	switch {
	case m.name.same(now.name) || name.synonymous():
		return true
	case m.kind == choice || m.kind == checkbox:
		// Their names are data, and their ids are often handed out in order.
		return m.tiedTo(now) && (m.kind == checkbox || name.extends() || m.keySpellsName())
	}
	return m.tiedTo(now) || name.extends() || len(m.keyWords) > 0 && changeOf(m.keyWords, now.keyWords).extends() && !name.swaps()
}

func (m memory) keySpellsName() bool {
	return slices.ContainsFunc(m.keyWords, func(word string) bool { return slices.Contains(m.name.stems, stemPhrase(word)) })
}

// otherPurpose is true if the new name hints at another purpose, without ruling the same one out.
func (m memory) otherPurpose(now *element) bool {
	if m.name.same(now.name) || m.address.same(now.address) {
		return false
	}
	name := changeOf(m.name.terms, now.name.terms)
	before, _ := m.address.swapped(now.address)
	object := func(term string) bool { return !isAction[term] }
	switch {
	case opposed(m.name, now.name), turnsHarmful(m.name.terms, name.added), has(name.added, sweeping), before != "" && !name.synonymous():
		return true
	case m.kind.isField():
		return !m.tiedTo(now) && (has(name.added, narrowers) || has(name.dropped, narrowers) || m.rekeyed(now) && !name.synonymous() && overlap(m.keyWords, now.keyWords) == 0)
	case m.kind == choice && has(name.added, narrowers), otherAction(m.name, now.name):
		return true
	case len(name.kept) > 0 && slices.ContainsFunc(name.dropped, object) && slices.ContainsFunc(name.added, object):
		// "Delete project" and "Delete account".
		return true
	}
	return !m.tiedTo(now) && !name.synonymous() &&
		(has(name.added, narrowers) || has(name.added, isAction) && !has(m.name.terms, isAction) || m.address.differs(now.address))
}

func (m memory) rowChanged(now *element) bool {
	if len(m.record) == 0 || m.address.same(now.address) {
		return false
	}
	if len(now.record) == 0 {
		return !m.sharesKey(now) && !slices.Contains(now.neighbours, m.record[0])
	}
	return changeOf(m.record, now.record).swaps()
}

func (m memory) sectionChanged(now *element) bool {
	return changeOf(m.section.terms, now.section.terms).swaps()
}

// nearby is true if most of the words round the two are the same.
func (m memory) nearby(now *element) bool { return overlap(m.neighbours, now.neighbours) >= 0.5 }
