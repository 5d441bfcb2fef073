package heal

import (
	"slices"
	"strings"
)

// samePurpose is true if there is evidence, other than place and looks, that now is for the same thing.
func (m memory) samePurpose(now *element) bool {
	name := changeOf(m.name.terms, now.name.terms)
	switch {
	case m.name.same(now.name), name.synonymous(), m.kind.isField() && misspelt(name):
		return true
	case m.kind == choice || m.kind == checkbox:
		// Their names are data, and their ids are often handed out in order.
		return m.tiedTo(now) && (m.kind == checkbox || name.extends() || m.keySpellsName() || m.keys[boundKey] != "" && m.keys[boundKey] == now.keys[boundKey])
	}
	return m.tiedTo(now) || name.extends() || m.nowSaysTitle(now) || (m.name.empty() || now.name.empty()) && changeOf(m.hints(), now.hints()).extends()
}

// nowSaysTitle is true if "OK" has become "Move files", under the same title "Move 3 files to Reports?".
func (m memory) nowSaysTitle(now *element) bool {
	return len(m.name.terms) == 1 && (vague[m.name.terms[0]] || m.name.terms[0] == "yes") && m.section.same(now.section) &&
		len(now.name.verbs) > 0 && slices.Equal(now.name.verbs, m.section.verbs) && len(changeOf(m.section.terms, now.name.terms).added) == 0
}

// hints holds the known meanings in all that an element is called, which for an
// unnamed one is its keys and, unless it is a field, its classes.
func (e *element) hints() []string {
	words := e.keyWords
	if e.name.empty() && !e.kind.isField() {
		words = slices.Concat(words, e.classes)
	}
	return where(slices.Concat(e.name.terms, readWording(strings.Join(words, " ")).terms), func(term string) bool {
		_, known := meanings[term]
		return known && !styling[term]
	})
}

func (m memory) keySpellsName() bool {
	return slices.ContainsFunc(m.keyWords, func(word string) bool { return slices.Contains(m.name.stems, stemPhrase(word)) })
}

// otherPurpose is true if the new name hints at another purpose, without ruling the same one out.
func (m memory) otherPurpose(now *element) bool {
	if m.otherState(now) {
		return true
	} else if m.name.same(now.name) || m.nowSaysTitle(now) && !opposed(m.name, now.name) {
		return false
	} else if m.address.same(now.address) {
		// A link may go to one page, which now offers something else.
		return otherAction(m.name, now.name)
	}
	name, tied := changeOf(m.name.terms, now.name.terms), m.tiedTo(now)
	before, _ := m.address.swapped(now.address)
	switch {
	case opposed(m.name, now.name), turnsHarmful(m.name.terms, name.added), has(name.added, sweeping), repriced(m.name, now.name):
		return true
	case name.synonymous():
		return !tied && within(cousins, changeOf(m.name.stems, now.name.stems))
	case m.kind.isField():
		// "Price excluding tax" and "Price including tax" may well both be named price. A search box's words are only a prompt.
		requalified := len(name.kept) > 0 && name.swaps() && !misspelt(name) && !slices.Contains(name.kept, "search")
		return requalified && !m.vouchesFor(now) || !tied && (has(name.dropped, narrowers) || !misspelt(name) && m.saysMore(m.element, now) || m.rekeyed(now) && overlap(m.keyWords, now.keyWords) == 0)
	case before != "", m.kind == choice && has(name.added, grades), otherAction(m.name, now.name):
		return true
	case len(name.kept) > 0 && changeOf(objects(m.name), objects(now.name)).swaps():
		// "Delete project" and "Delete account".
		return len(m.name.verbs) > 0 || !m.vouchesFor(now)
	}
	return !tied && (m.address.differs(now.address) || m.saysMore(m.element, now) || now.name.bare() && m.saysMore(now, m.element))
}

// otherState is true if a control has kept its markup but now serves somebody who is signed out, or
// stands for something that cannot be had. That is the very thing that a test is there to notice.
func (m memory) otherState(now *element) bool {
	name := changeOf(m.name.terms, now.name.terms)
	enters := func(changed []string, other wording) bool {
		return has(changed, sessions) && !m.kind.isField() && !other.empty() && !has(other.verbs, vague) && len(name.kept) == 0
	}
	return enters(name.added, m.name) || enters(name.dropped, now.name) && known(now.name) || has(name.added, shortages) && !has(m.name.terms, shortages)
}

// known is true if a name has a word of the lexicon, and so is not a translation.
func known(name wording) bool {
	return has(name.terms, commonplaces) || len(name.verbs) > 0
}

// vouchesFor is true if a key that both have holds a word that the name has lost, which is then only wording.
func (m memory) vouchesFor(now *element) bool {
	lost := changeOf(m.name.stems, now.name.stems).dropped
	return m.sharesKey(now) && slices.ContainsFunc(changeOf(m.keyWords, now.keyWords).kept, func(word string) bool { return slices.Contains(lost, stemPhrase(word)) })
}

// saysMore is true if long has words that may do more than spell out what short
// meant, as "Send test" and "Pet name" have. A word is harmless if it is a
// commonplace or was in the section's title. One other word may join a list
// ("State or province"), or the name of a form's own button.
func (m memory) saysMore(short, long *element) bool {
	if short.name.empty() {
		return false
	}
	added := changeOf(short.name.terms, long.name.terms).added
	news := where(added, func(term string) bool { return !slices.Contains(m.section.terms, term) })
	unknown := where(news, func(term string) bool { return !commonplaces[term] && !slices.Contains(long.name.verbs, term) })
	lists := len(long.name.verbs) == 0 && (strings.ContainsAny(long.name.text, "/,") || has(long.name.stems, conjunctions))
	return float64(len(unknown)) > one(lists || short.GetSubmits() && long.GetSubmits()) ||
		has(news, narrowers) || has(added, grades) || has(changeOf(short.name.stems, long.name.stems).added, manners) ||
		len(short.name.verbs) == 0 && overlap(added, long.name.verbs) > 0 ||
		long.kind.isField() && len(news) > 0 && !lists && len(short.name.terms) == 1 && broad[short.name.terms[0]]
}

// repriced is true of "Pay $20" and "Pay $25": the new amount may be the very bug that a test is there to catch.
func repriced(old, now wording) bool {
	return changeOf(prices.FindAllString(old.text, -1), prices.FindAllString(now.text, -1)).swaps()
}

func objects(w wording) []string {
	return changeOf(w.terms, append([]string{"yes"}, w.verbs...)).dropped
}
