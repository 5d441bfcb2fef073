// Package bus carries tasks, requests and events over NATS JetStream, and is
// the only package that knows NATS. It is transport, not the record: any
// message may arrive twice, or not at all.
package bus

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/protobuf/proto"
)

const (
	taskStream    = "QAMESH_TASKS"
	requestStream = "QAMESH_FLOW_REQUESTS"
	eventStream   = "QAMESH_FLOW_EVENTS"

	taskPrefix    = "qamesh.task."
	requestPrefix = "qamesh.flow.request."
	eventPrefix   = "qamesh.flow.event."
)

// Config is what a Bus needs besides its connection.
type Config struct {
	Log     *slog.Logger
	Tracing trace.TracerProvider
	// AckWait is how long a worker may be silent before its message goes to
	// another. Workers beat three times in that span. Zero means 6 seconds.
	AckWait time.Duration
	// TasksInMemory keeps tasks off the disk, for a server that ends when their senders do.
	TasksInMemory bool
}

// Bus is one connection to the streams. It is safe for concurrent use.
type Bus struct {
	conn    *nats.Conn
	js      jetstream.JetStream
	log     *slog.Logger
	tracer  trace.Tracer
	ackWait time.Duration

	inbox   string   // prefix of this connection's reply subjects
	waiting sync.Map // reply subject to chan []byte
}

// Open creates the streams if they are missing. The Bus lasts until conn closes.
func Open(ctx context.Context, conn *nats.Conn, cfg Config) (*Bus, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, fmt.Errorf("reach JetStream: %w", err)
	}
	b := &Bus{conn: conn, js: js, log: cfg.Log, tracer: cfg.Tracing.Tracer("qamesh/bus"), ackWait: cfg.AckWait, inbox: conn.NewInbox()}
	if b.ackWait == 0 {
		b.ackWait = 6 * time.Second
	}
	taskStorage := jetstream.FileStorage
	if cfg.TasksInMemory {
		taskStorage = jetstream.MemoryStorage
	}
	// A full work queue refuses new work; the default would drop the oldest, undone.
	for _, stream := range []jetstream.StreamConfig{
		{Name: taskStream, Subjects: []string{taskPrefix + "*"}, Storage: taskStorage, Retention: jetstream.WorkQueuePolicy, Discard: jetstream.DiscardNew, MaxMsgs: 100_000},
		{Name: requestStream, Subjects: []string{requestPrefix + "*"}, Retention: jetstream.WorkQueuePolicy, Discard: jetstream.DiscardNew, MaxMsgs: 100_000},
		{Name: eventStream, Subjects: []string{eventPrefix + ">"}, MaxAge: 24 * time.Hour},
	} {
		if _, err := js.CreateOrUpdateStream(ctx, stream); err != nil {
			return nil, fmt.Errorf("create stream %s: %w", stream.Name, err)
		}
	}
	if _, err := conn.Subscribe(b.inbox+".*", b.deliverReply); err != nil {
		return nil, fmt.Errorf("listen for replies: %w", err)
	}
	return b, nil
}

// publish returns once the stream holds the message. The stream drops a second
// message with the same id.
func (b *Bus) publish(ctx context.Context, subject, id string, body proto.Message) error {
	data, err := proto.Marshal(body)
	if err != nil {
		return fmt.Errorf("encode for %s: %w", subject, err)
	}
	msg := &nats.Msg{Subject: subject, Data: data, Header: nats.Header{}}
	propagation.TraceContext{}.Inject(ctx, carrier(msg.Header))
	if _, err := b.js.PublishMsg(ctx, msg, jetstream.WithMsgID(id)); err != nil {
		return fmt.Errorf("publish to %s: %w", subject, err)
	}
	return nil
}

// carrier holds trace context in NATS headers. Those are case-sensitive, so
// propagation.HeaderCarrier would miss other clients' lower-case "traceparent".
type carrier nats.Header

func (c carrier) Get(key string) string { return nats.Header(c).Get(key) }
func (c carrier) Set(key, value string) { nats.Header(c).Set(key, value) }
func (c carrier) Keys() []string        { return propagation.HeaderCarrier(http.Header(c)).Keys() }
