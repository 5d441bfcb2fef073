package heal

import (
	"fmt"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Forbidden returns why candidate may never stand in for the lost element,
// whatever the confidence; "" if nothing forbids it. It needs evidence that the
// two are different things: being unalike is not enough.
func Forbidden(lost *corev1.Sighting, candidate *corev1.Signals) string {
	return recall(lost).forbids(read(candidate))
}

func (m memory) forbids(now *element) string {
	switch {
	case m.stoodBeside(now):
		return fmt.Sprintf("%s already stood beside it", now)
	case m.inRecordOfAnother(now):
		return fmt.Sprintf("%s belongs to another row or section", now)
	}
	return clash(m.element, now)
}

// clash says why two elements cannot be one, from what they are themselves.
func clash(old, now *element) string {
	switch {
	case !old.kind.mayBecome(now.kind):
		return fmt.Sprintf("%s is another kind of control", now)
	case old.pictured == now.pictured && opposed(old.name, now.name),
		old.kind.isField() && has(old.name.stems, repeats) != has(now.name.stems, repeats) && sharedMeaning(old, now) > 0:
		return fmt.Sprintf("%s does not mean the same as %q", now, old.name.text)
	case otherRecord(old, now):
		return fmt.Sprintf("%s belongs to another row, record or section", now)
	}
	return ""
}

// stoodBeside is true if now has the name, key or address of something else that was on the page.
func (m memory) stoodBeside(now *element) bool {
	if m.hasNamesake(now) && !m.sharesKey(now) && !m.namesakeWasNoButton(now) {
		return true
	}
	return slices.ContainsFunc(m.lookAlikes, func(other *element) bool {
		if clash(other, now) != "" {
			return false
		}
		if other.tiedTo(now) && !m.tiedTo(now) && !other.sharesKey(m.element) {
			return true
		}
		return !m.name.empty() && !m.tiedTo(now) && sharedMeaning(m.element, now) == 0 && changeOf(other.name.terms, now.name.terms).synonymous()
	})
}

func (m memory) hasNamesake(now *element) bool {
	return !now.name.empty() && !now.name.same(m.name) && m.names[now.name.letters]
}

// namesakeWasNoButton is true if a form's button has taken the name of a mere link, as "Sign in" may.
func (m memory) namesakeWasNoButton(now *element) bool {
	namesakes := slices.DeleteFunc(slices.Clone(m.lookAlikes), func(other *element) bool { return !other.name.same(now.name) })
	return m.GetSubmits() && now.GetSubmits() && len(namesakes) > 0 &&
		!slices.ContainsFunc(namesakes, func(other *element) bool { return other.GetRole() == now.GetRole() })
}

// inRecordOfAnother is true if now's row or section is more like a look-alike's than like the lost element's.
func (m memory) inRecordOfAnother(now *element) bool {
	return slices.ContainsFunc(m.lookAlikes, func(other *element) bool {
		theirs := overlap(other.record, now.record)
		return len(m.record) > 0 && theirs > 0.5 && theirs > overlap(m.record, now.record) ||
			!m.section.empty() && other.section.same(now.section) && !other.section.same(m.section) && other.name.same(m.name)
	})
}
