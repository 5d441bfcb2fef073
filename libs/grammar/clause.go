package grammar

import (
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// carried is what a clause hands on to the next in its step.
type carried struct {
	// verb may be left out of the next, as in: enter name 'a' and email 'b'.
	verb span
	// subject may be too: the button is shown and has the focus.
	subject *corev1.Target
	// predicate holds the checks of the clause before.
	predicate []*corev1.Check
	// place is that of "In the dialog, …", and holds to the end of the step.
	place *corev1.Target
}

type sentenceKey struct {
	from, to, verb           int
	previous, subject, place *corev1.Target
}

// sentence reads clauses joined by connectors. It splits wherever both sides
// can be read, so "and" stays in a name or value only if nothing else fits.
func (p *parser) sentence(s span, from carried) instructions {
	if len(s) == 0 {
		return nil
	}
	key := sentenceKey{s[0].from, s[len(s)-1].to, len(from.verb), p.previous, from.subject, from.place}
	if p.hopeless[key] {
		return nil
	}
	if found, is := p.afterwards(s, from); is {
		return found
	}
	before := p.context
	for at := 1; at < len(s)-1 && p.effort <= maxEffort; at++ {
		rest, ok := s[at:].cutPrefix(connectors)
		if !ok || len(rest) == 0 || (s[at].word == "+" || s[at].word == "&") && !startsWithVerb(rest) || leadIns[s[:at+1].phrase()] || meansWords[rest[0].word] {
			continue
		}
		// In "Verify 'A' and 'B' are gone", what is said of 'A' is yet to come.
		complete := startsWithVerb(rest) || s[at:len(s)-len(rest)].has(breaks)
		first, onward := p.clause(s[:at], from, complete)
		// In "log in as ann and password x", the password is the sign-in's.
		if first == nil || lacksPassword(first) && rest[:min(3, len(rest))].has(passwordWords) {
			continue
		}
		p.context = before.after(first)
		others := p.sentence(rest, onward)
		p.context = before
		if others != nil && !acts(others[:1]) {
			first = expectRefusal(first)
		}
		if others != nil {
			return slices.Concat(first, others)
		}
	}
	found, _ := p.clause(s, from, true)
	p.hopeless[key] = found == nil
	return found
}

// clause reads one action or statement. Only a complete one may be a bare mention.
func (p *parser) clause(s span, from carried, complete bool) (instructions, carried) {
	if found := p.firstRule(givens, s); found != nil && !p.checksOnly && !s.has(negations) {
		return found, carried{}
	}
	for trimmed := true; trimmed && len(s) > 1; {
		// "Just 'Apples' is shown" and "Next is disabled" start with their subject.
		if rest, _ := s.cutPrefix(leadIns); len(rest) > 0 && (s[0].word == "just" && !startsWithVerb(rest) || copulas[rest[0].word] || rest[0].word == "should" ||
			(s[0].word == "first" || s[0].word == "next") && len(rest) == len(s)-1 && !startsWithVerb(rest) && !actors[rest[0].word]) {
			break
		}
		s, trimmed = s.cutPrefix(leadIns)
	}
	if found, onward := p.unplaced(s, from, complete); found != nil {
		return found, onward
	}
	if parts := s.split(comma); len(parts) > 1 && isOmission(parts[0]) {
		return p.clause(s[len(parts[0])+1:], from, complete)
	}
	// A place may come first: "In the dialog, click Save".
	s, _ = s.cutPrefix(setOf("back|down|over|up"))
	for at := 2; at < len(s); at++ {
		rest, marked := s[at:].cutPrefix(placeEnders)
		if c := (captures{}); len(rest) > 0 && (marked || startsWithVerb(rest) || rest[0].word == "there" || pronouns[rest[0].word]) && p.place(s[:at], &c) {
			if found, onward := p.unplaced(rest, carried{place: c.place}, complete); found != nil {
				return found, onward
			}
		}
	}
	return nil, from
}

// isOmission is true for "without filling in a summary".
func isOmission(s span) bool {
	return len(s) > 1 && len(s) < 9 && s[0].word == "without" && strings.HasSuffix(s[1].word, "ing") && verbs[baseForm(s[1:], true)[0].word] && !s[1:].has(logic) && !s.has(connectors) &&
		(!kindPhrases[s[len(s)-1].word] || leaves[kinds[s[len(s)-1].word]] || !s.has(insides))
}

// onlyDone are verbs that, with no subject, can only be the user's: "And logs in as ann". A page may "open" or "go to".
var onlyDone = setOf("logs|signs|clicks|taps|presses|types|enters|fills|picks|chooses|ticks|unticks|hits|visits")

var obligations = setOf("shall|will|must")

var wayWords = setOf("over|on|straight|right|across|along|down|up|ahead")

var pageWord = setOf("page")

var placeEnders = setOf(",|:")

func (p *parser) unplaced(s span, from carried, complete bool) (instructions, carried) {
	if len(s) == 0 {
		return nil, from
	}
	if classes["keep"][s[0].word] && !p.checksOnly {
		if found := p.firstRule(rememberings, s); found != nil {
			return found, carried{place: from.place}
		}
	}
	if s[0].word == "wait" && s.has(pageWord) && !p.checksOnly {
		if found := p.firstRule(actions, s); found != nil {
			return found, carried{place: from.place}
		}
	}
	// After "set A to 1 and", "B to Open" is no statement.
	named := s[0].text != s[0].word && !s[0].opens && !typingVerbs[s[0].word] && !classes["click"][s[0].word] && !classes["select"][s[0].word] // "… and Login Name to 'x'"
	if len(from.verb) > 0 && s.has(pairings) && (!startsWithVerb(s) || named && !s.isPlain()) && !s.has(copulas) && !s.has(finiteVerbs) && !s.has(expectations) {
		if found, onward := p.borrowing(s, from); found != nil {
			return found, onward
		}
	}
	if found := p.statement(s, from, complete); found != nil || p.checksOnly {
		return found, carried{place: from.place, subject: topicOf(found), predicate: checksOf(found)}
	}
	action, hasActor := s.cutPrefix(actors)
	if hasActor && len(action) > 1 && startsWithVerb(action[1:]) {
		action, _ = action.cutPrefix(obligations)
	}
	action, attempted := action.cutPrefix(attempts)
	action = baseForm(action, hasActor || attempted || len(from.verb) > 0 || p.inflected || len(action) > 1 && onlyDone[action[0].word])
	if found, onward := p.action(action, from.place); found != nil {
		if p.inflected = p.inflected || hasActor; attempted {
			found = expectRefusal(found)
		}
		return found, onward
	}
	if found := p.firstRule(curt, action); found != nil && (len(from.verb) == 0 || keyName(s) == "") && (s[0].opens && len(from.predicate) == 0 && !p.checksOnly || hasActor || p.acted != nil && complete && len(from.predicate) == 0) {
		return placed(found, from.place, p.previous), carried{place: from.place}
	}
	// "Create button disabled" starts with a name.
	if startsWithVerb(s) && keyName(s) == "" && !s.has(colon) && (len(s) != 3 || !controlNouns[s[1].text] || !classes["state"][s[2].text] || classes["click"][s[0].word]) {
		return nil, from
	}
	if found := p.firstRule(labelled, s); found != nil {
		return placed(found, from.place, p.previous), carried{place: from.place}
	}
	if found := p.firstRule(fragments, s); found != nil && (complete || found[0].GetCheck().GetCount() != nil) {
		return narrowed(found, from.place), carried{place: from.place}
	}
	if len(from.verb) == 0 {
		return nil, from
	}
	return p.borrowing(s, from)
}

// borrowing reads a clause with its verb left out. Only a key, or a field with its value, is clear enough.
func (p *parser) borrowing(s span, from carried) (instructions, carried) {
	found, onward := p.action(slices.Concat(from.verb, s), from.place)
	paired := !s.isPlain() || s.has(pairings)
	if found == nil || sharedVerb(found[len(found)-1], paired) == nil {
		return nil, from
	}
	return found, onward
}

var (
	pairings    = setOf("with|as|in|into|to|for|from|password")
	pressVerbs  = setOf("press|hit")
	typingVerbs = union(classes["type"], classes["fill"], classes["set"], setOf("use"))
	asItIs      = setOf("without changes|as it is|straight away|right away|in the browser|in a browser|on the phone|on mobile")
	formOpeners = setOf("fill in the form with|fill out the form with|fill in the form :|fill the form with|complete the form with|fill out the form :|fill in :|enter :")
)

// sharedVerb returns the verbs of an instruction that the next clause may borrow from.
func sharedVerb(instruction *corev1.Instruction, paired bool) set {
	switch in := instruction.GetInteract(); {
	case in.GetGesture().GetPress() != nil:
		return pressVerbs
	case in.GetGesture().GetFill() != "" && !in.GetTarget().GetFocused() && paired:
		return typingVerbs
	case in.GetGesture().GetChoose() != nil && in.GetTarget().GetWithin() != nil && paired:
		return classes["select"]
	}
	return nil
}

func (p *parser) action(s span, place *corev1.Target) (instructions, carried) {
	if rest, ok := s.cutPrefix(formOpeners); ok {
		s = slices.Concat(span{{word: "enter", text: "enter", from: s[0].from, to: s[0].to}}, rest)
	}
	// "Fill in the signup form with name 'Ann'" says where.
	if rest, filling := s.cutPrefix(classes["fill"]); filling && place == nil {
		if at := slices.IndexFunc(rest, func(t token) bool { return t.text == "form" }); at > 1 && at+2 < len(rest) && (rest[at+1].word == "with" || rest[at+1].word == ":") {
			if form := p.target(rest[:at+1]); form.GetKind() == corev1.Kind_KIND_FORM {
				return p.action(slices.Concat(span{{word: "enter", text: "enter", from: s[0].from, to: s[0].to}}, rest[at+2:]), form)
			}
		}
	}
	if rest, ok := s.cutSuffix(asItIs); ok && len(rest) > 1 {
		s = rest
	}
	// "Without" says what is not done, which needs no doing.
	if at := slices.IndexFunc(s, func(t token) bool { return t.word == "without" }); at > 1 && isOmission(s[at:]) {
		s, _ = s[:at].cutSuffix(comma)
	}
	// Between a verb of going and its "to", small words say nothing: "jump straight over to".
	for len(s) > 3 && (travelVerbs[s[0].word] || s[0].word == "switch" && s[1].word == "over") && wayWords[s[1].word] && (s[2].word == "to" || wayWords[s[2].word]) {
		s = slices.Delete(slices.Clone(s), 1, 2)
	}
	found := p.optionally(s, p.purposeful)
	if found == nil {
		return nil, carried{}
	}
	rest, _ := s.cutPrefix(sharedVerb(found[len(found)-1], true))
	return placed(found, place, p.previous), carried{verb: s[:len(s)-len(rest)], place: place}
}

// placed limits the targets of actions to a place. "It" is already in the place, and a key press has no target.
func placed(found instructions, place, it *corev1.Target) instructions {
	if !acts(found) {
		return narrowed(found, place)
	}
	for _, instruction := range found {
		if in := instruction.GetInteract(); in.GetTarget() != nil && in.GetTarget() != it && !in.GetTarget().GetFocused() {
			in.Target = inside(in.GetTarget(), place)
		}
	}
	return found
}
