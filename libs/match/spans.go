package match

import "slices"

// A cell that spans rows is listed in the first of them alone, though a reader takes it for a part of each.

// SharedCell finds such a cell that, with one of its later rows, has all the texts, which that row alone has not.
func (p *Page) SharedCell(texts []string) (Region, bool) {
	for cell, node := range p.nodes {
		row := p.parent[cell]
		if !hasRole(node, "cell", "gridcell", "rowheader") || row < 0 || !isRow(p.nodes[row]) || !p.shown(cell) {
			continue
		}
		for later := p.end[row]; later < len(p.nodes) && p.parent[later] == p.parent[row]; later = p.end[later] {
			if !isRow(p.nodes[later]) || !p.shown(later) {
				continue
			}
			if _, y := middle(p.nodes[later].GetBox()); y > float64(bottom(node.GetBox())) || y < float64(node.GetBox().GetY()) {
				break
			}
			lacking := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return p.Position(p.region(later), text) >= 0 })
			if len(lacking) > 0 && !slices.ContainsFunc(lacking, func(text string) bool { return p.Position(p.region(cell), text) < 0 }) {
				return p.region(cell), true
			}
		}
	}
	return Region{}, false
}
