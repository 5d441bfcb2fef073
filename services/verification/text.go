package verification

import (
	"fmt"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

const contains = corev1.Operator_OPERATOR_CONTAINS

func examineText(page *match.Page, check *corev1.Check, text *corev1.TextCheck) finding {
	want, quoted := text.GetText(), outcome.Quote(text.GetText())
	if strings.TrimSpace(want) == "" {
		return finding{verdict: outcome.Error("The text to look for is empty, so the check could never fail."), lasting: true}
	}
	f := finding{seen: fmt.Sprintf("The page does not show %s. It shows: %s", quoted, outcome.Quote(page.Text(page.Main())))}
	place := match.Result{Matches: []match.Region{page.Whole()}}
	switch {
	case text.GetWithin() != nil:
		place = page.Find(text.GetWithin(), match.AsPlace)
		f = textIn(page, check, place, &corev1.Comparison{Operator: contains, Text: want})
	case page.Compare(page.Whole(), contains, want):
		return finding{holds: true, seen: fmt.Sprintf("The page shows %s.", quoted)}
	case flashed(page, check, want, false):
		return finding{holds: true, seen: fmt.Sprintf("The page showed %s for a moment after the last action.", quoted)}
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

func mayBeMeant(words, alike string) *corev1.Outcome {
	return outcome.Advise(outcome.Error("Nothing is called exactly %s, but %s may be what is meant.", outcome.Quote(words), alike),
		"use the words that the page shows, in quotes")
}

// flashed is true if text, or with none any text, came and went in a way that
// bears on the check. A toast does. Other text does only if the author expects
// it to appear, since a page may show a value and then take it back.
func flashed(page *match.Page, check *corev1.Check, text string, noticesOnly bool) bool {
	return slices.ContainsFunc(page.GetJournal(), func(appeared *corev1.Appearance) bool {
		counts := !check.GetStill() && (appeared.GetNotice() || check.GetChange() && !noticesOnly)
		if check.GetNegated() {
			counts = appeared.GetNotice() && !check.GetChange()
		}
		return counts && (text == "" || match.CompareText(appeared.GetText(), contains, text))
	})
}

// textIn compares the text of a place. Where several places fit ("the list"),
// the text is there if any has it.
func textIn(page *match.Page, check *corev1.Check, place match.Result, want *corev1.Comparison) finding {
	quoted := outcome.Quote(want.GetText())
	if len(place.Matches) == 0 {
		if page.Compare(page.Whole(), contains, want.GetText()) || want.GetText() == "" {
			return finding{verdict: page.Miss(place, match.AsPlace)}
		}
		f := finding{seen: fmt.Sprintf("The page does not show %s anywhere.", quoted)}
		if check.GetNegated() {
			f.warnings = []string{fmt.Sprintf("Did not find %s; %s is nowhere on the page.", place.Missing.GetWords(), quoted)}
		}
		return f
	}
	at := slices.IndexFunc(place.Matches, func(r match.Region) bool { return page.Compare(r, want.GetOperator(), want.GetText()) })
	r := place.Matches[max(at, 0)]
	if at < 0 && place.Weak && !page.Compare(r, contains, want.GetText()) && page.Compare(page.Whole(), contains, want.GetText()) {
		return finding{verdict: outcome.Advise(outcome.Error("%s is on the page but not in the %s, which may not be what is meant.", quoted, page.Locator(r)),
			"name the place by its heading, or by the row that it is in")}
	}
	return finding{holds: at >= 0, locator: page.Locator(r), seen: fmt.Sprintf("Looking for %s, found the text %s.", quoted, outcome.Quote(page.Text(r)))}
}

func examineContent(page *match.Page, check *corev1.Check, content *corev1.ContentCheck) finding {
	target, want := content.GetTarget(), content.GetComparison()
	if want.GetText() == "" && want.GetOperator() != corev1.Operator_OPERATOR_EQUALS {
		return finding{verdict: outcome.Error("The text to look for is empty, so the check could never fail."), lasting: true}
	}
	result := page.FindHolder(target)
	if slices.ContainsFunc(result.Matches, func(r match.Region) bool { return r.Value != nil || r.GetValueHidden() }) {
		if len(result.Matches) > 1 {
			return finding{verdict: page.Ambiguity(target, result.Matches), lasting: true}
		}
		if target.GetKind() == corev1.Kind_KIND_DROPDOWN && result.Matches[0].GetTag() == "select" && want.GetOperator() == contains {
			return optionsOf(page, result.Matches[0], want.GetText())
		}
		return valueOf(page, result.Matches[0], want)
	}
	// A field that is not there holds nothing, and does not "not hold" anything.
	if kind := target.GetKind(); len(result.Matches) == 0 && (kind == corev1.Kind_KIND_FIELD || kind == corev1.Kind_KIND_DROPDOWN || !result.Unsure && check.GetNegated()) {
		return finding{verdict: page.Miss(result, match.ToSee)}
	}
	return textIn(page, check, result, want)
}

// valueOf compares a field's value letter for letter.
func valueOf(page *match.Page, field match.Region, want *corev1.Comparison) finding {
	f := finding{locator: page.Locator(field)}
	if field.GetValueHidden() {
		f.verdict = outcome.Advise(outcome.Error("The %s holds a password that is not one of this run's secrets.", f.locator), "compare it with a --secret")
		return f
	}
	have, text := field.GetValue(), want.GetText()
	switch want.GetOperator() {
	case contains:
		f.holds = strings.Contains(have, text)
	case corev1.Operator_OPERATOR_STARTS_WITH:
		f.holds = strings.HasPrefix(have, text)
	case corev1.Operator_OPERATOR_ENDS_WITH:
		f.holds = strings.HasSuffix(have, text)
	default:
		f.holds = have == text
	}
	// A dropdown's value is the text of an option, which the page wrote.
	if field.GetTag() == "select" && want.GetOperator() != contains {
		f.holds = f.holds || match.CompareText(have, corev1.Operator_OPERATOR_EQUALS, text)
	}
	f.seen = fmt.Sprintf("Looking for %s, found that the %s holds %s.", outcome.Quote(text), f.locator, outcome.Quote(have))
	return f
}

// optionsOf is for what a dropdown contains, which is every option, chosen or not.
func optionsOf(page *match.Page, dropdown match.Region, text string) finding {
	options, locator := page.Options(dropdown), page.Locator(dropdown)
	return finding{
		holds:   slices.ContainsFunc(options, func(option string) bool { return match.CompareText(option, corev1.Operator_OPERATOR_EQUALS, text) }),
		seen:    fmt.Sprintf("Looking for %s, found that the %s offers %s.", outcome.Quote(text), locator, outcome.Quote(strings.Join(options, ", "))),
		locator: locator,
	}
}

func examineOrder(page *match.Page, order *corev1.OrderCheck) finding {
	r := page.Whole()
	if within := order.GetWithin(); within != nil {
		place, problem := only(page, within, page.Find(within, match.AsPlace))
		if problem.verdict != nil {
			return problem
		}
		r = place
	}
	last := -1
	for i, text := range order.GetTexts() {
		at := page.Position(r, text)
		if at < 0 {
			return finding{seen: fmt.Sprintf("%s is not shown there. The text is %s.", outcome.Quote(text), outcome.Quote(page.Text(r)))}
		}
		if at <= last {
			return finding{seen: fmt.Sprintf("%s does not come after %s.", outcome.Quote(text), outcome.Quote(order.GetTexts()[i-1]))}
		}
		last = at
	}
	return finding{holds: true, seen: fmt.Sprintf("The order is %s.", strings.Join(order.GetTexts(), ", then "))}
}
