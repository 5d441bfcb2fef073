package heal

import (
	"regexp"
	"slices"
)

var counts = regexp.MustCompile(`\(\d+\)|\d+ (items?|unread|new|results?)|\p{Sc} ?\d[\d.,]*`)

// otherRecord is true if the two act on different rows, products or people.
func otherRecord(old, now *element) bool {
	return otherRow(old.record, now.record) || otherSubject(old.section, now.section) || contrasted(changeOf(old.section.terms, now.section.terms)) ||
		!old.address.same(now.address) && otherSubject(old.name, now.name) || leadsToAnother(old, now)
}

// otherRow goes by a row's first words, which say whose it is, and by long numbers.
func otherRow(old, now []string) bool {
	c := changeOf(old, now)
	leads := func(row, changed []string) bool { return len(changeOf(row[:min(2, len(row))], changed).kept) > 0 }
	serial := func(word string) bool { return len(word) > 3 && hasDigit(word) }
	return leads(old, c.dropped) && leads(now, c.added) ||
		slices.ContainsFunc(c.dropped, serial) && slices.ContainsFunc(c.added, serial) && !slices.ContainsFunc(c.kept, serial)
}

// otherSubject is true of "Order 1001" and "Order 1002", "Edit Zoe" and "Edit Adam".
func otherSubject(old, now wording) bool {
	c := changeOf(uncounted(old), uncounted(now))
	return slices.ContainsFunc(c.dropped, hasDigit) && slices.ContainsFunc(c.added, hasDigit) ||
		has(c.kept, isAction) && len(changeOf(old.proper, c.dropped).kept) > 0 && len(changeOf(now.proper, c.added).kept) > 0
}

// uncounted leaves out the numbers that only count or price something: "Inbox (3)", "Pay $20".
func uncounted(w wording) []string {
	if !hasDigit(w.letters) {
		return w.terms
	}
	return readWording(counts.ReplaceAllString(w.text, " ")).terms
}

// leadsToAnother is true of links to /orders/7 and /orders/8, unless their name or
// row shows that one record has a new number, as it has in a fresh database.
func leadsToAnother(old, now *element) bool {
	before, after := old.address.swapped(now.address)
	renumbered := old.name.same(now.name) && !old.name.bare() || len(old.record) > 0 && slices.Equal(old.record, now.record)
	return hasDigit(before) && hasDigit(after) && !renumbered
}
