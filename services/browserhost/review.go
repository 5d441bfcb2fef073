package browserhost

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// noteTrouble records a fault of the application's that its page may not show.
// step is the one that led to it.
func (s *session) noteTrouble(step uint32, text string) {
	const most = 5
	if step != s.step.Load() {
		text += fmt.Sprintf(" (from step %d)", step)
	}
	text += "."
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.troubles) < most && !slices.Contains(s.troubles, text) {
		s.troubles = append(s.troubles, text)
	}
}

func (s *session) takeTroubles() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	troubles := s.troubles
	s.troubles = nil
	for i, text := range troubles {
		troubles[i] = s.vault.hide(text)
	}
	return troubles
}

// review ends a step. Without a trace it asks nothing of the browser, unless there is a dialog to dismiss.
func (s *session) review(ctx context.Context, last bool) *browserhostv1.ReviewResponse {
	if last {
		_ = s.makeUpForHurry() // The step has its verdict, whatever has become of the page.
		if err := s.clearDialogs(); err != nil {
			s.warn("The page could not be freed: %s.", s.explain(err))
		}
	}
	s.traceStep(ctx)
	s.reviewDesktop()
	refused := s.refusedPage()
	response := &browserhostv1.ReviewResponse{Troubles: s.takeTroubles(), Warnings: s.takeWarnings(), Standing: s.standing(), Broken: s.broken()}
	s.dialogs.change(func() { response.Setback, s.dialogs.setback, s.dialogs.held = s.dialogs.setback, nil, false })
	response.Setback = cmp.Or(refused, response.GetSetback())
	return response
}

func (s *session) broken() bool {
	s.tabs.mu.Lock()
	defer s.tabs.mu.Unlock()
	return s.tabs.crashed || s.lost.Load() || s.alive.Err() != nil
}

func (s *session) standing() *browserhostv1.Standing {
	_, open := s.tabs.list()
	standing := &browserhostv1.Standing{Tabs: uint32(len(open))}
	if page := s.current(); page != nil && webAddress.MatchString(page.URL()) {
		standing.Url = s.bare(page.URL())
	}
	if first := s.dialogs.first(); first != nil {
		standing.Dialog = &corev1.Dialog{Kind: first.kind(), Message: s.vault.hide(first.Message())}
	}
	return standing
}
