package store

import (
	"context"
	"database/sql"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Memories returns what a workspace remembers of one flow's elements.
func (s *Store) Memories(ctx context.Context, workspace, flow string) ([]*corev1.Memory, error) {
	return s.memories(ctx, `SELECT memory FROM memories WHERE workspace = $1 AND flow = $2`, workspace, flow)
}

// MemoriesAfter returns up to most of a workspace's memories in the order of their keys, from the first if after is nil.
func (s *Store) MemoriesAfter(ctx context.Context, workspace string, after *corev1.MemoryKey, most int) ([]*corev1.Memory, error) {
	return s.memories(ctx, `SELECT memory FROM memories WHERE workspace = $1 AND (flow, step, repeat) > ($2, $3, $4) ORDER BY flow, step, repeat LIMIT $5`,
		workspace, after.GetFlow(), after.GetStep(), after.GetRepeat(), most)
}

func (s *Store) memories(ctx context.Context, query string, args ...any) (all []*corev1.Memory, err error) {
	err = s.transact(ctx, func(tx *sql.Tx) error {
		all, err = messages[corev1.Memory](ctx, tx, query, args...)
		return err
	})
	return all, err
}

// A MemoryChange edits the memory with that key, which has only its key if it is new. An edit that leaves no key deletes it.
type MemoryChange struct {
	Key  *corev1.MemoryKey
	Edit func(*corev1.Memory) error
}

// ChangeMemories makes all the changes or none. Each sees the memory as it is
// now, so that runs and reviewers that work at once lose nothing of each other's.
func (s *Store) ChangeMemories(ctx context.Context, workspace string, changes ...MemoryChange) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		for _, change := range changes {
			key := []any{workspace, change.Key.GetFlow(), change.Key.GetStep(), change.Key.GetRepeat()}
			found, err := messages[corev1.Memory](ctx, tx, `SELECT memory FROM memories WHERE workspace = $1 AND flow = $2 AND step = $3 AND repeat = $4`, key...)
			if err != nil {
				return err
			}
			before := append(found, &corev1.Memory{Key: change.Key})[0]
			after := proto.CloneOf(before)
			if err = change.Edit(after); err == nil && after.GetKey() == nil {
				_, err = tx.ExecContext(ctx, `DELETE FROM memories WHERE workspace = $1 AND flow = $2 AND step = $3 AND repeat = $4`, key...)
			} else if err == nil && !proto.Equal(before, after) {
				err = insert(ctx, tx, `INSERT INTO memories (workspace, flow, step, repeat, memory) VALUES ($1, $2, $3, $4, $5)
					ON CONFLICT (workspace, flow, step, repeat) DO UPDATE SET memory = excluded.memory`, after, key...)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
