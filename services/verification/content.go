package verification

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

const equals = corev1.Operator_OPERATOR_EQUALS

func examineContent(page *match.Page, check *corev1.Check, content *corev1.ContentCheck) finding {
	target, want := content.GetTarget(), content.GetComparison()
	if want.GetText() == "" && want.GetOperator() != equals {
		return finding{verdict: outcome.Error("The text to look for is empty, so the check could never fail."), lasting: true}
	}
	if content.GetAttribute() != "" {
		return examineAttribute(page, content)
	}
	result := page.FindHolder(target)
	f := compareHolder(page, check, target, result, want)
	if !f.holds && f.verdict == nil && want.GetOperator() == contains && target.GetKind() == corev1.Kind_KIND_DROPDOWN {
		if lists := page.OpenLists(page.Find(target, match.ToOpen).Matches); len(lists) > 0 {
			f = textIn(page, check, target, match.Result{Matches: lists}, want)
		} else if check.GetNegated() {
			f.verdict = closedList(page, target)
		}
	}
	if operator := want.GetOperator(); !f.holds && (operator == contains || operator == corev1.Operator_OPERATOR_SAYS) {
		if harboured, ok := harbour(page, target, result, want.GetText()); ok {
			return harboured
		}
	}
	// The last of a list that is still arriving is not its last.
	f.confidence, f.provisional = result.Score, f.provisional || target.GetOrdinal() != 0
	return f
}

// harbour looks for text in the other parts of the page that target could mean. A field that it surely means has the last word.
func harbour(page *match.Page, target *corev1.Target, meant match.Result, text string) (finding, bool) {
	r, ok := page.Harbouring(target, text)
	if !ok || !meant.Weak && slices.ContainsFunc(meant.Matches, func(r match.Region) bool { return r.Node != nil && r.Value != nil }) {
		return finding{}, false
	}
	return finding{
		holds: true, old: !appeared(page, text), confidence: 0.65, locator: page.Locator(r),
		seen: fmt.Sprintf("Looking for %s, found the text %s.", outcome.Quote(text), outcome.Quote(page.Text(r))),
	}, true
}

func compareHolder(page *match.Page, check *corev1.Check, target *corev1.Target, result match.Result, want *corev1.Comparison) finding {
	isField := slices.ContainsFunc(result.Matches, func(r match.Region) bool { return r.Value != nil || r.GetValueHidden() })
	if operator := want.GetOperator(); isField || isNumeric(operator) || operator == corev1.Operator_OPERATOR_MATCHES {
		holder, problem := only(page, target, result)
		var f finding
		switch {
		case problem.verdict != nil:
			return problem
		case holder.GetValueHidden():
			f.verdict = outcome.Advise(outcome.Error("The %s holds a password that is not one of this run's secrets.", problem.locator), "compare it with a --secret")
		case isNumeric(operator):
			f = compareAmounts(page.Value(holder), want, page.Language())
		case operator == corev1.Operator_OPERATOR_MATCHES:
			f = comparePattern(page.Value(holder), want)
		case target.GetKind() == corev1.Kind_KIND_DROPDOWN && holder.GetTag() == "select" && operator == contains:
			f = optionsOf(page, check, holder, want.GetText())
		default:
			f = compareValue(page, holder, want)
		}
		f.locator = problem.locator
		return f
	}
	// A field that is not there holds nothing, and does not "not hold" anything.
	if kind := target.GetKind(); len(result.Matches) == 0 && (kind == corev1.Kind_KIND_FIELD || kind == corev1.Kind_KIND_DROPDOWN || !result.Unsure && check.GetNegated()) {
		return finding{verdict: page.Miss(result, match.ToSee)}
	}
	// Of two things called "the total", the one that agrees may be the wrong one.
	if n := len(result.Matches); n > 1 && want.GetOperator() == equals && target.GetKind() == corev1.Kind_KIND_UNSPECIFIED && !result.Weak {
		agreeing := slices.DeleteFunc(slices.Clone(result.Matches), func(r match.Region) bool { return !says(page, r, want) })
		if len(agreeing) > 0 && len(agreeing) < n {
			return finding{verdict: page.Ambiguity(target, result.Matches), lasting: true}
		}
	}
	f := textIn(page, check, target, result, want)
	// A dropdown that shows "Admin assistant" does not show "Admin".
	if target.GetKind() == corev1.Kind_KIND_DROPDOWN && want.GetOperator() == corev1.Operator_OPERATOR_SAYS {
		f.holds = f.holds && slices.ContainsFunc(result.Matches, func(r match.Region) bool { return page.HasPart(r, want.GetText()) })
	}
	// "The order is late" may be about more than its words.
	if !f.holds && f.verdict == nil && want.GetLoose() && want.GetOperator() == equals && match.IsOpinion(want.GetText()) && page.Position(page.Whole(), want.GetText()) < 0 {
		f.verdict = needsModel("%s", f.seen)
	}
	return f
}

