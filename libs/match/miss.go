package match

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// appearances are words for how a thing looks or where it is, which the rules cannot see.
var appearances = wordSet(`big large small little main primary secondary top bottom left right upper lower corner other next previous
	red green blue yellow orange grey gray black white to of at with for on in the`)

// unsure says, when nothing matched, whether the target may be there all the same.
func (s search) unsure() bool {
	t := s.target
	n, rule := newName(t.GetName(), t.GetQuoted()), kindRules[t.GetKind()]
	switch {
	case t.GetName() == "":
		return !rule.definite
	case n.quoted || n.capitalised():
		// A part of the page may be there without a name that the rules can tie to it.
		unmarked := rule.container && t.GetKind() != corev1.Kind_KIND_ROW && t.GetKind() != corev1.Kind_KIND_ITEM ||
			t.GetKind() == corev1.Kind_KIND_MESSAGE || t.GetKind() == corev1.Kind_KIND_DROPDOWN
		return unmarked && s.Position(s.Whole(), n.text) >= 0 ||
			s.purpose == AsPlace && !n.quoted && t.GetKind() == corev1.Kind_KIND_UNSPECIFIED
	case slices.ContainsFunc(n.words, func(word string) bool { return appearances[word] }):
		return true
	case t.GetKind() == corev1.Kind_KIND_UNSPECIFIED && (s.purpose == ToSee || s.purpose == AsPlace):
		return true
	case t.GetKind() == corev1.Kind_KIND_UNSPECIFIED && s.purpose != ToType && s.purpose != ToTick:
		return determiner.MatchString(t.GetWords())
	case !rule.definite && s.purpose != ToType && s.purpose != ToTick:
		return true
	}
	// A name in lower case may describe one of the kind that has no name of its own.
	nameless := false
	s.each(func(i int, fit float64) {
		node := s.nodes[i]
		nameless = nameless || rule.container || fit == right && (hasRole(node, "heading", "img") || isField(node) && !hasLabel(node) || !isField(node) && !s.hasWords(i))
	})
	return nameless || t.GetKind() == corev1.Kind_KIND_ICON
}

// nearestNames returns the few elements that could serve the purpose and whose names
// are closest to the target's, for a message.
func (p *Page) nearestNames(target *corev1.Target, purpose Purpose) []Region {
	const most = 4
	want := Fold(target.GetName())
	var found []candidate
	seen := map[string]bool{}
	search{Page: p, target: &corev1.Target{Kind: target.GetKind()}, purpose: purpose, scopes: []Region{p.Whole()}}.each(func(i int, fit float64) {
		label := Fold(p.nodes[i].GetName())
		if fit < seeming || label == "" || len(label) > longestLabel || seen[label] {
			return
		}
		seen[label] = true
		distance := float64(levenshtein.ComputeDistance(want, label)) / float64(max(len(want), len(label)))
		found = append(found, candidate{p.region(i), when(strings.Contains(label, want), 1) - distance})
	})
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	var nearest []Region
	for _, c := range found[:min(most, len(found))] {
		nearest = append(nearest, c.Region)
	}
	return nearest
}

// hidden returns a control that fits the target but is not shown, for a message.
func (p *Page) hidden(target *corev1.Target, purpose Purpose) (Region, bool) {
	n := newName(target.GetName(), target.GetQuoted())
	for i, node := range p.nodes {
		if isControl(node) && !p.shown(i) && p.fit(i, target.GetKind(), purpose) > 0 && p.labelled(i, n, strictly) > 0 {
			return p.region(i), true
		}
	}
	return Region{}, false
}

// Miss explains a result with no matches: FAIL if the element is absent, and
// ERROR if the rules cannot tell.
func (p *Page) Miss(result Result, purpose Purpose) *corev1.Outcome {
	missing := result.Missing
	if missing.GetFocused() {
		return outcome.Advise(outcome.Fail("No field has the keyboard focus."), "name the field: Type 'Ann' in the 'First name' field")
	}
	var near string
	if hidden, ok := p.hidden(missing, purpose); ok {
		near = "\nIt is there, but hidden:\n  " + p.Locator(hidden)
	} else if nearest := p.nearestNames(missing, purpose); len(nearest) > 0 && missing.GetName() != "" {
		near = "\nThe nearest names are:" + p.List(nearest)
	}
	switch {
	case p.GetIncomplete() != "":
		return outcome.Error("Did not find %s, but %s.", missing.GetWords(), p.GetIncomplete())
	case result.Unsure:
		return outcome.Advise(outcome.Error("Could not tell what on the page is %s.%s", outcome.Quote(missing.GetWords()), near),
			"use the words that the page shows, in quotes")
	}
	return outcome.Fail("Could not find %s on the page.%s", missing.GetWords(), near)
}

// Ambiguity explains a result with several matches.
func (p *Page) Ambiguity(target *corev1.Target, matches []Region) *corev1.Outcome {
	return outcome.Advise(outcome.Error("%d elements fit %s:%s", len(matches), target.GetWords(), p.List(matches)),
		"say which: the first …, … next to 'Oslo', or … in the footer")
}
