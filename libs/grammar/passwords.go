package grammar

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

var passwordWord = regexp.MustCompile(`(?i)\b(password|passcode|passphrase|passwd|pwd|(?:private|access|secret) code)\b`)

func isPassword(target *corev1.Target) bool {
	return target.GetDuty() == corev1.Duty_DUTY_PASSWORD || passwordWord.MatchString(strings.ReplaceAll(target.GetName(), "_", " "))
}

func (p *parser) noteValues(found instructions, values []value) {
	for _, instruction := range found {
		text := cmp.Or(instruction.GetInteract().GetGesture().GetFill(), instruction.GetCheck().GetContent().GetComparison().GetText())
		// The last, since a password may be the same as its user's name.
		for _, v := range values {
			if v.text == text {
				p.values[instruction] = v
			}
		}
	}
}

// passwords takes typing with no target to be into the last element named.
func (p *parser) passwords(found instructions, previous *corev1.Target) [][2]int {
	var ranges [][2]int
	for i, instruction := range found {
		target := instruction.GetCheck().GetContent().GetTarget()
		if instruction.GetInteract().GetGesture().GetFill() != "" {
			if target = instruction.GetInteract().GetTarget(); target.GetFocused() {
				target = lastTarget(found[:i], previous)
			}
		} else if target.GetKind() != corev1.Kind_KIND_FIELD {
			continue // "The password error says 'Too short'" holds no password.
		}
		if v, ok := p.values[instruction]; ok && v.to > v.from && isPassword(target) {
			ranges = append(ranges, [2]int{v.from, v.to})
		}
	}
	return slices.Compact(ranges)
}

// likelyPasswords covers a step that was not understood, whose text is still
// reported. If the step speaks of a password, it takes the data that follows
// that word or, failing that, all the data in the step.
func (p *parser) likelyPasswords(s span) [][2]int {
	var all, following [][2]int
	mentioned := -1
	for i, t := range s {
		if passwordWord.FindString(t.text) != "" && (!t.quoted || !strings.ContainsAny(t.text, "0123456789")) {
			mentioned = i
			continue
		}
		// Any word will do at the very end: "log in with password swordfish".
		last := mentioned >= 0 && mentioned == i-1 && i == len(s)-1 && !kindPhrases[t.word] && !afterthoughts[t.word]
		if t.text == "" || !last && !valueSlots["datum"](s[i:i+1]) {
			continue
		}
		v := p.value(s[i : i+1])
		if all = append(all, [2]int{v.from, v.to}); mentioned >= 0 {
			following = append(following, [2]int{v.from, v.to})
		}
	}
	if len(following) > 0 || mentioned < 0 {
		return following
	}
	return all
}
