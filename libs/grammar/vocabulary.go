package grammar

import (
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// longestPhrase is the most words that any phrase in this file has.
const longestPhrase = 6

// A set holds lower-case phrases.
type set map[string]bool

// setOf reads phrases that are separated by "|".
func setOf(phrases string) set {
	s := set{}
	for phrase := range strings.SplitSeq(phrases, "|") {
		s[strings.TrimSpace(phrase)] = true
	}
	return s
}

// meanings turns lists of phrases into a table from phrase to meaning.
func meanings[T comparable](lists map[T]string) map[string]T {
	table := map[string]T{}
	for meaning, phrases := range lists {
		for phrase := range setOf(phrases) {
			table[phrase] = meaning
		}
	}
	return table
}

func phrasesOf[T any](table map[string]T) set {
	s := set{}
	for phrase := range table {
		s[phrase] = true
	}
	return s
}

// classes are the sets that a pattern names as @class.
var classes = map[string]set{
	"visit":  setOf("navigate to|go to|visit|browse to|head to"),
	"return": setOf("go back to|return to|navigate back to"),
	"open":   setOf("open|load|open up"),
	"home":   setOf("home page|homepage|start page|landing page|front page|site|website|app|application|base url"),
	"click":  setOf("click|click on|tap|tap on|press|hit|push|follow"),
	"type":   setOf("type|type in|enter|input|write|put|fill in|fill|key in|insert"),
	"into":   setOf("in|into|in to|inside|as|for"),
	"fill":   setOf("fill|fill in|fill out|populate"),
	"select": setOf("select|choose|pick"),
	"tick":   setOf("tick|check|enable|turn on|switch on|toggle on|tick off|check off"),
	"untick": setOf("untick|uncheck|disable|turn off|switch off|toggle off|deselect|unselect"),
	"hover":  setOf("hover|hover over|hover on|mouse over|move the mouse over|move the mouse to|point at"),
	"page":   setOf("the page|page|the screen|this page|the current page|the browser|the window"),
	"verify": setOf(`verify|check|assert|ensure|confirm|expect|validate|make sure|see|expected|expected result`),
	"see":    setOf("see|sees"),
	"shown":  setOf("visible|shown|displayed|present|listed|there|showing|back|seen"),
	"hidden": setOf("hidden|absent|missing|invisible"),
	"gone":   setOf("gone|removed"),
	"appear": setOf("appear|appears|appeared|show up|shows up|showed up|pop up|pops up"),
	"vanish": setOf("disappear|disappears|disappeared|go away|goes away|vanish|vanishes"),
	"show":   setOf("show|shows|display|displays|lists|have|has|contain|contains|include|includes"),
	"url":    setOf("url|page url|current url|address bar|page address|browser url"),
	"title":  setOf("page title|title|tab title|browser tab title|browser title|document title|window title|title of the page|page's title"),
	"value":  setOf("the value|value|a value of|the text|text"),
	"of":     setOf("the text of|the text in|the value of|the value in|the contents of|the content of|text of|value of"),

	"direction": phrasesOf(directions),
	"edge":      phrasesOf(edges),
	"state":     phrasesOf(states),
	"operator":  phrasesOf(operators),
}

var (
	// labels may be followed by a colon with no space after it.
	labels = setOf("verify|screenshot|check|assert|expect|expected")
	// leadIns open a clause and add nothing to it.
	leadIns = setOf("given|when|then|and|but|now|next|first|finally|please|also|next ,|finally ,|first ,|then ,|after that|after that ,")
	actors  = setOf("i|we|you|the user|user|the visitor|the customer")
	// connectors join the clauses of one step.
	connectors  = setOf(",|;|.|and|then|and then|, and|, then|, and then|; then|. then|but|, but")
	determiners = setOf("the|a|an")
	// everywhere names the whole page as a place.
	everywhere = setOf(`on the page|in the page|on page|on the screen|on screen|on this page|anywhere|anywhere on the page|somewhere on the page`)
	insides    = setOf("in|inside|within|on|of|from|among|inside of")
	// afterthoughts close a statement without changing what must be true now.
	afterthoughts = setOf("again|now|yet|too|as well|still")
	// anyMore closes a statement about something that has gone.
	anyMore = setOf("anymore|any more|any longer")

	// logic holds words that change a step's meaning. An unquoted name or value
	// with one of them is refused, since reading it as plain text would drop it.
	logic = setOf(`not|no|never|only|if|unless|when|while|until|then|but|or|nor|neither|either|except|without|because|that|which|
		where|whose|should|must|is|are|was|were|twice|times|every|each|both|after|before|above|below|under|than|instead|rather|;`)
	// finiteVerbs show that words in lower case are a sentence, not a name.
	finiteVerbs = setOf(`has|have|contains|includes|shows|displays|loads|says|reads|opens|appears|gets|got|works|looks|matches|can|will|does|
		called|named|titled|labelled|labeled`)
	// notElements are spoken of in statements, but are not on the page.
	notElements = setOf("i|we|you|he|she|they|the user|user|url|the url|the page|page|the browser")
	// joiners may stand inside a name ("Add to cart") but not at its start.
	joiners = setOf("and|,|.|:|to|with|in|into|of|for|from|at|as|on|by")
	// openData starts a value that the author left for the reader to make up.
	openData = setOf(`a|an|the|some|any|my|your|their|his|her|valid|invalid|random|correct|incorrect|wrong|something|anything|
		nothing|another|unique|dummy|today|tomorrow|yesterday|today's|it|same|required|all|empty|blank|spaces|whitespace|long|gibberish`)
	// lengths end a value that is described by its size: "300 characters".
	lengths = setOf("characters|character|chars|letters|digits|words|spaces")
	// generalNouns describe a thing on a page rather than quote it.
	generalNouns = setOf(`error|errors|warning|warnings|message|messages|notification|notifications|spinner|loader|nothing|something|
		everything|anything|page|screen|content|data|details|information|results|any|some|my|all`)
	// textNouns introduce quoted text: the error 'Wrong password'.
	textNouns = setOf(`text|words|word|phrase|message|error|error message|success message|confirmation message|warning|warning message|
		confirmation|label`)
	namedAs   = setOf("called|named|labelled|labeled|titled|saying|reading|that says|that reads|with the text|with text|with the label|with the name")
	sameThing = setOf("the same|that|this")
	focused   = setOf("the focused field|the focused element|the focused input|the current field|the active field")
)

var kinds = meanings(map[corev1.Kind]string{
	corev1.Kind_KIND_BUTTON:     "button|btn|filter|control",
	corev1.Kind_KIND_LINK:       "link|hyperlink",
	corev1.Kind_KIND_FIELD:      "field|input|input field|input box|text field|text input|text box|textbox|text area|textarea|editor",
	corev1.Kind_KIND_BOX:        "box",
	corev1.Kind_KIND_CHECKBOX:   "checkbox|check box|tick box|tickbox|toggle|switch",
	corev1.Kind_KIND_RADIO:      "radio|radio button|radio option",
	corev1.Kind_KIND_DROPDOWN:   "dropdown|drop-down|drop down|dropdown list|dropdown menu|select|select box|combobox|combo box|picker|selector",
	corev1.Kind_KIND_OPTION:     "option|menu item|menu option|choice",
	corev1.Kind_KIND_TAB:        "tab",
	corev1.Kind_KIND_ICON:       "icon|icon button|symbol|arrow|arrows|chevron",
	corev1.Kind_KIND_MENU:       "menu",
	corev1.Kind_KIND_HEADING:    "heading|headline|subheading",
	corev1.Kind_KIND_IMAGE:      "image|picture|photo|thumbnail",
	corev1.Kind_KIND_TEXT:       "text|label|badge|tag|cell|element",
	corev1.Kind_KIND_ROW:        "row|table row",
	corev1.Kind_KIND_ITEM:       "item|list item|entry",
	corev1.Kind_KIND_CARD:       "card|tile",
	corev1.Kind_KIND_LIST:       "list",
	corev1.Kind_KIND_TABLE:      "table|grid",
	corev1.Kind_KIND_FORM:       "form",
	corev1.Kind_KIND_DIALOG:     "dialog|modal|popup|pop-up|dialog box|modal dialog|confirmation dialog|confirmation modal|confirmation popup",
	corev1.Kind_KIND_SECTION:    "section|panel|area|region|widget|column|zone",
	corev1.Kind_KIND_NAVIGATION: "navigation|nav|navbar|nav bar|navigation bar|navigation menu|menu bar",
	corev1.Kind_KIND_HEADER:     "header|top bar",
	corev1.Kind_KIND_FOOTER:     "footer",
	corev1.Kind_KIND_SIDEBAR:    "sidebar|side bar|side panel",
	corev1.Kind_KIND_MESSAGE:    "message|alert|toast|notification|notice|banner",
})

// leaves are the kinds that hold no other element, so cannot be a place.
var leaves = map[corev1.Kind]bool{
	corev1.Kind_KIND_BUTTON: true, corev1.Kind_KIND_LINK: true, corev1.Kind_KIND_FIELD: true,
	corev1.Kind_KIND_CHECKBOX: true, corev1.Kind_KIND_RADIO: true, corev1.Kind_KIND_ICON: true,
}

var relations = meanings(map[corev1.Relation]string{
	corev1.Relation_RELATION_BESIDE:   "next to|beside|alongside|near|for|containing|that contains|belonging to",
	corev1.Relation_RELATION_LEFT_OF:  "to the left of|left of|on the left of",
	corev1.Relation_RELATION_RIGHT_OF: "to the right of|right of|on the right of",
})

var ordinals = meanings(map[int32]string{
	1: "first|1st", 2: "second|2nd", 3: "third|3rd", 4: "fourth|4th", 5: "fifth|5th", 6: "sixth|6th",
	7: "seventh|7th", 8: "eighth|8th", 9: "ninth|9th", 10: "tenth|10th", -1: "last", -2: "second to last|second last",
})

var numbers = meanings(map[uint32]string{
	0: "zero", 1: "one|a single", 2: "two", 3: "three", 4: "four", 5: "five", 6: "six", 7: "seven", 8: "eight",
	9: "nine", 10: "ten", 11: "eleven", 12: "twelve",
})

type bound int

const (
	exactly bound = iota
	atLeast
	atMost
	moreThan
	fewerThan
)

var bounds = meanings(map[bound]string{
	exactly: "exactly|only|just", atLeast: "at least|no fewer than|no less than", atMost: "at most|no more than|up to",
	moreThan: "more than|over", fewerThan: "fewer than|less than",
})

var directions = meanings(map[corev1.Direction]string{
	corev1.Direction_DIRECTION_UP: "up", corev1.Direction_DIRECTION_DOWN: "down",
	corev1.Direction_DIRECTION_LEFT: "left", corev1.Direction_DIRECTION_RIGHT: "right",
})

var edges = meanings(map[corev1.Direction]string{
	corev1.Direction_DIRECTION_UP: "top|start|beginning", corev1.Direction_DIRECTION_DOWN: "bottom|end",
})

// units gives each in seconds.
var units = meanings(map[float64]string{
	0.001: "ms|millisecond|milliseconds", 1: "s|sec|secs|second|seconds", 60: "min|mins|minute|minutes",
})

type stateWord struct {
	state    corev1.State
	opposite bool
}

var states = meanings(map[stateWord]string{
	{corev1.State_STATE_CHECKED, false}:   "checked|ticked|on|turned on|switched on|marked as done|marked as completed",
	{corev1.State_STATE_CHECKED, true}:    "unchecked|unticked|off|turned off|switched off",
	{corev1.State_STATE_SELECTED, false}:  "selected|chosen|active",
	{corev1.State_STATE_SELECTED, true}:   "unselected|deselected",
	{corev1.State_STATE_DISABLED, false}:  "disabled|greyed out|grayed out",
	{corev1.State_STATE_DISABLED, true}:   "enabled",
	{corev1.State_STATE_FOCUSED, false}:   "focused|in focus",
	{corev1.State_STATE_EXPANDED, false}:  "expanded|open|opened",
	{corev1.State_STATE_EXPANDED, true}:   "collapsed|closed",
	{corev1.State_STATE_EMPTY, false}:     "empty|blank|cleared",
	{corev1.State_STATE_READ_ONLY, false}: "read-only|read only|readonly",
	{corev1.State_STATE_READ_ONLY, true}:  "editable",
	{corev1.State_STATE_REQUIRED, false}:  "required",
})

var operators = meanings(map[corev1.Operator]string{
	corev1.Operator_OPERATOR_EQUALS:      "equal|equals|say exactly|says exactly|read exactly|reads exactly",
	corev1.Operator_OPERATOR_CONTAINS:    "contain|contains|include|includes|mention|mentions",
	corev1.Operator_OPERATOR_STARTS_WITH: "start with|starts with|begin with|begins with",
	corev1.Operator_OPERATOR_ENDS_WITH:   "end with|ends with|end in|ends in",
	corev1.Operator_OPERATOR_SAYS:        "say|says|read|reads|hold|holds",
})

// keys maps what people call a key to Playwright's name for it.
var keys = meanings(map[string]string{
	"Enter": "enter|return", "Tab": "tab", "Escape": "escape|esc", "Space": "space|spacebar|space bar", "Backspace": "backspace",
	"ArrowUp": "arrowup|arrow up|up arrow|up", "ArrowDown": "arrowdown|arrow down|down arrow|down",
	"ArrowLeft": "arrowleft|arrow left|left arrow|left", "ArrowRight": "arrowright|arrow right|right arrow|right",
	"PageUp": "pageup|page up", "PageDown": "pagedown|page down", "Delete": "delete|del", "Home": "home", "End": "end", "Insert": "insert",
	"F1": "f1", "F2": "f2", "F3": "f3", "F4": "f4", "F5": "f5", "F6": "f6", "F7": "f7", "F8": "f8", "F9": "f9", "F10": "f10", "F11": "f11", "F12": "f12",
})

// alsoButtons are keys whose names are common on buttons. They mean the key
// only when followed by the word "key", or joined to a modifier.
var alsoButtons = setOf("delete|home|end|insert")

var modifiers = meanings(map[string]string{
	"Control": "ctrl|control", "Shift": "shift", "Alt": "alt|option", "Meta": "cmd|command|meta",
})
