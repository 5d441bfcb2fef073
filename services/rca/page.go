package rca

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"

	"github.com/qamesh/qamesh/libs/footprint"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
)

// These are matched against what the page says.
var (
	consentWords = regexp.MustCompile(`(?i)cookie|consent|gdpr|privacy|onetrust`)
	waitingWords = regexp.MustCompile(`(?i)load(ing|er)|spinner|please wait|busy|progress|saving|processing|skeleton`)
	promptWords  = regexp.MustCompile(`(?i)^(alert)?dialog|modal|pop-?up|newsletter|subscribe|\btour\b|welcome|survey|promo|\b(close|dismiss|got it|no thanks|skip|accept|agree|later)\b|×`)
	closingWords = regexp.MustCompile(`(?i)^(close|dismiss|cancel|ok|got it|no thanks|skip|accept|agree|i agree|allow|reject|decline|×|x)\b`)
	termsWords   = regexp.MustCompile(`(?i)agree|accept|terms|confirm|consent`)

	signInWords  = regexp.MustCompile(`(?i)(sign|log)[ _-]?(in|on)|\bauth|\bsso\b|session`)
	signInDemand = regexp.MustCompile(`(?i)(please|must|need to|have to) (be )?(sign|log)(ged|ed)? ?in|(sign|log) ?in (to (continue|view|see|access)|required|first)|not (signed|logged) in|authentication required`)
	wrongSecret  = regexp.MustCompile(`(?i)(invalid|incorrect|wrong|bad|unknown|unrecogni[sz]ed)\b.{0,30}\b(password|credentials|user|e-?mail|login|account)|` +
		`(password|credentials|user ?name)\b.{0,40}\b(invalid|incorrect|wrong|not (match|valid|correct|recogni[sz]ed)|n.t match)|(login|sign.in|authentication) failed|correct (user ?name|e-?mail)`)

	validationWords = regexp.MustCompile(`(?i)required|\bmust\b|invalid|not (a )?valid|too (short|long|weak)|at (least|most)|already|is taken|(not|n.t) match|(cannot|can.t|may not) be|please (enter|fill|choose|select|provide|accept)|enter a`)
	leftoverWords   = regexp.MustCompile(`(?i)already (exists|taken|in use|registered|been|used)|is taken|duplicate`)
)

// said holds the page's errors, and then its other answers to the last input.
func (q *inquiry) said() []string {
	if q.lastInput == nil || q.lastInput.GetIdle() {
		return q.GetScene().GetComplaints()
	}
	return slices.Concat(q.GetScene().GetComplaints(), q.GetScene().GetNotices())
}

func (q *inquiry) complaints() (clues []*corev1.Clue) {
	for _, text := range q.said() {
		clues = append(clues, clue(corev1.ClueKind_CLUE_KIND_MESSAGE, q.step, "The page says %s", quote(text)))
	}
	return clues[:min(2, len(clues))]
}

func first(texts []string, pattern *regexp.Regexp) string {
	if i := slices.IndexFunc(texts, pattern.MatchString); i >= 0 {
		return texts[i]
	}
	return ""
}

func (q *inquiry) control(is func(*rcav1.Control) bool) *rcav1.Control {
	if i := slices.IndexFunc(q.GetScene().GetControls(), is); i >= 0 {
		return q.GetScene().GetControls()[i]
	}
	return nil
}

func (q *inquiry) showsWaiting() bool {
	return q.GetScene().GetBusy() || slices.ContainsFunc(q.GetScene().GetLines(), func(line string) bool { return len(line) < 30 && waitingWords.MatchString(line) })
}

// serverFailed is true if a request that the failure hangs on did not get so far as a refusal.
func (q *inquiry) serverFailed() bool {
	return len(q.requests) > 0 && q.requests[0].points >= guilty && !slices.Contains(
		[]uint32{http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusUnprocessableEntity}, q.requests[0].it.GetStatus())
}

// triedToClose is true if the last input was meant to close what is still in the way.
func (q *inquiry) triedToClose() bool {
	name := q.lastInput.GetName()
	return closingWords.MatchString(name) && q.control(func(c *rcav1.Control) bool { return c.GetName() == name }) != nil
}

func (q *inquiry) coverClue() []*corev1.Clue {
	return []*corev1.Clue{clue(corev1.ClueKind_CLUE_KIND_ELEMENT, q.step, "The %s covers the %s", q.subject, q.element())}
}

