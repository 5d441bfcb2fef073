package runs

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/catalog"
)

type firing struct {
	schedule  *gatewayv1.Schedule
	workspace string
	due       int64
	// last is the execution that it last started; may be empty.
	last string
}

func (s *Service) keepSchedules(ctx context.Context) error {
	for {
		due, err := records.Rows(s.DB.Read(ctx), func(f *firing) []any { return []any{records.Fill(&f.schedule), &f.workspace, &f.due, &f.last} },
			`SELECT body, workspace, due_at, batch_id FROM firings JOIN definitions ON id = schedule_id WHERE due_at <= $1 ORDER BY due_at`, time.Now().UnixMilli())
		s.warn(ctx, "schedules not read", err)
		for _, f := range due {
			s.warn(ctx, "schedule not fired", s.fire(ctx, f))
		}
		select {
		case <-time.After(tick):
		case <-ctx.Done():
			return nil
		}
	}
}

// fire starts one execution, however many times have been missed. Its request id is made from the time that was
// due, so a server that is killed before it has noted the next, or a second server, starts no other.
func (s *Service) fire(ctx context.Context, f firing) error {
	ctx, err := s.within(ctx, f.workspace, "schedule "+f.schedule.GetName())
	if err != nil {
		return err
	}
	o := order{request: &gatewayv1.CreateExecutionRequest{PlanId: f.schedule.GetPlanId()}, requestID: fmt.Sprintf("%s-%d", f.schedule.GetId(), f.due), schedule: f.schedule.GetId()}
	problem, before := "", f.last
	if last, err := load(s.DB.Read(ctx), f.last); err != nil && status.Code(err) != codes.NotFound {
		return err
	} else if err == nil && !last.hasEnded() {
		problem = "Its last execution had not ended."
	} else if e, isNew, err := s.accept(ctx, o); err == nil {
		if f.last = e.GetId(); isNew {
			s.Audit(ctx, e)
		}
	} else if refusal, is := status.FromError(err); is && refusal.Code() != codes.Unavailable && ctx.Err() == nil {
		problem = refusal.Message()
	} else {
		return err
	}
	next, err := catalog.Next(f.schedule, time.Now())
	return cmp.Or(err, s.DB.Write(ctx, func(tx records.Tx) error {
		// It may have been changed meanwhile, or another gateway have been first.
		return tx.Exec(`UPDATE firings SET due_at = CASE WHEN due_at = $2 THEN $3 ELSE due_at END, batch_id = $4, error = $5 WHERE schedule_id = $1 AND batch_id = $6`,
			f.schedule.GetId(), f.due, next.UnixMilli(), f.last, problem, before)
	}))
}
