package match

import (
	"slices"
	"strings"

	"github.com/jinzhu/inflection"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Other ways to take a target's words, where the plain way finds nothing.

// readings returns what a target means first of all, where its noun is not being used as a kind.
func (s search) readings() []*corev1.Target {
	t := s.target
	kind, noun := t.GetKind(), t.GetKindWord()
	if t.GetDuty() != 0 || kind == corev1.Kind_KIND_UNSPECIFIED {
		return nil
	}
	asName := withoutKind(t)
	asName.Name, asName.KindWord, asName.Alternatives = strings.TrimSpace(t.GetName()+" "+noun), "", nil
	switch {
	// The Action dropdown is no button, nor is the filter that is typed in.
	case (s.purpose == ToType || s.purpose == ToOpen) && !t.GetQuoted() && !inputKinds[kind] && (noun != "text" || t.GetName() == ""), noun == "filter" && (s.purpose == AsPlace || s.purpose == asAnchor):
		return []*corev1.Target{asName}
	// "The left menu" is the sidebar, unless one has popped up.
	case s.purpose == AsPlace && kind == corev1.Kind_KIND_MENU && t.GetName() == "" && IsSide(t.GetPosition()) &&
		len(s.outermost(s.Whole(), func(i int) bool { return s.nodes[i].GetFloating() && s.popup(i) == i && s.shown(i) })) == 0:
		asName.Name, asName.Verbatim, asName.Kind = "", "", corev1.Kind_KIND_SIDEBAR
		return []*corev1.Target{asName}
	// "The list on the left" is in the sidebar, if that has one, however much larger the page's other lists are.
	case s.purpose == AsPlace && kind == corev1.Kind_KIND_LIST && t.GetWithin() == nil && IsSide(t.GetPosition()):
		aside := proto.CloneOf(t)
		aside.Position, aside.Within = nil, &corev1.Target{Kind: corev1.Kind_KIND_SIDEBAR, Position: t.GetPosition()}
		return []*corev1.Target{aside}
	// "Open the orders table" follows a link to it.
	case s.purpose == ToClick && kind == corev1.Kind_KIND_TABLE && t.GetName() != "":
		asName.Name, asName.Kind, asName.Quoted = t.GetName(), corev1.Kind_KIND_LINK, true
		return []*corev1.Target{asName}
	// "3 messages" and "the last page" are things in a list.
	case (noun == "message" || noun == "page" || noun == "notification") && !t.GetQuoted() && !s.name().capitalised() && (s.counting || t.GetOrdinal() != 0 || t.GetHolding() != nil):
		return []*corev1.Target{asName}
	}
	return nil
}

var inputKinds = map[corev1.Kind]bool{
	corev1.Kind_KIND_FIELD: true, corev1.Kind_KIND_BOX: true, corev1.Kind_KIND_DROPDOWN: true, corev1.Kind_KIND_MENU: true, corev1.Kind_KIND_LIST: true,
}

// kindsBesides gives what else people mean by a noun.
var kindsBesides = map[string][]corev1.Kind{
	"header":       {corev1.Kind_KIND_COLUMN, corev1.Kind_KIND_HEADING},
	"heading":      {corev1.Kind_KIND_COLUMN},
	"confirmation": {corev1.Kind_KIND_MESSAGE},
	"popup":        {corev1.Kind_KIND_MENU, corev1.Kind_KIND_MESSAGE},
	"pop-up":       {corev1.Kind_KIND_MENU, corev1.Kind_KIND_MESSAGE},
	"message":      {corev1.Kind_KIND_ITEM},
	"line":         {corev1.Kind_KIND_ITEM},
	"panel":        {corev1.Kind_KIND_DIALOG, corev1.Kind_KIND_SIDEBAR},
	"sidebar":      {corev1.Kind_KIND_SECTION},
	"editor":       {corev1.Kind_KIND_SECTION},
	"box":          {corev1.Kind_KIND_SECTION},
	"filter":       {corev1.Kind_KIND_FIELD, corev1.Kind_KIND_ROW, corev1.Kind_KIND_SECTION},
	"table":        {corev1.Kind_KIND_ROW},
	"row":          {corev1.Kind_KIND_CARD},
	"menu":         {corev1.Kind_KIND_NAVIGATION, corev1.Kind_KIND_HEADER},
}

// asOtherKind is tried when nothing of the kind that the author named fits. For
// an action, a name that the page has exactly will do whatever it is on.
func (s search) asOtherKind() (Result, bool) {
	t := s.target
	others := slices.Clone(kindsBesides[t.GetKindWord()])
	acting := s.purpose == ToClick || s.purpose == ToChoose || s.purpose == ToPoint
	if t.GetName() != "" && acting && !kindRules[t.GetKind()].definite {
		others = append(others, corev1.Kind_KIND_UNSPECIFIED)
	}
	for _, kind := range others {
		// A row may be about a table, as in a list of a database's, but a table that has gone is not there as a row.
		if t.GetKind() == corev1.Kind_KIND_TABLE && kind == corev1.Kind_KIND_ROW && (s.purpose != AsPlace || t.GetName() == "" || s.name().capitalised()) {
			continue
		}
		other := proto.CloneOf(t)
		other.Kind, other.KindWord = kind, ""
		if t.GetName() == "" && kind != corev1.Kind_KIND_MESSAGE && kind != corev1.Kind_KIND_MENU && kind != corev1.Kind_KIND_DIALOG && t.GetAnchor() == nil && t.GetPosition() == nil && t.GetOrdinal() == 0 {
			continue
		}
		if other.Quoted = other.GetQuoted() || kind == corev1.Kind_KIND_UNSPECIFIED; kind == corev1.Kind_KIND_MESSAGE {
			other.KindWord = t.GetKindWord()
		}
		again := s.as(other)
		again.retried = true
		result := again.inScopes()
		// Part of a field's label is no name. Only a menu that has popped up is a pop-up, and a card that has a table in it is no row.
		result.Matches = slices.DeleteFunc(result.Matches, func(r Region) bool {
			return kind == corev1.Kind_KIND_UNSPECIFIED && isField(r.Node) && result.Score < decorated*related || kind == corev1.Kind_KIND_MENU && s.popup(r.from) < 0 || t.GetKind() == corev1.Kind_KIND_ROW && slices.ContainsFunc(s.nodes[r.from:r.to], isTable)
		})
		if len(result.Matches) > 0 {
			return result, true
		}
	}
	return Result{}, false
}

// otherwise tries, for a name with no kind that matched nothing, what else its words could be.
func (s search) otherwise(result Result) Result {
	t, n := s.target, s.name()
	// "The bar at the bottom" is whatever is there, if nothing is surely a bar.
	if t.GetPosition() != nil && s.purpose == AsPlace && n.described && t.GetKind() == corev1.Kind_KIND_UNSPECIFIED && t.GetAnchor() == nil && (len(result.Matches) == 0 || result.Weak) {
		if there := s.vicinity(); len(there.Matches) > 0 && (len(result.Matches) == 0 || vagueNouns[n.joined]) {
			return found(t, there.Matches, implied)
		}
	}
	aside := len(result.Matches) > 0 && !slices.ContainsFunc(result.Matches, func(r Region) bool { return !s.inFurniture(r.from) && !s.inSidebar(r.from) })
	if s.mayBeWholePage() && (result.Weak && s.mainIsCalled(n) || aside && !result.Exact && s.topic()[stem(n.joined)]) {
		if headed := s.underHeadings(n); len(headed) == 1 && !s.inSidebar(headed[0].from) {
			return found(t, []Region{headed[0].Region}, partial+margin)
		}
		return found(t, []Region{s.Main()}, partial+margin)
	}
	// Many things that only seem to be "the delivery-routes study" give way to one that is called delivery-routes.
	if name, _ := withoutNoun(t); name != "" && result.Weak && len(result.Matches) > 1 && s.purpose == ToClick && !s.retried && t.GetKind() == corev1.Kind_KIND_UNSPECIFIED {
		if named := s.otherwise(Result{Missing: t}); len(named.Matches) == 1 {
			return named
		}
	}
	if len(result.Matches) > 0 || result.Missing != t || s.retried {
		return result
	}
	if t.GetKind() == corev1.Kind_KIND_FOOTER && s.purpose == AsPlace && t.GetName() == "" && t.GetAnchor() == nil {
		if foot := s.lowest(); len(foot) > 0 {
			return found(t, foot, implied)
		}
	}
	// In "under Create new table" and "Nora Field is listed", the noun is part of the name.
	if name := t.GetName() + " " + t.GetKindWord(); t.GetKindWord() != "" && !t.GetQuoted() && n.capitalised() && t.GetAnchor() == nil && strings.HasPrefix(Fold(t.GetWords()), Fold(name)) {
		if strings.HasPrefix(Fold(t.GetWords()), Fold(name)+"s") {
			name += "s"
		}
		if whole := s.as(&corev1.Target{Name: name, Quoted: true, Words: t.GetWords()}).inScopes(); whole.Exact {
			return whole
		}
	}
	// "The size dropdown (it shows 100%)" may be a plain button that says so.
	if kind := t.GetKind(); (kind == corev1.Kind_KIND_DROPDOWN || kind == corev1.Kind_KIND_MENU) && n.described && len(t.GetHolding()) == 1 && s.purpose == ToClick {
		if button := s.as(&corev1.Target{Name: t.GetHolding()[0], Quoted: true, Kind: corev1.Kind_KIND_BUTTON, Words: t.GetWords()}).inScopes(); button.Exact {
			return button
		}
	}
	// In a program for mail, "the message" is the one that is open.
	if t.GetKindWord() == "message" && t.GetName() == "" && t.GetHolding() == nil && t.GetOrdinal() == 0 && !s.counting && strings.HasPrefix(Fold(t.GetWords()), "the ") && s.Main().from > 0 && calledWith(s.Main().Node, mailWords) {
		return found(t, []Region{s.Main()}, partial+margin)
	}
	if s.meansAccountMenu() {
		if menu, ok := s.signOutMenu(); ok && s.qualifies(menu) && slices.ContainsFunc(s.scopes, func(r Region) bool { return r.holds(menu.from) }) {
			return found(t, []Region{menu}, hinted)
		}
	}
	if t.GetKind() != corev1.Kind_KIND_UNSPECIFIED && (t.GetKindWord() != "" || !IsRecordKind(t.GetKind())) {
		if other, ok := s.asOtherKind(); ok {
			return other
		}
		return result
	}
	var other Result
	// A noun beside a name says what it is, and only the name is on the page: "order #1002", "the docs folder".
	name, noun := withoutNoun(t)
	if parts := strings.Fields(t.GetName()); name == "" && n.described && len(parts) == 2 && s.purpose != ToType && s.topic()[stem(parts[1])] {
		name, noun = parts[0], parts[1]
	}
	if name != "" && (noun != "page" || s.purpose != ToSee) {
		short := proto.CloneOf(t)
		if short.Name, short.KindWord, short.Quoted, short.Verbatim = name, noun, true, ""; s.purpose == asAnchor {
			other = s.findAnchors(short, s.scopes)
		} else {
			other = s.as(short).inScopes()
		}
		// "The delete account" is not a Delete button.
		other.Matches = slices.DeleteFunc(other.Matches, func(r Region) bool { return hasRole(r.Node, "button") && !newName(name, false).capitalised() })
	}
	switch {
	case len(other.Matches) > 0, t.GetKind() != corev1.Kind_KIND_UNSPECIFIED:
	case s.purpose == AsPlace && !n.described:
		// "On Oslo" is in its row.
		card := &corev1.Target{Name: t.GetName(), Quoted: t.GetQuoted(), Kind: corev1.Kind_KIND_CARD, Anchor: t.GetAnchor(), Relation: t.GetRelation(), Words: t.GetWords()}
		if other = s.as(card).inScopes(); len(other.Matches) == 0 && t.GetKindWord() != "" {
			s.purpose = ToPoint
			other = s.inScopes()
		}
	case (s.purpose == AsPlace || s.purpose == ToClick) && n.described && !pageNames[n.joined] && t.GetAnchor() != nil && anyThing[n.joined]:
		// "The record for Oslo" is its row.
		other = s.as(&corev1.Target{Kind: corev1.Kind_KIND_ITEM, Anchor: t.GetAnchor(), Relation: t.GetRelation(), Words: t.GetWords()}).inScopes()
	case s.purpose == AsPlace && n.described && !pageNames[n.joined] && t.GetAnchor() == nil:
		// "The results" is their list, and "the revision" the one item of its.
		if c, score := s.listOf(n, s.scopes[0], false); score > 0 && len(s.scopes) == 1 && (inflection.Singular(n.joined) != n.joined || len(c.items) == 1) {
			other = found(t, []Region{c.Region}, max(score, partial+margin))
		}
	case s.purpose == ToClick && n.described && t.GetAnchor() == nil && len(s.scopes) == 1 && anyThing[n.words[len(n.words)-1]]:
		// "The search result" is the only one.
		if things, score := s.things(n, s.scopes[0]); len(things) == 1 && score > implied {
			other = found(t, s.handles(things), min(score, hinted))
		}
	case titleWords[n.joined] && s.purpose != ToType && t.GetWithin() != nil && len(s.scopes) == 1 && s.IsRecord(s.scopes[0]):
		other = found(t, s.titleOf(s.scopes[0]), partial+margin)
	case (s.purpose == AsPlace || s.purpose == ToSee) && t.GetWithin() == nil && t.GetAnchor() == nil && pageNames[n.joined]:
		return s.findPage(t)
	}
	if len(other.Matches) > 0 {
		return other
	}
	if titled := s.bySubject(); len(titled) == 1 {
		return found(t, titled, partial)
	}
	// "The floor lamp" may be a row's name, letter for letter.
	if s.purpose == AsPlace && t.GetKind() == corev1.Kind_KIND_UNSPECIFIED && n.described && len(n.words) > 1 && t.GetAnchor() == nil {
		if row := s.as(&corev1.Target{Name: t.GetName(), Quoted: true, Kind: corev1.Kind_KIND_ROW, Words: t.GetWords()}).inScopes(); row.Exact {
			return row
		}
	}
	if s.mayBeWholePage() && (s.topic().bears(n.joined) > 0 || s.mainIsCalled(n)) {
		return found(t, []Region{s.Main()}, partial+margin)
	}
	return result
}

// bySubject takes "the invoice PDF issue" for the issues whose link has those words.
func (s search) bySubject() (links []Region) {
	t, n := s.target, s.name()
	last := len(n.words) - 1
	if s.purpose != ToClick || !n.described || last < 1 || t.GetKind() != corev1.Kind_KIND_UNSPECIFIED || t.GetAnchor() != nil || t.GetOrdinal() != 0 || len(s.scopes) != 1 || s.topic().bears(n.words[last]) == 0 {
		return nil
	}
	things, _ := s.things(newName(n.words[last], false), s.scopes[0])
	for _, thing := range things {
		for _, i := range s.outermost(thing, func(i int) bool { return hasRole(s.nodes[i], "link") && s.shown(i) }) {
			if len(words(s.nodes[i].GetName())) > last+1 && s.Position(s.region(i), strings.Join(n.words[:last], " ")) >= 0 && s.qualifies(thing) {
				links = append(links, s.region(i))
			}
		}
	}
	return links
}

// mayBeWholePage is true for a place such as "the ticket", which on a page about one ticket is all of it.
func (s search) mayBeWholePage() bool {
	t, n := s.target, s.name()
	bare := t.GetWithin() == nil && t.GetAnchor() == nil && t.GetOrdinal() == 0 && t.GetHolding() == nil && t.GetPosition() == nil
	return bare && s.purpose == AsPlace && t.GetKind() == corev1.Kind_KIND_UNSPECIFIED &&
		n.described && len(n.words) == 1 && inflection.Singular(n.joined) == n.joined && !partsOfPages[n.joined]
}

func (p *Page) mainIsCalled(n name) bool {
	return p.Main().from > 0 && n.identified(p.Main().Node) == hinted
}

var (
	// pageNames are pages even without the word "page".
	pageNames  = wordSet("dashboard homepage inbox checkout")
	mailWords  = wordSet("mail email")
	vagueNouns = wordSet("bar strip side half area")
	// partsOfPages are never the whole of one.
	partsOfPages = wordSet("preview summary description search filter")
	// titleWords are for what a record is known by.
	titleWords = wordSet("name title subject")
	// commonNouns may follow a name in lower case.
	commonNouns = wordSet("folder directory file project user repository repo branch task todo page board group category schema section operation property parameter milestone node item record product plan package table database username account ticket post article tag label channel course book")
)

func withoutNoun(t *corev1.Target) (name, noun string) {
	all := strings.Fields(t.GetName())
	if t.GetQuoted() || len(all) < 2 {
		return "", ""
	}
	lower := func(word string) bool {
		return word == strings.ToLower(word) && !strings.ContainsFunc(word, func(r rune) bool { return !isLetter(r) })
	}
	first, last := all[0], all[len(all)-1]
	determined := determiner.MatchString(t.GetWords())
	switch {
	case lower(first) && !appearances[first] && (!lower(all[1]) || commonNouns[first]) && (determined || commonNouns[first] || hasDigit(all[1])):
		return strings.Join(all[1:], " "), first
	case determined && len(all) > 2 && lower(first) && !appearances[first] && titleWords[all[1]] && !lower(all[2]):
		return strings.Join(all[2:], " "), first
	case determined && lower(last) && (!lower(all[len(all)-2]) || commonNouns[last] || len(all) > 2):
		return strings.Join(all[:len(all)-1], " "), last
	}
	return "", ""
}
