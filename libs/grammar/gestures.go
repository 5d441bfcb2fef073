package grammar

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// What the rules of actions.go build.

var chooseGesture = &corev1.Gesture{Kind: &corev1.Gesture_Choose{Choose: &corev1.Choose{}}}

func navigate(c captures) instructions {
	return instructions{{Kind: &corev1.Instruction_Navigate{Navigate: &corev1.Navigate{To: &corev1.Navigate_Url{Url: c.values[0].text}}}}}
}

func move(to corev1.Move) func(captures) instructions {
	return func(captures) instructions {
		return instructions{{Kind: &corev1.Instruction_Navigate{Navigate: &corev1.Navigate{To: &corev1.Navigate_Move{Move: to}}}}}
	}
}

func pause(c captures) instructions {
	length := time.Duration(c.number * float64(time.Second))
	return instructions{{Kind: &corev1.Instruction_Pause{Pause: durationpb.New(length)}}}
}

func screenshot(captures) instructions {
	return instructions{{Kind: &corev1.Instruction_Screenshot{Screenshot: &corev1.Screenshot{}}}}
}

func interact(g *corev1.Gesture, target *corev1.Target) *corev1.Instruction {
	return &corev1.Instruction{Kind: &corev1.Instruction_Interact{Interact: &corev1.Interact{Gesture: g, Target: target}}}
}

func gesture(g *corev1.Gesture) func(captures) instructions {
	return func(c captures) instructions { return instructions{interact(g, c.target(0))} }
}

func click(how *corev1.Click) func(captures) instructions {
	return gesture(&corev1.Gesture{Kind: &corev1.Gesture_Click{Click: how}})
}

func clickRepeatedly(c captures) instructions {
	var found instructions
	for range int(c.number) {
		found = append(found, click(&corev1.Click{})(c)...)
	}
	return found
}

// toggle wants the switch, not the caption beside it.
func toggle(c captures) instructions {
	if target := proto.CloneOf(c.target(0)); target.GetKind() == corev1.Kind_KIND_UNSPECIFIED {
		target.Kind = corev1.Kind_KIND_CHECKBOX
		c.targets = []*corev1.Target{target}
	}
	return click(&corev1.Click{})(c)
}

func setChecked(checked bool) func(captures) instructions {
	return func(c captures) instructions {
		// "Check the total" asks for a look, not a tick.
		if t := c.target(0); c.phrase("tick") == "check" && !t.GetQuoted() && !tickable[t.GetKind()] && strings.HasPrefix(t.GetWords(), "the ") {
			return nil
		}
		return gesture(&corev1.Gesture{Kind: &corev1.Gesture_SetChecked{SetChecked: checked}})(c)
	}
}

func tickEach(checked bool) func(captures) instructions {
	return func(c captures) instructions {
		for _, v := range c.values {
			row := &corev1.Target{Name: v.text, Quoted: v.quoted, Words: v.text}
			c.targets = add(c.targets, &corev1.Target{
				Kind: corev1.Kind_KIND_CHECKBOX, KindWord: "checkbox", Relation: corev1.Relation_RELATION_BESIDE, Anchor: row, Words: "the checkbox for " + v.text,
			})
		}
		return each(setChecked(checked))(c)
	}
}

// tickOneOrEach reads "tick Acme and Globex", which is two boxes unless the page has one of that name.
func tickOneOrEach(checked bool) func(captures) instructions {
	return func(c captures) instructions {
		var names []string
		for _, v := range c.values {
			if !v.quoted && (isWords(v.text) || tokensOf(v).has(kindPhrases) || startsWithVerb(tokensOf(v)) || tokensOf(v).has(insides)) {
				return nil
			}
			names, c.targets = append(names, v.text), add(c.targets, &corev1.Target{Name: v.text, Quoted: v.quoted, Words: v.text})
		}
		apart := each(setChecked(checked))(c)
		if len(names) > 2 || c.values[0].quoted || c.values[1].quoted {
			return apart
		}
		whole := &corev1.Target{Name: strings.Join(names, " and "), Words: strings.Join(names, " and ")}
		c.targets = []*corev1.Target{whole}
		return branch([]*corev1.Check{textCheck(value{text: whole.GetName(), quoted: true}, nil)}, setChecked(checked)(c), apart, false)
	}
}

