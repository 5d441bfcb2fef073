package match

import (
	"slices"
	"sort"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// nextToPixels is how far above or below its anchor a thing outside any row or
// card may be: about three lines of a form.
const nextToPixels = 80

// findAnchors finds what a target is placed by. Besides elements, that may be
// a bare run of text, such as the words after an unlabelled checkbox.
func (p *Page) findAnchors(anchor *corev1.Target, scopes []Region) Result {
	if anchor.GetKind() != corev1.Kind_KIND_UNSPECIFIED || anchor.GetSelector() != nil || anchor.GetWithin() != nil || anchor.GetAnchor() != nil || anchor.GetFocused() || anchor.GetAlternatives() != nil || anchor.GetDuty() != 0 || (search{target: anchor}).isThing() {
		return p.Find(anchor, asAnchor)
	}
	s := search{Page: p, target: anchor, purpose: asAnchor, scopes: scopes}
	found := s.candidates()
	n := newName(anchor.GetName(), anchor.GetQuoted())
	for _, scope := range scopes {
		for i := scope.from; i < scope.to; i++ {
			if parent := p.parent[i]; p.nodes[i].GetTag() == "" && parent >= 0 && p.end[parent]-parent > 2 {
				if score := n.score(strings.TrimSpace(p.nodes[i].GetText()), asRecord); score > 0 {
					found = append(found, candidate{p.region(i), score})
				}
			}
		}
	}
	if result := s.choose(found, anchor.GetOrdinal()); len(result.Matches) > 0 {
		return result
	}
	if result := s.otherwise(s.choose(nil, 0)); len(result.Matches) > 0 || len(n.words) < 2 {
		return result
	}
	// A heading may go on past the words that an author knows it by.
	found = nil
	for _, scope := range scopes {
		for _, i := range p.outermost(scope, func(i int) bool { return isHeading(p.nodes[i]) && p.shown(i) && p.record(i) < 0 }) {
			if p.Compare(p.region(i), corev1.Operator_OPERATOR_STARTS_WITH, n.text) {
				found = append(found, candidate{p.region(i), partial})
			}
		}
	}
	return s.otherwise(s.choose(found, 0))
}

// related finds the target by its relation to the anchors.
func (s search) related(anchors []Region) []candidate {
	kind := s.target.GetKind()
	if s.target.GetName() == "" && IsRecordKind(kind) && s.target.GetRelation() == corev1.Relation_RELATION_BESIDE {
		return s.recordsOf(anchors, exact)
	}
	found := s.candidates()
	// The heading "Builds" is not "a build for main", however near it stands.
	if n := s.name(); s.purpose == ToSee && kind == corev1.Kind_KIND_UNSPECIFIED && n.described {
		found = slices.DeleteFunc(found, func(c candidate) bool { return isHeading(c.Node) && Fold(s.Text(c.Region)) == n.plural })
	}
	if relation := s.target.GetRelation(); relation == corev1.Relation_RELATION_BELOW || relation == corev1.Relation_RELATION_ABOVE {
		return s.stacked(found, anchors)
	}
	// "The checkbox for Eggs" may be the very element that is named Eggs.
	isAnchor := func(c candidate) bool {
		_, is := slices.BinarySearchFunc(anchors, c.from, func(a Region, from int) int { return a.from - from })
		return is
	}
	labelled := func(c candidate) bool { return isAnchor(c) && (c.Checked != nil || isField(c.Node)) }
	if s.target.GetName() == "" && s.target.GetRelation() == corev1.Relation_RELATION_BESIDE && slices.ContainsFunc(found, labelled) {
		return slices.DeleteFunc(found, func(c candidate) bool { return !labelled(c) })
	}
	// The button that says "Save" is not the one next to Save.
	found = slices.DeleteFunc(found, func(c candidate) bool {
		return (isControl(c.Node) || s.purpose == ToSee && s.target.GetName() != "" && !isField(c.Node)) && slices.ContainsFunc(anchors[:min(len(anchors), 20)], func(a Region) bool { return c.holds(a.from) && s.textLength(a) == s.textLength(c.Region) })
	})
	return s.nearest(slices.DeleteFunc(found, isAnchor), anchors, s.target.GetRelation())
}

// stacked keeps the candidates above or below an anchor: those of its section, or else the nearest.
func (s search) stacked(found []candidate, anchors []Region) []candidate {
	var kept []candidate
	for _, anchor := range anchors[:min(len(anchors), 20)] {
		parts := s.aroundAnchor(anchor)
		// "The button under the form" is the one at its foot.
		if s.target.GetRelation() == corev1.Relation_RELATION_BELOW && isForm(anchor.Node) && s.purpose == ToClick {
			parts = append(parts, anchor)
		}
		var there []Region
		for _, c := range found {
			if slices.ContainsFunc(parts, func(r Region) bool { return r.holds(c.from) }) {
				there = append(there, c.Region)
			}
		}
		if s.target.GetOrdinal() == 0 && !s.counting && (s.ancestor(anchor.from, isHeading) < 0 || !s.name().capitalised()) {
			there = least(there, 8, func(r Region) float64 { return verticalGap(r.GetBox(), s.boxOf(anchor.from)) })
		}
		for _, c := range found {
			if slices.ContainsFunc(there, func(r Region) bool { return r.from == c.from }) {
				kept = append(kept, c)
			}
		}
	}
	return kept
}

// nearest returns, for each anchor, the candidates closest to it in the tree.
// It never leaves the anchor's own row or card: if that lacks the control, the
// neighbour's is not taken.
func (p *Page) nearest(found []candidate, anchors []Region, relation corev1.Relation) []candidate {
	slices.SortStableFunc(found, func(a, b candidate) int { return a.from - b.from })
	var all []candidate
	for _, anchor := range anchors {
		record := p.record(anchor.from)
		if entry, ok := p.flatEntry(anchor.from); ok && relation == corev1.Relation_RELATION_BESIDE {
			own := slices.DeleteFunc(slices.Clone(found), func(c candidate) bool { return !entry.holds(c.from) })
			all = append(all, p.closest(own, anchor)...)
			continue
		}
		// What only repeats may be the parts of a toolbar, which a side does lead out of.
		sideways := relation != corev1.Relation_RELATION_BESIDE && record >= 0 && !hasRole(p.nodes[record], "row", "listitem", "article")
		for around := anchor.from; around >= 0; around = p.parent[around] {
			first := sort.Search(len(found), func(i int) bool { return found[i].from >= around })
			var near []candidate
			for _, c := range found[first:] {
				if c.from >= p.end[around] {
					break
				}
				if placed(c.GetBox(), p.boxOf(anchor.from), relation, record >= 0) && (record >= 0 && around >= record || !p.inOtherRecord(c.from, anchor.from)) {
					near = append(near, c)
				}
			}
			if all = append(all, p.closest(near, anchor)...); len(near) > 0 || around == record && !sideways {
				break
			}
		}
	}
	return all
}

// inOtherRecord is true if i is in a row or card that does not hold anchor.
func (p *Page) inOtherRecord(i, anchor int) bool {
	record := p.record(i)
	return record >= 0 && !p.region(record).holds(anchor)
}

func placed(box, anchor *corev1.Box, relation corev1.Relation, sameRecord bool) bool {
	middle, anchorMiddle := box.GetX()+box.GetWidth()/2, anchor.GetX()+anchor.GetWidth()/2
	switch relation {
	case corev1.Relation_RELATION_LEFT_OF:
		return middle < anchorMiddle && verticalGap(box, anchor) == 0
	case corev1.Relation_RELATION_RIGHT_OF:
		return middle > anchorMiddle && verticalGap(box, anchor) == 0
	}
	return sameRecord || verticalGap(box, anchor) <= nextToPixels
}

// closest narrows several candidates by the conventions of forms: a control is
// on its label's line; a tick box comes just before its label, and a field just after.
func (p *Page) closest(near []candidate, anchor Region) []candidate {
	box := p.boxOf(anchor.from)
	textBetween := func(from, to int) bool { return from > to || p.text.starts[from] != p.text.starts[to] }
	for _, keep := range []func(candidate) bool{
		func(c candidate) bool {
			return c.Checked != nil && !textBetween(c.to, anchor.from) && verticalGap(c.GetBox(), box) == 0
		},
		func(c candidate) bool { return isField(c.Node) && !textBetween(anchor.to, c.from) },
		func(c candidate) bool { return verticalGap(c.GetBox(), box) == 0 },
	} {
		if kept := slices.DeleteFunc(slices.Clone(near), func(c candidate) bool { return !keep(c) }); len(kept) > 0 {
			return adjoining(kept, box)
		}
	}
	// Outside a row or card, a control that keeps none of them has another label.
	return slices.DeleteFunc(near, func(c candidate) bool { return (c.Checked != nil || isField(c.Node)) && p.record(anchor.from) < 0 })
}

// adjoining keeps the one that touches the anchor, if the others that fit as well are much further off.
func adjoining(near []candidate, anchor *corev1.Box) []candidate {
	touching := slices.DeleteFunc(slices.Clone(near), func(c candidate) bool { return distance(c.GetBox(), anchor) > 100 })
	if len(touching) == 1 && distance(touching[0].GetBox(), anchor) < 25 && touching[0].score > best(near)-margin {
		return touching
	}
	return near
}
