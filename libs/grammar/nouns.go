package grammar

import corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"

// The words that describe an element.

var kinds = meanings(map[corev1.Kind]string{
	corev1.Kind_KIND_BUTTON:   "button|btn|filter|control|action|filter button|toggle button",
	corev1.Kind_KIND_LINK:     "link|hyperlink|filter link",
	corev1.Kind_KIND_FIELD:    "field|input|input field|input box|text field|text input|text box|textbox|text area|textarea|editor|slider|date picker|edit box",
	corev1.Kind_KIND_BOX:      "box",
	corev1.Kind_KIND_CHECKBOX: "checkbox|check box|tick box|tickbox|toggle|switch|toggle switch",
	corev1.Kind_KIND_RADIO:    "radio|radio button|radio option",
	corev1.Kind_KIND_DROPDOWN: `dropdown|drop-down|drop down|dropdown list|dropdown menu|drop-down list|drop-down menu|select|select box|select list|combobox|
		combo box|picker|selector|filter dropdown|multi-select|multiselect|autocomplete|switcher|chooser`,
	corev1.Kind_KIND_OPTION:  "option|menu item|menu option|menu entry|choice|suggestion",
	corev1.Kind_KIND_TAB:     "tab",
	corev1.Kind_KIND_ICON:    "icon|icon button|symbol|icon link",
	corev1.Kind_KIND_MENU:    "menu|context menu|submenu|popover|popup menu|flyout",
	corev1.Kind_KIND_HEADING: "heading|headline|subheading",
	corev1.Kind_KIND_IMAGE:   "image|picture|photo|thumbnail",
	corev1.Kind_KIND_TEXT:    "text|element|line|note|hint|paragraph|caption",
	corev1.Kind_KIND_BADGE:   "label|badge|tag|chip|pill",
	corev1.Kind_KIND_CELL:    "cell",
	corev1.Kind_KIND_COLUMN:  "column|column header|column heading|lane",
	corev1.Kind_KIND_ROW:     "row|table row|data row|table header|header row|table head",
	corev1.Kind_KIND_ITEM:    "item|list item|entry|bullet point|bullet|one",
	corev1.Kind_KIND_CARD:    "card|tile",
	corev1.Kind_KIND_LIST:    "list|listing",
	corev1.Kind_KIND_TABLE:   "table|grid",
	corev1.Kind_KIND_FORM:    "form",
	corev1.Kind_KIND_DIALOG: `dialog|modal|popup|pop-up|dialog box|modal dialog|modal window|popup window|overlay|confirmation dialog|confirmation modal|
		confirmation popup|confirmation box|confirm dialog|confirmation prompt|confirmation`,
	corev1.Kind_KIND_SECTION:    "section|panel|area|region|widget|zone|pane|part|block|fieldset|accordion",
	corev1.Kind_KIND_NAVIGATION: "navigation|nav|navbar|nav bar|navigation bar|navigation menu|nav menu|menu bar|navigation drawer|nav drawer",
	corev1.Kind_KIND_TOOLBAR:    "toolbar|tool bar|tab bar|action bar|button bar|tab strip",
	corev1.Kind_KIND_HEADER:     "header|top bar|header bar|page header|site header|app bar|masthead|title bar",
	corev1.Kind_KIND_FOOTER:     "footer|page footer|bottom bar|status bar",
	corev1.Kind_KIND_SIDEBAR:    "sidebar|side bar|side panel|side menu|side navigation|side nav|sidebar menu|drawer|rail|navigation rail|nav rail",
	corev1.Kind_KIND_MAIN:       "main area|main content|content area|main pane|main panel|page body|page content|main content area|main column|main section|open message|open email|open mail|opened message|opened email|reading pane",
	corev1.Kind_KIND_PAGE:       "page|screen",
	corev1.Kind_KIND_TOOLTIP:    "tooltip|tool tip",
	corev1.Kind_KIND_SPINNER:    "spinner|loader|loading spinner|loading indicator|progress indicator|loading animation",
	corev1.Kind_KIND_MESSAGE: `message|alert|toast|notification|notice|banner|snackbar|error|warning|error message|warning message|
		success message|confirmation message|validation message|validation error|toast message|flash message`,
})

// leaves are the kinds that hold no other element, so cannot be a place.
var leaves = map[corev1.Kind]bool{
	corev1.Kind_KIND_BUTTON: true, corev1.Kind_KIND_LINK: true, corev1.Kind_KIND_FIELD: true,
	corev1.Kind_KIND_CHECKBOX: true, corev1.Kind_KIND_RADIO: true, corev1.Kind_KIND_ICON: true,
}