func (q *inquiry) consentBanner() *finding {
	if q.reason != corev1.Reason_REASON_COVERED || !consentWords.MatchString(q.subject) || q.triedToClose() {
		return nil
	}
	return &finding{
		class: test, title: "No step closes the consent banner, " + q.subject, clues: q.coverClue(),
		advice: "add a step before it: If the cookie banner is shown, close it",
	}
}

func (q *inquiry) obstacle() *finding {
	if q.reason == corev1.Reason_REASON_DISABLED && len(q.edits()) == 0 || q.reason == corev1.Reason_REASON_DISABLED && q.lastPass == nil {
		if f := q.suspectRequest(); f != nil {
			return f
		}
		return &finding{class: application, title: "The " + q.element() + " is never enabled", advice: "see what it waits for; if that is an input, add a step for it"}
	}
	if q.reason != corev1.Reason_REASON_COVERED {
		return nil
	}
	f := &finding{class: application, title: "The " + q.subject + " is stuck over the page", advice: "see why it is not taken away", clues: q.coverClue()}
	switch {
	case q.triedToClose():
		f.more = fmt.Sprintf(", though step %d used the %s", q.lastInput.GetStep(), nameOf(q.lastInput))
	case waitingWords.MatchString(q.subject):
		return cmp.Or(q.suspectRequest(), q.suspectException(), f)
	case len(q.GetScene().GetComplaints()) > 0 && q.validation() == "":
		f.title = "The " + q.subject + " reports an error"
	case promptWords.MatchString(q.subject) && q.control(func(c *rcav1.Control) bool { return closingWords.MatchString(c.GetName()) }) != nil, q.GetScene().GetDialog() != "":
		if q.proven && q.lastInput != nil && q.lastInput.GetAction() > q.page.GetAction() && q.control(func(c *rcav1.Control) bool { return c.GetName() == q.lastInput.GetName() }) != nil &&
			mentions(q.GetScene().GetDialog(), q.lastInput.GetName()) {
			f.more = fmt.Sprintf(", though step %d used its %s", q.lastInput.GetStep(), nameOf(q.lastInput))
			break
		}
		f.class, f.title, f.advice = test, "No step closes the "+q.subject, "add a step that closes it, with a condition if it does not always show"
	}
	return f
}

func (q *inquiry) typedPassword() *browserhostv1.Input {
	for _, input := range slices.Backward(q.GetFacts().GetInputs()) {
		if input.GetPassword() {
			return input
		}
	}
	return nil
}

func (q *inquiry) signedIn() bool { return q.GetHasLogin() || q.typedPassword() != nil }

func (q *inquiry) credentials() *finding {
	typed := q.typedPassword()
	if typed == nil || q.serverFailed() || q.control((*rcav1.Control).GetPassword) == nil {
		return nil
	}
	f := &finding{class: test, title: "The site refused the credentials", advice: "check the user and the password that the run is given, and that the account exists here"}
	for _, x := range q.exchanges {
		refused := x.GetStatus() == http.StatusUnauthorized || x.GetStatus() == http.StatusForbidden
		if refused && x.GetMethod() != http.MethodGet && x.GetAction() >= typed.GetAction() && x.GetAction() <= typed.GetAction()+2 && !slices.Contains(q.noise, q.nameFailure(x)) {
			f.more, f.clues = fmt.Sprintf(": %s %s answered %d", x.GetMethod(), q.short(x.GetUrl()), x.GetStatus()), []*corev1.Clue{q.requestClue(x)}
		}
	}
	if said := first(slices.Concat(q.GetScene().GetComplaints(), q.GetScene().GetLines()), wrongSecret); said != "" && (len(f.clues) > 0 || !validationWords.MatchString(said) || signInWords.MatchString(q.lastInput.GetName()+q.GetUrl()) || mentions(said, "password")) {
		f.more = ": " + quote(said)
	}
	if f.more == "" {
		return nil
	}
	if q.proven {
		f.class, f.title = application, "The site refused the credentials that it took in the last pass"
		f.advice = "see whether signing in is broken, or the account has been changed or removed"
	}
	return f
}

