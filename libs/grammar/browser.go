package grammar

import (
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// browserActions and browserStatements are about tabs, dialogs, files, traffic
// and layout. They are tried before the rules about pages, so each is narrow.
var (
	browserActions    = slices.Concat(tabActions, dialogActions, fileActions, widgetActions)
	browserStatements = slices.Concat(tabStatements, downloadStatements, trafficStatements, consoleStatements, layoutStatements)
)

// These slots take a phrase that a function can read, which the rule then calls again.
func init() {
	valueSlots["files"] = func(s span) bool { return readFiles(s) != nil }
	valueSlots["download"] = func(s span) bool { found, _ := readDownload(s); return found != nil }
	valueSlots["traffic"] = func(s span) bool { found, _ := readTraffic(s); return found != nil }
	valueSlots["size"] = func(s span) bool { return readSize(s) != nil }
	valueSlots["fitting"] = func(s span) bool { _, ok := readFitting(s); return ok }
}

// tokensOf gives back the tokens of a value.
func tokensOf(v value) span {
	if v.quoted {
		return span{{text: v.text, quoted: true}}
	}
	tokens, _ := tokenize(v.text) // It has been tokenised before.
	return tokens
}

// phrasing is the part of a pattern that takes any phrase of a table.
func phrasing[T any](table map[string]T) string {
	var phrases []string
	for phrase := range table {
		phrases = append(phrases, strings.ReplaceAll(phrase, " ", "_"))
	}
	return strings.Join(phrases, "|")
}

// saidOf looks up the first phrase that the pattern took and the table has.
func saidOf[T any](c captures, table map[string]T) (meaning T, found bool) {
	for _, s := range c.said {
		if meaning, found = table[s.phrase]; found {
			break
		}
	}
	return meaning, found
}

func browserAction(action *corev1.BrowserAction) instructions {
	return instructions{{Kind: &corev1.Instruction_Browser{Browser: action}}}
}

// browserCheck takes none for the "no" of "no file is downloaded". Two negations are refused.
func browserCheck(c captures, none bool, k *corev1.BrowserCheck) instructions {
	if none && c.negated {
		return nil
	}
	c.negated = c.negated || none
	return check(c, &corev1.Check{Kind: &corev1.Check_Browser{Browser: k}})
}

func saidNo(c captures) bool {
	_, found := saidOf(c, setOf("no|zero|without|free of"))
	return found
}

var widgetActions = []rule{
	on("append|appends the_text? <value> to|in|into|at_the_end_of|to_the_end_of <target>", appendText),
	on("add|type|enter|write|insert the_text? <value> at_the_end_of|to_the_end_of <target>", appendText),
	on("deselect|unselect the? option? <value> option? from|in <target>", unchoose),
	on("drag|move|slide|adjust <target> to <datum>", slideTo),
	on("just? expand|expands|unfold <target>", gesture(&corev1.Gesture{Kind: &corev1.Gesture_SetExpanded{SetExpanded: true}})),
	on("just? collapse|collapses|fold <target>", gesture(&corev1.Gesture{Kind: &corev1.Gesture_SetExpanded{}})),
}

func appendText(c captures) instructions {
	if c.values[0].text == "" {
		return nil
	}
	return gesture(&corev1.Gesture{Kind: &corev1.Gesture_Fill{Fill: c.values[0].text}, Append: true})(c)
}

func unchoose(c captures) instructions {
	found := choose(c)
	for _, instruction := range found {
		instruction.GetInteract().Gesture = &corev1.Gesture{Kind: &corev1.Gesture_Choose{Choose: &corev1.Choose{Remove: true}}}
	}
	return found
}

// slideTo needs the word "slider", since "Move 'Task' to '2026'" is a drag.
func slideTo(c captures) instructions {
	if _, slides := saidOf(c, setOf("slide|adjust")); !slides && !strings.HasSuffix(strings.ToLower(c.target(0).GetWords()), "slider") {
		return nil
	}
	return fill(c)
}

// spaced turns a pattern's part into phrases for setOf.
func spaced(part string) string { return strings.ReplaceAll(part, "_", " ") }
