package grammar

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// What the rules build that are clicks by another name: opening, switching and sorting.

// open follows the link to a page.
func open(c captures) instructions {
	if strings.HasSuffix(c.page.text, "'s home") && c.place == nil {
		return move(corev1.Move_MOVE_HOME)(c)
	}
	link := &corev1.Target{Name: c.page.text, Quoted: c.page.quoted, Kind: corev1.Kind_KIND_LINK, KindWord: "page", Words: "a link to the " + c.page.text + " page"}
	return instructions{clickOn(inside(link, c.place))}
}

// reach opens a page unless it is open already.
func reach(c captures) instructions {
	there := isShown(&corev1.Target{Name: c.page.text, Kind: corev1.Kind_KIND_PAGE, KindWord: "page", Words: "the " + c.page.text + " page"})
	return branch([]*corev1.Check{there}, open(c), nil, true)
}

// sortBy clicks a column's header. With no such column, it looks in a Sort dropdown.
func sortBy(c captures) instructions {
	by := c.targets[len(c.targets)-1]
	if by.GetWithin() != nil || by.GetAnchor() != nil || by.GetName() == "" {
		return nil
	}
	column := &corev1.Target{Name: by.GetName(), Quoted: by.GetQuoted(), Kind: corev1.Kind_KIND_COLUMN, KindWord: "column", Words: by.GetWords()}
	c.values, c.targets = []value{{text: by.GetName(), quoted: by.GetQuoted()}}, []*corev1.Target{{Name: "sort", Kind: corev1.Kind_KIND_DROPDOWN, Words: "a column of that name, or a sort dropdown"}}
	return branch([]*corev1.Check{isShown(column)}, instructions{clickOn(column)}, choose(c), false)
}

// sortInOrder clicks a column's header, and again if that sorted it the other way.
func sortInOrder(c captures) instructions {
	by := c.targets[len(c.targets)-1]
	if by.GetWithin() != nil || by.GetAnchor() != nil || by.GetName() == "" {
		return nil
	}
	// "Price: low to high" is how a dropdown puts it.
	if strings.HasSuffix(by.GetName(), ":") {
		c.targets = []*corev1.Target{{Name: by.GetName() + " " + c.phrase("sorting"), Quoted: true, Words: by.GetWords() + " " + c.phrase("sorting")}}
		return sortBy(c)
	}
	column := &corev1.Target{Name: by.GetName(), Quoted: by.GetQuoted(), Kind: corev1.Kind_KIND_COLUMN, KindWord: "column", Words: "the " + by.GetName() + " column"}
	c.targets = []*corev1.Target{column}
	return slices.Concat(instructions{clickOn(column)}, branch(checksOf(sorted(c)), instructions{clickOn(column)}, nil, true), sorted(c))
}

// follow reads "go back to the list", where the list is what a link leads to.
func follow(c captures) instructions {
	if t := c.target(0); t.GetKind() == corev1.Kind_KIND_LIST || t.GetKind() == corev1.Kind_KIND_TABLE || t.GetKind() == corev1.Kind_KIND_FORM {
		link := proto.CloneOf(t)
		link.Kind, link.KindWord, link.Name, link.Words = corev1.Kind_KIND_LINK, "page", cmp.Or(t.GetName(), t.GetKindWord()), "a link to "+t.GetWords()
		return instructions{clickOn(link)}
	}
	return click(&corev1.Click{})(c)
}

// switchView reads "switch to the table view", where no table is to be clicked.
func switchView(c captures) instructions {
	short := proto.CloneOf(c.target(0))
	if short.GetName() == "" {
		short.Name, short.Kind, short.KindWord = short.GetKindWord(), corev1.Kind_KIND_UNSPECIFIED, ""
	}
	whole := proto.CloneOf(short)
	noun := " " + c.lastPhrase()
	whole.Name, whole.Words, whole.Alternatives = short.GetName()+noun, short.GetWords()+noun, []*corev1.Target{short}
	return instructions{clickOn(whole)}
}
