package coordinator

import (
	"cmp"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	"github.com/qamesh/qamesh/libs/match"
)

var controlRoles = []string{
	"button", "link", "tab", "menuitem", "option", "checkbox", "radio", "switch", "textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider",
}

// sceneOf sums up a page. Its texts are whole, so that a secret in one can be recognised.
func sceneOf(seen *corev1.Page) *rcav1.Scene {
	const most, mostComplaints = 250, 5
	page := match.Index(seen)
	find := func(kind corev1.Kind, word string) []match.Region {
		return page.Find(&corev1.Target{Kind: kind, KindWord: word}, match.ToSee).Matches
	}
	lines := page.Lines(page.Whole())
	if len(lines) > most {
		lines = page.Lines(page.Main())
	}
	scene := &rcav1.Scene{Title: seen.GetTitle(), Lines: lines[:min(most, len(lines))], Busy: seen.GetUnsettled() != "" || len(find(corev1.Kind_KIND_SPINNER, "")) > 0}
	if headings := find(corev1.Kind_KIND_HEADING, ""); len(headings) > 0 {
		scene.Heading = page.Text(headings[0])
	}
	if dialogs := find(corev1.Kind_KIND_DIALOG, ""); len(dialogs) > 0 {
		scene.Dialog = cmp.Or(page.Text(dialogs[0]), dialogs[0].GetName())
	}

	anError := &corev1.Target{Kind: corev1.Kind_KIND_MESSAGE, KindWord: "error"}
	for _, message := range page.Find(anError, match.ToSee).Matches {
		scene.Complaints = append(scene.Complaints, page.Text(message))
	}
	for _, appeared := range seen.GetJournal() {
		switch text := appeared.GetText(); {
		case slices.Contains(scene.GetComplaints(), text):
		case page.Fits(appeared, anError):
			scene.Complaints = append(scene.Complaints, text)
		case (appeared.GetNotice() || len(seen.GetJournal()) <= 2) && len(scene.GetNotices()) < mostComplaints:
			scene.Notices = append(scene.Notices, text)
		}
	}
	scene.Complaints = scene.GetComplaints()[:min(mostComplaints, len(scene.GetComplaints()))]

	for _, node := range seen.GetNodes() {
		attributes := node.GetAttributes()
		isControl := node.GetTag() == "input" || slices.Contains(controlRoles, node.GetRole())
		if !isControl || node.GetVisibility() == corev1.Visibility_VISIBILITY_HIDDEN || len(scene.GetControls()) == most {
			continue
		}
		scene.Controls = append(scene.Controls, &rcav1.Control{
			Role: cmp.Or(node.GetRole(), "field"), Name: cmp.Or(node.GetName(), attributes["placeholder"], attributes["name"]),
			Empty:    node.GetRole() == "checkbox" && !node.GetChecked() || node.Value != nil && node.Checked == nil && node.GetValue() == "" && !node.GetValueHidden(),
			Required: node.GetRequired(), Invalid: node.GetInvalid(), Password: attributes["type"] == "password",
			Disabled: node.GetDisabled(), Focused: node.GetFocused(),
			Closed: node.Expanded != nil && !node.GetExpanded() && node.Value == nil || node.GetRole() == "tab" && !node.GetSelected(),
		})
	}
	return scene
}
