package match

import (
	"slices"
	"strings"
	"unicode"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// longestLabel is the most text, in bytes, that can be an element's name.
const longestLabel = 300

// labelled scores n against what a person or a screen reader gets from element i.
func (p *Page) labelled(i int, n name, lenient leniency) float64 {
	node := p.nodes[i]
	attributes := node.GetAttributes()
	best := n.score(node.GetName(), lenient)
	// A text field's text is its value, not its name.
	if length := p.textLength(p.region(i)); !node.GetEditable() && length > 0 && length <= longestLabel {
		// A dropdown with no label is known by what it shows.
		best = max(best, n.score(p.Text(p.region(i)), lenient)*(1-when(isField(node), 1-decorated)))
	}
	if count := p.countOn(i); count >= 0 {
		best = max(best, min(decorated, n.score(p.Text(Region{from: i, to: count}), lenient)))
	}
	if isField(node) || node.Checked != nil || node.Expanded != nil {
		best = max(best, n.score(p.captionOf(i), strictly))
	}
	// These lose a tie to a label.
	const secondary = 0.95
	for _, attribute := range []string{"placeholder", "title", "alt"} {
		best = max(best, secondary*n.score(attributes[attribute], lenient))
	}
	return best
}

// countOn returns the badge with a number that ends a link or button, as in "Room 2 [14]"; -1 if there is none.
func (p *Page) countOn(i int) int {
	if !hasRole(p.nodes[i], pressables...) || p.end[i]-i > 20 {
		return -1
	}
	for j := i + 1; j < p.end[i]; j++ {
		if last := p.text.starts[p.end[j]] == p.text.starts[p.end[i]]; last && p.text.starts[j] > p.text.starts[i] && calledWith(p.nodes[j], countWords) && IsAmount(p.Text(p.region(j))) {
			return j
		}
	}
	return -1
}

var countWords = wordSet("badge count counter pill")

// named scores element i as the thing that the author named.
func (s search) named(i int, n name) float64 {
	node := s.nodes[i]
	lenient := strictly
	switch kind := s.target.GetKind(); {
	case s.purpose == asAnchor:
		lenient = asRecord
	case node.GetEditable() && hasLabel(node):
		lenient = asField
	case isField(node), (kind == corev1.Kind_KIND_HEADING || s.purpose == ToOpen && s.openerFit(i) > 0 || node.Checked != nil && kind != corev1.Kind_KIND_UNSPECIFIED && s.record(i) < 0) && !n.quoted:
		lenient = asLabel
	}
	described := s.target.GetKind() == corev1.Kind_KIND_UNSPECIFIED && !n.quoted && !n.capitalised()
	// "The dashboard is shown" is not true of a link to the dashboard.
	if described && s.purpose == ToSee && s.onlyLeadsOn(i) && (s.inFurniture(i) || determiner.MatchString(s.target.GetWords()) || pageNames[n.joined]) {
		return when(s.target.GetAnchor() != nil || s.target.GetWithin() != nil, n.identified(node))
	}
	// A button that opens a list may show what is chosen after its name: "Sort: Newest".
	if label, _, shows := strings.Cut(node.GetName(), ": "); shows && (node.GetOpensPopup() || node.Expanded != nil) && n.score(label, strictly) >= equivalent {
		return decorated
	}
	return max(s.labelled(i, n, lenient), s.hinted(i, n), when(node.Checked != nil, s.labelled(i, n, asOption)))
}

// onlyLeadsOn is true for a link or button, what is in one, and what holds nothing else.
func (p *Page) onlyLeadsOn(i int) bool {
	leads := func(node *corev1.Node) bool { return hasRole(node, "link", "button", "tab", "menuitem") }
	if length := p.textLength(p.region(i)); length > 0 && length <= longestLabel {
		inner := p.outermost(p.region(i), func(j int) bool { return leads(p.nodes[j]) })
		if len(inner) == 1 && p.textLength(p.region(inner[0])) == length {
			return true
		}
	}
	return p.ancestor(i, leads) >= 0
}

// hinted scores what developers call the element. That never overrules words
// on the page: a button that says "Publish" is not "Save" for having that id.
func (s search) hinted(i int, n name) float64 {
	node := s.nodes[i]
	switch {
	case s.purpose == asAnchor && n.capitalised():
		return 0
	case s.target.GetKind() == corev1.Kind_KIND_HEADING && (n.joined == "page" || n.joined == "main"):
		return when(slices.Contains(s.mainHeadings(), i), exact)
	case n.joined == "submit" && !n.capitalised() && !n.quoted && node.GetAttributes()["type"] == "submit":
		return hinted
	case isField(node) && node.GetAttributes()["type"] == n.joined && n.joined != "text" && (!hasLabel(node) || n.joined == "search"):
		return partial
	case isField(node):
		return when(!hasLabel(node) || !n.quoted && !n.capitalised() && !n.modifies(node.GetName()), n.identified(node))
	case !isControl(node):
		return when(!n.capitalised() && (s.purpose != ToClick || s.textLength(s.region(i)) == 0), n.identified(node))
	case s.hasWords(i):
		// A name that only a screen reader gets is not what the author saw.
		return when(!n.quoted && s.textLength(s.region(i)) == 0 && s.target.GetKindWord() != "", min(partial, s.pictured(i, n)))
	}
	return s.pictured(i, n)
}

// pictured scores an icon button, which is often named only by the class of the glyph inside it.
func (p *Page) pictured(i int, n name) float64 {
	best := 0.0
	for inner := i; inner < min(p.end[i], i+4); inner++ {
		// A cross may remove something, but it is no trash can.
		if inner > i && len(n.words) > 0 && trashWords[n.words[0]] && calledWith(p.nodes[inner], crossWords) {
			return 0
		}
		best = max(best, n.identified(p.nodes[inner]))
	}
	return best
}

var trashWords, crossWords = wordSet("trash trashcan bin"), wordSet("close times xmark cross")

// hasWords is true if a control shows, or is named by, more than a symbol.
func (p *Page) hasWords(i int) bool {
	letters := 0
	for _, r := range p.nodes[i].GetName() + p.Text(p.region(i)) {
		if unicode.IsLetter(r) {
			letters++
		}
	}
	return letters > 2
}

// capitalised names are taken to be the page's own words; others may describe.
func (n name) capitalised() bool {
	return n.text != "" && !unicode.IsLower([]rune(n.text)[0])
}

// besideLabel finds fields and tick boxes whose label is only text near them.
func (s search) besideLabel(n name) []candidate {
	kind := s.target.GetKind()
	if s.purpose != ToType && s.purpose != ToTick && s.purpose != ToOpen && s.purpose != ToUpload && !slices.Contains(labelledKinds, kind) {
		return nil
	}
	var controls []candidate
	s.each(func(i int, fit float64) {
		node := s.nodes[i]
		drawn := (s.purpose == ToOpen || kind == corev1.Kind_KIND_DROPDOWN) && !isField(node) && s.opensList(i)
		if node.Checked != nil || isField(node) && !hasLabel(node) && (s.target.GetKindWord() != "editor" || s.fitsNoun(i)) || drawn || node.GetAttributes()["type"] == "file" {
			controls = append(controls, candidate{s.region(i), fit * decorated})
		}
	})
	if len(controls) == 0 {
		return nil
	}
	labels := s.findAnchors(&corev1.Target{Name: n.text, Quoted: true}, s.scopes)
	// Text that is a control's own label says nothing about its neighbours.
	free := slices.DeleteFunc(labels.Matches, func(r Region) bool {
		label := s.ancestor(r.from, func(a *corev1.Node) bool { return a.GetLabelFor() != 0 })
		if label >= 0 {
			// A script may have hidden the control, and drawn its own.
			control, ok := s.Referred(&corev1.ElementRef{Document: s.nodes[label].GetDocument(), Id: s.nodes[label].GetLabelFor()})
			return ok && s.shown(control.from)
		}
		return isField(r.Node) || r.Checked != nil || s.headerAt(r.from) > 0 || n.score(s.Text(r), asRecord) == 0
	})
	return s.nearest(controls, free, corev1.Relation_RELATION_BESIDE)
}

var labelledKinds = []corev1.Kind{
	corev1.Kind_KIND_FIELD, corev1.Kind_KIND_BOX, corev1.Kind_KIND_CHECKBOX, corev1.Kind_KIND_RADIO, corev1.Kind_KIND_DROPDOWN,
}