// records are the kinds that are known by some of the text in them.
var records = map[corev1.Kind]bool{corev1.Kind_KIND_ROW: true, corev1.Kind_KIND_ITEM: true, corev1.Kind_KIND_CARD: true}

var (
	// pictures end the name of an icon, with no need of the word "icon".
	pictures = setOf(`arrow|arrows|chevron|caret|triangle|pencil|trash can|trashcan|bin|gear|cog|cogwheel|magnifier|magnifying glass|checkmark|check mark|
		hamburger|kebab|ellipsis|three dots|plus sign|bell|padlock|x|cross|funnel`)
	// textNouns introduce quoted text: the error 'Wrong password'.
	textNouns = setOf(`text|words|word|phrase|message|error|error message|success message|confirmation message|warning|warning message|
		confirmation|label|validation message|validation error|sentence|line|string|notice|hint|note|value`)
	messageNouns = setOf("error|message|warning")
	namedAs      = setOf(`called|named|labelled|labeled|titled|entitled|headed|saying|reading|that says|that reads|which says|with the text|with text|
		with the words|with the label|with the name|with the title|with title`)
	holdingWords = setOf("containing|that contains|which contains|showing|that shows|with|with the text|that says|saying|that has|mentioning|that reads|which reads|reading|which says")
	// locatives only lead on to where a thing is.
	locatives = setOf("shown|displayed|listed|located|found|given|sitting|that is|which is|it is|over")
	sameThing = setOf("the same|that|this|that same|that one")
	focused   = setOf("the focused field|the focused element|the focused input|the current field|the active field")
	// arrivals say that an element is the one that the last action brought up.
	arrivals = setOf(`that opens|that appears|that pops up|which opens|which appears|that opened|that appeared|that just opened|that shows up|
		that appear|that open|that pop up|that show up|that drop down|that drops down|that comes up|that slides in|that slides out`)
	// adverbs beside a quoted name say which one or how, and may not be dropped.
	adverbs = setOf("other|another|next|previous|last|first|top|bottom|left|right|repeatedly|disabled|enabled|hidden|selected|active|red|green|blue|yellow|grey|gray")
	// vague starts a description that picks out no one element.
	vague       = setOf("any|some|something|anything|anywhere|outside|another|same|this|random|hidden|visible|nothing|everything|their|his|her")
	quantifiers = setOf("every|each|both|no")
	// owners stand for "the".
	owners = setOf("the|a|an|my|our|your|his|her|their|the only|the sole|the single|the one")
	// decorations say how a thing looks in ways that tell nothing apart.
	decorations = setOf("little|tiny|round|plain|whole|entire|real|actual|newly created|newly added|listed|displayed")
	// reasons are the verbs that start a purpose: "Click the gear to open the settings".
	reasons = setOf(`open|close|expand|collapse|save|see|show|hide|view|confirm|submit|go|get|start|add|create|delete|remove|edit|reveal|dismiss|
		continue|proceed|finish|apply|search|sort|filter|select|switch|return|log|sign|send|bring|toggle|make|display|clear|reset|run|load|refresh|
		change|rename|mark|reach|leave|enter|cancel|discard|commit|publish|post|update|move|jump|turn|enable|disable|focus|pick|choose|complete|
		flip|swap|reopen|unfold|fold|trigger|launch|download|upload|copy|undo|keep|list|narrow|check|accept|activate|reverse|deploy|execute|preview|store`)
)

var relations = meanings(map[corev1.Relation]string{
	corev1.Relation_RELATION_BESIDE: `next to|beside|alongside|near|for|belonging to|that belongs to|which belongs to|right next to|just next to|adjacent to|corresponding to|that goes with|
		associated with|in front of|by`,
	corev1.Relation_RELATION_LEFT_OF:  "to the left of|at the left of|left of|on the left of|just left of",
	corev1.Relation_RELATION_RIGHT_OF: "to the right of|at the right of|right of|on the right of|just right of",
	corev1.Relation_RELATION_BELOW:    "under|below|beneath|underneath|just below|right below|just under|right under|directly below|directly under|immediately below",
	corev1.Relation_RELATION_ABOVE:    "above|just above|right above|directly above|immediately above",
})

