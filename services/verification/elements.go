package verification

import (
	"fmt"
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

func examineVisible(page *match.Page, check *corev1.Check, target *corev1.Target) finding {
	result := page.Find(target, match.ToSee)
	if len(result.Matches) > 0 {
		locator := page.Locator(result.Matches[0])
		return finding{holds: true, locator: locator, seen: fmt.Sprintf("The page shows %s.", locator)}
	}
	if target.GetKind() == corev1.Kind_KIND_MESSAGE && target.GetWithin() == nil && (target.GetQuoted() || target.GetName() == "") {
		if flashed(page, check, target.GetName(), true) {
			return finding{holds: true, seen: fmt.Sprintf("The page showed %s for a moment after the last action.", target.GetWords())}
		}
		// Having seen one come, the rules know this page's toasts when they see them.
		if check.GetNegated() && flashed(page, &corev1.Check{}, target.GetName(), true) {
			return finding{seen: fmt.Sprintf("The page no longer shows %s.", target.GetWords())}
		}
	}
	if !check.GetNegated() {
		return finding{verdict: page.Miss(result, match.ToSee)}
	}
	if doubt := doubtAbsence(page, target, result); doubt != nil {
		return finding{verdict: doubt}
	}
	return finding{seen: fmt.Sprintf("The page does not show %s.", target.GetWords())}
}

// doubtAbsence returns a verdict unless finding no match proves that there is none.
func doubtAbsence(page *match.Page, target *corev1.Target, result match.Result) *corev1.Outcome {
	// "No Delete button in the row for Oslo" says that there is such a row.
	if result.Unsure || result.Missing != target {
		return page.Miss(result, match.ToSee)
	}
	if alike := page.Resembling(target); alike != "" {
		return mayBeMeant(target.GetName(), alike)
	}
	return nil
}

func examineState(page *match.Page, check *corev1.StateCheck) finding {
	target, state := check.GetTarget(), check.GetState()
	var result match.Result
	switch state {
	case corev1.State_STATE_CHECKED:
		result = page.Find(target, match.ToTick)
	case corev1.State_STATE_SELECTED:
		result = page.Find(target, match.ToChoose)
	case corev1.State_STATE_EMPTY:
		result = page.FindHolder(target)
	default:
		result = page.Find(target, match.ToInspect)
	}
	element, f := only(page, target, result)
	if f.verdict != nil {
		return f
	}
	word := strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(state.String(), "STATE_"), "_", "-"))
	is := stateOf(page, element, state)
	switch {
	case state == corev1.State_STATE_CHECKED && element.GetMixed():
		f.verdict = outcome.Fail("The %s is partly checked.", f.locator)
	case is == nil:
		f.verdict = outcome.Advise(outcome.Error("The page does not say whether the %s is %s.", f.locator, word), "check for text that shows it instead")
	case *is:
		f.holds, f.seen = true, fmt.Sprintf("The %s is %s.", f.locator, word)
	case state == corev1.State_STATE_EMPTY && element.GetValue() != "":
		f.seen = fmt.Sprintf("The %s holds %s.", f.locator, outcome.Quote(element.GetValue()))
	default:
		f.seen = fmt.Sprintf("The %s is not %s.", f.locator, word)
	}
	return f
}

// stateOf returns nil if the element cannot have the state, or does not declare it.
func stateOf(page *match.Page, r match.Region, state corev1.State) *bool {
	switch state {
	case corev1.State_STATE_CHECKED:
		return r.Checked
	case corev1.State_STATE_SELECTED:
		if r.Checked != nil {
			return r.Checked
		}
		return r.Selected
	case corev1.State_STATE_DISABLED:
		return r.Disabled
	case corev1.State_STATE_FOCUSED:
		return &r.Focused
	case corev1.State_STATE_EXPANDED:
		return r.Expanded
	case corev1.State_STATE_READ_ONLY:
		if r.GetDisabled() {
			return r.Disabled
		}
		return r.ReadOnly
	case corev1.State_STATE_REQUIRED:
		return r.Required
	case corev1.State_STATE_EMPTY:
		if r.Value != nil || r.GetValueHidden() {
			return new(r.GetValue() == "" && !r.GetValueHidden())
		}
		if rows, ok := page.Rows(r); ok {
			return new(len(rows) == 0)
		}
	}
	return nil
}

func examineCount(page *match.Page, count *corev1.CountCheck) finding {
	target := count.GetTarget()
	result := page.Count(target)
	if result.Missing != nil {
		if doubt := doubtAbsence(page, target, result); doubt != nil {
			return finding{verdict: doubt}
		}
	}
	n := len(result.Matches)
	f := finding{
		holds: n >= int(count.GetMin()) && (count.Max == nil || n <= int(count.GetMax())),
		seen:  fmt.Sprintf("Counting %s gives %d.", target.GetWords(), n),
	}
	if !f.holds {
		f.seen += page.List(result.Matches)
	}
	return f
}
