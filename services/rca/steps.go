package rca

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/footprint"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
)

func (q *inquiry) ownFault() *finding {
	switch q.reason {
	case corev1.Reason_REASON_INTERRUPTED:
		return &finding{class: environment, title: "The run was stopped from outside", advice: "run it again", steady: true}
	case corev1.Reason_REASON_MODEL:
		return &finding{
			class: environment, title: "A model was needed, and gave no answer", steady: true,
			advice: cmp.Or(q.GetFailure().GetOutcome().GetAdvice(), "check the model's name, key and address"),
		}
	case corev1.Reason_REASON_NO_BASELINE:
		return &finding{class: test, title: "There was no baseline to compare with", advice: "look at it and run again", steady: true}
	case corev1.Reason_REASON_INBOX:
		return &finding{class: environment, title: "The inbox could not be read", advice: cmp.Or(q.GetFailure().GetOutcome().GetAdvice(), "check --inbox"), steady: true}
	case corev1.Reason_REASON_LOGIN_EXPIRED:
		return &finding{class: environment, title: "The saved login has expired", advice: cmp.Or(q.GetFailure().GetOutcome().GetAdvice(), "save it anew with qamesh login"), steady: true}
	case corev1.Reason_REASON_ADDRESS_REFUSED:
		return &finding{class: environment, title: "The server does not let tests reach " + cmp.Or(q.subject, "an address"), advice: cmp.Or(q.GetFailure().GetOutcome().GetAdvice(), "ask an administrator to trust it"), steady: true}
	case corev1.Reason_REASON_UNTRUSTED:
		return &finding{class: test, title: "A secret was asked for on " + cmp.Or(q.subject, "a page with no host") + ", which is not trusted", advice: cmp.Or(q.GetFailure().GetOutcome().GetAdvice(), "pass --trust with that host, if it is yours"), steady: true}
	case corev1.Reason_REASON_FAULT:
		return &finding{
			class: environment, title: "The browser, or qamesh itself, failed", steady: true,
			advice: "run it again; if it recurs, run qamesh doctor and check the machine's memory",
		}
	}
	return nil
}

func (q *inquiry) badStep() *finding {
	switch q.reason {
	case corev1.Reason_REASON_NOT_UNDERSTOOD:
		return &finding{
			class: test, title: "No rule reads the step " + quote(q.GetFailure().GetText()), steady: true,
			advice: "reword it; qamesh check shows how each step is read",
		}
	case corev1.Reason_REASON_AMBIGUOUS:
		f := &finding{class: test, title: fmt.Sprintf("The words %s fit more than one element", quote(q.subject)), advice: "say which one is meant", steady: true}
		if q.proven {
			f.more, f.advice = ", though they fitted one in the last pass", "say which one is meant or, if there should be only one, mend the page"
		}
		return f
	}
	return nil
}

// missingMail comes after the rules that could show why the application sent none.
func (q *inquiry) missingMail() *finding {
	if q.reason != corev1.Reason_REASON_NO_MAIL {
		return nil
	}
	return &finding{class: application, title: "The message that was waited for did not arrive", advice: "check the application's mail log, and where it is set to send"}
}

// failedAudit needs no inquiry: its findings are the cause.
func (q *inquiry) failedAudit() *finding {
	if q.GetFailure().GetInstruction().GetAudit() == nil || q.GetFailure().GetOutcome().GetStatus() != corev1.Status_STATUS_FAIL {
		return nil
	}
	return &finding{class: application, title: "The audit found faults in " + q.here(), advice: "mend them, most severe first", steady: true}
}

// suggestedHeal passes over a disputed one: "Sold out" in place of "Add to cart" is no new wording.
func (q *inquiry) suggestedHeal() *finding {
	for _, heal := range q.GetFailure().GetHeals() {
		if heal.GetState() == corev1.HealState_HEAL_STATE_SUGGESTED && !heal.GetDisputed() {
			return &finding{
				class: test, title: fmt.Sprintf("The %s seems to be the %s now", heal.GetBefore(), heal.GetAfter()), steady: true,
				advice: "if it is the same control, reword the step or run: qamesh heals approve " + heal.GetId(),
				clues:  []*corev1.Clue{clue(corev1.ClueKind_CLUE_KIND_ELEMENT, q.step, "The page has the %s, and no %s", heal.GetAfter(), heal.GetBefore())},
			}
		}
	}
	return nil
}

// offered returns the page's text that what the step sought is like, if it has one and not the text itself.
func (q *inquiry) offered(like func(sought, shown string) bool) string {
	var shown []string
	// A control that an earlier step used is not this one under another name.
	for _, control := range q.GetScene().GetControls() {
		if !q.wasUsed(control.GetName()) {
			shown = append(shown, control.GetName())
		}
	}
	if q.GetFailure().GetInstruction().GetInteract() == nil {
		shown = slices.Concat(q.GetScene().GetLines(), []string{q.GetScene().GetTitle()})
	}
	if q.sought == "" || q.reason == corev1.Reason_REASON_HIDDEN || slices.ContainsFunc(shown, func(text string) bool { return match.Fold(text) == match.Fold(q.sought) }) {
		return ""
	}
	if i := slices.IndexFunc(shown, func(text string) bool { return like(q.sought, text) }); i >= 0 {
		return shown[i]
	}
	return ""
}

