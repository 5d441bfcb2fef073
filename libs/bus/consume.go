package bus

import (
	"context"
	"errors"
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

// handler returns an error to have its message delivered again.
type handler func(ctx context.Context, msg jetstream.Msg, dispatch Dispatch) error

// queue shares one durable consumer among all replicas. It pulls a message only
// for a free slot, because a message's clock runs while it sits in a buffer.
func (b *Bus) queue(stream, name, subject string, slots int, handle handler) Queue {
	return func(accept, work context.Context, dispatch Dispatch) error {
		from := &source{Bus: b, stream: stream, name: name, subject: subject}
		var running sync.WaitGroup
		defer running.Wait()
		busy := make(chan struct{}, slots)
		for {
			select {
			case busy <- struct{}{}:
			case <-accept.Done():
				return nil
			}
			msg, err := from.next(accept)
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

type source struct {
	*Bus
	stream, name, subject string
	// consumer is nil until it is known to exist.
	consumer jetstream.Consumer
}

func (s *source) create(ctx context.Context) (err error) {
	try, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s.consumer, err = s.js.CreateOrUpdateConsumer(try, s.stream, jetstream.ConsumerConfig{
		Durable: s.name, FilterSubject: s.subject, AckPolicy: jetstream.AckExplicitPolicy, AckWait: s.cfg.AckWait, MaxAckPending: -1,
	})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		err = errors.Join(err, s.Prepare(ctx))
	}
	return err
}

// next returns nil, nil once ctx has ended.
func (s *source) next(ctx context.Context) (jetstream.Msg, error) {
	for warned := false; ctx.Err() == nil; {
		msg, err := s.pull(ctx)
		switch {
		case err == nil:
			return msg, nil
		case s.conn.IsClosed():
			return nil, nats.ErrConnectionClosed
		case !errors.Is(err, nats.ErrTimeout) && pause(ctx):
			if s.consumer = nil; !warned {
				s.cfg.Log.WarnContext(ctx, "pull failed", "consumer", s.name, "error", err)
			}
			warned = true
		}
	}
	return nil, nil
}

// pull is brief, since a pull is lost with the server that has it.
func (s *source) pull(ctx context.Context) (jetstream.Msg, error) {
	if s.consumer == nil {
		if err := s.create(ctx); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	return s.consumer.Next(jetstream.FetchContext(ctx))
}

func (b *Bus) process(ctx context.Context, msg jetstream.Msg, handle handler, dispatch Dispatch) {
	ctx = propagation.TraceContext{}.Extract(ctx, carrier(msg.Headers()))
	ctx, span := b.tracer.Start(ctx, "process "+msg.Subject(), trace.WithSpanKind(trace.SpanKindConsumer))
	defer span.End()

	done := make(chan error, 1)
	go func() { done <- handle(ctx, msg, dispatch) }()
	beat := time.NewTicker(b.cfg.AckWait / 3)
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
			b.cfg.Log.WarnContext(ctx, "message handed back", "subject", msg.Subject(), "error", err)
			_ = msg.NakWithDelay(retryPause)
			return
		}
	}
}
