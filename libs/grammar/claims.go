package grammar

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

var (
	waitWords   = setOf("wait for|wait until|wait till|wait to")
	seeThat     = setOf("can see that|can tell|should see that|will see that|now see that|should now see that|can tell that|find that|should find that|note that|can confirm that|should notice that")
	checkedFor  = setOf("that|if|whether|for|to")
	handling    = setOf("turn on|turn off|click|tap|press|hit|enter|select|choose|pick|tick|untick|fill|follow|open")
	presenceOf  = setOf("the presence of")
	tickOrPress = setOf("check|confirm")
	deadlines   = setOf("within|in under|in less than|for up to|up to")
)

// statement reads a check, with or without a verb of checking before it.
func (p *parser) statement(s span, from carried, complete bool) instructions {
	still := s.has(persisting)
	s, _ = s.cutSuffix(afterthoughts)
	s, _ = s.cutSuffix(afterthoughts)
	// "There" is where the flow has just gone.
	if n := len(s); n > 3 && s[n-1].word == "there" && (s[n-2].quoted || s[n-3].text == "no" && s.has(classes["see"]) || s[n-2].word == "in" && (s[0].word == "there" || s[:n-3].has(classes["see"]) && !copulas[s[n-3].word])) {
		s, _ = s.cutSuffix(setOf("there|in there"))
	}
	if n := len(s); n > 3 && s[n-1].word == "first" && s[n-2].quoted && classes["say"][s[n-3].word] {
		s = s[:n-1]
	}
	s, changed := s.cutSuffix(anyMore)
	s, timeout := cutDeadline(s)
	body, hasActor := s.cutPrefix(actors)
	body = baseForm(body, hasActor)
	if rest, seen := body.cutPrefix(seeThat); seen {
		body = slices.Concat(span{{word: "verify", text: "verify", from: body[0].from, to: body[0].to}}, rest)
	}
	// "I click Cancel Changes" is not about something called "I click Cancel" that changes.
	if _, acts := body.cutPrefix(handling); acts && hasActor && (len(body) < 2 || !predicates[body[1].word]) && (pronouns[s[0].word] || body[0].text != body[0].word && body[0].text == strings.ToLower(body[0].text)) {
		return nil
	}
	awaited := len(body) > 0 && body[0].word == "expect"
	body, announced := body.cutPrefix(classes["verify"])
	if rest, waiting := body.cutPrefix(waitWords); waiting {
		body, announced, changed, awaited = rest, true, true, true
	}
	var found instructions
	if announced {
		body, labelled := body.cutPrefix(colon)
		// In "Verify: that card is open", "that" points.
		if len(body) < 2 || !labelled || !kindPhrases[body[1].word] {
			body, _ = body.cutPrefix(checkedFor)
		}
		// "Check 'Eggs'" ticks a box, and "Confirm 'Delete'" presses a button.
		body, _ = body.cutPrefix(presenceOf)
		p.awaited = awaited
		found = p.claimed(body, complete && (labelled || !s[:min(2, len(s))].has(tickOrPress) || s[:min(2, len(s))].phrase() == "check for" || len(s) > 2 && s[2].word == "presence"))
		p.awaited = false
	}
	if found == nil && (!startsWithVerb(s) || len(s) > 2 && startsWithName(s)) {
		found = p.claimed(s, false)
	}
	// The subject may be that of the clause before: "… and has the focus".
	if found == nil && from.subject != nil && len(s) > 0 && (predicates[s[0].word] || classes["operator"][s[0].word]) {
		before := p.previous
		p.previous = from.subject
		found = p.claimed(slices.Concat(span{{word: "it", text: "it", from: s[0].from, to: s[0].from}}, s), false)
		p.previous = before
	}
	// "… but Bob is not" borrows the rest from the clause before.
	if rest, ok := s.cutSuffix(ellipses); found == nil && ok && len(rest) > 0 {
		found = p.likewise(rest, s[len(s)-1].word == "not", from.predicate)
	}
	if found == nil {
		found = p.gapped(s, from.predicate)
	}
	// "…, both from Sandbox" is about each of what was just counted.
	if rest, ok := s.cutPrefix(eachOfThem); found == nil && ok && len(from.predicate) > 0 && from.predicate[len(from.predicate)-1].GetCount() != nil && valueSlots["literal"](rest) {
		found = every(compareContent)(withOperator(captures{targets: []*corev1.Target{p.things}, values: []value{p.value(rest)}}, "contains"))
	}
	// A terse author leaves out the subject: says 'Saved'.
	if found == nil && len(s) > 1 && (s[0].text == s[0].word && (classes["say"][s[0].word] || s[0].word == "shows") && strings.HasSuffix(s[0].word, "s") ||
		s[0].word == "should" && (classes["say"][s[1].word] || classes["show"][s[1].word])) {
		found = p.claimed(slices.Concat(span{{word: "page", text: "page", from: s[0].from, to: s[0].from}}, s), false)
	}
	for _, instruction := range found {
		k := instruction.GetCheck()
		k.Change, k.Still, k.Timeout = k.GetChange() || changed, still, timeout
	}
	return narrowed(found, from.place)
}

var eachOfThem = setOf("both from|all from|both by|all by|both with|all with|each with|both containing|all containing|all marked|both marked|all tagged")

var ellipses = setOf("is not|are not|does not|do not|should not|should not be|still is|still are|still does|is|are|should be|should")

