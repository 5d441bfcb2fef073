package store

import (
	"context"
	"database/sql"
	"strings"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A Scope is whose memories are meant. Each device has its own. A branch sees those of
// the branch "" until it changes them, and its changes stay its own.
type Scope struct{ Workspace, Device, Branch string }

const inScope = `SELECT memory FROM memories AS m WHERE workspace = $1 AND device = $2 AND (branch = $3 OR branch = '' AND NOT EXISTS
	(SELECT 1 FROM memories WHERE workspace = $1 AND device = $2 AND flow = m.flow AND step = m.step AND repeat = m.repeat AND branch = $3))`

func (s Scope) with(args ...any) []any {
	return append([]any{s.Workspace, strings.ToLower(s.Device), s.Branch}, args...)
}

// Memories returns what is remembered of one flow's elements.
func (s *Store) Memories(ctx context.Context, scope Scope, flow string) ([]*corev1.Memory, error) {
	return s.memories(ctx, inScope+` AND flow = $4`, scope.with(flow)...)
}

// MemoriesAfter returns up to most memories in the order of their keys, from the first if after is nil.
func (s *Store) MemoriesAfter(ctx context.Context, scope Scope, after *corev1.MemoryKey, most int) ([]*corev1.Memory, error) {
	return s.memories(ctx, inScope+` AND (flow, step, repeat) > ($4, $5, $6) ORDER BY flow, step, repeat LIMIT $7`,
		scope.with(after.GetFlow(), after.GetStep(), after.GetRepeat(), most)...)
}

func (s *Store) memories(ctx context.Context, query string, args ...any) ([]*corev1.Memory, error) {
	defer startSpan(ctx).End()
	return messages[corev1.Memory](ctx, s.db, query, args...)
}

// A MemoryChange edits the memory with that key, which has only its key if it is new. An edit that leaves no key deletes it.
type MemoryChange struct {
	Key  *corev1.MemoryKey
	Edit func(*corev1.Memory) error
}

// ChangeMemories makes all the changes or none. Each sees the memory as it is
// now, so that runs and reviewers that work at once lose nothing of each other's.
func (s *Store) ChangeMemories(ctx context.Context, scope Scope, changes ...MemoryChange) error {
	const ofKey = ` AND flow = $4 AND step = $5 AND repeat = $6`
	return s.inTurn(ctx, "memories of "+scope.Workspace, func(tx *sql.Tx) error {
		for _, change := range changes {
			key := scope.with(change.Key.GetFlow(), change.Key.GetStep(), change.Key.GetRepeat())
			found, err := messages[corev1.Memory](ctx, tx, inScope+ofKey, key...)
			if err != nil {
				return err
			}
			before := append(found, &corev1.Memory{Key: change.Key})[0]
			after := proto.CloneOf(before)
			if err = change.Edit(after); err == nil && !proto.Equal(before, after) {
				_, err = tx.ExecContext(ctx, `DELETE FROM memories WHERE workspace = $1 AND device = $2 AND branch = $3`+ofKey, key...)
				if err == nil && after.GetKey() != nil {
					err = insert(ctx, tx, `INSERT INTO memories (workspace, device, branch, flow, step, repeat, memory) VALUES ($1, $2, $3, $4, $5, $6, $7)`, after, key...)
				}
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
