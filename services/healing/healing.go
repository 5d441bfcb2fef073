// Package healing is the agent that says where a remembered element went. It
// would rather say that an element is gone than pick another one for it.
package healing

import (
	"context"
	"fmt"
	"slices"
	"strings"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	healingv1 "github.com/qamesh/qamesh/libs/gen/qamesh/healing/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/service"
)

type server struct {
	healingv1.UnimplementedHealingServiceServer
	hosts  hosts.Dial
	models model.Set
}

// New returns the service, which reaches browser hosts through dial.
func New(dial hosts.Dial, models model.Set) service.Spec {
	return service.Spec{Desc: &healingv1.HealingService_ServiceDesc, Handler: server{hosts: dial, models: models}}
}

func (s server) Heal(ctx context.Context, req *healingv1.HealRequest) (*healingv1.HealResponse, error) {
	host, err := s.hosts.At(req.GetSession().GetHost())
	if err != nil {
		return nil, err
	}
	seen, err := host.Observe(ctx, &browserhostv1.ObserveRequest{Session: req.GetSession(), Redacted: req.GetGrant() != nil})
	if err != nil {
		return nil, fmt.Errorf("read the page: %w", err)
	}
	traffic, err := host.Inspect(ctx, &browserhostv1.InspectRequest{Session: req.GetSession(), Topic: browserhostv1.Topic_TOPIC_TRAFFIC})
	if err != nil {
		return nil, fmt.Errorf("read the page's requests: %w", err)
	}
	response, open := propose(req, match.Index(seen.GetPage()), statusOf(seen.GetPage().GetUrl(), traffic.GetFacts()))
	if account := s.hosts.Account(s.models, req.GetGrant(), req.GetSession()); open != nil && !account.Empty() {
		response = open.ask(ctx, account, response)
		response.Use = account.Use
	}
	return response, nil
}

// statusOf returns the HTTP status with which a page was last served; 0 if that is not known.
func statusOf(url string, traffic *browserhostv1.Facts) uint32 {
	url, _, _ = strings.Cut(url, "#")
	for _, exchange := range slices.Backward(traffic.GetExchanges()) {
		if exchange.GetUrl() == url {
			return exchange.GetStatus()
		}
	}
	return 0
}
