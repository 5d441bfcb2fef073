// Package board holds what replicas share and can afford to lose: leases, rate limits, a cache and
// marks of who was first. Any of it may vanish at any time, so nothing kept here is the only copy.
package board

import (
	"context"
	"fmt"
	"time"
)

// A Board is safe for concurrent use. The keys of Post, Allow, Put and First do not collide.
// A life under a millisecond is an error.
type Board interface {
	// Post puts up a note, which lapses unless it is posted again within life.
	Post(ctx context.Context, id string, note []byte, life time.Duration) error
	// Withdraw takes a note down, if it is up.
	Withdraw(ctx context.Context, id string) error
	// Notes returns those that have not lapsed, by id.
	Notes(ctx context.Context) (map[string][]byte, error)

	// Allow takes a token and returns 0, or takes nothing and says how long it is until there is one.
	Allow(ctx context.Context, key string, rate Rate) (wait time.Duration, err error)

	// Get returns what Put stored, unless it has lapsed or has made room for something else.
	Get(ctx context.Context, key string) (value []byte, found bool, err error)
	Put(ctx context.Context, key string, value []byte, life time.Duration) error

	// First is true for one caller, and then false until that caller's life has passed.
	First(ctx context.Context, key string, life time.Duration) (bool, error)

	Ping(ctx context.Context) error
	Close() error
}

// Rate is a bucket that starts with Burst tokens, and gets one back each Every. Both must be above zero.
type Rate struct {
	Burst int
	Every time.Duration
}

func (r Rate) check() error {
	if r.Burst <= 0 || r.Every <= 0 {
		return fmt.Errorf("a rate of %d at once and one every %s is not above zero", r.Burst, r.Every)
	}
	return nil
}

// checkLife is needed because Redis reads a life of zero as for ever.
func checkLife(life time.Duration) error {
	if life < time.Millisecond {
		return fmt.Errorf("a life of %s is under a millisecond", life)
	}
	return nil
}
