package desktop

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// ErrLapsed says that an element has gone or changed its name, and nothing was done.
var ErrLapsed = errors.New("the element has lapsed")

// A Refusal is a gesture's verdict when it could not have its effect.
type Refusal struct{ *corev1.Outcome }

func (r Refusal) Error() string { return r.GetDetail() }

func (v *view) find(id uint32) *element {
	if at := slices.IndexFunc(v.elements, func(e *element) bool { return e.GetId() == id }); at >= 0 {
		return v.elements[at]
	}
	return nil
}

// aim waits until input at an element would reach it, and says where. It raises its window and scrolls to it.
func (a *act) aim(ctx context.Context, ref *corev1.ElementRef, usable bool) (e *element, at image.Point, err error) {
	a.mu.Lock()
	meant := a.last.find(ref.GetId())
	a.mu.Unlock()
	var obstacle *corev1.Outcome
	_, _, failed := a.watch(ctx, a.Timeout, func(v *view) bool {
		if e = v.find(ref.GetId()); e == nil || meant == nil || e.GetRole() != meant.GetRole() || e.GetName() != meant.GetName() && e.GetRole() != "region" {
			err = ErrLapsed
			return true
		}
		area := e.inView(a.screen.bounds)
		if at = area.Min.Add(area.Max).Div(2); ref.GetAt() != nil {
			at = e.box.Min.Add(image.Pt(int(ref.GetAt().GetX()), int(ref.GetAt().GetY())))
		}
		own := slices.IndexFunc(v.windows, func(w window) bool { return w.id == e.window })
		switch cover := v.coverOf(e); {
		case cover != nil:
			obstacle = outcome.Fail("The element was found, but %s was in its way for %s.", cover, a.Timeout)
			obstacle = outcome.Advise(outcome.Because(obstacle, corev1.Reason_REASON_COVERED, cover.String()), "close that in an earlier step")
		case usable && e.GetDisabled():
			obstacle = outcome.Because(outcome.Fail("The element was found, but it stayed disabled for %s.", a.Timeout), corev1.Reason_REASON_DISABLED, "")
		case own >= 0 && e.within("menu", "listbox") == nil && slices.ContainsFunc(v.windows[own+1:], func(w window) bool { return at.In(w.outer) }):
			obstacle = outcome.Because(outcome.Fail("The element was found, but another window covered it for %s.", a.Timeout), corev1.Reason_REASON_COVERED, "")
			err = a.screen.activate(e.window)
		case !at.In(area):
			obstacle = outcome.Because(outcome.Fail("The element was found, but it stayed out of view for %s.", a.Timeout), corev1.Reason_REASON_HIDDEN, "")
			err = a.scrollToward(ctx, v, e)
		case e.box != meant.box:
			obstacle, meant = outcome.Because(outcome.Error("The element was found, but it kept moving for %s.", a.Timeout), corev1.Reason_REASON_UNSETTLED, ""), e
		default:
			obstacle = nil
		}
		return obstacle == nil || err != nil
	})
	if err = cmp.Or(failed, err); err == nil && obstacle != nil {
		err = Refusal{obstacle}
	}
	return e, at, err
}

// coverOf returns the open menu or the modal dialog that would take input meant for e; nil if there is none.
func (v *view) coverOf(e *element) *element {
	if e.within("menu", "listbox") != nil {
		return nil
	}
	for _, other := range slices.Backward(v.elements) {
		isOpen := other.GetFloating() && (other.GetRole() == "menu" || other.GetRole() == "listbox")
		if isOpen && e.within("menubar", "combobox") == nil || other.GetModal() && other.window != e.window && v.above(other, e) {
			return other
		}
	}
	return nil
}

func (v *view) above(upper, lower *element) bool {
	return lower.window != 0 && slices.Index(v.elements, upper) > slices.Index(v.elements, lower)
}

// inView is the part of an element that the panes around it let show.
func (e *element) inView(screen image.Rectangle) image.Rectangle {
	area := e.box.Intersect(screen)
	for ; e != nil && !e.GetFloating(); e = e.parent {
		if e.role == "scroll pane" {
			area = area.Intersect(e.box)
		}
	}
	return area
}

// scrollToward turns the wheel over the table that a cell is in, until the cell shows.
func (a *act) scrollToward(ctx context.Context, v *view, e *element) error {
	const notches = 40
	table := e.within("table")
	if table == nil {
		return nil
	}
	wheel := byte(wheelUp)
	if slices.ContainsFunc(v.elements[:slices.Index(v.elements, e)], func(other *element) bool {
		return other.GetRole() == "cell" && other.within("table") == table && !other.inView(a.screen.bounds).Empty()
	}) {
		wheel = wheelDown
	}
	area := table.inView(a.screen.bounds)
	err := a.screen.move(ctx, area.Min.Add(area.Max).Div(2))
	asking, cancel := context.WithTimeout(ctx, readPatience)
	defer cancel()
	for i := 0; i < notches && err == nil; i++ {
		if err = cmp.Or(a.screen.click(wheel, 1), pause(ctx, poll)); !newReading(a.bus).boxOf(asking, e.address).Empty() {
			break
		}
	}
	return err
}

// paneAt is what a scroll with no target turns: the top window's pane that the pointer is in, or its largest one, or else that window.
func (v *view) paneAt(pointer image.Point, screen image.Rectangle) (pane image.Rectangle) {
	top := v.windows[len(v.windows)-1]
	for _, e := range slices.Backward(v.elements) {
		if area := e.inView(screen); e.window != top.id || !slices.ContainsFunc(e.children, func(w *widget) bool { return w.scrolls }) {
			continue
		} else if pointer.In(area) {
			return area
		} else if area.Dx()*area.Dy() > pane.Dx()*pane.Dy() {
			pane = area
		}
	}
	return cmp.Or(pane, top.inner.Intersect(screen))
}
