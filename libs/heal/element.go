package heal

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// An element is Signals, read once for all the comparisons that it takes part in.
type element struct {
	*corev1.Signals
	kind          kind
	name, section wording
	// pictured is true if its name is only what its icon shows.
	pictured bool
	address  address
	// keys holds those of its test id, id and name attribute that somebody chose for its purpose.
	keys                                           [3]string
	keyWords, classes, neighbours, record, pathway []string
}

const nameKey = 2

func read(s *corev1.Signals) *element {
	attributes := s.GetAttributes()
	e := &element{
		Signals:    s,
		kind:       kindOf(s),
		name:       readWording(cmp.Or(s.GetName(), s.GetLabel(), attributes["placeholder"], attributes["title"], attributes["alt"])),
		section:    readWording(s.GetSection()),
		address:    readAddress(attributes["href"]),
		classes:    words(attributes["class"]),
		neighbours: words(s.GetNeighbours()),
		record:     words(passing.ReplaceAllString(clip(s.GetRecord(), longestText), " ")),
		pathway:    words(s.GetPath()),
	}
	if e.pictured = len([]rune(e.name.letters)) < 2 && !hasDigit(e.name.letters) && e.kind != choice; e.name.empty() {
		e.name = readWording(attributes["icon"])
	}
	for i, attribute := range []string{"testid", "id", "name"} {
		value := clip(attributes[attribute], longestName)
		telling := where(words(hump.ReplaceAllString(value, "$1$3 $2$4")), func(word string) bool { return !plumbing[word] && !hasDigit(word) })
		// Radio buttons share their name.
		if len(telling) > 0 && !generated.MatchString(value) && (i != nameKey || e.kind != choice) {
			e.keys[i], e.keyWords = value, append(e.keyWords, telling...)
		}
	}
	return e
}

var (
	hump = regexp.MustCompile(`(\p{Ll})(\p{Lu})|(\pL)(\d)`)
	// generated finds the ids that frameworks and loops hand out: they end in a count, or hold a hash.
	generated = regexp.MustCompile(`\d\W*$|\d[a-zA-Z]+\d|\d{3}|[-_\[.]\d+[-_\].]|^[:«_]r|^(radix|headlessui|mui|react-aria|ember|css|sc)[-:_]`)
	// passing finds what changes in a record while it stays the same record: prices, dates and times.
	passing = regexp.MustCompile(`\p{Sc} ?\d[\d.,]*|\d[\d.,]* ?[€%]|\d+:\d\d(:\d\d)?|\d+ \pL+ ago|just now`)
)

func (e *element) String() string {
	what := cmp.Or(e.GetRole(), e.GetTag(), "element")
	if e.name.text == "" {
		return "an unnamed " + what
	}
	return fmt.Sprintf("%s %q", what, e.name.text)
}

// sharesKey is true if the two have the same test id, id or name attribute.
func (e *element) sharesKey(other *element) bool {
	for i, key := range e.keys {
		if key != "" && key == other.keys[i] {
			return true
		}
	}
	return false
}

// rekeyed is true if both have a key of one sort, and no key is the same.
func (e *element) rekeyed(other *element) bool {
	for i, key := range e.keys {
		if key != "" && other.keys[i] != "" {
			return !e.sharesKey(other)
		}
	}
	return false
}

// tiedTo is true if something other than name and place says that the two are one.
func (e *element) tiedTo(other *element) bool {
	return e.sharesKey(other) || e.address.same(other.address)
}

// Nested is true if one of the two is inside the other, which makes them one widget.
func Nested(a, b *corev1.Signals) bool {
	outer, inner := a.GetPath(), b.GetPath()
	if len(outer) > len(inner) {
		outer, inner = inner, outer
	}
	rest, inside := strings.CutPrefix(inner, outer)
	return inside && outer != "" && strings.HasPrefix(rest, "/") && slices.Equal(a.GetFrames(), b.GetFrames())
}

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
