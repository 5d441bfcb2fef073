package discovery

import (
	"context"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	discoveryv1 "github.com/qamesh/qamesh/libs/gen/qamesh/discovery/v1"
	"github.com/qamesh/qamesh/libs/match"
)

const (
	mostRanked   = 8
	mostSurveyed = 60
)

func (s server) Rank(ctx context.Context, req *discoveryv1.RankRequest) (*discoveryv1.RankResponse, error) {
	answer := &discoveryv1.RankResponse{Words: req.GetTarget().GetWords()}
	return answer, s.hosts.Watch(ctx, req.GetSession(), 0, func(page *match.Page) bool {
		if req.GetTarget() == nil {
			for _, control := range page.Controls(match.ToClick, &corev1.Box{}, mostSurveyed) {
				answer.Candidates = append(answer.Candidates, &discoveryv1.Candidate{Locator: page.Locator(control)})
			}
			return true
		}
		purpose := match.ToSee
		if req.GetGesture() != nil {
			purpose = match.PurposeOf(req.GetGesture())
		}
		for _, each := range page.Rank(req.GetTarget(), purpose, mostRanked) {
			answer.Candidates = append(answer.Candidates, &discoveryv1.Candidate{Locator: page.Locator(each.Region), Score: float32(each.Score), Picked: each.Picked, Reasons: each.Reasons})
		}
		return true
	})
}
