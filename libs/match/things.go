package match

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Things that an author counts or picks by a noun of the application's own:
// "3 issues", "the first result". They are the items of the list that the noun fits.

// A collection is a list or table, marked up as one or not.
type collection struct {
	Region
	items []int
}

func (p *Page) collections(scope Region) []collection {
	var all []collection
	for i := scope.from; i < scope.to; i++ {
		node := p.nodes[i]
		if node.GetVisibility() != corev1.Visibility_VISIBILITY_VISIBLE || node.GetTag() == "select" {
			continue
		}
		if isCollection(node) || node.GetBlock() && p.holdsCards(i) {
			all = append(all, collection{p.region(i), p.items(i)})
			if isTable(node) && len(all[len(all)-1].items) > 1 {
				i = p.end[i] - 1 // What is in a table's cells is not the list.
			}
		} else if items := p.series(i); items != nil {
			all = append(all, collection{p.region(i), items})
		}
	}
	// Blocks of a layout look alike too, but one of them has most of the content as a list of its own.
	all = slices.DeleteFunc(slices.Clone(all), func(c collection) bool {
		return !isCollection(c.Node) && !p.hasMarkedItems(c) && slices.ContainsFunc(all, func(inner collection) bool {
			return inner.from != c.from && c.holds(inner.from) && 2*p.textLength(inner.Region) > p.textLength(c.Region) && (isCollection(inner.Node) || p.hasMarkedItems(inner))
		})
	})
	if scope.from == 0 {
		all = slices.DeleteFunc(all, func(c collection) bool { return p.inFurniture(c.from) || p.isMenu(c) })
	}
	return all
}

func (p *Page) hasMarkedItems(c collection) bool {
	return len(c.items) > 0 && (calledAny(p.nodes[c.items[0]], "item", "card", "result", "entry") || hasRole(p.nodes[c.items[0]], "article", "heading"))
}

var menuWords = wordSet("menu nav navbar tabs tab toolbar breadcrumb breadcrumbs pagination pager filters actions buttons tools")

// isMenu is true for a row of tabs or buttons, which is no list of things.
func (p *Page) isMenu(c collection) bool {
	if len(c.items) == 0 || isTable(c.Node) {
		return false
	}
	first, last := p.nodes[c.items[0]].GetBox(), p.nodes[c.items[len(c.items)-1]].GetBox()
	return calledWith(c.Node, menuWords) && !hasRole(c.Node, "listbox") || len(c.items) > 1 && verticalGap(first, last) == 0 && first.GetHeight() < 60
}

// weight is how much of the page's attention a collection has.
func (p *Page) weight(c collection) float64 {
	sure := 0.5
	switch {
	case isTable(c.Node) && (p.hasHeader(c.from) || len(p.outermost(c.Region, p.isShownField)) == 0):
		sure = 3
	case isTable(c.Node):
		// With fields and no header, it lays out a form.
	case isCollection(c.Node) || calledAny(c.Node, "list", "results") || p.hasMarkedItems(c):
		sure = 1.5
	}
	return sure * (area(p.extentOf(c.Region)) + 1) * (1 - when(p.inSidebar(c.from), 0.8)) * (1 + when(p.inModal(c.from) || p.popup(c.from) >= 0 && !p.inSidebar(c.from), 20))
}

// dominant returns the collection that outweighs all the others; ok is false if none does.
func (p *Page) dominant(all []collection) (c collection, ok bool) {
	if len(all) == 0 {
		return c, false
	}
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(a, b collection) int { return cmp.Compare(p.weight(b), p.weight(a)) })
	return all[0], len(all) == 1 || p.weight(all[0]) > 2*p.weight(all[1])
}

