package generators

import (
	"context"

	"github.com/qamesh/qamesh/libs/client"
	"github.com/qamesh/qamesh/libs/export"
	codegenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/codegen/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

func (s *Service) ExportTests(ctx context.Context, req *gatewayv1.ExportTestsRequest) (*gatewayv1.ExportTestsResponse, error) {
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer end()
	flows, run, err := s.Runs.Select(ctx, &gatewayv1.CreateExecutionRequest{
		TestCaseId: req.GetTestCaseId(), SuiteId: req.GetSuiteId(), EnvironmentId: req.GetEnvironmentId(), BaseUrl: req.GetBaseUrl(),
	})
	if err != nil {
		return nil, err
	}
	memories, err := client.Client{Coordinator: s.Runs.Coordinator}.Memories(ctx, call.Who(ctx).In())
	if err != nil {
		return nil, err
	}
	order, warnings, err := export.Request(req.GetFramework(), flows, run, memories)
	if err != nil {
		return nil, call.Invalid("", "%.4000v", err)
	}
	project, err := codegenv1.NewCodegenServiceClient(s.Agent("codegen")).Export(ctx, order)
	if err != nil {
		return nil, err
	}
	project.Notes = append(project.Notes, warnings...)
	return &gatewayv1.ExportTestsResponse{Project: project}, nil
}
