package grammar

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

var (
	boundPhrases = phrasesOf(bounds)
	// countEndings add nothing to a count.
	countEndings = setOf("in total|altogether|in all|total|open|only|back|in it")
	orMore       = meanings(map[corev1.Operator]string{corev1.Operator_OPERATOR_AT_LEAST: "or more", corev1.Operator_OPERATOR_AT_MOST: "or fewer|or less"})
	orMoreWords  = phrasesOf(orMore)
	noMore       = setOf("no|no more")
)

// count reads "3 rows", "at least one 'Remove' button" and "no items".
func (p *parser) count(s span) *corev1.CountCheck {
	rest, bounded := s.cutPrefix(boundPhrases)
	how := bounds[s[:len(s)-len(rest)].phrase()]
	if len(rest) < 2 {
		return nil
	}
	size := 1
	if rest[:2].phrase() == "a single" {
		size = 2
	}
	amount, ok := number(rest[:size])
	noun, _ := rest[size:].cutSuffix(countEndings)
	if after, more := noun.cutPrefix(orMoreWords); more && !bounded {
		how, noun, bounded = orMore[noun[:len(noun)-len(after)].phrase()], after, true
	}
	if after, none := rest.cutPrefix(noMore); none && !bounded && (rest[0].text == "no" || rest[0].opens) && len(after) > 0 {
		noun, _ = after.cutSuffix(countEndings)
		if len(noun) > 1 && noun[len(noun)-1].word == "left" && kindPhrases[strings.TrimSuffix(noun[len(noun)-2].word, "s")] {
			noun = noun[:len(noun)-1]
		}
		last := max(0, len(noun)-1)
		if len(noun) > 2 && (noun[1].text == "from" || noun[1].text == "by") {
			last = 0
		}
		_, ok = singular(after[last])
	}
	if len(noun) == 0 {
		return nil
	}
	if bounded && how == corev1.Operator_OPERATOR_SAME_NUMBER && rest[0].word == "the" {
		return p.count(rest) // "Just the one hit"
	}
	if name := rest[0].text; strings.HasPrefix(name, "${") && strings.HasSuffix(name, "}") && (!rest[0].quoted || rest[0].recalled) {
		if target := p.counted(noun, false); target != nil {
			return &corev1.CountCheck{Target: target, Comparison: &corev1.Comparison{Operator: orSame(how), Text: name}}
		}
	}
	n := uint32(amount)
	if !ok || float64(n) != amount {
		return nil
	}
	target := p.counted(noun, n == 1)
	if target == nil {
		return nil
	}
	found := countOf(target, how, n)
	if found != nil && !bounded && numberThenWords.MatchString(p.source(s)) && s.isPlain() {
		found.Text = p.source(s)
	}
	return found
}

func orSame(how corev1.Operator) corev1.Operator {
	if how == corev1.Operator_OPERATOR_UNSPECIFIED {
		return corev1.Operator_OPERATOR_SAME_NUMBER
	}
	return how
}

// countOf returns nil for a bound that no number could break, or meet.
func countOf(target *corev1.Target, how corev1.Operator, n uint32) *corev1.CountCheck {
	switch {
	case n == 0 && (how == corev1.Operator_OPERATOR_LESS || how == corev1.Operator_OPERATOR_AT_LEAST):
		return nil
	case how == corev1.Operator_OPERATOR_AT_LEAST:
		return &corev1.CountCheck{Target: target, Min: n}
	case how == corev1.Operator_OPERATOR_MORE:
		return &corev1.CountCheck{Target: target, Min: n + 1}
	case how == corev1.Operator_OPERATOR_AT_MOST:
		return &corev1.CountCheck{Target: target, Max: &n}
	case how == corev1.Operator_OPERATOR_LESS:
		return &corev1.CountCheck{Target: target, Max: proto.Uint32(n - 1)}
	}
	return &corev1.CountCheck{Target: target, Min: n, Max: &n}
}

// counted reads a plural as the target of one such thing. A singular will do if
// one is set, unless it is followed by more: "1 item left" is text.
func (p *parser) counted(s span, one bool) *corev1.Target {
	if s.standsIn() {
		return proto.CloneOf(p.target(s))
	}
	if parts := s.split(orSeparators); len(parts) == 2 && len(parts[0]) > 0 && len(parts[1]) > 0 {
		first, second := p.counted(parts[0], one), p.counted(parts[1], one)
		if first == nil || second == nil {
			return nil
		}
		first.Alternatives, first.Words = []*corev1.Target{second}, p.source(s)
		return first
	}
	// In "3 ingredients as bullet points" it is the last noun that can be counted.
	if parts := s.split(asWord); len(parts) == 2 && len(parts[0]) > 0 && len(parts[1]) > 0 && p.counted(parts[0], one) != nil {
		if form := p.counted(parts[1], true); form.GetName() == "" && records[form.GetKind()] {
			return form
		}
		return nil
	}
	if at := slices.IndexFunc(s, func(t token) bool { return t.text == "from" || t.text == "by" }); at > 0 && at < len(s)-1 && valueSlots["literal"](s[at+1:]) && !s.has(determiners) {
		if things := p.counted(s[:at], one); things != nil {
			who := p.value(s[at+1:]).text
			things.Holding, things.Words = append(things.Holding, who), p.source(s)
			things.Columns = append(things.Columns, &corev1.ColumnText{Column: map[string]string{"from": "from", "by": "author"}[s[at].text], Text: who})
			return things
		}
	}
	// "2 targets with the state UP"; "4 rows of books".
	if at := slices.IndexFunc(s, func(t token) bool { return t.word == "with" || t.word == "containing" || t.word == "of" }); at > 0 && at < len(s)-1 {
		things := p.counted(s[:at], one)
		_, ofThings := singular(s[at+1])
		if s[at].word == "of" && (at+2 < len(s) || !ofThings || !records[things.GetKind()]) || things == nil || s[at].word != "of" && !p.holding(things, s[at+1:], s[at].word == "with") {
			return nil
		}
		things.Words = p.source(s)
		return things
	}
	last, plural := singular(s[len(s)-1])
	if !plural {
		last = s[len(s)-1]
	}
	if last.quoted || !plural && (!one && !kindPhrases[last.word] || leftOvers[last.word]) || s.has(joiners) && !s[0].quoted {
		return nil
	}
	words := span(add(s[:len(s)-1], last))
	if _, determined := words.cutPrefix(owners); !determined {
		words = append(span{{word: "the", text: "the", from: s[0].from, to: s[0].from}}, words...)
	}
	target := p.head(words)
	if target == nil || target.GetOrdinal() != 0 {
		return nil
	}
	if name, ok := strings.CutSuffix(target.GetName(), s[len(s)-1].text); ok && target.GetKindWord() == "" {
		target.Name = name + last.text
	}
	target.Words = p.source(s)
	return target
}

var (
	asWord = setOf("as")
	// leftOvers end a phrase that the page itself shows: "1 item left".
	leftOvers = setOf("left|remaining|selected|found|deleted|added|updated|open|closed|ago|more|unread|pending")
)
