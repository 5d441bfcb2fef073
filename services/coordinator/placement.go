package coordinator

import (
	"context"
	"slices"
	"time"

	"github.com/qamesh/qamesh/libs/fleet"
	"github.com/qamesh/qamesh/libs/flow"
)

// Whether there is a place for a flow, and on which host.

// shunFor outlasts a dead host's place in the directory.
const shunFor = 7 * time.Second

// staffed is false while a flow that started would only run out of time.
func (s *server) staffed() bool {
	return s.Bus.Connected() && !slices.ContainsFunc([]string{"interpretation", "navigation", "discovery", "healing", "verification"}, func(agent string) bool { return s.Fleet.Of(agent) == nil })
}

// room returns the slots of each host, and how many more flows this coordinator should take: no more than its share.
func (s *server) room() (slots map[string]int, room int) {
	slots, all := map[string]int{}, 0
	peers := max(1, len(s.Fleet.Of(fleet.Coordinator)))
	s.mu.Lock()
	defer s.mu.Unlock()
	for address, since := range s.shunned {
		if time.Since(since) > shunFor {
			delete(s.shunned, address)
		}
	}
	for _, host := range s.Fleet.Of(fleet.BrowserHost) {
		if _, shunned := s.shunned[host.GetAddress()]; !shunned && host.GetSlots() > 0 && slots[host.GetAddress()] == 0 {
			slots[host.GetAddress()] = int(host.GetSlots())
			all += int(host.GetSlots())
		}
	}
	// A flow that is only saving its evidence needs no worker, but it keeps its slot.
	share := (all + peers - 1) / peers
	for _, f := range s.running {
		if slots[f.claim.Host] > 0 {
			share--
		}
	}
	return slots, min(s.Workers-s.working, share)
}

// meeting returns those of the slots whose hosts meet a need.
func (s *server) meeting(slots map[string]int) func(need string) map[string]int {
	met := map[string]map[string]int{}
	for _, need := range flow.Needs {
		met[need] = map[string]int{}
		for _, host := range s.Fleet.Of(fleet.BrowserHost) {
			offers := slices.Concat([]string{""}, host.GetBrowsers(), host.GetOthers())
			if slices.Contains(offers, flow.NeedsSetup) {
				offers = []string{flow.NeedsSetup}
			}
			if count := slots[host.GetAddress()]; count > 0 && (!host.GetSelective() || slices.Contains(offers, need)) {
				met[need][host.GetAddress()] = count
			}
		}
	}
	return func(need string) map[string]int { return met[need] }
}

func (s *server) shun(ctx context.Context, host string, why error) {
	s.Log.WarnContext(ctx, "flow turned away", "host", host, "error", why)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shunned[host] = time.Now()
}

// move gives a retry another host, and returns once that has room or the flow is interrupted. In the queue it would
// lose its locks, and any password that has been taken out of its record.
func (f *flight) move(ctx context.Context) error {
	for tick := time.Tick(lookPause); ; {
		slots, _ := f.room()
		slots = f.meeting(slots)(flow.Need(f.claim.Request.GetFlow().GetProgram(), f.claim.Request.GetOptions().GetPlatform()))
		if slots[f.claim.Host] == 0 && len(slots) > 0 {
			host, err := f.Store.Move(context.WithoutCancel(ctx), f.claim, slots)
			if err != nil {
				return err
			}
			f.mu.Lock()
			f.claim.Host = host
			f.mu.Unlock()
		}
		for _, host := range f.Fleet.Of(fleet.BrowserHost) {
			if host.GetAddress() == f.claim.Host && int(host.GetBusy()) < slots[f.claim.Host] {
				return nil
			}
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return nil
		case <-f.held.Done():
			return errHandedOver
		}
	}
}
