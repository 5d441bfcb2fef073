package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"strings"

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
		err := tx.QueryRowContext(ctx, `SELECT epoch = $2 AND status = `+running+` FROM executions WHERE id = $1`+s.holdRow, id, claim.Epoch).Scan(&held)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		if !held {
			return ErrSuperseded
		}
		return work(tx, id)
	})
}

func (s *Store) prepare(ctx context.Context) (err error) {
	// This is what fenced asks.
	held := `FROM executions WHERE id = $1 AND epoch = $2 AND status = ` + running + s.holdRow
	// A successor may record again an action that was never sent.
	s.addAction, err = s.db.PrepareContext(ctx, `INSERT INTO actions (execution_id, attempt, sequence, request) SELECT id, $3, $4, $5 `+held+`
		ON CONFLICT (execution_id, attempt, sequence) DO UPDATE SET request = excluded.request`)
	if err == nil {
		s.addEvent, err = s.db.PrepareContext(ctx, `INSERT INTO events (execution_id, sequence, event) SELECT id, $3, $4 `+held)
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
	result, err := statement.ExecContext(ctx, append(append([]any{claim.Request.GetExecutionId(), claim.Epoch}, args...), data)...)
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
		claim.Events++
	}
	return err
}

// stamp makes event the execution's next.
func (c *Claim) stamp(event *coordinatorv1.Event) {
	event.ExecutionId, event.Sequence, event.Time = c.Request.GetExecutionId(), c.Events+1, timestamppb.Now()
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
		claim.Events++
		claim.Attempts++
	}
	return event, err
}

// EventsAfter returns up to most events in all, each execution's in order, from after the sequence that is given for it.
func (s *Store) EventsAfter(ctx context.Context, after map[string]uint64, most int) ([]*coordinatorv1.Event, error) {
	// No id has a NUL, and PostgreSQL would refuse the whole object for one.
	after = maps.Clone(after)
	maps.DeleteFunc(after, func(id string, _ uint64) bool { return strings.ContainsRune(id, 0) })
	if len(after) == 0 {
		return nil, nil
	}
	object, err := json.Marshal(after)
	if err != nil {
		return nil, err
	}
	return messages[coordinatorv1.Event](ctx, s.readers, `SELECT event FROM `+s.pairs+` AS heard CROSS JOIN events
		WHERE execution_id = heard.key AND sequence > CAST(heard.value AS BIGINT) ORDER BY sequence LIMIT $2`, string(object), most)
}
