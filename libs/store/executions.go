package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

var (
	queued  = corev1.Status_STATUS_QUEUED.String()
	running = corev1.Status_STATUS_RUNNING.String()
)

// Claim is a coordinator's right to run one execution and write its results, one at a time.
type Claim struct {
	Request *coordinatorv1.SubmitRequest
	// Epoch is higher than that of every earlier claim on the execution.
	Epoch uint64
	// Traceparent is the W3C trace context of the request; may be empty.
	Traceparent string
	// Attempts counts those that have ended under earlier claims.
	Attempts uint32
	// events counts those on record. No other claim can add to them while this one holds.
	events uint64
}

// Enqueue records a request in the named queue. It does nothing if the
// execution's id is known already.
func (s *Store) Enqueue(ctx context.Context, queue string, req *coordinatorv1.SubmitRequest, traceparent string) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		id := req.GetExecutionId()
		var known bool
		if err := tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM executions WHERE id = $1)`, id).Scan(&known); err != nil || known {
			return err
		}
		err := insert(ctx, tx, `INSERT INTO executions (id, workspace, queue, name, file, status, traceparent, created_at, login_id, batch, parallelism, request)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) ON CONFLICT (id) DO NOTHING`, req,
			id, req.GetWorkspace(), queue, req.GetFlow().GetName(), req.GetFlow().GetFile(), queued, traceparent, time.Now().UnixMilli(), req.GetLoginExecutionId(),
			req.GetBatch(), req.GetParallelism())
		if err != nil {
			return err
		}
		return addOrder(ctx, tx, req)
	})
}

// ClaimNext takes the oldest waiting execution of a queue, passing over any that waits for another
// to end, for a lock that one in any queue holds, or for room in its batch. It returns ErrNotFound if none is ready.
func (s *Store) ClaimNext(ctx context.Context, queue string) (*Claim, error) {
	return s.claim(ctx, `SELECT position FROM executions AS waiting WHERE queue = $2 AND status = $3
		AND batch NOT IN (SELECT batch FROM executions WHERE queue = $2 AND status = $1 AND parallelism > 0 GROUP BY batch HAVING COUNT(*) >= MAX(parallelism)) AND NOT EXISTS
		(SELECT 1 FROM executions AS login WHERE login.id = waiting.login_id AND login.queue = $2 AND login.position < waiting.position AND login.status IN ($1, $3))
		AND NOT EXISTS (SELECT 1 FROM waits CROSS JOIN executions AS earlier
			WHERE waits.execution_id = waiting.id AND earlier.id = waits.for_id AND earlier.queue = $2 AND earlier.position < waiting.position AND earlier.status IN ($1, $3))
		AND NOT EXISTS (SELECT 1 FROM locks AS wanted CROSS JOIN executions AS holder CROSS JOIN locks AS held
			WHERE wanted.execution_id = waiting.id AND holder.workspace = waiting.workspace AND holder.status = $1 AND held.execution_id = holder.id AND held.name = wanted.name)
		ORDER BY position LIMIT 1`, queue, queued)
}

// Waiting counts the executions that wait in a queue, up to most.
func (s *Store) Waiting(ctx context.Context, queue string, most int) (count uint32, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT COUNT(*) FROM (SELECT 1 FROM executions WHERE queue = $1 AND status = $2 LIMIT $3) AS some`, queue, queued, most).Scan(&count)
	return count, err
}

// ClaimQueued takes one execution out of turn. It returns ErrNotFound unless
// that execution is waiting in the queue.
func (s *Store) ClaimQueued(ctx context.Context, queue, id string) (*Claim, error) {
	return s.claim(ctx, `SELECT position FROM executions WHERE queue = $2 AND status = $3 AND id = $4`, queue, queued, id)
}

// claim takes the execution that pick selects; pick's parameters start at $2.
func (s *Store) claim(ctx context.Context, pick string, args ...any) (*Claim, error) {
	claim := &Claim{Request: &coordinatorv1.SubmitRequest{}}
	var request []byte
	err := s.transact(ctx, func(tx *sql.Tx) error {
		return tx.QueryRowContext(ctx,
			`UPDATE executions SET status = $1, epoch = epoch + 1 WHERE position = (`+pick+`) RETURNING epoch, traceparent, request,
			(SELECT COALESCE(MAX(sequence), 0) FROM events WHERE execution_id = executions.id), (SELECT COUNT(*) FROM attempts WHERE execution_id = executions.id)`,
			append([]any{running}, args...)...).Scan(&claim.Epoch, &claim.Traceparent, &request, &claim.events, &claim.Attempts)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, err
	}
	return claim, proto.Unmarshal(request, claim.Request)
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
