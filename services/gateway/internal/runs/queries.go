package runs

import (
	"context"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

func (s *Service) GetExecution(ctx context.Context, req *gatewayv1.GetExecutionRequest) (*gatewayv1.GetExecutionResponse, error) {
	e, err := whole(s.DB.Read(ctx), req.GetId())
	return &gatewayv1.GetExecutionResponse{Execution: e}, err
}

func (s *Service) ListExecutions(ctx context.Context, req *gatewayv1.ListExecutionsRequest) (*gatewayv1.ListExecutionsResponse, error) {
	workspace := call.Who(ctx).In()
	q := call.Newest(`body FROM batches`).Where(`workspace = ?`, workspace).
		Is("request_id", req.GetRequestId()).Is("commit_id", req.GetCommit()).Is("pull_request", req.GetPullRequest()).Is("test_case_id", req.GetTestCaseId()).
		Is("schedule_id", req.GetScheduleId()).Is("suite_id", req.GetSuiteId()).Is("plan_id", req.GetPlanId()).Is("branch", req.GetBranch()).
		Is("environment_id", req.GetEnvironmentId()).Is("status", int(req.GetStatus()))
	// Positions rise with time, and every index has them.
	if t := req.GetCreatedAfter(); t != nil {
		q.Where(`position >= (SELECT position FROM batches WHERE workspace = ? AND created_at > ? ORDER BY created_at, position LIMIT 1)`, workspace, t.AsTime().UnixMilli())
	}
	if t := req.GetCreatedBefore(); t != nil {
		q.Where(`position <= (SELECT position FROM batches WHERE workspace = ? AND created_at < ? ORDER BY created_at DESC, position DESC LIMIT 1)`, workspace, t.AsTime().UnixMilli())
	}
	all, next, err := call.Bodies[*gatewayv1.Execution](s.DB.Read(ctx), q, req)
	return &gatewayv1.ListExecutionsResponse{Executions: all, NextPageToken: next}, err
}

func (s *Service) ListResults(ctx context.Context, req *gatewayv1.ListResultsRequest) (*gatewayv1.ListResultsResponse, error) {
	q := call.Newest(`body FROM results`).Where(`workspace = ?`, call.Who(ctx).In()).
		Is("batch_id", req.GetExecutionId()).Is("test_case_id", req.GetTestCaseId()).Is("status", int(req.GetStatus()))
	all, next, err := call.Bodies[*gatewayv1.Result](s.DB.Read(ctx), q, req)
	brief(all...)
	return &gatewayv1.ListResultsResponse{Results: all, NextPageToken: next}, err
}

func (s *Service) GetResult(ctx context.Context, req *gatewayv1.GetResultRequest) (*gatewayv1.GetResultResponse, error) {
	result, err := loadResult(s.DB.Read(ctx), req.GetId())
	if err != nil {
		return nil, err
	}
	got, err := s.Coordinator.GetExecution(ctx, &coordinatorv1.GetExecutionRequest{ExecutionId: result.GetId()})
	if err == nil {
		result.Flow, result.Attempts = got.GetExecution().GetFlow(), got.GetExecution().GetAttempts()
		result.Links = s.links(call.Who(ctx).In(), result)
	} else if status.Code(err) != codes.NotFound {
		return nil, err
	}
	return &gatewayv1.GetResultResponse{Result: result}, nil
}

// links signs one for each key of the workspace's evidence in m.
func (s *Service) links(workspace string, m proto.Message) map[string]string {
	links := map[string]string{}
	add := func(keys ...string) {
		for _, key := range keys {
			if strings.HasPrefix(key, workspace+"/") {
				links[key] = s.Link(key)
			}
		}
	}
	for _, part := range flow.Parts[proto.Message](m) {
		switch part := part.(type) {
		case *corev1.StepResult:
			add(part.GetScreenshot())
		case *corev1.Finding:
			add(part.GetScreenshot())
		case *corev1.Picture:
			add(part.GetKey())
		case *corev1.Evidence:
			add(part.GetHar(), part.GetConsole(), part.GetVideo(), part.GetTrace(), part.GetSummary())
		}
	}
	return links
}
