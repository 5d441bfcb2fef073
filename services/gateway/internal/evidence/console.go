package evidence

import (
	"context"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// ListResultConsole holds only the page, since a log may have 300 MiB.
func (s *Service) ListResultConsole(ctx context.Context, req *gatewayv1.ListResultConsoleRequest) (*gatewayv1.ListResultConsoleResponse, error) {
	kept, err := s.kept(ctx, req)
	if err != nil {
		return nil, err
	}
	from, err := call.Offset(req)
	if err != nil {
		return nil, err
	}
	file, err := s.open(ctx, kept.GetConsole(), "console log")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	answer, query, end := &gatewayv1.ListResultConsoleResponse{}, strings.ToLower(req.GetQuery()), from+call.PageSize(req)
	err = report.ReadConsole(file, func(e report.ConsoleEntry) {
		if req.Step != nil && uint32(e.Step) != req.GetStep() || req.GetErrors() && !e.IsError() || !strings.Contains(strings.ToLower(e.Text), query) {
			return
		}
		if at := int(answer.GetTotal()); at == end {
			answer.NextPageToken = strconv.Itoa(end)
		} else if from <= at && at < end {
			answer.Messages = append(answer.Messages, &gatewayv1.ConsoleMessage{Time: timestamppb.New(e.Time), Step: uint32(e.Step), Level: e.Level, Text: e.Text, Location: e.Location})
		}
		answer.Total++
	})
	return answer, err
}
