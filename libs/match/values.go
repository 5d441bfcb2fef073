package match

import (
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// The value that a label stands for, where that is text and not a field.

// afterLabel finds the values that a name labels.
func (p *Page) afterLabel(target *corev1.Target) Result {
	labels := p.Find(target, ToSee)
	n := search{target: target}.name()
	short, _ := withoutNoun(target)
	var values []Region
	for _, label := range labels.Matches {
		text := p.Text(label)
		if p.ancestor(label.from, isHeading) >= 0 && n.score(text, strictly) > 0 && !hasDigit(text) {
			continue // It stands for what is under it.
		}
		if isField(label.Node) || n.score(text, strictly) == 0 && newName(short, false).score(text, strictly) == 0 {
			if label.from > 0 && p.textLength(label) > 0 && (!hasRole(label.Node, "link") || !n.capitalised()) || isField(label.Node) && !labels.Weak {
				values = append(values, p.withoutLabel(label, n)) // It was found by its id or class, and holds the value itself.
			}
		} else if row := p.ancestor(label.from, isRow); row >= 0 && n.capitalised() && !determiner.MatchString(target.GetWords()) && p.isDataRow(row) {
			values = append(values, p.region(row)) // It is the name of a record, and no label.
		} else if value, ok := p.valueAfter(label); ok {
			values = append(values, value)
		} else if p.textLength(label) > len(n.joined)+1 {
			values = append(values, p.withoutLabel(label, n))
		} else if cells := p.column(p.headerAt(label.from)); len(cells) == 1 {
			values = append(values, cells...)
		}
	}
	if inline := p.inlineLabels(target, n); len(inline) > 0 && (len(values) == 0 || labels.Score < decorated) {
		return found(target, inline, equivalent)
	}
	// A caption in the navigation labels no value.
	if content := slices.DeleteFunc(slices.Clone(values), func(r Region) bool { return p.ancestor(r.from, isNavigation) >= 0 }); len(content) > 0 {
		values = content
	}
	labels.Matches = values
	return labels
}

func (p *Page) isDataRow(row int) bool {
	table := p.ancestor(row, isTable)
	return table >= 0 && p.hasHeader(table) && len(p.children(row)) > 2 && !p.hasHeader(row) && !hasTag(p.nodes[p.parent[row]], "tfoot")
}

// headerAt is the column header that i is in, or else the root, which has no column.
func (p *Page) headerAt(i int) int {
	cell := p.ancestor(i, func(n *corev1.Node) bool { return hasRole(n, "columnheader", "cell") })
	if cell < 0 || !slices.Contains(p.headers([]Region{p.region(cell)}), cell) {
		return 0
	}
	return cell
}

// inlineLabels finds "Status: open", where label and value are one run of text.
func (p *Page) inlineLabels(target *corev1.Target, n name) []Region {
	scopes := []Region{p.Whole()}
	if target.GetWithin() != nil {
		scopes = p.Find(target.GetWithin(), AsPlace).Matches
	} else if target.GetAnchor() != nil {
		scopes = p.Find(&corev1.Target{Kind: corev1.Kind_KIND_VICINITY, Anchor: target.GetAnchor(), Relation: target.GetRelation()}, AsPlace).Matches
	}
	label := flow(n.text).letters
	var all []Region
	for _, scope := range scopes {
		for i := scope.from; i < scope.to; i++ {
			text := p.text.letters[p.text.starts[i]:p.text.starts[i+1]]
			rest, ok := strings.CutPrefix(text, label)
			if parent := p.parent[i]; ok && label != "" && rest != "" && parent >= 0 && (rest[0] == ':' || rest[0] == '#') {
				line := Region{Node: p.nodes[parent], from: i, to: p.lineEnd(i, parent)}
				if value := p.withoutLabel(line, n); value.skip < p.textLength(line) {
					all = append(all, value)
				}
			}
		}
	}
	return all
}

// valueAfter returns what follows a label up to the end of its row, or the next
// element: the <dd> of a <dt>, the cells after a row's header.
func (p *Page) valueAfter(label Region) (Region, bool) {
	if p.textLength(label) == 0 || hasDigit(p.Text(label)) || p.ancestor(label.from, func(n *corev1.Node) bool {
		return hasRole(n, "columnheader", "link", "button") || isHeading(n) || hasTag(n, "thead")
	}) >= 0 {
		return Region{}, false
	}
	top := label.from
	for p.parent[top] >= 0 && p.textLength(p.region(p.parent[top])) == p.textLength(label) && len(p.outermost(p.region(p.parent[top]), p.isShownField)) == 0 {
		top = p.parent[top]
	}
	parent := p.parent[top]
	if parent < 0 {
		return Region{}, false
	}
	for next := p.end[top]; next < p.end[parent]; next = p.end[next] {
		if fields := p.outermost(p.region(next), p.isShownField); len(fields) == 1 && p.text.starts[fields[0]] == p.text.starts[next] {
			return p.region(fields[0]), true
		}
		if value := p.region(next); p.textLength(value) > 0 {
			if !value.GetBlock() {
				value.Node, value.to = p.nodes[parent], p.beforeOffers(next, p.lineEnd(next, parent))
			}
			return value, true
		}
	}
	return Region{}, false
}

// beforeOffers is where a value ends that has a link after it, set apart: "Ann - Assign to me".
func (p *Page) beforeOffers(value, end int) int {
	mark := p.end[value]
	if mark >= end-1 || p.onlyLeadsOn(value) || p.nodes[mark].GetTag() != "" || !offerMarks[strings.TrimSpace(p.nodes[mark].GetText())] || !p.onlyLeadsOn(mark+1) {
		return end
	}
	return mark
}

var offerMarks = wordSet("- – — · | (")

// lineEnd is where the inline content that starts at i ends.
func (p *Page) lineEnd(i, parent int) int {
	for i < p.end[parent] && !p.nodes[i].GetBlock() {
		i = p.end[i]
	}
	return i
}

// withoutLabel narrows "Total: $10" to the value.
func (p *Page) withoutLabel(r Region, n name) Region {
	text := p.text.letters[p.text.starts[r.from]:p.text.starts[r.to]]
	if value, ok := strings.CutPrefix(text, flow(n.text).letters); ok && value != "" && p.text.boundary(p.text.starts[r.to]-len(value)) {
		r.skip = len(text) - len(strings.TrimPrefix(value, ":"))
	}
	return r
}
