package browserhost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mxschmitt/playwright-go"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// An element is what a reference pointed at in the last scan.
type element struct {
	*corev1.Node
	frame playwright.Frame
	ref   string
	// entry says how it takes input; empty for the usual way.
	entry string
}

func (e *element) selector() string {
	if e.frame.ParentFrame() == nil {
		return "qamesh=" + e.ref
	}
	return "qamesh-frame=" + e.ref
}

func (e *element) locator() playwright.Locator { return e.frame.Locator(e.selector()) }

// A refusal is a gesture's verdict when it could not have its effect.
type refusal struct{ *corev1.Outcome }

func (r refusal) Error() string { return r.GetDetail() }

// afterwards is how a gesture that has been done asks for its result to be
// checked once the page has settled.
type afterwards func() error

func (afterwards) Error() string { return "the result has not been checked" }

// errLapsed says that an element's reference had lapsed, and nothing was done.
var errLapsed = errors.New(lapsedMark)

func lapsed(err error) bool { return err != nil && strings.Contains(err.Error(), lapsedMark) }

// An effort is an action that has begun. A dialog may suspend it, since
// Playwright's call does not return while one is open.
type effort struct {
	target *element
	// document is the one that the page had before.
	document string
	// done is closed once err is set.
	done      chan struct{}
	err       error
	suspended bool
	// confirms is set if it only checks the result of another.
	confirms bool
	// enters is set if it only puts a value in a field, which is then read back.
	enters bool
}

func (s *session) act(req *browserhostv1.ActRequest) (*browserhostv1.ActResponse, error) {
	verdict, err := s.carryOut(req)
	if errors.Is(err, errLapsed) {
		return &browserhostv1.ActResponse{Lapsed: true, Standing: s.standing()}, nil
	} else if err != nil {
		return nil, err
	}
	verdict = &corev1.Outcome{
		Status: verdict.GetStatus(), Detail: s.vault.hide(verdict.GetDetail()), Advice: verdict.GetAdvice(), Warnings: s.takeWarnings(),
		Reason: verdict.GetReason(), Subject: s.vault.hide(verdict.GetSubject()),
	}
	return &browserhostv1.ActResponse{Outcome: verdict, MustRedact: s.vault.hasLearned(), Standing: s.standing()}, nil
}

func (s *session) carryOut(req *browserhostv1.ActRequest) (*corev1.Outcome, error) {
	if s.program.GetDesktop() {
		return s.actOnDesktop(req)
	}
	answer := req.GetBrowser().GetAnswer()
	if open := s.dialogs.shown(); open != nil && answer == nil {
		if req.GetElement().GetDocument() != open.document {
			return nil, errLapsed
		}
		if answer = answerOf(req.GetGesture(), req.GetElement().GetId()); answer == nil {
			return outcome.Error("The %s is the browser's own, and can only be accepted or dismissed.", s.describeDialog(open)), nil
		}
	}
	if answer != nil {
		s.action.Store(req.GetActionId().GetSequence())
		return s.answer(answer)
	}
	page, err := s.readyPage()
	if err != nil {
		return nil, err
	}
	target, known := s.frames.element(req.GetElement())
	destination, alsoKnown := s.frames.element(req.GetDestination())
	if !known || !alsoKnown {
		return nil, errLapsed
	}
	s.beginAction(req.GetActionId())
	doing := s.begin(target, func() error {
		if req.GetBrowser() != nil {
			return s.operate(page, req.GetBrowser())
		} else if err := s.tabs.devtoolsOf(page).zoomOut(s.alive); err != nil {
			return err
		} else if at := req.GetElement().GetAt(); at != nil || target != nil && target.GetTag() == "area" && req.GetGesture().GetClick() != nil {
			return s.pointAt(req.GetGesture(), target, at)
		}
		return s.perform(page, req.GetGesture(), target, destination)
	})
	doing.enters = entersValue(req.GetGesture(), target)
	verdict, err := s.conclude(doing)
	s.traced.Store(doing.enters && outcome.Passed(verdict) && !s.network.madeAny())
	if !outcome.Passed(verdict) && s.network.lastDocument().url == "" {
		return verdict, err
	}
	input := &browserhostv1.Input{Step: s.step.Load(), Action: s.action.Load(), Stirs: shouldStir(req.GetGesture())}
	if target != nil {
		input.Role, input.Name = cmp.Or(target.GetRole(), target.GetTag()), s.clip(target.GetName(), longestURL)
		input.Password = target.GetAttributes()["type"] == "password"
	}
	// What a click does to a canvas does not show in the markup.
	input.Idle = outcome.Passed(verdict) && input.GetStirs() && (target == nil || target.GetTag() != "canvas") && s.current() == page && s.hadNoEffect(page)
	if s.exchanges.noteInput(input); input.GetIdle() {
		s.warn("The action changed nothing: no content, value, focus or address changed, and no request, dialog or download followed.")
	}
	return verdict, err
}

// readyPage is the current tab, with no dialog in the way.
func (s *session) readyPage() (playwright.Page, error) {
	if err := s.clearDialogs(); err != nil {
		return nil, err
	}
	return s.page()
}

// beginAction ties what follows to an action, and forgets what the last one did.
func (s *session) beginAction(id *corev1.ActionId) {
	s.action.Store(id.GetSequence())
	s.stirred.Store(false)
	s.objected.Store(false)
	s.lastStir.Store(nil)
	s.network.beginAction()
	s.dialogs.change(func() { s.dialogs.dismissed = nil })
}