// says compares a region's text. A row or card "is" what any one of its parts is, and so is what has more than one line.
func says(page *match.Page, r match.Region, want *corev1.Comparison) bool {
	operator := want.GetOperator()
	if operator == equals && page.IsPassedOver(r, want.GetText()) {
		return false
	}
	if page.Compare(r, operator, want.GetText()) || operator == equals && page.IsDecorated(r, want.GetText()) {
		return true
	}
	// A trail's separators are drawn by its style sheet.
	if want.GetLoose() && trailMark.MatchString(want.GetText()) && page.Compare(r, operator, trailMark.ReplaceAllString(want.GetText(), "$1 $2")) {
		return true
	}
	if operator == equals && page.IsRecord(r) {
		if wanted := match.Amounts(want.GetText(), page.Language()); match.IsAmount(want.GetText()) && wanted[0].Unit != "" {
			return slices.ContainsFunc(page.StandingAmounts(r), func(have string) bool {
				return match.CompareText(have, equals, want.GetText()) || sameAmount(have, want, page.Language())
			})
		}
		if page.HasPart(r, want.GetText()) {
			return true
		}
	}
	// A sender "is" the address after their name.
	if operator == equals && strings.Contains(want.GetText(), "@") && strings.HasSuffix(match.Fold(page.Value(r)), "<"+match.Fold(want.GetText())+">") {
		return strings.Count(page.Value(r), "<") == 1
	}
	return (operator == equals || operator == corev1.Operator_OPERATOR_SAYS) && match.IsAmount(want.GetText()) && sameAmount(page.Value(r), want, page.Language())
}

var trailMark = regexp.MustCompile(`(\pL) [/>›»] (\p{Lu})`)

// compareValue compares a field's value letter for letter.
func compareValue(page *match.Page, field match.Region, want *corev1.Comparison) finding {
	have, text := field.GetValue(), want.GetText()
	f := finding{seen: fmt.Sprintf("Looking for %s, found that the %s holds %s.", outcome.Quote(text), page.Locator(field), outcome.Quote(have))}
	switch want.GetOperator() {
	case contains:
		f.holds = strings.Contains(have, text)
	case corev1.Operator_OPERATOR_STARTS_WITH:
		f.holds = strings.HasPrefix(have, text)
	case corev1.Operator_OPERATOR_ENDS_WITH:
		f.holds = strings.HasSuffix(have, text)
	default:
		f.holds = have == text || want.GetOperator() == corev1.Operator_OPERATOR_SAYS && strings.TrimSpace(have) == text || sameAmount(have, want, page.Language())
		// What an editor of many lines says, it says in part.
		f.holds = f.holds || want.GetOperator() == corev1.Operator_OPERATOR_SAYS && field.GetTag() != "input" && field.GetTag() != "select" && match.CompareText(have, contains, text)
	}
	// A dropdown's value is the text of an option, which the page wrote.
	if field.GetTag() == "select" && want.GetOperator() != contains {
		f.holds = f.holds || match.CompareText(have, equals, text)
	}
	offered, chosen := page.Offers(field, text)
	switch {
	case f.holds:
	case chosen && want.GetOperator() == corev1.Operator_OPERATOR_SAYS:
		f.holds = true
	case chosen:
		f.verdict = outcome.Advise(outcome.Error("%s That is one of several that are chosen.", f.seen), "say that the option is selected, as in: the 'Sales' option is selected")
	case offered && want.GetOperator() == contains:
		f.verdict = outcome.Advise(outcome.Error("%s But it is one of the options.", f.seen), `say that the dropdown "offers" it, or "is" it`)
	}
	return f
}

// optionsOf is for what a dropdown contains, which is every option, chosen or not.
func optionsOf(page *match.Page, check *corev1.Check, dropdown match.Region, text string) finding {
	options, locator := page.Options(dropdown), page.Locator(dropdown)
	return finding{
		holds: slices.ContainsFunc(options, func(option string) bool {
			return match.CompareText(option, equals, text) || check.GetNegated() && match.IsOption(option, text)
		}),
		seen:    fmt.Sprintf("Looking for %s, found that the %s offers %s.", outcome.Quote(text), locator, outcome.Quote(strings.Join(options, ", "))),
		locator: locator,
	}
}

func examineAttribute(page *match.Page, content *corev1.ContentCheck) finding {
	target, want, name := content.GetTarget(), content.GetComparison().GetText(), content.GetAttribute()
	purpose := match.ToInspect
	if name == "placeholder" {
		purpose = match.ToType
	}
	result := page.Find(target, purpose)
	element, f := only(page, target, result)
	if f.verdict != nil {
		return f
	}
	have := element.GetAttributes()[name]
	f.holds, f.confidence = match.CompareText(have, equals, want), result.Score
	if here, err := url.Parse(page.GetUrl()); name == "href" && err == nil {
		to, err := here.Parse(have)
		f.holds = have != "" && err == nil && examineURL(to.String(), content.GetComparison(), "").holds
	}
	f.seen = fmt.Sprintf("Looking for %s, found that the %s of the %s is %s.", outcome.Quote(want), name, f.locator, outcome.Quote(have))
	return f
}
