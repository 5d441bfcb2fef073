package runs

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/grpc"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

const mostWatchers = 500

// watch calls look now, and then whenever the execution may have a new event, until it is done. It stops if the caller loses their access.
func (s *Service) watch(ctx context.Context, id string, giveUp <-chan time.Time, look func(*record) (done bool, err error)) error {
	bell, workspace := call.NewBell(), call.Who(ctx).In()
	s.mu.Lock()
	if s.watching[workspace] >= mostWatchers {
		s.mu.Unlock()
		return call.TooFast(5*time.Second, "a workspace may have %d streams and waits at once", mostWatchers)
	} else if s.watchers[id] == nil {
		s.watchers[id] = map[call.Bell]bool{}
	}
	s.watchers[id][bell] = true
	s.watching[workspace]++
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.watching[workspace]--
		if delete(s.watchers[id], bell); len(s.watchers[id]) == 0 {
			delete(s.watchers, id)
		}
	}()
	for {
		r, err := load(s.DB.Read(ctx), id)
		if err = cmp.Or(err, call.Who(ctx).Still(ctx)); err != nil {
			return err
		}
		if done, err := look(r); done || err != nil {
			return err
		}
		select {
		case <-bell:
		case <-time.After(tick):
		case <-giveUp:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Service) WaitExecution(ctx context.Context, req *gatewayv1.WaitExecutionRequest) (*gatewayv1.WaitExecutionResponse, error) {
	patience := 10 * time.Minute
	if req.GetTimeout() != nil {
		patience = req.GetTimeout().AsDuration()
	}
	if err := s.watch(ctx, req.GetId(), time.After(patience), func(r *record) (bool, error) { return r.hasEnded(), nil }); err != nil {
		return nil, err
	}
	e, err := whole(s.DB.Read(ctx), req.GetId())
	return &gatewayv1.WaitExecutionResponse{Execution: e}, err
}

func (s *Service) WatchExecution(req *gatewayv1.WatchExecutionRequest, stream grpc.ServerStreamingServer[gatewayv1.WatchExecutionResponse]) error {
	ctx, after, open := stream.Context(), req.GetAfter(), false
	return s.watch(ctx, req.GetId(), nil, func(r *record) (bool, error) {
		if !open {
			// The header tells a WebSocket that the call has been let in.
			if open = true; stream.SendHeader(map[string][]string{"qamesh-execution": {r.GetId()}}) != nil {
				return true, ctx.Err()
			}
		}
		// The record was read first, so if it has ended, these events include the last.
		for {
			events, err := records.Messages[*gatewayv1.Event](s.DB.Read(ctx), `SELECT body FROM batch_events WHERE batch_id = $1 AND sequence > $2 ORDER BY sequence LIMIT $3`, r.GetId(), after, inOneGo)
			for _, event := range events {
				after, event.Links = event.GetSequence(), s.links(r.workspace, event)
				if err := stream.Send(&gatewayv1.WatchExecutionResponse{Event: event}); err != nil || event.GetFinished() != nil {
					return true, err
				}
			}
			if err != nil || len(events) < inOneGo {
				return r.hasEnded(), err
			}
		}
	})
}
