package match

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/jinzhu/inflection"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Result is what a description means on a page.
type Result struct {
	// Matches tie for the best fit, in page order. More than one is ambiguous.
	Matches []Region
	// Score is how well they fit, up to 1.
	Score float64
	// Exact is false if a better match could still arrive on a loading page.
	Exact bool
	// Weak is set if the matches have only part of a name or a class to go by.
	Weak bool
	// Whole is set if the match is the row or card that holds the target somewhere.
	Whole bool
	// Missing is, when there are no matches, the part of the description that
	// was not found: the target itself, its place or its anchor.
	Missing *corev1.Target
	// Unsure is set when there are no matches but the element may be there,
	// under a description that the rules cannot recognise.
	Unsure bool
}

type candidate struct {
	Region
	score float64
}

// A search is one target being looked for.
type search struct {
	*Page
	target  *corev1.Target
	purpose Purpose
	scopes  []Region
	// counting is set if all that fit are wanted, so that no tie is broken.
	counting bool
	// retried is set while another kind is being tried.
	retried bool
}

// Find returns the elements that target means or, if there are none, those of its first alternative that has any.
func (p *Page) Find(target *corev1.Target, purpose Purpose) Result {
	return orAlternatives(target, func(t *corev1.Target) Result {
		return search{Page: p, target: t, purpose: purpose}.find()
	})
}

func orAlternatives(target *corev1.Target, find func(*corev1.Target) Result) Result {
	result := find(target)
	for _, alternative := range target.GetAlternatives() {
		if len(result.Matches) > 0 {
			break
		}
		if other := find(alternative); len(other.Matches) > 0 {
			result = other
		} else {
			result.Unsure = result.Unsure || other.Unsure
		}
	}
	return result
}

func (s search) find() Result {
	t := s.target
	if t.GetFocused() {
		return s.findFocused(t, s.purpose)
	}
	s.scopes = []Region{s.Whole()}
	if literal := s.literally(); literal != nil {
		s.target = &corev1.Target{Name: t.GetWords(), Words: t.GetWords()}
		return s.choose(literal, 0)
	}
	for _, other := range s.readings() {
		if result := s.as(other).find(); len(result.Matches) > 0 && (result.Score > implied || s.as(other).isThing()) {
			return result
		}
	}
	if t.GetVerbatim() != "" {
		if result := s.as(verbatim(t)).find(); result.Score >= decorated*related {
			return result
		}
	}
	if within := t.GetWithin(); within != nil {
		place := s.Find(within, AsPlace)
		if len(place.Matches) == 0 {
			// A question may be a page of its own, where the author expects a dialog.
			if duty := t.GetDuty(); within.GetKind() == corev1.Kind_KIND_DIALOG && within.GetName() == "" && (duty == corev1.Duty_DUTY_CONFIRM || duty == corev1.Duty_DUTY_CANCEL) && s.asksToConfirm() {
				s.scopes = []Region{s.Main()}
				return s.onDuty()
			}
			// "Terms of service" may be one name after all.
			whole := &corev1.Target{Name: determiner.ReplaceAllString(t.GetWords(), ""), Quoted: true, Words: t.GetWords()}
			if result := s.as(whole).find(); !t.GetQuoted() && t.GetKindWord() == "" && len(result.Matches) > 0 {
				return result
			}
			return s.withoutPart(place)
		}
		// The rows of two tables are not added up.
		if kind := within.GetKind(); s.counting && len(place.Matches) > 1 && kind != corev1.Kind_KIND_VICINITY && kind != corev1.Kind_KIND_COLUMN {
			return s.countInOneOf(place.Matches)
		}
		// What is drawn in a text field is its neighbour in the markup.
		for at, r := range place.Matches {
			if r.GetTag() == "input" && s.parent[r.from] >= 0 && s.boxOf(s.parent[r.from]).GetHeight() < 2*r.GetBox().GetHeight() {
				place.Matches[at] = s.region(s.parent[r.from])
			}
		}
		s.scopes = place.Matches
		result := s.inScopes()
		if result.Score = min(result.Score, place.Score); len(result.Matches) == 0 && place.Weak && result.Missing == t {
			// The place may have been mistaken, if the target is somewhere else.
			s.scopes = []Region{s.Whole()}
			result.Unsure = result.Unsure || t.GetName() != "" && len(s.candidates()) > 0
		}
		return result
	}
	return s.inScopes()
}

