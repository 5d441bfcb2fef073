package grammar

import (
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// statements are the checks, without any "verify that" before them. They are
// tried in order.
var statements = slices.Concat(browserStatements, pageStatements)

var pageStatements = []rule{
	on("the? @url <aux>? @operator <tail>", compareURL),
	on("the? @url <be> exactly? <url>", compareURL),
	on("the? @url <be> exactly? <quoted>", compareURL),
	on("i|we|the_user|user|the_browser|the_page? <be> on|at|redirected_to|taken_to|sent_to the? <url> page?", compareURL),
	on("i|we|the_user|user|the_browser <be> on|at|back_on|redirected_to|taken_to the? @home", func(c captures) instructions {
		c.values = []value{{text: "/"}}
		return compareURL(c)
	}),
	on("i|we|the_user|user|the_browser|the_page|it? <aux>? redirect_to|redirects_to|land_on|lands_on <url>", compareURL),
	on("the? @title <aux>? @operator <tail>", compareTitle),
	on("the? @title <be> exactly? <literal>", compareTitle),
	on("the? @title <be> empty|blank", func(c captures) instructions {
		c.values = []value{{}}
		return compareTitle(c)
	}),

	on("i|we|you|the_user|user? <aux>? @see <subjects> <place>?", shown),
	on("i|we|you|the_user|user? <aux>? @see <subjects> but_not|,_but_not|and_not <literal>", shownButNot),
	on("there <be> <subjects> @shown? <place>?", thereIs),
	on("@page <aux>? @show <subjects>", shown),
	on("@page <aux>? say|says|read|reads|mention|mentions <literal>", pageSays),

	on("<literal> <aux>? comes_before|come_before|appears_before|appear_before|is_listed_before|is_shown_before|is_before <literal> <place>?", ordered),
	on("<target> <aux>? @show <literal> followed_by|before|and_then <literal>", ordered),
	on("@page <aux>? @show <literal> followed_by|before|and_then <literal>", ordered),

	on("<subjects> <be> @shown <place>?", shown),
	on("<subjects> <be> <place>", shown),
	on("<subjects> <aux>? exist|exists <place>?", shown),
	on("<subjects> <aux>? @appear <place>?", appears),
	on("<subjects> <be> @hidden <place>?", absent),
	on("<subjects> <be> nowhere <place>?", absent),
	on("<subjects> <be> @gone <place>?", vanishes),
	on("<subjects> <aux>? @vanish <place>?", vanishes),

	on("<target> <be> @state", inState),
	on("<target> <be> @shown and @state", shownInState),
	on("<target> <be> @state and @shown", shownInState),
	on("<target> <aux>? have|has the? focus", hasFocus),
	on("<target> <aux>? close|closes", closes),
	on("<literal> <be> selected|chosen in|as|for <target>", compareContent),
	on("<target> <aux>? have|has @value <tail>", compareContent),
	on("<target> <aux>? have|has <literal> selected", compareContent),
	on("@of? <target> <be> exactly|set_to|equal_to? <literal>", compareContent),
	on("<target> <aux>? @show <subjects>", holds),
	on("@of? <target> <aux>? @operator <tail>", compareContent),
}

// mentions may follow "verify" or "wait for" with no verb: Verify 'Saved'.
var mentions = []rule{on("<subjects> <place>?", mentioned)}

func check(c captures, k *corev1.Check) instructions {
	k.Negated, k.Change = c.negated, c.change
	return instructions{{Kind: &corev1.Instruction_Check{Check: k}}}
}

// comparison uses the pattern's operator; with none, the two must be equal.
func comparison(c captures) *corev1.Comparison {
	operator, named := operators[c.phrase("operator")]
	if !named {
		operator = corev1.Operator_OPERATOR_EQUALS
	}
	return &corev1.Comparison{Operator: operator, Text: c.values[0].text}
}

// vacuous is true for a comparison that everything satisfies.
func vacuous(c captures) bool {
	return strings.TrimSpace(c.values[0].text) == "" && comparison(c).GetOperator() != corev1.Operator_OPERATOR_EQUALS
}

func compareURL(c captures) instructions {
	if vacuous(c) {
		return nil
	}
	return check(c, &corev1.Check{Kind: &corev1.Check_Url{Url: comparison(c)}})
}

func compareTitle(c captures) instructions {
	if vacuous(c) {
		return nil
	}
	return check(c, &corev1.Check{Kind: &corev1.Check_Title{Title: comparison(c)}})
}

func compareContent(c captures) instructions {
	// "Does not contain errors" is not about the word "errors".
	v := c.values[0]
	if c.pronoun && strings.HasPrefix(c.phrase("operator"), "say") {
		return nil // "It says" may be about the page, or about the last element.
	}
	if first, _, _ := strings.Cut(v.text, " "); vacuous(c) || !v.quoted && (generalNouns[first] || c.negated && v.text == strings.ToLower(v.text)) {
		return nil
	}
	return check(c, &corev1.Check{Kind: &corev1.Check_Content{Content: &corev1.ContentCheck{Target: c.target(0), Comparison: comparison(c)}}})
}

func textCheck(v value, place *corev1.Target) *corev1.Check {
	return &corev1.Check{Kind: &corev1.Check_Text{Text: &corev1.TextCheck{Text: v.text, Quoted: v.quoted, Within: place}}}
}

// shown makes a check for each subject.
func shown(c captures) instructions {
	var found instructions
	for _, s := range c.subjects {
		each := c
		if s.none || s.count != nil {
			if c.negated {
				return nil // A double negative, or "not 3 rows".
			}
			each.negated = s.none
		}
		switch {
		case s.count != nil:
			count := &corev1.CountCheck{Target: inside(s.count.GetTarget(), c.place), Min: s.count.GetMin(), Max: s.count.Max}
			found = append(found, check(each, &corev1.Check{Kind: &corev1.Check_Count{Count: count}})...)
		case s.target != nil:
			found = append(found, check(each, &corev1.Check{Kind: &corev1.Check_Visible{Visible: inside(s.target, c.place)}})...)
		// "Products are shown" is about products, not about that word.
		case !s.text.quoted && c.plural && len(c.subjects) == 1, strings.TrimSpace(s.text.text) == "":
			return nil
		default:
			found = append(found, check(each, textCheck(*s.text, c.place))...)
		}
	}
	return found
}

// uncounted is true for "3 cards open", which is about a number of things but
// could not be read as a count. It is not text to look for.
func uncounted(c captures) bool {
	return slices.ContainsFunc(c.subjects, func(s subject) bool {
		return s.text != nil && !s.text.quoted && numberThenWords.MatchString(s.text.text)
	})
}

var numberThenWords = regexp.MustCompile(`^\d+ \pL`)

func thereIs(c captures) instructions {
	if uncounted(c) {
		return nil
	}
	return shown(c)
}

func pageSays(c captures) instructions {
	c.subjects = []subject{{text: &c.values[0]}}
	return shown(c)
}

func shownButNot(c captures) instructions {
	present := shown(c)
	if c.negated || present == nil {
		return nil
	}
	c.negated = true
	if missing := pageSays(c); missing != nil {
		return append(present, missing...)
	}
	return nil
}

// mentioned accepts only subjects that cannot be a sentence of some other kind.
func mentioned(c captures) instructions {
	for _, s := range c.subjects {
		if s.text != nil && !s.text.quoted || s.target != nil && s.target.GetKind() == corev1.Kind_KIND_UNSPECIFIED {
			return nil
		}
	}
	return shown(c)
}

func appears(c captures) instructions {
	c.change = c.change || !c.negated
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

// holds reads "the list has 2 items" and "the field contains 'x'".
func holds(c captures) instructions {
	if verb := c.phrase("show"); uncounted(c) && !strings.HasPrefix(verb, "show") && !strings.HasPrefix(verb, "display") {
		return nil
	}
	c.place = c.target(0)
	// A field holds a value, not a placeholder or an error that is near it.
	beside := func(s subject) bool { return s.text == nil || s.message }
	if notElements[strings.ToLower(c.place.GetWords())] || leaves[c.place.GetKind()] && slices.ContainsFunc(c.subjects, beside) {
		return nil
	}
	found := shown(c)
	for _, instruction := range found {
		if k := instruction.GetCheck(); k.GetText() != nil {
			operator := corev1.Operator_OPERATOR_SAYS
			if operators[c.phrase("show")] == corev1.Operator_OPERATOR_CONTAINS {
				operator = corev1.Operator_OPERATOR_CONTAINS
			}
			k.Kind = &corev1.Check_Content{Content: &corev1.ContentCheck{
				Target: c.place, Comparison: &corev1.Comparison{Operator: operator, Text: k.GetText().GetText()},
			}}
		}
	}
	return found
}

func ordered(c captures) instructions {
	if c.negated || c.values[0].text == "" || c.values[1].text == "" {
		return nil
	}
	order := &corev1.OrderCheck{Texts: []string{c.values[0].text, c.values[1].text}, Within: c.place}
	if c.target(0) != nil {
		order.Within = c.target(0)
	}
	return check(c, &corev1.Check{Kind: &corev1.Check_Order{Order: order}})
}

func inState(c captures) instructions {
	word := states[c.phrase("state")]
	c.negated = c.negated != word.opposite
	// A dialog is open by being there.
	if word.state == corev1.State_STATE_EXPANDED && c.target(0).GetKind() == corev1.Kind_KIND_DIALOG {
		return check(c, &corev1.Check{Kind: &corev1.Check_Visible{Visible: c.target(0)}})
	}
	return check(c, &corev1.Check{Kind: &corev1.Check_State{State: &corev1.StateCheck{Target: c.target(0), State: word.state}}})
}

// shownInState needs one check only, since a state is read from what is shown.
func shownInState(c captures) instructions {
	if c.negated {
		return nil
	}
	return inState(c)
}

func hasFocus(c captures) instructions {
	c.said = add(c.said, said{"state", "focused"})
	return inState(c)
}

func closes(c captures) instructions {
	c.said = add(c.said, said{"state", "closed"})
	return inState(c)
}
