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
	return s.takeOver(ctx, queue, queued, func(claim *Claim, attempt *corev1.Attempt, _ bool) error {
		attempt.Outcome = outcome
		_, err := s.EndAttempt(ctx, claim, attempt, true)
		return err
	})
}

// Recover readies a queue whose coordinator has gone for another. An attempt that had not yet acted starts
// again. One that had is never repeated: it ends with the given outcome, and so does its execution unless it has retries left.
func (s *Store) Recover(ctx context.Context, queue string, outcome *corev1.Outcome) error {
	return s.takeOver(ctx, queue, running, func(claim *Claim, attempt *corev1.Attempt, acted bool) error {
		if attempt.Outcome = outcome; acted {
			last := attempt.GetNumber() > claim.Request.GetOptions().GetRetries()
			if _, err := s.EndAttempt(ctx, claim, attempt, last); err != nil || last {
				return err
			}
		}
		return s.fenced(ctx, claim, func(tx *sql.Tx, id string) error {
			_, err := tx.ExecContext(ctx, `UPDATE executions SET status = $2 WHERE id = $1`, id, queued)
			return err
		})
	})
}

// takeOver claims each execution that is running or has the other status, and gives settle its open attempt.
func (s *Store) takeOver(ctx context.Context, queue, other string, settle func(claim *Claim, attempt *corev1.Attempt, acted bool) error) error {
	for {
		claim, err := s.claim(ctx, `SELECT position FROM executions WHERE queue = $2 AND status IN ($1, $3) LIMIT 1`, queue, other)
		if errors.Is(err, ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		var attempt *corev1.Attempt
		var acted bool
		err = s.fenced(ctx, claim, func(tx *sql.Tx, id string) error {
			events, err := messages[coordinatorv1.Event](ctx, tx, `SELECT event FROM events WHERE execution_id = $1 ORDER BY sequence`, id)
			attempt = openAttempt(events)
			return errors.Join(err, tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM actions WHERE execution_id = $1 AND attempt = $2)`, id, attempt.GetNumber()).Scan(&acted))
		})
		if err == nil {
			err = settle(claim, attempt, acted)
		}
		if err != nil {
			return err
		}
	}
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
