package match

import corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"

// AlsoShowing finds an element in those places that shows text which is no part of the page's own: in a value that cannot be
// changed, as the whole of a placeholder, or through a style sheet. That counts against the text being absent, though not for
// its being shown, since a form may lock what was typed while it is sent, and what a style sheet adds has no box to judge by.
func (p *Page) AlsoShowing(places []Region, text string) (element Region, shows bool) {
	for _, place := range places {
		for i := place.from; i < place.to; i++ {
			if node := p.nodes[i]; node.GetVisibility() == corev1.Visibility_VISIBILITY_VISIBLE && (showsUntyped(node, text) || showsByStyle(node, text)) {
				return p.region(i), true
			}
		}
	}
	return element, false
}

func showsUntyped(node *corev1.Node, text string) bool {
	if !hasTag(node, "input", "textarea") || node.Value == nil || node.Checked != nil {
		return false
	}
	return (node.GetReadOnly() || node.GetDisabled()) && CompareText(node.GetValue(), corev1.Operator_OPERATOR_CONTAINS, text) ||
		node.GetValue() == "" && Fold(node.GetAttributes()["placeholder"]) == Fold(text)
}

func showsByStyle(node *corev1.Node, text string) bool {
	styled := node.GetAttributes()["styled"]
	return styled != "" && CompareText(styled, corev1.Operator_OPERATOR_CONTAINS, text)
}
