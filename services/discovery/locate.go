package discovery

import (
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	discoveryv1 "github.com/qamesh/qamesh/libs/gen/qamesh/discovery/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

// mostScrolls bounds the search of a list that draws only the rows in view.
const mostScrolls = 500

type answer = *discoveryv1.LocateResponse

// A look is one request, and one state of the page.
type look struct {
	*discoveryv1.LocateRequest
	page    *match.Page
	purpose match.Purpose
	settled bool
}

func newLook(req *discoveryv1.LocateRequest, page *match.Page) look {
	return look{LocateRequest: req, page: page, purpose: match.PurposeOf(req.GetGesture()), settled: page.GetUnsettled() == ""}
}

// locate answers for one state of the page. final is false while waiting could
// give a better answer: an absent element may arrive, and on a page that has
// not settled so may a better match.
func (l look) locate(recalled recollection) (_ answer, final bool) {
	page, target, result := l.page, l.GetTarget(), recalled.result
	switch {
	case l.GetProgress().GetPicked() != "":
		return l.readBack()
	case recalled.refusal != nil && l.GetOptional():
		return &discoveryv1.LocateResponse{Outcome: outcome.Pass(""), Absent: true}, l.settled
	case recalled.refusal != nil:
		return &discoveryv1.LocateResponse{Outcome: recalled.refusal}, false
	case recalled.subject != target || recalled.purpose != l.purpose:
		result = page.Find(target, l.purpose)
	}
	if option := l.asOption(result); option != nil {
		return l.pick(option)
	}
	if len(result.Matches) == 0 && l.purpose == match.ToTick && l.settled {
		if buttons := page.Find(target, match.ToClick); len(buttons.Matches) == 1 && buttons.Exact && buttons.Matches[0].GetRole() == "button" {
			return l.toggle(buttons.Matches[0])
		}
	}
	return l.conclude(target, result)
}

// toggle turns on or off a button that stays down. It is clicked once at most, and then read back.
func (l look) toggle(button match.Region) (_ answer, final bool) {
	want, on := l.GetGesture().GetSetChecked(), l.page.State(button, corev1.State_STATE_CHECKED)
	clicked := l.GetProgress().GetOpened() != nil
	switch {
	// Losing the class that said "off" is all that some buttons do to say "on".
	case clicked && (on == nil || *on == want):
		return &discoveryv1.LocateResponse{Outcome: outcome.Pass("")}, true
	case clicked:
		return &discoveryv1.LocateResponse{Outcome: outcome.Fail("The %s was clicked, but did not change.", l.page.Locator(button))}, false
	case on == nil:
		return &discoveryv1.LocateResponse{Outcome: outcome.Advise(outcome.Error("The %s does not say whether it is on.", l.page.Locator(button)), "click it instead")}, false
	case *on == want:
		return l.first(hover, button, func(p *discoveryv1.Progress) { p.Opened = button.Ref() })
	}
	return l.first(click, button, func(p *discoveryv1.Progress) { p.Opened = button.Ref() })
}

func (l look) conclude(target *corev1.Target, result match.Result) (_ answer, final bool) {
	switch len(result.Matches) {
	case 0:
		return l.reach(target, result)
	case 1:
		return l.found(result.Matches[0]), result.Exact || l.settled
	default:
		return &discoveryv1.LocateResponse{Outcome: l.page.Ambiguity(target, result.Matches)}, l.settled
	}
}

func (l look) found(element match.Region) answer {
	return &discoveryv1.LocateResponse{Outcome: outcome.Pass(""), Element: element.Ref(), Locator: l.page.Locator(element)}
}

// first answers with something to do before asking again; note records it.
func (l look) first(gesture *corev1.Gesture, element match.Region, note func(*discoveryv1.Progress)) (_ answer, final bool) {
	found := l.found(element)
	if found.Gesture, found.Progress = gesture, proto.CloneOf(l.GetProgress()); found.Progress == nil {
		found.Progress = &discoveryv1.Progress{}
	}
	note(found.Progress)
	return found, true
}

var (
	click  = &corev1.Gesture{Kind: &corev1.Gesture_Click{Click: &corev1.Click{}}}
	hover  = &corev1.Gesture{Kind: &corev1.Gesture_Hover{Hover: &corev1.Hover{}}}
	choose = &corev1.Gesture{Kind: &corev1.Gesture_Choose{Choose: &corev1.Choose{}}}
)

// reach does what a person would for an element that is not in sight: point at
// its row, or scroll its list. Neither changes anything in the application.
func (l look) reach(target *corev1.Target, result match.Result) (_ answer, final bool) {
	progress := l.GetProgress()
	miss := &discoveryv1.LocateResponse{Outcome: l.page.Miss(result, l.purpose)}
	if !l.settled && progress.GetScrolls() == 0 {
		return miss, false
	}
	if target.GetDuty() == corev1.Duty_DUTY_SIGN_OUT && progress.GetOpened() == nil {
		if menu, ok := l.page.AccountMenu(); ok {
			return l.first(click, menu, func(p *discoveryv1.Progress) { p.Opened = menu.Ref() })
		}
	}
	if !progress.GetHovered() && l.purpose != match.ToType && l.purpose != match.ToUpload {
		if row, ok := l.page.Concealer(target, l.purpose); ok {
			return l.first(hover, row, func(p *discoveryv1.Progress) { p.Hovered = true })
		}
	}
	if next, ok := l.scroll([]match.Region{l.page.Whole()}); ok {
		return next, true
	}
	if l.GetOptional() && l.settled && l.page.GetIncomplete() == "" && (!result.Unsure || l.page.Traceless(result.Missing)) {
		return &discoveryv1.LocateResponse{Outcome: outcome.Pass(""), Absent: true}, true
	}
	return miss, false
}

// scroll goes to the start of a list that is only partly drawn, then through it. ok is false at its end.
func (l look) scroll(regions []match.Region) (next answer, ok bool) {
	list, partial := l.page.Partial(regions)
	if !partial {
		return nil, false
	}
	how := &corev1.Scroll{Direction: corev1.Direction_DIRECTION_DOWN}
	switch atStart, atEnd := list.Scrolled(); {
	case l.GetProgress().GetScrolls() == 0 && !atStart:
		how = &corev1.Scroll{Direction: corev1.Direction_DIRECTION_UP, ToEnd: true}
	case atEnd:
		return nil, false
	case l.GetProgress().GetScrolls() >= mostScrolls:
		return &discoveryv1.LocateResponse{Outcome: outcome.Advise(
			outcome.Error("Did not find %s in the first %d screens of the list.", l.GetTarget().GetWords(), mostScrolls), "filter the list first")}, true
	}
	return l.first(&corev1.Gesture{Kind: &corev1.Gesture_Scroll{Scroll: how}}, list, func(p *discoveryv1.Progress) { p.Scrolls++ })
}
