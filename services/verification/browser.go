package verification

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/outcome"
)

// A sighting is what the browser's record shows about a check, with any "not" left aside.
type sighting struct {
	holds bool
	seen  string
	// firm is set if nothing that the page has yet to do could change holds.
	firm bool
	// verdict, if set, is the answer with or without a "not".
	verdict *corev1.Outcome
}

func (s server) verifyBrowser(ctx context.Context, req *verificationv1.VerifyRequest) (*verificationv1.VerifyResponse, error) {
	check := req.GetCheck().GetBrowser()
	timeout := hosts.Left(ctx, cmp.Or(req.GetCheck().GetTimeout().AsDuration(), req.GetTimeout().AsDuration()))
	var topic browserhostv1.Topic
	var sight func(*corev1.BrowserCheck, *browserhostv1.Facts, bool) sighting
	switch check.GetKind().(type) {
	case *corev1.BrowserCheck_Download:
		topic, sight = browserhostv1.Topic_TOPIC_DOWNLOADS, sightDownload
	case *corev1.BrowserCheck_NewTab, *corev1.BrowserCheck_TabCount:
		topic, sight = browserhostv1.Topic_TOPIC_TABS, sightTabs
	case *corev1.BrowserCheck_Traffic:
		topic, sight = browserhostv1.Topic_TOPIC_TRAFFIC, sightTraffic
	case *corev1.BrowserCheck_Console:
		topic, sight = browserhostv1.Topic_TOPIC_CONSOLE, sightConsole
	case *corev1.BrowserCheck_Layout:
		return s.verifyLayout(ctx, req, timeout)
	default:
		return &verificationv1.VerifyResponse{Outcome: outcome.Error("This version of qamesh does not know that kind of check.")}, nil
	}
	verdict, err := s.judgeFacts(ctx, req, &browserhostv1.InspectRequest{Session: req.GetSession(), Topic: topic}, timeout, func(facts *browserhostv1.Facts) sighting {
		return sight(check, facts, req.GetCheck().GetNegated())
	})
	return &verificationv1.VerifyResponse{Outcome: verdict}, err
}

// judgeFacts waits for a check to hold, or for it to be firmly false.
func (s server) judgeFacts(ctx context.Context, req *verificationv1.VerifyRequest, about *browserhostv1.InspectRequest, timeout time.Duration,
	sight func(*browserhostv1.Facts) sighting,
) (verdict *corev1.Outcome, err error) {
	err = s.hosts.Follow(ctx, about, timeout, func(facts *browserhostv1.Facts) bool {
		found, settled := sight(facts), facts.GetUnsettled() == ""
		switch {
		case found.verdict != nil:
			verdict = found.verdict
		case found.holds == req.GetCheck().GetNegated():
			verdict = outcome.Fail("%s", found.seen)
		case !found.firm && !settled:
			verdict = outcome.Advise(unsettled("%s But the page never settled: %s.", found.seen, facts.GetUnsettled()), "raise --timeout")
		default:
			verdict = outcome.Pass("%s", found.seen)
		}
		if verdict.GetStatus() != corev1.Status_STATUS_ERROR {
			verdict.Confidence = 1
		}
		return outcome.Passed(verdict) || found.firm || req.GetCondition() && settled
	})
	return verdict, err
}

// listFew words the last few of a list.
func listFew[T any](all []T, word func(T) string) string {
	const most = 5
	var words []string
	for _, one := range all[max(0, len(all)-most):] {
		words = append(words, word(one))
	}
	if len(all) > most {
		words = append(words, fmt.Sprintf("and %d more", len(all)-most))
	}
	return strings.Join(words, "; ")
}

func keepIf[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !wanted(one) })
}

func sightTabs(check *corev1.BrowserCheck, facts *browserhostv1.Facts, _ bool) sighting {
	if check.GetNewTab() == nil {
		open := keepIf(facts.GetTabs(), func(tab *browserhostv1.Tab) bool { return !tab.GetClosed() })
		return sighting{holds: len(open) == int(check.GetTabCount()), seen: fmt.Sprintf("Counting the browser's tabs gives %d: %s", len(open), listFew(open, (*browserhostv1.Tab).GetUrl))}
	}
	opened := keepIf(facts.GetTabs(), func(tab *browserhostv1.Tab) bool { return tab.GetAction() >= max(1, check.GetSinceAction()) })
	if len(opened) == 0 {
		return sighting{seen: "No new tab has opened."}
	}
	want := check.GetNewTab().GetUrl()
	holds := slices.ContainsFunc(opened, func(tab *browserhostv1.Tab) bool { return want == "" || sameAddress(tab.GetUrl(), want) })
	return sighting{holds: holds, firm: holds, seen: "A tab opened at " + listFew(opened, (*browserhostv1.Tab).GetUrl)}
}

func sightConsole(check *corev1.BrowserCheck, facts *browserhostv1.Facts, _ bool) sighting {
	want := check.GetConsole()
	found := keepIf(facts.GetConsoleErrors(), func(logged *browserhostv1.ConsoleError) bool {
		return (logged.GetException() || !want.GetExceptionsOnly()) && strings.Contains(strings.ToLower(logged.GetText()), strings.ToLower(want.GetContains()))
	})
	quote := func(logged *browserhostv1.ConsoleError) string {
		line, _, _ := strings.Cut(logged.GetText(), "\n")
		return outcome.Quote(line)
	}
	switch {
	case len(found) > 0:
		return sighting{holds: true, firm: true, seen: "The console has: " + listFew(found, quote)}
	case facts.GetCompleteFrom() > 0:
		return sighting{firm: true, verdict: outcome.Error("The console has too many errors to read them all.")}
	case len(facts.GetConsoleErrors()) > 0:
		return sighting{seen: "The console has no such error, only: " + listFew(facts.GetConsoleErrors(), quote)}
	}
	return sighting{seen: "The console has no errors."}
}
