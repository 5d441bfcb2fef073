package match

import (
	"regexp"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// What is shown besides a page's plain text.

// AlsoShowing finds an element in those places that shows text which is no part of the page's own: in a value that cannot be
// changed, as the whole of a placeholder, as a cell's icon, or through a style sheet. That counts against the text being absent,
// though not for its being shown, since a form may lock what was typed while it is sent, and what a style sheet adds has no box to judge by.
func (p *Page) AlsoShowing(places []Region, text string) (element Region, shows bool) {
	for _, place := range places {
		for i := place.from; i < place.to; i++ {
			if node := p.nodes[i]; text != "" && node.GetVisibility() == corev1.Visibility_VISIBILITY_VISIBLE && (showsUntyped(node, text) || showsByStyle(node, text) || p.isPictureOf(p.region(i), text)) {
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

// isPictureOf is true for a cell that has only an icon of that name, as Django's "True" is.
func (p *Page) isPictureOf(cell Region, text string) bool {
	return hasRole(cell.Node, "cell", "gridcell") && p.textLength(cell) == 0 && len(p.outermost(cell, func(i int) bool {
		return hasRole(p.nodes[i], "img") && p.shown(i) && CompareText(p.nodes[i].GetName(), corev1.Operator_OPERATOR_EQUALS, text)
	})) > 0
}

// IsDecorated is true if a region is text but for what only goes with a value: quotes, a bullet or a tick, an avatar's
// initials, an old price, its heading, a link to change it. A cell's icon stands for its name.
func (p *Page) IsDecorated(r Region, text string) bool {
	if r.Node == nil || p.textLength(r) > longestLabel {
		return false
	}
	var core strings.Builder
	for i := r.from; i < r.to; i++ {
		switch node := p.nodes[i]; {
		case node.GetTag() == "":
			core.WriteString(" " + node.GetText())
		case i > r.from && (p.decorates(i, text, p.text.starts[i] == p.text.starts[r.from])):
			i = p.end[i] - 1
		}
	}
	have := strings.TrimSpace(strings.TrimLeft(core.String(), " ●•"))
	if len(have) > 2 && have[0] == '"' && have[len(have)-1] == '"' {
		have = have[1 : len(have)-1]
	}
	return p.isPictureOf(r, text) || r.skip == 0 && text != "" && CompareText(have, corev1.Operator_OPERATOR_EQUALS, text)
}

var (
	// A cross or a warning sign is left out, since it may deny the word beside it.
	neutralSign = regexp.MustCompile(`^[●•○◉⬤■◆✓✔🟢🟡🟠🔴🔵\x{FE0F}]+$`)
	valueOffer  = regexp.MustCompile(`^(?:edit|change|upgrade|update|manage|copy|remove|view|details)$`)
)

// decorates takes whether i comes first, as a heading does and a link to change the value does not.
func (p *Page) decorates(i int, value string, first bool) bool {
	text, initials := p.Text(p.region(i)), ""
	for _, word := range strings.Fields(value) {
		initials += string([]rune(word)[0])
	}
	return p.nodes[i].GetStruck() || neutralSign.MatchString(text) || len(initials) > 1 && text == strings.ToUpper(initials) ||
		first && isHeading(p.nodes[i]) || !first && hasRole(p.nodes[i], "link", "button") && valueOffer.MatchString(Fold(text))
}

// HasRun is true if an element or a run of text in a region is just that text.
func (p *Page) HasRun(r Region, text string) bool {
	return len(p.outermost(r, func(i int) bool {
		return p.Compare(p.region(i), corev1.Operator_OPERATOR_EQUALS, text) && !p.styled(p.region(i), (*corev1.Node).GetStruck)
	})) > 0
}

// IsWordless is true for a region with no text, but with something else to see.
func (p *Page) IsWordless(r Region) bool {
	return p.textLength(r) == 0 && len(p.outermost(r, func(i int) bool {
		node := p.nodes[i]
		return p.shown(i) && (hasTag(node, "img", "svg", "canvas", "i", "progress", "meter") || node.Checked != nil || node.GetAttributes()["styled"] != "")
	})) > 0
}
