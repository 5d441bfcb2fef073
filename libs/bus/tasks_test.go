package bus

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/qamesh/qamesh/libs/blob"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/rpc"
)

func taskIsAnswered(w *world) {
	w.worker(0, 1, func(ctx context.Context, text string) (string, error) {
		switch text {
		case "refuse":
			return "", status.Error(codes.NotFound, "no such thing")
		case "say too much":
			return strings.Repeat("x", int(w.bus.conn.MaxPayload())), nil
		}
		deadline, _ := ctx.Deadline()
		return fmt.Sprintln(text, rpc.Origin(ctx).GetExecutionId(), trace.SpanContextFromContext(ctx).TraceID(), deadline.Unix()), nil
	})
	span := trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{1}, SpanID: trace.SpanID{2}})
	deadline, _ := w.ctx.Deadline()
	answer, err := w.ask(trace.ContextWithSpanContext(rpc.WithOrigin(w.ctx, &corev1.Origin{ExecutionId: "e1"}), span), "hello")
	require.NoError(w, err)
	assert.Equal(w, fmt.Sprintln("hello", "e1", span.TraceID(), deadline.Unix()), answer)
	assert.Equal(w, "rpc error: code = NotFound desc = no such thing", next(w, w.askLater("refuse")))
	assert.Contains(w, next(w, w.askLater("say too much")), "ResourceExhausted")
}

func largeTaskOverflows(w *world) {
	dir, large := w.TempDir(), strings.Repeat("x", 2*int(w.bus.conn.MaxPayload()))
	w.bus.OverflowTo(blob.NewFiles(dir))
	w.worker(0, 1, func(_ context.Context, text string) (string, error) { return text + large, nil })
	for _, text := range []string{"small", large} {
		answer := &wrapperspb.StringValue{}
		require.NoError(w, w.bus.BulkAgent(w.agent).Invoke(w.ctx, "/agent/Do", wrapperspb.String(text), answer))
		assert.Len(w, answer.GetValue(), len(text)+len(large))
	}
	left, err := os.ReadDir(filepath.Join(dir, overflowPrefix))
	require.NoError(w, err)
	assert.Empty(w, left)
}

func badTaskIsRefused(w *world) {
	_, err := w.ask(w.Context(), "no deadline")
	assert.Equal(w, codes.InvalidArgument, status.Code(err))
	assert.Contains(w, next(w, w.askLater(strings.Repeat("x", int(w.bus.conn.MaxPayload())))), nats.ErrMaxPayload.Error())
}

func queueIsShared(w *world) {
	w.expect()
	var answers []<-chan string
	for i := range 5 {
		answers = append(answers, w.askLater(strconv.Itoa(i)))
	}
	w.depthBecomes(w.agent, 5, 0)
	release, taken := make(chan struct{}), make(chan int, 100)
	for _, slots := range []int{1, 2} {
		w.worker(time.Minute, slots, func(ctx context.Context, text string) (string, error) {
			taken <- slots
			select {
			case <-release:
			case <-ctx.Done():
			}
			return text, nil
		})
		for range slots {
			assert.Equal(w, slots, next(w, taken))
		}
	}
	w.depthBecomes(w.agent, 2, 3)
	close(release)
	for i, answer := range answers {
		assert.Equal(w, strconv.Itoa(i), next(w, answer))
	}
	w.depthBecomes(w.agent, 0, 0)
}

func taskMovesOn(w *world, lose func(worker)) {
	taken := make(chan bool, 100)
	first := w.worker(time.Second, 1, func(ctx context.Context, _ string) (string, error) {
		taken <- true
		<-ctx.Done()
		return "", ctx.Err()
	})
	answer := w.askLater("done")
	next(w, taken)
	lose(first)
	w.worker(time.Second, 1, echo)
	assert.Equal(w, "done", next(w, answer))
}

// A machine that stalls holds the beats up, and the task rightly comes again. Without beats, no AckWait would do.
func longTaskRunsOnce(w *world) {
	// The caller looks often for its task, and must not take it for lost.
	w.bus = w.connect(hasty)
	for ackWait := time.Second; ackWait <= 16*time.Second; ackWait *= 4 {
		var calls atomic.Int32
		w.agent = rand.Text()
		runner := w.worker(ackWait, 2, func(_ context.Context, text string) (string, error) {
			calls.Add(1)
			time.Sleep(ackWait * 3 / 2) // The slowness is the thing under test.
			return text, nil
		})
		assert.Equal(w, "done", next(w, w.askLater("done")))
		if runner.stop(); calls.Load() == 1 {
			return
		}
	}
	w.Error("the task always ran more than once")
}

func lostTaskIsSentAgain(w *world) {
	w.bus = w.connect(hasty)
	answer, tasks := w.askLater("done"), w.stream(taskStream)
	w.eventually(func() error {
		held, err := tasks.GetLastMsgForSubject(context.Background(), taskPrefix+w.agent)
		if err != nil {
			return err
		}
		return tasks.DeleteMsg(context.Background(), held.Sequence)
	})
	w.worker(0, 1, echo)
	assert.Equal(w, "done", next(w, answer))
}
