package grammar

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jinzhu/inflection"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Statements that compare a text or a number with what the author gives.

// comparison uses the pattern's operator; with none, the two must be equal.
func comparison(c captures) *corev1.Comparison {
	operator, named := operators[c.phrase("operator")]
	if !named {
		operator = corev1.Operator_OPERATOR_EQUALS
	}
	return &corev1.Comparison{Operator: operator, Text: c.values[0].text, Loose: !c.values[0].quoted || c.values[0].text == "${"+variableIn(c.values[0].text)+"}"}
}

func variableIn(text string) string { return strings.Trim(text, "${}") }

func withOperator(c captures, phrase string) captures {
	c.said = append([]said{{"operator", phrase}}, c.said...)
	return c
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

func urlContains(c captures) instructions { return compareURL(withOperator(c, "contains")) }

func atHome(c captures) instructions {
	c.values = []value{{text: "/"}}
	return compareURL(c)
}

func urlChanged(changed bool) func(captures) instructions {
	return func(c captures) instructions {
		c.values, c.negated = []value{{text: earlier}}, c.negated != changed
		return compareURL(c)
	}
}

// pattern returns nil for a regular expression that is broken, or that matches anything.
func pattern(v value) *corev1.Comparison {
	text := v.text
	if !v.quoted || len(text) > 2 && text[0] == '/' && text[len(text)-1] == '/' && strings.ContainsAny(text, `\^$*+[`) {
		text = text[1 : len(text)-1]
	}
	if compiled, err := regexp.Compile(text); err != nil || compiled.MatchString("") && compiled.MatchString("a 1") {
		return nil
	}
	return &corev1.Comparison{Operator: corev1.Operator_OPERATOR_MATCHES, Text: text}
}

func urlMatches(c captures) instructions {
	if want := pattern(c.values[0]); want != nil {
		return check(c, &corev1.Check{Kind: &corev1.Check_Url{Url: want}})
	}
	return nil
}

func matches(c captures) instructions {
	if want := pattern(c.values[0]); want != nil {
		return content(c, want)
	}
	return nil
}

// compareTitle takes a bare "the title" to mean the tab's or the main heading, whichever has the text.
func compareTitle(c captures) instructions {
	if vacuous(c) {
		return nil
	}
	tab := check(c, &corev1.Check{Kind: &corev1.Check_Title{Title: comparison(c)}})
	if c.phrase("title") != "title" || c.negated || c.values[0].text == "" {
		return tab
	}
	c.targets = []*corev1.Target{mainHeading}
	return anyOf(tab, compareContent(c))
}

var mainHeading = &corev1.Target{Name: "main", Kind: corev1.Kind_KIND_HEADING, KindWord: "heading", Words: "the main heading"}

func titleContains(c captures) instructions { return compareTitle(withOperator(c, "contains")) }

func titled(c captures) instructions {
	c.said = []said{{"title", "title"}}
	return compareTitle(c)
}

func content(c captures, want *corev1.Comparison) instructions {
	if notElements[strings.ToLower(c.target(0).GetWords())] {
		return nil
	}
	target := c.target(0)
	// A button that has changed its words is still the one with the focus.
	renamed := c.clicked != nil && target.GetKind() == corev1.Kind_KIND_BUTTON && target.GetName() != "" && strings.EqualFold(target.GetName(), c.clicked.GetName())
	if (target == c.clicked || renamed && target.GetAnchor() == nil && target.GetWithin() == nil) && !c.pronoun && !c.negated {
		target = proto.CloneOf(target)
		target.Alternatives = append(target.Alternatives, &corev1.Target{Focused: true})
	}
	return check(c, &corev1.Check{Kind: &corev1.Check_Content{Content: &corev1.ContentCheck{Target: target, Comparison: want}}})
}

func compareContent(c captures) instructions {
	// "Does not contain errors" is not about the word "errors".
	v := c.values[0]
	if first, _, _ := strings.Cut(v.text, " "); vacuous(c) || !v.quoted && (generalNouns[first] || c.negated && isWords(v.text) && c.phrase("operator") == "") {
		return nil
	}
	return content(c, comparison(c))
}

// isWords is true for lower-case words, which may describe what is on the page rather than quote it.
func isWords(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLower(first) && !strings.ContainsAny(text, "0123456789@{/_=")
}

// compareOrReport takes lower-case words after "says" and "mentions" for reported speech.
func compareOrReport(c captures) instructions {
	verb, v := c.phrase("operator"), c.values[0]
	kind := c.target(0).GetKind()
	if !v.quoted && (isWords(v.text) && !strings.Contains(v.text, ",") || verb == "asks") && !leaves[kind] && kind != corev1.Kind_KIND_BOX {
		if classes["mention"][verb] {
			c.said = add(c.said, said{"mention", verb})
		}
		if classes["mention"][verb] || classes["say"][verb] && (strings.Contains(v.text, " ") || speaks[kind]) {
			return reports(c)
		}
	}
	return compareContent(c)
}

func says(c captures) instructions { return compareContent(withOperator(c, "says")) }

// shownAs reads "Bob is listed as an Admin" and "the Budget is shown as 61000".
func shownAs(c captures) instructions {
	t := c.target(0)
	if t.GetKindWord() != "" || isWords(t.GetName()) || t.GetWithin() != nil || t.GetAnchor() != nil || determiners[strings.ToLower(strings.Fields(t.GetWords())[0])] {
		return nil
	}
	row := &corev1.Target{Name: t.GetName(), Quoted: t.GetQuoted(), Kind: corev1.Kind_KIND_CARD, Words: t.GetWords()}
	// "Status is shown as Active" is about a label.
	if c.said[0].phrase != "listed" && c.lastPhrase() == "as" && (properties[strings.ToLower(t.GetName())] || figure.MatchString(c.values[0].text)) {
		return nil
	}
	c.targets = []*corev1.Target{row}
	return compareContent(c)
}

// isTitled takes a part of the page to be known by its title, and anything else to say it.
func isTitled(c captures) instructions {
	named := proto.CloneOf(c.target(0))
	if kind := named.GetKind(); named.GetName() != "" || named.GetOrdinal() != 0 || kind != corev1.Kind_KIND_DIALOG && kind != corev1.Kind_KIND_SECTION && kind != corev1.Kind_KIND_FORM {
		return compareContent(c)
	}
	named.Name, named.Quoted, named.Words = c.values[0].text, true, named.GetWords()+" titled "+c.values[0].text
	return check(c, isShown(named))
}

// inStock reads "the Oak chair is sold out", which its card must say.
func inStock(c captures) instructions {
	c.values = []value{{text: c.lastPhrase(), quoted: true}}
	return marked(c)
}

// marked reads "'Lamp' is tagged 'new'", which is about its row or card.
func marked(c captures) instructions {
	if t := proto.CloneOf(c.target(0)); t.GetKindWord() == "" && (t.GetQuoted() || !isWords(t.GetName())) {
		t.Kind = corev1.Kind_KIND_CARD
		c.targets = []*corev1.Target{t}
	}
	return says(c)
}

func reports(c captures) instructions {
	source := c.target(0)
	if notElements[strings.ToLower(source.GetWords())] || leaves[source.GetKind()] || judgements[c.values[0].text] {
		return nil
	}
	return check(c, &corev1.Check{Kind: &corev1.Check_Gist{Gist: &corev1.GistCheck{Text: c.values[0].text, Source: source, Topic: c.phrase("mention") != ""}}})
}

func compareAttribute(c captures) instructions {
	found := compareContent(c)
	if found != nil {
		attribute, named := attributes[c.phrase("attribute")]
		if !named {
			attribute = "href"
		}
		found[0].GetCheck().GetContent().Attribute = attribute
	}
	return found
}

// property is what a row or card says under a name: the status of an order.
func property(name, owner *corev1.Target) *corev1.Target {
	found := proto.CloneOf(name)
	if found.Words += " of " + owner.GetWords(); owner.GetKindWord() == "" || owner.GetKind() == corev1.Kind_KIND_UNSPECIFIED {
		found.Relation, found.Anchor = corev1.Relation_RELATION_BESIDE, owner
	} else {
		found.Within = owner
	}
	return found
}

// hasProperty reads "Order 12 has the status Paid".
func hasProperty(c captures) instructions {
	if notElements[strings.ToLower(c.target(0).GetWords())] || generalNouns[c.noun] || kindPhrases[c.noun] || judgements[c.noun] || c.noun == "" || strings.ContainsAny(c.noun, "0123456789") {
		return nil
	}
	// A message has no parts; it says "Total: 105".
	if c.target(0).GetKind() == corev1.Kind_KIND_MESSAGE && !c.values[0].quoted {
		c.values = []value{{text: c.noun + " " + c.values[0].text}}
		return reports(c)
	}
	c.targets = []*corev1.Target{property(&corev1.Target{Name: c.noun, Words: "the " + c.noun}, c.target(0))}
	return compareContent(c)
}

// showsAs reads "the Oslo row shows 40 under Desks".
func showsAs(c captures) instructions {
	if name := c.target(1); name.GetWithin() != nil || name.GetAnchor() != nil || !records[c.target(0).GetKind()] && c.target(0).GetKind() != corev1.Kind_KIND_TABLE && c.target(0).GetKind() != corev1.Kind_KIND_SECTION ||
		!c.values[0].quoted && numberThenWords.MatchString(c.values[0].text) {
		return nil
	}
	inColumn := propertyIs(c, c.target(1))
	// "The table lists 0.93 for March" may name a row, not a column.
	if key := c.target(1); c.target(0).GetKind() == corev1.Kind_KIND_TABLE && c.lastPhrase() == "for" && key.GetKindWord() == "" && !c.negated {
		c.targets = []*corev1.Target{inside(rowFor(key), c.target(0))}
		return anyOf(compareContent(c), inColumn)
	}
	return inColumn
}

func rowFor(key *corev1.Target) *corev1.Target {
	return &corev1.Target{Kind: corev1.Kind_KIND_ROW, KindWord: "row", Relation: corev1.Relation_RELATION_BESIDE, Anchor: key, Words: "the row for " + key.GetWords()}
}

// amountFor reads "Chalet is listed at 800.00", which its row must say.
func amountFor(c captures) instructions {
	if t := c.target(0); t.GetKindWord() == "" && (t.GetQuoted() || !isWords(t.GetName())) {
		c.targets = []*corev1.Target{rowFor(t)}
	}
	return says(c)
}

// isTheOne reads "the first result is the Oslo one".
func isTheOne(c captures) instructions {
	if c.target(0).GetOrdinal() == 0 {
		return nil
	}
	return compareContent(c)
}

func propertyIs(c captures, name *corev1.Target) instructions {
	if name.GetWithin() != nil || name.GetAnchor() != nil || name.GetName() == "" || records[kinds[inflection.Singular(name.GetName())]] {
		return nil
	}
	c.targets = []*corev1.Target{property(name, c.target(0))}
	return compareContent(c)
}

func comparePlaced(c captures) instructions {
	c.targets = []*corev1.Target{inside(c.target(0), c.place)}
	return compareContent(c)
}

// hasStatus reads "lemon cake has status draft".
func hasStatus(c captures) instructions {
	name := c.lastPhrase()
	c.targets, c.values = []*corev1.Target{{Name: c.values[0].text, Quoted: c.values[0].quoted, Words: c.values[0].text}}, c.values[1:]
	return propertyIs(c, &corev1.Target{Name: name, Words: "the " + name})
}

func amount(v value) string {
	if n, ok := numbers[strings.ToLower(v.text)]; ok {
		return strconv.Itoa(int(n))
	}
	return v.text
}

func numeric(c captures) *corev1.Comparison {
	if c.difference != nil {
		return proto.CloneOf(c.difference)
	}
	return &corev1.Comparison{Operator: orSame(comparisons[c.phrase("compared")]), Text: amount(c.values[0])}
}

func compareNumber(c captures) instructions { return content(c, numeric(c)) }

// propertyCompared reads "the Oslo row has a total over 100".
func propertyCompared(c captures) instructions {
	c.targets = []*corev1.Target{property(&corev1.Target{Name: c.noun, Words: "the " + c.noun}, c.target(0))}
	return compareNumber(c)
}

// columnCompared reads "every row has a total over 100" and "no order has a total over 100".
func columnCompared(c captures) instructions {
	rows, none := c.target(0), c.said[0].phrase == "no"
	if rows.GetName() != "" && rows.GetKindWord() != "" || rows.GetAnchor() != nil || rows.GetHolding() != nil || rows.GetState() != 0 || strings.Contains(rows.GetName(), " ") {
		return nil // Only some of the rows are meant.
	}
	c.targets = []*corev1.Target{inside(&corev1.Target{Name: c.noun, Kind: corev1.Kind_KIND_COLUMN, KindWord: "column", Words: "the " + c.noun + " column"}, rows.GetWithin())}
	return every(func(cell captures) instructions {
		cell.negated = none
		return compareNumber(cell)
	})(c)
}

func between(c captures) instructions {
	if c.negated {
		return nil
	}
	return allOf(
		content(c, &corev1.Comparison{Operator: corev1.Operator_OPERATOR_AT_LEAST, Text: amount(c.values[0])}),
		content(c, &corev1.Comparison{Operator: corev1.Operator_OPERATOR_AT_MOST, Text: amount(c.values[1])}))
}

func numberOf(c captures) instructions {
	return check(c, &corev1.Check{Kind: &corev1.Check_Count{Count: &corev1.CountCheck{Target: inside(c.target(0), c.place), Comparison: numeric(c)}}})
}

func hasShape(c captures) instructions {
	return check(c, &corev1.Check{Kind: &corev1.Check_Pattern{Pattern: &corev1.PatternCheck{Shape: shapes[c.phrase("shape")], Within: c.target(0)}}})
}
