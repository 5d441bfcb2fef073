package runs

import (
	"context"
	"encoding/base64"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// Heals is the HealService. The coordinator keeps the memories.
type Heals struct {
	gatewayv1.UnimplementedHealServiceServer
	Runs *Service
}

type scoped interface {
	GetBranch() string
	GetDevice() string
}

// walk visits the memories after the one whose key is in token, until visit has had enough. It returns the token to go on from; "" after the last.
func (s *Heals) walk(ctx context.Context, scope scoped, token string, visit func(*corev1.Memory) (enough bool)) (string, error) {
	who := call.Who(ctx)
	req := &coordinatorv1.ListMemoriesRequest{Workspace: who.In(), Branch: branchOf(who.Workspace, scope.GetBranch()), Device: scope.GetDevice(), After: &corev1.MemoryKey{}}
	if key, err := base64.RawURLEncoding.DecodeString(token); err != nil || proto.Unmarshal(key, req.GetAfter()) != nil {
		return "", call.BadToken()
	}
	for {
		page, err := s.Runs.Coordinator.ListMemories(ctx, req)
		if len(page.GetMemories()) == 0 {
			return "", err
		}
		for _, m := range page.GetMemories() {
			if req.After = m.GetKey(); visit(m) {
				key, err := proto.Marshal(m.GetKey())
				return base64.RawURLEncoding.EncodeToString(key), err
			}
		}
	}
}

func shownHeal(m *corev1.Memory, h *corev1.Heal) *gatewayv1.Heal {
	h.Seen = nil
	return &gatewayv1.Heal{Key: m.GetKey(), Heal: h}
}

// ListHeals keeps one element's heals on one page, which may so be a little longer than was asked.
func (s *Heals) ListHeals(ctx context.Context, req *gatewayv1.ListHealsRequest) (answer *gatewayv1.ListHealsResponse, err error) {
	answer = &gatewayv1.ListHealsResponse{}
	answer.NextPageToken, err = s.walk(ctx, req, req.GetPageToken(), func(m *corev1.Memory) bool {
		for _, h := range m.GetHeals() {
			if req.GetState() == corev1.HealState_HEAL_STATE_UNSPECIFIED || req.GetState() == h.GetState() {
				answer.Heals = append(answer.Heals, shownHeal(m, h))
			}
		}
		return len(answer.GetHeals()) >= call.PageSize(req)
	})
	return answer, err
}

func (s *Heals) find(ctx context.Context, req *gatewayv1.ReviewHealRequest) (found *gatewayv1.Heal, err error) {
	_, err = s.walk(ctx, req, "", func(m *corev1.Memory) bool {
		if h := memory.Find(m, strings.ToLower(req.GetId())); h != nil {
			found = shownHeal(m, h)
		}
		return found != nil
	})
	if err == nil && found == nil {
		err = status.Errorf(codes.NotFound, "there is no heal %.100q on that branch and device", req.GetId())
	}
	return found, err
}

func (s *Heals) ReviewHeal(ctx context.Context, req *gatewayv1.ReviewHealRequest) (*gatewayv1.ReviewHealResponse, error) {
	found, err := s.find(ctx, req)
	if who := call.Who(ctx); err == nil {
		_, err = s.Runs.Coordinator.ReviewHeal(ctx, &coordinatorv1.ReviewHealRequest{
			Workspace: who.In(), Branch: branchOf(who.Workspace, req.GetBranch()), Device: req.GetDevice(), Key: found.GetKey(), HealId: found.GetHeal().GetId(), State: req.GetState(),
		})
	}
	if err == nil {
		found, err = s.find(ctx, req)
	}
	return &gatewayv1.ReviewHealResponse{Heal: found}, err
}

func (s *Heals) ListMemories(ctx context.Context, req *gatewayv1.ListMemoriesRequest) (answer *gatewayv1.ListMemoriesResponse, err error) {
	answer = &gatewayv1.ListMemoriesResponse{}
	answer.NextPageToken, err = s.walk(ctx, req, req.GetPageToken(), func(m *corev1.Memory) bool {
		answer.Memories = append(answer.Memories, m)
		return len(answer.GetMemories()) >= call.PageSize(req)
	})
	return answer, err
}

func (s *Heals) ImportMemories(ctx context.Context, req *gatewayv1.ImportMemoriesRequest) (*gatewayv1.ImportMemoriesResponse, error) {
	who := call.Who(ctx)
	_, err := s.Runs.Coordinator.ImportMemories(ctx, &coordinatorv1.ImportMemoriesRequest{
		Workspace: who.In(), Branch: branchOf(who.Workspace, req.GetBranch()), Device: req.GetDevice(), Memories: req.GetMemories(),
	})
	return &gatewayv1.ImportMemoriesResponse{}, err
}