var tickable = map[corev1.Kind]bool{
	corev1.Kind_KIND_CHECKBOX: true, corev1.Kind_KIND_RADIO: true, corev1.Kind_KIND_BOX: true, corev1.Kind_KIND_OPTION: true,
}

func press(c captures) instructions {
	return gesture(&corev1.Gesture{Kind: &corev1.Gesture_Press{Press: &corev1.Press{Key: c.values[0].text, Times: uint32(c.number)}}})(c)
}

// pressAlone is for "close the menu with Escape", where the target only says what the key is for.
func pressAlone(c captures) instructions {
	c.targets = nil
	return press(c)
}

// each applies a rule to every target in turn.
func each(build func(captures) instructions) func(captures) instructions {
	return func(c captures) instructions {
		var found instructions
		for _, target := range c.targets {
			one := c
			one.targets = []*corev1.Target{target}
			built := build(one)
			if built == nil {
				return nil
			}
			found = append(found, built...)
		}
		return found
	}
}

func clickEach(c captures) instructions { return each(click(&corev1.Click{}))(c) }

// open follows the link to a page.
func open(c captures) instructions {
	if strings.HasSuffix(c.page.text, "'s home") && c.place == nil {
		return move(corev1.Move_MOVE_HOME)(c)
	}
	link := &corev1.Target{Name: c.page.text, Quoted: c.page.quoted, Kind: corev1.Kind_KIND_LINK, KindWord: "page", Words: "a link to the " + c.page.text + " page"}
	return instructions{clickOn(inside(link, c.place))}
}

// reach opens a page unless it is open already.
func reach(c captures) instructions {
	there := isShown(&corev1.Target{Name: c.page.text, Kind: corev1.Kind_KIND_PAGE, KindWord: "page", Words: "the " + c.page.text + " page"})
	return branch([]*corev1.Check{there}, open(c), nil, true)
}

// sortBy clicks a column's header. With no such column, it looks in a Sort dropdown.
func sortBy(c captures) instructions {
	by := c.targets[len(c.targets)-1]
	if by.GetWithin() != nil || by.GetAnchor() != nil || by.GetName() == "" {
		return nil
	}
	column := &corev1.Target{Name: by.GetName(), Quoted: by.GetQuoted(), Kind: corev1.Kind_KIND_COLUMN, KindWord: "column", Words: by.GetWords()}
	c.values, c.targets = []value{{text: by.GetName(), quoted: by.GetQuoted()}}, []*corev1.Target{{Name: "sort", Kind: corev1.Kind_KIND_DROPDOWN, Words: "a column of that name, or a sort dropdown"}}
	return branch([]*corev1.Check{isShown(column)}, instructions{clickOn(column)}, choose(c), false)
}

// sortInOrder clicks a column's header, and again if that sorted it the other way.
func sortInOrder(c captures) instructions {
	by := c.targets[len(c.targets)-1]
	if by.GetWithin() != nil || by.GetAnchor() != nil || by.GetName() == "" {
		return nil
	}
	column := &corev1.Target{Name: by.GetName(), Quoted: by.GetQuoted(), Kind: corev1.Kind_KIND_COLUMN, KindWord: "column", Words: "the " + by.GetName() + " column"}
	c.targets = []*corev1.Target{column}
	return slices.Concat(instructions{clickOn(column)}, branch(checksOf(sorted(c)), instructions{clickOn(column)}, nil, true), sorted(c))
}

