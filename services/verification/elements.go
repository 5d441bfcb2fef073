package verification

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

// only returns the one match, or a finding that says why there is not one.
func only(page *match.Page, target *corev1.Target, result match.Result) (match.Region, finding) {
	switch len(result.Matches) {
	case 0:
		return match.Region{}, finding{verdict: page.Miss(result, match.ToSee)}
	case 1:
		return result.Matches[0], finding{locator: page.Locator(result.Matches[0])}
	default:
		return match.Region{}, finding{verdict: page.Ambiguity(target, result.Matches), lasting: true}
	}
}

func (j judge) examineVisible(check *corev1.Check, target *corev1.Target) finding {
	page := j.page
	result := page.Find(target, match.ToSee)
	if len(result.Matches) > 0 {
		locator := page.Locator(result.Matches[0])
		if target.GetDuty() == corev1.Duty_DUTY_PASSWORD {
			return finding{holds: true, seen: "The page still asks for a password." + page.List(page.Messages(page.Whole(), match.AnyTone))}
		}
		if target.GetKind() == corev1.Kind_KIND_PAGE || result.Matches[0].GetTag() == "html" {
			return finding{holds: true, confidence: result.Score, seen: page.Describe()}
		}
		return finding{holds: true, old: !result.Matches[0].GetFresh(), locator: locator, confidence: result.Score, seen: fmt.Sprintf("The page shows %s.", locator)}
	}
	if target.GetKind() == corev1.Kind_KIND_MESSAGE && target.GetWithin() == nil {
		came := func(check *corev1.Check) bool {
			return slices.ContainsFunc(page.GetJournal(), func(a *corev1.Appearance) bool { return counts(check, a, true) && page.Fits(a, target) })
		}
		if came(check) {
			return finding{holds: true, confidence: 0.8, seen: fmt.Sprintf("The page showed %s for a moment after the last action.", target.GetWords())}
		}
		// Having seen one come, the rules know this page's toasts when they see them.
		if check.GetNegated() && came(&corev1.Check{}) {
			return finding{confidence: 0.8, seen: fmt.Sprintf("The page no longer shows %s.", target.GetWords())}
		}
	}
	// Bare words in lower case may be text, wherever in a line they stand.
	if match.MayBeText(target) {
		text := &corev1.TextCheck{Text: target.GetName(), Within: target.GetWithin()}
		if f := examineText(page, check, text); f.holds && (!page.OnlyLeadsTo(target.GetName()) || target.GetWithin() != nil || check.GetNegated()) || f.verdict == nil && !f.holds && (page.Traceless(target) || page.IsOnlyText(target.GetName())) {
			f.confidence = 0.8
			return f
		}
	}
	// A comment or description may have more to it than the words that are quoted.
	if match.IsQuotedProse(target) {
		if f := examineText(page, check, &corev1.TextCheck{Text: target.GetName(), Quoted: true, Within: target.GetWithin()}); f.holds {
			return f
		}
	}
	absent := finding{seen: fmt.Sprintf("The page does not show %s.", target.GetWords())}
	if result.Unsure && (j.condition || kindIsPlain[target.GetKind()]) && page.Traceless(result.Missing) {
		absent.confidence = 0.7
		return absent
	}
	if !check.GetNegated() {
		return finding{verdict: page.Miss(result, match.ToSee)}
	}
	if doubt := doubtAbsence(page, target, result); doubt != nil {
		return finding{verdict: doubt}
	}
	if target.GetName() != "" && target.GetWithin() == nil {
		absent.covers = []match.Region{page.Whole()}
	}
	return absent
}

// unlessWithheld takes back a finding that something is available, if it is only shown.
func unlessWithheld(page *match.Page, check *corev1.Check, shown finding) finding {
	target := check.GetVisible()
	if text := check.GetText(); text != nil {
		target = &corev1.Target{Name: text.GetText(), Quoted: true, Within: text.GetWithin(), Words: outcome.Quote(text.GetText())}
	}
	why, sure := page.Withheld(target)
	if why == "" {
		return shown
	}
	f := finding{locator: shown.locator, seen: fmt.Sprintf("The page shows %s, but it %s.", target.GetWords(), why)}
	if !sure {
		f.verdict = needsModel("%s That may be about something else in its row.", f.seen)
	}
	return f
}

// kindIsPlain holds the kinds that are surely absent if no word of their description is on the page.
var kindIsPlain = map[corev1.Kind]bool{corev1.Kind_KIND_SECTION: true, corev1.Kind_KIND_BADGE: true}

