package discovery

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"

	"github.com/qamesh/qamesh/libs/digest"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	discoveryv1 "github.com/qamesh/qamesh/libs/gen/qamesh/discovery/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/shortlist"
	"github.com/qamesh/qamesh/libs/sight"
)

const mostListed = 40

type spot struct {
	Reason     string           `json:"reason"`
	Found      bool             `json:"found"`
	X          int              `json:"x"`
	Y          int              `json:"y"`
	Confidence model.Confidence `json:"confidence" jsonschema:"enum=low,enum=medium,enum=high"`
}

var spotQuestion = &model.Question[spot]{Name: "spot", Instructions: `A step of a browser test describes one thing to click. Find it in the picture.

"reason": one short sentence.
"found": false if the picture does not have it. Never take something else for it.
"x" and "y": its middle, each from 0 to 1000, measured from the left and from the top of the picture.
"confidence": in "found".`}

// A chooser is one request to a model for an element.
type chooser struct {
	*discoveryv1.ChooseRequest
	hosts   hosts.Dial
	account *model.Account
	// subject is the target, or its dropdown.
	subject *corev1.Target
	purpose match.Purpose
}

type chosen = *discoveryv1.ChooseResponse

func (s server) Choose(ctx context.Context, req *discoveryv1.ChooseRequest) (*discoveryv1.ChooseResponse, error) {
	page, err := s.hosts.WatchRedacted(ctx, req.GetSession(), 0, hosts.Settled)
	if err != nil {
		return nil, fmt.Errorf("read the page: %w", err)
	}
	c := chooser{ChooseRequest: req, hosts: s.hosts, account: s.hosts.Account(s.models, req.GetGrant(), req.GetSession())}
	picks := req.GetGesture().GetChoose() != nil && req.GetTarget().GetWithin() != nil
	c.subject, c.purpose = memory.Subject(req.GetTarget(), req.GetGesture(), picks)
	// With the dropdown found, it is the option that the rules do not know, and that is not on the page to be listed.
	if picks && len(page.Find(c.subject, c.purpose).Matches) > 0 {
		return &discoveryv1.ChooseResponse{}, nil
	}
	response, err := c.fromList(ctx, page)
	if err == nil && response.GetChosen() == nil && canAim(req.GetGesture()) && len(page.Surfaces(true)) > 0 {
		response, err = c.fromPictures(ctx, page, response)
	}
	if err != nil {
		response = &discoveryv1.ChooseResponse{Outcome: model.Trouble(err)}
	}
	response.Use = c.account.Use
	return response, nil
}

// wanted has the reason that the author gave, which is often all that describes the element.
func (c chooser) wanted() string {
	if words, reason := c.subject.GetWords(), c.subject.GetReason(); !strings.Contains(words, reason) {
		return words + " to " + reason
	}
	return c.subject.GetWords()
}

func (c chooser) unsure(format string, args ...any) chosen {
	verdict := outcome.Error("Could not tell what on the page is %s. %s", outcome.Quote(c.wanted()), fmt.Sprintf(format, args...))
	return &discoveryv1.ChooseResponse{Outcome: outcome.Advise(outcome.Because(verdict, corev1.Reason_REASON_UNRECOGNISED, c.wanted()), "use the words that the page shows, in quotes")}
}

func (c chooser) fromList(ctx context.Context, page *match.Page) (chosen, error) {
	listed, whole := page.Shortlist(c.subject, c.purpose, c.wanted(), mostListed)
	answer := shortlist.Answer{Index: -1, Sure: true, Reason: "The page has no control of that kind."}
	if len(listed) > 0 {
		var err error
		if answer, err = shortlist.Ask(ctx, c.account, digest.Controls(page, listed), c.wanted(), "The step is: "+c.GetStep()); err != nil {
			return nil, err
		}
	}
	switch {
	case !answer.Sure:
		return c.unsure("The model is not sure: %s", outcome.Quote(answer.Reason)), nil
	case answer.Index >= 0:
		return &discoveryv1.ChooseResponse{Outcome: outcome.Pass(""), Chosen: memory.Choose(page, listed[answer.Index], c.purpose)}, nil
	case !whole || page.GetIncomplete() != "":
		return c.unsure("It is none of the %d likeliest controls, but the page has more.", len(listed)), nil
	}
	absent := outcome.Fail("Could not find %s on the page. The model says: %s", c.wanted(), outcome.Quote(answer.Reason))
	return &discoveryv1.ChooseResponse{Outcome: outcome.Because(absent, corev1.Reason_REASON_ABSENT, c.wanted())}, nil
}

// fromPictures asks where the target is drawn. If it is nowhere, the list's answer stands.
func (c chooser) fromPictures(ctx context.Context, page *match.Page, listed chosen) (chosen, error) {
	const mostShown, scale = 3, 1000
	if !c.account.Sees() {
		if len(page.Surfaces(false)) > 0 {
			return c.unsure("It may be drawn on a canvas, which takes a --vision-model."), nil
		}
		return listed, nil
	}
	shot, err := c.hosts.Photograph(ctx, c.GetSession())
	if err != nil {
		return nil, err
	}
	for _, surface := range sight.Foremost(shot.Page.Surfaces(true), mostShown) {
		area := shot.Area(surface.GetBox())
		picture, err := digest.Part(shot, area)
		if err != nil {
			return nil, err
		}
		answer, err := model.Ask(ctx, c.account, spotQuestion, model.Input[spot]{
			Data: map[string]string{"step": c.GetStep(), "wanted": c.wanted()}, Pictures: [][]byte{picture},
			Check: func(a spot) error {
				if a.Found && !image.Pt(a.X, a.Y).In(image.Rect(1, 1, scale, scale)) {
					return errors.New("x and y must be inside the picture, between 0 and 1000")
				}
				return nil
			},
		})
		if err != nil {
			return nil, err
		} else if !answer.Confidence.Sure() {
			listed = c.unsure("The model is not sure: %s", outcome.Quote(answer.Reason))
		} else if answer.Found {
			at, seen := image.Pt(answer.X*area.Dx()/scale, answer.Y*area.Dy()/scale), memory.Choose(shot.Page, surface, c.purpose)
			seen.Spot, seen.SpotColours = &corev1.Point{X: float32(at.X), Y: float32(at.Y)}, shot.Colours(area.Min.Add(at))
			return &discoveryv1.ChooseResponse{Outcome: outcome.Pass(""), Chosen: seen}, nil
		} else if listed.GetOutcome().GetStatus() == corev1.Status_STATUS_FAIL {
			listed.Outcome.Detail += "\nNor does the vision model see it in a picture: " + outcome.Quote(answer.Reason)
		}
	}
	return listed, nil
}
