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
	if within := text.GetWithin(); within != nil {
		return textIn(page, check, page.Find(within, match.AsPlace), &corev1.Comparison{Operator: contains, Text: want})
	}
	if page.Compare(page.Whole(), contains, want) {
		return finding{holds: true, seen: fmt.Sprintf("The page shows %s.", quoted)}
	}
	// A toast counts though it has gone. Other text counts only if the author
	// expects it to appear, since a page may show a value and then take it back.
	for _, appeared := range page.GetJournal() {
		counts := appeared.GetNotice() || check.GetChange()
		if check.GetNegated() {
			counts = appeared.GetNotice() && !check.GetChange()
		}
		if counts && match.CompareText(appeared.GetText(), contains, want) {
			return finding{holds: true, seen: fmt.Sprintf("The page showed %s for a moment after the last action.", quoted)}
		}
	}
	if !text.GetQuoted() {
		// "Avatar is not shown" may be about a picture, not a word.
		if named := page.Find(&corev1.Target{Name: strings.ToLower(want)}, match.ToPoint).Matches; len(named) > 0 && page.Text(named[0]) == "" {
			return finding{verdict: outcome.Advise(outcome.Error("The text %s is not shown, but this may be what is meant:%s", quoted, page.List(named)),
				"put text in quotes, or say what kind of thing it is: the Avatar image")}
		}
	}
	return finding{seen: fmt.Sprintf("The page does not show %s. It shows: %s", quoted, outcome.Quote(page.Text(page.Main())))}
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
