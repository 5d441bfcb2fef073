package bus

import (
	"context"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func publicRequestsArrive(w *world) {
	b, taken, verdicts := w.connect(time.Minute), make(chan Request, 100), make(chan error, 100)
	w.background(func(ctx context.Context) {
		_ = b.ServeRequests(ctx, func(ctx context.Context, req Request) error {
			taken <- req
			select {
			case err := <-verdicts:
				return err
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
	w.put(publicRequestPrefix+"ours", "", "first")
	first := next(w, taken)
	assert.Regexp(w, `^nats-\d+-1$`, first.ID)
	verdicts <- assert.AnError
	assert.Equal(w, Request{"ours", first.ID, []byte("first")}, next(w, taken))

	w.put(publicRequestPrefix+"theirs", "their id", "second")
	w.depthBecomes("gateway", 1, 1)
	verdicts <- nil
	assert.Equal(w, Request{"theirs", "their id", []byte("second")}, next(w, taken))
}

func publicEventsAreKept(w *world) {
	require.NoError(w, w.bus.Announce("ours", "r1", "application/json", []byte("{}")))
	events := w.stream(publicEventStream)
	becomes(w, "application/json {}", func() (string, error) {
		held, err := events.GetLastMsgForSubject(context.Background(), "qamesh.execution.event.ours.r1")
		if err != nil {
			return "", err
		}
		return held.Header.Get("Content-Type") + " " + string(held.Data), nil
	})
}
