package match

import (
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// containers finds parts of the page: by their own name, by a heading, or for
// rows and cards by text that they hold.
func (s search) containers() []candidate {
	t := s.target
	kind := t.GetKind()
	if t.GetName() == "" {
		return s.unnamed()
	}
	n := newName(t.GetName(), t.GetQuoted())
	withNoun := newName(t.GetName()+" "+t.GetKindWord(), false) // #todo-list
	var found, ofKind []candidate
	s.each(func(i int, fit float64) {
		ofKind = append(ofKind, candidate{s.region(i), fit * s.prominence(i)})
		score := n.score(s.nodes[i].GetName(), asLabel)
		if !n.quoted {
			score = max(score, n.identified(s.nodes[i]), when(withNoun.identified(s.nodes[i]) == hinted, equivalent))
		}
		if kind == corev1.Kind_KIND_FORM {
			score = max(score, when(s.submitsAs(i, n), hinted))
		}
		if score > 0 {
			found = append(found, candidate{s.region(i), score * fit})
		}
	})
	if kind == corev1.Kind_KIND_ROW || kind == corev1.Kind_KIND_ITEM || kind == corev1.Kind_KIND_CARD {
		anchors := s.findAnchors(&corev1.Target{Name: t.GetName(), Quoted: true}, s.scopes)
		// A card is named by its heading, not by every mention.
		if headed := slices.DeleteFunc(slices.Clone(anchors.Matches), func(r Region) bool { return s.ancestor(r.from, isHeading) < 0 }); len(headed) > 0 {
			anchors.Matches = headed
		}
		if records := s.recordsOf(anchors.Matches, max(partial, when(anchors.Exact, exact))); len(records) > 0 || kind != corev1.Kind_KIND_CARD {
			return append(found, records...)
		}
	}
	for _, titled := range s.underHeadings(n) {
		if kind == corev1.Kind_KIND_SECTION || kind == corev1.Kind_KIND_CARD {
			found = append(found, titled)
			continue
		}
		for _, c := range ofKind {
			if titled.holds(c.from) || c.holds(titled.from) && kind != corev1.Kind_KIND_LIST {
				found = append(found, candidate{c.Region, titled.score * c.score * related})
			}
		}
	}
	return found
}

// unnamed finds "the list" or "the last row". A table's header is not one of its rows.
func (s search) unnamed() []candidate {
	kind := s.target.GetKind()
	var found []candidate
	if kind == corev1.Kind_KIND_ROW || kind == corev1.Kind_KIND_ITEM {
		for _, scope := range s.scopes {
			rows, _ := s.Rows(scope)
			for _, row := range rows {
				found = append(found, candidate{row, exact})
			}
		}
		return found
	}
	s.each(func(i int, fit float64) { found = append(found, candidate{s.region(i), fit * s.prominence(i)}) })
	return found
}

// prominence ranks the lists of links around a page below those in it.
func (s search) prominence(i int) float64 {
	if s.target.GetKind() == corev1.Kind_KIND_LIST && s.inFurniture(i) {
		return plain
	}
	return right
}

// inFurniture is true in the navigation, header and footer.
func (p *Page) inFurniture(i int) bool {
	return p.ancestor(i, func(n *corev1.Node) bool {
		return hasRole(n, "navigation", "banner", "contentinfo") || hasTag(n, "footer")
	}) >= 0
}

// submitsAs is true for the "Log in" form, whose submit button says so.
func (p *Page) submitsAs(form int, n name) bool {
	for i := form; i < p.end[form]; i++ {
		if p.nodes[i].GetAttributes()["type"] == "submit" && p.labelled(i, n, strictly) > 0 {
			return true
		}
	}
	return false
}

// asPlaces reads a name with no kind as a part of the page. A heading stands
// for what is under it, and mere text with that name is no place at all.
func (s search) asPlaces(found []candidate, n name) []candidate {
	if kind := s.target.GetKind(); kind != corev1.Kind_KIND_UNSPECIFIED && kind != corev1.Kind_KIND_BOX {
		return found
	}
	found = slices.DeleteFunc(found, func(c candidate) bool {
		return !isField(c.Node) && c.Expanded == nil && !hasRole(c.Node, "listbox") &&
			(isControl(c.Node) || n.score(s.Text(c.Region), strictly) > 0 && n.identified(c.Node) == 0)
	})
	return append(found, s.underHeadings(n)...)
}

func isHeading(node *corev1.Node) bool {
	return hasRole(node, "heading") || hasTag(node, "legend", "caption")
}

// level is 1 for an h1 and 6 for an h6; other headings rank below those.
func level(node *corev1.Node) int {
	if tag := node.GetTag(); len(tag) == 2 && tag[0] == 'h' {
		return int(tag[1] - '0')
	}
	return 7
}

// underHeadings returns what each heading of that name stands over.
func (s search) underHeadings(n name) []candidate {
	var found []candidate
	for _, scope := range s.scopes {
		for _, i := range s.outermost(scope, func(i int) bool { return isHeading(s.nodes[i]) && s.shown(i) }) {
			if score := s.labelled(i, n, asLabel); score > 0 {
				found = append(found, candidate{s.under(i), score})
			}
		}
	}
	return found
}

// under is the element that a heading opens or, where headings follow one
// another in one element, the stretch up to the next of its rank.
func (p *Page) under(heading int) Region {
	rival := func(i int) bool {
		return i != heading && isHeading(p.nodes[i]) && level(p.nodes[i]) <= level(p.nodes[heading])
	}
	top := heading
	for parent := p.parent[top]; parent >= 0 && !hasTag(p.nodes[parent], "body"); parent = p.parent[top] {
		if len(p.outermost(p.region(parent), rival)) > 0 {
			break
		}
		top = parent
		titleBar := hasTag(p.nodes[top], "header", "hgroup") || calledAny(p.nodes[top], "header", "head", "title", "heading")
		if !titleBar && p.end[top] > p.end[heading] && (p.hasParts(top) || hasTag(p.nodes[top], "section", "article")) {
			return p.region(top)
		}
	}
	stretch := p.region(top)
	for parent := p.parent[top]; parent >= 0 && stretch.to < p.end[parent] && len(p.outermost(p.region(stretch.to), rival)) == 0; {
		stretch.to = p.end[stretch.to]
	}
	return stretch
}
