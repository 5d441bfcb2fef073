package grammar

import (
	"strings"

	"github.com/jinzhu/inflection"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A subject is what a statement says is, or is not, on the page. Exactly one
// of text, target and count is set.
type subject struct {
	text   *value
	target *corev1.Target
	count  *corev1.CountCheck
	// none is the "no" of "there is no Admin link".
	none bool
	// message is set for text that the author calls a message or an error.
	message bool
}

var (
	listSeparators = setOf(",|and|, and")
	boundPhrases   = phrasesOf(bounds)
)

// subjects reads one subject, or a list: both 'Apples' and 'Bread'.
func (p *parser) subjects(s span) []subject {
	if one, ok := p.subject(s); ok {
		return []subject{one}
	}
	s, _ = s.cutPrefix(setOf("both"))
	var all []subject
	for len(s) > 0 {
		end := 0
		for end < len(s) && !listSeparators[s[end].word] {
			end++
		}
		item, ok := p.subject(s[:end])
		// In "no errors and warnings" the reach of "no" is unclear.
		if !ok || item.none && len(all) == 0 {
			return nil
		}
		// "Parts and service" is one phrase, not a list.
		if item.target != nil && item.target.GetKindWord() == "" && !determiners[s[0].word] {
			return nil
		}
		all = append(all, item)
		rest, more := s[end:].cutPrefix(listSeparators)
		if more && len(rest) == 0 {
			return nil
		}
		s = rest
	}
	return all
}

func (p *parser) subject(s span) (found subject, ok bool) {
	if len(s) == 0 || s.has(setOf("and")) || notElements[s.phrase()] {
		return found, false
	}
	if found.count = p.count(s); found.count != nil {
		return found, true
	}
	// Only in lower case, or first in the step: "No results" may be the page's words.
	if s[0].text == "no" || s[0].word == "no" && s[0].from == 0 {
		found.none, s = true, s[1:]
	}
	if text := quotedText(s); text != nil {
		v := p.value(text)
		v.quoted = true // "The text" marks it as surely as quotes do.
		found.text, found.message = &v, s.has(setOf("error|message|warning"))
		return found, v.text != ""
	}
	target := p.target(s)
	if plural := p.plural(s); plural != nil {
		target = plural
	}
	if isLiteral(s) && !found.none && !describes(target) {
		v := p.value(s)
		found.text = &v
		return found, true
	}
	// "1 checked checkbox" is a count that could not be read, not a name.
	found.target = target
	return found, target != nil && (target.GetQuoted() || !numberThenWords.MatchString(p.source(s)))
}

// plural reads "the Edit buttons" as any one of them.
func (p *parser) plural(s span) *corev1.Target {
	if len(s) == 0 || kindPhrases[s[len(s)-1].word] || !kindPhrases[inflection.Singular(s[len(s)-1].text)] {
		return nil
	}
	return p.counted(s, false)
}

// describes is true if any part of the target has a kind, so that its words
// are about the page, not from it.
func describes(target *corev1.Target) bool {
	return target != nil && (target.GetKindWord() != "" || describes(target.GetWithin()) || describes(target.GetAnchor()) ||
		strings.HasPrefix(strings.ToLower(target.GetWithin().GetWords()), "the "))
}

// quotedText finds the text in: 'Saved'; the message 'Saved'; a 'Saved' toast;
// the text Saved.
func quotedText(s span) span {
	if s.isQuote() {
		return s
	}
	s, _ = s.cutPrefix(determiners)
	if rest, ok := s.cutSuffix(textNouns); ok && rest.isQuote() {
		return rest
	}
	rest, ok := s.cutPrefix(textNouns)
	rest, _ = rest.cutPrefix(namedAs)
	rest, _ = rest.cutPrefix(setOf(":"))
	if ok && (rest.isQuote() || s[0].word == "text" && isLiteral(rest) && !rest.has(insides)) {
		return rest
	}
	return nil
}

// count reads "3 rows", "at least one 'Remove' button" and "no items".
func (p *parser) count(s span) *corev1.CountCheck {
	rest, bounded := s.cutPrefix(boundPhrases)
	how := bounds[s[:len(s)-len(rest)].phrase()]
	if len(rest) < 2 {
		return nil
	}
	amount, ok := number(rest[:1])
	if last := rest[len(rest)-1].word; rest[0].text == "no" && !bounded && inflection.Singular(last) != last {
		amount, ok = 0, true
	}
	n := uint32(amount)
	if !ok || float64(n) != amount || how == fewerThan && n == 0 {
		return nil
	}
	target := p.counted(rest[1:], n == 1 && (bounded || rest[0].word == "one"))
	if target == nil {
		return nil
	}
	switch how {
	case atLeast:
		return &corev1.CountCheck{Target: target, Min: n}
	case moreThan:
		return &corev1.CountCheck{Target: target, Min: n + 1}
	case atMost:
		return &corev1.CountCheck{Target: target, Max: &n}
	case fewerThan:
		return &corev1.CountCheck{Target: target, Max: proto.Uint32(n - 1)}
	default:
		return &corev1.CountCheck{Target: target, Min: n, Max: &n}
	}
}

// counted reads a plural as the target of one such thing. A singular noun
// counts only if it is a kind, or anySingular is set: "1 item left" is text.
func (p *parser) counted(s span, anySingular bool) *corev1.Target {
	last := s[len(s)-1]
	singular := inflection.Singular(last.word)
	if last.quoted || singular == last.word && !anySingular && !kindPhrases[singular] {
		return nil
	}
	last.word, last.text = singular, singular
	target := p.head(add(s[:len(s)-1], last))
	if target == nil || target.GetOrdinal() != 0 || s.has(joiners) {
		return nil
	}
	target.Words = p.source(s)
	return target
}
