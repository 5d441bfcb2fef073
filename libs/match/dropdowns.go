package match

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Dropdowns and menus that scripts draw.

var dropdownWords = wordSet("dropdown select select2 chosen selectize multiselect combobox picker selector autocomplete")

var choiceWords = wordSet("options choices menu list items dropdown")

// opensList is true for what declares, or is called, a dropdown. A plain button does not count: clicking that could do anything.
func (p *Page) opensList(i int) bool {
	node := p.nodes[i]
	// A box that is neither link nor button, with something hidden just after it.
	if next := p.end[i]; node.GetClickable() && node.GetRole() == "" && hasTag(node, "div", "span") && next < len(p.nodes) && p.parent[next] == p.parent[i] &&
		p.nodes[next].GetVisibility() == corev1.Visibility_VISIBILITY_HIDDEN && calledWith(p.nodes[next], choiceWords) {
		return true
	}
	return hasRole(node, "combobox") || node.GetOpensPopup() || node.Expanded != nil && !hasRole(node, "treeitem") ||
		calledWith(node, dropdownWords) && (isControl(node) || !calledAny(node, "icon", "arrow", "caret")) && p.popup(i) < 0 && node.GetBox().GetHeight() < 100 && !hasRole(node, "option", "menuitem", "checkbox", "cell", "columnheader", "gridcell")
}

// standIn returns the scripted widget that is drawn in place of a hidden select.
func (p *Page) standIn(i int) (int, bool) {
	for _, next := range []int{p.end[i], p.parent[i]} {
		if next >= 0 && next < len(p.nodes) && (next == p.parent[i] || p.parent[next] == p.parent[i]) && p.shown(next) && p.opensList(next) {
			return next, true
		}
	}
	return i, false
}

// standIns finds the widgets that are drawn in place of a hidden select of that name.
func (s search) standIns(n name) []candidate {
	var found []candidate
	for _, scope := range s.scopes {
		for _, i := range s.outermost(scope, func(i int) bool { return s.nodes[i].GetTag() == "select" && area(s.nodes[i].GetBox()) < 100 }) {
			if widget, ok := s.standIn(i); ok {
				found = append(found, candidate{s.region(widget), n.score(s.nodes[i].GetName(), asLabel)})
			}
		}
	}
	return slices.DeleteFunc(found, func(c candidate) bool { return c.score == 0 })
}

// Offered finds the option that target names in what an opened dropdown shows:
// inside it, in an open list anywhere, or in what has just come into view.
func (p *Page) Offered(target *corev1.Target, dropdown Region, purpose Purpose) Result {
	option := proto.CloneOf(target)
	if option.Within = nil; option.GetKind() == corev1.Kind_KIND_OPTION && option.GetName() != "" {
		option.Kind = corev1.Kind_KIND_UNSPECIFIED
	}
	s := search{Page: p, target: option, purpose: purpose, scopes: p.Lists(dropdown)}
	n := s.name()
	var all []candidate
	s.each(func(i int, fit float64) {
		node := p.nodes[i]
		if isField(node) || node.GetTag() == "option" && !dropdown.holds(i) {
			return
		}
		if n.joined == "" {
			if hasRole(node, "option", "menuitem", "menuitemradio") {
				all = append(all, candidate{p.region(i), exact})
			}
		} else if score := max(s.labelled(i, n, strictly), when(isControl(node), s.labelled(i, n, asOption))); score > 0 {
			all = append(all, candidate{p.region(i), score * max(fit, seeming)})
		}
	})
	result := s.choose(all, target.GetOrdinal())
	if len(result.Matches) == 0 {
		return Result{Missing: target}
	}
	return result
}

// Lists returns the open menus and lists or, for a list that is always open, the dropdown itself.
func (p *Page) Lists(dropdown Region) []Region {
	var all []Region
	for _, i := range p.outermost(p.Whole(), func(i int) bool {
		node := p.nodes[i]
		return node.GetVisibility() == corev1.Visibility_VISIBILITY_VISIBLE && (dropdown.Node == nil || !p.region(i).holds(dropdown.from)) && !hasTag(node, "html", "body") && p.textLength(p.region(i)) > 0 &&
			(node.GetFresh() || node.GetFloating() && (dropdown.holds(i) || p.popup(i) == i) || hasRole(node, "listbox", "menu") && node.GetTag() != "select" && (p.floats(i) || dropdown.holds(i)))
	}) {
		all = append(all, p.region(i))
	}
	if hasRole(dropdown.Node, "listbox", "menu", "radiogroup") && !p.opensList(dropdown.from) || dropdown.GetTag() == "select" {
		all = append(all, dropdown)
		slices.SortFunc(all, func(a, b Region) int { return a.from - b.from })
	}
	return all
}