// signInWall is for a flow that is asked to sign in where it expects to be let through.
func (q *inquiry) signInWall() *finding {
	asks := q.control((*rcav1.Control).GetPassword) != nil
	bounced := q.page != nil && footprint.Page(q.firstPage().GetUrl()) != footprint.Page(q.GetUrl()) && !signInWords.MatchString(footprint.Page(q.firstPage().GetUrl()))
	demand := first(slices.Concat(q.GetScene().GetComplaints(), q.GetScene().GetLines()[:min(8, len(q.GetScene().GetLines()))]), signInDemand)
	inputs := q.GetFacts().GetInputs()
	usedPage := len(inputs) > 0 && !inputs[len(inputs)-1].GetStirs() || q.typedPassword().GetAction() > q.page.GetAction()
	walled := asks && bounced && (signInWords.MatchString(footprint.Page(q.GetUrl())+q.GetScene().GetHeading()+q.GetScene().GetTitle()) || demand != "") ||
		demand != "" && len(q.GetScene().GetLines()) <= 12
	if !walled || usedPage || q.serverFailed() || signInWords.MatchString(q.GetFailure().GetText()) || mentions(q.sought, "password") {
		return nil
	}
	f := &finding{class: test, title: "The flow is not signed in", more: ": " + q.here() + " asks it to", advice: "sign in first, or give the flow a login"}
	if bounced {
		f.clues = append(f.clues, q.requestClue(q.firstPage()))
	}
	if q.signedIn() {
		f.class, f.title, f.advice = application, "The session did not last", "see why the server does not accept the session's cookie or token"
		f.more = ": " + q.here() + " asks to sign in again"
	}
	return f
}

// unfilledField is for a form that wants a value which no step gave.
func (q *inquiry) unfilledField() *finding {
	disabled := q.reason == corev1.Reason_REASON_DISABLED
	field := q.control(func(c *rcav1.Control) bool {
		if !c.GetEmpty() || c.GetDisabled() || c.GetName() == "" || q.wasUsed(c.GetName()) {
			return false
		}
		if disabled {
			return !q.proven && (c.GetRequired() || c.GetRole() == "checkbox" && termsWords.MatchString(c.GetName()))
		}
		named := slices.ContainsFunc(q.said(), func(text string) bool { return validationWords.MatchString(text) && mentions(text, c.GetName()) })
		return q.lastInput != nil && (c.GetInvalid() || c.GetRequired() && c.GetFocused() && q.lastInput.GetAction() > q.page.GetAction() || named)
	})
	if field == nil || q.serverFailed() {
		return nil
	}
	f := &finding{class: test, title: fmt.Sprintf("No step fills in the %s %s", field.GetRole(), quote(field.GetName())), more: ", which the form needs", advice: "add a step for it"}
	if disabled {
		f.more = ", which is probably why the " + q.element() + " is disabled"
	}
	return f
}

// validation is the page's objection to what it was given; empty if it has none.
func (q *inquiry) validation() string { return first(q.said(), validationWords) }

func (q *inquiry) refusedInput() *finding {
	if q.lastInput == nil {
		return nil
	}
	if said := first(q.said(), leftoverWords); said != "" {
		return &finding{
			class: test, title: "The flow's data is there already: the page says " + quote(said),
			advice: "use data that is new in each run, such as {timestamp}, or reset it first",
		}
	}
	f := &finding{class: test, advice: "check the values that the flow gives"}
	if said := q.validation(); said != "" {
		f.title = "The form refused what it was given: " + quote(said)
	} else if field := q.control((*rcav1.Control).GetInvalid); field != nil {
		f.title = fmt.Sprintf("The form refused the value in the %s %s", field.GetRole(), quote(field.GetName()))
	} else {
		return nil
	}
	if q.proven {
		f.class, f.more, f.advice = application, ", though it took the same in the last pass", "see whether its rules were meant to change"
	}
	return f
}

func (q *inquiry) unopened() *finding {
	if q.reason != corev1.Reason_REASON_HIDDEN || q.proven || q.control(func(c *rcav1.Control) bool { return c.GetClosed() && !q.wasUsed(c.GetName()) }) == nil {
		return nil
	}
	return &finding{
		class: test, title: quote(cmp.Or(q.sought, q.element())) + " is probably in a menu, section or tab that no step opens", advice: "add a step that opens it",
	}
}

func (q *inquiry) deadControl() *finding {
	input := q.lastInput
	// Clicking a field only focuses it, and a later action may have had the effect.
	if !input.GetIdle() || input.GetAction() != q.GetFacts().GetAction() && input.GetStep()+1 < q.step || slices.Contains([]string{"textbox", "searchbox"}, input.GetRole()) ||
		q.unjudgeable() && !q.proven {
		return nil
	}
	return &finding{
		class: application, title: "The " + nameOf(input) + " does nothing", more: fmt.Sprintf(": step %d changed nothing and sent no request", input.GetStep()),
		advice: "see whether its handler is attached",
	}
}