// listing scores a collection as the list of what n describes.
func (p *Page) listing(c collection, n name) float64 {
	own := bag{}
	own.addLabels(c.Node)
	own.addIdentifiers(c.Node)
	if len(c.items) > 0 {
		own.addIdentifiers(p.nodes[c.items[0]])
		if inner := p.children(c.items[0]); len(inner) == 1 {
			own.addIdentifiers(p.nodes[inner[0]])
		}
	}
	if isTable(c.Node) {
		for _, header := range p.headers([]Region{c.Region}) {
			if text := p.Text(p.region(header)); text != "" {
				own.addText(text)
				break
			}
		}
	}
	all, around, searched, total := n.telling(), p.surroundings(c.from), bag{}, 0.0
	if !p.hasOwnHeading(c.from) {
		searched = p.searchedFor()
	}
	for _, word := range all {
		score := max(decorated*own.bears(word), partial*around.bears(word), implied*p.topic().bears(word), implied*searched.bears(word), when(anyThing[inflection.Singular(word)], implied))
		if score == 0 {
			return 0
		}
		total += score
	}
	return total / float64(max(1, len(all)))
}

// searchedFor is what the page's own search field is for: "Search studies".
func (p *Page) searchedFor() bag {
	if p.searched == nil {
		p.searched = bag{}
		for _, i := range p.outermost(p.Main(), p.isShownField) {
			if label := words(p.nodes[i].GetName()); len(label) == 2 && label[0] == "search" && !p.inFurniture(i) {
				p.searched.addWords(label[1:])
			}
		}
	}
	return p.searched
}

// anyThing holds the nouns that fit any list.
var anyThing = wordSet("result record entry match item row line thing hit search matching")

// listOf picks the collection in scope that n describes. In a place that the author named, its only one will do.
func (p *Page) listOf(n name, scope Region, named bool) (c collection, score float64) {
	all := p.collections(scope)
	var fitting []collection
	for _, c := range all {
		switch fit := p.listing(c, n); {
		// Two like blocks, with nothing else to go by, are the page's layout.
		case fit <= implied && !isCollection(c.Node) && len(c.items) < 3 && !calledAny(c.Node, "list", "results") && !p.hasMarkedItems(c):
		case fit > score+margin:
			fitting, score = []collection{c}, fit
		case fit > 0 && fit >= score-margin:
			fitting = append(fitting, c)
		}
	}
	if len(fitting) == 0 && named && len(n.telling()) == 1 {
		fitting, score = all, implied
	}
	// With only the page's topic to go by, a list in a sidebar is not it.
	if c, ok := p.dominant(fitting); ok && (score > implied || named || !p.inSidebar(c.from)) {
		return c, score
	}
	return collection{}, 0
}

// isThing is true for a target that is one of a list, by a noun that is no kind.
func (s search) isThing() bool {
	t, n := s.target, s.name()
	return t.GetKind() == corev1.Kind_KIND_UNSPECIFIED && !t.GetQuoted() && t.GetName() != "" && t.GetDuty() == 0 && s.purpose != ToType &&
		(s.counting || !n.capitalised() && (t.GetOrdinal() != 0 || len(t.GetHolding()) > 0))
}

func (s search) findThings() Result {
	t := s.target
	unsure := Result{Missing: t, Unsure: true}
	// Of several parts that the place may be, one may have such things.
	if len(s.scopes) > 1 && len(s.scopes) < 10 {
		s.scopes = slices.DeleteFunc(slices.Clone(s.scopes), func(r Region) bool { things, _ := s.things(s.name(), r); return len(things) == 0 })
	}
	if len(s.scopes) != 1 || t.GetAnchor() != nil {
		return unsure
	}
	things, score := s.things(s.name(), s.scopes[0])
	if score == 0 || score <= implied && s.mayPickSome(things) {
		return unsure
	}
	all := make([]candidate, len(things))
	for at, r := range things {
		r.item = true
		all[at] = candidate{r, score}
	}
	result := s.choose(all, t.GetOrdinal())
	if result.Unsure, result.Weak = false, false; s.purpose == ToClick || s.purpose == ToChoose {
		result.Matches = s.handles(result.Matches)
	}
	result.Score = score
	return result
}

// troubles are nouns that are seldom true of all of a list.
var troubles = wordSet("failure error warning duplicate conflict problem violation exception success mismatch rejection cancellation refund")

