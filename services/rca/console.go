package rca

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/qamesh/qamesh/libs/footprint"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

func wordError(logged *browserhostv1.ConsoleError) string {
	if logged.GetException() {
		return "The page threw " + quote(logged.GetText())
	}
	return "The page logged " + quote(logged.GetText())
}

func (q *inquiry) consoleClue(logged *browserhostv1.ConsoleError) *corev1.Clue {
	text := wordError(logged)
	if logged.GetSource() != "" {
		text += " at " + q.short(logged.GetSource())
	}
	if text += fmt.Sprintf(", in step %d", logged.GetStep()); q.lastPass != nil && !q.isUsual(logged) {
		text += "; the last pass did not"
	}
	return &corev1.Clue{Kind: corev1.ClueKind_CLUE_KIND_CONSOLE, Text: text, Step: logged.GetStep(), Source: logged.GetSource()}
}

func (q *inquiry) blameError(logged *browserhostv1.ConsoleError, more string) *finding {
	f := &finding{
		class: application, title: wordError(logged), more: more, key: footprint.Console(logged),
		advice: "mend the script at that place", clues: []*corev1.Clue{q.consoleClue(logged)},
	}
	if unparsed.MatchString(logged.GetText()) {
		for _, x := range q.exchanges {
			if x.GetAction() == logged.GetAction() && x.GetResource() == browserhostv1.Resource_RESOURCE_DATA && x.GetStatus()/100 == 2 && q.isOwn(x.GetUrl(), x.GetResource()) {
				f.clues, f.advice = append(f.clues, q.requestClue(x)), "look in the HAR for an answer that is not JSON"
			}
		}
	}
	return f
}

// unparsed finds the errors that Chromium gives for bad JSON. They do not say whose it was.
var unparsed = regexp.MustCompile(`is not valid JSON|end of JSON input|JSON at position`)

func (q *inquiry) guiltyException() *finding {
	// A strict run fails on any exception, however far it is from the step.
	if q.reason == corev1.Reason_REASON_STRICT {
		for _, logged := range slices.Backward(q.GetFacts().GetConsoleErrors()) {
			if logged.GetException() {
				return q.blameError(logged, "")
			}
		}
	}
	if len(q.exceptions) == 0 || q.exceptions[0].points < guilty {
		return nil
	}
	logged := q.exceptions[0].it
	// A script often throws because its request has failed.
	if len(q.requests) > 0 && q.requests[0].points >= doubtful && q.requests[0].it.GetAction() == logged.GetAction() {
		f := q.verdictOn(q.requests[0].it)
		f.more = ", and a script then failed"
		return f
	}
	return q.blameError(logged, fmt.Sprintf(" in step %d", logged.GetStep()))
}

func (q *inquiry) suspectException() *finding {
	if len(q.exceptions) == 0 || q.exceptions[0].points < doubtful || q.lastPass == nil && (q.unjudgeable() || q.otherValue() != "") {
		return nil
	}
	return q.blameError(q.exceptions[0].it, fmt.Sprintf(", which may be why step %d failed", q.step))
}
