package grammar

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// What may follow a target's noun: its place, its neighbour, the text that it holds.

// modify adds to target all that s says of it. If that fails, target is spoilt.
func (p *parser) modify(target *corev1.Target, s span) bool {
	if len(s) == 0 || everywhere[s.phrase()] {
		return true
	}
	// "The last tab, Uplinks" is the one that says so.
	if parts := s.split(comma); s[0].word == "," && len(parts) <= 3 && target.GetOrdinal() != 0 && len(parts[1]) > 0 && valueSlots["literal"](parts[1]) && !startsWithVerb(parts[1]) {
		target.Holding = append(target.Holding, p.value(parts[1]).text)
		return len(parts) == 2 || p.modify(target, parts[2])
	}
	if position, rest := cutPosition(s[1:]); s[0].word == "," && position != nil && len(rest) == 0 && target.GetKindWord() != "" {
		target.Position = position
		return true
	}
	// "The button that sorts by title" is the one to sort by title.
	if does := baseForm(s[1:], true); (s[0].word == "that" || s[0].word == "which") && len(s) > 2 && reasons[does[0].word] && does[0].word != s[1].word && !holdingWords[s[:2].phrase()] &&
		target.GetName() == "" && leaves[target.GetKind()] && s.isPlain() && !s[1:].has(logic) && !s.has(connectors) && !s.has(determiners) {
		target.Reason = does[0].word + " " + p.source(s[2:])
		return true
	}
	if rest, ok := s.cutPrefix(locatives); ok && len(rest) > 1 && (insides[rest[0].word] || relationPhrases[rest[0].word] || rest[0].word == "at" || rest[0].word == "next" || rest[0].word == "to") && s[0].text == s[0].word {
		return p.modify(target, rest)
	}
	// The author whose country is Sweden is the one that shows "Sweden".
	if is := slices.IndexFunc(s, func(t token) bool { return copulas[t.word] }); whose[s[0].word] && (s[0].word == "whose" || records[target.GetKind()]) && is > 1 && is <= 4 && !s[1:is].has(logic) && is < len(s)-1 && valueSlots["literal"](s[is+1:]) {
		target.Holding = append(target.Holding, p.value(s[is+1:]).text)
		p.inColumn(target, s[1:is], s[is+1:])
		return true
	}
	// "The link to Quiz 3" says so.
	if s[0].word == "to" && len(s) > 1 && target.GetKind() == corev1.Kind_KIND_LINK && target.GetName() == "" && valueSlots["literal"](s[1:]) && !valueSlots["url"](s[1:]) && !s[1:].has(determiners) {
		return p.name(s[1:], target)
	}
	if kind := target.GetKind(); s[0].word == "to" && len(s) > 1 && reasons[s[1].text] && target.GetName() == "" && (leaves[kind] || kind == corev1.Kind_KIND_OPTION) &&
		s.isPlain() && !s.has(logic) && !s.has(connectors) && !s.has(copulas) && !s.has(insides) && !s.has(relationPhrases) && !s.has(classes["shown"]) {
		target.Reason = p.source(s[1:])
		return true
	}
	// "Delete again in the dialog" may be a second Delete, or a button of that name.
	if s[0].text == "again" && len(s) > 2 && insides[s[1].word] {
		if !target.GetQuoted() && target.GetKindWord() == "" {
			target.Verbatim = target.GetName() + " again"
		}
		return p.modify(target, s[1:])
	}
	// "The popup about cookies" is the cookies popup.
	if topic, _ := s[1:].cutPrefix(determiners); s[0].word == "about" && target.GetKind() == corev1.Kind_KIND_DIALOG && target.GetName() == "" && len(topic) > 0 && p.name(topic, target) {
		target.Name = strings.ToLower(target.GetName())
		return true
	}
	if topic := s[1:]; s[0].word == "about" && records[target.GetKind()] && target.GetName() == "" && len(topic) > 0 && valueSlots["tail"](topic) && !topic.has(determiners) {
		target.Relation, target.Anchor = corev1.Relation_RELATION_BESIDE, &corev1.Target{Name: p.value(topic).text, Quoted: true, Tentative: !topic.isQuote(), Words: p.source(topic)}
		return true
	}
	if rest, ok := s.cutPrefix(arrivals); ok {
		target.Fresh = true
		return p.modify(target, rest)
	}
	if s[0].word == "by" && len(s) > 1 && mailNouns[target.GetName()] && valueSlots["literal"](s[1:]) {
		target.Holding = append(target.Holding, p.value(s[1:]).text)
		return true
	}
	// In "a row for Ann with the email 'a@b.c'", it is the row that has the email.
	for at := 2; at < len(s)-1 && s[0].word == "for" && records[target.GetKind()] && target.GetAnchor() == nil; at++ {
		held, has := s[at:].cutPrefix(holdingWords)
		if row := proto.CloneOf(target); has && len(held) > 0 && valueSlots["literal"](s[1:at]) && p.modify(row, s[:at]) && p.holding(row, held, s[at].word == "with") {
			proto.Reset(target)
			proto.Merge(target, row)
			return true
		}
	}
	if rest, ok := s.cutPrefix(relationPhrases); ok {
		anchor := p.target(rest)
		if len(rest) == 0 && standAlone[s.phrase()] && target.GetKind() != corev1.Kind_KIND_VICINITY {
			if anchor = p.topic; anchor == nil {
				return true // It is under whatever was last spoken of, which may be gone.
			}
		}
		// A row's title may be a sentence.
		if anchor == nil && s[0].word == "for" && records[target.GetKind()] && len(rest) > 0 && isSentence(rest) && !rest.has(comma) {
			anchor = &corev1.Target{Name: p.source(rest), Quoted: true, Tentative: true, Words: p.source(rest)}
		}
		// "Sort by name" and "Vote for this" are names.
		if anchor != nil && (s[0].word != "by" || target.GetKindWord() != "") && target.GetAnchor() == nil {
			target.Relation, target.Anchor = relations[s[:len(s)-len(rest)].phrase()], anchor
			target.Adjacent = adjoining[s[0].word] && (target.GetRelation() == corev1.Relation_RELATION_BELOW || target.GetRelation() == corev1.Relation_RELATION_ABOVE)
			return true
		}
	}
	if position, rest := cutPosition(s); position != nil {
		rest, _ = rest.cutPrefix(wholeScreen)
		// Otherwise the words start a place: "in the right sidebar".
		if placed := proto.CloneOf(target); p.modify(placed, rest) {
			proto.Reset(target)
			proto.Merge(target, placed)
			target.Position = position
			return true
		}
	}
	// "At its end" is in what was last named.
	if position, rest := cutPosition(slices.DeleteFunc(slices.Clone(s), func(t token) bool { return t.word == "its" })); position != nil && len(rest) == 0 && p.previous != nil && s.has(its) {
		target.Position, target.Within = position, p.previous
		return true
	}
	if rest, ok := s.cutPrefix(holdingWords); ok && len(rest) > 0 {
		return p.holding(target, rest, s[0].word == "with")
	}
	rest, ok := s.cutPrefix(insides)
	if !ok || len(rest) == 0 || target.GetWithin() != nil {
		return false
	}
	// "In the HR portal" is where everything is.
	if n := len(rest); n > 1 && n < 5 && rest[0].word == "the" && applications[rest[n-1].text] && rest.isPlain() && !rest[1:].has(joiners) && !rest.has(logic) {
		return true
	}
	target.Within = p.target(rest)
	// "The list of labels" is the label list.
	if list := target.GetKind() == corev1.Kind_KIND_LIST || target.GetKind() == corev1.Kind_KIND_TABLE; list && s[0].word == "of" && target.GetName() == "" {
		if of := target.GetWithin(); of != nil && !determiners[rest[0].word] && of.GetKindWord() == "" {
			target.Name, target.Quoted, target.Within, target.Position = of.GetName(), of.GetQuoted(), of.GetWithin(), of.GetPosition()
			target.Anchor, target.Relation = of.GetAnchor(), of.GetRelation()
			return true
		}
	}
	// Only a badge, an icon or some text is in a control.
	if within := target.GetWithin(); leaves[within.GetKind()] && rest[0].word != "it" && within.GetKindWord() != "editor" && within.GetKindWord() != "filter" && !onControls[target.GetKind()] && !marks[target.GetName()] {
		return false
	}
	// A message from Alice is the one that shows her name.
	if s[0].word == "from" && target.GetWithin().GetKindWord() == "" && !determiners[rest[0].word] && (records[target.GetKind()] || target.GetKind() == corev1.Kind_KIND_MESSAGE || mailNouns[target.GetName()]) && target.GetWithin() != nil {
		sender := target.GetWithin()
		target.Holding, target.Within = append(append(target.Holding, sender.GetName()), sender.GetHolding()...), sender.GetWithin()
		target.Anchor, target.Relation, target.Position = sender.GetAnchor(), sender.GetRelation(), sender.GetPosition()
		return true
	}
	// The pages of a list are not in it.
	if s[0].word == "of" && (pageNumber.MatchString(target.GetName()) || target.GetKind() == corev1.Kind_KIND_PAGE && turning[target.GetName()]) && target.GetWithin() != nil {
		target.Within = nil
		return true
	}
	if s[0].word == "of" && target.GetWithin() != nil && target.GetName() == strings.ToLower(target.GetName()) {
		return true // "The warden of tarn house"
	}
	return isPlace(target.GetWithin(), rest) && (s[0].word != "from" || !rest.isQuote())
}

