package heal

import (
	"regexp"
	"slices"
)

// passing finds what changes in a record while it stays the same record: prices and times.
var passing = regexp.MustCompile(prices.String() + `|\d+ ?%|\d+:\d\d(:\d\d)?|\d+ \pL+ ago|just now`)

// readRecord returns the lasting words of what a row says.
func readRecord(text string) []string {
	all := words(passing.ReplaceAllString(clip(text, longestText), " "))
	first := min(1, len(all))
	return append(all[:first], where(all[first:], func(word string) bool { return !statuses[word] })...)
}

// rowChanged is true if it is unclear whether now is in the same row.
func rowChanged(old, now *element) bool {
	switch {
	case len(old.record) == 0 || old.address.same(now.address):
		return false
	case len(now.record) == 0:
		return !old.sharesKey(now) && !slices.Contains(now.neighbours, old.record[0])
	}
	return changeOf(old.record, now.record).swaps()
}

// otherRecord is true if the two act on different rows, products or people.
func otherRecord(old, now *element) bool {
	return otherRow(old.record, now.record) || otherSubject(old.section, now.section) || within(contrasts, changeOf(old.section.terms, now.section.terms)) ||
		!old.address.same(now.address) && otherSubject(old.name, now.name) || leadsToAnother(old, now)
}

// otherRow goes by a row's first words, which say whose it is, and by long numbers.
func otherRow(old, now []string) bool {
	c := changeOf(old, now)
	leads := func(row, changed []string) bool { return overlap(row[:min(2, len(row))], changed) > 0 }
	serial := func(word string) bool { return len(word) > 3 && hasDigit(word) }
	return leads(old, c.dropped) && leads(now, c.added) ||
		slices.ContainsFunc(c.dropped, serial) && slices.ContainsFunc(c.added, serial) && !slices.ContainsFunc(c.kept, serial)
}

// otherSubject is true of "Order 1001" and "Order 1002", "Edit Zoe" and "Edit Adam".
func otherSubject(old, now wording) bool {
	c := changeOf(old.terms, now.terms)
	acts := slices.ContainsFunc(c.kept, func(term string) bool { return isAction[term] && term != "search" })
	return slices.ContainsFunc(c.dropped, hasDigit) && slices.ContainsFunc(c.added, hasDigit) ||
		acts && overlap(old.proper, c.dropped) > 0 && overlap(now.proper, c.added) > 0
}

// leadsToAnother is true of links to /orders/7 and /orders/8, unless their name or
// row shows that one record has a new number, as it has in a fresh database.
func leadsToAnother(old, now *element) bool {
	before, after := old.address.swapped(now.address)
	renumbered := old.name.same(now.name) && !old.name.bare() || len(old.record) > 0 && slices.Equal(old.record, now.record)
	return hasDigit(before) && hasDigit(after) && !renumbered
}