// countInOneOf counts in the one of several places that has any such things.
func (s search) countInOneOf(places []Region) Result {
	only := Result{Missing: s.target}
	for _, place := range places {
		s.scopes = []Region{place}
		switch result := s.inScopes(); {
		case len(result.Matches) == 0:
			only.Unsure = only.Unsure || result.Unsure && len(only.Matches) == 0
		case len(only.Matches) > 0:
			return Result{Missing: s.target.GetWithin(), Unsure: true}
		default:
			only = result
		}
	}
	return only
}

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
	case (s.purpose == ToType || s.purpose == ToOpen) && !t.GetQuoted() && !inputKinds[kind], noun == "filter" && (s.purpose == AsPlace || s.purpose == asAnchor):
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
		other := proto.CloneOf(t)
		other.Kind, other.KindWord = kind, ""
		if t.GetName() == "" && kind != corev1.Kind_KIND_MESSAGE && kind != corev1.Kind_KIND_MENU && kind != corev1.Kind_KIND_DIALOG && t.GetAnchor() == nil && t.GetPosition() == nil && t.GetOrdinal() == 0 {
			continue
		}
		if kind == corev1.Kind_KIND_UNSPECIFIED {
			other.Quoted = true
		} else if kind == corev1.Kind_KIND_MESSAGE {
			other.KindWord = t.GetKindWord()
		}
		again := s.as(other)
		again.retried = true
		if result := again.inScopes(); len(result.Matches) > 0 {
			return result, true
		}
	}
	return Result{}, false
}

// as is the same search for another description.
func (s search) as(target *corev1.Target) search {
	s.target = target
	return s
}

func verbatim(t *corev1.Target) *corev1.Target {
	plain := proto.CloneOf(t)
	plain.Name, plain.Verbatim = t.GetVerbatim(), ""
	if t.GetReason() == "" {
		plain.Ordinal, plain.Colour, plain.Size, plain.State, plain.Position = 0, "", 0, 0, nil
	}
	return plain
}

func (s search) inScopes() Result {
	t := s.target
	switch {
	case t.GetDuty() != corev1.Duty_DUTY_UNSPECIFIED:
		return s.onDuty()
	case t.GetKind() == corev1.Kind_KIND_VICINITY:
		return s.vicinity()
	case t.GetKind() == corev1.Kind_KIND_PAGE && s.purpose != ToClick:
		return s.findPage(t)
	case t.GetKind() == corev1.Kind_KIND_ROW && strings.Contains(t.GetKindWord(), "head"):
		var rows []Region
		for _, header := range s.headers(s.scopes) {
			if row := s.ancestor(header, isRow); row >= 0 && (len(rows) == 0 || rows[len(rows)-1].from != row) {
				rows = append(rows, s.region(row))
			}
		}
		return found(t, rows, exact)
	case t.GetKind() == corev1.Kind_KIND_CELL || t.GetKind() == corev1.Kind_KIND_COLUMN:
		if result := s.inTable(); len(result.Matches) > 0 {
			return result
		}
	case s.isThing():
		if result := s.findThings(); len(result.Matches) > 0 || !result.Unsure {
			return result
		}
	}
	if t.GetAnchor() == nil {
		return s.otherwise(s.choose(s.candidates(), t.GetOrdinal()))
	}
	anchors := s.findAnchors(t.GetAnchor(), s.scopes)
	if len(anchors.Matches) == 0 && s.meansAccountMenu() {
		return s.otherwise(Result{Missing: t, Unsure: true})
	} else if len(anchors.Matches) == 0 {
		return s.withoutPart(anchors)
	}
	result := s.choose(s.related(anchors.Matches), t.GetOrdinal())
	result.Exact, result.Score = result.Exact && anchors.Exact, min(result.Score, anchors.Score)
	return s.otherwise(result)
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
	if len(result.Matches) > 0 || result.Missing != t || s.retried {
		return result
	}
	if s.meansAccountMenu() {
		if menu, ok := s.signOutMenu(); ok && s.qualifies(menu) && slices.ContainsFunc(s.scopes, func(r Region) bool { return r.holds(menu.from) }) {
			return found(t, []Region{menu}, hinted)
		}
	}
	if t.GetKind() != corev1.Kind_KIND_UNSPECIFIED {
		if other, ok := s.asOtherKind(); ok {
			return other
		}
		return result
	}
	var other Result
	// A noun beside a name says what it is, and only the name is on the page: "order #1002", "the docs folder".
	if name, noun := withoutNoun(t); name != "" {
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
	case len(other.Matches) > 0:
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
	case titleWords[n.joined] && t.GetWithin() != nil && len(s.scopes) == 1 && s.IsRecord(s.scopes[0]):
		other = found(t, s.titleOf(s.scopes[0]), partial+margin)
	case (s.purpose == AsPlace || s.purpose == ToSee) && t.GetWithin() == nil && t.GetAnchor() == nil && pageNames[n.joined]:
		return s.findPage(t)
	}
	if len(other.Matches) > 0 {
		return other
	}
	// On a page about one ticket, "the ticket" is all of it.
	if s.purpose == AsPlace && n.described && len(n.words) == 1 && t.GetWithin() == nil && t.GetAnchor() == nil && t.GetOrdinal() == 0 && t.GetHolding() == nil && t.GetPosition() == nil &&
		s.topic()[stem(n.joined)] && inflection.Singular(n.joined) == n.joined && !partsOfPages[n.joined] {
		return found(t, []Region{s.Main()}, partial+margin)
	}
	return result
}

