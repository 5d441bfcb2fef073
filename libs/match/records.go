package match

import (
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Rows, items and cards, whether or not they are marked up as such.

// record returns the row, list item or card that i is in; -1 if none.
func (p *Page) record(i int) int {
	for at := i; at >= 0 && !isNavigation(p.nodes[at]); at = p.parent[at] {
		node := p.nodes[at]
		if hasRole(node, "row", "listitem", "article") && !p.isOnlyArticle(at) {
			return at
		}
		if node.GetBlock() && !hasRole(node, "cell", "gridcell", "rowheader", "columnheader") && !isControl(node) && p.repeats(at) {
			return at
		}
	}
	return -1
}

// isOnlyArticle is true for an article that is the page's content, and not one card of several.
func (p *Page) isOnlyArticle(i int) bool {
	isArticle := func(j int) bool { return hasRole(p.nodes[j], "article") }
	return isArticle(i) && p.nodes[i].GetBox().GetHeight() > p.viewport().GetHeight()/2 && p.nodes[i].GetBox().GetWidth() > p.viewport().GetWidth()/2 &&
		!slices.ContainsFunc(p.children(p.parent[i]), func(j int) bool { return j != i && isArticle(j) })
}

// withoutBranches cuts an item of a tree off where the items under it start.
func (p *Page) withoutBranches(item int) Region {
	r := p.region(item)
	if !hasRole(r.Node, "listitem", "treeitem") {
		return r
	}
	first := func(i int) *corev1.Node {
		if children := p.children(i); len(children) > 0 {
			return p.nodes[children[0]]
		}
		return nil
	}
	for _, list := range p.outermost(r, func(i int) bool { return i > item && hasRole(p.nodes[i], "list", "group") }) {
		if branches := p.children(list); len(branches) > 0 && alike(p.nodes[branches[0]], r.Node) && first(item) != nil && alike(first(branches[0]), first(item)) {
			r.to = list
			break
		}
	}
	return r
}

// repeats is true for an unmarked row: it has several parts, and a sibling of
// the same tag and class that starts with the same part.
func (p *Page) repeats(i int) bool {
	parent := p.parent[i]
	if parent < 0 || p.textLength(p.region(i)) == 0 || hasRole(p.nodes[parent], "row") {
		return false
	}
	previous := i - 1
	for previous > parent && (p.parent[previous] != parent || p.nodes[previous].GetTag() == "") {
		previous--
	}
	next := p.end[i]
	for next < p.end[parent] && p.nodes[next].GetTag() == "" {
		next++
	}
	for _, sibling := range []int{previous, next} {
		if sibling > parent && sibling < p.end[parent] && alike(p.nodes[i], p.nodes[sibling]) && p.textLength(p.region(sibling)) > 0 &&
			p.end[sibling] > sibling+1 && p.nodes[i+1].GetTag() == p.nodes[sibling+1].GetTag() && (p.hasParts(i) || p.hasParts(sibling)) {
			return true
		}
	}
	return false
}

// hasParts is true if, below any wrappers, an element has more than one child.
func (p *Page) hasParts(i int) bool {
	for at := i + 1; at < p.end[i]; at++ {
		if node := p.nodes[at]; p.end[at] < p.end[i] && (node.GetTag() != "" || strings.TrimSpace(node.GetText()) != "") {
			return true
		}
	}
	return false
}

func alike(a, b *corev1.Node) bool {
	first := func(n *corev1.Node) string {
		class, _, _ := strings.Cut(n.GetAttributes()["class"], " ")
		return class
	}
	return a.GetTag() == b.GetTag() && first(a) == first(b)
}

// recordsOf returns the row, item or card around each anchor.
func (s search) recordsOf(anchors []Region, score float64) []candidate {
	var found []candidate
	for _, anchor := range anchors {
		at := s.ancestor(anchor.from, func(n *corev1.Node) bool { return kindFit(n, s.target.GetKind()) > 0 })
		if at >= 0 && s.isOnlyArticle(at) {
			at = -1
		}
		if record := s.record(anchor.from); at < 0 || record > at && s.target.GetKind() != corev1.Kind_KIND_ROW && (kindFit(s.nodes[at], s.target.GetKind()) < right || s.target.GetKindWord() == "" && s.ancestor(anchor.from, isHeading) < 0) {
			at = record
		}
		// A board may be a table, with a column's cards in one cell.
		for card := anchor.from; s.target.GetKindWord() == "card" && at >= 0 && isRow(s.nodes[at]) && card > at; card = s.parent[card] {
			if node := s.nodes[card]; node.GetBlock() && len(node.GetColours()) > 0 && node.GetRole() == "" && node.GetBox().GetHeight() > 40 {
				at = card
			}
		}
		if at < 0 {
			at = s.ancestor(anchor.from, func(n *corev1.Node) bool { return calledAny(n, "row", "item", "card") })
		}
		// A row of a layout may hold a whole page, and a card's own parts may repeat.
		if heading := s.ancestor(anchor.from, isHeading); heading >= 0 && at >= 0 && s.target.GetKind() == corev1.Kind_KIND_CARD && kindFit(s.nodes[at], corev1.Kind_KIND_CARD) == 0 {
			at = -1
		}
		if tab := s.tabAround(anchor.from); tab >= 0 && tab > at && at >= 0 && s.target.GetKindWord() == "" && !hasRole(s.nodes[at], "row", "listitem") {
			at = tab
		}
		if noun := s.target.GetKindWord(); at >= 0 && (noun == "" || noun == "row") && s.withoutBranches(at).holds(anchor.from) {
			found = append(found, candidate{s.withoutBranches(at), score})
		} else if at >= 0 {
			found = append(found, candidate{s.region(at), score})
		} else if heading := s.ancestor(anchor.from, isHeading); heading >= 0 && s.target.GetKind() == corev1.Kind_KIND_CARD {
			found = append(found, candidate{s.under(heading), score})
		}
	}
	return found
}

// tabAround returns the entry that i is in, of a bar of like links; -1 if none. Such an entry does not name the block around the bar.
func (p *Page) tabAround(i int) int {
	tab := p.ancestor(i, isControl)
	for tab >= 0 && p.parent[tab] >= 0 && p.textLength(p.region(p.parent[tab])) == p.textLength(p.region(tab)) {
		tab = p.parent[tab]
	}
	if tab < 0 || p.parent[tab] < 0 || !calledWith(p.nodes[p.parent[tab]], menuWords) && !hasRole(p.nodes[p.parent[tab]], "tablist", "menubar", "menu") {
		return -1
	}
	if !slices.ContainsFunc(p.children(p.parent[tab]), func(j int) bool { return j != tab && alike(p.nodes[j], p.nodes[tab]) }) {
		return -1
	}
	return tab
}

// narrowest is for "the comment by Ann" and "a row with 'A' and 'B'". Where r is only a panel
// taken for such a thing, it returns the record in r that has the text.
func (s search) narrowest(r Region) Region {
	t := s.target
	if t.GetHolding() == nil || t.GetAnchor() != nil {
		return r
	}
	guessed := s.isThing() && s.name().identified(r.Node) == 0 || IsRecordKind(t.GetKind()) && t.GetName() == "" && (t.GetKind() != corev1.Kind_KIND_CARD || s.retried)
	if !guessed || hasRole(r.Node, "row", "listitem", "article") || isControl(r.Node) || s.Position(r, t.GetHolding()[0]) < 0 {
		return r
	}
	held := s.findAnchors(&corev1.Target{Name: t.GetHolding()[0], Quoted: true}, []Region{r}).Matches
	if len(held) == 0 {
		return r
	}
	if inner := s.record(held[0].from); inner > r.from && s.textLength(s.region(inner)) > s.textLength(held[0]) {
		narrow := s.region(inner)
		narrow.item = r.item
		return narrow
	}
	return r
}

// InRecord is true for what is in a row, list item or card that says more than it does.
func (p *Page) InRecord(r Region) bool {
	at := p.record(r.from)
	return at >= 0 && (hasRole(p.nodes[at], "row", "listitem", "article") || p.recordText(r.from) != "")
}
