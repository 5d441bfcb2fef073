package match

import (
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// IsRecordKind is true for the kinds that are known by some of the text in them.
func IsRecordKind(kind corev1.Kind) bool {
	return kind == corev1.Kind_KIND_ROW || kind == corev1.Kind_KIND_ITEM || kind == corev1.Kind_KIND_CARD
}

// containers finds parts of the page: by their own name, by a heading, or for
// rows and cards by text that they hold.
func (s search) containers() []candidate {
	t := s.target
	kind := t.GetKind()
	if t.GetName() == "" {
		return s.unnamed()
	}
	n := s.name()
	if all := s.ofTheNoun(n); all != nil {
		return all
	}
	withNoun := newName(t.GetName()+" "+t.GetKindWord(), false) // #todo-list
	var found, ofKind []candidate
	s.each(func(i int, fit float64) {
		if isHeading(s.nodes[i]) {
			return
		}
		ofKind = append(ofKind, candidate{s.region(i), fit * s.prominence(i)})
		score := n.score(s.nodes[i].GetName(), asLabel)
		if !n.quoted {
			score = max(score, n.identified(s.nodes[i]), when(withNoun.identified(s.nodes[i]) == hinted, equivalent))
		}
		if kind == corev1.Kind_KIND_FORM {
			score = max(score, when(s.submitsAs(i, n), hinted))
		}
		if score > 0 {
			found = append(found, candidate{s.region(i), score * fit})
		}
	})
	// The page may call it just what the author does, whatever it is made of.
	for _, scope := range s.scopes {
		for _, i := range s.outermost(scope, func(i int) bool {
			return s.nodes[i].GetBlock() && !isControl(s.nodes[i]) && !IsRecordKind(kind) && s.shown(i) &&
				(withNoun.score(s.nodes[i].GetName(), strictly) > 0 || withNoun.identified(s.nodes[i]) == hinted)
		}) {
			// An id on a heading names what is under it.
			if isHeading(s.nodes[i]) {
				found = append(found, candidate{s.under(i), decorated})
			} else {
				found = append(found, candidate{s.region(i), decorated})
			}
		}
	}
	if IsRecordKind(kind) {
		anchors := s.findAnchors(&corev1.Target{Name: t.GetName(), Quoted: true}, s.scopes)
		// A card is named by its heading, not by every mention.
		headed := slices.DeleteFunc(slices.Clone(anchors.Matches), func(r Region) bool { return s.ancestor(r.from, isHeading) < 0 })
		if len(headed) > 0 && (kind == corev1.Kind_KIND_CARD || len(s.recordsOf(headed, exact)) > 0) {
			anchors.Matches = headed
		} else if kind == corev1.Kind_KIND_CARD && t.GetKindWord() != "" && len(s.cards(s.Whole())) > 0 {
			anchors.Matches = slices.DeleteFunc(anchors.Matches, func(r Region) bool {
				return s.ancestor(r.from, func(n *corev1.Node) bool { return kindFit(n, kind) > 0 }) < 0 && s.headingOver(r.from) >= 0 && s.record(r.from) >= 0 && !s.isBoxed(s.record(r.from))
			})
		}
		if records := s.recordsOf(anchors.Matches, max(partial, when(anchors.Exact, exact))); len(records) > 0 || kind != corev1.Kind_KIND_CARD {
			return append(found, records...)
		}
	}
	for _, titled := range s.underHeadings(n) {
		if kind == corev1.Kind_KIND_SECTION || kind == corev1.Kind_KIND_CARD || kind == corev1.Kind_KIND_COLUMN {
			found = append(found, titled)
			continue
		}
		for _, c := range ofKind {
			if titled.holds(c.from) || c.holds(titled.from) && kind != corev1.Kind_KIND_LIST {
				found = append(found, candidate{c.Region, titled.score * c.score * related})
			}
		}
	}
	if (kind == corev1.Kind_KIND_LIST || kind == corev1.Kind_KIND_TABLE) && best(found) < hinted && !n.quoted && len(s.scopes) == 1 {
		// One that is called a list or table of such things is, whatever its rows are made of.
		if called := s.calledListOf(n); len(called) > 0 {
			return called
		}
		if c, score := s.listOf(n, s.scopes[0], false); score > 0 {
			return []candidate{{c.Region, score}}
		}
	}
	if len(found) == 0 && (kind == corev1.Kind_KIND_SECTION || kind == corev1.Kind_KIND_COLUMN) {
		found = s.underCaptions(n)
	}
	if len(found) == 0 && (kind == corev1.Kind_KIND_TABLE || kind == corev1.Kind_KIND_LIST) {
		for _, captioned := range s.underCaptions(n) {
			for _, c := range ofKind {
				if captioned.holds(c.from) {
					found = append(found, candidate{c.Region, captioned.score * c.score})
				}
			}
		}
	}
	if len(found) == 0 {
		found = s.described(n)
	}
	for at, c := range found {
		if dialog := s.ancestor(c.from, func(n *corev1.Node) bool { return hasRole(n, "dialog", "alertdialog") }); dialog >= 0 && kind == corev1.Kind_KIND_DIALOG {
			found[at].Region = s.region(dialog)
		}
	}
	// A dialog's title need not be marked as one.
	if len(found) == 0 && kind == corev1.Kind_KIND_DIALOG {
		for _, c := range ofKind {
			if lines := s.Lines(c.Region); len(lines) > 0 && n.score(lines[0], asLabel) > 0 {
				found = append(found, candidate{c.Region, c.score * decorated})
			}
		}
	}
	// "The delete dialog" is the one that is open, if it speaks of that.
	if len(found) == 0 && kind == corev1.Kind_KIND_DIALOG && !n.quoted {
		found = slices.DeleteFunc(ofKind, func(c candidate) bool { return !s.mentions(c.Region, n) })
	}
	return found
}

// ofTheNoun is for "7 trial rows" and "the first study card", where the word says what all of them are, and picks none out.
func (s search) ofTheNoun(n name) []candidate {
	t := s.target
	if !IsRecordKind(t.GetKind()) || !s.counting && t.GetOrdinal() == 0 || !n.described || len(n.words) != 1 || strings.HasSuffix(n.joined, "ed") {
		return nil
	}
	all := s.as(&corev1.Target{Kind: t.GetKind(), KindWord: t.GetKindWord()}).unnamed()
	saysIt := func(c candidate) bool { return s.Position(c.Region, n.text) >= 0 }
	lacksIt := func(c candidate) bool { return !s.markupHas(c.Region, n.joined) }
	if marked := slices.DeleteFunc(slices.Clone(all), lacksIt); slices.ContainsFunc(all, saysIt) || len(marked) == 0 && !s.topic()[stem(n.joined)] {
		return nil
	} else if len(marked) > 0 {
		all = marked
	}
	for at := range all {
		all[at].score = hinted
	}
	return all
}

// markupHas is true if the labels, classes or links of a card have a word, and it is not the card to search by.
func (p *Page) markupHas(r Region, word string) bool {
	b := bag{}
	for _, node := range p.nodes[r.from:min(r.to, r.from+100)] {
		b.addLabels(node)
		b.addIdentifiers(node)
		b.addWords(identifierWords(node.GetAttributes()["href"]))
	}
	return b[stem(word)] && len(p.outermost(r, func(i int) bool { return p.isShownField(i) && p.own(i)["search"] })) == 0
}

var listWords = wordSet("list table grid listing")

func (s search) calledListOf(n name) []candidate {
	var found []candidate
	for _, i := range s.outermost(s.scopes[0], func(i int) bool {
		node := s.nodes[i]
		return node.GetBlock() && !isHeading(node) && s.shown(i) && s.textLength(s.region(i)) > 0 && slices.ContainsFunc(identifiers(node), func(id []string) bool {
			have := stems(id)
			return len(id) > 1 && listWords[id[len(id)-1]] && !slices.ContainsFunc(n.telling(), func(word string) bool { return !slices.Contains(have, stem(word)) })
		})
	}) {
		found = append(found, candidate{s.region(i), hinted})
	}
	return found
}

// mentions is true if each word of a description is somewhere in a region's text.
func (p *Page) mentions(r Region, n name) bool {
	b := bag{}
	for _, line := range p.Lines(r) {
		b.addWords(words(line))
	}
	return !slices.ContainsFunc(n.telling(), func(word string) bool { return b.bears(word) == 0 })
}

// unnamed finds "the list" or "the last row". A table's header is not one of its rows.
func (s search) unnamed() []candidate {
	var found []candidate
	add := func(all []Region, score float64) {
		for _, r := range all {
			found = append(found, candidate{r, score})
		}
	}
	switch kind := s.target.GetKind(); kind {
	case corev1.Kind_KIND_ROW, corev1.Kind_KIND_ITEM:
		for _, scope := range s.scopes {
			rows, _ := s.rowsIn(scope, kind)
			if s.target.GetHolding() != nil {
				rows = s.unnested(rows)
			}
			add(rows, exact)
		}
		return found
	case corev1.Kind_KIND_CARD:
		for _, scope := range s.scopes {
			add(s.cards(scope), related)
		}
		return found
	case corev1.Kind_KIND_TOOLBAR:
		// Tabs that each load a page are marked as a navigation.
		for _, scope := range s.scopes {
			for _, i := range s.outermost(scope, func(i int) bool {
				return strings.HasPrefix(s.target.GetKindWord(), "tab ") && isNavigation(s.nodes[i]) && s.shown(i) && !s.isTopBar(i) && !s.inSidebar(i)
			}) {
				add([]Region{s.region(i)}, right)
			}
		}
	case corev1.Kind_KIND_MAIN:
		add([]Region{s.Main()}, when(s.Main().from > 0, exact))
		if column, ok := s.besideSidebar(); ok && s.Main().from == 0 {
			add([]Region{column}, decorated)
		}
		return slices.DeleteFunc(found, func(c candidate) bool { return c.score == 0 })
	case corev1.Kind_KIND_LIST:
		if len(s.scopes) == 1 {
			all := s.collections(s.scopes[0])
			if c, ok := s.dominant(all); ok && !s.counting {
				return []candidate{{c.Region, related}}
			}
			for _, c := range all {
				add([]Region{c.Region}, when(s.hasMarkedItems(c) && !s.counting && !s.inSidebar(c.from), right))
			}
			found = slices.DeleteFunc(found, func(c candidate) bool { return c.score == 0 })
		}
	}
	s.each(func(i int, fit float64) {
		r := s.region(i)
		if s.target.GetKind() == corev1.Kind_KIND_SECTION && s.target.GetHolding() != nil && s.qualifies(r) {
			r = s.headedPart(r)
		}
		found = append(found, candidate{r, fit * s.prominence(i)})
	})
	return found
}

// unnested makes a row of each level of a tree.
func (p *Page) unnested(rows []Region) []Region {
	var all []Region
	for _, row := range rows {
		own := p.withoutBranches(row.from)
		if isCollection(row.Node) {
			all = append(all, p.unnested(p.rowsOf(collection{items: p.items(row.from)}))...)
			continue
		}
		if own.to >= row.to {
			all = append(all, row)
			continue
		}
		all = append(append(all, own), p.unnested(p.rowsOf(collection{items: p.items(own.to)}))...)
	}
	return all
}

// headedPart narrows "the section containing 'Oslo'" to the heading that is over that text.
func (s search) headedPart(section Region) Region {
	if held := s.findAnchors(&corev1.Target{Name: s.target.GetHolding()[0], Quoted: true}, []Region{section}).Matches; len(held) == 1 {
		if heading := s.headingOver(held[0].to - 1); heading >= 0 && section.holds(s.under(heading).from) && s.qualifies(s.under(heading)) {
			return s.under(heading)
		}
	}
	return section
}

// rowsIn is Rows, but where a scope has several lists it takes the only table, or the list that outweighs the rest.
func (p *Page) rowsIn(scope Region, kind corev1.Kind) ([]Region, bool) {
	rows, ok := p.Rows(scope)
	if ok && (len(rows) > 0 || scope.from > 0) && (kind != corev1.Kind_KIND_ROW || len(rows) == 0 || isRow(rows[0].Node)) {
		return rows, true
	}
	all := p.collections(scope)
	if tables := slices.DeleteFunc(slices.Clone(all), func(c collection) bool { return !isTable(c.Node) }); len(tables) > 0 && kind == corev1.Kind_KIND_ROW {
		all = tables
	}
	// Two lists of one kind are rivals, however long each is.
	if c, dominates := p.dominant(all); dominates && !slices.ContainsFunc(all, func(other collection) bool {
		return other.from != c.from && !c.holds(other.from) && alike(other.Node, c.Node) && p.inSidebar(other.from) == p.inSidebar(c.from)
	}) {
		return p.rowsOf(c), true
	}
	return rows, ok
}

// cards returns those marked as cards or, with none, the boxes that each have a heading.
func (p *Page) cards(scope Region) []Region {
	all := p.outermost(scope, func(i int) bool {
		return i > scope.from && p.nodes[i].GetBlock() && p.shown(i) && kindFit(p.nodes[i], corev1.Kind_KIND_CARD) > 0 && !p.isOnlyArticle(i)
	})
	if len(all) == 0 {
		all = p.outermost(scope, func(i int) bool {
			if i == scope.from || !p.isBoxed(i) || p.inFurniture(i) || p.inSidebar(i) {
				return false
			}
			headings := p.outermost(p.region(i), func(j int) bool { return isHeading(p.nodes[j]) && p.shown(j) })
			return len(headings) > 0 && p.under(headings[0]).to >= headings[len(headings)-1] && p.text.starts[headings[0]] == p.text.starts[i]
		})
	}
	regions := make([]Region, len(all))
	for at, i := range all {
		regions[at] = p.region(i)
	}
	return regions
}

// isBoxed is true for a block that is painted apart from the page, and narrower than it.
func (p *Page) isBoxed(i int) bool {
	node := p.nodes[i]
	return node.GetBlock() && len(node.GetColours()) > 0 && node.GetBox().GetHeight() > 40 && node.GetBox().GetWidth() < 0.95*p.viewport().GetWidth() && !isControl(node) && p.shown(i)
}

// prominence ranks the lists of links around a page below those in it.
func (s search) prominence(i int) float64 {
	kind := s.target.GetKind()
	switch {
	case (kind == corev1.Kind_KIND_LIST || kind == corev1.Kind_KIND_TABLE) && s.target.GetWithin() == nil && (s.inFurniture(i) || s.inSidebar(i)), kind == corev1.Kind_KIND_FORM && (s.inFurniture(i) || hasRole(s.nodes[i], "search")):
		return plain
	// With fields and no header, it lays out a form.
	case kind == corev1.Kind_KIND_TABLE && s.target.GetName() == "" && !s.hasHeader(i) && s.ancestor(i, isForm) >= 0 && len(s.outermost(s.region(i), s.isShownField)) > 0:
		return plain
	// A card's header is not the page's.
	case kind == corev1.Kind_KIND_HEADER && s.target.GetWithin() == nil && !s.isTopBar(i) && !hasRole(s.nodes[i], "banner") &&
		(s.pageTop(i) > 60 || s.nodes[i].GetBox().GetWidth() < 0.9*s.viewport().GetWidth()):
		return plain
	}
	return right
}

// submitsAs is true for the "Log in" form, whose submit button says so.
func (p *Page) submitsAs(form int, n name) bool {
	for i := form; i < p.end[form]; i++ {
		if p.nodes[i].GetAttributes()["type"] == "submit" && p.labelled(i, n, strictly) > 0 {
			return true
		}
	}
	return false
}

// asPlaces reads a name with no kind as a part of the page. A heading stands
// for what is under it, and mere text with that name is no place at all.
func (s search) asPlaces(found []candidate, n name) []candidate {
	if kind := s.target.GetKind(); kind != corev1.Kind_KIND_UNSPECIFIED && kind != corev1.Kind_KIND_BOX {
		return found
	}
	for at, c := range found {
		// A row's header stands for the row, and an open section's button for what it has opened.
		if header := s.ancestor(c.from, func(n *corev1.Node) bool { return hasRole(n, "rowheader") }); header >= 0 && s.textLength(s.region(header)) == s.textLength(c.Region) && !isControl(c.Node) {
			found[at].Region = s.region(s.parent[header])
		} else if c.GetExpanded() && !c.GetOpensPopup() && !isField(c.Node) {
			for s.parent[c.from] >= 0 && s.textLength(c.Region) == s.textLength(found[at].Region) {
				c.Region = s.region(s.parent[c.from])
			}
			found[at].Region = c.Region
		}
	}
	found = slices.DeleteFunc(found, func(c candidate) bool {
		// Nor is a picture with that name: it is in the card that is.
		picture := n.capitalised() && s.textLength(c.Region) == 0 && slices.ContainsFunc(s.nodes[c.from:min(c.to, c.from+3)], func(node *corev1.Node) bool { return hasTag(node, "img") })
		return picture || s.ancestor(c.from, isHeading) >= 0 || !isField(c.Node) && c.Expanded == nil && !hasRole(c.Node, "listbox") &&
			(isControl(c.Node) || n.score(s.Text(c.Region), strictly) > 0 && n.identified(c.Node) == 0)
	})
	return append(found, s.underHeadings(n)...)
}
