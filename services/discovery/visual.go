package discovery

import (
	"context"
	"errors"
	"image"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	discoveryv1 "github.com/qamesh/qamesh/libs/gen/qamesh/discovery/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/sight"
)

// Controls that are only drawn: on a canvas, an image map, or a picture that can be clicked.

func canAim(gesture *corev1.Gesture) bool {
	return gesture.GetClick() != nil || gesture.GetHover() != nil
}

// mayBeDrawn is true if the markup has nothing that fits, and a picture might. A control
// that earlier runs found in the markup has gone, whatever a picture says.
func (l look) mayBeDrawn(found answer) bool {
	reason, seen := found.GetOutcome().GetReason(), l.GetMemory().GetSeen()
	missed := reason == corev1.Reason_REASON_ABSENT || reason == corev1.Reason_REASON_UNRECOGNISED || found.GetAbsent()
	return missed && canAim(l.GetGesture()) && (seen == nil || seen.GetSpot() != nil) && len(l.page.Surfaces(!l.GetOptional())) > 0
}

// bySight returns nil if the target is not drawn either.
func (s server) bySight(ctx context.Context, l look, reader *sight.Reader) (answer, error) {
	shot, err := s.hosts.Photograph(ctx, l.GetSession())
	if errors.Is(err, hosts.ErrNoPicture) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if seen := l.GetMemory().GetSeen(); seen.GetSpot() != nil {
		return atSpot(shot, seen), nil
	}
	page, err := reader.Read(ctx, shot, shot.Page.Surfaces(!l.GetOptional()))
	if err != nil {
		return nil, err
	}
	// Letters may be misread, so a loose fit is not enough. A colour is.
	result := page.Find(l.GetTarget(), l.purpose)
	drawn := slices.DeleteFunc(result.Matches, func(r match.Region) bool {
		return r.GetDrawnAt() == nil || l.GetTarget().GetName() != "" && !page.IsCalled(r, l.GetTarget()) && (r.GetName() != "" || l.GetTarget().GetColour() == "")
	})
	switch len(drawn) {
	case 0:
		return nil, nil
	case 1:
		return &discoveryv1.LocateResponse{Outcome: outcome.Pass(""), Element: drawn[0].Ref(), Locator: "drawn " + page.Locator(drawn[0])}, nil
	}
	return &discoveryv1.LocateResponse{Outcome: page.Ambiguity(l.GetTarget(), drawn)}, nil
}

// atSpot answers with the place that a model chose, if it still looks as it did then.
func atSpot(shot *sight.Shot, seen *corev1.Sighting) answer {
	surface, ok := memory.FindChosen(seen, shot.Page)
	if !ok || !sight.SameColours(seen.GetSpotColours(), shot.Colours(shot.Area(surface.GetBox()).Min.Add(image.Pt(int(seen.GetSpot().GetX()), int(seen.GetSpot().GetY()))))) {
		return nil
	}
	ref := surface.Ref()
	ref.At = seen.GetSpot()
	return &discoveryv1.LocateResponse{Outcome: outcome.Pass(""), Element: ref, Locator: "a spot in " + shot.Page.Locator(surface), Remembered: true}
}
