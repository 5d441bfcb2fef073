package grammar

import (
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

func locate(c captures) instructions { return check(c, isShown(c.target(0))) }

func drag(c captures) instructions {
	found := gesture(&corev1.Gesture{Kind: &corev1.Gesture_Drag{Drag: &corev1.Drag{}}})(c)
	found[0].GetInteract().Destination = c.target(1)
	return found
}

// clickBoth reads "click Tools, then Options". The second must be plainly a name.
func clickBoth(c captures) instructions {
	if second := c.target(1); !second.GetQuoted() && (second.GetName() == strings.ToLower(second.GetName()) || verbs[strings.ToLower(strings.Fields(second.GetWords())[0])] && strings.Contains(second.GetWords(), " ")) {
		return nil
	}
	return clickEach(c)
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
		option = inside(option, proto.CloneOf(c.target(0)))
		// "Remove from playlist" may be the option's whole name.
		if from := c.target(0); len(c.values) == 1 && !v.quoted && !isWords(v.text) && isBare(from) && isWords(from.GetName()) && from.GetKindWord() == "" {
			whole := v.text + " " + c.lastPhrase() + " " + from.GetName()
			option.Alternatives = []*corev1.Target{{Name: whole, Quoted: true, Words: whole}}
		}
		found = append(found, interact(chooseGesture, option))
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
