package match

import (
	"regexp"
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// Strict matching keeps a click off a look-alike, but would let any inexact
// description pass for absent. So before something counts as absent, the page
// is searched again loosely. Quotes say that the words are exact.

// Resembling names what an author may have meant by a target that has no match; "" if nothing.
func (p *Page) Resembling(target *corev1.Target) string {
	if target.GetSelector() != nil {
		return ""
	}
	kind := target.GetKind()
	definite := kindRules[kind].definite
	if kind == corev1.Kind_KIND_DIALOG && target.GetName() == "" && target.GetHolding() == nil {
		if box := p.unmarkedDialog(); box != "" {
			return box
		}
	}
	if target.GetName() == "" && target.GetKindWord() == "" || kind == corev1.Kind_KIND_PAGE || kind == corev1.Kind_KIND_MESSAGE || target.GetColour() != "" || target.GetState() != 0 ||
		target.GetHolding() != nil || target.GetPosition() != nil || target.GetQuoted() && definite || target.GetAnchor() != nil || target.GetOrdinal() != 0 {
		return ""
	}
	s := search{Page: p, target: target, purpose: ToSee, scopes: []Region{p.Whole()}}
	if within := target.GetWithin(); within != nil {
		s.scopes = p.Find(within, AsPlace).Matches
	}
	if target.GetName() == "" {
		return s.resemblingCell(target.GetKindWord())
	}
	n := newName(target.GetName(), target.GetQuoted())
	if definite {
		return s.resemblingControl(n)
	}
	// Nothing marks such a thing for sure, so its words anywhere raise a doubt.
	parts := []string{n.text}
	if record := kind == corev1.Kind_KIND_ROW || kind == corev1.Kind_KIND_ITEM || kind == corev1.Kind_KIND_CARD; record && !n.quoted {
		parts = append(parts, telling(n.text)...)
	} else if !n.quoted {
		parts = slices.DeleteFunc(n.words, func(word string) bool { return fillers[word] || appearances[word] })
	}
	return p.firstShown(s.scopes, parts)
}

// unmarkedDialog names a painted box with a button that floats clear of the screen's edges, over its middle; "" if none.
func (p *Page) unmarkedDialog() string {
	screen := p.viewport()
	for _, i := range p.outermost(p.Whole(), func(i int) bool {
		node, box := p.nodes[i], p.nodes[i].GetBox()
		left, right := box.GetX(), box.GetX()+box.GetWidth()
		return node.GetFloating() && len(node.GetColours()) > 0 && p.shown(i) && box.GetHeight() > 60 && box.GetY() > 0 && bottom(box) < screen.GetHeight() &&
			left > 0.1*screen.GetWidth() && left < 0.5*screen.GetWidth() && right > 0.5*screen.GetWidth() && right < 0.9*screen.GetWidth() &&
			p.record(i) != i && slices.ContainsFunc(p.nodes[i:p.end[i]], func(n *corev1.Node) bool { return hasRole(n, "button") })
	}) {
		if lines := p.Lines(p.region(i)); len(lines) > 0 {
			return "the box " + outcome.Quote(lines[0])
		}
	}
	return ""
}

// resemblingCell is for a noun that is also a value in a table: "no editors", where Editor is a role.
func (s search) resemblingCell(noun string) string {
	n := newName(noun, false)
	for _, scope := range s.scopes {
		if cells := s.cellsCalled(scope, n, equivalent); len(cells) > 0 {
			return "the cell " + outcome.Quote(s.Text(s.region(cells[0])))
		}
	}
	return ""
}

// resemblingControl finds one whose label has all the name's words ("Download
// report (PDF)"), starts the name ("Next" for "Next page"), or means the same.
func (s search) resemblingControl(n name) string {
	n.described = true
	alike := ""
	s.each(func(i int, _ float64) {
		for _, label := range []string{s.nodes[i].GetName(), s.Text(s.region(i))} {
			have := words(label)
			hasAll := !slices.ContainsFunc(n.words, func(word string) bool { return !slices.Contains(have, word) })
			if alike == "" && (hasAll || indexOf(n.words, have) == 0 || n.score(label, strictly) > 0) {
				alike = s.Locator(s.region(i))
			}
		}
	})
	return alike
}

// ResemblingText is Resembling for unquoted text that is not in the scopes.
func (p *Page) ResemblingText(text string, scopes []Region) string {
	// "Avatar" may be a picture, not a word.
	named := p.Find(&corev1.Target{Name: strings.ToLower(text)}, ToPoint).Matches
	if len(named) > 0 && p.textLength(named[0]) == 0 && slices.ContainsFunc(scopes, func(r Region) bool { return r.holds(named[0].from) }) {
		return p.Locator(named[0])
	}
	return p.firstShown(scopes, telling(text))
}

// telling returns what is left of a phrase without a noun at either end, if that
// is still particular: "#1002" of "Order #1002", "Bob Ray" of "User Bob Ray".
func telling(text string) []string {
	all := strings.Fields(text)
	if len(all) < 2 {
		return nil
	}
	var parts []string
	if owner, ok := strings.CutSuffix(Fold(all[0]), "'s"); ok {
		parts = append(parts, owner)
	}
	for _, part := range [][]string{all[1:], all[:len(all)-1]} {
		named := len(part) > 1 && !slices.ContainsFunc(part, func(word string) bool { return !newName(word, false).capitalised() })
		if phrase := strings.Join(part, " "); named || len(part) == 1 && len(phrase) > 2 && strings.ContainsAny(phrase, "0123456789@") {
			parts = append(parts, phrase)
		}
	}
	return parts
}

func (p *Page) firstShown(scopes []Region, texts []string) string {
	for _, text := range texts {
		if slices.ContainsFunc(scopes, func(r Region) bool { return p.Position(r, text) >= 0 }) {
			return "the text " + outcome.Quote(text)
		}
	}
	return ""
}

// MayBeText is true for a target that is only a few bare words, with no "the" to make them a description.
func MayBeText(t *corev1.Target) bool {
	words := t.GetWords()
	return t.GetKind() == corev1.Kind_KIND_UNSPECIFIED && t.GetName() != "" && t.GetKindWord() == "" && strings.HasPrefix(words, t.GetName()) &&
		t.GetAnchor() == nil && t.GetPosition() == nil && t.GetAlternatives() == nil && t.GetHolding() == nil && t.GetColour() == "" && t.GetOrdinal() == 0 &&
		len(strings.Fields(t.GetName())) <= 3 && !slices.ContainsFunc(strings.Fields(t.GetName()), func(word string) bool { return smallWords[word] }) &&
		t.GetState() == 0 && !pageNames[t.GetName()] && inflection.Singular(t.GetName()) == t.GetName()
}

// IsQuotedProse is true for "the comment 'Fixed in the last deploy'", with nothing else said of it but its place.
func IsQuotedProse(t *corev1.Target) bool {
	return t.GetKind() == corev1.Kind_KIND_UNSPECIFIED && t.GetQuoted() && (proseNouns[t.GetKindWord()] || t.GetKindWord() != "" && sentence.MatchString(t.GetName())) && t.GetAnchor() == nil && t.GetPosition() == nil &&
		t.GetHolding() == nil && t.GetColour() == "" && t.GetOrdinal() == 0 && t.GetState() == 0
}

var sentence = regexp.MustCompile(` .* .*[.!?]$`)

var proseNouns = wordSet("comment description reply remark summary review answer greeting output explanation")

// IsOnlyText is true if some cell of a table says just these words, and no element is marked as such a thing.
func (p *Page) IsOnlyText(text string) bool {
	n := newName(text, false)
	return !p.identifiedAnywhere(n) && len(p.cellsCalled(p.Whole(), n, exact)) > 0
}

// cellsCalled returns the cells whose whole text fits a name at least that well.
func (p *Page) cellsCalled(scope Region, n name, least float64) []int {
	return p.outermost(scope, func(i int) bool {
		return hasRole(p.nodes[i], "cell", "gridcell") && p.textLength(p.region(i)) <= longestLabel && n.score(p.Text(p.region(i)), strictly) >= least
	})
}

// OnlyLeadsTo is true if text stands nowhere but in the links of the navigation.
func (p *Page) OnlyLeadsTo(text string) bool {
	want := flow(text)
	for at := p.text.find(want, 0, len(p.text.letters)); at >= 0; at = p.text.find(want, at+1, len(p.text.letters)) {
		if after, _ := slices.BinarySearch(p.text.starts, at+1); !p.onlyLeadsOn(after-1) || !p.inFurniture(after-1) {
			return false
		}
	}
	return true
}
