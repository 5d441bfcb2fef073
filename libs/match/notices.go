package match

import (
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Messages that came and went.

// toneOfNotice is toneOf, from what was kept of a notice.
func toneOfNotice(notice *corev1.Appearance) Tone {
	toast := &corev1.Node{Tag: "div", Attributes: notice.GetToast().GetAttributes(), Colours: notice.GetToast().GetColours()}
	alone := Index(&corev1.Page{Nodes: []*corev1.Node{toast, {Depth: 1, Text: notice.GetText()}}})
	return alone.toneOf(alone.region(0))
}

// Fits is true if a notice that came and went is the message that target describes.
func (p *Page) Fits(notice *corev1.Appearance, target *corev1.Target) bool {
	tone, n := toneAsked(target)
	text := Fold(notice.GetText())
	if target.GetColour() != "" || target.GetPosition() != nil || target.GetAnchor() != nil || target.GetHolding() != nil {
		return false // Its place was not kept.
	}
	if !tone.takes(toneOfNotice(notice)) {
		return false
	}
	if n.quoted || n.capitalised() {
		return CompareText(text, corev1.Operator_OPERATOR_CONTAINS, n.text)
	}
	b := bag{}
	b.addWords(words(text))
	return !slices.ContainsFunc(n.telling(), func(word string) bool { return b.bears(word) == 0 })
}

// MayFit is true for a toast of no known tone that is not a mere status, if target asks for no more than a tone.
func MayFit(notice *corev1.Appearance, target *corev1.Target) bool {
	_, n := toneAsked(target)
	return notice.GetToast() != nil && notice.GetToast().GetRole() != "status" && n.joined == "" && toneOfNotice(notice) == AnyTone
}
