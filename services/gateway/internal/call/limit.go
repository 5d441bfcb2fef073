package call

import (
	"context"
	"time"

	"github.com/qamesh/qamesh/libs/board"
)

// A Limit gives each key a rate of its own, over all the gateways. While their board is lost, each keeps to it alone.
type Limit struct {
	shared, own board.Board
	rate        board.Rate
}

// NewLimit allows burst at once, and then so many a second.
func NewLimit(shared board.Board, perSecond float64, burst int) *Limit {
	return &Limit{shared, board.NewMemory(), board.Rate{Burst: burst, Every: time.Duration(float64(time.Second) / perSecond)}}
}

// Take refuses what is past the limit. what names it, in the plural.
func (l *Limit) Take(ctx context.Context, key, what string) error {
	wait, err := l.shared.Allow(ctx, what+" "+key, l.rate)
	if err != nil {
		wait, err = l.own.Allow(ctx, what+" "+key, l.rate)
	}
	if wait == 0 {
		return err
	}
	return TooFast(wait, "too many %s: the limit is %d at once, and then %.0f a minute", what, l.rate.Burst, float64(time.Minute)/float64(l.rate.Every))
}
