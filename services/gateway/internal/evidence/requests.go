package evidence

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

func (s *Service) listing(ctx context.Context, req ofAttempt) (*corev1.Evidence, []listed, error) {
	kept, err := s.kept(ctx, req)
	if known, is := s.listings.Get(kept.GetHar()); is || err != nil {
		return kept, known, err
	}
	file, err := s.open(ctx, kept.GetHar(), "network log")
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	all, err := list(file, kept.GetStepStarts())
	if err != nil {
		return nil, nil, fmt.Errorf("read %s: %w", kept.GetHar(), err)
	}
	s.listings.Add(kept.GetHar(), all)
	return kept, all, nil
}

func (s *Service) ListResultRequests(ctx context.Context, req *gatewayv1.ListResultRequestsRequest) (*gatewayv1.ListResultRequestsResponse, error) {
	_, all, err := s.listing(ctx, req)
	if err != nil {
		return nil, err
	}
	var found []*gatewayv1.Exchange
	for _, each := range all {
		if (req.Step == nil || each.GetStep() == req.GetStep()) && (!req.GetFailed() || each.GetStatus() == 0 || each.GetStatus() >= 400) &&
			strings.Contains(strings.ToLower(each.GetMethod()+" "+each.GetUrl()), strings.ToLower(req.GetQuery())) {
			found = append(found, each.Exchange)
		}
	}
	page, next, err := call.Slice(found, req)
	return &gatewayv1.ListResultRequestsResponse{Requests: page, NextPageToken: next, Total: uint32(len(found))}, err
}

func (s *Service) GetResultRequestDetail(ctx context.Context, req *gatewayv1.GetResultRequestDetailRequest) (*gatewayv1.GetResultRequestDetailResponse, error) {
	kept, all, err := s.listing(ctx, req)
	number := int(req.GetNumber())
	if err != nil {
		return nil, err
	} else if number < 1 || number > len(all) {
		return nil, status.Errorf(codes.NotFound, "there is no request %d: the page made %d", number, len(all))
	}
	file, err := s.open(ctx, kept.GetHar(), "network log")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	at := all[number-1]
	entry := make([]byte, at.to-at.from)
	if _, err = io.CopyN(io.Discard, file, at.from); err == nil {
		_, err = io.ReadFull(file, entry)
	}
	var brief summary
	var whole struct{ Request, Response message }
	entry = bytes.TrimLeft(entry, ", \t\r\n")
	err = cmp.Or(err, json.Unmarshal(entry, &brief), json.Unmarshal(entry, &whole))
	return &gatewayv1.GetResultRequestDetailResponse{Exchange: brief.exchange(number, kept.GetStepStarts()), Request: whole.Request.shown(), Response: whole.Response.shown()}, err
}
