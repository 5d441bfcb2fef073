package remote

import (
	"context"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

// Memory is what a workspace remembers on one branch.
type Memory struct {
	heals  gatewayv1.HealServiceClient
	branch string
}

// Memory returns that of a branch; "" for the default.
func (s *Server) Memory(branch string) Memory {
	return Memory{gatewayv1.NewHealServiceClient(s), branch}
}

// All returns it in the order of the keys.
func (m Memory) All(ctx context.Context) (all []*corev1.Memory, err error) {
	for req := (&gatewayv1.ListMemoriesRequest{Branch: m.branch, PageSize: 200}); ; {
		page, err := m.heals.ListMemories(ctx, req)
		if all, req.PageToken = append(all, page.GetMemories()...), page.GetNextPageToken(); req.GetPageToken() == "" {
			return all, err
		}
	}
}

// Import takes in memories from elsewhere.
func (m Memory) Import(ctx context.Context, memories []*corev1.Memory) error {
	const inOneCall = 50
	for some := range slices.Chunk(memories, inOneCall) {
		if _, err := m.heals.ImportMemories(ctx, &gatewayv1.ImportMemoriesRequest{Memories: some, Branch: m.branch}); err != nil {
			return err
		}
	}
	return nil
}

// Review approves, rejects or undoes a heal.
func (m Memory) Review(ctx context.Context, _ *corev1.MemoryKey, id string, state corev1.HealState) error {
	_, err := m.heals.ReviewHeal(ctx, &gatewayv1.ReviewHealRequest{Id: id, State: state, Branch: m.branch})
	return err
}
