package browserhost

import (
	"errors"
	"fmt"
	"net/http"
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
}

func (e *element) selector() string { return "qamesh=" + e.ref }

func (e *element) locator() playwright.Locator { return e.frame.Locator(e.selector()) }

// A refusal is a gesture's verdict when it could not have its effect.
type refusal struct{ *corev1.Outcome }

func (r refusal) Error() string { return r.GetDetail() }

func (s *session) act(req *browserhostv1.ActRequest) (*browserhostv1.ActResponse, error) {
	page, err := s.page()
	if err != nil {
		return nil, err
	}
	target, known := s.frames.element(req.GetElement())
	destination, alsoKnown := s.frames.element(req.GetDestination())
	if !known || !alsoKnown {
		return &browserhostv1.ActResponse{Lapsed: true}, nil
	}
	document := s.frames.last(page.MainFrame()).Facts.Document
	s.network.beginAction()
	err = do(s.alive, func() error { return s.perform(page, req.GetGesture(), target, destination) })

	verdict := outcome.Pass("")
	var refused refusal
	switch {
	case err == nil:
	case errors.As(err, &refused):
		verdict = refused.Outcome
	case strings.Contains(err.Error(), lapsedMark):
		return &browserhostv1.ActResponse{Lapsed: true}, nil
	case errors.Is(err, playwright.ErrTargetClosed):
		// A pop-up's own button may close it. If the browser has gone, settling says so.
		if target != nil && !inputSent(err) {
			verdict = outcome.Error("The tab or the browser closed before the action was done.")
		}
	case errors.Is(err, playwright.ErrTimeout):
		// A click also waits for the page that it opens, which is judged below.
		if !inputSent(err) || s.network.lastDocument().url == "" {
			verdict = s.obstacle(target)
		}
	case errors.Is(err, playwright.ErrPlaywright):
		verdict = outcome.Error("The browser refused: %s", s.explain(err))
	default:
		return nil, err
	}
	if outcome.Passed(verdict) {
		if err := s.settle(document); err != nil {
			return nil, err
		}
		verdict = s.judgeDocument()
	}
	verdict.Detail, verdict.Warnings = s.vault.hide(verdict.GetDetail()), s.takeWarnings()
	return &browserhostv1.ActResponse{Outcome: verdict, MustRedact: s.vault.hasLearned()}, nil
}

// inputSent reads Playwright's call log, its only account of how far a failed
// action got. If the wording changes, the answer is no, which is the safe one.
func inputSent(err error) bool {
	log := err.Error()
	last := max(strings.LastIndex(log, "performing click action"), strings.LastIndex(log, "elementHandle.press("))
	return last >= 0 && !strings.Contains(log[last:], "retrying")
}

// judgeDocument reports on the page that an action opened, if it opened one.
func (s *session) judgeDocument() *corev1.Outcome {
	opened := s.network.lastDocument()
	if opened.failure != "" {
		return outcome.Fail("That led to %s, which could not be opened (%s).", opened.url, opened.failure)
	}
	if opened.status >= http.StatusInternalServerError {
		s.warn("%s answered %d %s.", opened.url, opened.status, http.StatusText(opened.status))
	}
	return outcome.Pass("")
}

// obstacle says why Playwright gave up waiting for an element to be ready.
func (s *session) obstacle(target *element) *corev1.Outcome {
	if target == nil {
		return outcome.Error("The browser did not finish the action in %s.", s.timeout)
	}
	answer, err := call(s.alive, target.frame, 0, "obstacle", target.ref)
	if err != nil {
		return outcome.Error("The element could not be used in %s: %s", s.timeout, s.explain(err))
	}
	facts, _ := answer.(map[string]any)
	switch code := fmt.Sprint(facts["code"]); code {
	case "covered":
		cover := fmt.Sprint(facts["role"])
		if name := s.vault.hide(fmt.Sprint(facts["name"])); name != "" {
			cover += " " + outcome.Quote(name)
		}
		return outcome.Advise(outcome.Fail("The element was found, but %s covered it for %s.", cover, s.timeout), "close that in an earlier step")
	case "disabled", "read-only", "hidden", "out of view":
		return outcome.Fail("The element was found, but it stayed %s for %s.", code, s.timeout)
	default:
		return outcome.Advise(outcome.Error("The element was found, but was not ready to use within %s: it kept moving, or the browser was too busy.", s.timeout),
			"raise --timeout")
	}
}
