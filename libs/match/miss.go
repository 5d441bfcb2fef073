package match

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// unsure says, when nothing matched, whether the target may be there all the same.
func (s search) unsure() bool {
	t := s.target
	n, rule := newName(t.GetName(), t.GetQuoted()), kindRules[t.GetKind()]
	switch kind := t.GetKind(); {
	case t.GetTentative():
		return true
	case kind == corev1.Kind_KIND_MESSAGE:
		return s.mayHaveMessage()
	case kind == corev1.Kind_KIND_SPINNER:
		return s.Position(s.Whole(), "loading") >= 0 || slices.ContainsFunc(s.nodes, func(n *corev1.Node) bool { return strings.Contains(n.GetAttributes()["icon"], "load") })
	case t.GetName() == "" && (kind == corev1.Kind_KIND_ROW || kind == corev1.Kind_KIND_ITEM):
		return slices.ContainsFunc(s.scopes, func(r Region) bool { _, ok := s.rowsIn(r, kind); return !ok && !s.lacksList(n, r) })
	case t.GetName() == "" && (kind == corev1.Kind_KIND_MENU || kind == corev1.Kind_KIND_TOOLTIP || kind == corev1.Kind_KIND_SIDEBAR || kind == corev1.Kind_KIND_NAVIGATION):
		return slices.ContainsFunc(s.nodes, func(n *corev1.Node) bool { return n.GetFresh() && n.GetFloating() })
	case t.GetName() == "":
		return t.GetReason() != "" || !rule.definite && !s.isHidden()
	case s.isHidden():
		return false
	// A form has fields, so with none on the page there is no form.
	case kind == corev1.Kind_KIND_FORM && len(s.outermost(s.Main(), s.isShownField)) == 0:
		return false
	case t.GetName() != "" && s.name().described && n.capitalised():
		return kind != corev1.Kind_KIND_ICON || !strings.ContainsFunc(n.joined, isLetter) || len(n.words) > 1 && !n.quoted && strings.HasSuffix(n.text, "arrow")
	case n.quoted || n.capitalised() || IsRecordKind(kind) && len(strings.Fields(n.text)) == 1 && hasDigit(n.text):
		// A part of the page may be there without a name that the rules can tie to it.
		unmarked := rule.container && t.GetKind() != corev1.Kind_KIND_ROW && t.GetKind() != corev1.Kind_KIND_ITEM ||
			t.GetKind() == corev1.Kind_KIND_DROPDOWN || s.purpose == ToOpen
		if kind == corev1.Kind_KIND_CARD && len(s.cards(s.Whole())) > 0 {
			return false
		}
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
	// A scripted dropdown may be a plain button that shows only its value.
	if t.GetKind() == corev1.Kind_KIND_DROPDOWN && !s.Traceless(t) && s.purpose == ToSee {
		return true
	}
	// A name in lower case may describe one of the kind that has no name of its own.
	nameless := false
	s.each(func(i int, fit float64) {
		node := s.nodes[i]
		nameless = nameless || rule.container || fit == right && (hasRole(node, "heading", "img") || isField(node) && !hasLabel(node) || !isField(node) && !s.hasWords(i))
	})
	return nameless || t.GetKind() == corev1.Kind_KIND_ICON && !s.iconsAreKnown(n)
}

// iconsAreKnown is true in a row or card whose controls all say what they do, if the author asks for one by what it does.
func (s search) iconsAreKnown(n name) bool {
	known := (s.target.GetWithin() != nil || s.target.GetAnchor() != nil) && len(n.words) == 1 && (synonyms[n.joined] != nil || meanings[n.joined] != nil)
	s.each(func(i int, _ float64) {
		known = known && (s.hasWords(i) || s.nodes[i].Checked != nil || s.nodes[i].GetAttributes()["title"] != "")
	})
	return known
}

func (p *Page) isShownField(i int) bool { return isField(p.nodes[i]) && p.shown(i) }

// isHidden is true if the page has what is described, by its id or class, and does not show it.
func (s search) isHidden() bool {
	n, kind := s.name(), s.target.GetKind()
	for i, node := range s.nodes {
		if node.GetVisibility() == corev1.Visibility_VISIBILITY_HIDDEN && !isControl(node) && (kind == corev1.Kind_KIND_UNSPECIFIED || kindFit(node, kind) > 0) &&
			(n.joined == "" && kind != corev1.Kind_KIND_UNSPECIFIED || n.described && n.identified(node) == hinted) && slices.ContainsFunc(s.scopes, func(r Region) bool { return r.holds(i) }) {
			return true
		}
	}
	return false
}

// Traceless is true if no word of a description is anywhere on the page, in its text or its markup.
func (p *Page) Traceless(target *corev1.Target) bool {
	all := newName(target.GetName(), false).telling()
	b := bag{}
	for i, node := range p.nodes {
		if node.GetTag() == "" {
			b.addWords(words(node.GetText()))
		} else if p.shown(i) {
			b.addLabels(node)
			b.addIdentifiers(node)
		}
	}
	return len(all) > 0 && !slices.ContainsFunc(all, func(word string) bool { return b.bears(word) > 0 })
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
	reason := corev1.Reason_REASON_ABSENT
	if missing.GetKind() == corev1.Kind_KIND_PAGE && purpose != ToClick || pageNames[missing.GetName()] {
		near = "\n" + p.Describe()
	} else if shown := p.Messages(p.Whole(), AnyTone); missing.GetKind() == corev1.Kind_KIND_MESSAGE && len(shown) > 0 {
		near = "\nThe page's messages are:" + p.List(shown)
	} else if hidden, ok := p.hidden(missing, purpose); ok && missing.GetWithin() == nil && missing.GetAnchor() == nil {
		near, reason = "\nIt is there, but hidden:\n  "+p.Locator(hidden), corev1.Reason_REASON_HIDDEN
	} else if nearest := p.nearestNames(missing, purpose); len(nearest) > 0 && missing.GetName() != "" {
		near = "\nThe nearest names are:" + p.List(nearest)
	}
	name := cmp.Or(missing.GetName(), missing.GetWords())
	switch {
	case p.GetIncomplete() != "":
		return outcome.Because(outcome.Error("Did not find %s, but %s.", missing.GetWords(), p.GetIncomplete()), corev1.Reason_REASON_UNRECOGNISED, name)
	case result.Unsure:
		verdict := outcome.Error("Could not tell what on the page is %s: that needs a model.%s", outcome.Quote(missing.GetWords()), near)
		return outcome.Advise(outcome.Because(verdict, corev1.Reason_REASON_UNRECOGNISED, name), "use the words that the page shows, in quotes")
	}
	if list, partial := p.Partial([]Region{p.Whole()}); partial && purpose == ToSee {
		return p.Unseen(list)
	}
	return outcome.Because(outcome.Fail("Could not find %s on the page.%s", missing.GetWords(), near), reason, name)
}

// Unseen explains why a list that draws only some of its rows proves nothing about the rest.
func (p *Page) Unseen(list Region) *corev1.Outcome {
	return outcome.Advise(outcome.Error("The list that starts %s draws only the rows that are in view.", quote(p.Lines(list)[0])),
		"scroll to the row first, or filter the list: Scroll to 'Zoe'")
}

// Ambiguity explains a result with several matches.
func (p *Page) Ambiguity(target *corev1.Target, matches []Region) *corev1.Outcome {
	verdict := outcome.Error("%d elements fit %s:%s", len(matches), target.GetWords(), p.List(matches))
	return outcome.Advise(outcome.Because(verdict, corev1.Reason_REASON_AMBIGUOUS, target.GetWords()),
		"say which: the first …, … next to 'Oslo', or … in the footer")
}
