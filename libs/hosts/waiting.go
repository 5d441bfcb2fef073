package hosts

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/qamesh/qamesh/libs/rpc"
)

const (
	// stalled is how late an agent must be to have been paused, or cut off.
	stalled = 2 * time.Second
	// leastLeft lets a wait that has been taken over see the page settle.
	leastLeft = 5 * time.Second
)

// Left is what remains of a task's timeout. It is all of it, unless the task has been begun before.
func Left(ctx context.Context, timeout time.Duration) time.Duration {
	return max(min(timeout, leastLeft), timeout-rpc.Origin(ctx).GetWaited().AsDuration())
}

// poll looks until done, or until timeout has passed since the first look. One
// that has stalled looks once more, since what it last saw may be old.
func poll(timeout time.Duration, look func(wait *durationpb.Duration) error, done func() bool) error {
	err := look(nil)
	for deadline, late := time.Now().Add(timeout), false; err == nil && !done(); {
		left := time.Until(deadline)
		if left <= 0 && (late || left > -stalled) {
			break
		}
		err, late = look(durationpb.New(max(0, left))), left <= 0
	}
	return err
}
