package hosts

import (
	"fmt"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// An author does not know whether a dialog is the page's or the browser's. This
// file says what words about the first kind mean for the second.

var (
	dialogNouns = strings.Fields("dialog dialogue popup pop-up modal alert prompt confirmation confirm")
	// dialogFillers add nothing to a dialog's noun.
	dialogFillers = strings.Fields("browser browser's native javascript js system box window message text")
	// replies holds the buttons that people see on any dialog, and whether each says yes.
	replies = map[string]bool{"ok": true, "okay": true, "yes": true, "cancel": false, "no": false}
	// innerReplies mean a native dialog's buttons only when they are said to be in it.
	innerReplies = map[string]corev1.Duty{
		"accept": corev1.Duty_DUTY_CONFIRM, "confirm": corev1.Duty_DUTY_CONFIRM, "dismiss": corev1.Duty_DUTY_CLOSE, "close": corev1.Duty_DUTY_CLOSE,
	}
)

// ownWords are those of a target's name that say which dialog it is.
func ownWords(target *corev1.Target) []string {
	return slices.DeleteFunc(strings.Fields(strings.ToLower(target.GetName())), func(word string) bool {
		return !target.GetQuoted() && (slices.Contains(dialogNouns, word) || slices.Contains(dialogFillers, word))
	})
}

func calledAny(target *corev1.Target, nouns ...string) bool {
	words := target.GetKindWord()
	if !target.GetQuoted() {
		words += " " + target.GetName()
	}
	return slices.ContainsFunc(strings.Fields(strings.ToLower(words)), func(word string) bool { return slices.Contains(nouns, word) })
}

// IsDialog is true for a target that could be a native dialog.
func IsDialog(target *corev1.Target) bool {
	switch target.GetKind() {
	case corev1.Kind_KIND_DIALOG:
		return true
	case corev1.Kind_KIND_MESSAGE, corev1.Kind_KIND_BOX, corev1.Kind_KIND_TEXT, corev1.Kind_KIND_UNSPECIFIED:
		// With a capital, "Confirm" is a button's name.
		named := target.GetKind() == corev1.Kind_KIND_UNSPECIFIED && target.GetName() != strings.ToLower(target.GetName()) && !strings.Contains(target.GetName(), " ")
		return !named && (len(ownWords(target)) == 0 && calledAny(target, dialogNouns...) || slices.Contains(dialogNouns, target.GetKindWord()))
	}
	return false
}

// FitsDialog is true if target could be the dialog that is open. A name must be
// in its message, but "the delete confirmation" may be any question.
func FitsDialog(target *corev1.Target, open *corev1.Dialog) bool {
	message := strings.Join(strings.Fields(strings.ToLower(open.GetMessage())), " ")
	switch words := ownWords(target); {
	case !IsDialog(target):
		return false
	case target.GetQuoted():
		return strings.Contains(message, strings.Join(words, " "))
	case open.GetKind() == corev1.DialogKind_DIALOG_KIND_CONFIRM && calledAny(target, "confirmation", "confirm"):
		return true
	default:
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(message, word) })
	}
}

// AimAtDialog makes a target that fits the open dialog say just "the dialog".
func AimAtDialog(target *corev1.Target, open *corev1.Dialog) {
	if open != nil && !target.GetQuoted() && FitsDialog(target, open) {
		target.Kind, target.KindWord, target.Name = corev1.Kind_KIND_DIALOG, "dialog", ""
	}
}

// MayAnswerDialog is true for a gesture that is worth waiting for a dialog for.
func MayAnswerDialog(in *corev1.Interact) bool {
	target := in.GetTarget()
	_, fills := in.GetGesture().GetKind().(*corev1.Gesture_Fill)
	_, isReply := replies[strings.ToLower(target.GetName())]
	clicks := in.GetGesture().GetClick() != nil
	return (clicks || fills) && IsDialog(target.GetWithin()) || fills && IsDialog(target) || clicks && isReply && target.GetWithin() == nil
}

// AnswerDialog says what a gesture means for the open dialog. With no answer,
// there is a verdict if the gesture is aimed at the dialog, and none if it is
// meant for the page.
func AnswerDialog(in *corev1.Interact, open *corev1.Dialog) (*corev1.DialogAnswer, *corev1.Outcome) {
	target, isAlert := in.GetTarget(), open.GetKind() == corev1.DialogKind_DIALOG_KIND_ALERT
	inside := FitsDialog(target.GetWithin(), open)
	anywhere := target.GetWithin() == nil && target.GetAnchor() == nil
	press := func(accept bool) (*corev1.DialogAnswer, *corev1.Outcome) {
		return &corev1.DialogAnswer{Kind: &corev1.DialogAnswer_Accept{Accept: accept}}, nil
	}
	switch kind := in.GetGesture().GetKind().(type) {
	case *corev1.Gesture_Press:
		if key := kind.Press.GetKey(); (target == nil || FitsDialog(target, open)) && (key == "Enter" || key == "Escape") && kind.Press.GetTimes() <= 1 {
			return press(key == "Enter")
		}
	case *corev1.Gesture_Fill:
		itsField := anywhere && open.GetKind() == corev1.DialogKind_DIALOG_KIND_PROMPT && (target.GetFocused() || len(ownWords(target)) == 0 && calledAny(target, dialogNouns...))
		if (inside || itsField || FitsDialog(target, open)) && !in.GetGesture().GetAppend() {
			return &corev1.DialogAnswer{Kind: &corev1.DialogAnswer_Text{Text: kind.Fill}}, nil
		}
	case *corev1.Gesture_Click:
		name, duty := strings.ToLower(target.GetName()), target.GetDuty()
		if duty == corev1.Duty_DUTY_UNSPECIFIED && inside {
			duty = innerReplies[name]
		}
		yes, isReply := replies[name]
		switch {
		case !inside && !anywhere:
		case isReply && (yes || !isAlert):
			return press(yes)
		case duty != corev1.Duty_DUTY_UNSPECIFIED:
			return press(duty == corev1.Duty_DUTY_CONFIRM)
		case inside && isReply:
			return nil, outcome.Fail("The %s has only an OK button.", DialogLocator(open))
		}
	}
	if inside {
		return nil, outcome.Advise(outcome.Error("The %s is the browser's own, and can only be accepted or dismissed.", DialogLocator(open)), "Accept the dialog")
	}
	return nil, nil
}

// DialogLocator names a native dialog for a person.
func DialogLocator(open *corev1.Dialog) string {
	return fmt.Sprintf("%s dialog %s", strings.ToLower(strings.TrimPrefix(open.GetKind().String(), "DIALOG_KIND_")), outcome.Quote(open.GetMessage()))
}
