// Package figma is the agent that reads designs.
package figma

import (
	"github.com/qamesh/qamesh/libs/blob"
	figmav1 "github.com/qamesh/qamesh/libs/gen/qamesh/figma/v1"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/service"
)

// New returns the service.
func New(inputs.Store, blob.Store, secret.Key, model.Set) service.Spec {
	return service.Spec{Desc: &figmav1.FigmaService_ServiceDesc, Handler: figmav1.UnimplementedFigmaServiceServer{}}
}
