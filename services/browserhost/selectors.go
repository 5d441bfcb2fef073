package browserhost

import (
	"context"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

func (s *server) WatchSelectors(ctx context.Context, req *browserhostv1.WatchSelectorsRequest) (*browserhostv1.WatchSelectorsResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.WatchSelectorsResponse, error) {
		verdict, err := ses.watchSelectors(ctx, req)
		return &browserhostv1.WatchSelectorsResponse{Outcome: verdict}, err
	})
}

// watchSelectors refuses one that is not valid, which would otherwise pass for an absent element.
func (s *session) watchSelectors(ctx context.Context, req *browserhostv1.WatchSelectorsRequest) (*corev1.Outcome, error) {
	s.selectors.Store(nil)
	for _, selector := range req.GetSelectors() {
		var valid any
		page, err := s.readyPage()
		// The document may go away under the call; the next one will do.
		for failures := 0; err == nil && valid == nil; failures++ {
			if valid, err = s.call(ctx, page.MainFrame(), 0, "isSelector", plainSelector(selector)); err != nil && failures < mostFailures {
				err = pause(ctx, pollPause)
			}
		}
		if err != nil {
			return nil, err
		} else if valid != true {
			return outcome.Advise(outcome.Because(outcome.Error("The selector %s is not valid.", outcome.Quote(selector.GetSource())), corev1.Reason_REASON_NOT_UNDERSTOOD, ""),
				"write standard CSS, or XPath 1.0 that gives elements; Playwright's :has-text() and >> are not known"), nil
		}
	}
	s.selectors.Store(req)
	return outcome.Pass(""), nil
}

func plainSelector(selector *corev1.Selector) any {
	return map[string]any{"language": int(selector.GetLanguage()), "source": selector.GetSource()}
}

func (s *session) plainSelectors() []any {
	all := []any{}
	for _, selector := range s.selectors.Load().GetSelectors() {
		all = append(all, plainSelector(selector))
	}
	return all
}

// addSelected adds what the selectors match in one frame.
func (b *pageBuilder) addSelected(found *scan) {
	for i, selector := range b.selectors.Load().GetSelectors() {
		if i >= len(found.Selected) {
			b.page.Incomplete = "a selector could not be tried in every frame"
			return
		} else if i == len(b.page.GetSelections()) {
			b.page.Selections = append(b.page.Selections, &corev1.Selection{Selector: selector})
		}
		for _, id := range found.Selected[i] {
			b.page.Selections[i].Elements = append(b.page.Selections[i].Elements, &corev1.ElementRef{Document: found.Facts.Document, Id: id})
		}
	}
}
