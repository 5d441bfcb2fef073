package grammar

import (
	"regexp"
	"strings"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// What the rules about checkboxes and switches build.

// toggle wants the switch, not the caption beside it.
func toggle(c captures) instructions {
	if target := proto.CloneOf(c.target(0)); target.GetKind() == corev1.Kind_KIND_UNSPECIFIED {
		target.Kind = corev1.Kind_KIND_CHECKBOX
		c.targets = []*corev1.Target{target}
	}
	return click(&corev1.Click{})(c)
}

var notTicked = regexp.MustCompile(`^(?:the |out(?:$| (?:with|as|using|by|the)\b))`)

func setChecked(checked bool) func(captures) instructions {
	return func(c captures) instructions {
		// "Check the total" asks for a look, not a tick.
		// "Check out" asks for neither.
		if t := c.target(0); c.phrase("tick") == "check" && !t.GetQuoted() && !tickable[t.GetKind()] && notTicked.MatchString(t.GetWords()) {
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
