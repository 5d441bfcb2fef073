package match

import (
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// What a heading stands over.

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
			score := s.labelled(i, n, asLabel)
			// "The user profile section" is headed "Profile".
			if score == 0 && len(n.words) == 2 && !n.quoted && !n.capitalised() {
				score = when(s.labelled(i, newName(n.words[1], false), strictly) >= equivalent && (owners[n.words[0]] || s.topic().bears(n.words[0]) > 0), partial)
			}
			if score > 0 {
				found = append(found, candidate{s.under(i), score})
			}
		}
	}
	return found
}

// titlesIn returns the titles of a list whose entries have no element each: headings of one rank, with links, among other children.
func (p *Page) titlesIn(list int) []int {
	children := p.children(list)
	titles := slices.DeleteFunc(slices.Clone(children), func(i int) bool {
		return !hasRole(p.nodes[i], "heading") || !p.shown(i) || !slices.ContainsFunc(p.nodes[i:p.end[i]], func(n *corev1.Node) bool { return hasRole(n, "link") && len(n.GetName()) > 2 })
	})
	top := 8
	for _, i := range titles {
		top = min(top, level(p.nodes[i]))
	}
	titles = slices.DeleteFunc(titles, func(i int) bool { return level(p.nodes[i]) != top })
	if len(titles) == len(children) || len(titles) == 1 && !calledAny(p.nodes[list], "results", "list") {
		return nil
	}
	return titles
}

// flatEntry returns the entry of such a list whose title i is in.
func (p *Page) flatEntry(i int) (Region, bool) {
	title := p.ancestor(i, isHeading)
	if title < 0 || !slices.Contains(p.titlesIn(p.parent[title]), title) {
		return Region{}, false
	}
	entry := p.region(title)
	for entry.to < p.end[p.parent[title]] && (!isHeading(p.nodes[entry.to]) || level(p.nodes[entry.to]) > level(entry.Node)) {
		entry.to = p.end[entry.to]
	}
	return entry, true
}

// owners may start a description and be missing from the heading.
var owners = wordSet("user account personal")

// underCaptions is underHeadings for a title that is only text at the top of its box.
func (s search) underCaptions(n name) []candidate {
	var found []candidate
	for _, caption := range s.findAnchors(&corev1.Target{Name: n.text, Quoted: true}, s.scopes).Matches {
		top := caption.from
		for s.parent[top] >= 0 && s.text.starts[s.parent[top]] == s.text.starts[caption.from] && bottom(s.boxOf(top)) < bottom(s.boxOf(caption.from))+15 {
			top = s.parent[top]
		}
		opens := bottom(s.boxOf(top)) >= bottom(s.boxOf(caption.from))+15 && !s.inFurniture(top) && !isCollection(s.nodes[top])
		if (opens || s.styled(caption, (*corev1.Node).GetBold)) && !hasTag(s.nodes[top], "body", "html") {
			found = append(found, candidate{s.stretch(top, caption.from), hinted})
		}
	}
	return found
}

// stretch is the part of the page from top that a caption is over, up to the next caption like it.
func (p *Page) stretch(top, caption int) Region {
	r := p.region(top)
	if p.textLength(r) == p.textLength(p.region(caption)) && r.to < p.end[p.parent[top]] {
		r.to = p.end[r.to]
	}
	for i := p.end[caption]; i < r.to; i++ {
		if p.nodes[i].GetDepth() == p.nodes[caption].GetDepth() && alike(p.nodes[i], p.nodes[caption]) && p.nodes[i].GetBold() && p.nodes[caption].GetBold() && p.shown(i) {
			r.to = i
		}
	}
	return r
}

func isTitleBar(node *corev1.Node) bool {
	return hasTag(node, "header", "hgroup") || calledAny(node, "header", "head", "title", "heading")
}

// under is the element that a heading opens or, where headings follow one
// another in one element, the stretch up to the next of its rank.
func (p *Page) under(heading int) Region {
	rival := func(i int) bool {
		if i == heading || p.parent[i] < 0 || p.parent[heading] < 0 || !isHeading(p.nodes[i]) || level(p.nodes[i]) > level(p.nodes[heading]) || !p.shown(i) {
			return false
		}
		if p.parent[i] == p.parent[heading] && p.isTabsOf(p.parent[i], heading) {
			return false
		}
		// The title of an item in a list is no rival of the heading over the list.
		isItem := func(n *corev1.Node) bool { return hasRole(n, "listitem") }
		// Nor is one in a panel's body a rival of that in its title bar.
		inBody := isTitleBar(p.nodes[p.parent[heading]]) && !isTitleBar(p.nodes[p.parent[i]]) && p.nodes[i].GetDepth() > p.nodes[heading].GetDepth()
		return (p.ancestor(i, isItem) < 0 || p.ancestor(heading, isItem) >= 0) && !inBody
	}
	top := heading
	for parent := p.parent[top]; parent >= 0 && !hasTag(p.nodes[parent], "body"); parent = p.parent[top] {
		if len(p.outermost(p.region(parent), rival)) > 0 {
			break
		}
		top = parent
		// What only stands beside the heading is its title bar too.
		deep := bottom(p.nodes[top].GetBox()) > bottom(p.nodes[heading].GetBox())+15 || area(p.nodes[top].GetBox()) == 0
		if !isTitleBar(p.nodes[top]) && !p.isTabsOf(top, heading) && p.end[top] > p.end[heading] && (deep && p.hasParts(top) || hasTag(p.nodes[top], "section", "article")) {
			return p.region(top)
		}
	}
	stretch := p.region(top)
	for parent := p.parent[top]; parent >= 0 && stretch.to < p.end[parent] && len(p.outermost(p.region(stretch.to), rival)) == 0; {
		stretch.to = p.end[stretch.to]
	}
	return stretch
}

// isTabsOf is true if bar has only a heading and, in line with it, headings that are links to its other views.
func (p *Page) isTabsOf(bar, heading int) bool {
	tabs := p.children(bar)
	return len(tabs) > 1 && !p.onlyLeadsOn(heading) && !slices.ContainsFunc(tabs, func(i int) bool {
		return i != heading && (!isHeading(p.nodes[i]) || !p.onlyLeadsOn(i) || verticalGap(p.boxOf(i), p.boxOf(heading)) > 0)
	})
}

// hasOwnHeading is true under a heading other than the page's.
func (p *Page) hasOwnHeading(i int) bool {
	heading := p.headingOver(i)
	return heading >= 0 && level(p.nodes[heading]) > 1
}
