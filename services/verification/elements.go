package verification

import (
	"fmt"
	"slices"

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
		if target.GetKind() == corev1.Kind_KIND_IMAGE && !check.GetNegated() && !slices.ContainsFunc(result.Matches, func(r match.Region) bool { return !r.GetInvalid() }) {
			return finding{locator: locator, seen: fmt.Sprintf("The %s failed to load.", locator)}
		}
		if target.GetKind() == corev1.Kind_KIND_PAGE || result.Matches[0].GetTag() == "html" {
			return finding{holds: true, confidence: result.Score, seen: page.Describe()}
		}
		return finding{holds: true, old: !result.Matches[0].GetFresh(), locator: locator, confidence: result.Score, seen: fmt.Sprintf("The page shows %s.", locator)}
	}
	if f, known := cameAndWent(page, check, target); known {
		return f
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

// cameAndWent judges a message that is not on the page by the toasts that were.
func cameAndWent(page *match.Page, check *corev1.Check, target *corev1.Target) (f finding, known bool) {
	if target.GetKind() != corev1.Kind_KIND_MESSAGE || target.GetWithin() != nil {
		return f, false
	}
	came := func(check *corev1.Check, fits func(*corev1.Appearance, *corev1.Target) bool) (string, bool) {
		for _, appeared := range page.GetJournal() {
			if counts(check, appeared, true) && fits(appeared, target) {
				return outcome.Quote(appeared.GetText()), true
			}
		}
		return "", false
	}
	if text, did := came(check, page.Fits); did {
		return finding{holds: true, confidence: 0.8, seen: fmt.Sprintf("The page showed %s for a moment after the last action: %s.", target.GetWords(), text)}, true
	}
	if !check.GetNegated() {
		return f, false
	}
	if text, did := came(check, match.MayFit); did {
		return finding{verdict: needsModel("The page showed %s for a moment, which may be good or bad news.", text)}, true
	}
	// Having seen one come, the rules know this page's toasts when they see them.
	_, known = came(&corev1.Check{}, page.Fits)
	return finding{confidence: 0.8, seen: fmt.Sprintf("The page no longer shows %s.", target.GetWords())}, known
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

// unlessCovered takes back a finding that rests on what is behind a splash or the like.
// That still counts against absence, and for a condition, whose action will wait until it is uncovered.
func (j judge) unlessCovered(check *corev1.Check, f finding) finding {
	if len(j.page.GetCovered()) == 0 || !f.holds || f.verdict != nil || check.GetNegated() || j.condition {
		return f
	}
	if j.page = j.page.WithoutCovered(); j.examine(check).holds {
		return f
	}
	return finding{locator: f.locator, seen: fmt.Sprintf("What was looked for is behind something that fills the window. The page shows: %s", outcome.Quote(j.page.Text(j.page.Whole())))}
}

// kindIsPlain holds the kinds that are surely absent if no word of their description is on the page.
var kindIsPlain = map[corev1.Kind]bool{corev1.Kind_KIND_SECTION: true, corev1.Kind_KIND_BADGE: true}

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
