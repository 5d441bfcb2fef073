package verification

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

const contains = corev1.Operator_OPERATOR_CONTAINS

var isCount = regexp.MustCompile(`^\d{1,3}$`)

func examineText(page *match.Page, check *corev1.Check, text *corev1.TextCheck) finding {
	want, quoted := text.GetText(), outcome.Quote(text.GetText())
	if strings.TrimSpace(want) == "" {
		return finding{verdict: outcome.Error("The text to look for is empty, so the check could never fail."), lasting: true}
	}
	var f finding
	place := match.Result{Matches: []match.Region{page.Whole()}}
	switch {
	case text.GetWithin() != nil:
		if place = page.Find(text.GetWithin(), match.AsPlace); len(place.Matches) == 0 || place.Matches[0].Value != nil {
			place = page.FindHolder(text.GetWithin())
		}
		holder := &corev1.Target{Words: text.GetWithin().GetWords()}
		if text.GetWithin().GetKind() == corev1.Kind_KIND_TAB {
			holder.Kind = corev1.Kind_KIND_TAB
		}
		f = compareHolder(page, check, holder, place, &corev1.Comparison{Operator: contains, Text: want})
		if f.confidence = place.Score; check.GetAvailable() && check.GetNegated() && !f.holds && f.verdict == nil {
			f.verdict = closedList(page, text.GetWithin())
		}
		if harboured, ok := harbour(page, text.GetWithin(), place, want); ok && !f.holds {
			return harboured
		}
	case page.Compare(page.Whole(), contains, want):
		if line := page.OnlyEchoes(want); line != "" && !check.GetNegated() {
			return finding{verdict: outcome.Advise(outcome.Error("The page shows %s only in %s.", quoted, outcome.Quote(line)), "check for the whole of that message, if it is what you mean")}
		}
		return finding{holds: true, old: !appeared(page, want), seen: fmt.Sprintf("The page shows %s.", quoted)}
	case flashed(page, check, want, false):
		return finding{holds: true, seen: fmt.Sprintf("The page showed %s for a moment after the last action.", quoted)}
	default:
		f.seen, f.covers = fmt.Sprintf("The page does not show %s. It shows: %s", quoted, outcome.Quote(page.Text(page.Main()))), place.Matches
		f = unlessAlsoShown(page, check, want, f)
	}
	if !f.holds && f.verdict == nil && text.GetTentative() {
		f.verdict = needsModel("The page does not have the words %s, which may mean something else.", quoted)
	}
	if f.holds || f.verdict != nil || text.GetQuoted() {
		return f
	}
	if len(place.Matches) == 0 {
		place.Matches = []match.Region{page.Whole()}
	}
	if alike := page.ResemblingText(want, place.Matches); alike != "" {
		f.verdict = mayBeMeant(want, alike)
	}
	return f
}

// unlessAlsoShown takes back a finding that text is absent, if what the finding covers shows it in another way.
func unlessAlsoShown(page *match.Page, check *corev1.Check, text string, absent finding) finding {
	if check.GetNegated() {
		if element, shows := page.AlsoShowing(absent.covers, text); shows {
			return finding{holds: true, seen: fmt.Sprintf("The %s shows %s.", page.Locator(element), outcome.Quote(text))}
		}
	}
	return absent
}

func mayBeMeant(words, alike string) *corev1.Outcome {
	return needsModel("Nothing is called exactly %s, but %s may be what is meant.", outcome.Quote(words), alike)
}

// flashed is true if text, or with none any text, came and went in a way that
// bears on the check. A toast does. Other text does only if the author expects
// it to appear, since a page may show a value and then take it back.
func flashed(page *match.Page, check *corev1.Check, text string, noticesOnly bool) bool {
	return slices.ContainsFunc(page.GetJournal(), func(appeared *corev1.Appearance) bool {
		return counts(check, appeared, noticesOnly) && (text == "" || match.CompareText(appeared.GetText(), contains, text))
	})
}

// appeared is true if text came into view after the last input.
func appeared(page *match.Page, text string) bool {
	return flashed(page, &corev1.Check{Change: true}, text, false)
}

func counts(check *corev1.Check, appeared *corev1.Appearance, noticesOnly bool) bool {
	if check.GetNegated() {
		return appeared.GetNotice() && !check.GetChange()
	}
	return !check.GetStill() && (appeared.GetNotice() || check.GetChange() && !noticesOnly)
}

// textIn compares the text of a place. Where several places fit ("the list"),
// the text is there if any has it.
func textIn(page *match.Page, check *corev1.Check, target *corev1.Target, place match.Result, want *corev1.Comparison) finding {
	quoted := outcome.Quote(want.GetText())
	// A list with nothing in it is often only a line that says so.
	if len(place.Matches) == 0 && target.GetKind() == corev1.Kind_KIND_LIST && target.GetName() == "" && match.MeansEmpty(want.GetText()) && page.Compare(page.Whole(), contains, want.GetText()) {
		return finding{holds: true, seen: fmt.Sprintf("In place of a list, the page shows %s.", quoted)}
	}
	if len(place.Matches) == 0 {
		if page.Compare(page.Whole(), contains, want.GetText()) || want.GetText() == "" || place.Unsure && want.GetLoose() && (match.IsAmount(want.GetText()) || match.IsOpinion(want.GetText())) {
			return finding{verdict: page.Miss(place, match.AsPlace)}
		}
		f := finding{seen: fmt.Sprintf("The page does not show %s anywhere.", quoted), covers: []match.Region{page.Whole()}}
		if check.GetNegated() {
			f.warnings = []string{fmt.Sprintf("Did not find %s; %s is nowhere on the page.", place.Missing.GetWords(), quoted)}
		}
		return unlessAlsoShown(page, check, want.GetText(), f)
	}
	// A bare number is a count on a tab itself.
	if want.GetOperator() != equals && !isCount.MatchString(want.GetText()) {
		place.Matches = page.WithPanels(place.Matches)
	}
	at := slices.IndexFunc(place.Matches, func(r match.Region) bool { return says(page, r, want) })
	r := place.Matches[max(at, 0)]
	if at < 0 && place.Weak && !page.Compare(r, contains, want.GetText()) && page.Compare(page.Whole(), contains, want.GetText()) &&
		(place.Whole && !match.IsAmount(want.GetText()) && !page.NeighbourHas(r, want.GetText()) || page.Compare(page.Vicinity(target), contains, want.GetText())) {
		return finding{verdict: outcome.Advise(outcome.Error("%s is on the page but not in the %s, which may not be what is meant.", quoted, page.Locator(r)),
			"name the place by its heading, or by the row that it is in")}
	}
	f := finding{holds: at >= 0, old: !appeared(page, want.GetText()), locator: page.Locator(r), seen: fmt.Sprintf("Looking for %s, found the text %s.", quoted, outcome.Quote(page.Text(r)))}
	if !f.holds {
		f.covers = place.Matches
	}
	if !f.holds && want.GetOperator() == equals && page.IsPassedOver(r, want.GetText()) {
		f.seen = fmt.Sprintf("%s is offered, but is not the one that is chosen.", quoted)
	}
	if f = unlessAlsoShown(page, check, want.GetText(), f); check.GetNegated() && !f.holds {
		f.verdict = doubtDifference(page, target, place.Matches, want)
	}
	return f
}
