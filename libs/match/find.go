package match

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Result is what a description means on a page.
type Result struct {
	// Matches tie for the best fit, in page order. More than one is ambiguous.
	Matches []Region
	// Exact is false if a better match could still arrive on a loading page.
	Exact bool
	// Weak is set if the matches have only part of a name or a class to go by.
	Weak bool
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
}

// Find returns the elements that target means.
func (p *Page) Find(target *corev1.Target, purpose Purpose) Result {
	if target.GetFocused() {
		return p.findFocused(target, purpose)
	}
	s := search{Page: p, target: target, purpose: purpose, scopes: []Region{p.Whole()}}
	if literal := s.literally(); literal != nil {
		return s.choose(literal, 0)
	}
	if within := target.GetWithin(); within != nil {
		place := p.Find(within, AsPlace)
		if len(place.Matches) == 0 {
			return s.withoutPart(place)
		}
		s.scopes = place.Matches
	}
	if target.GetAnchor() == nil {
		return s.choose(s.candidates(), target.GetOrdinal())
	}
	anchors := p.findAnchors(target.GetAnchor(), s.scopes)
	if len(anchors.Matches) == 0 {
		return s.withoutPart(anchors)
	}
	result := s.choose(s.related(anchors.Matches), target.GetOrdinal())
	result.Exact = result.Exact && anchors.Exact
	return result
}

func (p *Page) findFocused(target *corev1.Target, purpose Purpose) Result {
	// The last is the innermost, when the focus is in a frame.
	for i, node := range slices.Backward(p.nodes) {
		if node.GetFocused() && p.fit(i, corev1.Kind_KIND_UNSPECIFIED, purpose) > 0 {
			return Result{Matches: []Region{p.region(i)}, Exact: true}
		}
	}
	return Result{Missing: target}
}

var determiner = regexp.MustCompile(`^(?i:the|an?) `)

// literally tries all the author's words as a control's name, since the grammar
// cannot know that "Pay on delivery" or "Main menu" is one.
func (s search) literally() []candidate {
	t := s.target
	whole := determiner.ReplaceAllString(t.GetWords(), "")
	if t.GetQuoted() || whole == t.GetName() || whole == "" || s.purpose == AsPlace || s.purpose == ToSee && t.GetWithin() == nil && t.GetAnchor() == nil {
		return nil
	}
	n := newName(whole, true)
	var found []candidate
	for i, node := range s.nodes {
		if fit := s.fit(i, corev1.Kind_KIND_UNSPECIFIED, s.purpose); fit > 0 && isControl(node) && s.reachable(i, 0, s.purpose, false) {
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
		if anywhere := s.choose(s.candidates(), 0); len(anywhere.Matches) == 0 {
			return anywhere
		}
	}
	return part
}

// candidates scores every element in scope by kind and name.
func (s search) candidates() []candidate {
	t := s.target
	if rule := kindRules[t.GetKind()]; rule.container && s.purpose != ToType && s.purpose != ToTick {
		return s.containers()
	}
	n := newName(t.GetName(), t.GetQuoted())
	n.described = !n.quoted && (t.GetKind() == corev1.Kind_KIND_ICON || !n.capitalised() && (t.GetKindWord() != "" || determiner.MatchString(t.GetWords())))
	// The label may also hold the noun or the row: "Main menu", "Remove Buy milk".
	var longer []name
	for _, more := range []string{t.GetKindWord(), t.GetAnchor().GetName(), t.GetWithin().GetName(), t.GetWithin().GetAnchor().GetName()} {
		if more != "" {
			longer = append(longer, newName(t.GetName()+" "+more, true))
		}
	}
	var found []candidate
	s.each(func(i int, fit float64) {
		score := exact
		if t.GetName() != "" {
			score = s.named(i, n)
			for _, whole := range longer {
				score = max(score, when(score < exact && s.labelled(i, whole, strictly) >= equivalent, exact))
			}
		} else if fit < right && s.purpose == ToSee && kindRules[t.GetKind()].definite {
			return // With no name to go by, a link is not "a button".
		}
		if score > 0 {
			found = append(found, candidate{s.region(i), score * fit})
		}
	})
	if len(found) == 0 && t.GetName() != "" {
		found = s.besideLabel(n)
	}
	if t.GetName() != "" && (s.purpose == AsPlace && !slices.ContainsFunc(found, func(c candidate) bool { return isField(c.Node) }) || t.GetKind() == corev1.Kind_KIND_BOX && s.purpose == ToSee) {
		found = s.asPlaces(found, n)
	}
	return found
}

// each visits the elements in scope that are of a fitting kind and state.
func (s search) each(visit func(i int, fit float64)) {
	anchored := s.target.GetAnchor() != nil || s.target.GetWithin().GetAnchor() != nil
	done := 0
	for _, scope := range s.scopes {
		from := max(scope.from, done)
		if s.target.GetWithin() != nil && from == scope.from {
			from++ // A thing is not inside itself.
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
	found = s.inModal(s.distinct(found))
	best := 0.0
	for _, c := range found {
		best = max(best, c.score)
	}
	var matches []Region
	for _, c := range found {
		if c.score > best-margin {
			matches = append(matches, c.Region)
		}
	}
	switch at := int(ordinal); {
	case len(matches) == 0:
		return Result{Missing: s.target, Unsure: s.unsure()}
	case at > len(matches) || -at > len(matches):
		return Result{Missing: s.target}
	case at > 0:
		matches = matches[at-1 : at]
	case at < 0:
		matches = matches[len(matches)+at:][:1]
	case s.purpose == ToClick:
		matches = s.worthClicking(matches)
	}
	return Result{Matches: matches, Exact: best >= related && ordinal >= 0, Weak: best <= partial}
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
		keepOuter := hasRole(outer.Node, pressables...) || s.purpose == AsPlace || kindRules[s.target.GetKind()].container
		if c.score >= outer.score+margin || c.score > outer.score-margin && !keepOuter && c.from != outer.from {
			*outer = c
		}
	}
	return kept
}

// inModal drops what is behind an open modal dialog, if the dialog has a candidate.
func (s search) inModal(found []candidate) []candidate {
	inside := slices.DeleteFunc(slices.Clone(found), func(c candidate) bool {
		return s.ancestor(c.from, (*corev1.Node).GetModal) < 0
	})
	if len(inside) == 0 || s.purpose == ToSee {
		return found
	}
	return inside
}

// worthClicking settles ties that make no difference: links to one address are
// one link, and a link to this very page gives way to anything else.
func (s search) worthClicking(matches []Region) []Region {
	here, err := url.Parse(s.GetUrl())
	if err != nil || len(matches) < 2 {
		return matches
	}
	var kept []Region
	seen := map[string]bool{}
	for _, m := range matches {
		href := m.GetAttributes()["href"]
		to, err := here.Parse(href)
		if err != nil || href == "" || href == "#" || !strings.HasPrefix(to.Scheme, "http") {
			kept = append(kept, m)
		} else if !seen[to.String()] && (to.Host != here.Host || to.Path != here.Path || to.Fragment != "") {
			seen[to.String()], kept = true, append(kept, m)
		}
	}
	if len(kept) == 0 {
		return matches
	}
	return kept
}
