package verification

import (
	"context"
	"fmt"
	"time"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

// verifyLayout finds the element, then measures it; and again if the page replaces it.
func (s server) verifyLayout(ctx context.Context, req *verificationv1.VerifyRequest, timeout time.Duration) (*verificationv1.VerifyResponse, error) {
	want := req.GetCheck().GetBrowser().GetLayout()
	for giveUp := time.Now().Add(timeout); ; {
		about := &browserhostv1.InspectRequest{Session: req.GetSession(), Topic: browserhostv1.Topic_TOPIC_LAYOUT}
		answer := &verificationv1.VerifyResponse{}
		if target := want.GetTarget(); target != nil {
			err := s.hosts.Watch(ctx, req.GetSession(), time.Until(giveUp), func(page *match.Page) bool {
				switch result := page.Find(target, match.ToSee); len(result.Matches) {
				case 0:
					answer.Outcome = page.Miss(result, match.ToSee)
					return req.GetCondition() && page.GetUnsettled() == ""
				case 1:
					answer.Outcome, answer.Locator, about.Element = nil, page.Locator(result.Matches[0]), result.Matches[0].Ref()
					return result.Exact || page.GetUnsettled() == ""
				default:
					answer.Outcome = page.Ambiguity(target, result.Matches)
					return page.GetUnsettled() == ""
				}
			})
			if answer.GetOutcome() != nil || err != nil {
				return answer, err
			}
		}
		var lapsed bool
		var err error
		answer.Outcome, err = s.judgeFacts(ctx, req, about, time.Until(giveUp), func(facts *browserhostv1.Facts) sighting {
			if lapsed = facts.GetLayout() == nil; lapsed {
				return sighting{firm: true, verdict: outcome.Error("The page kept replacing %s before it could be measured.", want.GetTarget().GetWords())}
			}
			return sightLayout(want, facts.GetLayout(), answer.GetLocator())
		})
		if !lapsed || err != nil || time.Now().After(giveUp) {
			return answer, err
		}
	}
}

func sightLayout(want *corev1.LayoutCheck, layout *browserhostv1.Layout, locator string) sighting {
	width := layout.GetViewportWidth()
	if width < want.GetMinWidth() || want.GetMaxWidth() > 0 && width > want.GetMaxWidth() {
		return sighting{firm: true, verdict: outcome.Advise(outcome.Error("The viewport is %d px wide, which is not the size that the step speaks of.", width),
			"set the flow's viewport, or first: Resize the window to 375x667")}
	}
	subject := "The page"
	if locator != "" {
		subject = "The " + locator
	}
	// A form is not usable on a page that scrolls sideways, wherever the cause is.
	scrolls := layout.GetPageWidth() > width+1 && (locator == "" || want.GetFields())
	switch {
	case want.GetFields() && len(layout.GetFlaws()) > 0:
		return sighting{seen: fmt.Sprintf("At %d px wide, %s.", width, listFew(layout.GetFlaws(), func(flaw *browserhostv1.Flaw) string {
			return fmt.Sprintf("the %s is %s", flaw.GetElement(), flaw.GetCode())
		}))}
	case layout.GetOverhang() != "":
		return sighting{seen: fmt.Sprintf("%s does not fit the %d px viewport: the %s reaches past its edge.", subject, width, layout.GetOverhang())}
	case scrolls:
		return sighting{seen: fmt.Sprintf("The page is %d px wide in a %d px viewport, so it scrolls sideways.", layout.GetPageWidth(), width)}
	case want.GetFields() && layout.GetFields() == 0:
		return sighting{verdict: outcome.Advise(outcome.Error("%s has no fields, so it may not be what is meant.", subject), "name the form")}
	case want.GetFields():
		return sighting{holds: true, seen: fmt.Sprintf("%s fits the %d px viewport, and all its fields (%d) are shown whole.", subject, width, layout.GetFields())}
	}
	return sighting{holds: true, seen: fmt.Sprintf("%s fits the %d px viewport.", subject, width)}
}
