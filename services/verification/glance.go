package verification

import (
	"context"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

// atAGlance passes a check for an address, a title or some text, if what has just been read
// of the page is enough to show it. It returns nil for all else, which needs a whole look.
func (s server) atAGlance(ctx context.Context, req *verificationv1.VerifyRequest, j judge) (*verificationv1.VerifyResponse, error) {
	check := req.GetCheck()
	anywhere := check.GetText() != nil && check.GetText().GetWithin() == nil
	if !anywhere && check.GetUrl() == nil && check.GetTitle() == nil || check.GetNegated() || check.GetAvailable() {
		return nil, nil
	}
	page, err := s.hosts.Glance(ctx, req.GetSession(), browserhostv1.Glance_GLANCE_TO_JUDGE)
	if err != nil {
		return nil, err
	}
	var answer *verificationv1.VerifyResponse
	// The copied parts must not count for the check, but they may count against it.
	for _, j.page = range []*match.Page{page.WithoutCopies(), page} {
		var final bool
		if answer, final = j.verify(check); !final || !outcome.Passed(answer.GetOutcome()) {
			return nil, nil
		}
	}
	return answer, nil
}
