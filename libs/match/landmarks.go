package match

import (
	"cmp"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// The parts of a page that frame its content.

// isTopBar is true for a strip across the top of the page.
func (p *Page) isTopBar(i int) bool {
	box, view := p.nodes[i].GetBox(), p.viewport()
	return p.nodes[i].GetBlock() && box.GetWidth() > 0.6*view.GetWidth() && box.GetHeight() >= 20 && box.GetHeight() < 0.25*view.GetHeight() && p.pageTop(i) < 12 && p.end[i] > i+3
}

var sidebarWords = wordSet("sidebar sidenav sidepanel sidemenu drawer aside")

// IsSide is true of "left" and "right", and not of a corner.
func IsSide(position *corev1.Position) bool {
	return position.GetHorizontal() != 0 && position.GetVertical() == 0
}

// isSidebar is true for a column at the side: one that is called so, or is narrow beside a wide one.
func (p *Page) isSidebar(i int) bool {
	node, view := p.nodes[i], p.viewport()
	box := node.GetBox()
	if !node.GetBlock() || hasRole(node, pressables...) || isField(node) || p.end[i] < i+3 || hasTag(node, "html", "body") {
		return false
	}
	narrow := box.GetWidth() <= 0.5*view.GetWidth() || view.GetWidth() < 700 && node.GetFloating()
	if hasRole(node, "complementary") || narrow && calledWith(node, sidebarWords) {
		return true
	}
	if box.GetWidth() > 0.3*view.GetWidth() || box.GetHeight() < 0.3*view.GetHeight() || hasRole(node, "cell", "gridcell") || p.textLength(p.region(i)) == 0 && box.GetHeight() < 0.8*view.GetHeight() {
		return false
	}
	return slices.ContainsFunc(p.children(p.parent[i]), func(sibling int) bool {
		other := p.nodes[sibling].GetBox()
		return other.GetWidth() > max(2*box.GetWidth(), 0.45*view.GetWidth()) && verticalGap(box, other) == 0 && (!overlapsAcross(box, other) || box.GetHeight() > 0.8*view.GetHeight())
	})
}

// besideSidebar returns the widest neighbour of the page's first sidebar.
func (p *Page) besideSidebar() (Region, bool) {
	sidebars := p.outermost(p.Whole(), func(i int) bool { return p.shown(i) && p.isSidebar(i) })
	if len(sidebars) == 0 {
		return Region{}, false
	}
	widest := slices.MaxFunc(p.children(p.parent[sidebars[0]]), func(a, b int) int { return cmp.Compare(p.boxOf(a).GetWidth(), p.boxOf(b).GetWidth()) })
	return p.region(widest), widest != sidebars[0]
}

func (p *Page) inSidebar(i int) bool {
	for ; i >= 0; i = p.parent[i] {
		if p.isSidebar(i) {
			return true
		}
	}
	return false
}

// isLandmark is true for "the header" and "the left sidebar" as places, of which a page may have two.
func (s search) isLandmark() bool {
	kind := s.target.GetKind()
	return s.purpose == AsPlace && !s.single && s.target.GetName() == "" && (kind == corev1.Kind_KIND_HEADER || kind == corev1.Kind_KIND_SIDEBAR)
}

func isNavigation(node *corev1.Node) bool { return hasRole(node, "navigation") }

// inFurniture is true in the navigation, header and footer.
func (p *Page) inFurniture(i int) bool {
	return p.ancestor(i, func(n *corev1.Node) bool {
		return hasRole(n, "navigation", "banner", "contentinfo") || hasTag(n, "footer")
	}) >= 0
}

// Main is the page's main content, or the whole page if it marks none.
func (p *Page) Main() Region {
	if at := slices.IndexFunc(p.nodes, func(n *corev1.Node) bool {
		return hasRole(n, "main") && n.GetVisibility() == corev1.Visibility_VISIBILITY_VISIBLE
	}); at >= 0 {
		return p.region(at)
	}
	if at := slices.IndexFunc(p.nodes, func(n *corev1.Node) bool {
		return n.GetBlock() && n.GetBox().GetWidth() > p.viewport().GetWidth()/2 && slices.Contains([]string{"main", "content", "main-content"}, n.GetAttributes()["id"])
	}); at >= 0 {
		return p.region(at)
	}
	return p.root()
}

// wrapsPage is true for what holds nearly all that the page says and most of the screen, unless it is a desktop's window.
func (p *Page) wrapsPage(r Region) bool {
	return p.GetUrl() != DesktopAddress && 10*p.textLength(r) > 7*p.textLength(p.Whole()) && r.to == p.end[r.from] && r.GetBox().GetWidth() > 0.9*p.viewport().GetWidth() &&
		!isCollection(r.Node) && !isForm(r.Node) && !p.isModal(r.from) && r.GetBox().GetHeight() > 0.5*p.viewport().GetHeight()
}
