package discovery

import (
	"context"
	"slices"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	discoveryv1 "github.com/qamesh/qamesh/libs/gen/qamesh/discovery/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// atAGlance answers if the step names its element and just one has that name. Any other
// answer may turn on how the page looks, so it returns nil and leaves that to a full look.
func (s server) atAGlance(ctx context.Context, req *discoveryv1.LocateRequest) (answer, error) {
	if req.GetProgress() != nil || req.GetOptional() || req.GetTarget().GetName() == "" || goesByLooks(req.GetTarget()) {
		return nil, nil
	}
	page, err := s.hosts.Glance(ctx, req.GetSession(), browserhostv1.Glance_GLANCE_TO_ACT)
	if err != nil {
		return nil, err
	}
	l := newLook(req, page)
	recalled := l.recall()
	found, final := l.locate(recalled)
	if !final || !outcome.Passed(found.GetOutcome()) || l.mayBeDrawn(found) {
		return nil, nil
	}
	if len(page.GetCopied()) > 0 {
		element, ok := page.Referred(found.GetElement())
		if !ok || found.GetProgress() != nil || recalled.warning != "" || !page.IsCalled(element, req.GetTarget()) {
			return nil, nil
		}
	}
	l.remember(recalled, found)
	l.explain(recalled, found)
	return found, nil
}

func goesByLooks(t *corev1.Target) bool {
	return t != nil && (t.GetSelector() != nil || t.GetColour() != "" || t.GetSize() != 0 || t.GetState() != 0 || t.GetPosition() != nil || t.GetOrdinal() != 0 ||
		t.GetAnchor() != nil || t.GetFresh() || goesByLooks(t.GetWithin()) || slices.ContainsFunc(t.GetAlternatives(), goesByLooks))
}
