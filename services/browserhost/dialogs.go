package browserhost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mxschmitt/playwright-go"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// mostDialogs is how many dialogs in a row are dismissed before giving up on a page.
const mostDialogs = 20

// errDialog ends a wait on a page, which answers nothing while a dialog is open.
var errDialog = errors.New("a dialog is open")

var errEndlessDialogs = errors.New("the page keeps opening dialogs")

// dialogs holds the native dialogs that await an answer. Tabs may share a
// process, so one in any tab is taken to block them all.
type dialogs struct {
	mu      sync.Mutex
	waiting []*dialog
	count   int
	held    bool
	// interrupts end the waits that are under way.
	interrupts map[context.Context]context.CancelCauseFunc
	// suspended is the action that a dialog interrupted; setback, how one went on to fail.
	suspended *effort
	setback   *corev1.Outcome
	// dismissed holds what those that no step answered have said since the last action.
	dismissed []string
}

type dialog struct {
	playwright.Dialog
	// document stands for it in references.
	document string
	// text is what a prompt's field holds.
	text string
}

func (d *dialog) kind() corev1.DialogKind {
	return corev1.DialogKind(corev1.DialogKind_value["DIALOG_KIND_"+strings.ToUpper(d.Type())])
}

func (s *session) noteDialog(opened playwright.Dialog) {
	// An error means that the dialog has gone with its page.
	switch {
	case opened.Type() == "beforeunload":
		_ = opened.Accept()
		return
	case s.alive.Err() != nil:
		_ = opened.Dismiss()
		return
	}
	s.stirred.Store(true)
	s.noteConsole("dialog", opened.Type()+": "+opened.Message(), "", 0)
	d := &s.dialogs
	d.mu.Lock()
	defer d.mu.Unlock()
	d.count++
	d.waiting = append(d.waiting, &dialog{Dialog: opened, document: fmt.Sprint("dialog-", d.count), text: opened.DefaultValue()})
	for _, interrupt := range d.interrupts {
		interrupt(errDialog)
	}
}

// forget is for a dialog that was answered, or that went with its page.
func (d *dialogs) forget(closed playwright.Dialog) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.waiting = slices.DeleteFunc(d.waiting, func(open *dialog) bool { return open.Dialog == closed })
}

// first returns a copy of the oldest open dialog; nil if there is none.
func (d *dialogs) first() *dialog {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.waiting) == 0 {
		return nil
	}
	return new(*d.waiting[0])
}

// change edits the state under its lock.
func (d *dialogs) change(edit func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	edit()
}

// shown returns the open dialog if it is held for a step; otherwise nil.
func (d *dialogs) shown() (open *dialog) {
	d.change(func() {
		if d.held && len(d.waiting) > 0 {
			open = new(*d.waiting[0])
		}
	})
	return open
}

// unblocked returns a context that ends, with errDialog, once a dialog is open.
func (d *dialogs) unblocked(parent context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(parent)
	d.change(func() {
		if len(d.waiting) > 0 {
			cancel(errDialog)
		}
		if d.interrupts == nil {
			d.interrupts = map[context.Context]context.CancelCauseFunc{}
		}
		d.interrupts[ctx] = cancel
	})
	return ctx, func() {
		d.change(func() { delete(d.interrupts, ctx) })
		cancel(nil)
	}
}

func (s *session) describeDialog(open *dialog) string {
	return fmt.Sprintf("%s dialog %s", open.Type(), outcome.Quote(s.vault.hide(open.Message())))
}

// answer does what a step asks of the open dialog.
func (s *session) answer(how *corev1.DialogAnswer) (*corev1.Outcome, error) {
	open := s.dialogs.first()
	if open == nil {
		return outcome.Fail("The dialog closed before it could be answered."), nil
	}
	if _, typing := how.GetKind().(*corev1.DialogAnswer_Text); typing {
		if open.kind() != corev1.DialogKind_DIALOG_KIND_PROMPT {
			return outcome.Fail("The %s has no field to type in.", s.describeDialog(open)), nil
		}
		if page := cmp.Or(open.Page(), s.current()); s.vault.holdsSecret(how.GetText()) {
			if refused, is := errors.AsType[refusal](s.guard(page.MainFrame())); is {
				return refused.Outcome, nil
			}
		}
		s.dialogs.change(func() {
			if len(s.dialogs.waiting) > 0 {
				s.dialogs.waiting[0].text = s.vault.reveal(how.GetText())
			}
		})
		return outcome.Pass("Filled in the %s.", s.describeDialog(open)), nil
	}
	s.objected.Store(!how.GetAccept() || open.kind() == corev1.DialogKind_DIALOG_KIND_ALERT)
	verdict, err := s.closeDialog(open, how.GetAccept())
	if outcome.Passed(verdict) {
		verb := "Dismissed"
		if how.GetAccept() {
			verb = "Accepted"
		}
		verdict.Detail = fmt.Sprintf("%s the %s.", verb, s.describeDialog(open))
	}
	return verdict, err
}

