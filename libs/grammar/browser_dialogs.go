package grammar

import (
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

var (
	dutyVerbs = meanings(map[corev1.Duty]string{
		corev1.Duty_DUTY_CONFIRM: "accept|accepts|confirm|confirms|ok|okay|approve|acknowledge|agree to|say yes to|answer yes to|say ok to|answer ok to",
		corev1.Duty_DUTY_CANCEL:  "cancel|cancels|cancel out of|decline|declines|reject|rejects|refuse|deny|say no to|answer no to",
		corev1.Duty_DUTY_CLOSE:   "dismiss|dismisses|close|closes",
	})
	dutyWords = map[corev1.Duty]string{corev1.Duty_DUTY_CONFIRM: "accepts", corev1.Duty_DUTY_CANCEL: "cancels", corev1.Duty_DUTY_CLOSE: "closes"}
	// askingNouns name a dialog, though they are no kind of element.
	askingNouns = setOf("dialog|dialogue|popup|pop-up|modal|alert|prompt|confirmation|confirm|warning")
	// askingFillers add nothing to one of those.
	askingFillers = setOf("browser|browser's|native|javascript|js|system|box|window|message")
	// deeds are what a dialog asks about. "Confirm the total" is a check, so not any noun will do.
	deeds = setOf("deletion|delete|removal|action|operation|cancellation|choice|change|changes|reset|logout|submission")
)

// A pattern's first words become verbs, which no statement may start with. The
// "just?" keeps "Cancel button is disabled" a statement.
var dialogActions = []rule{
	on("just? "+phrasing(dutyVerbs)+" the|this? "+phrasing(deeds)+" in|on|from|via|using <target>", answerDialog),
	on("just? "+phrasing(dutyVerbs)+" the|this? "+phrasing(deeds)+" when_asked|when_prompted?", answerAnyDialog),
	on("just? accept|accepts|confirm|confirms when_asked|when_prompted?", answerAnyDialog),
	on("just? "+phrasing(dutyVerbs)+" <target>", answerIt),
	on("just? "+phrasing(dutyVerbs)+" <target> that_appears|that_opens|that_pops_up|when_it_appears?", answerDialog),
	on("just? accept|answer|confirm|respond_to|reply_to <target> with <tail>", answerPrompt),
	on("@type <value> in|into <target>", fillDialog),
}

// asDialog reads a target as a dialog or a banner; nil if it is neither.
func asDialog(target *corev1.Target) *corev1.Target {
	words := strings.Fields(strings.ToLower(target.GetName()))
	own := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return askingNouns[word] || askingFillers[word] })
	asks := slices.ContainsFunc(words, func(word string) bool { return askingNouns[word] }) && !target.GetQuoted()
	plain := target.GetWithin() == nil && target.GetAnchor() == nil && target.GetOrdinal() == 0
	switch kind := target.GetKind(); {
	case plain && kind == corev1.Kind_KIND_MESSAGE && target.GetKindWord() == "confirmation" && !target.GetQuoted():
		return &corev1.Target{Kind: corev1.Kind_KIND_DIALOG, KindWord: "confirmation", Name: strings.Join(own, " "), Words: target.GetWords()}
	case kind == corev1.Kind_KIND_DIALOG, kind == corev1.Kind_KIND_MESSAGE && (target.GetQuoted() || len(own) > 0 || len(words) == 0):
		if plain && len(own) == 0 && !target.GetQuoted() {
			return &corev1.Target{Kind: kind, KindWord: target.GetKindWord(), Words: target.GetWords()}
		}
		return target
	case !plain || kind != corev1.Kind_KIND_UNSPECIFIED && kind != corev1.Kind_KIND_BOX && kind != corev1.Kind_KIND_MESSAGE:
		return nil
	case target.GetQuoted() && askingNouns[target.GetKindWord()]:
		return &corev1.Target{Kind: corev1.Kind_KIND_DIALOG, KindWord: target.GetKindWord(), Name: target.GetName(), Quoted: true, Words: target.GetWords()}
	case len(own) == 0 && (asks || kind == corev1.Kind_KIND_MESSAGE):
		return &corev1.Target{Kind: corev1.Kind_KIND_DIALOG, KindWord: "dialog", Words: target.GetWords()}
	case asks && askingNouns[words[len(words)-1]]:
		return &corev1.Target{Kind: corev1.Kind_KIND_DIALOG, KindWord: words[len(words)-1], Name: strings.Join(own, " "), Words: target.GetWords()}
	}
	return nil
}

func pressDuty(duty corev1.Duty, dialog *corev1.Target) instructions {
	if dialog == nil {
		return nil
	}
	button := &corev1.Target{Duty: duty, Within: dialog, Words: "the button that " + dutyWords[duty] + " " + dialog.GetWords()}
	return instructions{interact(&corev1.Gesture{Kind: &corev1.Gesture_Click{Click: &corev1.Click{}}}, button)}
}

func answerDialog(c captures) instructions {
	duty, _ := saidOf(c, dutyVerbs)
	return pressDuty(duty, asDialog(c.target(0)))
}

func answerAnyDialog(c captures) instructions {
	duty, _ := saidOf(c, dutyVerbs)
	return pressDuty(duty, &corev1.Target{Kind: corev1.Kind_KIND_DIALOG, KindWord: "dialog", Words: "the dialog"})
}

// answerIt takes "it" for the last dialog or banner that was named, or named
// as a place. Failing that it is whatever dialog has opened, but only with a
// verb that can mean nothing else: "close it" may be about a menu.
func answerIt(c captures) instructions {
	duty, _ := saidOf(c, dutyVerbs)
	for last := c.target(0); c.pronoun && last != nil; last = last.GetWithin() {
		if dialog := asDialog(last); dialog != nil {
			return pressDuty(duty, dialog)
		}
	}
	if _, sure := saidOf(c, setOf("accept|accepts|confirm|confirms|ok|okay|dismiss|dismisses")); !c.pronoun || !sure {
		return nil
	}
	return answerAnyDialog(c)
}

func typeInDialog(text string, dialog *corev1.Target) instructions {
	field := &corev1.Target{Kind: corev1.Kind_KIND_FIELD, KindWord: "field", Within: dialog, Words: "the field in " + dialog.GetWords()}
	return instructions{interact(&corev1.Gesture{Kind: &corev1.Gesture_Fill{Fill: text}}, field)}
}

func answerPrompt(c captures) instructions {
	dialog := asDialog(c.target(0))
	// "Answer the dialog with Yes" names a button.
	if dialog == nil || !c.values[0].quoted && !strings.Contains(strings.ToLower(dialog.GetWords()), "prompt") {
		return nil
	}
	return slices.Concat(typeInDialog(c.values[0].text, dialog), pressDuty(corev1.Duty_DUTY_CONFIRM, dialog))
}

// fillDialog leaves "the prompt" alone, since that may be a field's name.
func fillDialog(c captures) instructions {
	if c.target(0).GetKind() != corev1.Kind_KIND_DIALOG || !c.values[0].quoted && strings.Contains(c.values[0].text, " in") {
		return nil
	}
	return typeInDialog(c.values[0].text, asDialog(c.target(0)))
}
