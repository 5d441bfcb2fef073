// Package discovery is the agent that decides which element a description
// means. It answers with one element or with a reason, never with a guess.
package discovery

import (
	"context"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	discoveryv1 "github.com/qamesh/qamesh/libs/gen/qamesh/discovery/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/service"
	"github.com/qamesh/qamesh/libs/sight"
)

type server struct {
	discoveryv1.UnimplementedDiscoveryServiceServer
	hosts     hosts.Dial
	models    model.Set
	tesseract string
}

// New returns the service, which reaches browser hosts through dial. tesseract is that program's path, or empty.
func New(dial hosts.Dial, models model.Set, tesseract string) service.Spec {
	return service.Spec{Desc: &discoveryv1.DiscoveryService_ServiceDesc, Handler: server{hosts: dial, models: models, tesseract: tesseract}}
}

func (s server) Locate(ctx context.Context, req *discoveryv1.LocateRequest) (*discoveryv1.LocateResponse, error) {
	if found, err := s.atAGlance(ctx, req); found != nil || err != nil {
		return found, err
	}
	var last look
	var recalled recollection
	var found, drawn answer
	reader := &sight.Reader{Tesseract: s.tesseract}
	err := s.hosts.WatchAndLook(ctx, &browserhostv1.ObserveRequest{Session: req.GetSession()}, hosts.Left(ctx, req.GetTimeout().AsDuration()), func(page *match.Page) (final, look bool) {
		last = newLook(req, page)
		recalled = last.recall()
		found, final = last.locate(recalled)
		final = final || req.GetHandOver() && last.settled && found.GetOutcome().GetReason() == corev1.Reason_REASON_UNRECOGNISED
		return final, last.mayBeDrawn(found)
	}, func() (done bool, err error) {
		drawn, err = s.bySight(ctx, last, reader)
		return drawn != nil, err
	})
	switch {
	case err != nil:
		return nil, err
	case drawn != nil:
		if drawn.GetElement() != nil {
			drawn.Choice = &corev1.Choice{Words: req.GetTarget().GetWords(), Locator: drawn.GetLocator(), Reasons: []string{"Nothing in the markup fits, so it was found in a picture of the page."}}
		}
		return drawn, nil
	case s.tesseract == "" && last.mayBeDrawn(found) && len(last.page.Surfaces(false)) > 0:
		found.Outcome.Warnings = append(found.Outcome.Warnings, sight.NoTesseract)
	}
	last.remember(recalled, found)
	last.explain(recalled, found)
	return found, nil
}
