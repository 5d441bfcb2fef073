package match

import (
	"math"
	"net/url"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// What decides between elements that have the same name.

// qualifies is true if an element is as the target's other words say.
func (s search) qualifies(r Region) bool {
	t := s.target
	if t.GetPosition() != nil {
		if _, ok := s.offset(r.from, t.GetPosition()); !ok {
			return false
		}
	}
	if t.GetState() != corev1.State_STATE_UNSPECIFIED {
		if is := s.State(r, t.GetState()); is == nil || *is == t.GetNotInState() {
			return false
		}
	}
	return (t.GetColour() == "" || s.hasColour(r.from, t.GetColour())) &&
		(!t.GetFresh() || s.popup(r.from) >= 0 || s.ancestor(r.from, (*corev1.Node).GetFresh) >= 0) &&
		!slices.ContainsFunc(t.GetColumns(), func(want *corev1.ColumnText) bool { return s.lacksInColumn(r, want) }) &&
		!slices.ContainsFunc(t.GetHolding(), func(text string) bool { return !s.holdsText(r, text) })
}

func (s search) holdsText(r Region, text string) bool {
	if r.Value != nil && !hasRole(r.Node, "combobox") {
		return CompareText(r.GetValue(), corev1.Operator_OPERATOR_CONTAINS, text)
	}
	// A record is known by the whole of one of its parts: "Buy milk" is not "Buy milk chocolate".
	if s.isThing() || IsRecordKind(s.target.GetKind()) && s.target.GetName() == "" {
		return s.HasPart(r, text)
	}
	return s.Position(r, text) >= 0
}

// HasPart is true if a region, or an element or run of text in it, says text and nothing else.
func (p *Page) HasPart(r Region, text string) bool {
	if p.Position(r, text) < 0 {
		return false
	}
	n := newName(text, true)
	for i := r.from; i < r.to; i++ {
		if part := p.region(i); p.textLength(part) <= longestLabel && n.score(p.Text(part), asRecord) >= decorated || p.isFirstName(part, n) {
			return true
		}
	}
	return false
}

// isFirstName is true if a part is two or three capitalised words, of which n is the first: "Carol" for "Carol Diaz".
func (p *Page) isFirstName(part Region, n name) bool {
	if len(n.words) != 1 || p.textLength(part) > 40 {
		return false
	}
	text := p.Text(part)
	return fullName.MatchString(text) && strings.HasPrefix(text, n.text+" ")
}

var fullName = regexp.MustCompile(`^\p{Lu}\p{Ll}+(?: \p{Lu}[\p{Ll}'’-]+){1,2}$`)

// isModal also knows a dialog that does not declare itself.
func (p *Page) isModal(i int) bool {
	node := p.nodes[i]
	return node.GetModal() || node.GetBlock() && kindFit(node, corev1.Kind_KIND_DIALOG) > 0 && p.ancestor(i, (*corev1.Node).GetFloating) >= 0 && p.shown(i) || p.isOverlay(i)
}

// isOverlay is true for what lies over the whole screen, shades the page under it, and has something to press.
func (p *Page) isOverlay(i int) bool {
	covers := func(node *corev1.Node) bool {
		return node.GetFloating() && area(node.GetBox()) > 0.95*area(p.viewport()) && area(node.GetBox()) < 1.1*area(p.viewport()) && node.GetVisibility() == corev1.Visibility_VISIBILITY_VISIBLE
	}
	shades := func(node *corev1.Node) bool { return covers(node) && len(node.GetColours()) > 0 }
	return covers(p.nodes[i]) && p.text.starts[i] > 0 && p.textLength(p.region(i)) > 0 && slices.ContainsFunc(p.nodes[i:min(i+3, p.end[i])], shades) &&
		slices.ContainsFunc(p.nodes[i:p.end[i]], isControl) && p.text.starts[i] > len(p.text.letters)-p.text.starts[p.end[i]] && p.Main().from != i && !p.region(i).holds(p.Main().from)
}

func (p *Page) inModal(i int) bool {
	for ; i >= 0; i = p.parent[i] {
		if p.isModal(i) {
			return true
		}
	}
	return false
}

// popup returns the open menu or list that i is in; -1 if none.
func (p *Page) popup(i int) int {
	for at := i; at >= 0; at = p.parent[at] {
		node := p.nodes[at]
		listed := hasRole(node, "menu", "listbox") && node.GetTag() != "select" || calledAny(node, "menu", "dropdown", "popover", "popup", "options", "suggestions")
		if node.GetFloating() && node.GetFresh() && p.end[at] > at+1 && !isControl(node) || listed && p.floats(at) && (node.GetFresh() || hasRole(node, "menu", "listbox")) {
			return at
		}
	}
	return -1
}

// floats is true if i, or a wrapper just around it, is out of the flow.
func (p *Page) floats(i int) bool {
	for up := 0; i >= 0 && up < 4; i, up = p.parent[i], up+1 {
		if p.nodes[i].GetFloating() {
			return true
		}
	}
	return false
}

// inFront drops what is behind an open dialog, and favours what is in an open menu.
func (s search) inFront(found []candidate) []candidate {
	if len(found) < 2 || s.counting || s.purpose == ToSee {
		return found
	}
	front := slices.DeleteFunc(slices.Clone(found), func(c candidate) bool { return !s.inModal(c.from) && s.popup(c.from) < 0 })
	if slices.ContainsFunc(front, func(c candidate) bool { return s.inModal(c.from) }) {
		found = front
	}
	for at, c := range found {
		if (s.purpose == ToClick || s.purpose == ToChoose || s.purpose == ToTick) && s.popup(c.from) >= 0 {
			found[at].score += 3 * margin
		}
	}
	return found
}

func (s search) breakTie(matches []Region) []Region {
	t := s.target
	if t.GetSize() != 0 {
		sign := -float64(t.GetSize())
		matches = least(matches, 0.15, func(r Region) float64 { return sign * math.Log(1+area(r.GetBox())) })
	}
	if within := t.GetWithin(); within.GetKind() == corev1.Kind_KIND_FORM && within.GetName() == "" && s.formAtHand() < 0 {
		// Of a search box and a form of many fields, that is "the form".
		sizes := map[int]int{}
		matches = least(matches, math.Log(3), func(r Region) float64 {
			form := max(0, s.ancestor(r.from, isForm))
			if sizes[form] == 0 {
				sizes[form] = 1 + len(s.outermost(s.region(form), s.isShownField))
			}
			return -math.Log(float64(sizes[form]))
		})
	}
	if t.GetPosition() != nil && s.purpose != ToSee && !s.isLandmark() {
		matches = least(matches, 8, func(r Region) float64 { pixels, _ := s.offset(r.from, t.GetPosition()); return pixels })
	}
	if s.purpose == ToClick || s.purpose == ToChoose {
		matches = s.worthClicking(matches)
	}
	if s.purpose == ToClick || s.purpose == ToType || s.purpose == ToOpen {
		matches = s.inFormAtHand(matches)
	}
	return matches
}

func isForm(node *corev1.Node) bool { return hasTag(node, "form") }

// formAtHand is the form that was last typed in; -1 if none is known.
func (p *Page) formAtHand() int {
	for i, node := range slices.Backward(p.nodes) {
		if node.GetFocused() && (node.GetValue() != "" || node.GetValueHidden() || node.Checked != nil) {
			return p.ancestor(i, isForm)
		}
	}
	return -1
}

// inFormAtHand prefers the form that is being filled in. Its submit buttons of one name are one button.
func (p *Page) inFormAtHand(matches []Region) []Region {
	if form := p.formAtHand(); form >= 0 {
		if own := slices.DeleteFunc(slices.Clone(matches), func(r Region) bool { return !p.region(form).holds(r.from) }); len(own) > 0 {
			matches = own
		}
	}
	first := matches[0]
	twin := func(r Region) bool {
		a, b := r.GetAttributes(), first.GetAttributes()
		return a["type"] == "submit" && a["name"] == b["name"] && r.GetName() == first.GetName() && p.ancestor(r.from, isForm) == p.ancestor(first.from, isForm) &&
			p.ancestor(r.from, func(n *corev1.Node) bool {
				return hasRole(n, "row", "listitem", "article", "group") || hasTag(n, "section")
			}) < p.ancestor(r.from, isForm)
	}
	if len(matches) == 2 && twin(matches[0]) && twin(matches[1]) && p.record(matches[0].from) == p.record(matches[1].from) {
		return matches[:1]
	}
	return matches
}

// backing returns the shape that a piece of drawn text lies on, which takes the pointer for it.
func (p *Page) backing(r Region) Region {
	if !hasTag(r.Node, "text", "tspan") {
		return r
	}
	for p.parent[r.from] >= 0 && hasTag(p.nodes[p.parent[r.from]], "g", "text") && p.textLength(p.region(p.parent[r.from])) == p.textLength(r) && area(p.boxOf(p.parent[r.from])) < 20_000 {
		r = p.region(p.parent[r.from])
	}
	return r
}

// titleOf returns what a record is known by: its heading, first link or first bold text, or else its first text.
func (p *Page) titleOf(record Region) []Region {
	for _, is := range []func(*corev1.Node) bool{isHeading, func(n *corev1.Node) bool { return hasRole(n, "link") }, (*corev1.Node).GetBold, func(n *corev1.Node) bool { return n.GetTag() == "" }} {
		if all := p.outermost(Region{from: record.from + 1, to: record.to}, func(i int) bool { return is(p.nodes[i]) && p.textLength(p.region(i)) > 0 }); len(all) > 0 {
			return []Region{p.region(p.ancestor(all[0], func(n *corev1.Node) bool { return n.GetTag() != "" }))}
		}
	}
	return nil
}

// handles returns, for each row or card, the link that its title is; a record with none is clicked itself.
func (p *Page) handles(records []Region) []Region {
	for at, r := range records {
		if isControl(r.Node) || hasRole(r.Node, "row") && r.Selected != nil {
			continue
		}
		links := p.outermost(r, func(i int) bool { return hasRole(p.nodes[i], "link") && p.shown(i) && p.textLength(p.region(i)) > 0 })
		if len(links) > 0 && (len(links) == 1 && 2*p.textLength(p.region(links[0])) > p.textLength(r) || !hasRole(r.Node, "row") || p.text.starts[links[0]] == p.text.starts[r.from]) {
			records[at] = p.region(links[0])
		}
	}
	return records
}

// namedLinks narrows each card that is not itself a control to the link in it that has the target's name.
func (s search) namedLinks(records []Region) []Region {
	for at, r := range records {
		links := s.outermost(r, func(i int) bool {
			return hasRole(s.nodes[i], "link") && s.shown(i) && s.labelled(i, s.name(), strictly) >= equivalent
		})
		if len(links) > 0 && s.target.GetKind() != corev1.Kind_KIND_ROW && (!isControl(r.Node) || r.GetRole() == "") {
			records[at] = s.region(links[0])
		}
	}
	return records
}

// worthClicking settles ties that make no difference: links to one address are
// one link, and a link to this very page gives way to anything else.
func (s search) worthClicking(matches []Region) []Region {
	here, err := url.Parse(s.GetUrl())
	if err != nil || len(matches) < 2 {
		return matches
	}
	var kept []Region
	seen := map[string]bool{}
	for _, m := range matches {
		href := m.GetAttributes()["href"]
		to, err := here.Parse(href)
		if err != nil || href == "" || href == "#" || !strings.HasPrefix(to.Scheme, "http") {
			kept = append(kept, m)
		} else if !seen[to.String()] && (to.Host != here.Host || to.Path != here.Path || to.RawQuery != here.RawQuery && to.RawQuery != "" || to.Fragment != "") {
			seen[to.String()], kept = true, append(kept, m)
		}
	}
	if len(kept) == 0 {
		return matches
	}
	return kept
}

// IsRecord is true for a row, item or card, which has several parts.
func (p *Page) IsRecord(r Region) bool {
	if r.Node == nil || r.skip > 0 || hasRole(r.Node, "cell", "gridcell") {
		return false
	}
	headed := len(p.outermost(r, func(i int) bool { return isHeading(p.nodes[i]) && p.text.starts[i] == p.text.starts[r.from] })) > 0
	return r.item || p.record(r.from) == r.from || headed && r.from > 0 || kindFit(r.Node, corev1.Kind_KIND_CARD) > 0 || calledAny(r.Node, "item", "row")
}
