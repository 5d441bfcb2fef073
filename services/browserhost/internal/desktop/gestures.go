package desktop

import (
	"cmp"
	"context"
	"image"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// An Action is a gesture with all that it needs.
type Action struct {
	Gesture              *corev1.Gesture
	Element, Destination *corev1.ElementRef
	// Text is that of a fill, with its secrets' values.
	Text string
	// Timeout bounds each wait.
	Timeout time.Duration
	// Hide takes secrets out of a text, and Password is told of one before it is typed.
	Hide     func(string) string
	Password func(string)
}

type act struct {
	*Desktop
	Action
}

// Perform returns once the input has gone in and any value or state has been read back. Its error may be a Refusal or ErrLapsed.
func (d *Desktop) Perform(ctx context.Context, action Action) error {
	a, gesture := &act{d, action}, action.Gesture
	e, at, err := a.target(ctx)
	if err != nil {
		return err
	}
	d.stir(true)
	defer d.stir(false)
	switch kind := gesture.GetKind().(type) {
	case *corev1.Gesture_Press:
		if e != nil {
			err = a.focus(ctx, e, at)
		}
		for i := uint32(0); err == nil && i < max(1, kind.Press.GetTimes()); i++ {
			err = d.screen.chord(ctx, kind.Press.GetKey())
		}
		return err
	case *corev1.Gesture_Scroll:
		return a.scroll(ctx, at, kind.Scroll)
	case *corev1.Gesture_Hover:
		return d.screen.move(ctx, at)
	case *corev1.Gesture_Click:
		button, times := byte(leftButton), 1
		if kind.Click.GetDouble() {
			times = 2
		} else if kind.Click.GetRight() {
			button = rightButton
		} else if e.GetRole() == "menuitem" && e.GetExpanded() {
			return nil // A click would close its menu.
		}
		return cmp.Or(d.screen.move(ctx, at), d.screen.click(button, times))
	case *corev1.Gesture_Drag:
		_, to, err := a.aim(ctx, a.Destination, false)
		if err != nil {
			return err
		}
		return d.screen.drag(ctx, at, to)
	case *corev1.Gesture_Fill:
		return a.fill(ctx, e, at)
	case *corev1.Gesture_SetChecked:
		return a.set(ctx, e, at, func(e *element) bool { return e.GetChecked() == kind.SetChecked && !e.GetMixed() })
	case *corev1.Gesture_SetExpanded:
		if e.Expanded != nil {
			return a.set(ctx, e, at, func(e *element) bool { return e.GetExpanded() == kind.SetExpanded })
		}
	case *corev1.Gesture_Choose:
		if want := !kind.Choose.GetRemove(); e.Checked != nil && (!want || !strings.HasPrefix(e.GetRole(), "menuitem")) {
			return a.set(ctx, e, at, func(e *element) bool { return e.GetChecked() == want })
		} else if !want {
			return Refusal{outcome.Advise(outcome.Error("A desktop's option cannot be taken out of a selection."), "select another")}
		}
	}
	return a.click(ctx, at)
}

// target returns no element, and the middle of the top window or of its pane, for a key or a scroll that is aimed at none.
func (a *act) target(ctx context.Context) (*element, image.Point, error) {
	switch gesture := a.Gesture; {
	case gesture.GetKind() == nil, gesture.GetUpload() != nil, gesture.GetClick().GetNewTab():
		return nil, image.Point{}, Refusal{outcome.Advise(outcome.Error("That step is for a browser, and this flow drives a desktop application."), "say what to click, type or press")}
	case a.Element != nil:
		return a.aim(ctx, a.Element, gesture.GetHover() == nil && gesture.GetScroll() == nil)
	case gesture.GetPress() == nil && gesture.GetScroll() == nil:
		return nil, image.Point{}, Refusal{outcome.Error("The gesture needs an element.")}
	}
	v, open, err := a.watch(ctx, a.Timeout, func(v *view) bool { return len(v.windows) > 0 })
	if !open {
		return nil, image.Point{}, cmp.Or[error](err, Refusal{outcome.Error("The application has no window open, and may have crashed.")})
	}
	area := v.paneAt(a.screen.pointer, a.screen.bounds)
	return nil, area.Min.Add(area.Max).Div(2), nil
}

func (a *act) click(ctx context.Context, at image.Point) error {
	return cmp.Or(a.screen.move(ctx, at), a.screen.click(leftButton, 1))
}

// await waits for something to hold of an element, and returns it as it last was; nil if it has gone.
func (a *act) await(ctx context.Context, e *element, wait time.Duration, holds func(*element) bool) (now *element, held bool, err error) {
	_, _, err = a.watch(ctx, wait, func(v *view) bool {
		now = v.find(e.GetId())
		held = now != nil && holds(now)
		return held || now == nil && v.page.GetIncomplete() == ""
	})
	return now, held, err
}

// set clicks unless the state is reached. A menu's item goes with its menu, and cannot be read back.
func (a *act) set(ctx context.Context, e *element, at image.Point, reached func(*element) bool) error {
	inMenu := e.within("menu") != nil && e.Checked != nil
	if reached(e) && inMenu {
		return a.closeMenus(ctx)
	} else if reached(e) {
		return nil
	}
	if err := a.click(ctx, at); err != nil {
		return err
	}
	now, held, err := a.await(ctx, e, a.Timeout, reached)
	if err != nil || held || now == nil && inMenu {
		return err
	} else if now == nil {
		return Refusal{outcome.Error("It was clicked, but went away before its state could be read back.")}
	}
	return Refusal{outcome.Fail("It was clicked, but its state did not change within %s.", a.Timeout)}
}

func (a *act) closeMenus(ctx context.Context) (err error) {
	_, _, failed := a.watch(ctx, a.Timeout, func(v *view) bool {
		open := slices.ContainsFunc(v.elements, func(e *element) bool { return e.GetRole() == "menu" })
		if open && v.page.GetUnsettled() == "" {
			err = a.screen.press(ctx, "Escape")
			a.stir(false)
		}
		return !open || err != nil
	})
	return cmp.Or(failed, err)
}

// focus makes sure that keys go to the element. Only a field is clicked for that, since a click on anything else would use it.
func (a *act) focus(ctx context.Context, e *element, at image.Point) (err error) {
	switch {
	case e.GetFocused():
		return nil
	case e.GetTag() == "canvas" || e.GetDepth() == 2:
		return cmp.Or(a.screen.activate(e.window), pause(ctx, quiet))
	case e.GetEditable():
		err = a.click(ctx, at)
	default:
		err = cmp.Or(a.screen.activate(e.window), a.bus.Object(e.Owner, e.Path).CallWithContext(ctx, atspi+"Component.GrabFocus", 0).Err)
	}
	if err != nil {
		return err
	}
	if _, held, err := a.await(ctx, e, a.Timeout, (*element).GetFocused); err != nil || held {
		return err
	}
	return Refusal{outcome.Fail("The element did not take the keyboard's focus within %s.", a.Timeout)}
}

func (a *act) fill(ctx context.Context, e *element, at image.Point) error {
	want, keys, password := a.Text, "Control+a", e.role == "password text"
	switch {
	case !e.GetEditable():
		return Refusal{outcome.Because(outcome.Fail("The element was found, but it takes no typing."), corev1.Reason_REASON_DISABLED, "")}
	case !e.is(multiLine) && strings.ContainsAny(want, "\n\t"):
		return Refusal{outcome.Advise(outcome.Error("That field takes no line break or tab."), "press the key in a step of its own")}
	case a.Gesture.GetAppend():
		want, keys = e.text+want, "Control+End"
	}
	if password {
		a.Password(a.Text)
	}
	if err := a.focus(ctx, e, at); err != nil {
		return err
	}
	err := a.screen.chord(ctx, keys)
	if err == nil && want == "" {
		err = a.screen.press(ctx, "Backspace")
	}
	if err = cmp.Or(err, a.screen.write(ctx, a.Text)); err != nil {
		return err
	}
	took := func(e *element) bool {
		return e.text == want || password && utf8.RuneCountInString(e.text) == utf8.RuneCountInString(want)
	}
	now, held, err := a.await(ctx, e, a.Timeout, func(e *element) bool { return took(e) || want != "" && strings.HasPrefix(e.text, want) })
	if held && !took(now) {
		// What a field completes by itself is selected.
		if err = a.screen.press(ctx, "Delete"); err == nil {
			now, held, err = a.await(ctx, e, a.Timeout, took)
		}
	}
	switch {
	case err != nil || held:
		return err
	case now == nil:
		return Refusal{outcome.Error("The text was typed, but the field went away before it could be read back.")}
	case a.Hide(want) != want || password:
		return Refusal{outcome.Fail("The field did not keep the secret that was typed.")}
	}
	return Refusal{outcome.Fail("The field did not keep %s: it holds %s.", outcome.Quote(want), outcome.Quote(a.Hide(now.text)))}
}

func (a *act) scroll(ctx context.Context, at image.Point, how *corev1.Scroll) error {
	// A notch is some 50 pixels in a window of the usual size.
	const notch, screenful, farthest = 50, 6, 1000
	wheel := map[corev1.Direction]byte{
		corev1.Direction_DIRECTION_UP: wheelUp, corev1.Direction_DIRECTION_DOWN: wheelDown, corev1.Direction_DIRECTION_LEFT: wheelLeft, corev1.Direction_DIRECTION_RIGHT: wheelRight,
	}[how.GetDirection()]
	notches := min(cmp.Or((int(how.GetPixels())+notch-1)/notch, screenful), farthest)
	if wheel == 0 {
		return nil // Aiming has brought it into view.
	} else if how.GetToEnd() {
		notches = farthest
	}
	return cmp.Or(a.screen.move(ctx, at), a.screen.click(wheel, notches))
}
