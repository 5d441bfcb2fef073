package bus

import (
	"context"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
)

// PublishRequest asks a coordinator to run a flow.
func (b *Bus) PublishRequest(ctx context.Context, req *coordinatorv1.SubmitRequest) error {
	return b.publish(ctx, requestPrefix+req.GetWorkspace(), req.GetExecutionId(), req)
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
		b.log.WarnContext(ctx, "dropped a malformed request", "subject", msg.Subject())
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

// PublishEvent announces an event that has been stored.
func (b *Bus) PublishEvent(ctx context.Context, workspace string, event *coordinatorv1.Event) error {
	ctx, span := b.tracer.Start(ctx, "send "+eventPrefix+workspace, trace.WithSpanKind(trace.SpanKindProducer))
	defer span.End()
	id := event.GetExecutionId()
	return b.publish(ctx, eventPrefix+workspace+"."+id, fmt.Sprintf("%s/%d", id, event.GetSequence()), event)
}

// Events delivers a workspace's events from now on, in order, until ctx ends. The workspace "*" is all of them.
func (b *Bus) Events(ctx context.Context, workspace string) (<-chan *coordinatorv1.Event, error) {
	consumer, err := b.js.OrderedConsumer(ctx, eventStream, jetstream.OrderedConsumerConfig{
		FilterSubjects: []string{eventPrefix + workspace + ".*"}, DeliverPolicy: jetstream.DeliverNewPolicy,
	})
	if err != nil {
		return nil, fmt.Errorf("follow events: %w", err)
	}
	events := make(chan *coordinatorv1.Event)
	consuming, err := consumer.Consume(func(msg jetstream.Msg) {
		event := &coordinatorv1.Event{}
		if err := proto.Unmarshal(msg.Data(), event); err != nil {
			b.log.WarnContext(ctx, "dropped a malformed event", "subject", msg.Subject())
			return
		}
		select {
		case events <- event:
		case <-ctx.Done():
		}
	})
	if err != nil {
		return nil, fmt.Errorf("follow events: %w", err)
	}
	context.AfterFunc(ctx, consuming.Stop)
	return events, nil
}
