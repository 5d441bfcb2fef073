package rca

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/footprint"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

const (
	application = corev1.CauseClass_CAUSE_CLASS_APPLICATION
	test        = corev1.CauseClass_CAUSE_CLASS_TEST
	environment = corev1.CauseClass_CAUSE_CLASS_ENVIRONMENT
	flaky       = corev1.CauseClass_CAUSE_CLASS_FLAKY
)

// mostClues bounds a cause's evidence.
const mostClues = 8

// A finding is one rule's explanation.
type finding struct {
	class corev1.CauseClass
	// title is true of any flow with this cause, and has no full stop.
	title string
	// more ends the summary with what is particular to this flow.
	more   string
	advice string
	// key tells causes apart; if it is empty, the title does.
	key   string
	clues []*corev1.Clue
	// steady is set if a failure that comes and goes would still be this class, not flaky.
	steady bool
}

// rules are tried in order, and the first finding wins. What proves the cause
// comes first, then what a tester would suspect, and guesses last.
var rules = []func(*inquiry) *finding{
	(*inquiry).ownFault,
	(*inquiry).failedProgram,
	(*inquiry).badStep,
	(*inquiry).failedAudit,
	(*inquiry).unreachable,
	(*inquiry).maintenance,
	(*inquiry).badPage,
	(*inquiry).suggestedHeal,
	(*inquiry).misspelling,
	(*inquiry).consentBanner,
	(*inquiry).credentials,
	(*inquiry).signInWall,
	(*inquiry).unfilledField,
	(*inquiry).guiltyRequest,
	(*inquiry).guiltyException,
	(*inquiry).missingMail,
	(*inquiry).obstacle,
	(*inquiry).editedFlow,
	(*inquiry).refusedInput,
	(*inquiry).otherWording,
	(*inquiry).suspectRequest,
	(*inquiry).deadControl,
	(*inquiry).suspectException,
	(*inquiry).unopened,
	(*inquiry).unjudged,
}

// explain is the whole decision.
func explain(req *rcav1.ExplainRequest) *corev1.RootCause {
	switch {
	case req.GetFailure() == nil:
		return passedOnRetry(req.GetEarlier())
	case req.GetFailure().GetOutcome().GetReason() == corev1.Reason_REASON_LOGIN_FAILED, req.GetFailure().GetOutcome().GetReason() == corev1.Reason_REASON_SETUP_FAILED:
		return failedLogin(req)
	}
	q := newInquiry(req)
	var f *finding
	for _, rule := range rules {
		if f = rule(q); f != nil {
			break
		}
	}
	if f == nil {
		f = q.plainFailure()
	}
	cause := &corev1.RootCause{
		Class: f.class, Title: f.title, Summary: f.title + f.more + ".", Advice: f.advice,
		Group: groupOf(f.class, cmp.Or(f.key, f.title)), Evidence: f.clues,
	}
	if !f.steady {
		cause.Evidence = slices.Concat(f.clues, q.complaints(), q.bystanders(), q.changes())
		q.weighHistory(cause)
	} else {
		cause.Evidence = slices.Concat(f.clues, q.edits())
	}
	cause.Evidence = distinct(cause.GetEvidence())
	return cause
}

func groupOf(class corev1.CauseClass, key string) string {
	return fmt.Sprintf("%.5x", sha256.Sum256([]byte(class.String()+footprint.Portless(key))))
}

func distinct(clues []*corev1.Clue) (kept []*corev1.Clue) {
	for _, clue := range clues {
		if len(kept) < mostClues && !slices.ContainsFunc(kept, func(other *corev1.Clue) bool { return other.GetText() == clue.GetText() }) {
			kept = append(kept, clue)
		}
	}
	return kept
}

func clue(kind corev1.ClueKind, step uint32, format string, args ...any) *corev1.Clue {
	return &corev1.Clue{Kind: kind, Step: step, Text: fmt.Sprintf(format, args...)}
}

// failedLogin passes on the login flow's cause, so that all who wait for it form one group.
func failedLogin(req *rcav1.ExplainRequest) *corev1.RootCause {
	failed := "The login flow " + quote(req.GetFailure().GetOutcome().GetSubject()) + " did not pass"
	advice, login := "mend the login flow first", req.GetLogin()
	if req.GetFailure().GetOutcome().GetReason() == corev1.Reason_REASON_SETUP_FAILED {
		failed, advice = "The file's before steps did not pass", "mend them first"
	}
	if login == nil {
		return &corev1.RootCause{Class: test, Title: failed, Summary: failed + ".", Advice: advice, Group: groupOf(test, failed)}
	}
	return &corev1.RootCause{
		Class: login.GetClass(), Title: login.GetTitle(), Summary: failed + ": " + inSentence(login.GetTitle()) + ".",
		Evidence: login.GetEvidence(), Advice: login.GetAdvice(), Group: login.GetGroup(),
	}
}

var quote = outcome.Quote

// inSentence lowers a title's first letter, unless its first word is all capitals, as GET is.
func inSentence(title string) string {
	if len(title) > 1 && (title[1] == ' ' || 'a' <= title[1] && title[1] <= 'z') {
		return strings.ToLower(title[:1]) + title[1:]
	}
	return title
}
