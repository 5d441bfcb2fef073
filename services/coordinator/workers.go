package coordinator

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/qamesh/qamesh/libs/store"
)

const lockPause = time.Second

// errStopping ends the flows that outlast the drain. One with retries left is taken up by the next coordinator.
var errStopping = errors.New("the coordinator is stopping")

func (s *server) nudge() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// work keeps the workers busy from the queue in the database. It stops if a
// result cannot be recorded: running on would lose more of them.
func (s *server) work(ctx context.Context) error {
	workers, ctx := errgroup.WithContext(ctx)
	flows, interrupt := context.WithCancelCause(context.WithoutCancel(ctx))
	defer interrupt(nil)
	if s.Drain == 0 {
		flows = ctx
	} else {
		context.AfterFunc(ctx, func() { time.AfterFunc(s.Drain, func() { interrupt(errStopping) }) })
	}
	workers.Go(func() error {
		for {
			if err := s.fillWorkers(ctx, flows, workers); err != nil && ctx.Err() == nil {
				return fmt.Errorf("take an execution: %w", err)
			}
			select {
			case <-ctx.Done():
				return nil
			case <-s.wake:
			// Another process may have let go of a lock, or have died holding it.
			case <-time.After(lockPause):
				if err := s.Sweep(ctx); err != nil {
					s.Log.WarnContext(ctx, "abandoned runs not swept", "error", err)
				}
			}
		}
	})
	return workers.Wait()
}

func (s *server) fillWorkers(ctx, flows context.Context, workers *errgroup.Group) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A flow that is only saving its evidence needs no worker, but no more may do so than there are workers.
	for s.working < s.Workers && len(s.running) < 2*s.Workers {
		claim, err := s.Store.ClaimNext(ctx, s.Queue)
		if errors.Is(err, store.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		id := claim.Request.GetExecutionId()
		ctx, cancel := context.WithCancelCause(flows)
		s.running[id] = cancel
		s.working++
		release := sync.OnceFunc(func() {
			defer s.nudge()
			s.mu.Lock()
			defer s.mu.Unlock()
			s.working--
		})
		workers.Go(func() error {
			defer s.nudge()
			defer release()
			defer func() {
				s.mu.Lock()
				defer s.mu.Unlock()
				cancel(nil)
				delete(s.running, id)
			}()
			if err := s.execute(ctx, claim, release); err != nil && !errors.Is(err, store.ErrSuperseded) {
				return fmt.Errorf("record execution %s: %w", id, err)
			}
			return nil
		})
	}
	return nil
}

// timestamp is the time in milliseconds, made different for each attempt.
func (s *server) timestamp() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastStamp = max(s.lastStamp+1, time.Now().UnixMilli())
	return s.lastStamp
}
