package desktop

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/outcome"
)

// roles gives AT-SPI's roles the tags and ARIA roles that agents know. Any other is a plain div.
var roles = func() map[string]struct{ tag, role string } {
	all := map[string]struct{ tag, role string }{}
	for markup, names := range map[string]string{
		"button button": "push button|button|toggle button|push button menu", "a link": "link", "input checkbox": "check box", "input radio": "radio button", "button switch": "switch",
		"input textbox": "text|entry|password text|editbar", "input spinbutton": "spin button", "div slider": "slider", "div combobox": "combo box", "div progressbar": "progress bar|level bar",
		"div menubar": "menu bar", "div menu": "menu|popup menu", "div menuitem": "menu item", "div menuitemcheckbox": "check menu item", "div menuitemradio": "radio menu item",
		"div tablist": "page tab list", "div tab": "page tab", "div toolbar": "tool bar", "div tooltip": "tool tip", "div status": "status bar|statusbar", "div alert": "notification|info bar",
		"table table": "table|tree table", "tr row": "table row", "td cell": "table cell", "th columnheader": "table column header|column header", "th rowheader": "table row header|row header",
		"ul list": "list|list box", "li listitem": "list item", "ul tree": "tree", "li treeitem": "tree item", "h2 heading": "heading", "img img": "icon|image", "span ": "label|static|caption",
		"div dialog": "dialog|file chooser|color chooser|font chooser", "div alertdialog": "alert", "section region": "frame", "div group": "grouping", "canvas ": "canvas|drawing area",
	} {
		tag, role, _ := strings.Cut(markup, " ")
		for name := range strings.SplitSeq(names, "|") {
			all[name] = struct{ tag, role string }{tag, role}
		}
	}
	return all
}()

// describe gives the node its name, value and states.
func (e *element) describe() {
	w, inCombo := e.widget, e.parent.within("combobox") != nil
	e.Name, e.Focused, e.Invalid = cmp.Or(w.name, w.label, w.placeholder, w.description), w.is(focused), w.is(invalid)
	switch role := e.GetRole(); {
	case role == "":
		e.Name = ""
	case role == "menu" && inCombo:
		e.Role, e.Floating = "listbox", true
	case role == "menu" && (e.parent.GetRole() == "menubar" || e.parent.GetRole() == "menu"):
		e.Role, e.OpensPopup, e.Expanded = "menuitem", true, new(len(w.children) > 0)
	case role == "menu":
		e.Floating = true
	case role == "menuitem" && inCombo:
		e.Role = "option"
	case role == "combobox":
		// GTK names one for what it holds.
		e.Name, e.Value, e.OpensPopup = cmp.Or(w.label, w.description), new(cmp.Or(w.text, w.name)), true
		e.Expanded = new(slices.ContainsFunc(w.children, func(child *widget) bool { return roles[child.role].role == "menu" }))
	case role == "cell", role == "listitem":
		e.Name, e.Clickable = w.name, w.is(selectable)
	case role == "textbox", role == "spinbutton":
		e.Value, e.Editable, e.ReadOnly, e.Required = new(w.text), w.is(editable), new(!w.is(editable)), new(w.is(required))
		if w.role == "password text" {
			if e.Attributes["type"] = "password"; w.text != "" {
				e.Value, e.ValueHidden = nil, true
			}
		} else if w.is(multiLine) {
			e.Tag = "textarea"
		}
	case role == "slider", role == "progressbar":
		e.Value = new(w.text)
	case role == "checkbox", role == "radio":
		e.Attributes["type"] = role
		fallthrough
	case role == "switch", role == "menuitemcheckbox", role == "menuitemradio", w.role == "toggle button":
		e.Checked, e.Mixed = new(w.is(checked|pressed)), w.is(indeterminate) && role == "checkbox"
	}
	if role := e.GetRole(); slices.Contains([]string{"tab", "option", "cell", "listitem", "treeitem"}, role) {
		e.Selected = new(w.is(selected))
	}
	if role := e.GetRole(); e.Value != nil || e.GetValueHidden() || strings.HasPrefix(role, "menuitem") || e.Checked != nil || slices.Contains([]string{"button", "link", "option"}, role) {
		e.Disabled = new(!w.is(sensitive))
	} else if role == "tab" {
		e.Disabled = new(false) // A tab has no state of that kind.
	}
	if w.is(expandable) {
		e.Expanded = new(w.is(expanded))
	}
	maps.Copy(e.Attributes, map[string]string{"placeholder": w.placeholder, "title": w.description})
	maps.DeleteFunc(e.Attributes, func(_, value string) bool { return value == "" })
}

// nameByNeighbours names a field that has no name for the nearest label on its left or, failing that, just above it.
func (v *view) nameByNeighbours() {
	const farthestLeft, farthestAbove = 200, 16
	for _, field := range v.elements {
		if field.GetName() != "" && (field.name != "" || field.label != "") || field.Value == nil && !field.GetValueHidden() || field.GetTag() == "textarea" {
			continue
		}
		nearest := farthestLeft + farthestAbove + 1
		for _, e := range v.elements {
			gap, middle := field.box.Min.X-e.box.Max.X, (e.box.Min.Y+e.box.Max.Y)/2
			if middle < field.box.Min.Y || middle > field.box.Max.Y || gap > farthestLeft {
				if gap = farthestLeft + field.box.Min.Y - e.box.Max.Y; gap < farthestLeft || max(e.box.Min.X-field.box.Min.X, field.box.Min.X-e.box.Min.X) > farthestAbove {
					continue
				}
			}
			// Another control in between has the label for itself.
			if isLabel := e.role == "label" && e.name != ""; e.window == field.window && gap >= 0 && gap < nearest && (isLabel || e.Disabled != nil) {
				if nearest, field.Name = gap, cmp.Or(field.placeholder, field.description); isLabel {
					field.Name = e.name
				}
			}
		}
	}
}

func (e *element) String() string {
	if e.GetName() == "" {
		return e.GetRole()
	}
	return e.GetRole() + " " + outcome.Quote(e.GetName())
}
