package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// These are SQL. As parameters, they would keep the partial indexes from being used.
const queued, running = `'STATUS_QUEUED'`, `'STATUS_RUNNING'`

// Enqueue records a request in the named queue. It does nothing if the
// execution's id is known already.
func (s *Store) Enqueue(ctx context.Context, queue string, req *coordinatorv1.SubmitRequest, traceparent string) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		id, file := req.GetExecutionId(), req.GetFlow().GetFile()
		if flow.IsMock(req.GetOptions()) {
			file = "" // So it is not among the file's last runs.
		}
		data, err := proto.Marshal(req)
		if err != nil {
			return err
		}
		err = tx.QueryRowContext(ctx, `INSERT INTO executions (id, workspace, queue, name, file, status, traceparent, created_at, login_id, batch, parallelism, request, need)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) ON CONFLICT (id) DO NOTHING RETURNING id`,
			id, req.GetWorkspace(), queue, req.GetFlow().GetName(), file, corev1.Status_STATUS_QUEUED.String(), traceparent, time.Now().UnixMilli(), req.GetLoginExecutionId(),
			req.GetBatch(), req.GetParallelism(), data, flow.Need(req.GetFlow().GetProgram(), req.GetOptions().GetPlatform())).Scan(&id)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		return addOrder(ctx, tx, req)
	})
}

// Waiting counts the executions that wait in a queue, up to most.
func (s *Store) Waiting(ctx context.Context, queue string, most int) (count uint32, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT COUNT(*) FROM (SELECT 1 FROM executions WHERE queue = $1 AND status = `+queued+` LIMIT $2) AS few`, queue, most).Scan(&count)
	return count, err
}

// Depth counts all of a queue's executions that have not ended.
func (s *Store) Depth(ctx context.Context, queue string) (waiting, started uint32, err error) {
	const count = `(SELECT COUNT(*) FROM executions WHERE queue = $1 AND status = `
	err = s.readers.QueryRowContext(ctx, `SELECT `+count+queued+`), `+count+running+`)`, queue).Scan(&waiting, &started)
	return waiting, started, err
}

// Stamp returns the time, later by a millisecond or more than any that it has returned in any process.
func (s *Store) Stamp(ctx context.Context) (time.Time, error) {
	var stamp int64
	err := s.db.QueryRowContext(ctx, `UPDATE clock SET stamp = CASE WHEN stamp < $1 THEN $1 ELSE stamp + 1 END RETURNING stamp`, time.Now().UnixMilli()).Scan(&stamp)
	return time.UnixMilli(stamp), err
}

// MarkCancelled tells the present or the next owner of each execution to end it, unless it cleans up after others. It returns those that it marked.
func (s *Store) MarkCancelled(ctx context.Context, ids []string) (marked []string, err error) {
	err = s.inTurn(ctx, "claims", func(tx *sql.Tx) error {
		for _, id := range ids {
			if err := scan(ctx, tx, []any{&id}, func() error { marked = append(marked, id); return nil }, `UPDATE executions SET cancelled = TRUE
				WHERE id = $1 AND status IN (`+queued+`, `+running+`) AND NOT EXISTS (SELECT 1 FROM waits WHERE execution_id = $1 AND cleans_up) RETURNING id`, id); err != nil {
				return err
			}
		}
		return nil
	})
	return marked, err
}

// Execution returns the record of one execution, or ErrNotFound.
func (s *Store) Execution(ctx context.Context, id string) (*corev1.Execution, error) {
	execution := &corev1.Execution{Id: id}
	err := s.transact(ctx, func(tx *sql.Tx) error {
		var status string
		var data []byte
		err := tx.QueryRowContext(ctx, `SELECT status, request FROM executions WHERE id = $1`, id).Scan(&status, &data)
		if errors.Is(err, sql.ErrNoRows) {
			return ErrNotFound
		} else if err != nil {
			return err
		}
		req := &coordinatorv1.SubmitRequest{}
		if err := proto.Unmarshal(data, req); err != nil {
			return err
		}
		execution.Workspace, execution.Flow, execution.Status = req.GetWorkspace(), req.GetFlow(), corev1.Status(corev1.Status_value[status])
		execution.Attempts, err = messages[corev1.Attempt](ctx, tx, `SELECT result FROM attempts WHERE execution_id = $1 ORDER BY attempt`, id)
		return err
	})
	return execution, err
}
