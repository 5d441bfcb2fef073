package match

import (
	"regexp"
	"slices"
	"strings"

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
	// single is set for a place whose contents are counted, so that it must be one.
	single bool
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
	if t == s.pinned && t != nil && s.fit(s.pin.from, corev1.Kind_KIND_UNSPECIFIED, s.purpose) > 0 {
		return found(t, []Region{s.pin}, exact)
	}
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
		whole := s.as(verbatim(t))
		whole.retried = t.GetOrdinal() != 0 // The "first" of "the first Amount" is no noun to leave out.
		if result := whole.find(); result.Score >= decorated*related {
			return result
		}
	}
	if radio := s.radioOfGroup(); len(radio.Matches) > 0 {
		return radio
	}
	if within := t.GetWithin(); within != nil {
		place := orAlternatives(within, func(each *corev1.Target) Result {
			return search{Page: s.Page, target: each, purpose: AsPlace, single: s.counting || t.GetOrdinal() != 0}.find()
		})
		// To press a button by its name, "the welcome dialog" is the one that is open, whatever it says.
		if len(place.Matches) == 0 && within.GetKind() == corev1.Kind_KIND_DIALOG && s.as(within).name().described && s.purpose == ToClick && (t.GetName() != "" || t.GetDuty() == corev1.Duty_DUTY_CLOSE) {
			if open := s.Find(&corev1.Target{Kind: corev1.Kind_KIND_DIALOG}, AsPlace); len(open.Matches) == 1 {
				place = found(within, open.Matches, implied)
			}
		}
		// The box that a field is in is no field.
		if within.GetKind() == corev1.Kind_KIND_BOX && s.purpose == ToType && !slices.ContainsFunc(place.Matches, func(r Region) bool { return !isField(r.Node) }) {
			section := proto.CloneOf(within)
			section.Kind = corev1.Kind_KIND_SECTION
			if other := s.Find(section, AsPlace); len(other.Matches) > 0 {
				place = other
			}
		}
		if len(place.Matches) == 0 {
			// A question may be a page of its own, where the author expects a dialog.
			if duty := t.GetDuty(); within.GetKind() == corev1.Kind_KIND_DIALOG && within.GetName() == "" && (duty == corev1.Duty_DUTY_CONFIRM || duty == corev1.Duty_DUTY_CANCEL) && s.asksToConfirm() {
				s.scopes = []Region{s.Main()}
				return s.onDuty()
			}
			// "Terms of service" may be one name after all.
			whole := &corev1.Target{Name: determiner.ReplaceAllString(t.GetWords(), ""), Quoted: true, Words: t.GetWords()}
			if result := s.as(whole).find(); !t.GetQuoted() && t.GetSelector() == nil && t.GetKindWord() == "" && len(result.Matches) > 0 {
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
		if s.scopes = s.WithPanels(place.Matches); within.GetKind() == corev1.Kind_KIND_DROPDOWN && s.purpose == ToSee {
			s.scopes = append(s.scopes, s.OpenLists(place.Matches)...)
		}
		result := s.orInHeader(s.inScopes())
		if len(result.Matches) == 0 && s.mayBeInAnother() {
			if other := s.inAllOfKind(within.GetKind()); len(other.Matches) == 1 {
				result = other
			}
		}
		if result.Score = min(result.Score, place.Score); len(result.Matches) == 0 && place.Weak && result.Missing == t {
			// The place may have been mistaken, if the target is somewhere else.
			s.scopes = []Region{s.Whole()}
			result.Unsure = result.Unsure || t.GetName() != "" && len(s.candidates()) > 0
		}
		return result
	}
	return s.inScopes()
}

// mayBeInAnother is true for a click on a name in "the list", which is then whichever list has it.
func (s search) mayBeInAnother() bool {
	within := s.target.GetWithin()
	return s.purpose == ToClick && s.target.GetName() != "" && within.GetKind() == corev1.Kind_KIND_LIST &&
		proto.Equal(within, &corev1.Target{Kind: within.GetKind(), KindWord: within.GetKindWord(), Words: within.GetWords()})
}

func (s search) inAllOfKind(kind corev1.Kind) Result {
	s.scopes = nil
	for _, i := range s.outermost(s.Whole(), func(i int) bool { return kindFit(s.nodes[i], kind) > 0 && !s.inFurniture(i) && !s.hasOwnHeading(i) }) {
		s.scopes = append(s.scopes, s.region(i))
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
		// Of two tables, one may be of such things and the other only have rows.
		case len(only.Matches) > 0 && result.Score < only.Score-margin:
		case len(only.Matches) > 0 && result.Score <= only.Score+margin:
			return Result{Missing: s.target.GetWithin(), Unsure: true}
		default:
			only = result
		}
	}
	return only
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
	case t.GetSelector() != nil:
		return s.bySelector()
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
		return s.withoutSuggestions(s.otherwise(s.choose(s.candidates(), t.GetOrdinal())))
	}
	anchors := s.findAnchors(t.GetAnchor(), s.scopes)
	if len(anchors.Matches) == 0 && t.GetKind() == corev1.Kind_KIND_ROW {
		anchors.Matches, anchors.Score = s.cellsSaying(t.GetAnchor().GetName()), decorated
	}
	if len(anchors.Matches) == 0 && s.meansAccountMenu() {
		return s.otherwise(Result{Missing: t, Unsure: true})
	} else if len(anchors.Matches) == 0 {
		return s.withoutPart(anchors)
	}
	result := s.choose(s.related(anchors.Matches), t.GetOrdinal())
	result.Exact, result.Score = result.Exact && anchors.Exact, min(result.Score, anchors.Score)
	// What the rules know when they see it in other rows is not in this one.
	if result.Unsure && t.GetName() != "" && anchors.Score >= partial && s.record(anchors.Matches[0].from) >= 0 && slices.ContainsFunc(s.candidates(), func(c candidate) bool { return s.record(c.from) >= 0 }) {
		result.Unsure = false
	}
	return s.otherwise(result)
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

var determiner = regexp.MustCompile(`^(?i:the|an?|my|our|your|that one|that) `)

// literally tries all the author's words as a control's name, since the grammar
// cannot know that "Pay on delivery" or "Main menu" is one.
func (s search) literally() []candidate {
	t := s.target
	whole := determiner.ReplaceAllString(t.GetWords(), "")
	plainSight := s.purpose == ToSee && t.GetWithin() == nil && t.GetAnchor() == nil && t.GetAlternatives() == nil
	if t.GetQuoted() || t.GetDuty() != 0 || t.GetSelector() != nil || whole == t.GetName() || whole == "" || t.GetName() == "" && whole != t.GetWords() && t.GetOrdinal() == 0 ||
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
			if score := s.labelled(i, n, strictly); score >= equivalent || score >= decorated && len(n.words) > 1 && t.GetOrdinal() == 0 && !hasDigit(node.GetName()) {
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
