package grammar

import (
	"fmt"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

func describeBrowserAction(action *corev1.BrowserAction) string {
	switch kind := action.GetKind().(type) {
	case *corev1.BrowserAction_SwitchTab:
		return "switch to " + describeTab(kind.SwitchTab)
	case *corev1.BrowserAction_CloseTab:
		return "close " + describeTab(kind.CloseTab)
	case *corev1.BrowserAction_Resize:
		return strings.TrimSuffix(fmt.Sprintf("resize %dx%d", kind.Resize.GetWidth(), kind.Resize.GetHeight()), "x0")
	case *corev1.BrowserAction_OpenTab:
		return "open tab"
	default:
		return "answer dialog"
	}
}

func describeTab(choice *corev1.TabChoice) (text string) {
	switch by := choice.GetBy().(type) {
	case *corev1.TabChoice_Ordinal:
		text = fmt.Sprintf("tab #%d", by.Ordinal)
	case *corev1.TabChoice_Title:
		text = fmt.Sprintf("tab titled %q", by.Title)
	case *corev1.TabChoice_Url:
		text = "tab at " + by.Url
	default:
		text = strings.TrimPrefix(enumWord(choice.GetRole()), "role ") + " tab"
	}
	if own := choice.GetOtherwise(); own != nil {
		text += " or " + describeTarget(own)
	}
	return text
}

func describeBrowserCheck(check *corev1.BrowserCheck) string {
	var parts []string
	say := func(when bool, format string, args ...any) {
		if when {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	switch kind := check.GetKind().(type) {
	case *corev1.BrowserCheck_Download:
		file := kind.Download
		say(true, "download")
		say(file.GetName() != "", "%q", file.GetName())
		say(len(file.GetExtensions()) > 0, "of type %s", strings.Join(file.GetExtensions(), "/"))
		say(file.GetContains() != "", "contains %q", file.GetContains())
	case *corev1.BrowserCheck_NewTab:
		say(true, "new tab")
		say(kind.NewTab.GetUrl() != "", "at %s", kind.NewTab.GetUrl())
	case *corev1.BrowserCheck_TabCount:
		say(true, "%d tabs", kind.TabCount)
	case *corev1.BrowserCheck_Traffic:
		sent := kind.Traffic
		say(true, "request")
		say(sent.GetMethod() != "", "%s", sent.GetMethod())
		say(sent.GetUrl() != "", "%s", sent.GetUrl())
		say(sent.GetStatus() > 0, "answered %d", sent.GetStatus())
		say(sent.GetSucceeded(), "succeeded")
		say(sent.GetAnswer() != nil && sent.GetStatus() == 0 && !sent.GetSucceeded(), "failed")
	case *corev1.BrowserCheck_Console:
		say(!kind.Console.GetExceptionsOnly(), "console error")
		say(kind.Console.GetExceptionsOnly(), "uncaught exception")
		say(kind.Console.GetContains() != "", "contains %q", kind.Console.GetContains())
	case *corev1.BrowserCheck_Layout:
		layout := kind.Layout
		say(layout.GetTarget() == nil, "page fits")
		say(layout.GetTarget() != nil, "%s fits", describeTarget(layout.GetTarget()))
		say(layout.GetFields(), "with its fields")
		say(layout.GetMaxWidth() > 0, "at %d..%dpx", layout.GetMinWidth(), layout.GetMaxWidth())
		say(layout.GetMaxWidth() == 0 && layout.GetMinWidth() > 0, "from %dpx", layout.GetMinWidth())
	}
	return strings.Join(parts, " ")
}