// mayPickSome is true for "3 admins" or "2 failures" where the page does not say that the whole list is of those.
func (s search) mayPickSome(things []Region) bool {
	n := s.name()
	noun := inflection.Singular(n.joined)
	if len(n.words) != 1 || anyThing[noun] || s.topic().bears(noun) > 0 {
		return false
	}
	others := slices.DeleteFunc(slices.Clone(things), func(r Region) bool { return s.HasPart(r, noun) })
	return len(others) > 0 && (troubles[noun] || len(others) < len(things))
}

// things returns a score of 0 if it cannot tell which they are.
func (s search) things(n name, scope Region) ([]Region, float64) {
	if marked := s.markedAs(n, scope); marked != nil {
		return marked, decorated
	}
	c, score := s.listOf(n, scope, s.target.GetWithin() != nil)
	if score <= implied && len(n.words) == 1 && !anyThing[inflection.Singular(n.joined)] && (score == 0 || !isTable(c.Node) || s.target.GetWithin() == nil) {
		if cards := slices.DeleteFunc(s.cards(scope), func(r Region) bool { return !s.markupHas(r, n.joined) }); len(cards) > 1 {
			return cards, partial
		}
	}
	if score > 0 {
		return s.rowsOf(c), score
	}
	// "The first customer" is the first cell of that column.
	if !s.counting {
		for _, header := range s.headers([]Region{scope}) {
			if s.labelled(header, n, strictly) >= equivalent {
				return s.column(header), decorated
			}
		}
	}
	// In "2 completed tasks", the first word may pick some of the list.
	if len(n.words) == 2 {
		all, score := s.things(newName(n.words[1], false), scope)
		some := slices.DeleteFunc(slices.Clone(all), func(r Region) bool {
			return !s.HasPart(r, n.words[0]) && s.own(r.from).bears(n.words[0]) == 0
		})
		return some, when(len(some) > 0, min(score, partial))
	}
	// A noun that the page never uses is for its main list, unless that says it is of something else.
	if c, ok := s.dominant(s.collections(scope)); ok && len(n.words) == 1 && len(c.items) > 0 && s.hasMarkedItems(c) && !s.inSidebar(c.from) && c.GetName() == "" &&
		s.headingOver(c.from) < 0 && !s.identifiedAnywhere(n) {
		return s.rowsOf(c), implied
	}
	// A list with nothing in it is often not drawn at all.
	return nil, when(s.lacksList(n, scope), implied)
}

func (p *Page) identifiedAnywhere(n name) bool {
	return slices.ContainsFunc(p.nodes, func(node *corev1.Node) bool {
		return node.GetVisibility() == corev1.Visibility_VISIBILITY_VISIBLE && !isControl(node) && n.identified(node) > 0
	})
}

// lacksList is true if the scope has no list, and either says so or is about such things.
func (p *Page) lacksList(n name, scope Region) bool {
	if scope.from == 0 {
		scope = p.Main()
	}
	if slices.ContainsFunc(p.collections(scope), func(c collection) bool {
		return len(c.items) > 0 && !p.isMenu(c) && !p.inFurniture(c.from) && !p.inSidebar(c.from) && (!p.saysEmpty(scope) || p.listing(c, n) > implied)
	}) {
		return false
	}
	all := n.telling()
	hidden := len(all) > 0 && slices.ContainsFunc(p.outermost(scope, func(i int) bool {
		return p.nodes[i].GetTag() != "" && p.own(i)[stem(all[len(all)-1])] && isField(p.nodes[i])
	}), p.shown)
	return p.saysEmpty(scope) || hidden
}

func (p *Page) rowsOf(c collection) []Region {
	rows := make([]Region, len(c.items))
	for at, i := range c.items {
		rows[at] = p.entry(i)
		rows[at].item = true
	}
	return rows
}

