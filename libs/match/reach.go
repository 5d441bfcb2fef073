package match

import (
	"regexp"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// What stands between a person and an element: a closed dropdown, a control
// that shows only under the pointer, a row that is not drawn yet.

// Referred finds the element that a reference from an earlier look points at.
func (p *Page) Referred(ref *corev1.ElementRef) (Region, bool) {
	at := slices.IndexFunc(p.nodes, func(n *corev1.Node) bool {
		return ref != nil && n.GetId() == ref.GetId() && n.GetDocument() == ref.GetDocument()
	})
	if at < 0 {
		return Region{}, false
	}
	return p.region(at), true
}

// Concealer returns what to hover over so that a target may show: the row that
// it should be in, or what is around the one hidden control of its name.
func (p *Page) Concealer(target *corev1.Target, purpose Purpose) (Region, bool) {
	var near Result
	if target.GetAnchor() != nil {
		near = p.findAnchors(target.GetAnchor(), []Region{p.Whole()})
	} else if IsRecordKind(target.GetWithin().GetKind()) || target.GetWithin().GetQuoted() {
		near = p.Find(target.GetWithin(), AsPlace)
	}
	at := -1
	if len(near.Matches) == 1 {
		at = near.Matches[0].from
	} else if hidden, ok := p.hidden(target, purpose); ok && target.GetAnchor() == nil && target.GetWithin() == nil {
		at = hidden.from
	}
	for at >= 0 && (p.nodes[at].GetTag() == "" || !p.shown(at) || area(p.nodes[at].GetBox()) == 0) {
		at = p.parent[at]
	}
	if at < 0 || p.nodes[at].GetBox().GetHeight() > p.viewport().GetHeight()/2 || hasTag(p.nodes[at], "body", "html") {
		return Region{}, false
	}
	return p.region(at), true
}

// AccountMenu returns the closed menu that the way to sign out is in, or is likely to be in.
func (p *Page) AccountMenu() (Region, bool) {
	if menu, ok := p.signOutMenu(); ok {
		return menu, true
	}
	menus := p.Find(&corev1.Target{Name: "account", Kind: corev1.Kind_KIND_MENU, KindWord: "menu"}, ToOpen).Matches
	if len(menus) != 1 {
		return Region{}, false
	}
	return menus[0], true
}

// signOutMenu returns the last opener before a hidden way to sign out, of those nearest to it.
func (p *Page) signOutMenu() (Region, bool) {
	hidden, ok := p.hiddenSignOut()
	for at := hidden.from; ok && at >= 0; at = p.parent[at] {
		openers := p.outermost(Region{from: at, to: hidden.from}, func(i int) bool { return p.shown(i) && p.opensList(i) })
		if len(openers) > 0 {
			return p.region(openers[len(openers)-1]), true
		}
	}
	return Region{}, false
}

var myself = regexp.MustCompile(`(?i)\b(?:my|your) (?:name|user ?name|avatar|initials)\b|^the (?:user|account|profile|avatar) (?:menu|dropdown|icon)\b`)

// meansAccountMenu is true for "my name" and "the user menu", when they are to be opened.
func (s search) meansAccountMenu() bool {
	return (s.purpose == ToClick || s.purpose == ToOpen || s.purpose == ToPoint) && myself.MatchString(s.target.GetWords())
}

// Partial returns a list that draws only the rows in view, if there is one in the regions or around them.
func (p *Page) Partial(regions []Region) (Region, bool) {
	for i, node := range p.nodes {
		extent := node.GetExtent()
		if extent == nil || hasTag(node, "html") || node.GetEditable() || !p.shown(i) || extent.GetHeight() < 2*node.GetBox().GetHeight() ||
			!slices.ContainsFunc(regions, func(r Region) bool {
				return r.holds(i) || p.region(i).holds(r.from) && r.GetBox().GetHeight() > node.GetBox().GetHeight()/2
			}) {
			continue
		}
		top, end, texts := bottom(extent), extent.GetY(), 0
		for j := i; j < p.end[i]; j++ {
			if box := p.boxOf(j); p.nodes[j].GetTag() == "" && p.textLength(p.region(j)) > 0 {
				top, end, texts = min(top, box.GetY()), max(end, bottom(box)), texts+1
			}
		}
		if texts >= 3 && end-top < extent.GetHeight()-1.2*node.GetBox().GetHeight() && end-top > 0.6*node.GetBox().GetHeight() {
			return p.region(i), true
		}
	}
	return Region{}, false
}

// Scrolled says whether a list that scrolls is at its start, and at its end.
func (r Region) Scrolled() (atStart, atEnd bool) {
	return r.GetExtent().GetY() >= r.GetBox().GetY()-2, bottom(r.GetExtent()) <= bottom(r.GetBox())+2
}
