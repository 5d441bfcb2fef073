package lower

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/services/codegen/internal/program"
)

// The kinds of page.js for a step's own words.
var (
	kinds = map[corev1.Kind]string{
		corev1.Kind_KIND_BUTTON: "button", corev1.Kind_KIND_LINK: "link", corev1.Kind_KIND_TAB: "button", corev1.Kind_KIND_ICON: "control",
		corev1.Kind_KIND_FIELD: "field", corev1.Kind_KIND_CHECKBOX: "checkbox", corev1.Kind_KIND_RADIO: "checkbox", corev1.Kind_KIND_DROPDOWN: "dropdown",
		corev1.Kind_KIND_OPTION: "option", corev1.Kind_KIND_HEADING: "heading", corev1.Kind_KIND_IMAGE: "image", corev1.Kind_KIND_TEXT: "text",
		corev1.Kind_KIND_ROW: "row", corev1.Kind_KIND_ITEM: "row", corev1.Kind_KIND_CARD: "card", corev1.Kind_KIND_LIST: "list", corev1.Kind_KIND_TABLE: "table",
		corev1.Kind_KIND_FORM: "form", corev1.Kind_KIND_DIALOG: "dialog", corev1.Kind_KIND_SECTION: "section", corev1.Kind_KIND_NAVIGATION: "navigation",
		corev1.Kind_KIND_HEADER: "header", corev1.Kind_KIND_FOOTER: "footer", corev1.Kind_KIND_SIDEBAR: "sidebar", corev1.Kind_KIND_MAIN: "main",
		corev1.Kind_KIND_MESSAGE: "message", corev1.Kind_KIND_SPINNER: "spinner", corev1.Kind_KIND_MENU: "menu",
	}
	duties = map[corev1.Duty]string{
		corev1.Duty_DUTY_CONFIRM: "confirm", corev1.Duty_DUTY_CANCEL: "cancel", corev1.Duty_DUTY_CLOSE: "close", corev1.Duty_DUTY_SUBMIT: "submit",
		corev1.Duty_DUTY_USER_NAME: "user name", corev1.Duty_DUTY_PASSWORD: "password", corev1.Duty_DUTY_SIGN_IN: "sign in",
		corev1.Duty_DUTY_SIGN_OUT: "sign out", corev1.Duty_DUTY_SEARCH: "search", corev1.Duty_DUTY_NEW_ITEM: "field",
	}
	frameWords = regexp.MustCompile(`(?i)(^| )i?frame$`)
)

func part(kind, name string) program.Part {
	return program.Part{Kind: kind, Name: program.Text{program.Literal(name)}}
}

func vague(t *corev1.Target) error {
	return fmt.Errorf("%s cannot be found by name and place alone", cmp.Or(t.GetWords(), "the element"))
}

