package coordinator

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/qamesh/qamesh/libs/store"
	"github.com/qamesh/qamesh/libs/telemetry"
)

const (
	// lookPause is how often the database is asked unprompted.
	lookPause = time.Second
	// leaseLife is how long a lost coordinator's flows wait.
	leaseLife = 4 * time.Second
	// claimsAtOnce bounds how long other coordinators wait for their turn.
	claimsAtOnce = 32
	// queueTopic is nudged when there may be work for another coordinator.
	queueTopic = "queue"
)

// errStopping ends the flows that outlast the drain, unless they are handed over. One with retries left is taken up at the next start.
var errStopping = errors.New("the coordinator is stopping")

func (s *server) nudge() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *server) nudgeAll() {
	if s.nudge(); s.Successors {
		s.Bus.Nudge(queueTopic, "")
	}
}

// work keeps the workers busy from the queue in the database. It stops if a result cannot
// be recorded, unless by an outage: running on would lose more of them.
func (s *server) work(ctx context.Context) error {
	ctx, stopTaking := context.WithCancel(ctx)
	defer stopTaking()
	defer context.AfterFunc(s.sound, stopTaking)()
	lasting := context.WithoutCancel(ctx)
	if err := s.Bus.OnNudge(ctx, queueTopic, func(string) { s.nudge() }); err != nil {
		return err
	}
	var leasing sync.WaitGroup
	s.renewLease(ctx)
	leasing.Go(func() { every(s.held, func() { s.renewLease(s.held) }) })
	s.takeWork(ctx)

	deadline := time.AfterFunc(s.Drain, func() {
		if s.HandsOver {
			s.handOver(errHandedOver)
		} else if s.Drain > 0 {
			s.interruptAll(errStopping)
		}
		s.interruptAll(nil)
	})
	defer deadline.Stop()
	draining, drained := context.WithCancel(lasting)
	leasing.Go(func() { every(draining, func() { s.check(draining, s.attend(draining, false)) }) })
	s.flights.Wait()
	drained()
	s.handOver(errHandedOver)
	leasing.Wait()

	last, cancel := context.WithTimeout(lasting, leaseLife)
	defer cancel()
	s.check(last, s.Store.EndLeases(last, s.owner.ID))
	return context.Cause(s.sound)
}

// every calls do each lookPause, until ctx ends.
func every(ctx context.Context, do func()) {
	for tick := time.Tick(lookPause); ; do() {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

func (s *server) renewLease(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, leaseLife)
	defer cancel()
	// Other calls show what is wrong with the database.
	held, _ := s.Store.Lease(ctx, s.owner.ID, s.owner.ID, leaseLife)
	s.leased.Store(held)
}

func (s *server) takeWork(ctx context.Context) {
	s.check(ctx, s.attend(ctx, true))
	for tick := time.Tick(lookPause); ; {
		s.check(ctx, s.fillWorkers(ctx))
		select {
		case <-ctx.Done():
			return
		case <-s.wake:
		// Another process may have let go of a lock, or have died holding it.
		case <-tick:
			s.check(ctx, s.attend(ctx, true))
			if err := s.Sweep(ctx); err != nil {
				s.Log.WarnContext(ctx, "abandoned runs not swept", "error", err)
			}
		}
	}
}

func (s *server) check(ctx context.Context, err error) {
	switch {
	case err == nil, ctx.Err() != nil:
	case store.IsOutage(err):
		s.Log.WarnContext(ctx, "the database cannot be reached", "error", err)
	default:
		s.fail(fmt.Errorf("take an execution: %w", err))
	}
}

// attend interrupts the flights that have been cancelled. With adopts, it takes up the running executions that
// have no coordinator, however many it has already: their browsers are waiting.
func (s *server) attend(ctx context.Context, adopts bool) error {
	s.claiming.Lock()
	defer s.claiming.Unlock()
	holdings, err := s.Store.Holdings(ctx, s.owner)
	for _, each := range holdings {
		if flying := s.flying(each.ID); flying != nil && each.Cancelled {
			flying.interrupt(nil)
		} else if flying == nil && adopts && s.leased.Load() {
			claim, err := s.Store.ClaimRunning(context.WithoutCancel(ctx), s.owner, each)
			if errors.Is(err, store.ErrNotFound) {
				continue
			} else if err != nil {
				return err
			}
			s.metrics.takeovers.Inc()
			s.launch(claim)
		}
	}
	return err
}

func (s *server) flying(id string) *flight {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.running[id]
}

func (s *server) fillWorkers(ctx context.Context) error {
	s.claiming.Lock()
	defer s.claiming.Unlock()
	slots, room := s.room()
	if room <= 0 || !s.leased.Load() || !s.staffed() || ctx.Err() != nil {
		return nil
	}
	claims, err := s.Store.ClaimNext(context.WithoutCancel(ctx), s.owner, s.meeting(slots), min(room, claimsAtOnce))
	for _, claim := range claims {
		s.launch(claim)
	}
	if len(claims) == min(room, claimsAtOnce) {
		s.nudgeAll()
	}
	return err
}

// launch runs a claim in a worker. The caller has held claiming since before it was made.
func (s *server) launch(claim *store.Claim) {
	f, land := s.board(s.flows, claim, 1)
	s.flights.Go(func() { land(f.execute()) })
}

// board lists a claim as running, in that many workers, until land is told how it ended.
func (s *server) board(ctx context.Context, claim *store.Claim, workers int) (f *flight, land func(error)) {
	f, id := &flight{server: s, claim: claim}, claim.Request.GetExecutionId()
	f.live, f.interrupt = context.WithCancelCause(ctx)
	f.release = sync.OnceFunc(func() {
		defer s.nudge()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.working -= workers
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running[id], s.working = f, s.working+workers
	return f, func(err error) {
		if err != nil && !mustLetGo(err) {
			s.fail(fmt.Errorf("record execution %s: %w", id, err))
		} else if err != nil {
			s.Log.InfoContext(telemetry.Under(f.origin(ctx), claim.Traceparent), "flow let go", "cause", err)
		}
		s.mu.Lock()
		if s.running[id] == f {
			delete(s.running, id)
		}
		s.mu.Unlock()
		f.interrupt(nil)
		f.release()
		s.nudge()
	}
}
