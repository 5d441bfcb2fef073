package grammar

import (
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// The longest name that may go without quotes, in words.
const longestName = 8

var ordinalPhrases = phrasesOf(ordinals)

// head reads the noun phrase of a target, without what follows it.
//
//	head = [ owner "'s" | "the" ] { adjective } ( name [ kind ] | kind [ [ "called" ] name ] )
func (p *parser) head(s span) *corev1.Target {
	if target := p.owned(s); target != nil {
		return target
	} else if s.standsIn() {
		return given(s)
	}
	rest, determined := s.cutPrefix(owners)
	if len(s)-len(rest) == 2 && s[1].text != s[1].word {
		rest = s[1:] // "The One way option"
	}
	if determined && s[0].text != s[0].word && !s[0].opens && !determiners[s[0].word] {
		rest, determined = s, false // "Click My account"
	}
	target := &corev1.Target{}
	// "The far left sidebar"
	if len(rest) > 2 && rest[0].text == "far" {
		rest = rest[1:]
	}
	core := adjectives(rest, determined, target)
	if len(core) == 0 || !p.noun(core, determined, target) {
		return nil
	}
	if described := rest[:len(rest)-len(core)]; len(described) > 0 && !target.GetQuoted() {
		target.Verbatim = strings.TrimSpace(p.source(described) + " " + target.GetName())
	}
	for _, t := range s {
		if t.aside.text != "" {
			addAside(target, t.aside.text)
		}
	}
	return target
}

// owned reads "Toronto's manager" and "its Edit button".
func (p *parser) owned(s span) *corev1.Target {
	at := slices.IndexFunc(s, func(t token) bool { return strings.HasSuffix(t.word, "'s") || t.word == "its" })
	// After "Olga's balance", "Pavel's" is his.
	if was := p.topic; at >= 0 && at == len(s)-1 && s[at].word != "its" && strings.Contains(strings.ReplaceAll(was.GetWords(), "’", "'"), "'s "+was.GetName()) {
		like := proto.CloneOf(was)
		name := strings.TrimSuffix(strings.TrimSuffix(p.source(s), "'s"), "’s")
		like.Anchor, like.Words = &corev1.Target{Name: name, Words: name}, p.source(s)+" "+was.GetName()
		return like
	}
	if at < 0 || at == len(s)-1 {
		return nil
	}
	thing := p.head(slices.Concat(span{{word: "the", text: "the"}}, s[at+1:]))
	owner := p.previous
	// What was clicked has led somewhere, and "its" is about that.
	if at == 0 && s[at].word == "its" && p.followed || s[:at+1].phrase() == "that one's" {
		return thing
	}
	if s[at].word != "its" {
		words := slices.Clone(s[:at+1])
		last := &words[at]
		last.text, last.word = strings.TrimSuffix(strings.TrimSuffix(last.text, "'s"), "’s"), strings.TrimSuffix(last.word, "'s")
		last.to = last.from + len(last.text)
		owner = p.target(words)
	} else if at > 0 {
		return nil
	} else if dialog := owner.GetWithin(); thing != nil && leaves[thing.GetKind()] && dialog.GetKind() == corev1.Kind_KIND_DIALOG && owner.GetKindWord() == "" {
		owner = dialog // The words that it showed have no buttons.
	}
	switch {
	case thing == nil || owner == nil || thing.GetAnchor() != nil:
		return nil
	case records[thing.GetKind()] && thing.GetName() == "" && owner.GetKindWord() == "":
		thing.Name = owner.GetName()
	case owner.GetKind() == corev1.Kind_KIND_DIALOG, !owner.GetQuoted() && owner.GetName() == strings.ToLower(owner.GetName()) && determiners[s[0].word] && !leaves[owner.GetKind()]:
		thing.Within = owner
	default:
		thing.Relation, thing.Anchor = corev1.Relation_RELATION_BESIDE, owner
	}
	return thing
}

// adjectives takes the words that say which one off the front of s. With a
// capital they are a name: "First name", "Green tea".
func adjectives(s span, determined bool, target *corev1.Target) span {
	for len(s) > 1 && (s[0].text == s[0].word || s[0].opens && (ordinalPhrases[s[0].word] || s[0].word == "top" || s[0].word == "bottom") && len(s) == 2 && records[kinds[s[1].text]]) {
		word := s[0].word
		if rest, ok := s.cutPrefix(ordinalPhrases); ok && len(rest) > 0 && target.GetOrdinal() == 0 {
			target.Ordinal, s = ordinals[s[:len(s)-len(rest)].phrase()], rest
			continue
		}
		rest, decorated := s.cutPrefix(decorations)
		position := proto.CloneOf(target.GetPosition())
		if position == nil {
			position = &corev1.Position{}
		}
		switch {
		case currentWords[word] && len(s) == 2 && s[1].word == "tab":
			target.State = corev1.State_STATE_SELECTED
		case (word == "top" || word == "bottom") && len(s) == 2 && !kindPhrases[s[1].word] && !kindPhrases[s.phrase()] && !pictures[s[1].word] || (word == "top" || word == "bottom") && len(s) == 2 && records[kinds[s[1].word]]:
			target.Ordinal = map[string]int32{"top": 1, "bottom": -1}[word]
		case !determined:
			return s
		case decorated:
			s = rest
			continue
		case colours[word] != "":
			target.Colour = colours[word]
		case sizes[word] != 0:
			target.Size = sizes[word]
		case stateAdjectives[word]:
			target.State, target.NotInState = states[word].state, states[word].opposite
		// "The left arrow" points left, and "the end date" is a date.
		case !timeWords[word] && !namesAPart(s) && !s[1:].has(pictures) && addSides(position, word) && proto.Size(position) > 0:
			target.Position = position
		default:
			return s
		}
		s = s[1:]
	}
	return s
}

// noun sets the target's name and kind.
func (p *parser) noun(s span, determined bool, target *corev1.Target) bool {
	setKind := func(words span) bool {
		target.Kind, target.KindWord = kinds[words.phrase()], words.phrase()
		return true
	}
	if s.phrase() == "h1" {
		target.Name = mainHeading.GetName()
		return setKind(span{{word: "heading"}})
	}
	if len(s) == 2 && s[0].text == "main" && (s[1].text == "list" || s[1].text == "table") {
		return setKind(s[1:])
	}
	if s.phrase() == "date picker" {
		target.Name = "date"
		return setKind(s)
	}
	// "Row 2" is the second row.
	if n, ok := number(s[1:]); ok && s[0].word == "row" && n >= 1 && n <= 1000 && n == float64(int(n)) && target.GetOrdinal() == 0 {
		target.Ordinal = int32(n)
		return setKind(s[:1])
	}
	if rest, ok := s.cutSuffix(pictures); ok && (determined || len(s) > 1) && (s[len(s)-1].text == s[len(s)-1].word || s.phrase() == "x") && (len(rest) == 0 || p.name(rest, &corev1.Target{}) && !rest.isQuote()) {
		target.Name, target.Kind, target.KindWord = p.source(s), corev1.Kind_KIND_ICON, "icon"
		if len(rest) == 1 && !strings.ContainsFunc(rest[0].text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			target.Name = rest[0].text // "The › arrow"
		}
		// "The Settings gear" is called Settings.
		if len(rest) > 0 && len(rest[0].text) > 1 && rest[0].text != rest[0].word && !rest[0].opens {
			target.Name, target.Aliases = p.source(rest), []string{p.source(s[len(rest):])}
		}
		return true
	}
	if n := len(s); n > 1 && s[n-1].word == "bar" && (s[n-2].word == "search" || s[n-2].word == "filter") && p.name(s[:n-1], target) {
		return setKind(span{{word: "field"}})
	}
	// "The button text" is the button's.
	if n := len(s); n > 1 && ownText[s[n-1].text] && kindPhrases[s[n-2].word] {
		s = s[:n-1]
	}
	// "The Active filter button" is called Active, but "the Filter button" is called Filter.
	if n := len(s); n > 1 && (s[n-2].word == "filter" || s[n-2].word == "toggle") && (n == 2 && determined || s[n-2].text != s[n-2].word && n > 2) && controlNouns[s[n-1].word] && p.name(s[:n-1], target) {
		return setKind(s[n-1:])
	}
	if rest, ok := s.cutSuffix(kindPhrases); ok && isKind(rest, s[len(rest):], determined || target.GetOrdinal() != 0) {
		if quantifiers[rest.phrase()] || slices.ContainsFunc(rest[min(1, len(rest)):], func(t token) bool { return t.text == "the" }) && rest.has(insides) || hasWithAn(rest) {
			return false // "Every row"; or "Italy in the Bio field", which is part of something longer.
		}
		if len(rest) == 0 || p.name(rest, target) {
			return setKind(s[len(rest):])
		}
	}
	if rest, ok := s.cutPrefix(kindPhrases); ok && len(rest) > 0 {
		name, called := rest.cutPrefix(namedAs)
		if (called || name.isQuote() || determined && s[0].text == s[0].word && isLiteral(name)) && p.name(name, target) {
			target.Quoted = target.GetQuoted() || called
			return setKind(s[:len(s)-len(rest)])
		}
	}
	// A noun of the application's own: the 'Pro' plan; the result called travel.
	if name, noun := nameAndNoun(s); name != nil && p.name(name, target) {
		target.KindWord, target.Quoted = noun.phrase(), true
		if before, ok := noun.cutSuffix(kindPhrases); ok && len(before) > 0 {
			target.Kind = kinds[noun[len(before):].phrase()]
		}
		return true
	}
	return p.name(s, target)
}

// isKind tells the noun of "the Save button" from those of "Menu", "Add note" and "New Label".
func isKind(name, noun span, determined bool) bool {
	kind, lower := kinds[noun.phrase()], noun[0].text == noun[0].word
	switch {
	case noun[0].word == "one":
		return determined && len(name) == 0
	case noun.phrase() == "confirmation" && confirmed[name.phrase()]:
		return false
	case determined && lower, name.isQuote():
		return true
	case len(name) == 0 && !lower && fieldNames[noun.phrase()] && !noun[0].opens:
		return false
	case len(name) == 0:
		return determined || lower || noun[0].opens
	case kind == corev1.Kind_KIND_TEXT || kind == corev1.Kind_KIND_BADGE:
		return !lower && determined && noun[0].word == "text" || lower && noun[0].word == "badge"
	}
	return lower || determined || controlNouns[noun.phrase()]
}

var (
	confirmed    = setOf("password|new password|email|e-mail")
	currentWords = setOf("active|current|selected")
	timeWords    = setOf("end|start|beginning")
)

// neverInNames, in lower case, belong to the sentence around a name.
var neverInNames = setOf("still|also|does|already|currently|longer|anymore|ought|shall|described|itself")

var pronouns = setOf("i|we|you|he|she|they")

var signs = setOf("+|&")

// discourse opens a remark, never a name.
var discourse = setOf("again|since|so|counting|nothing|whether|how|what")

// fieldNames are kinds that, with a capital, are a label.
var fieldNames = setOf("action|filter|control|label|tag|note|message|text|line|entry|item|choice|caption|hint|region|area|zone|part|block|image|photo")

var ownText = setOf("text|label|caption|value")

var controlNouns = setOf("button|link|field|checkbox|dropdown|tab|icon|textbox")

// nameAndNoun finds a name that is marked as one, by quotes or by "called".
func nameAndNoun(s span) (name, noun span) {
	isNoun := func(s span) bool {
		return len(s) <= 2 && s.isPlain() && !s.has(logic) && !s.has(joiners) && !s.has(afterthoughts) && !bracketed(s) && !s.has(adverbs) && !s.has(pronouns) &&
			!s.has(finiteVerbs) && !s.has(vague) && !s.has(owners) && !s.has(judgements) && !s.has(stateAdjectives) && !s.has(repeats) && !s.has(classes["shown"])
	}
	if s[0].quoted && isNoun(s[1:]) {
		return s[:1], s[1:]
	}
	for at := 1; at < len(s) && isNoun(s[:at]); at++ {
		if rest, called := s[at:].cutPrefix(namedAs); rest.isQuote() || called && len(rest) > 0 {
			return rest, s[:at]
		}
	}
	return nil, nil
}

// name sets the target's name if s can be one.
func (p *parser) name(s span, target *corev1.Target) bool {
	if s.isQuote() {
		target.Name, target.Quoted = s[0].text, true
		return s[0].text != ""
	}
	if !s.isPlain() || len(s) > longestName || bracketed(s) || joiners[s[0].word] && (s[0].text == s[0].word || s[0].opens && s.phrase() != "to do") || connectors[s[len(s)-1].word] && !signs[s[len(s)-1].word] {
		return false
	}
	_, numbered := number(s[:1])
	for i, t := range s {
		// With a capital at the start, a word of logic is part of a name: "Not now".
		if s.governs(i) && (i > 0 || t.text == t.word || t.opens && t.word == "both") || t.word == "." || t.word == "," || t.text == "it" && (i == 0 || i == len(s)-1) || t.text == "them" ||
			neverInNames[t.text] || t.word == "not" && t.text != "not" && t.text != "Not" && t.text != "NOT" || t.word == ":" && i < len(s)-1 && !kindPhrases[s[len(s)-1].word] && numbered || dashes[t.word] && i == len(s)-1 {
			return false
		}
		// "The gear icon to open the panel" describes; it does not name.
		if finiteVerbs[t.text] && (i > 0 || len(s) > 1 && onlyVerbs[t.text]) || i+1 < len(s) && leaves[kinds[t.text]] && joiners[s[i+1].word] {
			return false
		}
		if i > 0 && t.word == "from" && classes["become"][s[i-1].text+" to"] && s[i:].has(towards) && len(s)-i > 2 {
			return false
		}
		// "Terms and Conditions" is a name; "Save and wave goodbye" may be two things to do.
		if t.word == "and" && len(s)-i > 2 {
			return false
		}
	}
	if vague[s[0].text] || discourse[s[0].text] || s[0].word == "we" || s[0].text == "I" && len(s) == 1 || s.phrase() == "there" || determiners[s[len(s)-1].text] {
		return false
	}
	target.Name = p.source(s)
	return true
}

// hasWithAn is true for the start of "a form with a Title field", which is about two things.
func hasWithAn(s span) bool {
	at := slices.IndexFunc(s, func(t token) bool { return t.text == "with" })
	return at > 0 && at+1 < len(s) && determiners[s[at+1].text] && kindPhrases[s[at-1].text]
}
