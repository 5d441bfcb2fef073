// Package apispec is the agent that reads specs.
package apispec

import (
	apispecv1 "github.com/qamesh/qamesh/libs/gen/qamesh/apispec/v1"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/service"
)

// New returns the service.
func New(inputs.Store, model.Set) service.Spec {
	return service.Spec{Desc: &apispecv1.ApispecService_ServiceDesc, Handler: apispecv1.UnimplementedApispecServiceServer{}}
}
