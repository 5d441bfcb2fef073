package match

import (
	"slices"
	"strings"

	"github.com/jinzhu/inflection"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// FindHolder finds the element whose content a check is about. With only a name
// to go by, as in "the total is $10", that is the cell of that column, else a
// field so labelled, else the value that follows that label, else a part of the
// page so named.
func (p *Page) FindHolder(target *corev1.Target) Result {
	return orAlternatives(target, func(t *corev1.Target) Result {
		if t.GetAlternatives() != nil {
			t = proto.CloneOf(t)
			t.Alternatives = nil
		}
		result := p.findHolder(t)
		if front := slices.DeleteFunc(slices.Clone(result.Matches), func(r Region) bool { return !p.inModal(r.from) }); len(front) > 0 {
			result.Matches = front
		}
		for at, r := range result.Matches {
			result.Matches[at] = p.FieldIn(r)
		}
		return result
	})
}

// FieldIn narrows a cell to the field that is all it has.
func (p *Page) FieldIn(r Region) Region {
	if fields := p.outermost(r, func(i int) bool { return p.nodes[i].Value != nil && p.shown(i) }); len(fields) == 1 && hasRole(r.Node, "cell", "gridcell") && p.textLength(r) == p.textLength(p.region(fields[0])) {
		return p.region(fields[0])
	}
	return r
}

func (p *Page) findHolder(target *corev1.Target) Result {
	kind := target.GetKind()
	s := search{Page: p, target: target, purpose: ToSee}
	if plain := asColumn(target); plain != nil {
		if cell := p.Cell(plain); cell.Exact {
			return cell
		}
	}
	switch {
	case kindRules[kind].container, kind == corev1.Kind_KIND_CELL, kind == corev1.Kind_KIND_PAGE, kind == corev1.Kind_KIND_VICINITY:
		return p.Find(target, AsPlace)
	case kind == corev1.Kind_KIND_MENU || kind == corev1.Kind_KIND_DROPDOWN && target.GetName() != "":
		if result := p.Find(target, ToOpen); len(result.Matches) > 0 && kind == corev1.Kind_KIND_DROPDOWN {
			return p.withValues(result)
		}
		return p.Find(target, ToSee)
	case kind == corev1.Kind_KIND_BOX && target.GetName() != "":
		if field := p.Find(target, ToType); len(field.Matches) == 1 && !field.Weak {
			return field
		}
		return p.Find(target, ToSee)
	case kind == corev1.Kind_KIND_FIELD:
		// On a page that only shows a record, its "fields" are labels and values.
		if result := p.Find(target, ToSee); len(result.Matches) > 0 || target.GetName() == "" {
			return p.withValues(result)
		} else if shown := p.afterLabel(withoutKind(target)); len(shown.Matches) == 0 || !shown.Exact {
			return result
		}
		return p.afterLabel(withoutKind(target))
	case kind != corev1.Kind_KIND_UNSPECIFIED && kind != corev1.Kind_KIND_TEXT || target.GetFocused() || target.GetName() == "" || s.isThing():
		return p.Find(target, ToSee)
	}
	if target.GetPosition() != nil && vagueNouns[s.name().joined] {
		return p.Find(target, AsPlace)
	}
	if cell := p.Cell(target); len(cell.Matches) > 0 {
		return cell
	}
	if s.scopes = []Region{p.Whole()}; target.GetWithin() == nil && target.GetAnchor() == nil {
		if drawn := s.standIns(s.name()); len(drawn) == 1 && drawn[0].score >= decorated {
			return found(target, []Region{drawn[0].Region}, drawn[0].score)
		}
	}
	// "The archive-logs job" is the card of that name, not something with "job" in its class.
	if name, _ := withoutNoun(target); name != "" && target.GetWithin() == nil && target.GetAnchor() == nil && strings.ContainsAny(name, "-_0123456789") && len(p.cards(p.Whole())) > 1 {
		if card := p.Find(&corev1.Target{Name: name, Quoted: true, Kind: corev1.Kind_KIND_CARD, Words: target.GetWords()}, AsPlace); card.Exact && len(card.Matches) == 1 {
			return card
		}
	}
	field := p.Find(target, ToType)
	if len(field.Matches) > 0 && field.Exact {
		return p.withValues(field)
	}
	values := p.afterLabel(target)
	if !values.Exact || len(values.Matches) == 0 {
		values = p.orOfThePage(target, values)
	}
	field.Matches, values.Matches = s.withoutFieldsForOne(field.Matches), s.withoutFieldsForOne(values.Matches)
	// "The results" are what is under "Results (2)".
	for at, r := range values.Matches {
		if noun := s.name().joined; isHeading(r.Node) && s.name().described && inflection.Singular(noun) != noun {
			values.Matches[at] = p.under(r.from)
		}
	}
	if len(values.Matches) > 0 && (len(field.Matches) == 0 || field.Score < partial || values.Score > field.Score) {
		return values
	}
	place := p.Find(target, AsPlace)
	if len(field.Matches) > 0 && field.Score >= partial && (len(place.Matches) == 0 || place.Score <= partial || isField(place.Matches[0].Node) || hasLabel(field.Matches[0].Node)) {
		return field
	}
	if len(place.Matches) > 0 || !s.name().described {
		return place
	}
	// A card seldom labels its parts, so what "the version" is, it may say anywhere.
	if owner, ok := p.ownerOf(target); ok && len(p.headers([]Region{owner})) == 0 {
		return Result{Matches: []Region{owner}, Score: implied, Weak: true, Whole: true}
	}
	// "The results" are a list.
	list := withoutKind(target)
	list.Kind = corev1.Kind_KIND_LIST
	if place := p.Find(list, AsPlace); len(place.Matches) > 0 && inflection.Singular(list.GetName()) != list.GetName() {
		return place
	}
	return place
}

// withoutFieldsForOne keeps "the comments" off the field for a new comment.
func (s search) withoutFieldsForOne(matches []Region) []Region {
	n := s.name()
	one := inflection.Singular(n.joined)
	return slices.DeleteFunc(matches, func(r Region) bool {
		return n.described && one != n.joined && isField(r.Node) && slices.Contains(words(r.GetName()), one)
	})
}

// orOfThePage is for "the status of the task" on a page about a task, which has one value of that label.
func (p *Page) orOfThePage(target *corev1.Target, otherwise Result) Result {
	owner := search{Page: p, target: target.GetWithin(), purpose: AsPlace}
	if target.GetWithin() == nil || !owner.mayBeWholePage() || p.topic().bears(owner.name().joined) == 0 || p.Find(target.GetWithin(), AsPlace).Score > hinted {
		return otherwise
	}
	anywhere := proto.CloneOf(target)
	anywhere.Within = nil
	if values := p.afterLabel(anywhere); values.Exact && len(values.Matches) == 1 {
		return found(target, values.Matches, hinted)
	}
	return otherwise
}

// asColumn rereads "the last run of Oslo" and "the Type of price" as a column and a row; nil for any other target.
func asColumn(target *corev1.Target) *corev1.Target {
	switch name, row, of := strings.Cut(target.GetName(), " of "); {
	case target.GetKind() != corev1.Kind_KIND_UNSPECIFIED || target.GetQuoted():
		return nil
	case of && target.GetWithin() == nil && target.GetAnchor() == nil:
		return &corev1.Target{Name: name, Relation: corev1.Relation_RELATION_BESIDE, Anchor: &corev1.Target{Name: row, Quoted: true}}
	case target.GetVerbatim() != "":
		return verbatim(target)
	}
	return nil
}

// Vicinity returns all that a target could be part of: its row or card, if it is said to have one, or else the page.
func (p *Page) Vicinity(target *corev1.Target) Region {
	if owner, ok := p.ownerOf(target); ok {
		return owner
	}
	return p.Whole()
}

// NeighbourHas is true if a row or card like r, in the same list, shows text.
func (p *Page) NeighbourHas(r Region, text string) bool {
	return p.parent[r.from] >= 0 && slices.ContainsFunc(p.children(p.parent[r.from]), func(i int) bool {
		return i != r.from && alike(p.nodes[i], r.Node) && p.Position(p.entry(i), text) >= 0
	})
}

// ownerOf returns the one row or card that a target is said to be part of.
func (p *Page) ownerOf(target *corev1.Target) (Region, bool) {
	var owners []Region
	if target.GetWithin() != nil && target.GetAnchor() == nil {
		owners = p.Find(target.GetWithin(), AsPlace).Matches
	} else if target.GetAnchor() != nil && target.GetRelation() == corev1.Relation_RELATION_BESIDE {
		owners = p.Find(&corev1.Target{Kind: corev1.Kind_KIND_VICINITY, Anchor: target.GetAnchor(), Relation: target.GetRelation(), Within: target.GetWithin()}, AsPlace).Matches
	}
	if len(owners) != 1 || !p.IsRecord(owners[0]) {
		return Region{}, false
	}
	return owners[0], true
}

func withoutKind(target *corev1.Target) *corev1.Target {
	plain := proto.CloneOf(target)
	plain.Kind = corev1.Kind_KIND_UNSPECIFIED
	return plain
}

// withValues widens the empty search field of a dropdown to the part that shows what is chosen.
func (p *Page) withValues(result Result) Result {
	for at, r := range result.Matches {
		if r.GetTag() != "input" || r.GetValue() != "" || !hasRole(r.Node, "combobox") {
			continue
		}
		for top, up := p.parent[r.from], 0; top >= 0 && up < 4 && p.boxOf(top).GetHeight() < r.GetBox().GetHeight()+25; top, up = p.parent[top], up+1 {
			if p.textLength(p.region(top)) > 0 && !slices.ContainsFunc(p.nodes[top:p.end[top]], func(n *corev1.Node) bool { return hasTag(n, "label") }) {
				result.Matches[at] = p.region(top)
				break
			}
		}
	}
	return result
}

// Options returns the text of each option of a select.
func (p *Page) Options(r Region) []string {
	var options []string
	for _, i := range p.outermost(r, func(i int) bool { return hasTag(p.nodes[i], "option") }) {
		options = append(options, p.nodes[i].GetName())
	}
	return options
}

// Offers says whether a select has an option of that text, and whether that is one of those chosen.
func (p *Page) Offers(r Region, text string) (offered, chosen bool) {
	for _, node := range p.nodes[r.from:r.to] {
		if hasTag(node, "option") && CompareText(node.GetName(), corev1.Operator_OPERATOR_EQUALS, text) {
			offered, chosen = true, chosen || node.GetSelected()
		}
	}
	return offered, chosen
}

// WithPanels adds to each open tab the panel that it shows.
func (p *Page) WithPanels(places []Region) []Region {
	all := slices.Clone(places)
	for _, tab := range places {
		if !hasRole(tab.Node, "tab") || !tab.GetSelected() && !p.isCurrent(tab.from) {
			continue
		}
		panels := p.outermost(Region{from: tab.to, to: len(p.nodes)}, func(i int) bool {
			id := tab.GetAttributes()["bound"]
			return hasRole(p.nodes[i], "tabpanel") && p.shown(i) && (id == "" || id == p.nodes[i].GetAttributes()["id"])
		})
		if len(panels) > 0 {
			all = append(all, p.region(panels[0]))
		}
	}
	return all
}
