package runs

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/accounts"
)

const (
	tick = time.Second
	// sweepPause is how long an event whose announcement was lost may go unnoticed.
	sweepPause = 5 * time.Second
	// inOneGo keeps a large execution from holding up the others.
	inOneGo = 200
)

func (s *Service) track(ctx context.Context) error {
	announced, err := s.Bus.Events(ctx, "*")
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	go func() {
		for {
			select {
			case event := <-announced:
				s.stir(event.GetExecutionId())
			case <-ctx.Done():
				return
			}
		}
	}()
	for swept := (time.Time{}); ; {
		if time.Since(swept) > sweepPause {
			all, err := records.Values[string](s.DB.Read(ctx), `SELECT result_id FROM pending WHERE stage = $1`, sent)
			s.warn(ctx, "flows not swept", err)
			s.stir(all...)
			swept = time.Now()
		}
		s.warn(ctx, "flows not submitted", s.dispatch(ctx))
		s.warn(ctx, "events not taken over", s.hear(ctx))
		s.warn(ctx, "executions not attended to", s.attend(ctx))
		select {
		case <-s.work:
		case <-time.After(tick):
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *Service) stir(ids ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range ids {
		s.stirred[id] = true
		s.work.Ring()
	}
}

// dispatch submits flows under the trust that holds now. A flow that is submitted twice runs once.
func (s *Service) dispatch(ctx context.Context) error {
	tx := s.DB.Read(ctx)
	requests, err := records.Messages[*coordinatorv1.SubmitRequest](tx, `SELECT request FROM pending WHERE stage = $1 ORDER BY position LIMIT $2`, ready, inOneGo)
	if err != nil {
		return err
	}
	for _, req := range requests {
		r, err := load(tx, req.GetBatch())
		if err != nil {
			return err
		}
		w, err := accounts.Workspace(tx, r.workspace)
		if err != nil {
			return err
		}
		guard := &corev1.Guard{TrustedHosts: append(w.GetTrustedDomains(), r.GetApproval().GetUntrustedHosts()...), MailListener: s.MailListener}
		if req.Options.Environment.Guard = guard; req.GetRenewal() != nil {
			req.Renewal.Options.Environment.Guard = guard
		}
		// One that would be refused again must not hold up those behind it.
		if _, err = s.Coordinator.Submit(ctx, req); status.Code(err) == codes.InvalidArgument || status.Code(err) == codes.ResourceExhausted {
			refusal := outcome.Error("The flow could not be queued: %s", status.Convert(err).Message())
			err = s.change(ctx, r.GetId(), func(tx records.Tx, r *record) error { return s.endUnsent(tx, r, req, refusal) })
		} else if err == nil {
			err = s.DB.Write(ctx, func(tx records.Tx) error {
				return tx.Exec(`UPDATE pending SET stage = $2, request = NULL WHERE result_id = $1`, req.GetExecutionId(), sent)
			})
		}
		if err != nil {
			return err
		}
		s.stir(req.GetExecutionId())
	}
	return nil
}

// hear takes over the new events of the flows that have been stirred.
func (s *Service) hear(ctx context.Context) error {
	s.mu.Lock()
	stirred := slices.Collect(maps.Keys(s.stirred))
	clear(s.stirred)
	s.mu.Unlock()
	for some := range slices.Chunk(stirred, inOneGo) {
		after, batches := map[string]uint64{}, map[string]string{}
		for _, id := range some {
			var heard uint64
			var batch string
			if s.DB.Read(ctx).Row(`SELECT heard, batch_id FROM pending WHERE result_id = $1 AND stage = $2`, id, sent).Scan(&heard, &batch) == nil {
				after[id], batches[id] = heard, batch
			}
		}
		got, err := s.Coordinator.ListEvents(ctx, &coordinatorv1.ListEventsRequest{After: after})
		if err != nil {
			return err
		} else if len(got.GetEvents()) > 0 {
			s.stir(some...) // There may be more.
		}
		for _, event := range got.GetEvents() {
			if err := s.takeOver(ctx, batches[event.GetExecutionId()], event); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) takeOver(ctx context.Context, batch string, from *coordinatorv1.Event) error {
	id := from.GetExecutionId()
	var ended *coordinatorv1.GetExecutionResponse
	if from.GetFinished() != corev1.Status_STATUS_UNSPECIFIED {
		var err error
		if ended, err = s.Coordinator.GetExecution(ctx, &coordinatorv1.GetExecutionRequest{ExecutionId: id}); err != nil {
			return err
		}
	}
	return s.change(ctx, batch, func(tx records.Tx, r *record) error {
		// Another gateway may have been first.
		if next, err := records.Values[string](tx, `UPDATE pending SET heard = $2 WHERE result_id = $1 AND heard = $2 - 1 RETURNING result_id`, id, from.GetSequence()); next == nil {
			return err
		}
		result, err := loadResult(tx, id)
		if err != nil {
			return err
		}
		event := &gatewayv1.Event{ResultId: id, Attempt: from.GetAttempt(), Time: from.GetTime()}
		switch kind := from.GetKind().(type) {
		case *coordinatorv1.Event_AttemptStarted:
			r.Status, r.StartTime, result.Status = running, cmp.Or(r.GetStartTime(), from.GetTime()), running
			event.Kind, err = &gatewayv1.Event_AttemptStarted{AttemptStarted: result}, saveResult(tx, result)
		case *coordinatorv1.Event_StepFinished:
			event.Kind = &gatewayv1.Event_StepFinished{StepFinished: kind.StepFinished}
		case *coordinatorv1.Event_AttemptFinished:
			event.Kind = &gatewayv1.Event_AttemptFinished{AttemptFinished: kind.AttemptFinished}
		case *coordinatorv1.Event_Finished:
			return s.endFlow(tx, r, result, ended.GetExecution())
		default:
			return nil
		}
		return cmp.Or(err, s.tell(tx, r, event))
	})
}

// attend expires, cancels and ends the executions whose time has come.
func (s *Service) attend(ctx context.Context) error {
	due, err := records.Values[string](s.DB.Read(ctx), `SELECT id FROM batches WHERE attend_at <= $1 ORDER BY attend_at LIMIT $2`, time.Now().UnixMilli(), inOneGo)
	for _, id := range due {
		var open []string
		var isCancelled, isDone bool
		failure := s.change(ctx, id, func(tx records.Tx, r *record) (err error) {
			if r.hasExpired() {
				return s.expire(tx, r)
			}
			// The last first, so that a worker which is freed finds none of them to start.
			open, err = records.Values[string](tx, `SELECT result_id FROM pending WHERE batch_id = $1 AND stage <> $2 ORDER BY position DESC`, id, spare)
			isCancelled, isDone = r.GetCancelled(), len(open) == 0
			r.attendAt(time.Now().Add(tick))
			return err
		})
		if failure == nil && isDone {
			failure = s.settle(ctx, id)
		}
		for some := range slices.Chunk(open, inOneGo) {
			if failure == nil && isCancelled {
				_, failure = s.Coordinator.Cancel(ctx, &coordinatorv1.CancelRequest{ExecutionIds: some})
			}
		}
		err = cmp.Or(err, failure)
	}
	return err
}
