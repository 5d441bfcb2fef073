package match

import corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"

// FieldShowing finds a field in those places that shows text which nobody can have typed: in a value that cannot be
// changed, or as the whole of its placeholder. That counts against the text being absent, though not for its being shown,
// since a form may lock what was typed while it is sent.
func (p *Page) FieldShowing(places []Region, text string) (field Region, shows bool) {
	for _, place := range places {
		for i := place.from; i < place.to; i++ {
			node := p.nodes[i]
			if !hasTag(node, "input", "textarea") || node.Value == nil || node.Checked != nil || node.GetVisibility() != corev1.Visibility_VISIBILITY_VISIBLE {
				continue
			}
			if value := node.GetValue(); (node.GetReadOnly() || node.GetDisabled()) && CompareText(value, corev1.Operator_OPERATOR_CONTAINS, text) ||
				value == "" && Fold(node.GetAttributes()["placeholder"]) == Fold(text) {
				return p.region(i), true
			}
		}
	}
	return field, false
}
