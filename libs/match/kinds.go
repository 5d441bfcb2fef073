package match

import (
	"math"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Purpose is why an element is wanted, which limits what it can be.
type Purpose int

// The purposes.
const (
	// ToSee is for checks.
	ToSee Purpose = iota
	// ToInspect is for checks on a control's state.
	ToInspect
	ToClick
	ToType
	ToChoose
	ToTick
	ToUpload
	// ToOpen is for the dropdown or menu that an option is in.
	ToOpen
	// ToExpand is for what opens and closes a section.
	ToExpand
	// ToPoint is for hovering, double-clicking, dragging and scrolling, which
	// plain text can take too.
	ToPoint
	// AsPlace is for a part of the page to look in, which may be empty.
	AsPlace
	asAnchor
)

// PurposeOf says why a gesture wants its element.
func PurposeOf(gesture *corev1.Gesture) Purpose {
	switch kind := gesture.GetKind().(type) {
	case *corev1.Gesture_Click:
		if kind.Click.GetDouble() || kind.Click.GetRight() {
			return ToPoint
		}
		return ToClick
	case *corev1.Gesture_SetExpanded:
		return ToExpand
	case *corev1.Gesture_Fill:
		return ToType
	case *corev1.Gesture_Choose:
		return ToChoose
	case *corev1.Gesture_Upload:
		return ToUpload
	case *corev1.Gesture_SetChecked:
		return ToTick
	default:
		return ToPoint
	}
}

// How well an element is of the kind that the author named. The kind is a
// hint: people call a link a button.
const (
	right   = 1.0
	related = 0.92
	// The markup does not say what it is, but its class or cursor does.
	seeming = 0.86
	// Text that may have a handler which the page does not reveal.
	plain = 0.6
)

type kindRule struct {
	roles []string
	tags  []string
	// related roles are accepted at a discount.
	related []string
	// classes are the last words of identifiers that suggest the kind.
	classes []string
	// container kinds hold other elements, and are named by a heading.
	container bool
	// definite kinds can always be recognised, so none found means none there.
	definite bool
}

var (
	pressables = []string{"button", "link", "tab", "menuitem", "menuitemcheckbox", "menuitemradio", "option", "treeitem", "switch", "checkbox", "radio"}
	fields     = []string{"textbox", "searchbox", "spinbutton", "combobox", "slider"}
	tickables  = []string{"checkbox", "switch", "radio", "menuitemcheckbox", "menuitemradio"}
)

var kindRules = map[corev1.Kind]kindRule{
	corev1.Kind_KIND_BUTTON:   {roles: []string{"button"}, related: pressables, classes: []string{"button", "btn"}, definite: true},
	corev1.Kind_KIND_LINK:     {roles: []string{"link"}, related: pressables, definite: true},
	corev1.Kind_KIND_TAB:      {roles: []string{"tab"}, related: pressables, classes: []string{"tab"}, definite: true},
	corev1.Kind_KIND_ICON:     {roles: []string{"button", "link"}, related: append([]string{"img"}, pressables...), classes: []string{"icon"}, definite: true},
	corev1.Kind_KIND_FIELD:    {roles: fields, definite: true},
	corev1.Kind_KIND_BOX:      {roles: append([]string{"checkbox"}, fields...), related: tickables, classes: []string{"box"}},
	corev1.Kind_KIND_CHECKBOX: {roles: []string{"checkbox", "switch"}, related: tickables, definite: true},
	corev1.Kind_KIND_RADIO:    {roles: []string{"radio"}, related: tickables, definite: true},
	corev1.Kind_KIND_DROPDOWN: {roles: []string{"combobox", "listbox"}, related: []string{"button", "menu"}, classes: []string{"dropdown", "select"}, definite: true},
	corev1.Kind_KIND_OPTION:   {roles: []string{"option", "radio", "menuitem", "menuitemradio", "menuitemcheckbox"}, related: pressables, classes: []string{"option"}, definite: true},
	corev1.Kind_KIND_MENU:     {roles: []string{"menu", "menubar"}, related: []string{"navigation", "listbox"}, classes: []string{"menu"}},
	corev1.Kind_KIND_HEADING:  {roles: []string{"heading"}, classes: []string{"heading", "title"}, definite: true},
	corev1.Kind_KIND_IMAGE:    {roles: []string{"img"}, tags: []string{"img"}, definite: true},
	corev1.Kind_KIND_CELL:     {roles: []string{"cell", "gridcell", "rowheader"}, classes: []string{"cell"}, definite: true},
	corev1.Kind_KIND_TOOLTIP:  {roles: []string{"tooltip"}, classes: []string{"tooltip", "popover"}},
	corev1.Kind_KIND_SPINNER:  {roles: []string{"progressbar"}, classes: []string{"spinner", "loader", "loading", "spin", "throbber", "skeleton"}},
	corev1.Kind_KIND_BADGE:    {classes: []string{"badge", "label", "tag", "chip", "pill"}},

	corev1.Kind_KIND_ROW:        {roles: []string{"row"}, container: true},
	corev1.Kind_KIND_ITEM:       {roles: []string{"listitem"}, container: true},
	corev1.Kind_KIND_CARD:       {roles: []string{"article"}, classes: []string{"card", "tile"}, container: true},
	corev1.Kind_KIND_LIST:       {roles: []string{"list"}, related: []string{"table", "grid", "listbox", "feed"}, classes: []string{"list"}, container: true},
	corev1.Kind_KIND_TABLE:      {roles: []string{"table", "grid", "treegrid"}, classes: []string{"table", "grid"}, container: true, definite: true},
	corev1.Kind_KIND_FORM:       {roles: []string{"form", "search"}, classes: []string{"form"}, container: true},
	corev1.Kind_KIND_DIALOG:     {roles: []string{"dialog", "alertdialog"}, classes: []string{"modal", "dialog", "popup"}, container: true, definite: true},
	corev1.Kind_KIND_SECTION:    {roles: []string{"region", "group", "tabpanel"}, tags: []string{"section", "iframe", "pre"}, classes: []string{"section", "panel", "widget", "column", "zone", "area"}, container: true},
	corev1.Kind_KIND_COLUMN:     {classes: []string{"column", "lane", "col"}, container: true},
	corev1.Kind_KIND_MAIN:       {roles: []string{"main"}, container: true},
	corev1.Kind_KIND_TOOLBAR:    {roles: []string{"toolbar", "tablist"}, classes: []string{"toolbar", "tabs", "actions", "controls", "tools", "bar"}, container: true},
	corev1.Kind_KIND_NAVIGATION: {roles: []string{"navigation", "menubar"}, classes: []string{"nav", "navbar", "navigation"}, container: true},
	corev1.Kind_KIND_HEADER:     {roles: []string{"banner"}, classes: []string{"header", "topbar", "navbar"}, container: true},
	corev1.Kind_KIND_FOOTER:     {roles: []string{"contentinfo"}, tags: []string{"footer"}, classes: []string{"footer"}, container: true},
	corev1.Kind_KIND_SIDEBAR:    {roles: []string{"complementary"}, tags: []string{"aside"}, classes: []string{"sidebar"}, container: true},
}

var dialogWords, tabWords = wordSet("modal dialog"), wordSet("nav tab tabs")

func isField(node *corev1.Node) bool { return node.GetEditable() || hasRole(node, fields...) }

func isControl(node *corev1.Node) bool {
	return hasRole(node, pressables...) || isField(node) || node.GetClickable()
}

// fit weighs element i as a thing of that kind, for that purpose; 0 rules it out.
func (p *Page) fit(i int, kind corev1.Kind, purpose Purpose) float64 {
	node := p.nodes[i]
	if node.GetTag() == "" || hasTag(node, "html", "body") {
		return 0
	}
	switch purpose {
	case ToType:
		return when(isField(node), right-when(!node.GetEditable() && hasRole(node, "combobox") && node.GetTag() != "select", right-seeming))
	case ToUpload:
		// The browser host finds the file input from whatever stands for it.
		return max(when(node.GetAttributes()["type"] == "file", right), when(isControl(node) && !isField(node), related), seeming)
	case ToExpand:
		if kind == corev1.Kind_KIND_MENU || kind == corev1.Kind_KIND_DROPDOWN {
			return p.fit(i, kind, ToOpen)
		}
		return max(when(node.Expanded != nil, right), seeming*p.fit(i, corev1.Kind_KIND_UNSPECIFIED, ToClick), when(isHeading(node), plain*seeming))
	case ToOpen:
		// What the author calls a menu may be opened, whatever it looks like.
		called := kind == corev1.Kind_KIND_MENU || kind == corev1.Kind_KIND_DROPDOWN
		if kind == corev1.Kind_KIND_MENU && node.GetEditable() {
			return 0
		}
		return max(p.openerFit(i), when(called && mayOnlyOpen(node), hinted*kindFit(node, corev1.Kind_KIND_BUTTON)))
	case ToTick:
		if kind == corev1.Kind_KIND_CHECKBOX || kind == corev1.Kind_KIND_RADIO {
			return kindFit(node, kind)
		}
		return when(node.Checked != nil, right)
	case ToChoose:
		if kind == corev1.Kind_KIND_UNSPECIFIED || kind == corev1.Kind_KIND_OPTION {
			return max(kindFit(node, corev1.Kind_KIND_OPTION), when(p.popup(i) >= 0 && !isField(node), seeming), when(kind == corev1.Kind_KIND_UNSPECIFIED && !isField(node) && !isHeading(node), plain))
		}
	case ToClick, ToPoint:
		// To click a menu is to click what opens it.
		if kind == corev1.Kind_KIND_MENU || kind == corev1.Kind_KIND_DROPDOWN {
			return max(p.fit(i, kind, ToOpen), when(kind == corev1.Kind_KIND_MENU && p.showsWords(i), hinted*kindFit(node, corev1.Kind_KIND_BUTTON)))
		}
		if kind == corev1.Kind_KIND_PAGE {
			kind = corev1.Kind_KIND_LINK
		}
	}
	// What opens a dialog is often called one.
	if kind == corev1.Kind_KIND_DIALOG && p.ancestor(i, func(n *corev1.Node) bool { return hasRole(n, "link", "button") }) >= 0 && !hasRole(node, "dialog", "alertdialog") {
		return 0
	}
	if kind != corev1.Kind_KIND_UNSPECIFIED && kind != corev1.Kind_KIND_TEXT {
		return max(kindFit(node, kind), p.seemsOfKind(i, kind, purpose))
	}
	switch {
	case purpose == ToClick && kind == corev1.Kind_KIND_UNSPECIFIED && !isControl(node):
		// A heading is not a button, but it may be the title of a card that is one.
		inert := hasRole(node, "form", "dialog", "region") || isHeading(node) && p.ancestor(i, (*corev1.Node).GetClickable) < 0
		return when(!inert, plain)
	case purpose == ToInspect && !isControl(node):
		return plain
	case purpose == ToPoint && !isControl(node):
		return related
	// "Click Search" means the button, if there is one besides the field.
	case purpose == ToClick && (isField(node) || !hasRole(node, pressables...)):
		return related
	}
	return right
}

// mayOnlyOpen is false for a control that would do something else if it were tried as a menu: leave the page, send a form, or take a tick.
func mayOnlyOpen(node *corev1.Node) bool {
	href := node.GetAttributes()["href"]
	leaves := href != "" && !strings.HasPrefix(href, "#") && !strings.HasPrefix(href, "javascript:")
	return !leaves && !isField(node) && node.Checked == nil && node.GetAttributes()["type"] != "submit"
}

// openerFit weighs i as what holds options, or opens a list of them.
func (p *Page) openerFit(i int) float64 {
	node := p.nodes[i]
	switch {
	case hasRole(node, "combobox", "listbox", "radiogroup"), node.GetOpensPopup():
		return right
	case p.opensList(i):
		return related
	case isField(node) && node.GetTag() == "input":
		return seeming
	}
	return 0
}

// seemsOfKind weighs what is not marked as a kind by how it is drawn.
func (p *Page) seemsOfKind(i int, kind corev1.Kind, purpose Purpose) float64 {
	node := p.nodes[i]
	switch kind {
	case corev1.Kind_KIND_LIST:
		return when(node.GetBlock() && p.holdsCards(i), seeming)
	case corev1.Kind_KIND_HEADER:
		return when(p.isTopBar(i), right)
	case corev1.Kind_KIND_SIDEBAR:
		return when(p.isSidebar(i), right)
	case corev1.Kind_KIND_NAVIGATION:
		return when(purpose == AsPlace && (p.isTopBar(i) || p.isSidebar(i)), plain)
	case corev1.Kind_KIND_MENU:
		// An open menu is "the menu"; its button stands for it only by name.
		return max(when(p.popup(i) == i, right+2*margin), when(purpose != AsPlace && (p.opensList(i) || hasRole(node, "button") && !p.showsWords(i)), plain+margin))
	case corev1.Kind_KIND_DROPDOWN:
		return max(when(p.popup(i) == i, related), when(p.opensList(i), seeming))
	case corev1.Kind_KIND_DIALOG:
		// A box that floats over the middle of the screen, with something to press.
		x, _ := middle(node.GetBox())
		centred := math.Abs(x-float64(p.viewport().GetWidth())/2) < 12
		return when(centred && p.isBoxed(i) && p.floats(i) && p.ancestor(i, (*corev1.Node).GetFresh) >= 0 && slices.ContainsFunc(p.nodes[i:p.end[i]], isControl) || p.isOverlay(i), hinted)
	case corev1.Kind_KIND_SPINNER:
		return when(node.GetSpins(), seeming)
	case corev1.Kind_KIND_BADGE:
		length := p.textLength(p.region(i))
		return when(length > 0 && length < 60 && node.GetBox().GetHeight() < 50 && !isField(node), max(plain+margin, when(len(node.GetColours()) > 0, hinted)))
	case corev1.Kind_KIND_TAB, corev1.Kind_KIND_OPTION, corev1.Kind_KIND_LINK:
		// A script may handle a list item or an anchor with no address.
		item := p.parent[i]
		inTabs := kind == corev1.Kind_KIND_TAB && hasRole(node, "link") && item >= 0 && hasRole(p.nodes[item], "listitem") && calledAny(node, "link", "tab") && calledWith(p.nodes[item], tabWords)
		return max(when(inTabs, right-margin/2), when(purpose == ToClick && hasTag(node, "a", "li"), plain))
	case corev1.Kind_KIND_ICON:
		return when(purpose != ToClick && hasTag(node, "svg", "i"), seeming)
	}
	return 0
}

func kindFit(node *corev1.Node, kind corev1.Kind) float64 {
	rule := kindRules[kind]
	switch {
	case hasRole(node, rule.roles...), hasTag(node, rule.tags...), kind == corev1.Kind_KIND_FIELD && node.GetEditable():
		return right
	case hasRole(node, rule.related...):
		return related
	case kind == corev1.Kind_KIND_HEADER && hasTag(node, "header"),
		node.GetClickable() && slices.Contains(rule.related, "button"),
		rule.classes != nil && (!rule.container || !hasRole(node, "button")) && calledAny(node, rule.classes...),
		kind == corev1.Kind_KIND_DIALOG && node.GetFloating() && !isControl(node) && !hasTag(node, "i", "span", "svg") && calledWith(node, dialogWords) && !calledAny(node, "backdrop", "overlay", "mask", "close"):
		return seeming
	}
	return 0
}

func when(condition bool, score float64) float64 {
	if condition {
		return score
	}
	return 0
}

// reachable is true if element i can serve the purpose in its present state.
// anchored is set when the author said which row it is in.
func (p *Page) reachable(i int, kind corev1.Kind, purpose Purpose, anchored bool) bool {
	node := p.nodes[i]
	switch node.GetVisibility() {
	case corev1.Visibility_VISIBILITY_VISIBLE:
		return purpose == AsPlace || p.shown(i)
	case corev1.Visibility_VISIBILITY_USABLE:
		if node.GetTag() == "option" {
			return purpose == ToChoose || kind == corev1.Kind_KIND_OPTION
		}
		if _, replaced := p.standIn(i); node.GetTag() == "select" && replaced && area(node.GetBox()) < 100 {
			return false
		}
		// A row's transparent button shows when the pointer comes to click it.
		return p.shown(i) || (purpose == ToClick || purpose == ToOpen) && anchored
	}
	return purpose == ToUpload && node.GetAttributes()["type"] == "file"
}
