// Package discovery is the agent that decides which element a description
// means. It answers with one element or with a reason, never with a guess.
package discovery

import (
	"context"

	discoveryv1 "github.com/qamesh/qamesh/libs/gen/qamesh/discovery/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/service"
)

type server struct {
	discoveryv1.UnimplementedDiscoveryServiceServer
	hosts hosts.Dial
}

// New returns the service, which reaches browser hosts through dial.
func New(dial hosts.Dial) service.Spec {
	return service.Spec{Desc: &discoveryv1.DiscoveryService_ServiceDesc, Handler: server{hosts: dial}}
}

func (s server) Locate(ctx context.Context, req *discoveryv1.LocateRequest) (*discoveryv1.LocateResponse, error) {
	var last look
	var recalled recollection
	var found answer
	err := s.hosts.Watch(ctx, req.GetSession(), req.GetTimeout().AsDuration(), func(page *match.Page) (final bool) {
		last = newLook(req, page)
		recalled = last.recall()
		found, final = last.locate(recalled)
		return final
	})
	if err == nil {
		last.remember(recalled, found)
	}
	return found, err
}
