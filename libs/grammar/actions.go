package grammar

import (
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

type instructions = []*corev1.Instruction

// captioned is a screenshot whose caption may hold any words, so it is tried
// before a step is split into clauses.
var captioned = []rule{on("screenshot|take_a_screenshot : <remark>", screenshot)}

// givens set the scene. Without "Given", the same words are a check.
var givens = []rule{
	on("given i_am|the_user_is on|at the? <url> page?", navigate),
	on("given i_am|the_user_is on|at the? @home", move(corev1.Move_MOVE_HOME)),
}

// actions are tried in order, so a narrow pattern stands above a wide one.
var actions = slices.Concat(browserActions, pageActions)

var pageActions = []rule{
	on("@visit the? url|page? <url> page?", navigate),
	on("@open the? url|page? <url> page?", navigate),
	on("@return the? <url> page?", navigate),
	on("@return the? @home", move(corev1.Move_MOVE_HOME)),
	on("@visit <address>", navigate),
	on("@visit the? @home", move(corev1.Move_MOVE_HOME)),
	on("@open the? @home", move(corev1.Move_MOVE_HOME)),
	on("reload|refresh @page?", move(corev1.Move_MOVE_RELOAD)),
	on("go_back|navigate_back to_the_previous_page|one_page|in_the_browser?", move(corev1.Move_MOVE_BACK)),
	on("return_to_the_previous_page|go_to_the_previous_page", move(corev1.Move_MOVE_BACK)),
	on("@click the? browser|browser's back button", move(corev1.Move_MOVE_BACK)),
	on("go_forward|navigate_forward to_the_next_page|one_page|in_the_browser?", move(corev1.Move_MOVE_FORWARD)),

	on("wait for|until @page to_load|loads|has_loaded|is_loaded|to_finish_loading|to_settle|load", move(corev1.Move_MOVE_STAY)),
	on("wait|pause|sleep for? <duration>", pause),
	on("take|capture|grab|save? a|the? full-page|full_page? screenshot", screenshot),
	on("take|capture|grab|save? a|the? full-page|full_page? screenshot of|named|called? <target>", screenshot),
	on("take|capture|grab|save? a|the? full-page|full_page? screenshot of? @page", screenshot),

	on("press|hit|push|tap <key> <times>? again?", press),
	on("press|hit|push|tap <key> <times>? in|on <target>", press),
	on("submit it? with|using|by_pressing <key>", press),

	on("double-click|double_click|doubleclick|double-tap|double_tap on? <target>", click(&corev1.Click{Double: true})),
	on("right-click|right_click on? <target>", click(&corev1.Click{Right: true})),
	on("@click <target> again|once_more?", click(&corev1.Click{})),
	on("@click <target> <times>", clickRepeatedly),
	on("toggle <target>", toggle),
	on("@hover <target>", gesture(&corev1.Gesture{Kind: &corev1.Gesture_Hover{Hover: &corev1.Hover{}}})),
	on("drag|drag_and_drop|move <target> to|onto|into|over|on_to|and_drop_it_on|and_drop_it_onto|and_drop_it_in|and_drop_it_into <target>", drag),

	on("@type the_text|the_value|the_word|the_number? <value> @into both <target> and <target>", fill),
	on("@type the_text|the_value|the_word|the_number? <value> @into <target>", fill),
	on("@fill <target> with|as the_text|the_value? <tail>", fill),
	on("set|change|update @of? <target> to <tail>", fill),
	on("replace|overwrite @of? <target> with <tail>", fill),
	on("in|into <target> ,? @type <bare>", fill),
	on("@type the_text|the_value|the_word|the_number <quoted>", fill),
	on("@type <target> :? <datum>", fillNamed),
	on("type <bare>", fill),
	on("@type <datum>", fill),
	on("clear|empty out? @of? <target>", fill),

	on("@select the? option|value? <value> option? from|in|as|for <target>", choose),
	on("in|from <target> ,? @select <tail>", choose),
	on("@select <target>", gesture(chooseGesture)),

	on("@untick <target>", setChecked(false)),
	on("@tick <target>", setChecked(true)),
	on("mark <target> as? done|complete|completed|checked", setChecked(true)),
	on("mark <target> as? not_done|undone|incomplete|unchecked", setChecked(false)),

	on("scroll @page? @direction by? <number> px|pixels", scroll),
	on("scroll @page? @direction the_page|a_bit|a_little?", scroll),
	on("scroll @page? back? @direction? to the? @edge of_the_page?", scroll),
	on("scroll back? @direction? to the? @edge of <target>", scroll),
	on("scroll <target> @direction? to the|its @edge", scroll),
	on("scroll <target> @direction by? <number> px|pixels", scroll),
	on("scroll @direction by? <number> px|pixels in|inside|within <target>", scroll),
	on("scroll @direction in|inside|within <target>", scroll),
	on("scroll <target> @direction", scroll),
	on("scroll down|up? to <target>", scroll),
	on("scroll <target> into_view", scroll),

	on("@visit <target> page|screen?", click(&corev1.Click{})),
	on("open|switch_to|switch_back_to <target> page|screen?", click(&corev1.Click{})),
}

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

var tickable = map[corev1.Kind]bool{
	corev1.Kind_KIND_CHECKBOX: true, corev1.Kind_KIND_RADIO: true, corev1.Kind_KIND_BOX: true, corev1.Kind_KIND_OPTION: true,
}

func press(c captures) instructions {
	return gesture(&corev1.Gesture{Kind: &corev1.Gesture_Press{Press: &corev1.Press{Key: c.values[0].text, Times: uint32(c.number)}}})(c)
}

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

// fillNamed reads "enter email 'a@b.c'". "Type Room 101" is text, not a field
// and a value, so an unquoted value needs a name in lower case.
func fillNamed(c captures) instructions {
	if t := c.target(0); !c.values[0].quoted && (t.GetName() != strings.ToLower(t.GetName()) || c.phrase("type") == "type" && !isPassword(t)) {
		return nil
	}
	return fill(c)
}

func choose(c captures) instructions {
	v := c.values[0]
	// "The first option" is a target, which a later rule reads.
	if first, _, _ := strings.Cut(v.text, " "); !v.quoted && ordinalPhrases[first] {
		return nil
	}
	option := &corev1.Target{Name: v.text, Quoted: v.quoted, Kind: corev1.Kind_KIND_OPTION, Words: "the option " + v.text}
	return instructions{interact(chooseGesture, inside(option, proto.CloneOf(c.target(0))))}
}

func scroll(c captures) instructions {
	how := &corev1.Scroll{Direction: directions[c.phrase("direction")], Pixels: uint32(c.number)}
	if edge := c.phrase("edge"); edge != "" {
		how.Direction, how.ToEnd = edges[edge], true
	}
	return gesture(&corev1.Gesture{Kind: &corev1.Gesture_Scroll{Scroll: how}})(c)
}
