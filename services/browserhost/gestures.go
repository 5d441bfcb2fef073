package browserhost

import (
	"slices"
	"time"

	"github.com/mxschmitt/playwright-go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// perform leaves readiness and input to Playwright, and never forces past its checks.
func (s *session) perform(page playwright.Page, gesture *corev1.Gesture, target, destination *element) error {
	if target == nil && gesture.GetPress() == nil && gesture.GetScroll() == nil && gesture.GetUpload() == nil || gesture.GetDrag() != nil && destination == nil {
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
		if kind.Click.GetNewTab() {
			return s.clickForTab(target)
		}
		return target.locator().Click(options)
	case *corev1.Gesture_Fill:
		return s.fill(target, s.vault.reveal(kind.Fill), gesture.GetAppend())
	case *corev1.Gesture_Choose:
		return s.choose(target, kind.Choose.GetRemove())
	case *corev1.Gesture_SetChecked:
		return s.setChecked(target, kind.SetChecked)
	case *corev1.Gesture_SetExpanded:
		return s.setExpanded(target, kind.SetExpanded)
	case *corev1.Gesture_Upload:
		return s.upload(target, kind.Upload.GetFiles())
	case *corev1.Gesture_Press:
		return s.press(page, target, kind.Press)
	case *corev1.Gesture_Hover:
		return target.locator().Hover(playwright.LocatorHoverOptions{Timeout: timeout})
	case *corev1.Gesture_Scroll:
		return s.scroll(page, target, kind.Scroll)
	case *corev1.Gesture_Drag:
		// Scripted dragging starts only after the pointer has moved a little.
		return target.locator().DragTo(destination.frame.Locator(destination.selector()+":held"),
			playwright.LocatorDragToOptions{Timeout: timeout, Steps: new(8)})
	}
	return status.Error(codes.InvalidArgument, "this host does not know that gesture")
}

func (s *session) click(target *element) error {
	return target.locator().Click(playwright.LocatorClickOptions{Timeout: new(ms(s.timeout))})
}

// clickForTab waits for the tab, which the browser opens in its own time.
func (s *session) clickForTab(target *element) error {
	tabs := s.tabs.opened()
	err := target.locator().Click(playwright.LocatorClickOptions{Timeout: new(ms(s.timeout)), Modifiers: []playwright.KeyboardModifier{*playwright.KeyboardModifierControlOrMeta}})
	for giveUp := time.Now().Add(s.timeout); err == nil && s.tabs.opened() == tabs; err = pause(s.alive, pollPause) {
		if time.Now().After(giveUp) {
			return refusal{outcome.Fail("It was clicked, but no tab opened within %s.", s.timeout)}
		}
	}
	return err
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
	moved, err := s.call(s.alive, target.frame, 0, "scrollPart", map[string]any{
		"ref": target.ref, "x": heading[0], "y": heading[1], "pixels": int(how.GetPixels()), "toEnd": how.GetToEnd(),
	})
	if moved == false {
		s.warn("There was nothing to scroll: all of it is in view.")
	}
	return err
}

// entersValue is true for a gesture that sets what one of the browser's own controls holds.
func entersValue(gesture *corev1.Gesture, target *element) bool {
	switch gesture.GetKind().(type) {
	case *corev1.Gesture_Fill, *corev1.Gesture_SetChecked, *corev1.Gesture_Choose:
		return target != nil && slices.Contains([]string{"input", "textarea", "select", "option"}, target.GetTag()) && target.GetRole() != "button"
	}
	return false
}
