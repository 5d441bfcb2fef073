package call

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

// A Limit gives each key a rate of its own. It is safe for concurrent use.
type Limit struct {
	rate    rate.Limit
	burst   int
	buckets *lru.Cache[string, *rate.Limiter]
}

// NewLimit allows burst at once, and then so many a second.
func NewLimit(perSecond float64, burst int) *Limit {
	const mostKeys = 100_000
	buckets, _ := lru.New[string, *rate.Limiter](mostKeys) // The size is positive.
	return &Limit{rate.Limit(perSecond), burst, buckets}
}

// Take refuses what is past the limit. what names it, in the plural.
func (l *Limit) Take(key, what string) error {
	bucket, known := l.buckets.Get(key)
	if !known {
		bucket = rate.NewLimiter(l.rate, l.burst)
		if earlier, raced, _ := l.buckets.PeekOrAdd(key, bucket); raced {
			bucket = earlier
		}
	}
	if bucket.Allow() {
		return nil
	}
	return TooFast(time.Duration(float64(time.Second)/float64(l.rate)), "too many %s: the limit is %d at once, and then %.0f a minute", what, l.burst, 60*float64(l.rate))
}
