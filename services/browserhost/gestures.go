package browserhost

import (
	"errors"
	"strings"

	"github.com/mxschmitt/playwright-go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// perform leaves readiness and input to Playwright, and never forces past its checks.
func (s *session) perform(page playwright.Page, gesture *corev1.Gesture, target, destination *element) error {
	if target == nil && gesture.GetPress() == nil && gesture.GetScroll() == nil || gesture.GetDrag() != nil && destination == nil {
		return status.Error(codes.InvalidArgument, "the gesture needs an element")
	}
	timeout := new(ms(s.timeout))
	switch kind := gesture.GetKind().(type) {
	case *corev1.Gesture_Click:
		if kind.Click.GetDouble() {
			// Locator.Dblclick fails on any options in this version of playwright-go.
			return target.frame.Dblclick(target.selector(), playwright.FrameDblclickOptions{Timeout: timeout}) //nolint:staticcheck
		}
		options := playwright.LocatorClickOptions{Timeout: timeout}
		if kind.Click.GetRight() {
			options.Button = playwright.MouseButtonRight
		}
		return target.locator().Click(options)
	case *corev1.Gesture_Fill:
		return s.fill(target, s.vault.reveal(kind.Fill))
	case *corev1.Gesture_Choose:
		return s.choose(target)
	case *corev1.Gesture_SetChecked:
		return s.setChecked(target, kind.SetChecked)
	case *corev1.Gesture_Press:
		return s.press(page, target, kind.Press)
	case *corev1.Gesture_Hover:
		return target.locator().Hover(playwright.LocatorHoverOptions{Timeout: timeout})
	case *corev1.Gesture_Scroll:
		return s.scroll(page, target, kind.Scroll)
	case *corev1.Gesture_Drag:
		// Scripted dragging starts only after the pointer has moved a little.
		return target.locator().DragTo(destination.frame.Locator(destination.selector()+":drop"),
			playwright.LocatorDragToOptions{Timeout: timeout, Steps: new(8)})
	}
	return status.Error(codes.InvalidArgument, "this host does not know that gesture")
}

func (s *session) fill(target *element, text string) error {
	if target.GetTag() == "select" {
		return s.selectOption(target, text)
	}
	if target.GetAttributes()["type"] == "password" {
		s.vault.learn(text)
	}
	err := target.locator().Fill(text, playwright.LocatorFillOptions{Timeout: new(ms(s.timeout))})
	if example := formats[target.GetAttributes()["type"]]; example != "" && err != nil && strings.Contains(err.Error(), "Malformed value") {
		return refusal{outcome.Advise(outcome.Error("The field does not take a value of that form."), "write it like "+example)}
	}
	return err
}

// formats shows the one form that each of these inputs takes, whatever it displays.
var formats = map[string]string{"date": "2026-01-31", "time": "14:30", "month": "2026-01", "datetime-local": "2026-01-31T14:30", "color": "#00aabb"}

func (s *session) choose(target *element) error {
	switch {
	case target.GetTag() == "option":
		return s.selectOption(target, target.GetName())
	case target.Checked != nil && !strings.HasPrefix(target.GetRole(), "menuitem"):
		return s.setChecked(target, true)
	}
	return target.locator().Click(playwright.LocatorClickOptions{Timeout: new(ms(s.timeout))})
}

// selectOption picks target if it is an option, or else its option with that text.
func (s *session) selectOption(target *element, text string) error {
	answer, err := call(s.alive, target.frame, 0, "optionIndex", map[string]any{"ref": target.ref, "text": text})
	if err != nil {
		return err
	}
	index, ok := answer.(int)
	if !ok || index < 0 {
		return refusal{outcome.Fail("The dropdown has no option %s that can be chosen.", outcome.Quote(s.vault.hide(text)))}
	}
	_, err = target.locator().SelectOption(playwright.SelectOptionValues{Indexes: &[]int{index}}, playwright.LocatorSelectOptionOptions{Timeout: new(ms(s.timeout))})
	return err
}

// setChecked does not use Playwright's, which wants the state to change at once:
// many applications change it only when their server has answered.
func (s *session) setChecked(target *element, checked bool) error {
	if target.GetChecked() == checked && !target.GetMixed() {
		return nil
	}
	if !checked && target.GetRole() == "radio" {
		return refusal{outcome.Advise(outcome.Error("A radio button cannot be unticked."), "select another option of its group")}
	}
	if err := target.locator().Click(playwright.LocatorClickOptions{Timeout: new(ms(s.timeout))}); err != nil {
		return err
	}
	reached, err := call(s.alive, target.frame, s.timeout, "reaches", map[string]any{"ref": target.ref, "checked": checked, "waitMs": ms(s.timeout)})
	if errors.Is(err, errUnresponsive) {
		return err
	}
	// Any other error means that the click led to another page.
	if reached == false {
		return refusal{outcome.Fail("It was clicked, but its state did not change within %s.", s.timeout)}
	}
	return nil
}

func (s *session) press(page playwright.Page, target *element, press *corev1.Press) error {
	for i := range max(1, press.GetTimes()) {
		var err error
		if target != nil && i == 0 {
			err = target.locator().Press(press.GetKey(), playwright.LocatorPressOptions{Timeout: new(ms(s.timeout))})
		} else {
			err = page.Keyboard().Press(press.GetKey())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var headings = map[corev1.Direction][2]int{
	corev1.Direction_DIRECTION_UP: {0, -1}, corev1.Direction_DIRECTION_DOWN: {0, 1},
	corev1.Direction_DIRECTION_LEFT: {-1, 0}, corev1.Direction_DIRECTION_RIGHT: {1, 0},
}

func (s *session) scroll(page playwright.Page, target *element, how *corev1.Scroll) error {
	if target == nil {
		target = &element{frame: page.MainFrame()}
	} else if how.GetDirection() == corev1.Direction_DIRECTION_UNSPECIFIED {
		return target.locator().ScrollIntoViewIfNeeded(playwright.LocatorScrollIntoViewIfNeededOptions{Timeout: new(ms(s.timeout))})
	}
	heading := headings[how.GetDirection()]
	moved, err := call(s.alive, target.frame, 0, "scrollPart", map[string]any{
		"ref": target.ref, "x": heading[0], "y": heading[1], "pixels": int(how.GetPixels()), "toEnd": how.GetToEnd(),
	})
	if moved == false {
		s.warn("There was nothing to scroll: all of it is in view.")
	}
	return err
}