func (s *session) begin(target *element, work func() error) *effort {
	e := &effort{target: target, done: make(chan struct{})}
	if page := s.current(); page != nil {
		e.document = s.frames.last(page.MainFrame()).Facts.Document
	}
	go func() {
		defer close(e.done)
		e.err = do(s.alive, work)
	}()
	return e
}

// conclude waits for an action, for the page to settle, and for any check of
// the result. If a dialog opens first the action passes for now, and whatever
// closes the dialog concludes it again.
func (s *session) conclude(e *effort) (*corev1.Outcome, error) {
	ctx, done := s.dialogs.unblocked(s.alive)
	defer done()
	select {
	case <-e.done:
	case <-ctx.Done():
		return s.suspend(e)
	}
	var confirm afterwards
	if !errors.As(e.err, &confirm) {
		if verdict, err := s.judgeInput(e); !outcome.Passed(verdict) || e.confirms && !e.suspended {
			if refused := s.refusedPage(); refused != nil {
				return refused, nil
			}
			return verdict, err
		}
	}
	if err := s.settle(settling{document: e.document, entered: e.enters && !e.suspended}); err != nil {
		return nil, err
	}
	if refused := s.refusedPage(); refused != nil {
		return refused, nil
	}
	switch opened := s.network.lastDocument(); {
	case opened.failure != "":
		opened.failure = s.unreached(opened.url, opened.failure)
		return outcome.Because(outcome.Fail("That led to %s, which could not be opened (%s).", opened.url, opened.failure), corev1.Reason_REASON_UNREACHABLE, opened.failure), nil
	case confirm == nil || s.objected.Load():
		return outcome.Pass(""), nil
	case ctx.Err() != nil:
		return s.suspend(e)
	}
	check := s.begin(e.target, confirm)
	check.confirms = true
	return s.conclude(check)
}

func (s *session) suspend(e *effort) (*corev1.Outcome, error) {
	e.suspended = true
	s.dialogs.change(func() { s.dialogs.suspended = e })
	return outcome.Pass(""), context.Cause(s.alive)
}

// judgeInput says how an action's own calls ended.
func (s *session) judgeInput(e *effort) (*corev1.Outcome, error) {
	var refused refusal
	switch err := e.err; {
	case err == nil, e.confirms && s.objected.Load():
	case errors.As(err, &refused):
		return refused.Outcome, nil
	case lapsed(err):
		return nil, errLapsed
	case errors.Is(err, playwright.ErrTargetClosed):
		// A pop-up's own button may close it. If the browser has gone, settling says so.
		if e.target != nil && !inputSent(err) {
			return outcome.Because(outcome.Error("The tab or the browser closed before the action was done."), corev1.Reason_REASON_FAULT, ""), nil
		}
	case errors.Is(err, playwright.ErrTimeout):
		// A click also waits for a dialog's answer, and for the page that it opens, which is judged later.
		if !inputSent(err) || s.network.lastDocument().url == "" && !e.suspended {
			return s.obstacle(e.target), nil
		}
	case errors.Is(err, playwright.ErrPlaywright):
		return outcome.Error("The browser refused: %s", s.explain(err)), nil
	default:
		return nil, err
	}
	return outcome.Pass(""), nil
}

// inputSent reads Playwright's call log, its only account of how far a failed
// action got. If the wording changes, the answer is no, which is the safe one.
func inputSent(err error) bool {
	log := err.Error()
	last := max(strings.LastIndex(log, "performing click action"), strings.LastIndex(log, "elementHandle.press("))
	return last >= 0 && !strings.Contains(log[last:], "retrying")
}

// obstacle says why Playwright gave up waiting for an element to be ready.
func (s *session) obstacle(target *element) *corev1.Outcome {
	if target == nil {
		return outcome.Because(outcome.Error("The browser did not finish the action in %s.", s.timeout), corev1.Reason_REASON_UNSETTLED, "")
	}
	ctx, done := s.dialogs.unblocked(s.alive)
	defer done()
	answer, err := s.call(ctx, target.frame, 0, "obstacle", target.ref)
	if err != nil {
		return outcome.Because(outcome.Error("The element could not be used in %s: %s", s.timeout, s.explain(err)), corev1.Reason_REASON_UNSETTLED, "")
	}
	facts, _ := answer.(map[string]any)
	switch code := fmt.Sprint(facts["code"]); code {
	case "covered":
		cover := fmt.Sprint(facts["role"])
		if name := s.vault.hide(fmt.Sprint(facts["name"])); name != "" {
			cover += " " + outcome.Quote(name)
		}
		covered := outcome.Fail("The element was found, but %s covered it for %s.", cover, s.timeout)
		return outcome.Advise(outcome.Because(covered, corev1.Reason_REASON_COVERED, cover), "close that in an earlier step")
	case "disabled", "read-only":
		return outcome.Because(outcome.Fail("The element was found, but it stayed %s for %s.", code, s.timeout), corev1.Reason_REASON_DISABLED, "")
	case "hidden", "out of view":
		return outcome.Because(outcome.Fail("The element was found, but it stayed %s for %s.", code, s.timeout), corev1.Reason_REASON_HIDDEN, "")
	default:
		restless := outcome.Error("The element was found, but was not ready to use within %s: it kept moving, or the browser was too busy.", s.timeout)
		return outcome.Advise(outcome.Because(restless, corev1.Reason_REASON_UNSETTLED, ""), "raise --timeout")
	}
}