var (
	// pageNames are pages even without the word "page".
	pageNames  = wordSet("dashboard homepage inbox checkout")
	vagueNouns = wordSet("bar strip side half area")
	// partsOfPages are never the whole of one.
	partsOfPages = wordSet("preview summary description search filter")
	// titleWords are for what a record is known by.
	titleWords = wordSet("name title subject")
	// commonNouns may follow a name in lower case.
	commonNouns = wordSet("folder directory file project user repository repo branch task todo page board group category schema section operation property parameter milestone node item record product plan package table database")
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
	case determined && lower(last) && (!lower(all[len(all)-2]) || commonNouns[last] || len(all) > 2):
		return strings.Join(all[:len(all)-1], " "), last
	}
	return "", ""
}

func (p *Page) findFocused(target *corev1.Target, purpose Purpose) Result {
	// The last is the innermost, when the focus is in a frame.
	for i, node := range slices.Backward(p.nodes) {
		if node.GetFocused() && p.fit(i, corev1.Kind_KIND_UNSPECIFIED, purpose) > 0 {
			return Result{Matches: []Region{p.region(i)}, Exact: true, Score: exact}
		}
	}
	return Result{Missing: target}
}

var determiner = regexp.MustCompile(`^(?i:the|an?|my|our|your) `)

// literally tries all the author's words as a control's name, since the grammar
// cannot know that "Pay on delivery" or "Main menu" is one.
func (s search) literally() []candidate {
	t := s.target
	whole := determiner.ReplaceAllString(t.GetWords(), "")
	plainSight := s.purpose == ToSee && t.GetWithin() == nil && t.GetAnchor() == nil && t.GetAlternatives() == nil
	if t.GetQuoted() || t.GetDuty() != 0 || whole == t.GetName() || whole == "" || t.GetName() == "" && whole != t.GetWords() && t.GetOrdinal() == 0 ||
		s.purpose == AsPlace || plainSight || s.counting {
		return nil
	}
	n := newName(whole, true)
	var found []candidate
	for i, node := range s.nodes {
		if !isControl(node) {
			continue
		}
		if fit := s.fit(i, corev1.Kind_KIND_UNSPECIFIED, s.purpose); fit > 0 && s.reachable(i, 0, s.purpose, false) {
			if score := s.labelled(i, n, strictly); score >= equivalent {
				found = append(found, candidate{s.region(i), score * fit})
			}
		}
	}
	return found
}

// withoutPart is the result when the target's place or anchor was not found.
// Even if that part may be there unrecognised, a target that is nowhere on the
// page is surely not in it.
func (s search) withoutPart(part Result) Result {
	if part.Unsure && s.target.GetName() != "" {
		if anywhere := s.otherwise(s.choose(s.candidates(), 0)); len(anywhere.Matches) == 0 {
			return anywhere
		}
	}
	// "The thing for exports" may be one description, not a thing beside another.
	if t := s.target; part.Missing == t.GetAnchor() && t.GetKindWord() == "" && s.name().described && !s.as(t.GetAnchor()).name().capitalised() {
		return Result{Missing: t, Unsure: true}
	}
	return part
}

