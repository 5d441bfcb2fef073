package lower

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/services/codegen/internal/program"
)

// located returns the locator for a gesture's target: the element that is remembered for in, else what the words describe.
func (l *lowering) located(in *corev1.Interact, t *corev1.Target, usual string) (program.Locator, error) {
	seen := l.sightings[in]
	if seen.GetSpot() != nil {
		return program.Locator{}, vague(t)
	}
	if selector := l.remembered(seen, t); selector != nil {
		l.Remembered++
		return program.Locator{Selector: selector, AnyFrame: len(seen.GetElement().GetFrames()) > 0}, nil
	}
	if seen == nil {
		l.Described++
	}
	selector, err := l.described(t, usual)
	return program.Locator{Selector: selector, AnyFrame: l.framed}, err
}

// remembered returns nil if the words are the safer guide.
func (l *lowering) remembered(seen *corev1.Sighting, t *corev1.Target) program.Selector {
	element := seen.GetElement()
	if element == nil || !slices.Equal(flow.Variables(t.GetName()), flow.Variables(element.GetName())) && flow.Variables(t.GetName()) != nil {
		return nil
	}
	twins := slices.DeleteFunc(slices.Clone(seen.GetLookAlikes()), func(other *corev1.Signals) bool {
		return other.GetRole() != element.GetRole() || other.GetName() != element.GetName()
	})
	// A field's glyph is a caption that a style sheet draws, and no accessible name.
	if element.GetLabel() != "" && !strings.ContainsFunc(element.GetName(), func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		element = proto.CloneOf(element)
		element.Name = ""
	}
	own := l.named(element, t)
	if own.Kind == "" && (element.GetName() == "" || flow.Variables(t.GetName()) == nil) {
		own = marked(element, twins)
	}
	// "Remove in the row for Oslo" must fail once that row has gone, however few rows there were.
	inRecord := t.GetAnchor() != nil && t.GetRelation() == corev1.Relation_RELATION_BESIDE || slices.Contains([]string{"row", "card"}, kinds[t.GetWithin().GetKind()])
	counts := t.GetOrdinal() != 0 && (t.GetVerbatim() == "" || !strings.Contains(match.Fold(element.GetName()), match.Fold(t.GetVerbatim())))
	place, err := l.place(t)
	switch {
	case own.Kind == "" && (inRecord || counts || seen.GetNamed() || flow.Variables(t.GetName()) != nil || match.Fold(element.GetName()) == match.Fold(t.GetName()) && t.GetName() != ""):
		return nil
	case own.Kind == "":
		return program.Selector{part("xpath", element.GetIdPath())}
	case (inRecord || counts) && err != nil:
		return nil
	case counts:
		return slices.Concat(place, program.Selector{own}, ordinal(t))
	case inRecord:
		return append(place, own)
	case element.GetName() == "" && element.GetRecord() != "" && t.GetName() != "":
		return program.Selector{{Kind: "row", Name: l.text(t.GetName())}, own} // As in: tick 'Buy milk'.
	case len(twins) == 0:
		return program.Selector{own}
	case place != nil && !seen.GetChosen():
		return append(place, own)
	}
	if only := marked(element, twins); only.Kind != "" && !slices.ContainsFunc(twins, func(twin *corev1.Signals) bool { return same(marked(twin, nil), only) }) {
		return program.Selector{only}
	}
	if record := element.GetRecord(); record != "" && !slices.ContainsFunc(twins, func(twin *corev1.Signals) bool { return twin.GetRecord() == record }) {
		return program.Selector{{Kind: "row", Name: l.text(record)}, own}
	}
	return program.Selector{part("xpath", element.GetIdPath())}
}

func same(a, b program.Part) bool { return a.Kind == b.Kind && slices.Equal(a.Name, b.Name) }

var (
	// Of the elements with these roles, what is remembered as the name is the accessible name.
	namedRoles   = strings.Fields("button link tab menuitem menuitemcheckbox menuitemradio option treeitem heading checkbox radio switch textbox searchbox combobox spinbutton slider listbox")
	tally        = regexp.MustCompile(`\d`)
	closingTally = regexp.MustCompile(` \(?\d+\)?$`)
)

// longestName is a little under the length at which a name is cut to be remembered.
const longestName = 130

var looseKinds = map[string]string{"a": "link", "button": "button", "select": "dropdown"}

// undecorated takes off a name what a style sheet may have added, which each tool spaces in its own way:
// a star for a required field, or a hidden copy that keeps room for bold type.
func undecorated(name string, counted bool) string {
	if name = strings.TrimSuffix(strings.TrimSuffix(name, "*"), " "); counted {
		name = closingTally.ReplaceAllString(name, "")
	}
	if half := name[:len(name)/2]; len(half) > 2 && half+half == name {
		return half
	}
	return name
}

// named returns the part that knows an element by its name; none if that will not do.
func (l *lowering) named(element *corev1.Signals, t *corev1.Target) program.Part {
	name, attributes := element.GetName(), element.GetAttributes()
	// "Cart 2" is another name tomorrow, unless the step asks for that number.
	varies := tally.MatchString(name) && !tally.MatchString(t.GetName()) && t.GetName() != ""
	switch stem := undecorated(name, varies); {
	case name == "" || len(name) > longestName, varies && tally.MatchString(stem):
		return program.Part{}
	case stem != name && (element.GetRole() == "textbox" || attributes["type"] == "password"):
		return program.Part{Kind: "field", Name: l.text(stem)}
	case stem != name && stem != "":
		return program.Part{Kind: cmp.Or(looseKinds[element.GetTag()], "control"), Name: l.text(stem)}
	case name == attributes["placeholder"]:
		return program.Part{Kind: "placeholder", Name: l.text(name)}
	case attributes["type"] == "password" || slices.Contains(strings.Fields("date time datetime-local month week color"), attributes["type"]):
		return program.Part{Kind: "label", Name: l.text(name)}
	case slices.Contains(namedRoles, element.GetRole()):
		return program.Part{Kind: program.RolePrefix + element.GetRole(), Name: l.text(name)}
	}
	return program.Part{}
}

var tagName = regexp.MustCompile(`^[a-z][a-z\d-]*$`)

// marked returns the part that knows an element by what its developers call it; none if they call it nothing.
func marked(element *corev1.Signals, twins []*corev1.Signals) program.Part {
	attributes := element.GetAttributes()
	for _, name := range []string{"testid", "id", "name", "class"} {
		value := attributes[name]
		switch {
		case value == "" || strings.ContainsAny(value, "{⟦") || !tagName.MatchString(element.GetTag()):
		case name == "id" && len(twins) > 0 && element.GetName() == "":
			// Each row has its own.
		case name == "testid":
			return byTestID(value)
		case name == "class" && element.GetName() == "":
			return part("css", element.GetTag()+withAttribute("class~", strings.Fields(value + " _")[0]))
		case name != "class":
			return part("css", element.GetTag()+withAttribute(name, value))
		}
	}
	return program.Part{}
}
