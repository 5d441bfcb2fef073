// Package rca is the agent that says why a flow did not pass: whose fault it
// most likely is, on what evidence, and what to do. Rules decide that, and a
// model may then tell it more fully. Neither has a say in the verdict.
package rca

import (
	"context"
	"fmt"

	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/service"
)

type server struct {
	rcav1.UnimplementedRcaServiceServer
	models model.Set
}

// New returns the service.
func New(models model.Set) service.Spec {
	return service.Spec{Desc: &rcav1.RcaService_ServiceDesc, Handler: server{models: models}}
}

func (s server) Explain(ctx context.Context, req *rcav1.ExplainRequest) (*rcav1.ExplainResponse, error) {
	account := s.models.Open(req.GetGrant())
	response := &rcav1.ExplainResponse{RootCause: explain(req), Use: account.Use}
	if !account.Empty() {
		var err error
		if response.RootCause.Explanation, err = narrate(ctx, account, req, response.GetRootCause()); err != nil {
			response.Warnings = []string{fmt.Sprintf("The model did not explain the failure. %v.", err)}
		}
	}
	return response, nil
}
