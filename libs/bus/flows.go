package bus

import (
	"context"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
)

// PublishRequest asks a coordinator to run a flow.
func (b *Bus) PublishRequest(ctx context.Context, req *coordinatorv1.SubmitRequest) error {
	_, err := b.publish(ctx, requestPrefix+req.GetWorkspace(), req.GetExecutionId(), req)
	return err
}

// Requests returns the coordinator's queue. It has one slot, so that requests
// are recorded in the order they were published, and it acknowledges each only
// after Submit has committed it.
func (b *Bus) Requests() Queue {
	return b.queue(requestStream, "coordinator", requestPrefix+"*", 1, b.handleRequest)
}

func (b *Bus) handleRequest(ctx context.Context, msg jetstream.Msg, dispatch Dispatch) error {
	req := &coordinatorv1.SubmitRequest{}
	if err := proto.Unmarshal(msg.Data(), req); err != nil {
		b.cfg.Log.WarnContext(ctx, "dropped a malformed request", "subject", msg.Subject())
		return nil
	}
	// The subject decides, since that is what NATS permissions guard.
	req.Workspace = strings.TrimPrefix(msg.Subject(), requestPrefix)
	data, err := proto.Marshal(req)
	if err != nil {
		return err
	}
	_, err = dispatch(ctx, coordinatorv1.CoordinatorService_Submit_FullMethodName, data)
	if status.Code(err) == codes.InvalidArgument {
		return nil // It would be refused again.
	}
	return err
}

// PublishEvent announces an event that has been stored, to whoever is listening now. It does not wait for the server.
func (b *Bus) PublishEvent(ctx context.Context, workspace string, event *coordinatorv1.Event) error {
	ctx, span := b.tracer.Start(ctx, "send "+eventPrefix+workspace, trace.WithSpanKind(trace.SpanKindProducer))
	defer span.End()
	msg, err := message(ctx, eventPrefix+workspace+"."+event.GetExecutionId(), event)
	if err != nil {
		return err
	}
	return b.conn.PublishMsg(msg)
}

// Events delivers a workspace's events from now on, in order, until ctx ends.
func (b *Bus) Events(ctx context.Context, workspace string) (<-chan *coordinatorv1.Event, error) {
	events := make(chan *coordinatorv1.Event)
	return events, b.listen(ctx, eventPrefix+workspace+".*", func(msg *nats.Msg) {
		event := &coordinatorv1.Event{}
		if err := proto.Unmarshal(msg.Data, event); err != nil {
			b.cfg.Log.WarnContext(ctx, "dropped a malformed event", "subject", msg.Subject)
			return
		}
		select {
		case events <- event:
		case <-ctx.Done():
		}
	})
}

// OnEvent tells hear the execution of each event in any workspace, until ctx ends.
func (b *Bus) OnEvent(ctx context.Context, hear func(execution string)) error {
	return b.listen(ctx, eventPrefix+"*.*", func(msg *nats.Msg) { hear(msg.Subject[strings.LastIndexByte(msg.Subject, '.')+1:]) })
}

// Nudge tells those who are listening on a topic that the database has something new. They must also look unasked.
func (b *Bus) Nudge(topic, about string) {
	_ = b.conn.Publish(nudgePrefix+topic, []byte(about)) // It only saves them time.
}

// OnNudge calls hear for each, until ctx ends.
func (b *Bus) OnNudge(ctx context.Context, topic string, hear func(about string)) error {
	return b.listen(ctx, nudgePrefix+topic, func(msg *nats.Msg) { hear(string(msg.Data)) })
}

func (b *Bus) listen(ctx context.Context, subject string, hear nats.MsgHandler) error {
	listening, err := b.conn.Subscribe(subject, hear)
	if err != nil {
		return fmt.Errorf("listen to %s: %w", subject, err)
	}
	context.AfterFunc(ctx, func() { _ = listening.Unsubscribe() }) // The connection may have closed.
	return nil
}
