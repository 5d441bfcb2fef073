package grammar

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// The longest name that may go without quotes, in words.
const longestName = 8

var (
	kindPhrases     = phrasesOf(kinds)
	relationPhrases = phrasesOf(relations)
	ordinalPhrases  = phrasesOf(ordinals)
)

// target reads a description of an element; nil if s is not one.
//
//	target = reference | head [ "in" target | relation target ]
//	head   = [ "the" ] [ ordinal ] ( name [ kind ] | kind [ [ "called" ] name ] )
func (p *parser) target(s span) *corev1.Target {
	if len(s) == 0 {
		return nil
	}
	key := [3]int{s[0].from, s[len(s)-1].to, len(s)}
	target, known := p.targets[key]
	if !known {
		if target = p.readTarget(s); target != nil && target.GetWords() == "" {
			target.Words = p.source(s)
		}
		p.targets[key] = target
	}
	// "It" depends on the clauses before, so is not remembered.
	if s.phrase() == "it" {
		return p.previous
	}
	if rest, same := s.cutPrefix(sameThing); same && kindPhrases[rest.phrase()] {
		if was := p.previous.GetKind(); was == kinds[rest.phrase()] || was == corev1.Kind_KIND_UNSPECIFIED || was == corev1.Kind_KIND_BOX {
			return p.previous
		}
		return nil
	}
	return target
}

func (p *parser) readTarget(s span) *corev1.Target {
	if rest, edited := s.cutSuffix(setOf("being edited")); focused[s.phrase()] || edited && p.head(rest) != nil {
		return &corev1.Target{Focused: true}
	}
	// "For 2 seconds" is no anchor, and "within 5 seconds" no place.
	if rest, _ := s.cutPrefix(determiners); len(rest) == 0 || len(s) > 1 && duration(s[len(s)-2:], &captures{}) {
		return nil
	}
	for at := 1; at < len(s)-1; at++ {
		if rest, ok := s[at:].cutPrefix(relationPhrases); ok {
			if head, anchor := p.head(s[:at]), p.target(rest); head != nil && anchor != nil {
				head.Relation, head.Anchor = relations[s[at:len(s)-len(rest)].phrase()], anchor
				return head
			}
		}
		// With its capital, the "Table" of "Table of Contents" is part of a name.
		titled := s[at].word == "of" && kindPhrases[s[at-1].word] && s[at-1].text != s[at-1].word
		if rest, ok := s[at:].cutPrefix(insides); ok && !titled {
			head := p.head(s[:at])
			if head != nil && everywhere[s[at:].phrase()] {
				head.Words = p.source(s[:at])
				return head
			}
			if within := p.target(rest); head != nil && isPlace(within, rest) && (s[at].word != "from" || !rest.isQuote()) {
				head.Within = within
				return head
			}
		}
	}
	return p.head(s)
}

// isPlace tells the "in" of "Save in the dialog" from that of "Sign in now".
func isPlace(target *corev1.Target, s span) bool {
	if target == nil || leaves[target.GetKind()] {
		return false
	}
	first, _ := utf8.DecodeRuneInString(s[0].text)
	return target.GetKind() != corev1.Kind_KIND_UNSPECIFIED || s[0].quoted || determiners[s[0].word] || unicode.IsUpper(first)
}

