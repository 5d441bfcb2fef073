// Package testgen is the agent that writes flows.
package testgen

import (
	"github.com/qamesh/qamesh/libs/blob"
	testgenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/testgen/v1"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/service"
)

// New returns the service.
func New(blob.Store, model.Set) service.Spec {
	return service.Spec{Desc: &testgenv1.TestgenService_ServiceDesc, Handler: testgenv1.UnimplementedTestgenServiceServer{}}
}
