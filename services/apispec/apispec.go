// Package apispec is the agent that turns Swagger and OpenAPI documents into scenarios of HTTP requests. It sends
// nothing to the API itself, and reads only the document's own folder and the hosts that were allowed.
package apispec

import (
	"context"

	apispecv1 "github.com/qamesh/qamesh/libs/gen/qamesh/apispec/v1"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/service"
	"github.com/qamesh/qamesh/services/apispec/internal/cases"
	"github.com/qamesh/qamesh/services/apispec/internal/spec"
)

type server struct {
	apispecv1.UnimplementedApispecServiceServer
	store  inputs.Store
	models model.Set
}

// New returns the service.
func New(store inputs.Store, models model.Set) service.Spec {
	return service.Spec{Desc: &apispecv1.ApispecService_ServiceDesc, Handler: &server{store: store, models: models}}
}

func (s *server) Analyze(ctx context.Context, req *apispecv1.AnalyzeRequest) (*apispecv1.AnalyzeResponse, error) {
	from, err := newSources(s.store, req)
	if err != nil {
		return nil, err
	}
	api, err := spec.Read(ctx, from.name, from.root, from.read)
	if err != nil {
		return nil, err
	}
	given := cases.Given{Variables: req.GetVariables()}
	analysis, blanks := cases.Write(ctx, api, given)
	if account := s.models.Open(req.GetGrant()); !account.Empty() && len(blanks) > 0 {
		var fact string
		if given.Values, fact = suggest(ctx, account, api.Title, blanks); len(given.Values) > 0 {
			analysis, _ = cases.Write(ctx, api, given)
		}
		analysis.Facts, analysis.ModelUse = append(analysis.Facts, fact), account.Use
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return &apispecv1.AnalyzeResponse{Analysis: analysis}, nil
}