// follow reads "go back to the list", where the list is what a link leads to.
func follow(c captures) instructions {
	if t := c.target(0); t.GetKind() == corev1.Kind_KIND_LIST || t.GetKind() == corev1.Kind_KIND_TABLE || t.GetKind() == corev1.Kind_KIND_FORM {
		link := proto.CloneOf(t)
		link.Kind, link.KindWord, link.Name, link.Words = corev1.Kind_KIND_LINK, "page", cmp.Or(t.GetName(), t.GetKindWord()), "a link to "+t.GetWords()
		return instructions{clickOn(link)}
	}
	return click(&corev1.Click{})(c)
}

// switchView reads "switch to the table view", where no table is to be clicked.
func switchView(c captures) instructions {
	short := proto.CloneOf(c.target(0))
	if short.GetName() == "" {
		short.Name, short.Kind, short.KindWord = short.GetKindWord(), corev1.Kind_KIND_UNSPECIFIED, ""
	}
	whole := proto.CloneOf(short)
	noun := " " + c.said[len(c.said)-1].phrase
	whole.Name, whole.Words, whole.Alternatives = short.GetName()+noun, short.GetWords()+noun, []*corev1.Target{short}
	return instructions{clickOn(whole)}
}

func locate(c captures) instructions { return check(c, isShown(c.target(0))) }

func drag(c captures) instructions {
	found := gesture(&corev1.Gesture{Kind: &corev1.Gesture_Drag{Drag: &corev1.Drag{}}})(c)
	found[0].GetInteract().Destination = c.target(1)
	return found
}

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
	what := c.said[len(c.said)-1].phrase
	var buttons []*corev1.Target
	for _, name := range []string{"clear " + what, "reset " + what, "clear all " + what, "clear all", c.said[0].phrase} {
		buttons = append(buttons, &corev1.Target{Name: name, Kind: corev1.Kind_KIND_BUTTON, KindWord: "button", Words: "a button to clear the " + what})
	}
	buttons[0].Alternatives = buttons[1:]
	return instructions{clickOn(buttons[0])}
}

// clickBoth reads "click Tools, then Options". The second must be plainly a name.
func clickBoth(c captures) instructions {
	if second := c.target(1); !second.GetQuoted() && (second.GetName() == strings.ToLower(second.GetName()) || verbs[strings.ToLower(strings.Fields(second.GetWords())[0])] && strings.Contains(second.GetWords(), " ")) {
		return nil
	}
	return clickEach(c)
}

func nameIt(c captures) instructions {
	name := &corev1.Target{Name: "name", Words: "a name or title field", Alternatives: []*corev1.Target{{Name: "title", Words: "the title field"}}}
	return instructions{fillIn(name, c.values[0].text)}
}

func fillLabelled(c captures) instructions {
	if t := c.target(0); t.GetWithin() != nil || t.GetAnchor() != nil || headings[strings.ToLower(t.GetWords())] {
		return nil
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

func choose(c captures) instructions {
	var found instructions
	for _, v := range c.values {
		// "The first option" and "the Oslo row" are targets, which a later rule reads.
		words := strings.Fields(v.text)
		if len(words) == 0 || !v.quoted && (ordinalPhrases[words[0]] || kindPhrases[words[len(words)-1]] && len(c.said) > 1 && c.said[1].phrase == "the") {
			return nil
		}
		option := &corev1.Target{Name: v.text, Quoted: v.quoted, Kind: corev1.Kind_KIND_OPTION, Words: "the option " + v.text}
		found = append(found, interact(chooseGesture, inside(option, proto.CloneOf(c.target(0)))))
	}
	return found
}

func scroll(c captures) instructions {
	how := &corev1.Scroll{Direction: directions[c.phrase("direction")], Pixels: uint32(c.number)}
	if edge := c.phrase("edge"); edge != "" {
		how.Direction, how.ToEnd = edges[edge], true
	}
	return gesture(&corev1.Gesture{Kind: &corev1.Gesture_Scroll{Scroll: how}})(c)
}
