package grammar

import (
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// What the rules about typing and clearing build.

// fill types into each target, or with none into the field that has the focus.
// With no value it clears.
func fill(c captures) instructions {
	g := &corev1.Gesture{Kind: &corev1.Gesture_Fill{}}
	if len(c.values) > 0 {
		g.Kind = &corev1.Gesture_Fill{Fill: c.values[0].text}
	}
	targets := c.targets
	if len(targets) == 0 {
		targets = []*corev1.Target{{Focused: true, Words: "the focused field"}}
	}
	// After a check on a message, "replace it" is still about the field.
	if c.pronoun && len(targets) == 1 && targets[0] == c.topic && speaks[c.topic.GetKind()] {
		if c.typedIn == nil {
			return nil
		}
		targets = []*corev1.Target{c.typedIn}
	}
	var found instructions
	for _, target := range targets {
		found = append(found, interact(g, target))
	}
	return found
}

// fillField is for wording that only a field, called one, makes clear.
func fillField(c captures) instructions {
	if kind := c.target(0).GetKind(); kind != corev1.Kind_KIND_FIELD && kind != corev1.Kind_KIND_BOX {
		return nil
	}
	return fill(c)
}

// fillNamedAs reads "retype the password as s3cret". In "enter Ann as Name", the value comes first.
func fillNamedAs(c captures) instructions {
	if first, _, _ := strings.Cut(c.target(0).GetWords(), " "); !owners[first] {
		return nil
	}
	return fill(c)
}

// fillBoth needs "both", or a noun for each field: "Terms and Conditions" is one name.
func fillBoth(c captures) instructions {
	both := slices.ContainsFunc(c.said, func(s said) bool { return s.phrase == "both" })
	if last := c.target(1); !both && (last.GetKindWord() == "" || c.target(0).GetKindWord() == "") && (!last.GetQuoted() || !c.target(0).GetQuoted()) {
		return nil
	}
	return fill(c)
}

// fillPair reads "both password fields". The second of those may have any label.
func fillPair(c captures) instructions {
	first := proto.CloneOf(c.target(0))
	if strings.EqualFold(first.GetName(), "password") {
		first.Duty, first.Name, first.Kind = corev1.Duty_DUTY_PASSWORD, "", corev1.Kind_KIND_UNSPECIFIED
	}
	second := proto.CloneOf(first)
	first.Ordinal, second.Ordinal = 1, 2
	c.targets = []*corev1.Target{first, second}
	return fill(c)
}

// change checks the old value before it types the new.
func change(c captures) instructions {
	// A dropdown with no label is known by what it shows now.
	if t := proto.CloneOf(c.target(0)); (t.GetKind() == corev1.Kind_KIND_DROPDOWN || strings.HasPrefix(t.GetName(), "sort")) && isWords(t.GetName()) && !t.GetQuoted() && t.GetAlternatives() == nil {
		showing := proto.CloneOf(t)
		showing.Name, showing.Quoted, showing.Kind = c.values[0].text, true, corev1.Kind_KIND_DROPDOWN
		t.Alternatives = []*corev1.Target{showing}
		c.targets = []*corev1.Target{t}
	}
	old := c
	if old.said = nil; c.target(0).GetKind() == corev1.Kind_KIND_UNSPECIFIED {
		old.targets = []*corev1.Target{proto.CloneOf(c.target(0))}
		old.targets[0].Kind = corev1.Kind_KIND_FIELD
	}
	was := compareContent(old)
	if c.values = c.values[1:]; was == nil {
		return nil
	}
	return append(was, fill(c)...)
}

func fillIt(c captures) instructions {
	if c.topic == nil {
		return nil
	}
	return instructions{fillIn(c.topic, c.values[0].text)}
}

// clearOut unticks what is a checkbox.
func clearOut(c captures) instructions {
	if c.target(0).GetKind() == corev1.Kind_KIND_CHECKBOX {
		return setChecked(false)(c)
	}
	return fill(c)
}

// clearAll presses the button for it: "Clear filters", "Reset".
func clearAll(c captures) instructions {
	what := c.lastPhrase()
	var buttons []*corev1.Target
	for _, name := range []string{"clear " + what, "reset " + what, "clear all " + what, "clear all", c.said[0].phrase} {
		buttons = append(buttons, &corev1.Target{Name: name, Kind: corev1.Kind_KIND_BUTTON, KindWord: "button", Words: "a button to clear the " + what})
	}
	buttons[0].Alternatives = buttons[1:]
	return instructions{clickOn(buttons[0])}
}

// fillSaid types into the field that the pattern's last word names.
func fillSaid(c captures) instructions {
	name := c.lastPhrase()
	return instructions{fillIn(&corev1.Target{Name: name, Words: name}, c.values[0].text)}
}

var namesField = regexp.MustCompile(`^user ?name \S+$`)

// fillCredentials reads "enter username bob and password letmein".
func fillCredentials(c captures) instructions {
	said := slices.IndexFunc(c.said, func(s said) bool { return userWords[s.phrase] || s.phrase == "user name" })
	user := &corev1.Target{Name: c.said[said].phrase, Words: c.said[said].phrase}
	user.Alternatives = []*corev1.Target{onDuty(corev1.Duty_DUTY_USER_NAME, "the user name field")}
	return instructions{fillIn(user, c.values[0].text), fillIn(&corev1.Target{Name: "password", Words: "password"}, c.values[1].text)}
}

func nameIt(c captures) instructions {
	name := &corev1.Target{Name: "name", Words: "a name or title field", Alternatives: []*corev1.Target{{Name: "title", Words: "the title field"}}}
	return instructions{fillIn(name, c.values[0].text)}
}

func fillLabelled(c captures) instructions {
	if t := c.target(0); t.GetWithin() != nil || t.GetAnchor() != nil || headings[strings.ToLower(t.GetWords())] {
		return nil
	}
	// Nothing is typed into "Error text: …".
	if kind := c.target(0).GetKind(); kind == corev1.Kind_KIND_MESSAGE && strings.Contains(strings.ToLower(c.target(0).GetWords()), "error") {
		return says(c)
	}
	return fill(c)
}

// headings label a line of a test case, not a field.
var headings = setOf("note|notes|nb|todo|precondition|preconditions|step|steps|result|expected|expected result|actual|scenario|test|verify|check|assert|goal|url")

// fillNamed reads "enter email 'a@b.c'". "Type Room 101" is text, not a field
// and a value, so an unquoted value needs a name in lower case.
func fillNamed(c captures) instructions {
	if t := c.target(0); !c.values[0].quoted && (t.GetName() != strings.ToLower(t.GetName()) || c.phrase("type") == "type" && !isPassword(t)) {
		return nil
	}
	return fill(c)
}
