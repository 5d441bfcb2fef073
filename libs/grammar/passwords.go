package grammar

import (
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

var passwordWord = regexp.MustCompile(`(?i)\b(password|passcode|passphrase|passwd|pwd)\b`)

func isPassword(target *corev1.Target) bool {
	return passwordWord.MatchString(strings.ReplaceAll(target.GetName(), "_", " "))
}

func (p *parser) noteValues(found instructions, values []value) {
	if len(values) == 1 {
		for _, instruction := range found {
			p.values[instruction] = values[0]
		}
	}
}

func (p *parser) passwords(found instructions) [][2]int {
	var ranges [][2]int
	for _, instruction := range found {
		target := instruction.GetCheck().GetContent().GetTarget()
		if instruction.GetInteract().GetGesture().GetFill() != "" {
			target = instruction.GetInteract().GetTarget()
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
// reported: it takes the data that follows the word "password".
func (p *parser) likelyPasswords(s span) [][2]int {
	var ranges [][2]int
	for i, t := range s {
		if !passwordWord.MatchString(t.word) {
			continue
		}
		rest, _ := s[i+1:].cutPrefix(setOf(":|=|is|of|as|with|to|field with"))
		if len(rest) > 0 && rest[0].text != "" && valueSlots["datum"](rest[:1]) {
			v := p.value(rest[:1])
			ranges = append(ranges, [2]int{v.from, v.to})
		}
	}
	return ranges
}
