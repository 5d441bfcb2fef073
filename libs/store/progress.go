package store

import (
	"context"
	"database/sql"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// fenced runs work only if claim is still the newest on a running execution.
func (s *Store) fenced(ctx context.Context, claim *Claim, work func(tx *sql.Tx, id string) error) error {
	id := claim.Request.GetExecutionId()
	return s.transact(ctx, func(tx *sql.Tx) error {
		var held bool
		err := tx.QueryRowContext(ctx, `SELECT epoch = $2 AND status = $3 FROM executions WHERE id = $1`, id, claim.Epoch, running).Scan(&held)
		if err != nil {
			return err
		}
		if !held {
			return ErrSuperseded
		}
		return work(tx, id)
	})
}

// held is what fenced asks, for a statement whose first parameters are the execution, its epoch and the status of running.
const held = `FROM executions WHERE id = $1 AND epoch = $2 AND status = $3`

func (s *Store) prepare(ctx context.Context) (err error) {
	s.addAction, err = s.db.PrepareContext(ctx, `INSERT INTO actions (execution_id, attempt, sequence, request) SELECT id, $4, $5, $6 `+held)
	if err == nil {
		s.addEvent, err = s.db.PrepareContext(ctx, `INSERT INTO events (execution_id, sequence, event) SELECT id, $4, $5 `+held)
	}
	return err
}

// add runs a prepared statement, whose last parameter is the encoded message, as fenced would.
func add(ctx context.Context, statement *sql.Stmt, claim *Claim, message proto.Message, args ...any) error {
	defer startSpan(ctx).End()
	data, err := proto.Marshal(message)
	if err != nil {
		return err
	}
	result, err := statement.ExecContext(ctx, append(append([]any{claim.Request.GetExecutionId(), claim.Epoch, running}, args...), data)...)
	if err != nil {
		return err
	}
	rows, err := result.RowsAffected()
	if err == nil && rows == 0 {
		return ErrSuperseded
	}
	return err
}

// RecordAction stores an action before it is sent.
func (s *Store) RecordAction(ctx context.Context, claim *Claim, action *corev1.ActionId, request proto.Message) error {
	packed, err := anypb.New(request)
	if err != nil {
		return err
	}
	return add(ctx, s.addAction, claim, packed, action.GetAttempt(), action.GetSequence())
}

// RecordEvent stores event, filling in its execution, number and time.
func (s *Store) RecordEvent(ctx context.Context, claim *Claim, event *coordinatorv1.Event) error {
	claim.stamp(event)
	err := add(ctx, s.addEvent, claim, event, event.GetSequence())
	if err == nil {
		claim.events++
	}
	return err
}

// stamp makes event the execution's next.
func (c *Claim) stamp(event *coordinatorv1.Event) {
	event.ExecutionId, event.Sequence, event.Time = c.Request.GetExecutionId(), c.events+1, timestamppb.Now()
}

// EndAttempt stores an attempt's result and returns the event that says so. If
// the attempt is the last, its status becomes the execution's.
func (s *Store) EndAttempt(ctx context.Context, claim *Claim, attempt *corev1.Attempt, last bool) (*coordinatorv1.Event, error) {
	event := &coordinatorv1.Event{Attempt: attempt.GetNumber(), Kind: &coordinatorv1.Event_AttemptFinished{AttemptFinished: attempt.GetOutcome()}}
	err := s.fenced(ctx, claim, func(tx *sql.Tx, id string) error {
		if last {
			status := attempt.GetOutcome().GetStatus()
			event.Kind = &coordinatorv1.Event_Finished{Finished: status}
			if _, err := tx.ExecContext(ctx, `UPDATE executions SET status = $2 WHERE id = $1`, id, status.String()); err != nil {
				return err
			}
		}
		if err := insert(ctx, tx, `INSERT INTO attempts (execution_id, attempt, result) VALUES ($1, $2, $3)`, attempt, id, attempt.GetNumber()); err != nil {
			return err
		}
		claim.stamp(event)
		return insert(ctx, tx, `INSERT INTO events (execution_id, sequence, event) VALUES ($1, $2, $3)`, event, id, event.GetSequence())
	})
	if err == nil {
		claim.events++
	}
	return event, err
}

// EventsAfter returns up to most events in all, each execution's in order, from after the sequence that is given for it.
func (s *Store) EventsAfter(ctx context.Context, after map[string]uint64, most int) (all []*coordinatorv1.Event, err error) {
	err = s.transact(ctx, func(tx *sql.Tx) error {
		for id, sequence := range after {
			events, err := messages[coordinatorv1.Event](ctx, tx, `SELECT event FROM events WHERE execution_id = $1 AND sequence > $2 ORDER BY sequence LIMIT $3`, id, sequence, most-len(all))
			if all = append(all, events...); err != nil || len(all) == most {
				return err
			}
		}
		return nil
	})
	return all, err
}
