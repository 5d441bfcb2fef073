package match

import (
	"math"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// FindWithState finds what target means when it is said to be in a state.
func (p *Page) FindWithState(target *corev1.Target, state corev1.State) Result {
	var purposes []Purpose
	switch kind := target.GetKind(); {
	case kind == corev1.Kind_KIND_PAGE:
		return p.Find(target, ToSee)
	case state == corev1.State_STATE_EMPTY:
		return p.FindHolder(target)
	case IsRecordKind(kind), state == corev1.State_STATE_STRUCK, state == corev1.State_STATE_BOLD, state == corev1.State_STATE_IN_VIEW:
		purposes = []Purpose{ToSee}
	case state == corev1.State_STATE_CHECKED:
		purposes = []Purpose{ToTick, ToInspect}
	case state == corev1.State_STATE_DONE:
		purposes = []Purpose{ToTick, ToSee}
	case state == corev1.State_STATE_SELECTED:
		purposes = []Purpose{ToChoose, ToInspect}
	case state == corev1.State_STATE_EXPANDED && kind != corev1.Kind_KIND_MENU && kind != corev1.Kind_KIND_DROPDOWN:
		if result := p.Find(target, ToExpand); len(result.Matches) == 1 && p.expanded(result.Matches[0]) != nil {
			return result
		}
		purposes = []Purpose{ToSee}
	case state == corev1.State_STATE_EXPANDED && target.GetName() != "":
		purposes = []Purpose{ToOpen}
	case state == corev1.State_STATE_EXPANDED:
		purposes = []Purpose{AsPlace}
	default:
		purposes = []Purpose{ToInspect}
	}
	first := p.Find(target, purposes[0])
	if len(first.Matches) == 0 && len(purposes) > 1 {
		if second := p.Find(target, purposes[1]); len(second.Matches) > 0 && (state != corev1.State_STATE_CHECKED || p.State(second.Matches[0], state) != nil) {
			return second
		}
	}
	return first
}

// OpenByShowing is true for a card, panel or menu that has more on show than its title.
func (p *Page) OpenByShowing(r Region, target *corev1.Target) bool {
	kind := target.GetKind()
	return p.popup(r.from) == r.from || (kind == corev1.Kind_KIND_CARD || kind == corev1.Kind_KIND_SECTION) && len(p.Lines(r)) > 1
}

// State says whether an element is in a state; nil if it cannot be, or the page does not show it.
func (p *Page) State(r Region, state corev1.State) *bool {
	switch state {
	case corev1.State_STATE_CHECKED:
		if r.Checked == nil && hasRole(r.Node, "button") {
			return pressed(r.Node)
		}
		return p.ticked(r)
	case corev1.State_STATE_SELECTED:
		return p.selected(r)
	case corev1.State_STATE_DISABLED:
		// A pager's link is disabled by the class of its item.
		if parent := p.parent[r.from]; parent >= 0 && p.textLength(p.region(parent)) == p.textLength(r) && slices.Contains(strings.Fields(p.nodes[parent].GetAttributes()["class"]), "disabled") {
			return new(true)
		}
		if r.Disabled != nil && slices.ContainsFunc(strings.Fields(r.GetAttributes()["class"]), disabledClass.MatchString) {
			return new(true)
		}
		return r.Disabled
	case corev1.State_STATE_IN_VIEW:
		return new(p.inView(r.from))
	case corev1.State_STATE_FOCUSED:
		return new(r.GetFocused())
	case corev1.State_STATE_EXPANDED:
		return p.expanded(r)
	case corev1.State_STATE_READ_ONLY:
		if r.GetDisabled() {
			return r.Disabled
		}
		return r.ReadOnly
	case corev1.State_STATE_REQUIRED:
		if r.Required != nil && !r.GetRequired() && p.isStarred(r) {
			return new(true)
		}
		return r.Required
	case corev1.State_STATE_EMPTY:
		return p.empty(r)
	case corev1.State_STATE_STRUCK:
		return new(p.styled(r, (*corev1.Node).GetStruck))
	case corev1.State_STATE_BOLD:
		return new(p.styled(r, (*corev1.Node).GetBold))
	case corev1.State_STATE_DONE:
		if record := p.record(r.from); record >= 0 && r.Checked == nil {
			r = p.region(record)
		}
		if p.styled(r, (*corev1.Node).GetStruck) {
			return new(true)
		}
		return p.ticked(r)
	case corev1.State_STATE_INVALID:
		if isField(r.Node) {
			return new(r.GetInvalid() || calledWith(r.Node, toneWords[bad]) || calledWith(p.nodes[p.parent[r.from]], toneWords[bad]))
		}
	case corev1.State_STATE_MASKED:
		if isField(r.Node) {
			return new(r.GetAttributes()["type"] == "password")
		}
	}
	return nil
}

// disabledClass is for "is-disabled" and "ant-btn-disabled", not for "not-disabled" or Tailwind's "disabled:opacity-50".
var disabledClass = regexp.MustCompile(`^(?:is|\w+-(?:btn|button|link|item)|btn|button|Mui|\w+-)-disabled$`)

var offWords, onWords = wordSet("inactive off"), wordSet("active on pressed selected checked")

// pressed says whether a button that stays down is down, by what it declares or else by its class.
func pressed(button *corev1.Node) *bool {
	switch classes := strings.Fields(button.GetAttributes()["class"]); {
	case button.Selected != nil:
		return button.Selected
	case slices.ContainsFunc(classes, func(class string) bool { return offWords[strings.TrimPrefix(class, "is-")] }):
		return new(false)
	case slices.ContainsFunc(classes, func(class string) bool { return onWords[strings.TrimPrefix(class, "is-")] }):
		return new(true)
	}
	return nil
}

// isStarred is true for a field whose label has the star that marks it as required.
func (p *Page) isStarred(r Region) bool {
	if row := p.ancestor(r.from, isRow); row >= 0 && len(p.outermost(p.region(row), p.isShownField)) == 1 {
		return slices.ContainsFunc(p.Lines(p.region(row)), func(line string) bool { return strings.HasSuffix(line, "*") })
	}
	return strings.HasSuffix(r.GetName(), "*")
}

// ticked reads a checkbox, or the one checkbox of a row.
func (p *Page) ticked(r Region) *bool {
	if boxes := p.outermost(r, func(i int) bool { return p.nodes[i].Checked != nil }); len(boxes) == 1 {
		return p.nodes[boxes[0]].Checked
	}
	return nil
}

// selected goes by class where nothing is declared, but only among siblings of which one is marked.
func (p *Page) selected(r Region) *bool {
	switch {
	case r.Checked != nil:
		return r.Checked
	case r.Selected != nil:
		return r.Selected
	case p.isCurrent(r.from):
		return new(true)
	case hasRole(r.Node, "row", "listitem") && p.ticked(r) != nil:
		return p.ticked(r)
	}
	for group, up := p.parent[r.from], 0; group >= 0 && up < 3; group, up = p.parent[group], up+1 {
		if len(p.outermost(p.region(group), func(i int) bool { return p.nodes[i].GetTag() == r.GetTag() && p.shown(i) && p.isCurrent(i) })) > 0 {
			return new(false)
		}
	}
	return nil
}

// expanded reads an element, or the one control at its start that declares it.
func (p *Page) expanded(r Region) *bool {
	if r.Expanded == nil && p.opensList(r.from) {
		return new(p.IsOpen(r))
	}
	if at := p.ancestor(r.from, func(n *corev1.Node) bool { return n.Expanded != nil }); at >= 0 && p.text.starts[at] == p.text.starts[r.from] {
		return p.nodes[at].Expanded
	}
	for i := r.from; i < r.to && p.text.starts[i] == p.text.starts[r.from]; i++ {
		if p.nodes[i].Expanded != nil && !p.nodes[i].GetOpensPopup() && p.textLength(p.region(i)) > 0 {
			return p.nodes[i].Expanded
		}
	}
	return nil
}

func (p *Page) empty(r Region) *bool {
	if r.Value != nil || r.GetValueHidden() {
		return new(r.GetValue() == "" && !r.GetValueHidden())
	}
	if hasRole(r.Node, "cell", "gridcell") && p.IsWordless(r) {
		return new(false)
	}
	if rows, ok := p.Rows(r); ok && p.OnlyPlaceholders(rows) {
		return nil
	} else if ok {
		return new(len(rows) == 0)
	}
	if hasRole(r.Node, "cell", "gridcell") {
		return new(p.textLength(r) == 0)
	}
	if p.saysEmpty(r) && len(p.collections(r)) == 0 {
		return new(true)
	}
	return nil
}

// styled is true if the region's longest run of text has the style.
func (p *Page) styled(r Region, has func(*corev1.Node) bool) bool {
	longest := r.from
	for i := r.from; i < r.to; i++ {
		if p.nodes[i].GetTag() == "" && (p.nodes[longest].GetTag() != "" || p.textLength(p.region(i)) > p.textLength(p.region(longest))) {
			longest = i
		}
	}
	return p.ancestor(longest, has) >= 0
}

// hasColour looks at an element, its wrappers, and the first things in it.
func (p *Page) hasColour(i int, colour string) bool {
	top := i
	for up := 0; up < 3 && p.parent[top] >= 0 && p.textLength(p.region(p.parent[top])) == p.textLength(p.region(i)) && area(p.boxOf(p.parent[top])) < 6*area(p.boxOf(i)); up++ {
		top = p.parent[top]
	}
	return slices.ContainsFunc(p.nodes[top:min(p.end[i], i+6)], func(node *corev1.Node) bool {
		return slices.ContainsFunc(node.GetColours(), func(rgb uint32) bool { return isColour(rgb, colour) })
	})
}

// hues gives each colour's range in degrees. They overlap, as people's words do.
var hues = map[string][2]float64{
	"red": {340, 18}, "orange": {12, 48}, "yellow": {36, 70}, "green": {70, 175}, "blue": {178, 258}, "purple": {250, 305}, "pink": {295, 355},
}

func isColour(rgb uint32, colour string) bool {
	r, g, b := float64(rgb>>16&0xff), float64(rgb>>8&0xff), float64(rgb&0xff)
	high, low := max(r, g, b), min(r, g, b)
	// A pale tint has a hue; a dark slate has none to speak of.
	if chroma := high - low; chroma < 10 || chroma < 45 && high < 225 {
		return colour == "black" && high < 70 || colour == "grey" && high >= 70 && high < 245
	}
	hue := math.Mod(math.Atan2(math.Sqrt(3)*(g-b), 2*r-g-b)*180/math.Pi+360, 360)
	span, known := hues[colour]
	return known && (span[0] <= hue && hue <= span[1] || span[0] > span[1] && (hue >= span[0] || hue <= span[1]))
}
