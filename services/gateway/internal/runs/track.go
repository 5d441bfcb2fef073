package runs

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/libs/store"
)

const (
	tick = time.Second
	// sweepPause is how long an event whose announcement was lost may go unnoticed.
	sweepPause = 5 * time.Second
	// inOneGo keeps a large execution from holding up the others.
	inOneGo = 200
)

func (s *Service) track(ctx context.Context) {
	s.warn(ctx, "events not listened to", s.Bus.OnEvent(ctx, func(id string) { s.stir(id) }))
	for swept := (time.Time{}); ; {
		if time.Since(swept) > sweepPause {
			s.sweep(ctx)
			swept = time.Now()
		}
		s.round(ctx)
		select {
		case <-s.work:
		case <-time.After(tick):
		case <-ctx.Done():
			return
		}
	}
}

func (s *Service) sweep(ctx context.Context) {
	all, err := records.Values[string](s.DB.Read(ctx), `SELECT result_id FROM pending WHERE stage = $1`, sent)
	s.warn(ctx, "flows not swept", cmp.Or(err, s.endAbandoned(ctx)))
	s.stir(all...)
}

func (s *Service) round(ctx context.Context) {
	s.warn(ctx, "flows not submitted", s.dispatch(ctx))
	s.warn(ctx, "events not taken over", s.hear(ctx))
	s.warn(ctx, "executions not attended to", s.attend(ctx))
}

// CatchUp ends the executions that an earlier process left, so that none is seen to be running.
func (s *Service) CatchUp(ctx context.Context) {
	s.sweep(ctx)
	s.round(ctx)
}

func (s *Service) stir(ids ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range ids {
		s.stirred[id] = true
		s.work.Ring()
	}
}

// hear takes over the new events of the flows that have been stirred.
func (s *Service) hear(ctx context.Context) error {
	s.mu.Lock()
	stirred := slices.Collect(maps.Keys(s.stirred))
	clear(s.stirred)
	s.mu.Unlock()
	for some := range slices.Chunk(stirred, inOneGo) {
		if err := s.hearSome(ctx, some); err != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			// They are tried again at the next tick.
			for _, id := range stirred {
				s.stirred[id] = true
			}
			return err
		}
	}
	return nil
}

// A following is how far a flow's events have been taken over.
type following struct {
	id, batch string
	heard     uint64
}

func (s *Service) hearSome(ctx context.Context, ids []string) error {
	// With the stage as it is, SQLite would walk its index, which has every flow in the queue.
	list, args := records.List(ids, sent)
	flows, err := records.Rows(s.DB.Read(ctx), func(f *following) []any { return []any{&f.id, &f.batch, &f.heard} },
		`SELECT result_id, batch_id, heard FROM pending WHERE result_id IN `+list+` AND stage || '' = $1`, args...)
	if err != nil || flows == nil {
		return err
	}
	after, batches := map[string]uint64{}, map[string]string{}
	for _, f := range flows {
		after[f.id], batches[f.id] = f.heard, f.batch
	}
	got, err := s.Coordinator.ListEvents(ctx, &coordinatorv1.ListEventsRequest{After: after})
	if err != nil || len(got.GetEvents()) == 0 {
		return err
	} else if got.GetMore() {
		s.stir(ids...)
	}
	// A transaction for each event would be most of a step's cost.
	for events := range slices.Chunk(got.GetEvents(), inOneGo) {
		ended, byBatch := map[string]*corev1.Execution{}, map[string][]*coordinatorv1.Event{}
		for _, event := range events {
			id := event.GetExecutionId()
			if byBatch[batches[id]] = append(byBatch[batches[id]], event); event.GetFinished() != corev1.Status_STATUS_UNSPECIFIED {
				whole, err := s.Coordinator.GetExecution(ctx, &coordinatorv1.GetExecutionRequest{ExecutionId: id})
				if ended[id] = whole.GetExecution(); err != nil {
					return err
				}
			}
		}
		if err := s.takeOverAll(ctx, byBatch, ended); store.IsOutage(err) {
			return err
		} else if err != nil {
			// One execution's trouble must not hold up the others. The next sweep comes back to it.
			for batch, own := range byBatch {
				s.warn(ctx, "events not taken over", s.takeOverAll(ctx, map[string][]*coordinatorv1.Event{batch: own}, ended))
			}
		}
	}
	return nil
}

// takeOverAll is one transaction. ended holds the flows whose last events are among these.
func (s *Service) takeOverAll(ctx context.Context, byBatch map[string][]*coordinatorv1.Event, ended map[string]*corev1.Execution) error {
	return s.DB.Write(ctx, func(tx records.Tx) (err error) {
		for batch, events := range byBatch {
			err = cmp.Or(err, change(tx, batch, func(tx records.Tx, r *record) (err error) {
				for _, event := range events {
					err = cmp.Or(err, s.takeOver(tx, r, event, ended[event.GetExecutionId()]))
				}
				return err
			}))
		}
		return err
	})
}

// takeOver needs ended only for a flow's last event.
func (s *Service) takeOver(tx records.Tx, r *record, from *coordinatorv1.Event, ended *corev1.Execution) error {
	id := from.GetExecutionId()
	// Another gateway may have been first.
	if next, err := records.Values[string](tx, `UPDATE pending SET heard = $2 WHERE result_id = $1 AND heard + 1 = $2 RETURNING result_id`, id, from.GetSequence()); next == nil {
		return err
	}
	event := &gatewayv1.Event{ResultId: id, Attempt: from.GetAttempt(), Time: from.GetTime()}
	switch kind := from.GetKind().(type) {
	case *coordinatorv1.Event_AttemptStarted:
		result, err := loadResult(tx, id)
		r.Status, r.StartTime, result.Status = running, cmp.Or(r.GetStartTime(), from.GetTime()), running
		if event.Kind = (&gatewayv1.Event_AttemptStarted{AttemptStarted: result}); err != nil {
			return err
		} else if err := saveResult(tx, result); err != nil {
			return err
		}
	case *coordinatorv1.Event_StepFinished:
		event.Kind = &gatewayv1.Event_StepFinished{StepFinished: kind.StepFinished}
	case *coordinatorv1.Event_AttemptFinished:
		event.Kind = &gatewayv1.Event_AttemptFinished{AttemptFinished: kind.AttemptFinished}
	case *coordinatorv1.Event_Finished:
		result, err := loadResult(tx, id)
		if err != nil {
			return err
		}
		return s.endFlow(tx, r, result, ended)
	default:
		return nil
	}
	return s.tell(tx, r, event)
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