func (s search) name() name {
	t := s.target
	n := newName(t.GetName(), t.GetQuoted())
	symbol := !strings.ContainsFunc(n.joined, isLetter) && !hasDigit(n.joined) || n.joined == "x"
	n.described = symbol || !n.quoted && (t.GetKind() == corev1.Kind_KIND_ICON || !n.capitalised() && (t.GetKindWord() != "" || determiner.MatchString(t.GetWords())))
	n.quoted = n.quoted && !symbol
	return n
}

// candidates scores every element in scope by kind and name.
func (s search) candidates() []candidate {
	t := s.target
	switch kind := t.GetKind(); {
	case kindRules[kind].container && s.purpose != ToType && s.purpose != ToTick && s.purpose != ToOpen && s.purpose != ToExpand && s.purpose != ToUpload:
		return s.aliased(s.containers())
	case kind == corev1.Kind_KIND_MESSAGE && s.purpose != ToType:
		return s.aliased(s.messages())
	}
	n := s.name()
	// The label may also hold the noun, the row or the verb: "Main menu", "Remove Buy milk", "Choose Pro".
	var longer []name
	for _, more := range []string{t.GetKindWord(), t.GetAnchor().GetName(), t.GetWithin().GetName(), t.GetWithin().GetAnchor().GetName()} {
		if more != "" && t.GetName() != "" {
			longer = append(longer, newName(t.GetName()+" "+more, true))
		}
	}
	if s.purpose == ToChoose {
		longer = append(longer, newName("choose "+t.GetName(), true), newName("select "+t.GetName(), true))
	}
	var found []candidate
	s.each(func(i int, fit float64) {
		score := exact
		if t.GetName() != "" {
			score = s.named(i, n)
			for _, whole := range longer {
				score = max(score, when(score < exact && s.labelled(i, whole, strictly) >= equivalent, exact))
			}
		} else if fit < right && s.purpose == ToSee && kindRules[t.GetKind()].definite && t.GetKind() != corev1.Kind_KIND_DROPDOWN || !s.fitsNoun(i) {
			return // With no name to go by, a link is not "a button".
		}
		if score > 0 {
			found = append(found, candidate{s.region(i), score * fit})
		}
	})
	if t.GetName() == "" && t.GetReason() != "" && (s.purpose == ToSee || len(found) > 1) {
		return s.serving(t.GetReason())
	} else if t.GetName() == "" {
		return s.aliased(found)
	}
	if s.purpose == ToOpen || t.GetKind() == corev1.Kind_KIND_DROPDOWN || t.GetKind() == corev1.Kind_KIND_FIELD && s.purpose != ToType {
		found = append(found, s.standIns(n)...)
	}
	if best(found) < hinted*seeming || s.purpose == ToOpen && best(found) < decorated*seeming {
		found = append(found, s.besideLabel(n)...)
	}
	if s.purpose == AsPlace && !slices.ContainsFunc(found, func(c candidate) bool { return isField(c.Node) && c.score > decorated }) || t.GetKind() == corev1.Kind_KIND_BOX && s.purpose == ToSee {
		found = s.asPlaces(found, n)
	}
	if best(found) <= partial {
		found = append(found, s.described(n)...)
	}
	return s.aliased(found)
}

func best(found []candidate) float64 {
	top := 0.0
	for _, c := range found {
		top = max(top, c.score)
	}
	return top
}

// fitsNoun holds a target with no name to what its noun says: "the editor" is no search box.
func (s search) fitsNoun(i int) bool {
	node := s.nodes[i]
	switch s.target.GetKindWord() {
	case "editor", "text area", "textarea":
		return node.GetTag() != "input" && node.GetTag() != "select"
	case "slider":
		return hasRole(node, "slider")
	case "icon", "symbol":
		return !s.showsWords(i)
	}
	return true
}

