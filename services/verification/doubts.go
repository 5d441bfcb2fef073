package verification

import (
	"cmp"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

// Not finding a thing does not always show that it is not there. These return nil where it does.

// doubtAbsence returns a verdict unless finding no match proves that there is none.
func doubtAbsence(page *match.Page, target *corev1.Target, result match.Result) *corev1.Outcome {
	if closed := closedList(page, target.GetWithin()); closed != nil {
		return closed
	}
	if kind := target.GetKind(); match.IsRecordKind(kind) || kind == corev1.Kind_KIND_BADGE {
		for _, text := range append([]string{target.GetName(), target.GetAnchor().GetName()}, target.GetHolding()...) {
			if element, shows := page.AlsoShowing([]match.Region{page.Whole()}, text); shows {
				return needsModel("The %s shows %s, which may be what is meant.", page.Locator(element), outcome.Quote(text))
			}
		}
	}
	// "No row for Oslo" is true of a page with no Oslo.
	if anchor := target.GetAnchor(); target.GetName() == "" && match.IsRecordKind(target.GetKind()) && result.Missing == anchor && anchor != nil && !result.Unsure {
		target = anchor
	}
	// "No Delete button in the row for Oslo" says that there is such a row.
	if result.Unsure || result.Missing.GetWords() != target.GetWords() {
		return page.Miss(result, match.ToSee)
	}
	for _, each := range append([]*corev1.Target{target}, target.GetAlternatives()...) {
		if alike := page.Resembling(each); alike != "" {
			return mayBeMeant(cmp.Or(each.GetName(), each.GetKindWord()), alike)
		}
	}
	return nil
}

// doubtDifference returns a verdict unless places that do not compare with want are surely something else.
func doubtDifference(page *match.Page, target *corev1.Target, places []match.Region, want *corev1.Comparison) *corev1.Outcome {
	text, operator := want.GetText(), want.GetOperator()
	if target.GetKind() == corev1.Kind_KIND_TAB && operator != equals && !isCount.MatchString(text) && !slices.ContainsFunc(places, func(r match.Region) bool { return r.GetRole() == "tabpanel" }) {
		if open := page.State(places[0], corev1.State_STATE_SELECTED); open != nil && !*open || page.Compare(page.Whole(), contains, text) {
			return outcome.Advise(outcome.Error("Could not tell what belongs to the %s.", page.Locator(places[0])), "open the tab, and check that the text is not shown")
		}
	}
	for _, r := range places {
		sameNumber := func(have string) bool {
			return sameAmount(have, &corev1.Comparison{Text: text, Loose: true}, page.Language())
		}
		if operator == equals && text != "" && !page.IsPassedOver(r, text) && (page.HasRun(r, text) || page.IsWordless(r) || sameNumber(page.Value(r))) ||
			want.GetLoose() && match.IsAmount(text) && slices.ContainsFunc(page.StandingAmounts(r), sameNumber) {
			return outcome.Advise(needsModel("The %s may or may not count as %s.", page.Locator(r), outcome.Quote(text)), "say what it is, or that it does not contain some text")
		}
	}
	return nil
}

// doubtRows returns a verdict if a count of rows, or what a row is said to lack, turns on a cell that spans several.
func doubtRows(page *match.Page, check *corev1.Check) *corev1.Outcome {
	row := cmp.Or(check.GetVisible(), check.GetCount().GetTarget(), check.GetText().GetWithin(), check.GetContent().GetTarget())
	if !match.IsRecordKind(row.GetKind()) || !check.GetNegated() && check.GetCount() == nil {
		return nil
	}
	texts := append([]string{row.GetName(), row.GetAnchor().GetName(), check.GetText().GetText(), check.GetContent().GetComparison().GetText()}, row.GetHolding()...)
	if cell, shared := page.SharedCell(slices.DeleteFunc(texts, func(text string) bool { return text == "" })); shared {
		return needsModel("The %s spans several rows, and may count for each.", page.Locator(cell))
	}
	return nil
}

// closedList returns a verdict if target is a scripted dropdown, whose options cannot be known until it is opened.
func closedList(page *match.Page, target *corev1.Target) *corev1.Outcome {
	if target.GetKind() != corev1.Kind_KIND_DROPDOWN {
		return nil
	}
	for _, r := range page.Find(target, match.ToOpen).Matches {
		if r.GetTag() != "select" && !page.IsOpen(r) {
			return outcome.Advise(outcome.Error("The %s is closed, so its options cannot be seen.", page.Locator(r)), "open it first")
		}
	}
	return nil
}
