package grammar

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

var (
	kindPhrases     = phrasesOf(kinds)
	relationPhrases = phrasesOf(relations)
)

type targetKey struct {
	from, to, tokens int
	previous         *corev1.Target
}

// target reads a description of an element; nil if s is not one. The result is
// shared, so it must be cloned before it is changed.
//
//	target   = reference | head { modifier } | target "or" target
//	modifier = "in" target | relation target | position | "that opens" | "with" text
func (p *parser) target(s span) *corev1.Target {
	if len(s) == 0 {
		return nil
	}
	key := targetKey{s[0].from, s[len(s)-1].to, len(s), p.previous}
	target, known := p.targets[key]
	if !known {
		if target = p.readTarget(s); target != nil && target.GetWords() == "" {
			target.Words = p.step[s[0].from:max(s[len(s)-1].to, s[len(s)-1].aside.to)]
			if strings.Count(target.GetWords(), "(") == strings.Count(target.GetWords(), ")")+1 && !strings.Contains(target.GetName(), "(") {
				target.Words = strings.Replace(target.GetWords(), "(", "", 1)
			}
		}
		p.targets[key] = target
	}
	return target
}

func (p *parser) readTarget(s span) *corev1.Target {
	if target, is := p.reference(s); is {
		return target
	}
	if rest, edited := s.cutSuffix(beingEdited); focused[s.phrase()] || edited && p.head(rest) != nil {
		return &corev1.Target{Focused: true}
	}
	if rest, none := s.cutPrefix(noneOf); none && (s[0].opens || s[0].text == s[0].word) && rest.phrase() != "above" {
		return nil
	}
	s, _ = s.cutPrefix(middleOf)
	// "For 2 seconds" is no anchor, and "within 5 seconds" no place.
	if rest, _ := s.cutPrefix(determiners); len(rest) == 0 || len(s) > 1 && duration(s[len(s)-2:], &captures{}) {
		return nil
	}
	if at := slices.IndexFunc(s, func(t token) bool { return t.word == "or" }); at > 0 {
		return p.either(s[:at], s[at+1:])
	}
	// "The table there", but not "Click here".
	if rest, ok := s.cutSuffix(there); ok && len(rest) > 1 && kindPhrases[rest[len(rest)-1].word] {
		s = rest
	}
	if isOneName(s) {
		if whole := p.head(s); whole != nil {
			return whole
		}
	}
	for at := 1; at < len(s); at++ {
		// With its capital, the "Table" of "Table of Contents" is part of a name.
		if s[at].word == "from" && classes["become"][s[at-1].word+" to"] {
			return nil // "Changes from A to B" is no place.
		}
		// "The Log in page"
		if phrasal[s[at-1:at+1].phrase()] && at == len(s)-2 && kindPhrases[s[at+1].word] {
			continue
		}
		if s[at].word == "of" && kindPhrases[s[at-1].word] && (s[at-1].text != s[at-1].word || s[len(s)-1].word == "contents") || !opensModifier[s[at].word] {
			continue
		}
		if head := p.head(s[:at]); head != nil && p.modify(head, s[at:]) {
			if everywhere[s[at:].phrase()] {
				head.Words = p.source(s[:at])
			}
			return head
		}
	}
	return p.head(s)
}

var (
	phrasal = setOf("log in|sign in|log on|check in|opt in|add on")
	there   = setOf("there|here")
	// middleOf is where a pointer goes anyway.
	middleOf      = setOf("the middle of|the centre of|the center of")
	whose         = setOf("whose|where")
	beingEdited   = setOf("being edited")
	opensModifier = firstWords(comma, setOf("about|again"), locatives, whose, relationPhrases, insides, everywhere, positionOpeners, arrivals, holdingWords, phrasesOf(sides))
)

// either reads alternatives. What is said of the last holds for the first as
// well: the 'Upgrade' or 'Change plan' button in the header.
func (p *parser) either(before, after span) *corev1.Target {
	before, _ = before.cutPrefix(eitherWord)
	before, _ = before.cutSuffix(comma)
	first, last := proto.CloneOf(p.target(before)), p.target(after)
	if first == nil || last == nil || first.GetFocused() || last.GetFocused() {
		return nil
	}
	if first.GetKindWord() == "" {
		first.Kind, first.KindWord = last.GetKind(), last.GetKindWord()
	}
	if first.GetWithin() == nil && first.GetAnchor() == nil && first.GetPosition() == nil {
		first.Within, first.Anchor, first.Relation, first.Position = last.GetWithin(), last.GetAnchor(), last.GetRelation(), last.GetPosition()
	}
	first.Alternatives, first.Words = append([]*corev1.Target{last}, last.GetAlternatives()...), ""
	return first
}

var eitherWord, comma = setOf("either"), setOf(",")

// inside returns a copy of target that is limited to place, if there is one.
func inside(target, place *corev1.Target) *corev1.Target {
	if place == nil {
		return target
	}
	limited := proto.CloneOf(target)
	last := limited
	for last.GetWithin() != nil {
		last = last.GetWithin()
	}
	last.Within = place
	for i, alternative := range limited.GetAlternatives() {
		limited.Alternatives[i] = inside(alternative, place)
	}
	if place.GetKind() == corev1.Kind_KIND_VICINITY {
		limited.Words += " " + place.GetWords()
	} else {
		limited.Words += " in " + place.GetWords()
	}
	return limited
}

func withReason(target *corev1.Target, why string) *corev1.Target {
	target = proto.CloneOf(target)
	if target.Reason = why; isBare(target) {
		target.Verbatim = target.GetName() + " to " + why
	}
	return target
}

// isBare is true for a name with no quotes or other words to show where it ends.
func isBare(target *corev1.Target) bool {
	return target != nil && target.GetWords() == target.GetName()
}

// isOneName is true for "the Work in progress column": a place would have a "the" of its own.
func isOneName(s span) bool {
	rest, ok := s.cutSuffix(kindPhrases)
	return ok && len(rest) > 3 && s[0].word == "the" && s[1].text != s[1].word && s.isPlain() && !rest[1:].has(owners) && !rest.has(kindPhrases) && rest.has(insides) && !insides[rest[len(rest)-1].word]
}
