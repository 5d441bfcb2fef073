// Package rca is the agent that says why a flow did not pass: whose fault it
// most likely is, on what evidence, and what to do. It uses no model, and has
// no say in the verdict.
package rca

import (
	"context"

	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	"github.com/qamesh/qamesh/libs/service"
)

type server struct {
	rcav1.UnimplementedRcaServiceServer
}

// New returns the service.
func New() service.Spec {
	return service.Spec{Desc: &rcav1.RcaService_ServiceDesc, Handler: server{}}
}

func (server) Explain(_ context.Context, req *rcav1.ExplainRequest) (*rcav1.ExplainResponse, error) {
	return &rcav1.ExplainResponse{RootCause: explain(req)}, nil
}