// each visits the elements in scope that are of a fitting kind and state.
func (s search) each(visit func(i int, fit float64)) {
	anchored := s.target.GetAnchor() != nil || s.target.GetWithin() != nil
	// A thing is not inside itself, but a vicinity is made of things.
	inclusive := s.target.GetWithin() == nil || s.target.GetWithin().GetKind() == corev1.Kind_KIND_VICINITY
	done := 0
	for _, scope := range s.scopes {
		from := max(scope.from, done)
		if !inclusive && from == scope.from {
			from++
		}
		for i := from; i < scope.to; i++ {
			if fit := s.fit(i, s.target.GetKind(), s.purpose); fit > 0 && s.reachable(i, s.target.GetKind(), s.purpose, anchored) {
				visit(i, fit)
			}
		}
		done = max(done, scope.to)
	}
}

// choose keeps the candidates that tie for best, then applies the ordinal.
func (s search) choose(found []candidate, ordinal int32) Result {
	// A class on what wraps the whole page says which page it is, not where on it.
	found = slices.DeleteFunc(found, func(c candidate) bool {
		return c.score <= hinted && s.target.GetName() != "" && !isControl(c.Node) && s.wrapsPage(c.Region)
	})
	named := len(found) > 0
	found = s.inFront(s.distinct(slices.DeleteFunc(found, func(c candidate) bool { return !s.qualifies(c.Region) })))
	top := best(found)
	// "The search box" is whichever has the target beside it.
	wide := s.purpose == asAnchor && s.target.GetKind() != corev1.Kind_KIND_UNSPECIFIED && s.name().described && !IsRecordKind(s.target.GetKind())
	var matches []Region
	for _, c := range found {
		// "The second Edit link" counts those that are written a little differently too.
		// Where no place is surely the one, each that may be is searched.
		if c.score > top-margin || ordinal == 0 && (s.purpose == AsPlace && top <= partial && c.score > top-2.5*margin || wide && c.score >= partial) || (ordinal != 0 || s.counting) && s.target.GetName() != "" && c.score >= top*decorated && top > hinted && hasRole(c.Node, found[slices.IndexFunc(found, func(f candidate) bool { return f.score == top })].GetRole()) {
			matches = append(matches, c.Region)
		}
	}
	switch at := int(ordinal); {
	case len(matches) == 0:
		return Result{Missing: s.target, Unsure: !named && s.unsure()}
	case at > len(matches) || -at > len(matches):
		return Result{Missing: s.target}
	case at > 0:
		matches = matches[at-1 : at]
	case at < 0:
		matches = matches[len(matches)+at:][:1]
	case len(matches) > 1 && !s.counting:
		matches = s.breakTie(matches)
	}
	if s.purpose == ToClick && IsRecordKind(s.target.GetKind()) {
		matches = s.handles(matches)
	} else if s.purpose == ToClick || s.purpose == ToPoint {
		for at, r := range matches {
			matches[at] = s.backing(r)
		}
	}
	return Result{Matches: matches, Score: min(top, exact), Exact: top >= related && ordinal >= 0, Weak: top <= partial}
}

// distinct puts candidates in page order, and keeps one of those that stand for
// the same thing: a label and its control, or a button and the text inside it.
func (s search) distinct(found []candidate) []candidate {
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Or(a.from-b.from, cmp.Compare(b.score, a.score)) })
	type key struct {
		document string
		id       uint32
	}
	present := map[key]bool{}
	for _, c := range found {
		present[key{c.GetDocument(), c.GetId()}] = true
	}
	var kept []candidate
	for _, c := range found {
		label := s.ancestor(c.from, func(n *corev1.Node) bool { return n.GetLabelFor() != 0 })
		if label >= 0 && s.nodes[label].GetLabelFor() != c.GetId() && present[key{c.GetDocument(), s.nodes[label].GetLabelFor()}] {
			continue
		}
		if len(kept) == 0 || !kept[len(kept)-1].holds(c.from) {
			kept = append(kept, c)
			continue
		}
		// Of two that nest, the better fit stays; in a tie, the inner, unless
		// the outer is the control or is wanted for all that it holds.
		outer := &kept[len(kept)-1]
		keepOuter := hasRole(outer.Node, pressables...) && !hasRole(c.Node, "link", "button") || s.purpose == AsPlace || kindRules[s.target.GetKind()].container
		if c.score >= outer.score+margin || c.score > outer.score-margin && !keepOuter && c.from != outer.from {
			*outer = c
		}
	}
	return kept
}
