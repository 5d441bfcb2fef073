package grammar

import (
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Statements about what is, and is not, on the page.

func textCheck(v value, place *corev1.Target) *corev1.Check {
	return &corev1.Check{Kind: &corev1.Check_Text{Text: &corev1.TextCheck{Text: v.text, Quoted: v.quoted, Within: place}}}
}

// shown makes a check for each subject.
func shown(c captures) instructions {
	var parts []instructions
	for _, s := range c.subjects {
		parts = append(parts, s.shown(c))
	}
	return allOf(parts...)
}

func (s subject) shown(c captures) instructions {
	if s.none || s.count != nil {
		if c.negated {
			return nil // A double negative, or "not 3 rows".
		}
		c.negated = s.none
	}
	switch {
	case s.any != nil:
		var options []instructions
		for _, option := range s.any {
			options = append(options, option.shown(c))
		}
		// "Not A or B" is neither.
		if c.negated {
			return allOf(options...)
		}
		return anyOf(options...)
	case s.count != nil:
		count := proto.CloneOf(s.count)
		count.Target = inside(count.GetTarget(), c.place)
		// What is "listed" is counted, whatever a caption says.
		if verb := c.phrase("show"); c.phrase("shown") == "listed" || verb != "" && !strings.HasPrefix(verb, "show") && !strings.HasPrefix(verb, "display") {
			count.Text = ""
		}
		return check(c, &corev1.Check{Kind: &corev1.Check_Count{Count: count}})
	case s.gist != nil:
		gist := proto.CloneOf(s.gist)
		gist.Source = inside(gist.GetSource(), c.place)
		return check(c, &corev1.Check{Kind: &corev1.Check_Gist{Gist: gist}})
	case s.pattern != nil:
		return check(c, &corev1.Check{Kind: &corev1.Check_Pattern{Pattern: &corev1.PatternCheck{Shape: s.pattern.GetShape(), Label: s.pattern.GetLabel(), Within: c.place}}})
	// "Orders over $100" are not known by those words.
	case comparing.MatchString(s.target.GetName()) && !s.target.GetQuoted() && s.target.GetKindWord() == "":
		return nil
	// With "is", "suppliers" is the name of one thing.
	case c.singular && onePlural.MatchString(s.target.GetWords()):
		return check(c, textCheck(value{text: s.target.GetWords()}, c.place))
	// Of "the door code 7319", the number is the page's, and the nouns may be.
	case s.target != nil && s.target.GetKindWord() == "" && s.target.GetWithin() == nil && s.target.GetAnchor() == nil && namedDatum.MatchString(s.target.GetWords()):
		if c.negated || strings.HasSuffix(strings.Fields(s.target.GetName())[0], "version") {
			return check(c, textCheck(value{text: namedDatum.FindStringSubmatch(s.target.GetWords())[1], quoted: true}, c.place))
		}
		return anyOf(check(c, isShown(inside(s.target, c.place))),
			check(c, &corev1.Check{Kind: &corev1.Check_Gist{Gist: &corev1.GistCheck{Text: s.target.GetName(), Source: c.place}}}))
	case s.target != nil:
		return check(c, isShown(inside(s.target, c.place)))
	// "Products are shown" is about products, not about that word.
	case !s.text.quoted && c.plural && len(c.subjects) == 1, strings.TrimSpace(s.text.text) == "":
		return nil
	// What is "listed in" a dropdown is one of its options.
	case c.place.GetKind() == corev1.Kind_KIND_DROPDOWN && c.place.GetName() != "" && offering[c.phrase("shown")] && c.phrase("show") == "" && c.phrase("see") == "":
		return content(captures{targets: []*corev1.Target{c.place}, negated: c.negated}, &corev1.Comparison{Operator: corev1.Operator_OPERATOR_CONTAINS, Text: s.text.text})
	}
	return check(c, textCheck(*s.text, c.place))
}

var offering = setOf("|listed|offered|included|present|on offer")

var comparing = regexp.MustCompile(` (?:(?:over|exceeding|beyond|between|up to) \pS?\d|(?:start|beginn|end)ing with )`)

var onePlural = regexp.MustCompile(`^[a-z]{2,}[^sui\W]s$`)

var namedDatum = regexp.MustCompile(`^(?:[Tt]he )?(?:[a-z]+ ){1,2}(\S*(?:\d\S*\d|@|\{)\S*)$`)

// uncounted is true for "3 cards waiting", which is about a number of things but
// could not be read as a count. It is not text to look for.
func uncounted(c captures) bool {
	return slices.ContainsFunc(c.subjects, func(s subject) bool {
		return s.text != nil && !s.text.quoted && numberThenWords.MatchString(s.text.text)
	})
}

func thereIs(c captures) instructions {
	if uncounted(c) {
		return nil
	}
	return shown(c)
}

func pageSays(c captures) instructions {
	// "Thanks for your feedback" is all text.
	if !c.values[0].quoted && c.place.GetAnchor() != nil && isWords(c.place.GetAnchor().GetName()) && c.place.GetAnchor().GetKindWord() == "" {
		return nil
	}
	c.subjects = []subject{{text: &c.values[0]}}
	return shown(c)
}

// showsSentence takes words that no other rule could read for the page's own.
func showsSentence(c captures) instructions {
	if c.negated {
		return nil
	}
	k := textCheck(value{text: c.values[0].text, quoted: true}, c.target(0))
	k.GetText().Tentative = true
	return check(c, k)
}

// itSays is about the last thing checked, if that can say something, and otherwise about the page.
func itSays(c captures) instructions {
	if c.topic != nil && c.place == nil {
		c.targets = []*corev1.Target{c.topic}
		return says(c)
	}
	return pageSays(c)
}

func itShows(c captures) instructions {
	if c.topic == nil {
		return shown(c)
	}
	c.targets = []*corev1.Target{c.topic}
	return holds(c)
}

func shownButNot(c captures) instructions {
	if c.negated {
		return nil
	}
	missing := c
	missing.negated, missing.plural, c.subjects = true, false, c.firstSubjects
	return allOf(shown(c), shown(missing))
}

// shownWith reads "the dialog opens with a Name field": the second subjects are in the first.
func shownWith(c captures) instructions {
	if c.negated || len(c.firstSubjects) != 1 || c.firstSubjects[0].none {
		return nil
	}
	outer, inner := c, c
	outer.subjects = c.firstSubjects
	inner.change = false
	switch first := outer.subjects[0]; {
	case first.target != nil && (leaves[first.target.GetKind()] || first.target.GetKind() == corev1.Kind_KIND_BOX):
		inner.targets = []*corev1.Target{inside(first.target, c.place)}
		return allOf(shown(outer), holds(inner))
	case first.target != nil:
		inner.place = inside(first.target, c.place)
	case first.count != nil && first.count.GetMax() == 1:
		inner.place = inside(first.count.GetTarget(), c.place)
	case first.text != nil:
		name := &corev1.Target{Name: first.text.text, Quoted: first.text.quoted, Words: first.text.text}
		inner.place = &corev1.Target{Kind: corev1.Kind_KIND_VICINITY, Relation: corev1.Relation_RELATION_BESIDE, Anchor: inside(name, c.place), Words: "beside " + first.text.text}
	default:
		return nil
	}
	return allOf(shown(outer), shown(inner))
}

// onPage reads "I am on the Billing page", and "I land on the dashboard".
func onPage(c captures) instructions {
	page := proto.CloneOf(c.target(0))
	switch page.GetKind() {
	case corev1.Kind_KIND_TAB:
		return withState("selected")(c)
	case corev1.Kind_KIND_LIST, corev1.Kind_KIND_FORM, corev1.Kind_KIND_UNSPECIFIED, corev1.Kind_KIND_PAGE:
	default:
		return nil
	}
	if page.GetName() == "" || page.GetWithin() != nil || page.GetOrdinal() != 0 || relativePages[page.GetName()] || c.pronoun {
		return nil
	}
	if page.GetKind() != corev1.Kind_KIND_FORM {
		page.Kind = corev1.Kind_KIND_PAGE
	}
	if c.subjects == nil {
		return check(c, isShown(page))
	}
	c.firstSubjects = []subject{{target: page}}
	return shownWith(c)
}

func signedIn(opposite bool) func(captures) instructions {
	return func(c captures) instructions {
		who := &corev1.SignedInCheck{}
		if len(c.values) > 0 {
			who.User = c.values[0].text
		}
		c.negated = c.negated != opposite
		return check(c, &corev1.Check{Kind: &corev1.Check_SignedIn{SignedIn: who}})
	}
}

// mentioned accepts only subjects that cannot be a sentence of some other kind.
func mentioned(c captures) instructions {
	for _, s := range c.subjects {
		if s.text != nil && !s.text.quoted && c.place == nil || s.target != nil && s.target.GetKind() == corev1.Kind_KIND_UNSPECIFIED && !s.none && !s.target.GetQuoted() {
			return nil
		}
	}
	return shown(c)
}

func appears(c captures) instructions {
	denied := slices.ContainsFunc(c.subjects, func(s subject) bool { return s.none || s.count != nil && s.count.Max != nil && s.count.GetMax() == 0 })
	c.change = c.change || !c.negated && !denied
	return shown(c)
}

func movedTo(c captures) instructions {
	c.place = c.target(0)
	return shown(c)
}

func absent(c captures) instructions {
	c.negated = !c.negated
	return shown(c)
}

func vanishes(c captures) instructions {
	c.change = !c.negated
	return absent(c)
}

func emptyPlace(c captures) instructions {
	c.targets = []*corev1.Target{c.place}
	if c.place == nil {
		c.targets = []*corev1.Target{{Kind: corev1.Kind_KIND_LIST, KindWord: "list", Words: "the list"}}
	}
	if c.negated {
		return nil
	}
	return withState("empty")(c)
}

// holds reads "the list has 2 items" and "the field contains 'x'".
func holds(c captures) instructions {
	if verb := c.phrase("show"); uncounted(c) && verb != "" && !strings.HasPrefix(verb, "show") && !strings.HasPrefix(verb, "display") {
		return nil
	}
	c.place = c.target(0)
	// In "shows 'Active' in the Status column", the text is not the name of something.
	if t := c.subjects[0].target; (t.GetQuoted() || t.GetName() != strings.ToLower(t.GetName())) && t.GetKindWord() == "" && t.GetWithin().GetKind() == corev1.Kind_KIND_COLUMN {
		return nil
	}
	// What a field has, or what is said to be "in it", is text in any letter case.
	if t := c.subjects[0].target; len(c.subjects) == 1 && isBare(t) && (leaves[c.place.GetKind()] || c.place.GetKind() == corev1.Kind_KIND_BOX) && !generalNouns[t.GetName()] && t.GetKindWord() == "" {
		c.subjects = []subject{{text: &value{text: t.GetName()}}}
	}
	// A field holds a value, not a placeholder or an error that is near it.
	near := func(s subject) bool { return s.text == nil || s.message }
	if notElements[strings.ToLower(c.place.GetWords())] {
		return nil
	}
	if leaves[c.place.GetKind()] && slices.ContainsFunc(c.subjects, near) {
		if slices.ContainsFunc(c.subjects, func(s subject) bool {
			return !s.message && s.target.GetKind() != corev1.Kind_KIND_MESSAGE && s.gist == nil
		}) {
			return nil
		}
		c.place = &corev1.Target{Kind: corev1.Kind_KIND_VICINITY, Relation: corev1.Relation_RELATION_BESIDE, Anchor: c.place, Words: "beside " + c.place.GetWords()}
		return shown(c)
	}
	found := shown(c)
	for _, instruction := range found {
		if k := instruction.GetCheck(); k.GetText() != nil {
			operator := corev1.Operator_OPERATOR_SAYS
			if verb := c.phrase("show"); !strings.HasPrefix(verb, "show") && !strings.HasPrefix(verb, "display") {
				operator = corev1.Operator_OPERATOR_CONTAINS
			}
			k.Kind = &corev1.Check_Content{Content: &corev1.ContentCheck{
				Target: c.place, Comparison: &corev1.Comparison{Operator: operator, Text: k.GetText().GetText(), Loose: !k.GetText().GetQuoted()},
			}}
		}
	}
	return found
}

// holdsAt reads "the Oslo row shows 40 in the Desks column".
func holdsAt(c captures) instructions {
	if c.place == nil || c.place == c.target(0) {
		return holds(c)
	}
	if notElements[strings.ToLower(c.target(0).GetWords())] {
		return nil
	}
	c.targets = []*corev1.Target{inside(c.place, c.target(0))}
	return holds(c)
}

// backTo reads "the list is back to 5 items".
func backTo(c captures) instructions {
	if len(c.subjects) != 1 || c.subjects[0].count == nil || leaves[c.target(0).GetKind()] || c.target(0).GetKind() == corev1.Kind_KIND_BOX {
		return nil
	}
	return holds(c)
}

func holdsButNot(c captures) instructions {
	if c.negated {
		return nil
	}
	missing := c
	missing.negated, c.subjects = true, c.firstSubjects
	return allOf(holds(c), holds(missing))
}

// holdsWith reads "the table has 1 row, with the comment 'Hi'".
func holdsWith(c captures) instructions {
	if c.negated {
		return nil
	}
	c.subjects = slices.Concat(c.firstSubjects, c.subjects)
	return holds(c)
}
