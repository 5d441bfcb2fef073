package client

import (
	"context"
	"fmt"
	"slices"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Memories returns all that a workspace remembers, in the order of the keys.
func (c Client) Memories(ctx context.Context, workspace string) ([]*corev1.Memory, error) {
	var all []*corev1.Memory
	req := &coordinatorv1.ListMemoriesRequest{Workspace: workspace}
	for {
		page, err := c.Coordinator.ListMemories(ctx, req)
		if err != nil {
			return nil, fmt.Errorf("read the memory: %w", err)
		} else if len(page.GetMemories()) == 0 {
			return all, nil
		}
		all = append(all, page.GetMemories()...)
		req.After = all[len(all)-1].GetKey()
	}
}

// Import gives a workspace memories from elsewhere.
func (c Client) Import(ctx context.Context, workspace string, memories []*corev1.Memory) error {
	const inOneCall = 50
	for some := range slices.Chunk(memories, inOneCall) {
		if _, err := c.Coordinator.ImportMemories(ctx, &coordinatorv1.ImportMemoriesRequest{Workspace: workspace, Memories: some}); err != nil {
			return fmt.Errorf("take in the lock file: %w", err)
		}
	}
	return nil
}
