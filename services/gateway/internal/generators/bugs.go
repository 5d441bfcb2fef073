package generators

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	ticketv1 "github.com/qamesh/qamesh/libs/gen/qamesh/ticket/v1"
	"github.com/qamesh/qamesh/libs/generate"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

func (s *Service) FileBug(ctx context.Context, req *gatewayv1.FileBugRequest) (*gatewayv1.FileBugResponse, error) {
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer end()
	got, err := s.Runs.GetResult(ctx, &gatewayv1.GetResultRequest{Id: req.GetResultId()})
	result := got.GetResult()
	if err != nil {
		return nil, err
	} else if result.GetStatus() != corev1.Status_STATUS_FAIL || len(result.GetAttempts()) == 0 {
		return nil, status.Errorf(codes.FailedPrecondition, "result_id: only a FAIL shows a bug, and this is %s", strings.TrimPrefix(result.GetStatus().String(), "STATUS_"))
	}
	flow := report.FromExecution(&corev1.Execution{Id: result.GetId(), Flow: result.GetFlow(), Attempts: result.GetAttempts()}, func(key string) string { return key })
	bug := &ticketv1.FileBugRequest{
		RequestId: path.Join(call.Who(ctx).In(), result.GetId(), cmp.Or(req.GetRequestId(), uuid.NewString())), Tracker: req.GetTracker(), Project: req.GetProject(),
		Failure: generate.FailureOf(flow, func(key string) *corev1.InputFile { return &corev1.InputFile{At: &corev1.InputFile_Key{Key: key}} }),
	}
	if bug.Accounts, err = s.trackers(ctx); err != nil {
		return nil, err
	}
	filed, err := ticketv1.NewTicketServiceClient(s.Agent("ticket")).FileBug(ctx, bug)
	return &gatewayv1.FileBugResponse{Key: filed.GetKey(), Url: filed.GetUrl(), Warnings: filed.GetWarnings()}, err
}
