package grammar

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// An aside is a remark in brackets, or after a dash. None is dropped unread: it
// is part of the step, another name for a target, a further check, or a remark
// of a kind that claims nothing.
type aside struct {
	text string
	// from and to are byte offsets in the step, marks included.
	from, to int
}

var (
	dashes = setOf("-|–|—|--")
	// remarks start an aside that is for the reader only.
	remarks = setOf(`because|since|as|see|note|nb|e.g|eg|for example|was|previously|it was|used to|this|that|these|we|i|so|per|ticket|ref|bug|todo|
		do not|don't|leave|no need|it may|it might|it can|may|might|takes|it takes|required by|otherwise|sanity check|just|case-insensitive|the default|default|
		it will|it'll|we'll|you'll|wrong on purpose|on purpose|deliberately|intentionally`)
	ticket = regexp.MustCompile(`^(?:[A-Z][A-Z0-9]+-\d+|#\d+|https?://\S+)$`)
	// aliasLeads stand before another name for a target.
	aliasLeads = setOf(`it says|it reads|it shows|it is|it is labelled|it is labeled|it is called|says|labelled|labeled|called|i.e .|aka|currently|
		tooltip|tooltip :|titled|that is`)
	afterAs      = setOf("expected|usual|before|above|per|in|on|described|shown|needed|required|always|well|it|we|i|they|there")
	expectations = setOf("should|must|expect|expected|verify")
)

// findAsides returns those of a step, with the tokens that each holds.
func (p *parser) findAsides(s span) []aside {
	var found []aside
	for i := 1; i < len(s); i++ {
		end, text := -1, ""
		switch {
		case !s[i].quoted && strings.HasPrefix(s[i].text, "("):
			if n := slices.IndexFunc(s[i:], func(t token) bool { return !t.quoted && strings.HasSuffix(t.text, ")") }); n >= 0 {
				end = i + n
				text = p.step[s[i].from+1 : max(s[i].from+1, s[end].to-1)]
			}
		case dashes[s[i].word] && i+1 < len(s):
			end = len(s) - 1
			if n := slices.IndexFunc(s[i+1:], func(t token) bool { return dashes[t.word] }); n > 0 {
				end = i + 1 + n
			}
			text = strings.TrimRight(p.step[s[i].to:s[end].to], "-–—")
		}
		if end >= 0 && strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) && r != ' ' }) {
			found = append(found, aside{text: strings.TrimSpace(text), from: s[i].from, to: s[end].to})
			i = end
		}
	}
	return found
}

// withAsides reads a step that could not be read with its asides as plain words.
func (p *parser) withAsides(s span) instructions {
	var kept span
	var further []span
	asides := p.findAsides(s)
	last := 0
	for _, a := range asides {
		from := slices.IndexFunc(s, func(t token) bool { return t.from >= a.from })
		kept = append(kept, s[last:from]...)
		for last = from; last < len(s) && s[last].to <= a.to; {
			last++
		}
		inner, err := tokenizeFrom(p.step[:strings.Index(p.step[a.from:], a.text)+a.from+len(a.text)], strings.Index(p.step[a.from:], a.text)+a.from)
		if err != nil || len(inner) == 0 || len(kept) == 0 {
			return nil
		}
		_, remark := inner.cutPrefix(remarks)
		// "(avatar, top right)" is a name, and then a place.
		if parts := inner.split(comma); len(parts) == 2 && len(parts[0]) > 0 && len(parts[1]) > 0 && p.continues(parts[1]) && !changesMeaning(parts[0]) {
			a.text = p.source(parts[0])
			kept[len(kept)-1].aside, inner = a, parts[1]
		}
		switch {
		case p.continues(inner), saysHow(inner) && !acts(p.sentence(kept, carried{})):
			kept = append(kept, inner...)
		case (remark || ticket.MatchString(a.text)) && !inner.has(expectations):
		case last == len(s) && isChat(inner):
		case last == len(s) && (inner.has(expectations) || !acts(p.sentence(kept, carried{}))):
			further = append(further, inner)
		case changesMeaning(inner):
			return nil
		default:
			kept[len(kept)-1].aside = a
		}
	}
	if len(asides) == 0 {
		return nil
	}
	clear(p.targets)
	clear(p.hopeless)
	found := p.conditional(append(kept, s[last:]...))
	for _, claim := range further {
		if found == nil {
			break
		}
		more := p.claim(claim, found)
		if more == nil {
			return nil
		}
		found = append(found, more...)
	}
	return found
}

