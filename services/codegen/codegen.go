// Package codegen is the agent that writes code.
package codegen

import (
	codegenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/codegen/v1"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/service"
)

// New returns the service.
func New(model.Set) service.Spec {
	return service.Spec{Desc: &codegenv1.CodegenService_ServiceDesc, Handler: codegenv1.UnimplementedCodegenServiceServer{}}
}
