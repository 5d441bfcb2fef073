package discovery

import (
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	discoveryv1 "github.com/qamesh/qamesh/libs/gen/qamesh/discovery/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

// locate answers for one state of the page. final is false while waiting could
// give a better answer: an absent element may arrive, and on a page that has
// not settled so may a better match.
func locate(req *discoveryv1.LocateRequest, page *match.Page) (answer *discoveryv1.LocateResponse, final bool) {
	target, purpose := req.GetTarget(), purposeOf(req.GetGesture())
	settled := page.GetUnsettled() == ""
	result := page.Find(target, purpose)

	if len(result.Matches) == 0 && purpose == match.ToChoose && target.GetWithin() != nil {
		if req.GetOpened() {
			result = openedOption(page, target, result)
		} else if dropdown, ok := closedDropdown(page, target.GetWithin()); ok {
			answer = found(page, dropdown)
			answer.Opener = true
			return answer, true
		}
	}
	switch len(result.Matches) {
	case 0:
		return &discoveryv1.LocateResponse{Outcome: page.Miss(result, purpose)}, false
	case 1:
		return found(page, result.Matches[0]), result.Exact || settled
	default:
		return &discoveryv1.LocateResponse{Outcome: page.Ambiguity(target, result.Matches)}, settled
	}
}

func found(page *match.Page, element match.Region) *discoveryv1.LocateResponse {
	return &discoveryv1.LocateResponse{Outcome: outcome.Pass(""), Element: element.Ref(), Locator: page.Locator(element)}
}

func purposeOf(gesture *corev1.Gesture) match.Purpose {
	switch kind := gesture.GetKind().(type) {
	case *corev1.Gesture_Click:
		if kind.Click.GetDouble() || kind.Click.GetRight() {
			return match.ToPoint
		}
		return match.ToClick
	case *corev1.Gesture_Fill:
		return match.ToType
	case *corev1.Gesture_Choose:
		return match.ToChoose
	case *corev1.Gesture_Upload:
		return match.ToUpload
	case *corev1.Gesture_SetChecked:
		return match.ToTick
	default:
		return match.ToPoint
	}
}

// closedDropdown finds a scripted dropdown, whose options show only once it is
// clicked. A plain button does not count: clicking that could do anything.
func closedDropdown(page *match.Page, place *corev1.Target) (match.Region, bool) {
	matches := page.Find(place, match.AsPlace).Matches
	if len(matches) != 1 {
		return match.Region{}, false
	}
	dropdown := matches[0]
	declared := dropdown.GetRole() == "combobox" || dropdown.Expanded != nil
	return dropdown, declared && dropdown.GetTag() != "select" && !dropdown.GetExpanded()
}

// openedOption looks for an option outside its dropdown, where scripts often
// put the list. Only a real option will do, not a link with the same words.
func openedOption(page *match.Page, target *corev1.Target, otherwise match.Result) match.Result {
	result := page.Find(&corev1.Target{Name: target.GetName(), Quoted: target.GetQuoted(), Kind: corev1.Kind_KIND_OPTION}, match.ToChoose)
	result.Matches = slices.DeleteFunc(result.Matches, func(r match.Region) bool {
		return r.GetTag() == "option" || r.GetRole() != "option" && !strings.HasPrefix(r.GetRole(), "menuitem")
	})
	if len(result.Matches) == 0 {
		return otherwise
	}
	return result
}
