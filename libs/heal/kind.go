package heal

import corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"

// A kind is what can be done with a control.
type kind int

const (
	unknown kind = iota
	pressable
	textField
	passwordField
	dropdown
	checkbox
	// choice is one of several: a radio button, an option or an item.
	choice
	slider
	fileField
)

func kindOf(s *corev1.Signals) kind {
	switch s.GetAttributes()["type"] {
	case "password":
		return passwordField
	case "file":
		return fileField
	}
	switch s.GetRole() {
	case "button", "link", "tab", "menuitem":
		return pressable
	case "textbox", "searchbox", "spinbutton":
		return textField
	case "combobox", "listbox":
		return dropdown
	case "checkbox", "switch", "menuitemcheckbox":
		return checkbox
	case "radio", "menuitemradio", "option", "treeitem", "listitem", "row", "gridcell":
		return choice
	case "slider":
		return slider
	}
	return unknown
}

// mayBecome allows for the many ways to build a dropdown, and for an element that does not say what it is.
func (k kind) mayBecome(other kind) bool {
	low, high := min(k, other), max(k, other)
	return low == high || low == unknown || high == dropdown && low != passwordField || low == pressable && high == choice
}

func (k kind) isField() bool { return k == textField || k == passwordField || k == dropdown }
