package desktop

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/jezek/xgb/xproto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const document = "desktop"

// An element is a node, with what it takes to use it.
type element struct {
	*corev1.Node
	*widget
	parent *element
	// window is 0 for a pop-up that stands alone.
	window xproto.Window
}

// A view is one reading of the desktop.
type view struct {
	page     *corev1.Page
	elements []*element
	windows  []window
	// blind has the windows of which AT-SPI says nothing.
	blind []window
	// ids outlives the view, so that an element keeps its id.
	ids map[address]uint32
}

func boxOf(r image.Rectangle) *corev1.Box {
	return &corev1.Box{X: float32(r.Min.X), Y: float32(r.Min.Y), Width: float32(r.Dx()), Height: float32(r.Dy())}
}

// build lists the windows from the bottom up, and then the pop-ups.
func (v *view) build(screen image.Rectangle, tops []*widget) {
	root := v.put(nil, &widget{address: address{Path: "html"}, box: screen}, "html", "")
	root.Extent = boxOf(screen)
	body := v.put(root, &widget{address: address{Path: "body"}, box: screen}, "body", "")
	for i, w := range v.windows {
		top := &widget{address: address{Path: "window", Owner: fmt.Sprint(w.id)}, role: "frame"}
		if at := w.among(tops); at >= 0 {
			top = tops[at]
			tops = slices.Delete(tops, at, at+1)
		}
		if !top.says() {
			top.children, v.blind = []*widget{{address: top.part("canvas"), role: "canvas", box: w.inner}}, append(v.blind, w)
		}
		top.box, body.window = w.outer, w.id
		e := v.put(body, top, cmp.Or(roles[top.role].tag, "section"), cmp.Or(roles[top.role].role, "region"))
		if e.Name, e.Modal, e.Floating = cmp.Or(w.title, top.name), top.is(modal), i > 0; e.GetModal() && e.GetRole() == "region" {
			e.Role = "dialog"
		}
		if i == 0 {
			e.Attributes["class"] = "window main-window app-window application-window"
		}
		if w.title != "" && w.outer.Min.Y < w.inner.Min.Y {
			bar := image.Rect(w.outer.Min.X, w.outer.Min.Y, w.outer.Max.X, w.inner.Min.Y)
			v.say(v.put(e, &widget{address: top.part("title"), box: bar}, "header", ""), w.title)
		}
		v.addAll(e, top.children)
		if w.active || i == len(v.windows)-1 && v.page.GetTitle() == "" {
			v.page.Title = w.title
		}
	}
	body.window = 0
	for _, top := range tops {
		if top.role == "window" || top.role == "tool tip" || roles[top.role].role == "menu" {
			v.add(body, top).Floating = true
		}
	}
	v.nameByNeighbours()
}

// among finds the widget that fills a window; -1 if none does. One that is elsewhere would misplace every click.
func (w window) among(tops []*widget) int {
	fills := func(top *widget) bool {
		shared := top.box.Intersect(w.inner)
		return 10*shared.Dx() >= 9*min(top.box.Dx(), w.inner.Dx()) && 10*shared.Dy() >= 9*min(top.box.Dy(), w.inner.Dy()) && 2*shared.Dx() > max(top.box.Dx(), w.inner.Dx())
	}
	if at := slices.IndexFunc(tops, func(top *widget) bool { return top.name == strings.TrimSpace(w.title) && fills(top) }); at >= 0 {
		return at
	}
	return slices.IndexFunc(tops, func(top *widget) bool { return top.box == w.inner || top.box == w.outer })
}

// says is false for a window that lists nothing but empty panels.
func (w *widget) says() bool {
	return slices.ContainsFunc(w.children, func(child *widget) bool { return roles[child.role].tag != "" || child.says() })
}

// part is an address for a node that has no widget of its own.
func (w *widget) part(name string) address { return address{w.Owner + " " + name, w.Path} }

func (v *view) put(parent *element, w *widget, tag, role string) *element {
	if v.ids[w.address] == 0 {
		v.ids[w.address] = uint32(len(v.ids) + 1)
	}
	e := &element{widget: w, parent: parent, Node: &corev1.Node{
		Tag: tag, Role: role, Id: v.ids[w.address], Document: document, Box: boxOf(w.box), Visibility: corev1.Visibility_VISIBILITY_VISIBLE, Block: true, Attributes: map[string]string{},
	}}
	if parent != nil {
		e.Depth, e.window = parent.GetDepth()+1, parent.window
	}
	v.page.Nodes, v.elements = append(v.page.Nodes, e.Node), append(v.elements, e)
	return e
}

func (v *view) say(e *element, text string) {
	if text = strings.TrimSpace(strings.ReplaceAll(text, "\ufffc", " ")); text != "" {
		v.page.Nodes = append(v.page.Nodes, &corev1.Node{Depth: e.GetDepth() + 1, Text: text})
	}
}

