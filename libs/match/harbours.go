package match

import (
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A description may fit several parts of a page: "the preview" is a heading, a
// notice and a box. So before a text counts as not in the part that fits best,
// the parts that do hold it are asked whether they answer to the description.

// generic words end an identifier without making it the name of something else.
var generic = wordSet("container wrapper root frame body content contents area box panel pane section text inner view list output")

// Harbouring returns a part of the page that shows text and is called what target says.
func (p *Page) Harbouring(target *corev1.Target, text string) (Region, bool) {
	s := search{Page: p, target: target, purpose: AsPlace, scopes: []Region{p.Whole()}}
	all := s.name().telling()
	if target.GetKind() == corev1.Kind_KIND_HEADING && (len(all) == 0 || all[0] == "page" || all[0] == "main") && len(p.outermost(p.Whole(), func(i int) bool { return hasTag(p.nodes[i], "h1") && p.shown(i) })) == 0 {
		all = []string{"page", "heading"}
	}
	if kind := target.GetKind(); len(all) == 0 || target.GetQuoted() || target.GetOrdinal() != 0 || target.GetHolding() != nil || target.GetAnchor() != nil && target.GetRelation() == corev1.Relation_RELATION_BESIDE ||
		kind != corev1.Kind_KIND_UNSPECIFIED && kind != corev1.Kind_KIND_SECTION && kind != corev1.Kind_KIND_BOX && kind != corev1.Kind_KIND_LIST && (kind != corev1.Kind_KIND_HEADING || all[len(all)-1] != "heading") {
		return Region{}, false
	}
	if target.GetWithin() != nil {
		s.scopes = p.Find(target.GetWithin(), AsPlace).Matches
	}
	if target.GetAnchor() != nil {
		s.scopes = s.as(&corev1.Target{Kind: corev1.Kind_KIND_VICINITY, Anchor: target.GetAnchor(), Relation: target.GetRelation()}).vicinity().Matches
	}
	want := flow(text)
	for _, scope := range s.scopes {
		for at := p.text.find(want, p.text.starts[scope.from], p.text.starts[scope.to]); at >= 0; at = p.text.find(want, at+1, p.text.starts[scope.to]) {
			after, _ := slices.BinarySearch(p.text.starts, at+1)
			for i := after - 1; i >= scope.from && !p.wrapsPage(p.region(i)) && !hasTag(p.nodes[i], "body", "main"); i = p.parent[i] {
				if r := p.region(i); p.text.starts[r.to] >= at+len(want.letters) && !isControl(r.Node) && p.answersTo(i, all) && s.qualifies(r) && p.text.starts[p.beforeSuggestions(r).to] > at {
					return r, true
				}
			}
		}
	}
	return Region{}, false
}

// answersTo is true if an identifier of i ends in the last word, and i or what is around it bears out the others.
func (p *Page) answersTo(i int, all []string) bool {
	head := all[len(all)-1]
	named := slices.ContainsFunc(identifiers(p.nodes[i]), func(id []string) bool {
		for len(id) > 1 && generic[id[len(id)-1]] && stem(id[len(id)-1]) != stem(head) {
			id = id[:len(id)-1]
		}
		return len(id) > 0 && !modifies(id) && bag{stem(id[len(id)-1]): true}.bears(head) > 0
	})
	if !named {
		return false
	}
	own, around := p.own(i), p.surroundings(i)
	return !slices.ContainsFunc(all[:len(all)-1], func(word string) bool { return own.bears(word) == 0 && around.bears(word) == 0 })
}
