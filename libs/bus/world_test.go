package bus

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace/noop"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// hasty is an AckWait for cases that wait it out, and to which a needless delivery does no harm.
const hasty = 200 * time.Millisecond

type servers struct {
	dial  func() (*nats.Conn, error)
	count int
}

// A world is a test with a connection, and the name of an agent that no other test has.
type world struct {
	*testing.T
	servers
	ctx   context.Context
	bus   *Bus
	agent string
}

func newWorld(t *testing.T, s servers) *world {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	w := &world{T: t, servers: s, ctx: ctx, agent: rand.Text()}
	w.bus = w.connect(0)
	return w
}

func busOn(t *testing.T, dial func() (*nats.Conn, error), ackWait time.Duration) *Bus {
	conn, err := dial()
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	b, err := New(conn, Config{Log: slog.New(slog.DiscardHandler), Tracing: noop.NewTracerProvider(), AckWait: ackWait, Public: true})
	require.NoError(t, err)
	return b
}

func (w *world) connect(ackWait time.Duration) *Bus {
	b := busOn(w.T, w.dial, ackWait)
	w.eventually(func() error { return ping(b) })
	return b
}

func ping(b *Bus) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return b.Ping(ctx)
}

func (w *world) eventually(try func() error) {
	w.Helper()
	for err := try(); err != nil; err = try() {
		require.NoError(w, w.ctx.Err(), "still: %v", err)
		time.Sleep(10 * time.Millisecond)
	}
}

// becomes waits until get returns want.
func becomes[T any](w *world, want T, get func() (T, error)) {
	w.Helper()
	w.eventually(func() error {
		got, err := get()
		if err == nil && !assert.ObjectsAreEqual(want, got) {
			return fmt.Errorf("%v, and not %v", got, want)
		}
		return err
	})
}

func next[T any](w *world, from <-chan T) (value T) {
	w.Helper()
	select {
	case value = <-from:
	case <-w.ctx.Done():
		w.Fatal("nothing came")
	}
	return value
}

func (w *world) stream(name string) (stream jetstream.Stream) {
	w.eventually(func() (err error) {
		stream, err = w.bus.js.Stream(context.Background(), name)
		return err
	})
	return stream
}

// put stores a message as another client would.
func (w *world) put(subject, id, data string) {
	w.eventually(func() error {
		_, err := w.bus.js.Publish(context.Background(), subject, []byte(data), jetstream.WithMsgID(id))
		return err
	})
}

// background runs work until stop is called or the test ends.
func (w *world) background(work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(w.ctx)
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	w.Cleanup(stop)
	return stop
}

type worker struct {
	conn *nats.Conn
	end  func()
}

func (r worker) stop() { r.end() }

func (r worker) vanish() { r.conn.Close() }

// worker runs the agent on a connection of its own. Its requests and responses are text.
func (w *world) worker(ackWait time.Duration, slots int, handle func(ctx context.Context, text string) (string, error)) worker {
	b := w.connect(ackWait)
	b.OverflowTo(w.bus.overflow)
	queue := b.Tasks(w.agent, slots)
	return worker{b.conn, w.background(func(ctx context.Context) {
		_ = queue(ctx, ctx, func(ctx context.Context, method string, request []byte) ([]byte, error) {
			text := &wrapperspb.StringValue{}
			assert.Equal(w, "/agent/Do", method)
			assert.NoError(w, proto.Unmarshal(request, text))
			answer, err := handle(ctx, text.GetValue())
			if err != nil {
				return nil, err
			}
			return proto.Marshal(wrapperspb.String(answer))
		})
	})}
}

func echo(_ context.Context, text string) (string, error) { return text, nil }

func (w *world) ask(ctx context.Context, text string) (string, error) {
	reply := &wrapperspb.StringValue{}
	err := w.bus.Agent(w.agent).Invoke(ctx, "/agent/Do", wrapperspb.String(text), reply)
	return reply.GetValue(), err
}

// askLater gives the answer, or the error's text.
func (w *world) askLater(text string) <-chan string {
	answer := make(chan string, 1)
	go func() {
		reply, err := w.ask(w.ctx, text)
		answer <- cmp.Or(reply, fmt.Sprint(err))
	}()
	return answer
}

// expect makes the agent's queue.
func (w *world) expect() { w.eventually(func() error { return w.bus.Expect(w.ctx, w.agent) }) }

func (w *world) depthBecomes(queue string, waiting, running uint32) {
	w.Helper()
	becomes(w, []uint32{waiting, running}, func() (depth []uint32, err error) {
		all, err := w.bus.Queues(context.Background())
		for _, each := range all {
			if each.GetName() == queue {
				depth = append(depth, each.GetWaiting(), each.GetRunning())
			}
		}
		return depth, err
	})
}
