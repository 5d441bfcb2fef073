package heal

import (
	"fmt"
	"slices"
)

// outdoes is true if best has the given lead over rival. Place tells apart elements
// that have kept their name or their key, but never says which one was renamed.
func (m memory) outdoes(best, rival *element, bestFit, rivalFit fit, lead float64) bool {
	if bestFit.all-rivalFit.all < lead {
		return false
	}
	if m.name.same(best.name) || m.tiedTo(best) && (!m.tiedTo(rival) || m.address.same(rival.address)) {
		return true
	}
	// "Phone" may have become "Home phone" as well as "Work phone".
	split := !best.name.empty() && m.samePurpose(rival) && !rowChanged(m.element, rival) && sharedMeaning(m.element, rival) >= sharedMeaning(m.element, best)
	return !split && bestFit.what-rivalFit.what >= lead
}

// claimed says so if now may be one of the look-alikes: it fits one as well as it
// fits the lost element, or does so but for its place and nothing else could be that one.
func (m Model) claimed(old memory, now *element, page []*element) string {
	mine := m.fit(memory{element: old.element}, now)
	for _, lookAlike := range old.lookAlikes {
		other := memory{element: lookAlike}
		if !other.samePurpose(now) || other.otherPurpose(now) || clash(lookAlike, now) != "" {
			continue
		}
		theirs := m.fit(other, now)
		if theirs.all >= mine.all || theirs.what >= mine.what && !elsewhere(page, now, func(e *element) bool { return other.samePurpose(e) && clash(lookAlike, e) == "" }) {
			return fmt.Sprintf("%s already stood beside it", now)
		}
	}
	return ""
}

// elsewhere is true if something on the page, outside now's widget, passes the test.
func elsewhere(page []*element, now *element, test func(*element) bool) bool {
	return slices.ContainsFunc(page, func(other *element) bool { return other != now && !oneWidget(other, now) && test(other) })
}