func (q *inquiry) wasUsed(name string) bool {
	for _, input := range q.GetFacts().GetInputs() {
		if input.GetName() == name {
			return true
		}
	}
	return false
}

func (q *inquiry) reworded(shown, more string) *finding {
	return &finding{
		class: test, title: fmt.Sprintf("The step says %s where the page says %s", quote(q.sought), quote(shown)), more: more,
		advice: "use the page's words in the step, unless it is the page that is wrong",
	}
}

// misspelling is not for a step that has passed: then it is the page that has changed.
func (q *inquiry) misspelling() *finding {
	if shown := q.offered(misspelt); shown != "" && !q.proven {
		return q.reworded(shown, ", which looks like a typo")
	}
	return nil
}

func (q *inquiry) otherWording() *finding {
	like := paraphrases
	if q.GetFailure().GetInstruction().GetInteract() != nil {
		// Beside a control that has gone, there is often one with part of its name.
		like = func(sought, shown string) bool {
			return renames(sought, shown) && (!q.proven || len(meanings(sought)) == len(meanings(shown)))
		}
	}
	if shown := q.offered(like); shown != "" {
		return q.reworded(shown, ", so its wording is probably out of date")
	}
	return nil
}

// otherValue returns the line that has the sought text with another value in it.
func (q *inquiry) otherValue() string {
	if q.check() == nil {
		return ""
	}
	return q.offered(differsInValue)
}

// failedProgram can only repeat what a command or a setup came to.
func (q *inquiry) failedProgram() *finding {
	verdict := q.GetFailure().GetOutcome()
	if q.reason != corev1.Reason_REASON_PROGRAM {
		return nil
	}
	f := &finding{class: application, title: strings.TrimRight(verdict.GetSubject(), ". "), key: q.GetFlow(), advice: cmp.Or(verdict.GetAdvice(), "read its output, which is the console log")}
	if verdict.GetStatus() == corev1.Status_STATUS_ERROR {
		f.class = environment
	}
	return f
}

// unjudgeable is true if qamesh could not tell whether the step holds, for a reason in its words.
func (q *inquiry) unjudgeable() bool {
	return q.GetFailure().GetOutcome().GetStatus() == corev1.Status_STATUS_ERROR && q.reason != corev1.Reason_REASON_UNSETTLED
}

func (q *inquiry) unjudged() *finding {
	switch {
	case q.reason == corev1.Reason_REASON_UNSETTLED:
		return &finding{
			class: environment, title: capital(q.here()) + " did not come to rest in time", more: ", perhaps because the machine or the server is slow",
			advice: "raise --timeout, or run with fewer --workers",
		}
	case q.unjudgeable() && !q.proven:
		return &finding{
			class: test, title: "The step " + quote(q.GetFailure().GetText()) + " cannot be judged as it is written",
			advice: cmp.Or(q.GetFailure().GetOutcome().GetAdvice(), "reword it; qamesh check shows how each step is read"),
		}
	}
	return nil
}

// plainFailure is for a page that is simply not as the step expects.
func (q *inquiry) plainFailure() *finding {
	f := &finding{class: application, advice: "if the application is meant to be so, change the step"}
	here, other := capital(q.here()), q.otherValue()
	switch complaints := q.GetScene().GetComplaints(); {
	case other != "" && q.GetFailure().GetElement() == "":
		f.title = fmt.Sprintf("%s shows %s where %s is expected", here, quote(other), quote(q.sought))
	case len(complaints) > 0 && q.lastInput != nil:
		f.title = fmt.Sprintf("%s shows the error %s", here, quote(complaints[0]))
	case q.reason == corev1.Reason_REASON_HIDDEN:
		f.title = fmt.Sprintf("%s keeps %s hidden", here, cmp.Or(q.GetFailure().GetElement(), quote(q.sought)))
	case q.check().GetUrl() != nil && q.sought != "":
		f.title = fmt.Sprintf("The flow came to %s, not to %s", q.here(), quote(q.sought))
	case q.sought != "" && q.GetFailure().GetElement() != "":
		f.title = fmt.Sprintf("The %s does not show %s", q.element(), quote(q.sought))
	case q.sought != "" && q.proven:
		f.title = fmt.Sprintf("%s no longer has %s", here, quote(q.sought))
	case q.sought != "":
		f.title = fmt.Sprintf("%s does not have %s", here, quote(q.sought))
	default:
		f.title = fmt.Sprintf("%s is not as this step says: %s", here, quote(cmp.Or(q.GetFailure().GetText(), "the step")))
	}
	f.key = footprint.Page(q.GetUrl()) + cmp.Or(q.sought, q.GetFailure().GetText())
	if q.GetFailure().GetElement() != "" {
		f.clues = append(f.clues, clue(corev1.ClueKind_CLUE_KIND_ELEMENT, q.step, "The step was about the %s", q.element()))
	}
	// An answer that was no error may still hold the wrong thing.
	for _, x := range slices.Backward(q.exchanges) {
		if q.lastInput != nil && x.GetAction() == q.lastInput.GetAction() && x.GetResource() == browserhostv1.Resource_RESOURCE_DATA &&
			footprint.Succeeded(x) && !bystander.MatchString(x.GetUrl()) {
			f.clues = append(f.clues, q.requestClue(x))
			break
		}
	}
	if !q.proven {
		f.more = "; with no earlier pass to go by, the step could be what is wrong"
	}
	return f
}