func (v *view) addAll(parent *element, all []*widget) {
	for _, w := range all {
		switch {
		case w.role == "scroll bar", w.role == "separator", parent.GetRole() == "cell" && parent.is(showing) && !w.is(showing):
		case roles[w.role].tag == "" && w.name+w.text == "" && len(w.children) < 2 && !w.cut && !w.onlyDraws():
			v.addAll(parent, w.children) // It only lays out another.
		default:
			v.add(parent, w)
		}
	}
}

func (v *view) add(parent *element, w *widget) *element {
	e := v.put(parent, w, cmp.Or(roles[w.role].tag, "div"), roles[w.role].role)
	e.describe()
	if w.cut && e.inScroller() {
		v.page.Incomplete = "part of a window is scrolled out of view"
	}
	if w.is(busy) {
		v.page.Unsettled = "it says that it is busy"
	}
	switch role := e.GetRole(); {
	case role == "combobox":
		v.say(e, e.GetValue())
	case e.GetTag() == "input" && e.Checked == nil, role == "slider", role == "progressbar", role == "tab" && w.box.Empty():
	case e.GetTag() == "span", role == "status", role == "cell", role == "columnheader", role == "rowheader", role == "listitem", role == "treeitem", role == "heading", e.Disabled != nil && e.GetTag() != "textarea":
		if !w.repeats(w.name) {
			v.say(e, cmp.Or(w.text, w.name))
		}
	default:
		v.say(e, w.text) // The name of a panel or a picture is not shown.
	}
	switch {
	case e.GetOpensPopup() && e.GetRole() == "menuitem" && len(w.children) > 0:
		// The toolkit's submenu is one object for the item and for what it opens.
		menu := &widget{address: w.part("menu"), box: around(w.children)}
		popup := v.put(parent, menu, "div", "menu")
		popup.Name, popup.Floating = w.name, true
		v.addAll(popup, w.children)
	case w.onlyDraws():
		v.put(e, &widget{address: w.part("canvas"), box: w.box}, "canvas", "")
	case e.GetRole() == "tab":
		v.addTab(e)
	case w.columns > 0:
		v.addRows(e)
	default:
		v.addAll(e, w.children)
	}
	return e
}

// onlyDraws is true for a widget that has room for text, and may show more than it lists. GTK's status and progress bars hide what they say.
func (w *widget) onlyDraws() bool {
	const narrowest, lowest = 48, 16
	silent := roles[w.role].role == "status" || w.role == "progress bar" || w.text == "" && !w.cut && slices.Contains([]string{"unknown", "calendar", "panel"}, w.role)
	return silent && len(w.children) == 0 && w.box.Dx() >= narrowest && w.box.Dy() >= lowest
}

// repeats is true if a widget inside shows the text.
func (w *widget) repeats(text string) bool {
	return slices.ContainsFunc(w.children, func(child *widget) bool { return child.role == "label" && child.name == text || child.repeats(text) })
}

// addTab puts a tab's page beside it, where the toolkit has it inside.
func (v *view) addTab(tab *element) {
	var page []*widget
	for _, child := range tab.children {
		if child.box.In(tab.box) && !child.box.Empty() {
			v.addAll(tab, []*widget{child})
		} else {
			page = append(page, child)
		}
	}
	if len(page) > 0 {
		v.addAll(v.put(tab.parent, &widget{address: tab.part("page"), box: around(page)}, "div", "tabpanel"), page)
	}
}

// addRows groups a table's headers and cells, which come one after another.
func (v *view) addRows(table *element) {
	var headers, cells []*widget
	for _, child := range table.children {
		switch {
		case child.role == "table cell":
			cells = append(cells, child)
		case roles[child.role].role != "columnheader":
			v.add(table, child)
		case child.is(showing):
			headers = append(headers, child)
		}
	}
	for _, row := range append([][]*widget{headers}, slices.Collect(slices.Chunk(cells, table.columns))...) {
		if len(row) > 0 {
			e := v.put(table, &widget{address: row[0].part("row"), box: around(row)}, "tr", "row")
			e.Selected = new(row[0].is(selected))
			v.addAll(e, row)
		}
	}
}

func around(all []*widget) (box image.Rectangle) {
	for _, w := range all {
		box = box.Union(w.box)
	}
	return box
}

// within returns the nearest element, from e upward, with one of the roles; nil if there is none.
func (e *element) within(roles ...string) *element {
	for e != nil && !slices.Contains(roles, e.GetRole()) {
		e = e.parent
	}
	return e
}

func (e *element) inScroller() bool {
	if role := e.GetRole(); e.role == "scroll pane" || role == "tab" || role == "combobox" || strings.HasPrefix(role, "menu") {
		return false // What these leave out is closed.
	}
	for e = e.parent; e != nil; e = e.parent {
		if slices.ContainsFunc(e.children, func(w *widget) bool { return w.scrolls }) {
			return true
		}
	}
	return false
}