// doubtAbsence returns a verdict unless finding no match proves that there is none.
func doubtAbsence(page *match.Page, target *corev1.Target, result match.Result) *corev1.Outcome {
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

func examineState(page *match.Page, check *corev1.Check, want *corev1.StateCheck) finding {
	target, state := want.GetTarget(), want.GetState()
	result := page.FindWithState(target, state)
	if len(result.Matches) == 0 {
		switch {
		case state == corev1.State_STATE_EMPTY && page.LacksList(target):
			return finding{holds: true, confidence: 0.7, seen: "The page shows no such list."}
		// What is open by being there is closed by being gone.
		case state == corev1.State_STATE_EXPANDED && target.GetKind() != corev1.Kind_KIND_UNSPECIFIED:
			return judge{page: page}.examineVisible(check, target)
		}
	}
	element, f := only(page, target, result)
	if f.verdict != nil {
		return f
	}
	word, is := enumWord(state), page.State(element, state)
	f.confidence = result.Score
	if is == nil && state == corev1.State_STATE_EXPANDED && page.OpenByShowing(element, target) {
		is = new(true)
	}
	// Of a setting, "disabled" means off. Of its switch, that may also mean greyed out.
	if want.GetMayMeanSetting() && is != nil && element.Checked != nil && element.GetRole() != "radio" && *is == element.GetChecked() {
		if *is || target.GetKind() == corev1.Kind_KIND_CHECKBOX {
			f.verdict = outcome.Advise(outcome.Error("The %s is %s, so it is enabled in one sense and disabled in another.", f.locator, twoSenses[*is]), `say that it "is on", "is off", "is clickable" or "is greyed out"`)
			return f
		}
		word, is = "switched off", new(true)
	}
	switch {
	case state == corev1.State_STATE_CHECKED && element.GetMixed():
		f.verdict = outcome.Fail("The %s is partly checked.", f.locator)
	case is == nil:
		f.verdict = outcome.Advise(needsModel("The page does not say whether the %s is %s.", f.locator, word), "check for text that shows it instead")
	case *is:
		f.holds, f.seen = true, fmt.Sprintf("The %s is %s.", f.locator, word)
	case state == corev1.State_STATE_EMPTY && element.GetValue() != "":
		f.seen = fmt.Sprintf("The %s holds %s.", f.locator, outcome.Quote(element.GetValue()))
	default:
		f.seen = fmt.Sprintf("The %s is not %s.", f.locator, word)
	}
	return f
}

// twoSenses describes a switch, by whether it is greyed out.
var twoSenses = map[bool]string{true: "on but greyed out", false: "off but can be used"}

// count returns a finding with a verdict if the number cannot be known.
func count(page *match.Page, target *corev1.Target) (int, finding) {
	result := page.Count(target)
	if result.Missing != nil {
		if doubt := doubtAbsence(page, target, result); doubt != nil {
			return 0, finding{verdict: doubt}
		}
	}
	n := len(result.Matches)
	return n, finding{confidence: result.Score, covers: result.Matches, seen: fmt.Sprintf("Counting %s gives %d.%s", target.GetWords(), n, page.List(result.Matches))}
}

func examineCount(page *match.Page, want *corev1.CountCheck) finding {
	target := want.GetTarget()
	holds := func(n float64) bool {
		return n >= float64(want.GetMin()) && (want.Max == nil || n <= float64(want.GetMax()))
	}
	// In "the Lisbon row shows 40 desks", Desks is a column.
	if cells := page.Cell(target).Matches; len(cells) == 1 && want.GetComparison() == nil {
		if amounts := match.Amounts(page.Value(cells[0]), page.Language()); len(amounts) == 1 {
			return finding{holds: holds(amounts[0].Value), locator: page.Locator(cells[0]), seen: fmt.Sprintf("For %s, the row has %s.", target.GetWords(), outcome.Quote(page.Value(cells[0])))}
		}
	}
	n, f := count(page, target)
	if f.holds = holds(float64(n)); want.GetComparison() != nil && f.verdict == nil {
		compared := compareAmounts(strconv.Itoa(n), want.GetComparison(), "")
		f.holds, f.verdict, f.lasting = compared.holds, compared.verdict, compared.lasting
	}
	if f.holds && f.verdict == nil {
		if f.seen, _, _ = strings.Cut(f.seen, "\n"); want.Max == nil && want.GetComparison() == nil {
			f.covers = nil // More could only add to it.
		}
		return f
	}
	// The page may give the number in the author's own words.
	if words := want.GetText(); words != "" {
		said := examineText(page, &corev1.Check{}, &corev1.TextCheck{Text: words, Quoted: true, Within: target.GetWithin()})
		if other := page.OtherNumber(words, target.GetWithin()); !said.holds && f.verdict != nil && other != "" {
			return finding{confidence: 0.8, seen: fmt.Sprintf("Looking for %s, found %s.", outcome.Quote(words), outcome.Quote(other))}
		}
		if said.holds && (f.verdict != nil || target.GetKind() == corev1.Kind_KIND_UNSPECIFIED || target.GetWithin().GetKind() != corev1.Kind_KIND_LIST && target.GetWithin().GetKind() != corev1.Kind_KIND_TABLE) {
			return said
		}
	}
	return f
}
