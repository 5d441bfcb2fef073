package generators

import (
	"context"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
	"github.com/qamesh/qamesh/libs/generate"
)

func (s *Service) AnalyzeLoadTest(ctx context.Context, req *gatewayv1.AnalyzeLoadTestRequest) (*gatewayv1.AnalyzeLoadTestResponse, error) {
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer end()
	answer, err := performancev1.NewPerformanceServiceClient(s.Agent("performance")).Analyze(ctx, &performancev1.AnalyzeRequest{
		Files: inputsOf(req.GetFiles()), Baseline: inputsOf(req.GetBaseline()), Thresholds: req.GetThresholds(), TolerancePercent: req.TolerancePercent,
		Html: req.GetHtml(), Grant: generate.Grant(s.Models),
	})
	return &gatewayv1.AnalyzeLoadTestResponse{Report: answer.GetReport(), Html: answer.GetHtml(), ModelUse: answer.GetModelUse()}, err
}
