package store

import (
	"context"
	"database/sql"
	"errors"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Abandon ends every unfinished execution of a queue with the given outcome.
// Each keeps the steps that it had finished, and none is run again.
func (s *Store) Abandon(ctx context.Context, queue string, outcome *corev1.Outcome) error {
	// Those that its gateway had not yet handed on are ended by the next.
	if err := s.transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE pending SET queue = '' WHERE queue = $1`, queue)
		return err
	}); err != nil {
		return err
	}
	for {
		var claim *Claim
		err := s.transact(ctx, func(tx *sql.Tx) error {
			const open = `SELECT id FROM executions WHERE queue = $1 AND status = `
			var id string
			err := tx.QueryRowContext(ctx, open+running+` UNION ALL `+open+queued+` LIMIT 1`, queue).Scan(&id)
			if err == nil {
				claim, err = take(ctx, tx, Owner{Queue: queue}, id, "", "TRUE")
			}
			return err
		})
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		attempt, _, err := s.Unfinished(ctx, claim)
		if attempt.Outcome = outcome; err == nil {
			_, err = s.EndAttempt(ctx, claim, attempt, true)
		}
		if err != nil {
			return err
		}
	}
}

// Unfinished returns as much as is on record of the attempt that has not ended, and whether it may have acted.
func (s *Store) Unfinished(ctx context.Context, claim *Claim) (attempt *corev1.Attempt, acted bool, err error) {
	id := claim.Request.GetExecutionId()
	events, err := messages[coordinatorv1.Event](ctx, s.db, `SELECT event FROM events WHERE execution_id = $1 ORDER BY sequence`, id)
	if attempt = openAttempt(events); err == nil {
		err = s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM actions WHERE execution_id = $1 AND attempt = $2)`, id, attempt.GetNumber()).Scan(&acted)
	}
	return attempt, acted, err
}

// openAttempt rebuilds, from an execution's events, the attempt that never ended.
func openAttempt(events []*coordinatorv1.Event) *corev1.Attempt {
	attempt := &corev1.Attempt{Number: 1, FailedStep: 1}
	for _, event := range events {
		switch kind := event.GetKind().(type) {
		case *coordinatorv1.Event_AttemptStarted:
			attempt.StartTime, attempt.Steps, attempt.FailedStep = event.GetTime(), nil, 1
		case *coordinatorv1.Event_StepFinished:
			attempt.Steps = append(attempt.Steps, kind.StepFinished)
			if kind.StepFinished.GetOutcome().GetStatus() == corev1.Status_STATUS_PASS && int(attempt.GetFailedStep()) == len(attempt.GetSteps()) {
				attempt.FailedStep++
			}
		case *coordinatorv1.Event_AttemptFinished:
			attempt = &corev1.Attempt{Number: event.GetAttempt() + 1, FailedStep: 1}
		}
	}
	return attempt
}