// markedAs returns the elements whose class or test id says that each is one
// such thing: "product", "product-card". They must be alike.
func (p *Page) markedAs(n name, scope Region) []Region {
	one := inflection.Singular(n.joined)
	var marked []Region
	for _, i := range p.outermost(scope, func(i int) bool {
		return i > scope.from && slices.ContainsFunc(identifiers(p.nodes[i]), func(id []string) bool {
			noun, ok := strings.CutPrefix(strings.Join(id, ""), one)
			return ok && slices.Contains([]string{"", "item", "listitem", "card", "row", "tile"}, noun)
		}) && p.shown(i) && !isField(p.nodes[i]) && p.textLength(p.region(i)) > 0
	}) {
		if len(marked) > 0 && marked[0].GetTag() != p.nodes[i].GetTag() {
			return nil
		}
		marked = append(marked, p.region(i))
	}
	// A lone element that holds a list is the list's wrapper.
	if len(marked) == 1 && slices.ContainsFunc(p.collections(marked[0]), func(c collection) bool { return !p.isMenu(c) }) {
		return nil
	}
	return marked
}

// Count returns every element that target, or one of its alternatives, describes. With Missing set, the
// count is not known unless Unsure is clear, and then it is zero.
func (p *Page) Count(target *corev1.Target) Result {
	result := search{Page: p, target: target, purpose: ToSee, counting: true}.find()
	if len(result.Matches) == 1 && p.onlyNames(result.Matches[0], target) {
		result = Result{Missing: target, Unsure: true}
	}
	for _, alternative := range target.GetAlternatives() {
		other := p.Count(alternative)
		if len(result.Matches) == 0 && len(other.Matches) > 0 {
			result = other
			continue
		}
		result.Unsure = len(result.Matches) == 0 && (result.Unsure || other.Unsure)
		for _, r := range other.Matches {
			if !slices.ContainsFunc(result.Matches, func(have Region) bool { return have.holds(r.from) || r.holds(have.from) }) {
				result.Matches = append(result.Matches, r)
			}
		}
	}
	return result
}

// onlyNames is true if what was counted as the one such thing is the heading over them, or a link in one row of several.
func (p *Page) onlyNames(r Region, target *corev1.Target) bool {
	s := search{Page: p, target: target, purpose: ToSee, counting: true}
	if !s.isThing() || s.name().capitalised() {
		return false
	}
	table := p.ancestor(r.from, isTable)
	return isHeading(r.Node) && Fold(p.Text(r)) == s.name().plural ||
		target.GetWithin() == nil && hasRole(r.Node, "link", "button") && table >= 0 && len(p.items(table)) > 1
}

// Items returns what a list, a column or a plural stands for.
func (p *Page) Items(target *corev1.Target) Result {
	switch target.GetKind() {
	case corev1.Kind_KIND_COLUMN, corev1.Kind_KIND_CELL:
		return p.Find(target, AsPlace)
	case corev1.Kind_KIND_LIST, corev1.Kind_KIND_TABLE:
		return p.Count(&corev1.Target{Kind: corev1.Kind_KIND_ITEM, Within: target, Words: target.GetWords()})
	}
	return p.Count(target)
}

// LacksList is true if target is a list that the page leaves out while it is empty.
func (p *Page) LacksList(target *corev1.Target) bool {
	n := newName(target.GetName(), false)
	kind := target.GetKind()
	listed := kind == corev1.Kind_KIND_LIST || kind == corev1.Kind_KIND_TABLE || kind == corev1.Kind_KIND_UNSPECIFIED && inflection.Singular(n.joined) != n.joined
	return listed && target.GetWithin() == nil && !target.GetQuoted() && p.lacksList(n, p.Whole())
}

// OtherNumber returns what a place says instead of words such as "3 results": the same with another number; "" if nothing.
func (p *Page) OtherNumber(words string, place *corev1.Target) string {
	scopes := []Region{p.Whole()}
	if place != nil {
		scopes = p.FindHolder(place).Matches
	}
	_, noun, _ := strings.Cut(Fold(words), " ")
	pattern := regexp.MustCompile(`\b\d[\d,.]* (?:` + regexp.QuoteMeta(inflection.Plural(noun)) + `|` + regexp.QuoteMeta(inflection.Singular(noun)) + `)\b`)
	for _, scope := range scopes {
		if other := pattern.FindString(Fold(strings.Join(p.Lines(scope), "\n"))); other != "" {
			return other
		}
	}
	return ""
}
