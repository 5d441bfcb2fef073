package grammar

import (
	"cmp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// What people say around an action: why they do it, and by what means.

// purposeful reads an action that may end in "again", or in why it is done.
func (p *parser) purposeful(s span) instructions {
	if found := p.byMeans(s); found != nil {
		return found
	}
	for at := 2; at < len(s)-1; at++ {
		why, ok := s[at:].cutPrefix(purposeWords)
		if !ok || len(why) == 0 || s[at].word != "so" && (!reasons[why[0].text] && !endsInControl(s[:at], why) || why.has(logic) || why.has(connectors)) || why.has(breaks) || why.has(expectations) {
			continue
		}
		// Without an object, "to search" may end a name: "Click Add to search".
		action := s[:at]
		if rest, again := action.cutSuffix(repeats); again && len(rest) > 1 && kindPhrases[rest[len(rest)-1].text] {
			action = rest
		}
		found := p.firstRule(actions, action)
		if len(action) > 2 && action[len(action)-1].text == "again" {
			found = p.purposeful(action)
		}
		if found == nil || len(why) == 1 && p.firstRule(actions, s) != nil && !reasonsAlone[why[0].word] {
			continue
		}
		// A purpose that quotes the page is a claim about it.
		if s[at].word == "so" && !why.isPlain() {
			if claims := p.claim(why, found); claims != nil {
				return append(found, claims...)
			}
		}
		if in := found[len(found)-1].GetInteract(); in.GetTarget() != nil && (in.GetGesture().GetClick() != nil || in.GetTarget().GetName() == "" && in.GetGesture().GetSetChecked()) {
			in.Target = withReason(in.GetTarget(), p.source(why))
		}
		return found
	}
	if rest, again := s.cutSuffix(repeats); again && len(rest) > 0 && s[len(rest)].text == s[len(rest)].word {
		before := p.previous
		if s[len(rest)].word == "again" && len(p.acted) > 0 {
			p.previous = p.acted[0]
		}
		found := p.firstRule(actions, rest)
		it := p.previous
		if p.previous = before; found != nil && found[len(found)-1].GetInteract().GetGesture().GetFill() == "" || !s.isPlain() && found != nil {
			// "Click Try again" may be that whole name.
			if in := found[0].GetInteract(); len(found) == 1 && isBare(in.GetTarget()) && in.GetTarget() != it {
				whole := in.GetTarget().GetName() + " " + p.source(s[len(rest):])
				in.Target = &corev1.Target{Name: whole, Words: whole, Alternatives: []*corev1.Target{in.GetTarget()}}
			}
			return found
		}
	}
	return p.firstRule(actions, s)
}

// endsInControl is true where "to" can only start a purpose, whatever its verb: after "the … button".
func endsInControl(action, why span) bool {
	last := action[len(action)-1]
	return (classes["click"][action[0].word] || last.quoted && (action[0].word == "tick" || action[0].word == "untick")) && len(why) > 1 && why[0].text == why[0].word && !determiners[why[0].word] && sides[why[0].word] == 0 &&
		(last.quoted || leaves[kinds[last.text]] || last.text == "header" || last.text == "tab" || pictures[last.text] || sides[last.text] != 0 && last.text != "right" || last.text == "corner")
}

var (
	purposeWords = setOf("to|in order to|so that|so")
	reasonsAlone = setOf("continue|proceed|confirm|save|submit|finish|expand|collapse|close|apply|dismiss")
)

var (
	// meansWords introduce the control by which a goal is reached.
	meansWords = setOf("with|using|via|, via|, using|by means of")
	// particles may stand between a goal's verb and its object, or after that.
	particles   = setOf("up|rid of|out|off|away|down|back")
	doubleClick = setOf("with a double click|with a double-click|by double click")
	// literalVerbs take "with" in a sense of their own.
	literalVerbs = union(classes["click"], classes["type"], classes["fill"], classes["select"], classes["set"], classes["tick"], classes["verify"],
		setOf("log|login|sign|signin|search|replace|overwrite|hover|find|locate|upload|attach|drag|double-click|right-click|double|right"))
)

// byMeans reads a goal with the way to it: "close the file with the x on its
// tab", "decline by clicking No". The way is the action, and the goal its reason.
func (p *parser) byMeans(s span) instructions {
	if len(s) < 3 || s[0].quoted || literalVerbs[s[0].word] && s[0].word != "confirm" && s[0].word != "switch" || !startsWithVerb(s) && !reasons[s[0].word] {
		return nil
	}
	before := p.context
	defer func() { p.context = before }()
	for at := 1; at < len(s)-1 && (!logic[s[at-1].word] || s[at-1].word == "that") && (!connectors[s[at-1].word] || at == 1); at++ {
		means, with := s[at:].cutPrefix(meansWords)
		if !with && s[at].word != "by" {
			continue
		}
		object, _ := s[1:at].cutPrefix(particles)
		object, _ = object.cutSuffix(particles)
		p.context = before
		if p.previous, p.followed = cmp.Or(p.target(object), before.previous), false; doubleClick[s[at:].phrase()] && p.target(object) != nil {
			return click(&corev1.Click{Double: true})(captures{targets: []*corev1.Target{p.previous}})
		}
		if gerund := baseForm(s[at+1:], true); !with && gerund[0].word != s[at+1].word {
			return p.firstRule(actions, gerund)
		}
		if c := (captures{}); with && p.path(means, &c) {
			return clickEach(c)
		}
		control := p.target(means)
		// "Open the mail with 'Hello'" says which mail; "confirm with 'Yes'" says how.
		named := len(object) == 0 && control.GetKindWord() == "" && (control.GetQuoted() || control != nil && isLiteral(means)) && keyName(means) == ""
		if notice := p.target(object); with && speaks[notice.GetKind()] && control != nil && control.GetKindWord() == "" && (control.GetQuoted() || isLiteral(means)) && keyName(means) == "" {
			return instructions{clickOn(inside(control, notice))}
		}
		if kind := control.GetKind(); with && (named || leaves[kind] && kind != corev1.Kind_KIND_FIELD && kind != corev1.Kind_KIND_CHECKBOX && !means.has(setOf("browser|browser's"))) {
			return instructions{clickOn(withReason(control, p.source(s[:at])))}
		}
	}
	return nil
}

var (
	// causes open a reason that ends a step, and soWords follow one that opens it.
	causes    = setOf(", since|, because|because|, as|, seeing as|, not counting the header|, not counting the header row|, excluding the header|, besides the header")
	preambles = setOf("since|because|as it|as this|as we|seeing as|let's|let us")
	soWords   = setOf(", so|; so|- so")
)

// withoutReasons takes off why a step is so: "…, since this one is plain text",
// "We don't want them, so …". A reason that names something to see or do stays.
func (p *parser) withoutReasons(s span) span {
	concrete := func(reason span) bool {
		found := p.sentence(reason, carried{})
		return found != nil && (!reason.isPlain() || acts(found) && startsWithVerb(reason) || reason.has(expectations) || topicOf(found).GetKindWord() != "")
	}
	// "Since it is plain text, …" and "Let's try a bad name: …" only lead up to the step.
	if _, leads := s.cutPrefix(preambles); leads {
		at := slices.IndexFunc(s, func(t token) bool {
			return t.word == "," && s[0].word != "let's" && s[0].word != "let" || t.word == ":"
		})
		if at > 2 && at < len(s)-1 && s[:at].isPlain() && !s[:at].has(expectations) && !s[:at].has(negations) && !s[:at].has(conditionWords) && !s[:at].has(breaks) && !acts(p.sentence(s[:at], carried{})) && !concrete(s[:at]) {
			return p.withoutReasons(s[at+1:])
		}
	}
	for at := 1; at < len(s)-1; at++ {
		if rest, ok := s[at:].cutPrefix(soWords); ok && len(rest) > 0 && rest[0].word != "that" {
			if concrete(s[:at]) {
				return slices.Concat(s[:at], span{{word: ";", text: ";", from: s[at].from, to: s[at].to}}, rest)
			} else if !s[:at].has(expectations) && s[:at].isPlain() && !s[:at].has(classes["verify"]) {
				return p.withoutReasons(rest)
			}
		}
		if rest, ok := s[at:].cutPrefix(causes); ok && !rest.has(breaks) && !rest.has(expectations) && (len(rest) == 0 || len(rest) > 2 && !rest.has(comma)) {
			if len(rest) > 0 && concrete(rest) && !acts(p.sentence(s[:at], carried{})) {
				return slices.Concat(s[:at], span{{word: ";", text: ";", from: s[at].from, to: s[at].to}}, rest)
			}
			if s[at+1].word != "as" || len(rest) > 0 && !rest.has(insides) || rest.has(finiteVerbs) || rest.has(copulas) || openData[rest[0].word] || generalNouns[rest[0].word] {
				return s[:at]
			}
		}
	}
	return s
}

// comments open a remark after a comma: "Click Expand, it's on the right".
var comments = setOf(", it is|, that is|, it lives|, we will|, we'll|, you'll|, i'll|, we|, not the|, not one of|, which is|, it sits|, you will")

// withComment reads an action and then a remark on it. One that says where the target is, is kept.
func (p *parser) withComment(s span) instructions {
	for at := 2; at < len(s)-1; at++ {
		rest, ok := s[at:].cutPrefix(comments)
		if !ok || rest.has(expectations) || rest.has(breaks) {
			continue
		}
		if rest, _ = rest.cutPrefix(setOf("over")); len(rest) > 0 && s[at+1].word != "not" && p.continues(rest) {
			if found := p.conditional(slices.Concat(s[:at], rest)); found != nil {
				return found
			}
		}
		// "Click Save, it is gone" goes on to a check.
		found := p.conditional(s[:at])
		if found != nil && (p.conditional(s) != nil || !s[at-1].quoted && found[len(found)-1].GetInteract().GetTarget().GetFocused()) {
			return nil
		}
		// What is ruled out must be ruled out by the name already.
		if last := lastTarget(found, nil); found != nil && found[len(found)-1].GetCheck() == nil && (s[at+1].word != "not" || last.GetName() != strings.ToLower(last.GetName())) {
			return found
		}
	}
	return nil
}
