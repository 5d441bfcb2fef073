package bus

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/rpc"
)

// Agent returns a connection for the named agent's generated gRPC client. Each
// call becomes a task on qamesh.task.<name>. Its context must have a deadline:
// a queue cannot tell that nobody is there to answer.
func (b *Bus) Agent(name string) grpc.ClientConnInterface {
	return agentConn{bus: b, subject: taskPrefix + name}
}

type agentConn struct {
	bus     *Bus
	subject string
	bulk    bool
}

func (c agentConn) Invoke(ctx context.Context, method string, args, reply any, _ ...grpc.CallOption) error {
	deadline, ok := ctx.Deadline()
	if !ok {
		return status.Error(codes.InvalidArgument, "a task needs a deadline")
	}
	request, err := proto.Marshal(args.(proto.Message))
	if err != nil {
		return status.Errorf(codes.InvalidArgument, "encode the request: %v", err)
	}
	ctx, span := c.bus.tracer.Start(ctx, "send "+c.subject, trace.WithSpanKind(trace.SpanKindProducer))
	defer span.End()

	id := uuid.NewString()
	task := &corev1.Task{
		Id: id, Method: method, ReplySubject: c.bus.inbox + "." + id,
		Deadline: timestamppb.New(deadline), Origin: rpc.Origin(ctx),
	}
	result := &corev1.TaskResult{}
	if c.bulk {
		task.Overflow = overflowPrefix + id
		defer func() {
			if task.GetOverflowed() || result.GetOverflowed() {
				_ = c.bus.overflow.Remove(context.WithoutCancel(ctx), task.GetOverflow()) // It only takes room.
			}
		}()
	}
	if task.Request, task.Overflowed, err = c.bus.stow(ctx, task.GetOverflow(), "request", request); err != nil {
		return err
	}
	answer := make(chan []byte, 1)
	c.bus.waiting.Store(task.GetReplySubject(), answer)
	defer c.bus.waiting.Delete(task.GetReplySubject())
	data, err := c.await(ctx, task, answer)
	if ctx.Err() != nil {
		return status.FromContextError(ctx.Err()).Err()
	} else if err != nil {
		return status.Error(codes.Unavailable, err.Error())
	}
	if err := proto.Unmarshal(data, result); err != nil {
		return status.Errorf(codes.Internal, "decode the result: %v", err)
	}
	if code := codes.Code(result.GetCode()); code != codes.OK {
		return status.Error(code, result.GetMessage())
	}
	if data, err = c.bus.fetch(ctx, task.GetOverflow(), "response", result.GetResponse(), result.GetOverflowed()); err != nil {
		return err
	}
	return proto.Unmarshal(data, reply.(proto.Message))
}

// await sends a task again whenever it has left the stream unanswered: it was lost there, or its answer on the way.
// One that is only waiting its turn is left alone, so a slow agent gets no more work for being slow.
func (c agentConn) await(ctx context.Context, task *corev1.Task, answer <-chan []byte) ([]byte, error) {
	look := time.NewTicker(c.bus.cfg.AckWait)
	defer look.Stop()
	for sent := 1; ; sent++ {
		id := fmt.Sprint(task.GetId(), "/", sent)
		place, err := c.bus.publish(ctx, c.subject, id, task)
		if err != nil {
			return nil, err
		}
		for queued := true; queued || len(answer) > 0; {
			select {
			case data := <-answer:
				return data, nil
			case <-ctx.Done():
				return nil, ctx.Err()
			case <-look.C:
				queued = c.bus.mayHold(ctx, place, id)
			}
		}
	}
}

func (b *Bus) mayHold(ctx context.Context, place uint64, id string) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	stream, err := b.js.Stream(ctx, taskStream)
	if err != nil {
		return !errors.Is(err, jetstream.ErrStreamNotFound)
	}
	held, err := stream.GetMsg(ctx, place)
	if err != nil {
		return !errors.Is(err, jetstream.ErrMsgNotFound)
	}
	return held.Header.Get(jetstream.MsgIDHeader) == id
}

func (agentConn) NewStream(context.Context, *grpc.StreamDesc, string, ...grpc.CallOption) (grpc.ClientStream, error) {
	return nil, status.Error(codes.InvalidArgument, "a task is one request and one response, not a stream")
}

// deliverReply passes on a task's first result and drops any later one.
func (b *Bus) deliverReply(msg *nats.Msg) {
	if answer, ok := b.waiting.LoadAndDelete(msg.Subject); ok {
		answer.(chan []byte) <- msg.Data
	}
}

// Tasks returns the queue of the named agent, which runs up to slots tasks at once.
func (b *Bus) Tasks(name string, slots int) Queue {
	return b.queue(taskStream, name, taskPrefix+name, slots, b.handleTask)
}

// Expect makes an agent's queue before any replica has, so that its length can be read.
func (b *Bus) Expect(ctx context.Context, name string) error {
	return (&source{Bus: b, stream: taskStream, name: name, subject: taskPrefix + name}).create(ctx)
}

// mostDeliveries keeps a task that kills its agent from doing so for long.
const mostDeliveries = 8

func (b *Bus) handleTask(work context.Context, msg jetstream.Msg, dispatch Dispatch) (err error) {
	task := &corev1.Task{}
	if err := proto.Unmarshal(msg.Data(), task); err != nil || task.GetReplySubject() == "" {
		b.bury(work, msg, nil, "it is malformed")
		return nil
	}
	deadline := task.GetDeadline().AsTime()
	if time.Now().After(deadline) {
		b.bury(work, msg, task, "its deadline passed before an agent was free")
		return nil
	}
	delivered, err := msg.Metadata()
	if err != nil {
		return err
	} else if origin := task.GetOrigin(); delivered.NumDelivered > 1 && origin != nil {
		origin.Waited = durationpb.New(origin.GetWaited().AsDuration() + time.Since(delivered.Timestamp))
	}
	ctx, cancel := context.WithDeadline(rpc.WithOrigin(work, task.GetOrigin()), deadline)
	defer cancel()

	result := &corev1.TaskResult{}
	if delivered.NumDelivered > mostDeliveries {
		err = status.Errorf(codes.Unavailable, "agents took the task %d times, and never answered", mostDeliveries)
		b.bury(work, msg, task, status.Convert(err).Message())
	} else if err = b.perform(ctx, task, dispatch, result); err != nil && work.Err() != nil {
		return work.Err() // This replica is stopping; another can do the task.
	}
	result.Code, result.Message = uint32(status.Code(err)), strings.ToValidUTF8(status.Convert(err).Message(), "\ufffd")
	data, err := proto.Marshal(result)
	if err == nil && int64(len(data)) > b.conn.MaxPayload() {
		data, err = proto.Marshal(&corev1.TaskResult{Code: uint32(codes.ResourceExhausted), Message: "the result is too large for the bus"})
	}
	if err != nil {
		return err
	}
	return b.conn.Publish(task.GetReplySubject(), data)
}

func (b *Bus) perform(ctx context.Context, task *corev1.Task, dispatch Dispatch, result *corev1.TaskResult) error {
	data, err := b.fetch(ctx, task.GetOverflow(), "request", task.GetRequest(), task.GetOverflowed())
	if err == nil {
		data, err = dispatch(ctx, task.GetMethod(), data)
	}
	if err == nil {
		result.Response, result.Overflowed, err = b.stow(ctx, task.GetOverflow(), "response", data)
	}
	return err
}