// continues is true for an aside that reads on from the step: "(in the footer)", "(if shown)".
func (p *parser) continues(s span) bool {
	if position, rest := cutPosition(s); position != nil && (len(rest) == 0 || insides[rest[0].word]) {
		return true
	}
	var c captures
	return s[0].word == "if" || s[0].word == "unless" || repetitions(s, &c) || s[0].word != "for" && p.place(s, &c)
}

// saysHow is true for "(as unpaid)", and not for "(as expected)" or "(as it is late)".
func saysHow(s span) bool {
	return len(s) > 1 && s[0].word == "as" && !s.has(copulas) && !s.has(onlyVerbs) && !afterAs[s[1].word]
}

// isChat is true for a few small words that name nothing on any page: "no surprises there".
func isChat(s span) bool { return chat[s.phrase()] }

var chat = setOf("no surprises there|no surprises|of course|obviously|as expected|as usual|for now|hopefully|finally|again|good|naturally")

func changesMeaning(s span) bool {
	s, _ = s.cutPrefix(aliasLeads)
	return s.has(negations) || s.has(expectations) || s.has(conditionWords) || len(s) == 1 && stateAdjectives[s[0].word]
}

var negations = setOf("not|no|never|only|except|without|but|instead|nor")

// claim reads an aside at the end of a step as a check: a whole statement, or one about "it".
func (p *parser) claim(s span, before instructions) instructions {
	was := p.previous
	defer func() { p.previous = was }()
	p.previous = lastTarget(before, was)
	it := token{word: "it", text: "it", from: s[0].from, to: s[0].from}
	is := token{word: "is", text: "is", from: s[0].from, to: s[0].from}
	for _, words := range []span{s, slices.Concat(span{it}, s), slices.Concat(span{it, is}, s)} {
		// "'Paid' is shown (in green)" is about how it looks; "(Paid)" is not a second name for it.
		if found := p.sentence(words, carried{}); found != nil && !acts(found) && (len(words) == len(s) || found[0].GetCheck().GetContent() == nil) {
			return found
		}
	}
	if target := p.previous; len(before) == 1 && before[0].GetCheck().GetVisible() == target && target != nil && !changesMeaning(s) && target.GetKindWord() != "" {
		addAside(target, p.source(s))
		return instructions{}
	}
	return nil
}

func acts(found instructions) bool {
	return slices.ContainsFunc(found, func(in *corev1.Instruction) bool { return in.GetCheck() == nil })
}

// addAside gives a target the other name in an aside or, if it has a number, the text to show.
func addAside(target *corev1.Target, text string) {
	s, err := tokenize(text)
	if err != nil {
		return
	}
	rest, _ := s.cutPrefix(aliasLeads)
	if rest, _ = rest.cutPrefix(determiners); len(rest) == 0 {
		return
	}
	if colour := colours[rest[0].text]; colour != "" && (len(rest) == 1 || kindPhrases[rest[1:].phrase()]) {
		target.Colour = colour
		return
	}
	name := text[rest[0].from:rest[len(rest)-1].to]
	if rest.isQuote() {
		name = rest[0].text
	}
	if len(rest) == 1 && strings.ContainsAny(name, "0123456789") {
		target.Holding = append(target.Holding, name)
	} else {
		target.Aliases = append(target.Aliases, name)
	}
}
