// Package bus carries tasks, requests and events over NATS JetStream, and is
// the only package that knows NATS. It is transport, not the record: any
// message may arrive twice, or not at all.
package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/singleflight"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/blob"
)

const (
	taskStream    = "QAMESH_TASKS"
	deadStream    = "QAMESH_DEAD_TASKS"
	requestStream = "QAMESH_FLOW_REQUESTS"

	taskPrefix    = "qamesh.task."
	deadPrefix    = "qamesh.dead."
	requestPrefix = "qamesh.flow.request."
	eventPrefix   = "qamesh.flow.event."
	nudgePrefix   = "qamesh.nudge."

	// patience bounds each request to the server. One that is lost with a node gets no answer at all.
	patience   = 2 * time.Second
	retryPause = 200 * time.Millisecond
)

// Config is what a Bus needs besides its connection.
type Config struct {
	Log     *slog.Logger
	Tracing trace.TracerProvider
	// Metrics may be nil.
	Metrics prometheus.Registerer
	// AckWait is how long a worker may be silent before its message goes to
	// another. Workers beat three times in that span. Zero means 4 seconds.
	AckWait time.Duration
	// TasksInMemory keeps tasks off the disk, for a server that ends when their senders do.
	TasksInMemory bool
	// Replicas is how many servers hold each stream. Zero means three in a cluster, and else one.
	Replicas int
	// Public adds the streams that other systems use.
	Public bool
}

// Bus is one connection to the streams. It is safe for concurrent use.
type Bus struct {
	cfg    Config
	conn   *nats.Conn
	js     jetstream.JetStream
	tracer trace.Tracer
	dead   *prometheus.CounterVec
	// overflow may be nil.
	overflow blob.Store

	inbox    string   // prefix of this connection's reply subjects
	waiting  sync.Map // reply subject to chan []byte
	creating singleflight.Group
}

// New needs no answer from the server. The Bus lasts until conn closes.
func New(conn *nats.Conn, cfg Config) (*Bus, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, fmt.Errorf("reach JetStream: %w", err)
	}
	cfg.AckWait = cmp.Or(cfg.AckWait, 4*time.Second)
	b := &Bus{cfg: cfg, conn: conn, js: js, tracer: cfg.Tracing.Tracer("qamesh/bus"), inbox: conn.NewInbox()}
	b.dead = promauto.With(cfg.Metrics).NewCounterVec(prometheus.CounterOpts{Name: "qamesh_dead_tasks_total", Help: "Tasks that were given up unanswered."}, []string{"agent"})
	if _, err := conn.Subscribe(b.inbox+".*", b.deliverReply); err != nil {
		return nil, fmt.Errorf("listen for replies: %w", err)
	}
	return b, nil
}

// Connected asks no server.
func (b *Bus) Connected() bool { return b.conn.IsConnected() }

// Ping is nil if JetStream answers.
func (b *Bus) Ping(ctx context.Context) error {
	if !b.conn.IsConnected() {
		return cmp.Or(b.conn.LastError(), errors.New("it cannot be reached"))
	}
	_, err := b.js.AccountInfo(ctx)
	return err
}

// Prepare creates the streams if they are missing. That is also done whenever they turn out to have been lost.
func (b *Bus) Prepare(ctx context.Context) error {
	if !b.conn.IsConnected() {
		return b.Ping(ctx)
	}
	_, err, _ := b.creating.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(ctx, 5*patience)
		defer cancel()
		for _, stream := range b.streams() {
			if stream.Replicas = b.cfg.Replicas; stream.Replicas == 0 && b.conn.ConnectedClusterName() != "" {
				stream.Replicas = 3
			}
			if err := b.createStream(ctx, stream); err != nil {
				return nil, fmt.Errorf("create stream %s: %w", stream.Name, err)
			}
		}
		return nil, nil
	})
	return err
}

// createStream asks again after a silence: a NATS cluster may answer only one of those who ask at once.
func (b *Bus) createStream(ctx context.Context, stream jetstream.StreamConfig) error {
	for {
		try, cancel := context.WithTimeout(ctx, patience)
		_, err := b.js.CreateOrUpdateStream(try, stream)
		if cancel(); !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return err
		}
	}
}

func (b *Bus) streams() []jetstream.StreamConfig {
	brief := jetstream.FileStorage
	if b.cfg.TasksInMemory {
		brief = jetstream.MemoryStorage
	}
	// A full work queue refuses new work; the default would drop the oldest, undone.
	all := []jetstream.StreamConfig{
		{Name: taskStream, Subjects: []string{taskPrefix + "*"}, Storage: brief, Retention: jetstream.WorkQueuePolicy, Discard: jetstream.DiscardNew, MaxMsgs: 100_000, Duplicates: 5 * patience},
		{Name: requestStream, Subjects: []string{requestPrefix + "*"}, Retention: jetstream.WorkQueuePolicy, Discard: jetstream.DiscardNew, MaxMsgs: 100_000},
		{Name: deadStream, Subjects: []string{deadPrefix + "*"}, Storage: brief, MaxMsgs: mostDead, MaxAge: 7 * 24 * time.Hour},
	}
	if b.cfg.Public {
		return append(all, publicStreams...)
	}
	return all
}

func message(ctx context.Context, subject string, body proto.Message) (*nats.Msg, error) {
	data, err := proto.Marshal(body)
	if err != nil {
		return nil, fmt.Errorf("encode for %s: %w", subject, err)
	}
	msg := &nats.Msg{Subject: subject, Data: data, Header: nats.Header{}}
	propagation.TraceContext{}.Inject(ctx, carrier(msg.Header))
	return msg, nil
}

// publish tries until the stream holds the message, and returns its place there. The stream drops a second message with the same id.
func (b *Bus) publish(ctx context.Context, subject, id string, body proto.Message) (uint64, error) {
	msg, err := message(ctx, subject, body)
	for err == nil {
		try, cancel := context.WithTimeout(ctx, patience)
		stored, failure := b.js.PublishMsg(try, msg, jetstream.WithMsgID(id))
		switch cancel(); {
		case failure == nil:
			return stored.Sequence, nil
		case errors.Is(failure, nats.ErrMaxPayload), errors.Is(failure, nats.ErrConnectionClosed), errors.Is(failure, nats.ErrBadSubject), !pause(ctx):
			err = fmt.Errorf("publish to %s: %w", subject, failure)
		case errors.Is(failure, jetstream.ErrNoStreamResponse):
			_ = b.Prepare(ctx) // The next try shows whether that was it.
		}
	}
	return 0, err
}

// pause is false if ctx has ended.
func pause(ctx context.Context) bool {
	select {
	case <-time.After(retryPause):
		return true
	case <-ctx.Done():
		return false
	}
}

// carrier holds trace context in NATS headers. Those are case-sensitive, so
// propagation.HeaderCarrier would miss other clients' lower-case "traceparent".
type carrier nats.Header

func (c carrier) Get(key string) string { return nats.Header(c).Get(key) }
func (c carrier) Set(key, value string) { nats.Header(c).Set(key, value) }
func (c carrier) Keys() []string        { return propagation.HeaderCarrier(http.Header(c)).Keys() }
