package bus

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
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
		Id: id, Method: method, Request: request, ReplySubject: c.bus.inbox + "." + id,
		Deadline: timestamppb.New(deadline), Origin: rpc.Origin(ctx),
	}
	answer := make(chan []byte, 1)
	c.bus.waiting.Store(task.GetReplySubject(), answer)
	defer c.bus.waiting.Delete(task.GetReplySubject())
	if err := c.bus.publish(ctx, c.subject, id, task); err != nil && ctx.Err() == nil {
		return status.Error(codes.Unavailable, err.Error())
	}

	select {
	case <-ctx.Done():
		return status.FromContextError(ctx.Err()).Err()
	case data := <-answer:
		result := &corev1.TaskResult{}
		if err := proto.Unmarshal(data, result); err != nil {
			return status.Errorf(codes.Internal, "decode the result: %v", err)
		}
		if code := codes.Code(result.GetCode()); code != codes.OK {
			return status.Error(code, result.GetMessage())
		}
		return proto.Unmarshal(result.GetResponse(), reply.(proto.Message))
	}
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

func (b *Bus) handleTask(work context.Context, msg jetstream.Msg, dispatch Dispatch) error {
	task := &corev1.Task{}
	if err := proto.Unmarshal(msg.Data(), task); err != nil || task.GetReplySubject() == "" {
		b.log.WarnContext(work, "dropped a malformed task", "subject", msg.Subject())
		return nil
	}
	deadline := task.GetDeadline().AsTime()
	if time.Now().After(deadline) {
		return nil // Its sender has given up.
	}
	ctx, cancel := context.WithDeadline(rpc.WithOrigin(work, task.GetOrigin()), deadline)
	defer cancel()

	response, err := dispatch(ctx, task.GetMethod(), task.GetRequest())
	if err != nil && work.Err() != nil {
		return work.Err() // This replica is stopping; another can do the task.
	}
	answer := status.Convert(err)
	data, err := proto.Marshal(&corev1.TaskResult{Code: uint32(answer.Code()), Message: answer.Message(), Response: response})
	if err == nil && int64(len(data)) > b.conn.MaxPayload() {
		data, err = proto.Marshal(&corev1.TaskResult{Code: uint32(codes.ResourceExhausted), Message: "the result is too large for the bus"})
	}
	if err != nil {
		return err
	}
	return b.conn.Publish(task.GetReplySubject(), data)
}
