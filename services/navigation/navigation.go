// Package navigation is the agent that opens pages, and decides whether what
// opened is fit to test.
package navigation

import (
	"context"

	"github.com/qamesh/qamesh/libs/address"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	navigationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/navigation/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/service"
)

type server struct {
	navigationv1.UnimplementedNavigationServiceServer
	hosts hosts.Dial
}

// New returns the service, which reaches browser hosts through dial.
func New(dial hosts.Dial) service.Spec {
	return service.Spec{Desc: &navigationv1.NavigationService_ServiceDesc, Handler: server{hosts: dial}}
}

func (s server) Navigate(ctx context.Context, req *navigationv1.NavigateRequest) (*navigationv1.NavigateResponse, error) {
	to := req.GetNavigate()
	if to.GetUrl() != "" || to.GetMove() == corev1.Move_MOVE_HOME {
		url, err := address.Resolve(req.GetBaseUrl(), to.GetUrl())
		if err != nil {
			return &navigationv1.NavigateResponse{Outcome: outcome.Error("Cannot navigate: %v.", err)}, nil
		}
		to = &corev1.Navigate{To: &corev1.Navigate_Url{Url: url}}
	}
	host, err := s.hosts.At(req.GetSession().GetHost())
	if err != nil {
		return nil, err
	}
	loaded, err := host.Load(ctx, &browserhostv1.LoadRequest{Session: req.GetSession(), ActionId: req.GetActionId(), Navigate: to})
	if err != nil {
		return nil, err
	}
	verdict := judge(to.GetUrl(), loaded)
	verdict.Warnings = append(verdict.Warnings, loaded.GetWarnings()...)
	return &navigationv1.NavigateResponse{Outcome: verdict, HttpStatus: loaded.GetHttpStatus(), Redirected: redirected(to.GetUrl(), loaded.GetUrl())}, nil
}
