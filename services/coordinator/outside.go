package coordinator

import (
	"context"
	"path"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/qamesh/qamesh/libs/flow"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/rpc"
)

// An attempt's only ways to the world outside it. Each goes through its journal, and whatever else
// could differ between two runs of it, such as the order of a map, must not decide what it asks.

// A journaled connection is to an agent or the host.
type journaled struct {
	grpc.ClientConnInterface
	*journal
	isHost bool
}

// harmless holds the host's methods that, without an action id, change nothing that a successor's questions depend on.
var harmless = []string{"BeginStep", "Observe", "Inspect", "Evaluate", "Redact", "SaveState", "Screenshot"}

func (c journaled) Invoke(ctx context.Context, method string, args, reply any, options ...grpc.CallOption) error {
	var action *corev1.ActionId
	if acts, can := args.(interface{ GetActionId() *corev1.ActionId }); can {
		action = acts.GetActionId()
	}
	if action != nil || c.isHost && !slices.Contains(harmless, path.Base(method)) {
		c.flush(ctx)
	}
	question := func() []byte {
		if path.Base(method) == "Open" {
			return []byte(method)
		} else if action != nil {
			defer func(epoch uint64) { action.Epoch = epoch }(action.GetEpoch())
			action.Epoch = 0
		}
		return append(c.encode(args.(proto.Message)), method...)
	}
	var asked time.Time
	repeated := len(c.past) > 0
	if !c.isHost && c.owner.Successors {
		asked = c.now()
	}
	_, err := c.learn(ctx, question, func() proto.Message { return reply.(proto.Message) }, func(ctx context.Context) ([]proto.Message, error) {
		if c.lost != nil && (c.isHost || action != nil) {
			return nil, c.lost
		} else if !asked.IsZero() {
			// A successor waits only for what is left.
			if repeated {
				rpc.Origin(ctx).Waited = durationpb.New(time.Since(asked))
			}
			defer c.flushIfSlow(ctx)()
		}
		err := c.ClientConnInterface.Invoke(ctx, method, args, reply, options...)
		if code := status.Code(err); c.isHost && (code == codes.Unavailable || code == codes.NotFound) {
			c.lose(ctx, err)
			return nil, c.lost
		} else if err != nil {
			return nil, err
		}
		return []proto.Message{reply.(proto.Message)}, nil
	})
	return err
}

type message[T any] interface {
	*T
	proto.Message
}

// lookUpAll reads the database, or anything else. what tells its questions apart.
func lookUpAll[T any, M message[T]](ctx context.Context, j *journal, what string, read func(context.Context) ([]M, error)) (all []M, err error) {
	answers, err := j.learn(ctx, func() []byte { return []byte(what) }, func() proto.Message { return M(new(T)) }, func(ctx context.Context) (answers []proto.Message, err error) {
		found, err := read(ctx)
		if err != nil {
			return nil, err
		}
		for _, each := range found {
			answers = append(answers, each)
		}
		return answers, nil
	})
	for _, answer := range answers {
		all = append(all, answer.(M))
	}
	return all, err
}

// lookUp returns nil with any error.
func lookUp[T any, M message[T]](ctx context.Context, j *journal, what string, read func(context.Context) (M, error)) (M, error) {
	all, err := lookUpAll(ctx, j, what, func(ctx context.Context) ([]M, error) {
		one, err := read(ctx)
		return []M{one}, err
	})
	return append(all, nil)[0], err
}

// do has an effect, unless an earlier coordinator is known to have had it. It must be safe to repeat.
func (j *journal) do(ctx context.Context, what string, effect func(context.Context) error) error {
	_, err := lookUpAll(ctx, j, what, func(ctx context.Context) ([]*timestamppb.Timestamp, error) { return nil, effect(ctx) })
	return err
}

// now is of no meaning once the attempt has been halted.
func (j *journal) now() time.Time {
	at, _ := lookUp(context.Background(), j, "now", func(context.Context) (*timestamppb.Timestamp, error) { return timestamppb.Now(), nil })
	return at.AsTime()
}

func (j *journal) wait(ctx context.Context, long time.Duration) error {
	end := j.now().Add(long)
	j.flush(ctx) // A successor waits only for what is left.
	return j.do(ctx, "wait", func(ctx context.Context) error {
		select {
		case <-time.After(time.Until(end)):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

// generate gives values to those of a flow's generated variables that have none.
func (a *attempt) generate(f *corev1.Flow, at time.Time) {
	// It fails only once the attempt has been halted.
	made, _ := lookUp(context.Background(), a.journal, "generate", func(context.Context) (*coordinatorv1.Generated, error) {
		return &coordinatorv1.Generated{Values: flow.Generate(f, at, a.options.GetEnvironment().GetMailAddress())}, nil
	})
	for name, value := range made.GetValues() {
		if _, has := a.values[name]; !has {
			a.values[name] = value
		}
	}
}

func (a *attempt) execution(ctx context.Context, id string) (*corev1.Execution, error) {
	return lookUp(ctx, a.journal, "execution", func(ctx context.Context) (*corev1.Execution, error) { return a.Store.Execution(ctx, id) })
}
