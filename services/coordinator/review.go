package coordinator

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/store"
)

// The calls by which people see and change what is remembered.

const memoriesInPage = 100

func scopeOf(req interface {
	GetWorkspace() string
	GetDevice() string
	GetBranch() string
}) store.Scope {
	return store.Scope{Workspace: req.GetWorkspace(), Device: req.GetDevice(), Branch: req.GetBranch()}
}

func (s *server) ListMemories(ctx context.Context, req *coordinatorv1.ListMemoriesRequest) (*coordinatorv1.ListMemoriesResponse, error) {
	memories, err := s.Store.MemoriesAfter(ctx, scopeOf(req), req.GetAfter(), memoriesInPage)
	return &coordinatorv1.ListMemoriesResponse{Memories: memories}, err
}

func (s *server) ImportMemories(ctx context.Context, req *coordinatorv1.ImportMemoriesRequest) (*coordinatorv1.ImportMemoriesResponse, error) {
	if !plainName.MatchString(req.GetWorkspace()) {
		return nil, status.Error(codes.InvalidArgument, `workspace must be 1 to 64 letters, digits, "-" or "_"`)
	}
	var changes []store.MemoryChange
	for i, imported := range req.GetMemories() {
		if err := memory.Validate(imported); err != nil {
			return nil, status.Errorf(codes.InvalidArgument, "memory %d: %v", i+1, err)
		}
		changes = append(changes, store.MemoryChange{Key: imported.GetKey(), Edit: func(m *corev1.Memory) error {
			memory.Merge(m, imported, time.Now())
			return nil
		}})
	}
	return &coordinatorv1.ImportMemoriesResponse{}, s.Store.ChangeMemories(ctx, scopeOf(req), changes...)
}

func (s *server) ReviewHeal(ctx context.Context, req *coordinatorv1.ReviewHealRequest) (*coordinatorv1.ReviewHealResponse, error) {
	return &coordinatorv1.ReviewHealResponse{}, s.Store.ChangeMemories(ctx, scopeOf(req), store.MemoryChange{Key: req.GetKey(), Edit: func(m *corev1.Memory) error {
		h := memory.Find(m, req.GetHealId())
		if h == nil {
			return status.Errorf(codes.NotFound, "there is no heal %q", req.GetHealId())
		}
		if err := memory.Review(h, req.GetState(), time.Now()); err != nil {
			return status.Error(codes.FailedPrecondition, err.Error())
		}
		return nil
	}})
}