// likewise says of a subject that it is, or is not, where the last check looked for another.
func (p *parser) likewise(s span, negated bool, checks []*corev1.Check) instructions {
	last := p.checked
	if len(checks) > 0 {
		last = checks[len(checks)-1]
	}
	c := captures{negated: negated, subjects: p.subjects(s), place: cmp.Or(last.GetText().GetWithin(), last.GetVisible().GetWithin())}
	if c.subjects == nil || last.GetNegated() == negated || last.GetText() == nil && last.GetVisible() == nil {
		return nil
	}
	return shown(c)
}

var predicates = union(copulas, auxiliaries, classes["show"], classes["say"], setOf("gives"))

// startsWithName tells "Save is disabled" and "Search results are shown" from orders to save and to search.
func startsWithName(s span) bool {
	if classes["click"][s[0].word] || classes["verify"][s[0].word] || classes["type"][s[0].word] && s[0].word != "input" && !predicates[s[1].word] || s[0].word == "wait" || s[1].word == "whatever" || s[1].word == "what" {
		return false
	}
	verb := slices.IndexFunc(s, func(t token) bool {
		return copulas[t.text] || t.text == "should" || finiteVerbs[t.text] && strings.HasSuffix(t.text, "s")
	})
	return verb > 0 && verb <= 4 && s[:verb].isPlain() && !s[:verb].has(determiners) && !s[:verb].has(connectors) && !s[:verb].has(logic)
}

// claimed reads a statement, a question, or two statements joined by "or".
func (p *parser) claimed(s span, mayBeBare bool) instructions {
	if found := p.question(s); found != nil {
		return found
	}
	if found := p.firstRule(statements, s); found != nil {
		return found
	}
	for at := 1; at < len(s)-1; at++ {
		if s[at].word != "or" {
			continue
		}
		first, _ := s[:at].cutPrefix(eitherWord)
		first, _ = first.cutSuffix(comma)
		// After "not", an "or" means neither, which only a list of subjects can say.
		if left := p.firstRule(statements, first); left != nil && (!first.has(negations) || s[0].word == "either") {
			if found := anyOf(left, p.claimed(s[at+1:], false)); found != nil {
				return found
			}
		}
	}
	if !mayBeBare {
		return nil
	}
	if found := p.firstRule(fragments, s); found != nil {
		return found
	}
	return p.firstRule(mentions, s)
}

// question reads "Is the total shown?" by moving its verb after its subject.
func (p *parser) question(s span) instructions {
	for at := 2; at < len(s) && p.asked && (copulas[s[0].word] || s[0].word == "does" || s[0].word == "do" || s[0].word == "can"); at++ {
		// In "Is Dust Relay on the page?", the two capitals are one name.
		if at < len(s)-1 && s[at-1].text != s[at-1].word && s[at].text != s[at].word && !s[at].quoted && !s[at-1].quoted && slices.ContainsFunc(s[at:], func(t token) bool { return t.text == t.word }) {
			continue
		}
		verb := token{word: s[0].word, text: s[0].word, from: s[at].from, to: s[at].from}
		if found := p.firstRule(statements, slices.Concat(s[1:at], span{verb}, s[at:])); found != nil {
			return found
		}
	}
	return nil
}

// cutDeadline takes "within 5 seconds" off a statement.
func cutDeadline(s span) (span, *durationpb.Duration) {
	for n := 1; n <= 2 && n < len(s); n++ {
		var c captures
		if rest, ok := s[:len(s)-n].cutSuffix(deadlines); ok && duration(s[len(s)-n:], &c) && c.number > 0 {
			return rest, durationpb.New(time.Duration(c.number * float64(time.Second)))
		}
	}
	return s, nil
}

// narrowed limits checks to a place that opened their step. It is nil if one of them cannot be.
func narrowed(found instructions, place *corev1.Target) instructions {
	if place != nil && slices.ContainsFunc(found, func(in *corev1.Instruction) bool { return !narrow(in.GetCheck(), place) }) {
		return nil
	}
	return found
}

func narrow(k *corev1.Check, place *corev1.Target) bool {
	limit := func(target **corev1.Target) bool {
		if *target == nil {
			*target = place
		} else {
			*target = inside(*target, place)
		}
		return true
	}
	switch kind := k.GetKind().(type) {
	case *corev1.Check_Text:
		return limit(&kind.Text.Within)
	case *corev1.Check_Visible:
		return limit(&kind.Visible)
	case *corev1.Check_Content:
		return limit(&kind.Content.Target)
	case *corev1.Check_State:
		return limit(&kind.State.Target)
	case *corev1.Check_Count:
		return limit(&kind.Count.Target)
	case *corev1.Check_Order:
		return limit(&kind.Order.Within)
	case *corev1.Check_Gist:
		return limit(&kind.Gist.Source)
	case *corev1.Check_Pattern:
		return limit(&kind.Pattern.Within)
	case *corev1.Check_Every:
		return limit(&kind.Every.Target)
	case *corev1.Check_Sorted:
		return limit(&kind.Sorted.Target)
	}
	return false
}

// gapped reads a clause that leaves out its verb, and takes that from the one before: "Rent shows 950 and Food 23".
func (p *parser) gapped(s span, before []*corev1.Check) instructions {
	if len(before) == 0 || len(s) < 2 {
		return nil
	}
	last := before[len(before)-1]
	name, amount := s[:len(s)-1], s[len(s)-1:]
	was := last.GetContent()
	if !isBare(was.GetTarget()) || last.GetNegated() || !figure.MatchString(was.GetComparison().GetText()) || !figure.MatchString(amount[0].text) || !isLiteral(name) || !isBare(p.target(name)) {
		return nil
	}
	want := proto.CloneOf(was.GetComparison())
	want.Text = amount[0].text
	return content(captures{targets: []*corev1.Target{p.target(name)}}, want)
}

var figure = regexp.MustCompile(`^[-+]?\p{Sc}?\d[\d.,]*%?$`)