func (p *parser) head(s span) *corev1.Target {
	s, determined := s.cutPrefix(determiners)
	target := &corev1.Target{}
	// With a capital it is a name: "First name", "Last updated".
	if rest, ok := s.cutPrefix(ordinalPhrases); ok && len(rest) > 0 && s[0].text == s[0].word {
		target.Ordinal, s = ordinals[s[:len(s)-len(rest)].phrase()], rest
	}
	if len(s) == 0 {
		return nil
	}
	setKind := func(words span) { target.Kind, target.KindWord = kinds[words.phrase()], words.phrase() }

	// "Row 2" is the second row.
	if n, ok := number(s[1:]); ok && s[0].word == "row" && n >= 1 && n <= 1000 && n == float64(int(n)) && target.GetOrdinal() == 0 {
		target.Ordinal = int32(n)
		setKind(s[:1])
		return target
	}
	if rest, ok := s.cutSuffix(kindPhrases); ok {
		if quantifiers[rest.phrase()] || slices.ContainsFunc(rest[min(1, len(rest)):], func(t token) bool { return t.text == "the" }) && rest.has(insides) {
			return nil // "Every row"; or "Italy in the Bio field", which is part of something longer.
		}
		// A kind alone needs "the" or lower case: "Click Menu" gives a name.
		if len(rest) == 0 && (determined || s[0].text == s[0].word) || p.name(rest, target) {
			setKind(s[len(rest):])
			if target.GetKind() == corev1.Kind_KIND_ROW && !target.GetQuoted() {
				target.Name = strings.TrimSuffix(strings.TrimSuffix(target.GetName(), "'s"), "’s") // "Ann's row"
			}
			return target
		}
	}
	if rest, ok := s.cutPrefix(kindPhrases); ok && len(rest) > 0 {
		name, called := rest.cutPrefix(namedAs)
		if (called || name.isQuote() || determined && s[0].text == s[0].word && isLiteral(name)) && p.name(name, target) {
			setKind(s[:len(s)-len(rest)])
			return target
		}
	}
	// A quoted name with a noun of the application's own: the 'Pro' plan.
	if name, noun := quoteAndNoun(s); name != nil && p.name(name, target) {
		target.KindWord = noun.word
		return target
	}
	if p.name(s, target) {
		return target
	}
	return nil
}

func quoteAndNoun(s span) (name span, noun token) {
	isNoun := func(s span) bool {
		return s.isPlain() && !s.has(logic) && !s.has(joiners) && !s.has(afterthoughts) && !bracketed(s) && !s.has(adverbs)
	}
	if len(s) == 2 && s[0].quoted && isNoun(s[1:]) {
		return s[:1], s[1]
	}
	if len(s) > 1 && isNoun(s[:1]) {
		if rest, _ := s[1:].cutPrefix(namedAs); rest.isQuote() {
			return rest, s[0]
		}
	}
	return nil, token{}
}

// adverbs beside a quoted name say which one or how, and may not be dropped.
var adverbs = setOf("other|another|next|previous|last|first|top|bottom|left|right|repeatedly|disabled|enabled|hidden|selected|active|red|green|blue|yellow|grey|gray")

// name sets the target's name if s can be one.
func (p *parser) name(s span, target *corev1.Target) bool {
	if s.isQuote() {
		target.Name, target.Quoted = s[0].text, true
		return s[0].text != ""
	}
	if !s.isPlain() || len(s) > longestName || bracketed(s) || joiners[s[0].word] || connectors[s[len(s)-1].word] {
		return false
	}
	for i, t := range s {
		// With a capital at the start, a word of logic is part of a name: "Not now".
		if logic[t.word] && (i > 0 || t.text == t.word) || t.word == "." || t.word == "," || t.text == "it" || t.text == "them" {
			return false
		}
		// "The gear icon to open the panel" describes; it does not name.
		if finiteVerbs[t.text] && i > 0 || i+1 < len(s) && leaves[kinds[t.text]] && joiners[s[i+1].word] {
			return false
		}
		// "Terms and Conditions" is a name; "Save and wave goodbye" may be two things to do.
		if t.word == "and" && len(s)-i > 2 {
			return false
		}
	}
	if vague[s[0].text] || s.phrase() == "there" || determiners[s[len(s)-1].text] {
		return false
	}
	target.Name = p.source(s)
	return true
}

var (
	// vague starts a description that picks out no one element, or picks by state.
	vague       = setOf("any|some|something|anything|another|same|this|random|disabled|enabled|checked|unchecked|ticked|selected|hidden|visible")
	quantifiers = setOf("every|each|both|no")
)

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
	limited.Words += " in " + place.GetWords()
	return limited
}
