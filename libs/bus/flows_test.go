package bus

import (
	"context"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
)

// heard sends until something comes, since a subscription takes time to reach the other nodes.
func heard[T any](w *world, from <-chan T, send func()) T {
	w.Helper()
	for {
		send()
		select {
		case value := <-from:
			return value
		case <-time.After(20 * time.Millisecond):
			require.NoError(w, w.ctx.Err())
		}
	}
}

func eventsArrive(w *world) {
	sender, executions := w.connect(0), make(chan string, 10_000)
	publish := func(workspace, id string, sequence uint64) {
		require.NoError(w, sender.PublishEvent(w.ctx, workspace, &coordinatorv1.Event{ExecutionId: id, Sequence: sequence}))
	}
	require.NoError(w, w.bus.OnEvent(w.ctx, func(id string) { executions <- id }))
	assert.Equal(w, "e0", heard(w, executions, func() { publish("theirs", "e0", 0) }))
	events, err := w.bus.Events(w.ctx, "ours")
	require.NoError(w, err)
	heard(w, events, func() { publish("ours", "e1", 0) })

	publish("theirs", "e2", 9)
	require.NoError(w, sender.conn.Publish(eventPrefix+"ours.e1", []byte("\xff")))
	for sequence := range uint64(3) {
		publish("ours", "e1", sequence+1)
	}
	var got []uint64
	for len(got) < 3 {
		event := next(w, events)
		if assert.Equal(w, "e1", event.GetExecutionId()); event.GetSequence() > 0 {
			got = append(got, event.GetSequence())
		}
	}
	assert.Equal(w, []uint64{1, 2, 3}, got)
}

func nudgesArrive(w *world) {
	for range 2 {
		nudges := make(chan string, 10_000)
		require.NoError(w, w.connect(0).OnNudge(w.ctx, "ours", func(about string) { nudges <- about }))
		assert.Equal(w, "work", heard(w, nudges, func() {
			w.bus.Nudge("theirs", "nothing")
			w.bus.Nudge("ours", "work")
		}))
	}
}

func requestsAreSubmitted(w *world) {
	forged, err := proto.Marshal(&coordinatorv1.SubmitRequest{ExecutionId: "forged", Workspace: "theirs"})
	require.NoError(w, err)
	w.put(requestPrefix+"ours", "malformed", "\xff")
	w.put(requestPrefix+"ours", "forged", string(forged))
	for _, id := range []string{"invalid", "repeated", "repeated", "unlucky"} {
		require.NoError(w, w.bus.PublishRequest(w.ctx, &coordinatorv1.SubmitRequest{ExecutionId: id, Workspace: "ours"}))
	}
	failures, submitted := map[string]error{"invalid": status.Error(codes.InvalidArgument, ""), "unlucky": assert.AnError}, make(chan string, 100)
	b := w.connect(time.Minute)
	w.background(func(ctx context.Context) {
		_ = b.Requests()(ctx, ctx, func(_ context.Context, _ string, data []byte) ([]byte, error) {
			req := &coordinatorv1.SubmitRequest{}
			assert.NoError(w, proto.Unmarshal(data, req))
			submitted <- req.GetWorkspace() + "/" + req.GetExecutionId()
			defer delete(failures, req.GetExecutionId())
			return nil, failures[req.GetExecutionId()]
		})
	})
	for _, want := range []string{"forged", "invalid", "repeated", "unlucky", "unlucky"} {
		assert.Equal(w, "ours/"+want, next(w, submitted))
	}
}
