package grammar

import (
	"regexp"
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A subject is what a statement says is, or is not, on the page. Exactly one
// of its first six fields is set.
type subject struct {
	text    *value
	target  *corev1.Target
	count   *corev1.CountCheck
	gist    *corev1.GistCheck
	pattern *corev1.PatternCheck
	// any holds the subjects of "A or B".
	any []subject
	// none is the "no" of "there is no Admin link".
	none bool
	// someOf is set for "none of the boxes", which says that there are some.
	someOf bool
	// message is set for text that the author calls a message or an error.
	message bool
}

var (
	listSeparators = setOf(",|and|, and")
	nounSharers    = setOf(",|and|, and|/")
	orSeparators   = setOf("or|, or|nor")
	noneOf         = setOf("none of the")
	bothWord       = setOf("both|all of")
	aboutWords     = setOf("about|mentioning|regarding|that mentions")
)

// subjects reads one subject, or a list: both 'Apples' and 'Bread'.
func (p *parser) subjects(s span) []subject {
	// The noun of "the books 'A', 'B' and 'C'" is not on the page.
	if _, plural := singular(s[min(1, len(s)-1)]); len(s) > 3 && s[0].word == "the" && plural && s[2].quoted && p.sharingNoun(s.split(nounSharers)) == nil {
		s = s[2:]
	}
	if one, ok := p.subject(s); ok {
		return []subject{one}
	}
	if row := p.target(s); records[row.GetKind()] && len(row.GetHolding()) > 1 {
		return []subject{{target: row}}
	}
	s, _ = s.cutPrefix(bothWord)
	if shared := p.sharingNoun(s.split(nounSharers)); shared != nil {
		return shared
	}
	parts := s.split(listSeparators)
	if len(parts) < 2 {
		return nil
	}
	if named := p.namedAfterNoun(parts); named != nil {
		return named
	}
	var all []subject
	for _, part := range parts {
		item, ok := p.subject(part)
		if !ok {
			return nil
		}
		// In "no errors and warnings" the reach of "no" is unclear.
		if len(all) > 0 && all[0].none && !item.none && item.count == nil {
			return nil
		}
		// "Parts and service" is one phrase, not a list.
		if item.target != nil && item.target.GetKindWord() == "" && !determiners[part[0].word] && !item.none && isLiteral(parts[0]) {
			if !valueSlots["value"](s) || bracketed(s) || s.has(generalNouns) || s.has(judgements) {
				return nil
			}
			return []subject{{text: new(p.value(s))}}
		}
		all = append(all, item)
	}
	return all
}

// namedAfterNoun reads "the collections users, posts and tags".
func (p *parser) namedAfterNoun(parts []span) []subject {
	first := parts[0]
	if len(first) < 3 || first[0].word != "the" {
		return nil
	}
	if _, plural := singular(first[1]); !plural {
		return nil
	}
	var all []subject
	for _, part := range append([]span{first[2:]}, parts[1:]...) {
		if len(part) == 0 || !isLiteral(part) && (len(part) > 1 || !isWord(part)) {
			return nil
		}
		all = append(all, subject{text: new(p.value(part))})
	}
	return all
}

// sharingNoun reads "the Edit and Delete buttons" and "the columns Day, Dinner and Cook".
func (p *parser) sharingNoun(parts []span) []subject {
	first, _ := parts[0].cutPrefix(determiners)
	last := parts[len(parts)-1]
	if len(parts) < 2 || len(first) == 0 || len(last) == 0 {
		return nil
	}
	parts = slices.Clone(parts)
	parts[0] = first
	noun, ok := singular(last[len(last)-1])
	if ok && kindPhrases[noun.word] && len(last) > 1 {
		parts[len(parts)-1] = last[:len(last)-1]
	} else if noun, ok = singular(first[0]); ok && kindPhrases[noun.word] && len(first) > 1 {
		parts[0], _ = first[1:].cutPrefix(listOpeners)
	} else {
		return nil
	}
	var all []subject
	for _, part := range parts {
		target := &corev1.Target{Kind: kinds[noun.word], KindWord: noun.word}
		if len(part) == 0 || determiners[part[0].word] || !p.name(part, target) {
			return nil
		}
		if _, counted := number(part[:1]); counted && len(part) > 1 {
			return nil
		}
		target.Words = "the " + p.source(part) + " " + noun.word
		all = append(all, subject{target: target})
	}
	return all
}

var listOpeners = setOf(":|for|to|named|called|labelled|labeled")

// singular returns the singular of a plural noun in lower case.
func singular(t token) (token, bool) {
	// Inflecting is slow, so it is kept for words that look plural.
	regular := strings.HasSuffix(t.word, "s") && !strings.HasSuffix(t.word, "ss") && !strings.HasSuffix(t.word, "us") && !strings.HasSuffix(t.word, "is")
	if t.text != t.word || !regular && !irregularPlurals[t.word] || copulas[t.word] || onlyVerbs[t.word] {
		return t, false
	}
	one := inflection.Singular(t.word)
	plural := one != t.word
	t.word, t.text = one, one
	return t, plural
}

var irregularPlurals = setOf("people|children|men|women")

func (p *parser) subject(s span) (found subject, ok bool) {
	if len(s) == 0 || notElements[s.phrase()] {
		return found, false
	}
	// Only in lower case, or first in the step: "No results" may be the page's words.
	denied := len(s) > 1 && (s[0].text == "no" || s[0].word == "no" && s[0].opens)
	if found.gist = p.reported(s, denied); found.gist != nil {
		found.none = denied
		return found, true
	}
	if s.has(andWord) {
		return found, false
	}
	if rest, none := s.cutPrefix(noneOf); none && len(rest) > 0 {
		found.none, found.someOf, found.target = true, true, p.counted(rest, false)
		return found, found.target != nil
	}
	if found.count = p.count(s); found.count != nil {
		return found, true
	}
	// "No results found is shown" is about those words.
	if denied && s[0].text != "no" && s.isPlain() && p.target(s[1:]).GetKindWord() == "" && !s.has(orSeparators) {
		v := p.value(s)
		return subject{text: &v}, valueSlots["value"](s[1:]) && !bracketed(s) && len(s) > 2
	}
	if denied || s[0].word == "neither" {
		if found.none, s = true, s[1:]; len(s) == 0 {
			return found, false
		}
		// As "a" does, "no" makes an adjective of the "red" of "no red banner".
		if word := s[0].text; len(s) > 1 && kindPhrases[s[1:].phrase()] && (colours[word] != "" || stateAdjectives[word]) {
			s = slices.Concat(span{{word: "a", text: "a", from: s[0].from, to: s[0].from}}, s)
		}
	}
	if parts := s.split(orSeparators); len(parts) > 1 {
		found.any = p.options(parts, found.none)
		return found, found.any != nil && (found.none || !s.has(setOf("nor")))
	}
	if rest, isAny := s.cutPrefix(anyWord); isAny && len(rest) > 0 {
		found.target = p.counted(rest, true)
		return found, found.target != nil
	}
	if s.standsIn() {
		found.target = p.target(s)
		return found, found.target != nil
	}
	if text := quotedText(s); text != nil {
		v := p.value(text)
		v.quoted = true // "The text" marks it as surely as quotes do.
		found.text, found.message = &v, s.has(messageNouns)
		return found, v.text != ""
	}
	if found.pattern = p.shaped(s); found.pattern != nil {
		return found, true
	}
	if p.sharingNoun(s.split(slash)) != nil {
		return found, false // A list, which subjects reads.
	}
	target := p.target(s)
	if plural := p.plural(s); plural != nil {
		target = plural
	}
	if isLiteral(s) && !found.none && !describes(target) && !s.hasAside() {
		v := p.value(s)
		found.text = &v
		return found, true
	}
	// "2 odd things" is a count that could not be read, not a name.
	found.target = target
	return found, target != nil && (target.GetQuoted() || !numberThenWords.MatchString(p.source(s)))
}

var (
	andWord, anyWord, slash = setOf("and"), setOf("any"), setOf("/")
	numberThenWords         = regexp.MustCompile(`^\d+ \pL`)
)

func (s span) hasAside() bool {
	return slices.ContainsFunc(s, func(t token) bool { return t.aside.text != "" })
}

// options reads the sides of "or". Unquoted text will not do: "Username or Email" may be one label,
// unless "either" or "neither" has come first.
func (p *parser) options(parts []span, denied bool) []subject {
	var sure bool
	parts[0], sure = parts[0].cutPrefix(eitherWord)
	sure = sure || denied
	var all []subject
	for _, part := range parts {
		one, ok := p.subject(part)
		if !ok || one.none || one.text != nil && !one.text.quoted && !sure {
			return nil
		}
		all = append(all, one)
	}
	return all
}

// reported reads "an error saying that the name is taken" and "a warning about the card".
func (p *parser) reported(s span, denied bool) *corev1.GistCheck {
	if denied {
		s = s[1:]
	}
	for at := 1; at < min(len(s)-1, 6); at++ {
		speech, says := s[at:].cutPrefix(classes["saying"])
		speech, topic := speech.cutPrefix(aboutWords)
		if speech, _ = speech.cutPrefix(thatWord); !says && !topic || len(speech) == 0 || !valueSlots["speech"](speech) {
			continue
		}
		if source := p.head(s[:at]); (speaks[source.GetKind()] || source.GetKind() == corev1.Kind_KIND_HEADING) && !s[at:at+2].in(arrivals) {
			source.Words = p.source(s[:at])
			return &corev1.GistCheck{Text: p.source(speech), Source: source, Topic: topic}
		}
	}
	return nil
}

var (
	thatWord = setOf("that|:")
	speaks   = map[corev1.Kind]bool{
		corev1.Kind_KIND_MESSAGE: true, corev1.Kind_KIND_DIALOG: true, corev1.Kind_KIND_TEXT: true, corev1.Kind_KIND_TOOLTIP: true,
	}
)

// shaped reads "an order ID" and "a price".
func (p *parser) shaped(s span) *corev1.PatternCheck {
	rest, determined := s.cutPrefix(determiners)
	label, ok := rest.cutSuffix(classes["shape"])
	if !ok || !determined || len(label) > 2 || len(label) > 0 && (!label.isPlain() || label.has(logic) || label.has(joiners) || label.has(judgements)) {
		return nil
	}
	shape := shapes[rest[len(label):].phrase()]
	// "The price" is a thing with that label; "a price" is any.
	if s[0].word == "the" && shape != corev1.Shape_SHAPE_IDENTIFIER && (shape != corev1.Shape_SHAPE_NUMBER || len(label) == 0) {
		return nil
	}
	found := &corev1.PatternCheck{Shape: shape}
	if len(label) > 0 {
		if found.Label = p.source(label); shape == corev1.Shape_SHAPE_NUMBER {
			found.Shape = corev1.Shape_SHAPE_IDENTIFIER
		}
	}
	return found
}

// plural reads "the Edit buttons" as any one of them.
func (p *parser) plural(s span) *corev1.Target {
	if noun, ok := singular(s[len(s)-1]); !ok || !kindPhrases[noun.word] || pictures[s[len(s)-1].word] {
		return nil
	}
	return p.counted(s, false)
}

// describes is true if any part of the target has a kind, so that its words
// are about the page, not from it.
func describes(target *corev1.Target) bool {
	return target != nil && (target.GetKindWord() != "" || target.GetPosition() != nil || describes(target.GetWithin()) || describes(target.GetAnchor()) ||
		strings.HasPrefix(strings.ToLower(target.GetWithin().GetWords()), "the "))
}

// quotedText finds the text in: 'Saved'; the message 'Saved'; a 'Saved' toast;
// the text Saved.
func quotedText(s span) span {
	if s.isQuote() {
		return s
	}
	if s, _ = s.cutPrefix(determiners); len(s) == 0 {
		return nil
	}
	if rest, ok := s.cutSuffix(textNouns); ok && rest.isQuote() {
		return rest
	}
	rest, ok := s.cutPrefix(textNouns)
	rest, _ = rest.cutPrefix(namedAs)
	rest, marked := rest.cutPrefix(colon)
	if ok && len(rest) == 1 && len(s) == 2 && s[0].word == "value" && !logic[rest[0].word] {
		return rest
	}
	if ok && (rest.isQuote() || (marked || s[0].word == "text" || s[0].word == "message") && isLiteral(rest) && !rest.has(insides)) {
		return rest
	}
	if ok && len(rest) == 1 && (s[0].word == "word" || s[0].word == "text") && !kindPhrases[rest[0].word] && !finiteVerbs[rest[0].word] {
		return rest
	}
	return nil
}
