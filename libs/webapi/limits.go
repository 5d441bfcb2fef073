package webapi

import (
	"net/http"
	"strconv"
	"time"

	"google.golang.org/grpc/codes"
)

// One call's bounds. A longer wait is reported.
const (
	mostTries   = 4
	longestWait = 30 * time.Second
)

// askedWait is 0 if the headers do not say.
func askedWait(header http.Header, now time.Time) (wait time.Duration) {
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e9) * float64(time.Second))
	} else if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(0, at.Sub(now))
	}
	// Jira's, which may lack seconds.
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00"} {
		if at, err := time.Parse(layout, header.Get("X-RateLimit-Reset")); err == nil {
			return max(0, at.Sub(now))
		}
	}
	// Linear tells of each quota, spent or not.
	for _, quota := range []string{"X-RateLimit-Requests", "X-RateLimit-Complexity", "X-RateLimit-Endpoint-Requests"} {
		left, _ := strconv.Atoi(header.Get(quota + "-Remaining"))
		if millis, err := strconv.ParseInt(header.Get(quota+"-Reset"), 10, 64); err == nil && left <= 0 {
			wait = max(wait, time.UnixMilli(millis).Sub(now))
		}
	}
	return wait
}

func (c *Client) giveUp(limited bool, asked time.Duration) error {
	code, state, wait := codes.ResourceExhausted, "has reached its rate limit for this token", "does not say for how long"
	if !limited {
		code, state = codes.Unavailable, "is busy"
	}
	if asked > 0 {
		wait = "asks for a wait of " + asked.Round(time.Second).String()
	}
	return c.Errorf(code, "%s %s, and %s\n  Try: again later, or give a saved JSON file", c.api.Name, state, wait)
}
