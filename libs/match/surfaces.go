package match

import corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"

// Where on a picture of the page to look.

// Surfaces returns the shown canvases and, if pictures is set, the images that can be clicked.
// Nothing in the markup says what is drawn on these.
func (p *Page) Surfaces(pictures bool) []Region {
	const smallest = 16
	var found []Region
	for i, node := range p.nodes {
		if !hasTag(node, "canvas", "img") && node.GetAttributes()["type"] != "image" || !p.shown(i) || min(node.GetBox().GetWidth(), node.GetBox().GetHeight()) < smallest {
			continue
		}
		if node.GetTag() == "canvas" || pictures && (node.GetAttributes()["usemap"] != "" || p.ancestor(i, isControl) >= 0 && node.GetBox().GetWidth() >= 3*smallest) {
			found = append(found, p.region(i))
		}
	}
	return found
}

// Extent is the box around all of a region, which for a heading takes in what follows it.
func (p *Page) Extent(r Region) *corev1.Box {
	box := p.boxOf(r.from)
	left, top, right, bottom := box.GetX(), box.GetY(), box.GetX()+box.GetWidth(), box.GetY()+box.GetHeight()
	for i := p.end[r.from]; i < r.to; i = p.end[i] {
		if b := p.nodes[i].GetBox(); area(b) > 0 {
			left, top, right, bottom = min(left, b.GetX()), min(top, b.GetY()), max(right, b.GetX()+b.GetWidth()), max(bottom, b.GetY()+b.GetHeight())
		}
	}
	return &corev1.Box{X: left, Y: top, Width: right - left, Height: bottom - top}
}

// DesktopAddress is that of a page which stands for a desktop. Its first node is the screen.
const DesktopAddress = "desktop:"
