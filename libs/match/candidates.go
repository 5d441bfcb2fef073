package match

import (
	"cmp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Scoring the elements that a target could be, and keeping the best.

func (s search) name() name {
	t := s.target
	n := newName(t.GetName(), t.GetQuoted())
	symbol := !strings.ContainsFunc(n.joined, isLetter) && !hasDigit(n.joined) || n.joined == "x"
	n.described = symbol || !n.quoted && (t.GetKind() == corev1.Kind_KIND_ICON || !n.capitalised() && (t.GetKindWord() != "" || determiner.MatchString(t.GetWords())))
	// "The SQL editor" has its capitals whatever the page calls it.
	n.described = n.described || !n.quoted && t.GetKind() == corev1.Kind_KIND_FIELD && len(n.words) == 1 && len(n.text) > 2 && n.text == strings.ToUpper(n.text)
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
			// "The Name search box" is the one that says Name.
			if last := len(n.words) - 1; last > 0 && !n.quoted && takesObject[n.words[last]] && isField(s.nodes[i]) && s.own(i).bears(n.words[last]) > 0 {
				score = max(score, decorated*s.labelled(i, newName(strings.Join(n.words[:last], " "), false), strictly))
			}
			for _, whole := range longer {
				score = max(score, when(score < exact && s.labelled(i, whole, strictly) >= equivalent, exact))
			}
		} else if fit < right && s.purpose == ToSee && kindRules[t.GetKind()].definite && t.GetKind() != corev1.Kind_KIND_DROPDOWN || !s.fitsNoun(i) {
			return // With no name to go by, a link is not "a button".
		} else if fit < right && t.GetKind() == corev1.Kind_KIND_BUTTON && t.GetColour() != "" && !calledWith(s.nodes[i], badgeWords) {
			return // Nor, for its blue letters, is it a blue one.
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
	found = s.inSameNumber(found, n)
	if s.purpose == ToOpen || t.GetKind() == corev1.Kind_KIND_DROPDOWN || t.GetKind() == corev1.Kind_KIND_FIELD && s.purpose != ToType {
		found = append(found, s.standIns(n)...)
	}
	if best(found) < hinted*seeming || s.purpose == ToOpen && best(found) < decorated*seeming {
		found = append(found, s.besideLabel(n)...)
	}
	if best(found) < hinted*seeming && (t.GetWithin() != nil || t.GetAnchor() != nil) && (s.purpose == ToType || s.purpose == ToTick || s.purpose == ToOpen) {
		found = append(found, s.inColumn()...)
	}
	if s.purpose == AsPlace && !slices.ContainsFunc(found, func(c candidate) bool { return isField(c.Node) && c.score > decorated }) || t.GetKind() == corev1.Kind_KIND_BOX && s.purpose == ToSee {
		found = s.asPlaces(found, n)
	}
	if best(found) <= partial || t.GetAnchor() != nil || t.GetPosition() != nil {
		found = append(found, s.described(n)...)
	}
	return s.aliased(found)
}

// inSameNumber keeps "Comments" off the Comment button where there is a "Comments 2" tab.
func (s search) inSameNumber(found []candidate, n name) []candidate {
	asWritten := n
	asWritten.plural = n.joined
	if !slices.ContainsFunc(found, func(c candidate) bool {
		return isControl(c.Node) && hasDigit(c.GetName()) && asWritten.score(c.GetName(), strictly) == decorated
	}) {
		return found
	}
	return slices.DeleteFunc(found, func(c candidate) bool {
		return s.labelled(c.from, asWritten, strictly) == 0 && s.labelled(c.from, n, strictly) > 0
	})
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
	// A text field offers a list only if the author calls it a field, or has just typed in it.
	if kind := s.target.GetKind(); s.purpose == ToOpen && node.GetEditable() && kind != corev1.Kind_KIND_FIELD && kind != corev1.Kind_KIND_BOX {
		return node.GetFocused() && node.GetValue() != "" || kind == corev1.Kind_KIND_DROPDOWN && s.opensList(i)
	}
	// With no name to go by, a button that says what it does is no menu.
	if s.purpose == ToOpen && s.target.GetName() == "" && s.openerFit(i) == 0 && s.showsWords(i) && s.own(i).bears("menu") == 0 {
		return false
	}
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
	for at, c := range found {
		found[at].Region = s.narrowest(c.Region)
	}
	named := len(found) > 0 && (best(found) > partial || !s.name().described)
	found = s.inFront(s.distinct(slices.DeleteFunc(found, func(c candidate) bool { return !s.qualifies(c.Region) })))
	top := best(found)
	// "The search box" is whichever has the target beside it.
	wide := s.purpose == asAnchor && s.target.GetKind() != corev1.Kind_KIND_UNSPECIFIED && s.name().described && !IsRecordKind(s.target.GetKind())
	if s.isLandmark() && ordinal == 0 {
		for at, c := range found {
			found[at].score = max(c.score, when(c.score >= seeming, top))
		}
	}
	var matches []Region
	for _, c := range found {
		// "The second Edit link" counts those that are written a little differently too.
		// Where no place is surely the one, each that may be is searched.
		if c.score > top-margin || ordinal == 0 && ((s.purpose == AsPlace || s.purpose == asAnchor && s.name().described) && top <= partial && c.score > top-2.5*margin || wide && c.score >= partial) || (ordinal != 0 || s.counting) && s.target.GetName() != "" && c.score >= top*decorated && top > hinted && hasRole(c.Node, found[slices.IndexFunc(found, func(f candidate) bool { return f.score == top })].GetRole()) {
			matches = append(matches, c.Region)
		}
	}
	switch at := int(ordinal); {
	case len(matches) == 0:
		return Result{Missing: s.target, Unsure: !named && s.unsure()}
	case at > len(matches) || -at > len(matches):
		return Result{Missing: s.target, Unsure: top <= hinted && s.target.GetName() != "" && s.name().described && !s.isThing()}
	case at != 0:
		matches = Nth(matches, ordinal)
	case len(matches) > 1 && !s.counting:
		matches = s.breakTie(matches)
	}
	if s.purpose == ToClick && IsRecordKind(s.target.GetKind()) {
		matches = s.handles(s.namedLinks(matches))
	} else if s.purpose == ToClick || s.purpose == ToPoint {
		for at, r := range matches {
			matches[at] = s.backing(r)
		}
	}
	return Result{Matches: matches, Score: min(top, exact), Exact: top >= related && ordinal >= 0, Weak: top <= partial}
}

// Nth returns the one region that an ordinal picks, counting from the end if it is negative; none if there are too few.
func Nth(regions []Region, ordinal int32) []Region {
	at := int(ordinal) - 1
	if ordinal < 0 {
		at = len(regions) + int(ordinal)
	}
	if at < 0 || at >= len(regions) {
		return nil
	}
	return regions[at : at+1]
}

// distinct puts candidates in page order, and keeps one of those that stand for
// the same thing: a label and its control, or a button and the text inside it.
func (s search) distinct(found []candidate) []candidate {
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Or(a.from-b.from, cmp.Compare(b.score, a.score)) })
	present := map[ref]bool{}
	for _, c := range found {
		present[ref{c.GetDocument(), c.GetId()}] = true
	}
	var kept []candidate
	for _, c := range found {
		label := s.ancestor(c.from, func(n *corev1.Node) bool { return n.GetLabelFor() != 0 })
		if label >= 0 && s.nodes[label].GetLabelFor() != c.GetId() && present[ref{c.GetDocument(), s.nodes[label].GetLabelFor()}] {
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
		// But the list of comments is not "the comment by Tom" for holding his.
		keepOuter = keepOuter && (s.target.GetHolding() == nil || hasRole(outer.Node, pressables...) || c.score < outer.score)
		if c.score >= outer.score+margin || c.score > outer.score-margin && !keepOuter && c.from != outer.from {
			*outer = c
		}
	}
	return kept
}