// described returns the selector for a target's words. usual is the kind to take if they give none.
func (l *lowering) described(t *corev1.Target, usual string) (program.Selector, error) {
	// Whatever is left would have narrowed the target, and so may not be passed over.
	rest := proto.CloneOf(t)
	rest.Name, rest.Quoted, rest.Kind, rest.KindWord, rest.Words, rest.Verbatim, rest.Reason, rest.Aliases = "", false, 0, "", "", "", "", nil
	rest.Within, rest.Relation, rest.Anchor, rest.Ordinal, rest.Focused, rest.Duty, rest.Selector, rest.Tentative, rest.Fresh = nil, 0, nil, 0, false, 0, nil, false, false
	// "Tea is the only drink" speaks of a row of the list of drinks.
	isListed := len(t.GetHolding()) == 1 && t.GetKind() == corev1.Kind_KIND_UNSPECIFIED && t.GetName() != "" && t.GetOrdinal() == 0
	if isListed {
		rest.Holding = nil
	}
	if proto.Size(rest) > 0 {
		return nil, vague(t)
	}
	selector, err := l.place(t)
	if err != nil {
		return nil, err
	}
	own := program.Part{Kind: kinds[t.GetKind()], Name: l.text(t.GetName())}
	switch name, known := own.Name.Constant(); {
	case known && t.GetName() != "" && strings.TrimSpace(name) == "":
		return nil, fmt.Errorf("%s is empty, which leaves nothing to look for", t.GetName())
	case isListed:
		return append(selector, program.Part{Kind: "list", Name: own.Name}, program.Part{Kind: "row", Name: l.text(t.GetHolding()[0])}), nil
	case t.GetFocused():
		own = part("focused", "")
	case t.GetSelector() != nil:
		if own, err = markup(t.GetSelector()); err != nil {
			return nil, err
		}
	case t.GetDuty() != 0:
		own = part(duties[t.GetDuty()], "")
	case t.GetOrdinal() != 0 && t.GetVerbatim() != "" && strings.EqualFold(name, "name"):
		return append(selector, part(cmp.Or(own.Kind, usual), t.GetVerbatim())), nil // The first name is not the first of the names.
	case name == "" && (own.Kind == "row" || own.Kind == "card") && t.GetAnchor() != nil && t.GetRelation() == corev1.Relation_RELATION_BESIDE:
		own.Name, selector = selector[len(selector)-1].Name, selector[:len(selector)-1]
	case own.Kind == "message" && strings.Contains(strings.ToLower(t.GetWords()), "error"):
		if own.Kind = "error"; strings.EqualFold(name, "error") {
			own.Name = nil
		}
	case t.GetKind() == corev1.Kind_KIND_BOX && usual != "section", t.GetKind() == corev1.Kind_KIND_TEXT && usual == "field", own.Kind == "menu" && usual == "control":
		own.Kind = usual
	case t.GetKind() == corev1.Kind_KIND_UNSPECIFIED && t.GetName() != "", t.GetKind() == corev1.Kind_KIND_BOX:
		own.Kind = usual
	case own.Kind == "":
		return nil, vague(t)
	}
	return append(append(selector, own), ordinal(t)...), nil
}

func ordinal(t *corev1.Target) program.Selector {
	if t.GetOrdinal() == 0 {
		return nil
	}
	return program.Selector{part("nth", strconv.Itoa(int(t.GetOrdinal())))}
}

// place returns the selector for what holds a target; nil for the whole page.
func (l *lowering) place(t *corev1.Target) (selector program.Selector, err error) {
	if within := t.GetWithin(); within != nil {
		if frameWords.MatchString(within.GetName()) {
			return nil, fmt.Errorf("which frame is %s is known only from a run", within.GetWords())
		}
		if selector, err = l.described(within, "section"); err != nil {
			return nil, err
		}
	}
	anchor := t.GetAnchor()
	if anchor == nil {
		return selector, nil
	}
	kind := map[corev1.Relation]string{corev1.Relation_RELATION_BESIDE: "beside", corev1.Relation_RELATION_BELOW: "section"}[t.GetRelation()]
	if named, err := l.described(anchor, "text"); err != nil || kind == "" || len(named) != 1 || anchor.GetName() == "" {
		return nil, vague(t)
	}
	return append(selector, program.Part{Kind: kind, Name: l.text(anchor.GetName())}), nil
}

func markup(s *corev1.Selector) (program.Part, error) {
	if flow.Variables(s.GetSource()) != nil {
		return program.Part{}, fmt.Errorf("the selector %s has a variable in it", s.GetSource())
	}
	source := flow.Expand(s.GetSource(), nil)
	switch s.GetLanguage() {
	case corev1.SelectorLanguage_SELECTOR_LANGUAGE_XPATH:
		return part("xpath", source), nil
	case corev1.SelectorLanguage_SELECTOR_LANGUAGE_TEST_ID:
		return byTestID(source), nil
	}
	return part("css", source), nil
}

func byTestID(id string) program.Part {
	names := []string{"data-testid", "data-test-id", "data-test", "data-qa", "data-cy"}
	for i, name := range names {
		names[i] = withAttribute(name, id)
	}
	return part("css", ":is("+strings.Join(names, ", ")+")")
}

var cssEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\a `, "\r", `\d `, "\f", `\c `)

func withAttribute(name, value string) string {
	return "[" + name + `="` + cssEscapes.Replace(value) + `"]`
}
