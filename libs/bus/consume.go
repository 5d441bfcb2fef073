package bus

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// Dispatch calls a gRPC method of a service with an encoded request.
type Dispatch func(ctx context.Context, method string, request []byte) ([]byte, error)

// A Queue feeds a service from JetStream. It takes messages until accept ends,
// then returns once those it holds are done. They run under work; when that
// ends they are cancelled and handed back.
type Queue func(accept, work context.Context, dispatch Dispatch) error

const retryPause = 200 * time.Millisecond

// handler returns an error to have its message delivered again.
type handler func(ctx context.Context, msg jetstream.Msg, dispatch Dispatch) error

// queue shares one durable consumer among all replicas. It pulls a message only
// for a free slot, because a message's clock runs while it sits in a buffer.
func (b *Bus) queue(stream, name, subject string, slots int, handle handler) Queue {
	return func(accept, work context.Context, dispatch Dispatch) error {
		consumer, err := b.js.CreateOrUpdateConsumer(work, stream, jetstream.ConsumerConfig{
			Durable: name, FilterSubject: subject, AckPolicy: jetstream.AckExplicitPolicy, AckWait: b.ackWait, MaxAckPending: -1,
		})
		if err != nil {
			return fmt.Errorf("create consumer %s: %w", name, err)
		}
		var running sync.WaitGroup
		defer running.Wait()
		busy := make(chan struct{}, slots)
		for {
			select {
			case busy <- struct{}{}:
			case <-accept.Done():
				return nil
			}
			msg, err := b.next(accept, consumer)
			if msg == nil {
				return err
			}
			running.Go(func() {
				defer func() { <-busy }()
				b.process(work, msg, handle, dispatch)
			})
		}
	}
}

// next returns nil, nil once ctx has ended.
func (b *Bus) next(ctx context.Context, consumer jetstream.Consumer) (jetstream.Msg, error) {
	for ctx.Err() == nil {
		msg, err := consumer.Next(jetstream.FetchContext(ctx))
		switch {
		case err == nil:
			return msg, nil
		case errors.Is(err, nats.ErrConnectionClosed):
			return nil, err
		case !errors.Is(err, nats.ErrTimeout) && ctx.Err() == nil:
			b.log.WarnContext(ctx, "pull failed", "error", err)
			select {
			case <-time.After(retryPause):
			case <-ctx.Done():
			}
		}
	}
	return nil, nil
}

func (b *Bus) process(ctx context.Context, msg jetstream.Msg, handle handler, dispatch Dispatch) {
	ctx = propagation.TraceContext{}.Extract(ctx, carrier(msg.Headers()))
	ctx, span := b.tracer.Start(ctx, "process "+msg.Subject(), trace.WithSpanKind(trace.SpanKindConsumer))
	defer span.End()

	done := make(chan error, 1)
	go func() { done <- handle(ctx, msg, dispatch) }()
	beat := time.NewTicker(b.ackWait / 3)
	defer beat.Stop()
	// A lost beat, ack or nak only means another delivery, which handlers allow for.
	for {
		select {
		case <-beat.C:
			_ = msg.InProgress()
		case err := <-done:
			if err == nil {
				_ = msg.Ack()
				return
			}
			b.log.WarnContext(ctx, "message handed back", "subject", msg.Subject(), "error", err)
			_ = msg.NakWithDelay(retryPause)
			return
		}
	}
}
