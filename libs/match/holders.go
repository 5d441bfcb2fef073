package match

import (
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// FindHolder finds the element whose content a check is about. With only a name
// to go by, as in "the total is $10", that is a field so labelled, else the
// value that follows that label, else a part of the page so named.
func (p *Page) FindHolder(target *corev1.Target) Result {
	kind := target.GetKind()
	if kindRules[kind].container {
		return p.Find(target, AsPlace)
	}
	if kind != corev1.Kind_KIND_UNSPECIFIED || target.GetFocused() {
		return p.Find(target, ToSee)
	}
	if field := p.Find(target, ToType); len(field.Matches) > 0 && field.Exact {
		return field
	}
	labels := p.Find(target, ToSee)
	n := newName(target.GetName(), target.GetQuoted())
	var values []Region
	for _, label := range labels.Matches {
		if isField(label.Node) || n.score(p.Text(label), strictly) == 0 {
			values = append(values, label) // It was found by its id or class, and holds the value itself.
		} else if value, ok := p.valueAfter(label); ok {
			values = append(values, value)
		} else if p.textLength(label) > len(n.joined)+1 {
			values = append(values, p.withoutLabel(label, n))
		}
	}
	if len(values) == 0 {
		return p.Find(target, AsPlace)
	}
	return Result{Matches: values, Exact: labels.Exact, Weak: labels.Weak}
}

// valueAfter returns what follows a label up to the end of its row, or the next
// element: the <dd> of a <dt>, the cells after a row's header.
func (p *Page) valueAfter(label Region) (Region, bool) {
	if p.textLength(label) == 0 || hasDigit(p.Text(label)) || p.ancestor(label.from, func(n *corev1.Node) bool {
		return hasRole(n, "columnheader", "link", "button") || isHeading(n)
	}) >= 0 {
		return Region{}, false
	}
	top := label.from
	for p.parent[top] >= 0 && p.textLength(p.region(p.parent[top])) == p.textLength(label) {
		top = p.parent[top]
	}
	parent := p.parent[top]
	if parent < 0 {
		return Region{}, false
	}
	for next := p.end[top]; next < p.end[parent]; next = p.end[next] {
		if value := p.region(next); p.textLength(value) > 0 {
			if !value.GetBlock() {
				value.Node, value.to = p.nodes[parent], p.lineEnd(next, parent)
			}
			return value, true
		}
	}
	return Region{}, false
}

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
	if value, ok := strings.CutPrefix(text, flow(n.text).letters); ok {
		r.skip = len(text) - len(strings.TrimPrefix(value, ":"))
	}
	return r
}

// Options returns the text of each option of a select.
func (p *Page) Options(r Region) []string {
	var options []string
	for _, i := range p.outermost(r, func(i int) bool { return hasTag(p.nodes[i], "option") }) {
		options = append(options, p.nodes[i].GetName())
	}
	return options
}

// Main is the page's main content, or the whole page if it marks none.
func (p *Page) Main() Region {
	if at := slices.IndexFunc(p.nodes, func(n *corev1.Node) bool { return hasRole(n, "main") }); at >= 0 {
		return p.region(at)
	}
	return p.Whole()
}