// IsOpen is true if a dropdown is showing its list already.
func (p *Page) IsOpen(dropdown Region) bool {
	if declared := p.outermost(dropdown, func(i int) bool { return p.nodes[i].Expanded != nil }); len(declared) > 0 {
		return p.nodes[declared[0]].GetExpanded()
	}
	if hasRole(dropdown.Node, "listbox", "menu") && !p.opensList(dropdown.from) || p.popup(dropdown.from) == dropdown.from {
		return true
	}
	return slices.ContainsFunc(p.Lists(dropdown), func(list Region) bool {
		return p.popup(list.from) >= 0 && (dropdown.holds(list.from) || list.GetBox().GetY() > dropdown.GetBox().GetY() && distance(list.GetBox(), dropdown.GetBox()) < 12)
	})
}

// Listed returns the first lines of the open lists, for a message.
func (p *Page) Listed(dropdown Region) []string {
	var lines []string
	for _, list := range p.Lists(dropdown) {
		lines = append(lines, p.Lines(list)...)
	}
	return lines[:min(len(lines), 8)]
}

// SearchField returns the field that filters a dropdown's options: itself, or one in it or in its open list.
func (p *Page) SearchField(dropdown Region) (Region, bool) {
	for _, r := range append([]Region{dropdown}, p.Lists(dropdown)...) {
		if fields := p.outermost(r, func(i int) bool { return isTextField(p.nodes[i]) && p.shown(i) }); len(fields) == 1 {
			return p.region(fields[0]), true
		}
	}
	return Region{}, false
}

// Holds says whether a dropdown shows an option as its value. known is false for one that has no value, such as a menu.
func (p *Page) Holds(dropdown Region, option string) (holds, known bool, value string) {
	// A chosen value is often drawn beside the field, not in it.
	widget := dropdown.from
	for up := 0; up < 4 && p.parent[widget] >= 0 && p.boxOf(p.parent[widget]).GetHeight() < 3*max(dropdown.GetBox().GetHeight(), 40) && !hasTag(p.nodes[p.parent[widget]], "body"); up++ {
		widget = p.parent[widget]
	}
	texts := p.Lines(p.region(widget))
	for i := widget; i < p.end[widget]; i++ {
		texts = append(texts, p.nodes[i].GetValue())
		known = known || dropdown.holds(i) && hasRole(p.nodes[i], "combobox") || hasTag(p.nodes[i], "label") && p.end[i] == dropdown.from
	}
	for _, r := range p.Lists(dropdown) {
		if p.popup(r.from) < 0 {
			texts = append(texts, p.Lines(r)...)
		}
	}
	// What it shows may be shorter than the option, or longer.
	holds = slices.ContainsFunc(texts, func(text string) bool {
		return CompareText(text, corev1.Operator_OPERATOR_CONTAINS, option) || len(text) > 1 && CompareText(option, corev1.Operator_OPERATOR_CONTAINS, text)
	})
	return holds, known && !p.IsOpen(dropdown), cmp.Or(dropdown.GetValue(), p.Text(dropdown))
}

// InPopup is true for what is in an open menu or list.
func (p *Page) InPopup(r Region) bool { return p.popup(r.from) >= 0 }

// radioOfGroup finds "Resolved as the new status" among radio buttons whose group is named only by their name attribute.
func (s search) radioOfGroup() Result {
	t, group := s.target, s.target.GetWithin()
	if s.purpose != ToChoose || group.GetName() == "" || group.GetKind() != corev1.Kind_KIND_UNSPECIFIED || group.GetWithin() != nil || group.GetAnchor() != nil || t.GetAnchor() != nil {
		return Result{}
	}
	called, n := s.as(group).name(), s.name()
	var radios []Region
	for _, i := range s.outermost(s.Whole(), func(i int) bool { return hasRole(s.nodes[i], "radio") && s.shown(i) }) {
		if strings.Join(identifierWords(s.nodes[i].GetAttributes()["name"]), "") == called.joined && s.labelled(i, n, strictly) >= equivalent {
			radios = append(radios, s.region(i))
		}
	}
	return found(t, radios, related)
}

// IsOption is true if an option is called text, though it may go on to describe itself: "Medium (sold out)".
func IsOption(option, text string) bool { return newName(text, true).score(option, asOption) > 0 }

// OpenLists returns the lists that are drawn apart from those of the places that are open dropdowns.
func (p *Page) OpenLists(places []Region) (lists []Region) {
	for _, r := range places {
		if r.Node != nil && r.GetTag() != "select" && p.opensList(r.from) && p.IsOpen(r) {
			lists = append(lists, slices.DeleteFunc(p.Lists(r), r.Holds)...)
		}
	}
	return lists
}
