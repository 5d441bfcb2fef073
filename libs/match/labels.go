package match

import (
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// What a control's <label> says to a person, where its accessible name says otherwise.

// captionOf returns the first words of a control's label, without any link or hint after them; "" if it has none.
func (p *Page) captionOf(i int) string {
	if p.captions == nil {
		p.captions = map[int]string{}
		controls := map[ref]int{}
		for j, node := range p.nodes {
			if isField(node) || node.Checked != nil {
				controls[ref{node.GetDocument(), node.GetId()}] = j
			}
		}
		for j, node := range p.nodes {
			// A group's name is that of its only field.
			if hasRole(node, "group") && node.GetName() != "" && p.end[j]-j < longestLabel {
				if only := p.outermost(p.region(j), p.isShownField); len(only) == 1 && p.captions[only[0]] == "" && hasRole(p.nodes[only[0]], "slider") {
					p.captions[only[0]] = node.GetName()
				}
			}
			if node.GetTag() != "label" || !p.shown(j) {
				continue
			}
			control, tied := controls[ref{node.GetDocument(), node.GetLabelFor()}]
			// Where two forms use one id, both labels are tied to the first form's field.
			if form := p.ancestor(j, isForm); node.GetLabelFor() == 0 || tied && (!p.shown(control) || form >= 0 && form != p.ancestor(control, isForm)) {
				control = p.controlAfter(j)
			} else if !tied {
				continue
			}
			if _, known := p.captions[control]; control >= 0 && !known {
				p.captions[control] = p.firstWords(j)
			}
		}
	}
	return p.captions[i]
}

type ref struct {
	document string
	id       uint32
}

// controlAfter returns the one field or dropdown that shares a wrapper with a label that is tied to none; -1 if there is no such.
func (p *Page) controlAfter(label int) int {
	for top, up := p.parent[label], 0; top >= 0 && up < 2 && p.end[top]-top < longestLabel; top, up = p.parent[top], up+1 {
		group := p.region(top)
		if len(p.outermost(group, func(i int) bool { return hasTag(p.nodes[i], "label") })) > 1 {
			break
		}
		controls := p.outermost(group, func(i int) bool {
			node := p.nodes[i]
			return i > label && p.shown(i) && (isField(node) || isControl(node) && p.opensList(i))
		})
		if len(controls) == 1 && (!isField(p.nodes[controls[0]]) || !hasLabel(p.nodes[controls[0]])) {
			return controls[0]
		} else if len(controls) > 0 {
			break
		}
	}
	return -1
}

// firstWords is a label's text up to the first link, button or line break in it.
func (p *Page) firstWords(label int) string {
	r := p.region(label)
	for i := label + 1; i < r.to; i++ {
		if node := p.nodes[i]; p.text.starts[i] > p.text.starts[label] && (isControl(node) || node.GetBlock() || hasTag(node, "small")) {
			// "I agree to the <a>terms</a>" goes on into its link.
			if before := words(p.Text(Region{from: label, to: i})); len(before) > 0 && !smallWords[before[len(before)-1]] {
				r.to = i
			}
			break
		}
	}
	return p.Text(r)
}

// inColumn finds the controls of a row by the header of their column: "the Value box in the title row".
func (s search) inColumn() []candidate {
	var found []candidate
	s.scopes = s.Cell(s.target).Matches
	s.target = &corev1.Target{Kind: s.target.GetKind()}
	s.each(func(i int, fit float64) {
		if isField(s.nodes[i]) || s.nodes[i].Checked != nil {
			found = append(found, candidate{s.region(i), fit * decorated})
		}
	})
	return found
}

// hasLabel is true if a field is named by more than its placeholder.
func hasLabel(node *corev1.Node) bool {
	return node.GetName() != "" && node.GetName() != node.GetAttributes()["placeholder"]
}
