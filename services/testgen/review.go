package testgen

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/digest"
	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/scenario"
)

const (
	mostSteps = 500
	// longestBareName, in words, is what a control is likely to be called without quotes.
	longestBareName = 4
)

// review says why a scenario cannot be a flow; "" if it can. It marks the steps that are in doubt.
// One step that is not understood rules out all of it, since a flow with part of a criterion would pass where the criterion does not hold.
func review(s *corev1.Scenario) string {
	steps := s.GetSteps()
	texts := slices.Concat(scenario.Texts(steps), s.GetAfter())
	readings := grammar.Read(texts)
	var acts, checked, anchored bool
	for i, reading := range readings {
		found, quoted := reading.Instructions, fmt.Sprintf("%q", digest.Clip(texts[i], 100))
		switch {
		case len(found) == 0 && !s.GetProse():
			return "The step " + quoted + " is not understood."
		case len(found) == 0 || s.GetProse() && (slices.ContainsFunc(found, isVague) || describesData(texts[i], found)):
			return quoted + " does not say what to click, type or see on a page."
		case i >= len(steps):
			continue
		case steps[i].GetPart() == given && !slices.ContainsFunc(found, isAction) && !slices.ContainsFunc(found, isAnchored):
			return quoted + " is a state that no step brings about."
		case steps[i].GetPart() == then && !slices.ContainsFunc(found, grammar.IsCheck):
			return quoted + " should say what comes of the steps, and is no check."
		case steps[i].GetPart() == when && !slices.ContainsFunc(found, isAction):
			return quoted + " should say what is done, and is no action."
		}
		if s.GetProse() && slices.ContainsFunc(found, isFigurative) {
			steps[i].Doubt = cmp.Or(steps[i].GetDoubt(), "the page may say that in other words, or not at all")
		}
		acts, anchored = acts || slices.ContainsFunc(found, isAction), anchored || slices.ContainsFunc(found, isAnchored)
		checked = checked || steps[i].GetPart() != given && slices.ContainsFunc(found, grammar.IsCheck)
	}
	switch {
	case !checked:
		return "It does not say what should be seen, so a test of it could not fail."
	case s.GetProse() && !anchored:
		return "It names no text, control or address that a page would have."
	case s.GetProse() && !acts && !slices.ContainsFunc(readings, func(r grammar.Reading) bool { return slices.ContainsFunc(r.Instructions, isPositive) }):
		return "It only says what is absent, and not where or after what, so any page would pass."
	}
	return mistakeIn(s)
}

// mistakeIn is what "qamesh check" would refuse.
func mistakeIn(s *corev1.Scenario) string {
	f := &corev1.Flow{Name: "generated", BaseUrl: "http://localhost"}
	for _, step := range s.GetSteps() {
		f.Steps = append(f.Steps, &corev1.Step{Text: step.GetText()})
	}
	for _, text := range s.GetAfter() {
		f.After = append(f.After, &corev1.Step{Text: text})
	}
	err := flow.Validate(f)
	if err == nil && s.GetProse() {
		err = cmp.Or(intake.Run{}.Prepare(f).Mistakes...)
	}
	if fault, is := errors.AsType[*document.Error](err); is {
		return "It would not run: " + fault.Problem + "."
	}
	return ""
}

func isAction(in *corev1.Instruction) bool { return !grammar.IsCheck(in) }

func isPositive(in *corev1.Instruction) bool {
	return grammar.IsCheck(in) && !in.GetCheck().GetNegated()
}

// isVague is true of what the grammar reads only because a sentence can be taken for a name.
func isVague(in *corev1.Instruction) bool {
	isSentence := func(text string, quoted, tentative bool) bool {
		return tentative || !quoted && len(strings.Fields(text)) > longestBareName
	}
	return in.GetGoal() != "" || in.GetProhibition() != "" || in.GetScript() != nil ||
		slices.ContainsFunc(flow.Parts[*corev1.Check](in), func(c *corev1.Check) bool {
			return c.GetJudgement() != "" || isSentence(c.GetText().GetText(), c.GetText().GetQuoted(), c.GetText().GetTentative())
		}) ||
		slices.ContainsFunc(flow.Parts[*corev1.Target](in), func(t *corev1.Target) bool { return isSentence(t.GetName(), t.GetQuoted(), t.GetTentative()) })
}

var describedValue = regexp.MustCompile(`(?i)\b(with|types?|enters?|selects?|chooses?) (an?|some|any|my|their|valid|invalid) `)

// describesData is true of "with a short password", which leaves the data to be made up.
func describesData(step string, found []*corev1.Instruction) bool {
	_, rest := grammar.Quotes(step)
	at := describedValue.FindStringIndex(rest)
	return at != nil && !strings.Contains(rest[at[1]:], "¤") && slices.ContainsFunc(found, func(in *corev1.Instruction) bool { return in.GetInteract() != nil || in.GetCheck().GetNegated() })
}

// isFigurative is true of "the order is saved", which is checked as if the page said so.
func isFigurative(in *corev1.Instruction) bool {
	said := in.GetCheck().GetContent().GetComparison()
	return in.GetCheck().GetGist() != nil || said.GetLoose() && !strings.ContainsAny(said.GetText(), "0123456789") && said.GetText() == strings.ToLower(said.GetText())
}

// isAnchored is true of what can only be about a web page.
func isAnchored(in *corev1.Instruction) bool {
	check := in.GetCheck()
	said := check.GetContent().GetComparison()
	return in.GetNavigate().GetUrl() != "" || in.GetRequest() != nil || check.GetUrl() != nil || check.GetTitle() != nil || check.GetText().GetQuoted() ||
		said != nil && (!said.GetLoose() || strings.ContainsAny(said.GetText(), "$€£¥")) ||
		slices.ContainsFunc(flow.Parts[*corev1.Target](in), func(t *corev1.Target) bool {
			return t.GetQuoted() || t.GetDuty() != 0 || t.GetName() != "" && slices.Contains(pageKinds, t.GetKind())
		})
}

var pageKinds = []corev1.Kind{
	corev1.Kind_KIND_BUTTON, corev1.Kind_KIND_LINK, corev1.Kind_KIND_FIELD, corev1.Kind_KIND_CHECKBOX, corev1.Kind_KIND_RADIO,
	corev1.Kind_KIND_DROPDOWN, corev1.Kind_KIND_TAB, corev1.Kind_KIND_HEADING, corev1.Kind_KIND_PAGE, corev1.Kind_KIND_DIALOG,
}