var (
	applications = setOf("app|application|site|website|portal")
	turning      = setOf("next|previous")
	adjoining    = setOf("just|right|directly|immediately")
	standAlone   = setOf("underneath|below|above|beneath")
	pageNumber   = regexp.MustCompile(`^[Pp]age \d+$`)
	mailNouns    = setOf("mail|email|e-mail|comment|reply|post|review|request")
	its          = setOf("its")
	onControls   = map[corev1.Kind]bool{corev1.Kind_KIND_BADGE: true, corev1.Kind_KIND_ICON: true}
	marks        = setOf("count|counter|number")
)

// holding reads what follows "with" or "containing": text, or a button's icon.
func (p *parser) holding(target *corev1.Target, s span, with bool) bool {
	// "Sign in with Google" is a name; "the email with the subject 'Hi'" is not.
	quote := slices.IndexFunc(s, func(t token) bool { return t.quoted })
	if target.GetKindWord() == "" && (target.GetQuoted() || target.GetName() != strings.ToLower(target.GetName()) || quote < 0 && with && (len(s) < 2 || verbs[strings.Fields(target.GetName() + " x")[0]] && strings.Contains(target.GetName(), " "))) {
		return false
	}
	if icon := p.target(s); with && icon.GetKind() == corev1.Kind_KIND_ICON && target.GetName() == "" && leaves[target.GetKind()] {
		target.Kind, target.Name, target.Within, target.Position = icon.GetKind(), icon.GetName(), icon.GetWithin(), icon.GetPosition()
		target.Anchor, target.Relation = icon.GetAnchor(), icon.GetRelation()
		return true
	}
	if parts := s.split(listSeparators); records[target.GetKind()] && len(parts) > 1 && !slices.ContainsFunc(parts, func(part span) bool { return !isColumnAndText(part) }) {
		for _, part := range parts {
			target.Holding = append(target.Holding, p.value(part[len(part)-1:]).text)
			p.inColumn(target, part[:len(part)-1], part[len(part)-1:])
		}
		return true
	}
	// A row with Ann and 42 has both.
	if all, _ := s.cutPrefix(bothWord); records[target.GetKind()] && all.has(listSeparators) {
		var c captures
		ok := p.items(all, &c) && !all.has(thenWord) && !slices.ContainsFunc(all.split(listSeparators), func(part span) bool { return !valueSlots["literal"](part) })
		for _, v := range c.values {
			target.Holding = append(target.Holding, v.text)
		}
		return ok
	}
	// So does one with the status Open, or with a count of 0.
	if noun, _ := s.cutPrefix(determiners); with && quote < 0 && len(noun) > 1 && isWords(noun[0].text) && isWord(noun[:1]) && !kindPhrases[noun[0].word] {
		if datum, _ := noun[1:].cutPrefix(setOf("of|:")); len(datum) > 0 && isLiteral(datum) && !datum.has(insides) {
			target.Holding = append(target.Holding, p.source(datum))
			p.inColumn(target, noun[:1], datum)
			return true
		}
	}
	end := len(s)
	if quote >= 0 {
		end = quote + 1
	}
	text := quotedText(s[:end])
	// The noun says which part of a record has the text: with the subject 'Hi'.
	if noun, _ := s[:max(0, quote)].cutPrefix(determiners); text == nil && len(noun) == 1 && !logic[noun[0].word] && !kindPhrases[noun[0].word] {
		text = s[quote:end]
		p.inColumn(target, noun, text)
	}
	if text == nil && (!with || records[target.GetKind()]) && isLiteral(s) {
		text = s
	}
	if text == nil {
		return false
	}
	v := p.value(text)
	if records[target.GetKind()] && target.GetName() == "" && target.GetAnchor() == nil {
		target.Relation, target.Anchor = corev1.Relation_RELATION_BESIDE, &corev1.Target{Name: v.text, Quoted: v.quoted, Words: p.source(text)}
	} else {
		target.Holding = append(target.Holding, v.text)
	}
	return v.text != "" && p.modify(target, s[end:])
}

// isColumnAndText is true for "the Status 'Open'".
func isColumnAndText(s span) bool {
	s, _ = s.cutPrefix(determiners)
	return len(s) > 1 && len(s) < 4 && s[len(s)-1].quoted && s[:len(s)-1].isPlain() && !s.has(logic) && !s.has(joiners) && !s.has(kindPhrases)
}

// inColumn notes which part of a record the author says has the text.
func (p *parser) inColumn(target *corev1.Target, column, text span) {
	if column, _ = column.cutPrefix(determiners); len(column) > 0 && (records[target.GetKind()] || target.GetKindWord() == "") {
		target.Columns = append(target.Columns, &corev1.ColumnText{Column: p.value(column).text, Text: p.value(text).text})
	}
}

// isPlace tells the "in" of "Save in the dialog" from that of "Sign in now".
func isPlace(target *corev1.Target, s span) bool {
	if target == nil {
		return false
	}
	first, _ := utf8.DecodeRuneInString(s[0].text)
	return target.GetKind() != corev1.Kind_KIND_UNSPECIFIED || s[0].quoted || owners[s[0].word] || s[0].word == "it" || !unicode.IsLower(first)
}
