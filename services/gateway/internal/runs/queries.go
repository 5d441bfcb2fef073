package runs

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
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
		Is("environment_id", req.GetEnvironmentId()).Is("status", int(req.GetStatus())).If(`instr(name, ?) > 0`, strings.ToLower(req.GetQuery()))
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
	result, err := s.Result(ctx, req.GetId())
	if err == nil && result.GetStatus() == running {
		result.RunningSteps, err = s.stepsSoFar(ctx, result)
	}
	if err == nil {
		result.Links = s.links(call.Who(ctx).In(), result)
		result.LastPassId, err = lastPass(s.DB.Read(ctx), result)
	}
	return &gatewayv1.GetResultResponse{Result: result}, err
}

// Result returns one of the call's workspace, with its flow and its attempts.
func (s *Service) Result(ctx context.Context, id string) (*gatewayv1.Result, error) {
	result, err := loadResult(s.DB.Read(ctx), id)
	if err != nil {
		return nil, err
	}
	got, err := s.Coordinator.GetExecution(ctx, &coordinatorv1.GetExecutionRequest{ExecutionId: result.GetId()})
	if err == nil {
		result.Flow, result.Attempts = got.GetExecution().GetFlow(), got.GetExecution().GetAttempts()
	} else if status.Code(err) != codes.NotFound {
		return nil, err
	}
	return result, nil
}

func (s *Service) stepsSoFar(ctx context.Context, result *gatewayv1.Result) (steps []*corev1.StepResult, err error) {
	for after, more := uint64(0), true; more && err == nil; {
		var got *coordinatorv1.ListEventsResponse
		got, err = s.Coordinator.ListEvents(ctx, &coordinatorv1.ListEventsRequest{After: map[string]uint64{result.GetId(): after}})
		for _, event := range got.GetEvents() {
			if after = event.GetSequence(); event.GetStepFinished() != nil && int(event.GetAttempt()) > len(result.GetAttempts()) {
				steps = append(steps, event.GetStepFinished())
			} else if event.GetAttemptStarted() != nil {
				steps = nil
			}
		}
		more = got.GetMore()
	}
	return steps, err
}

// lastPass takes only a result in the same browser, device and environment, of the same row. An id starts with its time.
func lastPass(tx records.Tx, result *gatewayv1.Result) (string, error) {
	id, err := records.Value[string](tx, `SELECT s.result_id FROM samples s JOIN results r ON r.id = s.result_id
		WHERE s.workspace = $1 AND s.test_case_id = $2 AND s.passed = TRUE AND s.result_id < $3
		AND (s.test_case_id = '' AND s.name = $4 OR s.test_case_id <> '' AND r.identity = (SELECT identity FROM results WHERE id = $3)) ORDER BY s.result_id DESC LIMIT 1`,
		call.Who(tx.Context()).In(), result.GetTestCaseId(), result.GetId(), result.GetName())
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return id, err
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