// sides are the words of a position.
var sides = meanings(map[corev1.Direction]string{
	corev1.Direction_DIRECTION_UP: "top|upper|topmost", corev1.Direction_DIRECTION_DOWN: "bottom|lower|foot",
	corev1.Direction_DIRECTION_LEFT: "left|leftmost|start|beginning", corev1.Direction_DIRECTION_RIGHT: "right|rightmost|end",
})

var (
	positionOpeners = setOf("at|in|on|near|towards|toward|to|from|up in|up at|down at|over on|along|across|up|over to|over in|over at|down in|right at")
	positionFillers = setOf("the|very|far|hand|corner|side|edge|part|in")
	wholeScreen     = setOf("of the page|of the screen|of the window|of page")
)

var ordinals = meanings(map[int32]string{
	1: "first|1st|very first", 2: "second|2nd", 3: "third|3rd", 4: "fourth|4th", 5: "fifth|5th", 6: "sixth|6th",
	7: "seventh|7th", 8: "eighth|8th", 9: "ninth|9th", 10: "tenth|10th", -1: "last|final|very last", -2: "second to last|second last|second-to-last",
})

var colours = meanings(map[string]string{
	"red": "red", "orange": "orange|amber", "yellow": "yellow", "green": "green", "blue": "blue", "purple": "purple|violet", "pink": "pink",
	"grey": "grey|gray", "black": "black",
})

var sizes = meanings(map[int32]string{1: "big|large|biggest|largest", -1: "small|smallest"})

type stateWord struct {
	state    corev1.State
	opposite bool
}

var states = meanings(map[stateWord]string{
	{corev1.State_STATE_CHECKED, false}:   "checked|ticked|on|turned on|switched on|toggled on",
	{corev1.State_STATE_CHECKED, true}:    "unchecked|unticked|off|turned off|switched off|toggled off",
	{corev1.State_STATE_DONE, false}:      "marked as done|marked as completed|marked as complete|marked done|marked complete|ticked off|checked off",
	{corev1.State_STATE_STRUCK, false}:    "struck through|struck out|crossed out|crossed off|strikethrough",
	{corev1.State_STATE_BOLD, false}:      "bold|in bold",
	{corev1.State_STATE_SELECTED, false}:  "selected|chosen|active|highlighted|preselected|pre-selected|pressed|the active one|the selected one|the active tab",
	{corev1.State_STATE_SELECTED, true}:   "unselected|deselected",
	{corev1.State_STATE_DISABLED, false}:  "disabled|greyed out|grayed out|greyed-out|grayed-out",
	{corev1.State_STATE_DISABLED, true}:   "enabled|clickable",
	{corev1.State_STATE_FOCUSED, false}:   "focused|in focus",
	{corev1.State_STATE_EXPANDED, false}:  "expanded|open|opened|unfolded",
	{corev1.State_STATE_EXPANDED, true}:   "collapsed|closed|folded",
	{corev1.State_STATE_EMPTY, false}:     "empty|blank|cleared|emptied",
	{corev1.State_STATE_EMPTY, true}:      "filled in|filled|populated|prefilled|pre-filled",
	{corev1.State_STATE_READ_ONLY, false}: "read-only|read only|readonly",
	{corev1.State_STATE_READ_ONLY, true}:  "editable",
	{corev1.State_STATE_REQUIRED, false}:  "required|mandatory|marked as required",
	{corev1.State_STATE_INVALID, false}:   "marked as invalid|marked invalid|flagged as invalid",
	{corev1.State_STATE_IN_VIEW, false}:   "in view|in the viewport|scrolled into view|above the fold|visible without scrolling|visible in the viewport",
	{corev1.State_STATE_IN_VIEW, true}:    "out of view|scrolled out of view|below the fold",
	{corev1.State_STATE_MASKED, false}:    "masked",
})

// stateAdjectives may stand before a noun to say which: "the selected tab".
var stateAdjectives = setOf("checked|unchecked|ticked|unticked|selected|disabled|enabled|highlighted|expanded|collapsed")

var attributes = meanings(map[string]string{
	"placeholder": "placeholder|placeholder text", "title": "tooltip", "alt": "alt text|alternative text", "href": "href",
})

var shapes = meanings(map[corev1.Shape]string{
	corev1.Shape_SHAPE_IDENTIFIER: "id|identifier|reference|reference number|code",
	corev1.Shape_SHAPE_NUMBER:     "number",
	corev1.Shape_SHAPE_PRICE:      "price|amount",
	corev1.Shape_SHAPE_DATE:       "date",
	corev1.Shape_SHAPE_TIME:       "time",
	corev1.Shape_SHAPE_EMAIL:      "email address|e-mail address",
})
