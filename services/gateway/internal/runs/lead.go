package runs

import (
	"cmp"
	"context"
	"crypto/rand"
	"sync"
	"time"
)

const (
	trackerLease = "tracker"
	leaseLife    = 4 * time.Second
	// The gateways nudge one another on these: about work for the tracker, and about an execution that has a new event.
	workTopic, eventTopic = "work", "event"
)

func (s *Service) wakeTracker() {
	s.work.Ring()
	s.Bus.Nudge(workTopic, "")
}

func (s *Service) wakeWatchers(execution string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for bell := range s.watchers[execution] {
		bell.Ring()
	}
}

// lead runs the tracker for as long as this gateway has the lease. Two at once would only do the same work twice.
func (s *Service) lead(ctx context.Context) error {
	if err := cmp.Or(s.Bus.OnNudge(ctx, workTopic, func(string) { s.work.Ring() }), s.Bus.OnNudge(ctx, eventTopic, s.wakeWatchers)); err != nil {
		return err
	}
	me := rand.Text()
	var tracking sync.WaitGroup
	var resign context.CancelFunc
	for ctx.Err() == nil {
		held, err := s.Leases.Lease(ctx, trackerLease+" "+s.Queue, me, leaseLife)
		if s.warn(ctx, "lease not renewed", err); held && resign == nil {
			term, end := context.WithCancel(ctx)
			tracking.Go(func() { s.track(term) })
			resign = end
		} else if !held && resign != nil {
			resign()
			tracking.Wait()
			resign = nil
		}
		select {
		case <-time.After(tick):
		case <-ctx.Done():
		}
	}
	tracking.Wait()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), tick)
	defer cancel()
	s.warn(last, "lease not ended", s.Leases.EndLeases(last, me))
	return nil
}