// closeDialog answers a dialog, and then sees out the action that it interrupted.
func (s *session) closeDialog(open *dialog, accept bool) (*corev1.Outcome, error) {
	s.network.resumeAction()
	tabs := s.tabs.opened()
	s.dialogs.forget(open.Dialog)
	err := do(s.alive, func() error {
		if accept {
			return open.Accept(open.text)
		}
		return open.Dismiss()
	})
	if err != nil && accept && !errors.Is(err, playwright.ErrTargetClosed) {
		return outcome.Error("The dialog could not be answered: %s", s.explain(err)), nil
	}
	// A tab that opens a dialog at once is reported only after the answer.
	for giveUp := time.Now().Add(settlePatience); open.Page() == nil && s.tabs.opened() == tabs && s.dialogs.first() == nil && time.Now().Before(giveUp); {
		if err := pause(s.alive, pollPause); err != nil {
			return nil, err
		}
	}
	var suspended *effort
	s.dialogs.change(func() { suspended, s.dialogs.suspended = s.dialogs.suspended, nil })
	if suspended == nil {
		suspended = s.begin(nil, func() error { return nil })
	}
	verdict, err := s.conclude(suspended)
	if errors.Is(err, errLapsed) {
		return outcome.Error("The action before the dialog was not done: its element changed while the dialog was open."), nil
	}
	return verdict, err
}

// clearDialogs dismisses the dialogs that no step has answered, so that the page can be used.
func (s *session) clearDialogs() error {
	for range mostDialogs {
		open := s.dialogs.first()
		if open == nil {
			return nil
		}
		s.warn("No step answered the %s, so it was dismissed.", s.describeDialog(open))
		verdict, err := s.closeDialog(open, false)
		if err != nil {
			return err
		}
		s.dialogs.change(func() {
			s.dialogs.dismissed = append(s.dialogs.dismissed[max(0, len(s.dialogs.dismissed)-mostDialogs):], s.vault.mask(open.Message()))
			if !outcome.Passed(verdict) {
				s.dialogs.setback = verdict
			}
		})
	}
	return errEndlessDialogs
}

// abandonDialogs frees a page that is being left, and does not wait for it to react.
func (s *session) abandonDialogs() {
	for open := s.dialogs.first(); open != nil; open = s.dialogs.first() {
		s.warn("No step answered the %s, so it was dismissed.", s.describeDialog(open))
		s.dialogs.forget(open.Dialog)
		_ = open.Dismiss() // An error means that it has gone with its page.
	}
}

// The ids of a dialog's elements.
const (
	dialogBox = iota + 1
	dialogMessage
	dialogField
	dialogOK
	dialogCancel
)

// dialogPage presents a dialog as a page, so that agents need not know that it is native.
func (s *session) dialogPage(open *dialog) *corev1.Page {
	message := s.vault.mask(open.Message())
	page := &corev1.Page{Version: open.document}
	add := func(id, depth uint32, tag, role, name string) *corev1.Node {
		node := &corev1.Node{
			Id: id, Document: open.document, Depth: depth, Tag: tag, Role: role, Name: name, Block: true,
			Visibility: corev1.Visibility_VISIBILITY_VISIBLE, Box: &corev1.Box{Y: float32(40 * id), Width: 400, Height: 40},
		}
		page.Nodes = append(page.Nodes, node)
		return node
	}
	add(dialogBox, 0, "dialog", "alertdialog", message).Modal = true
	add(dialogMessage, 1, "p", "alert", "")
	page.Nodes = append(page.Nodes, &corev1.Node{Depth: 2, Text: strings.Join(strings.Fields(message), " ")})
	if open.kind() == corev1.DialogKind_DIALOG_KIND_PROMPT {
		field := add(dialogField, 1, "input", "textbox", message)
		field.Value, field.Editable, field.Focused = new(s.vault.mask(open.text)), true, true
	}
	add(dialogOK, 1, "button", "button", "OK")
	if open.kind() != corev1.DialogKind_DIALOG_KIND_ALERT {
		add(dialogCancel, 1, "button", "button", "Cancel")
	}
	return page
}

// answerOf reads a gesture on an element of dialogPage; nil if it is no answer.
func answerOf(gesture *corev1.Gesture, id uint32) *corev1.DialogAnswer {
	if fill, ok := gesture.GetKind().(*corev1.Gesture_Fill); ok {
		return &corev1.DialogAnswer{Kind: &corev1.DialogAnswer_Text{Text: fill.Fill}}
	}
	if gesture.GetClick() != nil && (id == dialogOK || id == dialogCancel) {
		return &corev1.DialogAnswer{Kind: &corev1.DialogAnswer_Accept{Accept: id == dialogOK}}
	}
	return nil
}
