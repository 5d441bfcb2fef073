package match

import (
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// What is at a position, or in a relation to an anchor.

// lowest returns the last line of text in the scope, if it stands at the foot of it.
func (s search) lowest() []Region {
	if len(s.scopes) != 1 {
		return nil
	}
	for i := s.scopes[0].to - 1; i > s.scopes[0].from; i-- {
		if s.textLength(s.region(i)) == 0 {
			continue
		}
		line := s.ancestor(i, (*corev1.Node).GetBlock)
		if line <= s.scopes[0].from || s.record(i) >= 0 || bottom(s.frame(line))-bottom(s.boxOf(line)) > nextToPixels {
			return nil
		}
		return []Region{s.region(line)}
	}
	return nil
}

// vicinity returns the parts of the page at a position, or in a relation to an anchor.
func (s search) vicinity() Result {
	t := s.target
	var parts []Region
	if t.GetAnchor() == nil {
		for _, scope := range s.scopes {
			for _, i := range s.outermost(scope, func(i int) bool {
				frame, box := s.frame(i), s.boxOf(i)
				_, ok := s.offset(i, t.GetPosition())
				return ok && i > scope.from && area(box) > 0 && (t.GetPosition().GetVertical() == 0 || box.GetHeight() <= 0.35*min(frame.GetHeight(), s.viewport().GetHeight()) || s.nodes[i].GetTag() == "") &&
					(t.GetPosition().GetHorizontal() == 0 || box.GetWidth() <= 0.6*frame.GetWidth())
			}) {
				parts = append(parts, s.region(i))
			}
		}
		return found(t, parts, decorated)
	}
	anchors := s.findAnchors(t.GetAnchor(), s.scopes)
	if len(anchors.Matches) == 0 {
		return anchors
	}
	// What is under a heading is not under a link with the same words.
	if headed := slices.DeleteFunc(slices.Clone(anchors.Matches), func(r Region) bool { return s.ancestor(r.from, isHeading) < 0 }); len(headed) > 0 && t.GetRelation() == corev1.Relation_RELATION_BELOW {
		anchors.Matches = headed
	}
	for _, anchor := range anchors.Matches[:min(len(anchors.Matches), 20)] {
		parts = append(parts, s.beforeNextField(anchor, t.GetRelation(), s.aroundAnchor(anchor))...)
	}
	slices.SortStableFunc(parts, func(a, b Region) int { return a.from - b.from })
	return found(t, parts, min(decorated, anchors.Score))
}

// beforeNextField ends what is "under" a field of one line where the next field starts.
func (p *Page) beforeNextField(anchor Region, relation corev1.Relation, parts []Region) []Region {
	if relation != corev1.Relation_RELATION_BELOW || !isField(anchor.Node) || anchor.GetBox().GetHeight() > nextToPixels || hasRole(anchor.Node, "searchbox") || p.own(anchor.from)["search"] {
		return parts
	}
	if at := slices.IndexFunc(parts, func(r Region) bool { return len(p.outermost(r, p.isShownField)) > 0 }); at >= 0 && p.ancestor(parts[at].from, isForm) == p.ancestor(anchor.from, isForm) {
		return append(parts[:at:at], Region{Node: anchor.Node, from: anchor.to, to: anchor.to})
	}
	return parts
}

func found(target *corev1.Target, matches []Region, score float64) Result {
	if len(matches) == 0 {
		return Result{Missing: target}
	}
	return Result{Matches: matches, Score: score, Exact: score >= related, Weak: score <= partial}
}

// aroundAnchor is around, but what is "just below" a row goes no further than the next one.
func (s search) aroundAnchor(anchor Region) []Region {
	parts, row := s.around(anchor, s.target.GetRelation()), s.record(anchor.from)
	if !s.target.GetAdjacent() || row < 0 || !hasRole(s.nodes[row], "row", "listitem") {
		return parts
	}
	rows := slices.DeleteFunc(s.children(s.parent[row]), func(i int) bool { return !s.shown(i) })
	at := slices.Index(rows, row)
	for _, far := range []int{at - 2, at + 2} {
		if at >= 0 && far >= 0 && far < len(rows) {
			parts = slices.DeleteFunc(parts, func(r Region) bool { return far < at && r.from < s.end[rows[far]] || far > at && r.from >= rows[far] })
		}
	}
	return parts
}

// around returns what is in a relation to the anchor: by the page's structure
// where that says, and otherwise by where things are drawn.
func (p *Page) around(anchor Region, relation corev1.Relation) []Region {
	record, box := p.record(anchor.from), p.boxOf(anchor.from)
	limit := p.Whole()
	if relation == corev1.Relation_RELATION_BELOW && hasRole(anchor.Node, "listitem", "treeitem") {
		if nested := p.outermost(anchor, func(i int) bool { return i > anchor.from && isCollection(p.nodes[i]) && p.shown(i) }); len(nested) > 0 {
			return []Region{p.region(nested[0])}
		}
	}
	if entry, ok := p.flatEntry(anchor.from); ok && relation == corev1.Relation_RELATION_BESIDE {
		return []Region{entry}
	}
	switch heading := p.ancestor(anchor.from, isHeading); {
	case relation == corev1.Relation_RELATION_BELOW && heading >= 0:
		limit = p.under(heading)
	case relation == corev1.Relation_RELATION_BELOW && hasRole(anchor.Node, "columnheader") && len(p.children(p.parent[anchor.from])) > 1:
		return p.column(anchor.from)
	case relation == corev1.Relation_RELATION_BELOW && hasRole(anchor.Node, "columnheader"):
		limit = p.region(max(0, p.ancestor(anchor.from, isTable)))
	case relation == corev1.Relation_RELATION_BELOW:
		// An entry of a tree or menu has what is nested in it, and a title what its panel holds.
		if item := p.ancestor(anchor.from, func(n *corev1.Node) bool { return hasRole(n, "listitem", "treeitem") || hasTag(n, "details") }); item >= 0 {
			if limit = p.region(item); p.isListCaption(item) && p.textLength(limit) == p.textLength(anchor) {
				return p.captioned(item)
			}
		} else if record >= 0 && !hasRole(p.nodes[record], "row") && bottom(p.nodes[record].GetBox()) > bottom(box)+box.GetHeight() {
			limit = p.region(record)
		}
	case relation != corev1.Relation_RELATION_ABOVE && record >= 0 && p.nodes[record].GetBox().GetHeight() <= 3*nextToPixels && record != anchor.from:
		if limit = p.region(record); relation == corev1.Relation_RELATION_BESIDE {
			return []Region{limit}
		}
	// In a grid of tall cards, what is on the same line is the neighbour's.
	case relation == corev1.Relation_RELATION_BESIDE && record >= 0 && record != anchor.from:
		limit = p.region(record)
	}
	var parts []Region
	for _, i := range p.outermost(limit, func(i int) bool {
		other := p.boxOf(i)
		if p.region(i).holds(anchor.from) || anchor.holds(i) && relation != corev1.Relation_RELATION_BESIDE || area(other) == 0 {
			return false
		}
		switch relation {
		case corev1.Relation_RELATION_BELOW:
			return other.GetY() >= bottom(box)-box.GetHeight()/3 && (limit.from > 0 || overlapsAcross(other, box))
		case corev1.Relation_RELATION_ABOVE:
			return bottom(other) <= box.GetY()+box.GetHeight()/3 && overlapsAcross(other, box)
		}
		const line = nextToPixels / 2
		return other.GetY() >= box.GetY()-line && bottom(other) <= bottom(box)+line && placed(other, box, relation, true) &&
			(verticalGap(other, box) == 0 || overlapsAcross(other, box) && !p.inOtherRecord(i, anchor.from))
	}) {
		// What a caption in bold is over ends at the next one like it.
		if relation == corev1.Relation_RELATION_BELOW && anchor.GetBold() && !isControl(anchor.Node) && p.ancestor(anchor.from, isHeading) < 0 && i > anchor.from &&
			slices.ContainsFunc(p.nodes[i:min(p.end[i], i+6)], func(n *corev1.Node) bool {
				return n.GetBold() && alike(n, anchor.Node) && n.GetBox().GetX() == box.GetX()
			}) {
			break
		}
		parts = append(parts, p.region(i))
	}
	return parts
}

// isListCaption is true for an item of plain text among items that are links.
func (p *Page) isListCaption(item int) bool {
	hasLink := func(i int) bool { return slices.ContainsFunc(p.nodes[i:p.end[i]], isControl) }
	return hasRole(p.nodes[item], "listitem") && !hasLink(item) && slices.ContainsFunc(p.children(p.parent[item]), hasLink)
}

// captioned returns the items from a list's caption to its next.
func (p *Page) captioned(caption int) []Region {
	parts := []Region{{Node: p.nodes[caption], from: p.end[caption], to: p.end[caption]}}
	for i := p.end[caption]; i < p.end[p.parent[caption]] && (p.textLength(p.region(i)) == 0 || !p.isListCaption(i)); i = p.end[i] {
		parts = append(parts, p.region(i))
	}
	return parts
}
