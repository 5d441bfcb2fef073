package grammar

import (
	"slices"

	"github.com/jinzhu/inflection"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Statements about the items of a list: all of them, the only ones, their order.

// thing is one item of a list, called by the author's noun if there is one.
func thing(noun string, place *corev1.Target) *corev1.Target {
	noun = inflection.Singular(noun)
	found := &corev1.Target{Kind: corev1.Kind_KIND_ITEM, KindWord: "item", Words: "the items"}
	if kind := kinds[noun]; kind != corev1.Kind_KIND_UNSPECIFIED {
		found = &corev1.Target{Kind: kind, KindWord: noun, Words: "the " + inflection.Plural(noun)}
	} else if noun != "" && noun != "one" && noun != "thing" {
		found = &corev1.Target{Name: noun, Words: "the " + inflection.Plural(noun)}
	}
	return inside(found, place)
}

// only counts the list, and looks for each subject among what it counted.
func only(c captures) instructions {
	if c.negated {
		return nil
	}
	// "Only 2 rows" is a count.
	if len(c.subjects) == 1 && c.subjects[0].count != nil {
		c.subjects = []subject{{count: proto.CloneOf(c.subjects[0].count)}}
		c.subjects[0].count.Text = ""
		return shown(c)
	}
	var parts []instructions
	for _, s := range c.subjects {
		name := s.target.GetName()
		if s.text != nil {
			name = s.text.text
		}
		if name == "" || s.none || s.target.GetWithin() != nil || s.target.GetAnchor() != nil {
			return nil
		}
		if s.target.GetKindWord() != "" && c.noun == "" {
			c.noun = s.target.GetKindWord()
		}
		item := proto.CloneOf(thing(c.noun, c.place))
		item.Holding, item.Words = []string{name}, name+" among "+item.GetWords()
		parts = append(parts, check(c, isShown(item)))
	}
	count := countOf(thing(c.noun, c.place), corev1.Operator_OPERATOR_SAME_NUMBER, uint32(len(c.subjects)))
	return allOf(append(parts, check(c, &corev1.Check{Kind: &corev1.Check_Count{Count: count}}))...)
}

func onlyIn(c captures) instructions {
	if c.place = c.target(0); leaves[c.place.GetKind()] {
		return nil
	}
	return only(c)
}

// every applies a statement's rule to each of the things, which is "itself" in the checks.
func every(build func(captures) instructions) func(captures) instructions {
	return func(c captures) instructions {
		things := inside(c.target(0), c.place)
		c.targets, c.place = []*corev1.Target{{Kind: corev1.Kind_KIND_PAGE, KindWord: "each", Words: "it"}}, nil
		checks := checksOf(build(c))
		// "All are not ticked" may mean none, or not all.
		if checks == nil || c.negated || things.GetOrdinal() != 0 {
			return nil
		}
		return check(c, &corev1.Check{Kind: &corev1.Check_Every{Every: &corev1.EveryCheck{Target: things, Checks: checks}}})
	}
}

// noneHas reads "no row contains 'Closed'" as: each of the rows lacks it.
func noneHas(build func(captures) instructions) func(captures) instructions {
	return func(c captures) instructions {
		things, mayBeNone := c.target(0), c.said[0].phrase == "no"
		// The absence of something that is only described would prove nothing.
		if len(c.subjects) > 1 || len(c.subjects) == 1 && (isWords(c.subjects[0].target.GetName()) || isDescribed(c.subjects[0].target)) || mayBeNone && !records[things.GetKind()] {
			return nil
		}
		lacks := every(func(each captures) instructions {
			each.negated = true
			return build(each)
		})(c)
		if !mayBeNone {
			return lacks
		}
		return anyOf(check(c, &corev1.Check{Kind: &corev1.Check_Count{Count: countOf(things, corev1.Operator_OPERATOR_SAME_NUMBER, 0)}}), lacks)
	}
}

func isDescribed(t *corev1.Target) bool {
	return t != nil && !t.GetQuoted() && t.GetKindWord() == "" && t.GetSelector() == nil
}

func ordered(c captures) instructions {
	order := &corev1.OrderCheck{Within: c.place}
	for _, v := range c.values {
		order.Texts = append(order.Texts, v.text)
	}
	if c.negated || c.adjoining || slices.Contains(order.GetTexts(), "") {
		return nil
	}
	if list := c.target(0); list != nil && !notElements[list.GetWords()] {
		order.Within = list
	}
	return check(c, &corev1.Check{Kind: &corev1.Check_Order{Order: order}})
}

// enumerated reads "three schemas: Book, Loan and Branch".
func enumerated(c captures) instructions {
	if len(c.firstSubjects) != 1 || c.firstSubjects[0].count == nil || c.negated {
		return nil
	}
	c.subjects = slices.Concat(c.firstSubjects, c.subjects)
	return shown(c)
}

// listOfThem reads "a table of 4 departments".
func listOfThem(c captures) instructions {
	if len(c.subjects) != 1 || c.subjects[0].count == nil {
		return nil
	}
	noun := c.said[1].phrase
	c.place = &corev1.Target{Kind: kinds[noun], KindWord: noun, Words: "the " + noun}
	return shown(c)
}

// occurs counts the elements that say a text.
func occurs(c captures) instructions {
	if c.negated || c.values[0].text == "" {
		return nil
	}
	text := &corev1.Target{Name: c.values[0].text, Quoted: true, Kind: corev1.Kind_KIND_TEXT, KindWord: "text", Words: "'" + c.values[0].text + "'"}
	return check(c, &corev1.Check{Kind: &corev1.Check_Count{Count: countOf(inside(text, c.place), corev1.Operator_OPERATOR_SAME_NUMBER, uint32(c.number))}})
}

func rowCount(c captures) instructions {
	c.targets = []*corev1.Target{thing("row", nil)}
	return numberOf(c)
}

func columnsInclude(c captures) instructions {
	if c.negated {
		return nil
	}
	var found instructions
	for _, v := range c.values {
		found = append(found, check(c, isShown(inside(&corev1.Target{Name: v.text, Quoted: v.quoted, Kind: corev1.Kind_KIND_COLUMN, KindWord: "column", Words: "the " + v.text + " column"}, c.target(0))))...)
	}
	return found
}

// columnsAre wants those columns and no other that has a name.
func columnsAre(c captures) instructions {
	columns := &corev1.Target{Kind: corev1.Kind_KIND_COLUMN, KindWord: "column", Words: "the columns"}
	return allOf(columnsInclude(c), check(c, &corev1.Check{Kind: &corev1.Check_Count{Count: countOf(columns, corev1.Operator_OPERATOR_SAME_NUMBER, uint32(len(c.values)))}}))
}

func reversed(c captures) instructions {
	c.values = []value{c.values[1], c.values[0]}
	return ordered(c)
}

// ranked reads "'Oslo' is the first row".
func ranked(c captures) instructions { return rankedAt(c, ordinals[c.phrase("ordinal")]) }

func rankedAtEdge(c captures) instructions {
	if c.place = c.target(0); c.place.GetKind() != corev1.Kind_KIND_LIST && c.place.GetKind() != corev1.Kind_KIND_TABLE && c.place.GetKind() != corev1.Kind_KIND_COLUMN {
		return nil
	}
	if edges[c.phrase("edge")] == corev1.Direction_DIRECTION_UP {
		return rankedAt(c, 1)
	}
	return rankedAt(c, -1)
}

// countedWithEnd reads "4 rows are listed, with Oslo at the top".
func countedWithEnd(c captures) instructions {
	if len(c.subjects) != 1 || c.subjects[0].count == nil {
		return nil
	}
	end := proto.CloneOf(inside(c.subjects[0].count.GetTarget(), c.place))
	if end.Ordinal, end.Words = 1, "that one of the "+end.GetWords(); c.lastPhrase() == "at the bottom" || c.lastPhrase() == "last" {
		end.Ordinal = -1
	}
	c.targets = []*corev1.Target{end}
	return allOf(shown(c), compareContent(c))
}

func rankedAt(c captures, ordinal int32) instructions {
	item := proto.CloneOf(thing(c.noun, c.place))
	item.Ordinal, item.Words = ordinal, "that one of "+item.GetWords()
	c.targets = []*corev1.Target{item}
	return compareContent(c)
}

func sorted(c captures) instructions {
	list := c.target(0)
	if by := c.target(1); by != nil {
		column := &corev1.Target{Name: by.GetName(), Quoted: by.GetQuoted(), Kind: corev1.Kind_KIND_COLUMN, KindWord: "column", Words: "the " + by.GetName() + " column"}
		if by.GetWithin() != nil || by.GetAnchor() != nil || by.GetName() == "" {
			return nil
		}
		if list.GetKind() == corev1.Kind_KIND_TABLE {
			column = inside(column, list)
		} else if list.GetWithin() != nil {
			column = inside(column, list.GetWithin())
		}
		list = column
	}
	return check(c, &corev1.Check{Kind: &corev1.Check_Sorted{Sorted: &corev1.SortedCheck{Target: list, Direction: sortings[c.phrase("sorting")]}}})
}
