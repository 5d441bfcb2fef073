package match

import (
	"math"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Where things are on the screen.

func middle(b *corev1.Box) (x, y float64) {
	return float64(b.GetX() + b.GetWidth()/2), float64(b.GetY() + b.GetHeight()/2)
}

func bottom(b *corev1.Box) float32 { return b.GetY() + b.GetHeight() }

func rightEdge(b *corev1.Box) float32 { return b.GetX() + b.GetWidth() }

func area(b *corev1.Box) float64 { return float64(b.GetWidth() * b.GetHeight()) }

func overlapsAcross(a, b *corev1.Box) bool {
	return min(rightEdge(a), rightEdge(b))-max(a.GetX(), b.GetX()) > 1
}

func verticalGap(a, b *corev1.Box) float64 {
	overlap := min(bottom(a), bottom(b)) - max(a.GetY(), b.GetY())
	if overlap > 1 {
		return 0
	}
	return math.Max(1, float64(-overlap))
}

func distance(a, b *corev1.Box) float64 {
	return math.Hypot(max(0, float64(max(a.GetX(), b.GetX())-min(rightEdge(a), rightEdge(b)))), verticalGap(a, b))
}

func (p *Page) viewport() *corev1.Box {
	if extent := p.root().GetExtent(); extent != nil {
		return extent
	}
	return p.root().GetBox()
}

// pageTop is how far i is from the top of the page or, if it does not scroll away, of the screen.
func (p *Page) pageTop(i int) float32 {
	top := p.boxOf(i).GetY()
	if top >= 0 && p.ancestor(i, (*corev1.Node).GetFloating) >= 0 {
		return top
	}
	return top - p.root().GetBox().GetY()
}

// boxOf gives a run of text with no box of its own that of its element.
func (p *Page) boxOf(i int) *corev1.Box {
	if at := p.ancestor(i, func(n *corev1.Node) bool { return n.GetBox() != nil }); at >= 0 {
		return p.nodes[at].GetBox()
	}
	return nil
}

// extentOf is the box around a region, with what overflows its element.
func (p *Page) extentOf(r Region) *corev1.Box {
	var all *corev1.Box
	for i := r.from; i < r.to; i++ {
		box := p.nodes[i].GetBox()
		if area(box) == 0 || p.nodes[i].GetVisibility() == corev1.Visibility_VISIBILITY_HIDDEN {
			continue
		}
		if all == nil {
			all = box
		}
		x, y := min(all.GetX(), box.GetX()), min(all.GetY(), box.GetY())
		all, i = &corev1.Box{X: x, Y: y, Width: max(rightEdge(all), rightEdge(box)) - x, Height: max(bottom(all), bottom(box)) - y}, p.end[i]-1
	}
	return all
}

// frame is what a position is relative to: the scope that holds i, or the page.
func (s search) frame(i int) *corev1.Box {
	if at := slices.IndexFunc(s.scopes, func(r Region) bool { return r.holds(i) }); at >= 0 && s.scopes[at].from > 0 {
		return s.extentOf(s.scopes[at])
	}
	view, page := s.viewport(), s.root().GetBox()
	if top := s.boxOf(i).GetY(); s.pageTop(i) == top && top < view.GetHeight() {
		return view
	}
	return &corev1.Box{Y: page.GetY(), Width: view.GetWidth(), Height: max(page.GetHeight(), view.GetHeight())}
}

// offset says how far i is from the side or corner that a position names, in
// pixels; ok is false if it is in the other half.
func (s search) offset(i int, position *corev1.Position) (pixels float64, ok bool) {
	box, frame := s.boxOf(i), s.frame(i)
	x, y := middle(box)
	midX, midY := middle(frame)
	ok = true
	// What spans its frame is at both ends of it.
	wide, tall := box.GetWidth() > 0.6*frame.GetWidth(), box.GetHeight() > 0.6*frame.GetHeight()
	switch position.GetVertical() {
	case corev1.Direction_DIRECTION_UP:
		pixels, ok = float64(box.GetY()-frame.GetY()), tall || y <= midY && box.GetY()-frame.GetY() < s.viewport().GetHeight()/2
	case corev1.Direction_DIRECTION_DOWN:
		// A short page ends before the middle of the screen.
		pixels, ok = float64(bottom(frame)-bottom(box)), tall || y >= min(midY, float64(bottom(s.contentBox()))*0.6)
	}
	switch position.GetHorizontal() {
	case corev1.Direction_DIRECTION_LEFT:
		pixels, ok = pixels+float64(box.GetX()-frame.GetX()), ok && (wide || x <= midX)
	case corev1.Direction_DIRECTION_RIGHT:
		pixels, ok = pixels+float64(rightEdge(frame)-rightEdge(box)), ok && (wide || x >= midX)
	}
	return pixels, ok
}

// contentBox is that of the last text on the page.
func (p *Page) contentBox() *corev1.Box {
	for i := len(p.nodes) - 1; i >= 0; i-- {
		if p.textLength(p.region(i)) > 0 {
			return p.boxOf(i)
		}
	}
	return nil
}

// least keeps those with the least measure, or within slack of it.
func least(all []Region, slack float64, measure func(Region) float64) []Region {
	best := math.Inf(1)
	for _, r := range all {
		best = min(best, measure(r))
	}
	return slices.DeleteFunc(all, func(r Region) bool { return measure(r) > best+slack })
}

// Shuffled is true if, of rows or cards of one list, a later one is drawn right above an earlier one.
func (p *Page) Shuffled(items []Region) bool {
	for at := 1; at < len(items); at++ {
		a, b := p.record(items[at-1].from), p.record(items[at].from)
		if first, second := min(a, b), max(a, b); first >= 0 && first != second && p.parent[a] == p.parent[b] &&
			bottom(p.boxOf(second)) <= p.boxOf(first).GetY()+1 && overlapsAcross(p.boxOf(first), p.boxOf(second)) {
			return true
		}
	}
	return false
}

// At returns the run of text at a Position.
func (p *Page) At(position int) Region {
	after, _ := slices.BinarySearch(p.text.starts, position+1)
	return p.region(after - 1)
}

// inView is true if some of an element is on the screen, and not scrolled out of a pane.
func (p *Page) inView(i int) bool {
	box := p.boxOf(i)
	overlaps := func(frame *corev1.Box) bool { return overlapsAcross(box, frame) && verticalGap(box, frame) == 0 }
	return overlaps(p.viewport()) && p.ancestor(i, func(n *corev1.Node) bool {
		return (n.GetExtent() != nil && n.GetTag() != "html" || hasTag(n, "iframe")) && !overlaps(n.GetBox())
	}) < 0
}
