package bus

import (
	"context"
	"errors"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	clusterv1 "github.com/qamesh/qamesh/libs/gen/qamesh/cluster/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/rpc"
)

// mostDead is how many dead tasks are kept.
const mostDead = 100

// bury notes a task that is given up. task is nil if it could not be read.
func (b *Bus) bury(ctx context.Context, msg jetstream.Msg, task *corev1.Task, reason string) {
	agent := strings.TrimPrefix(msg.Subject(), taskPrefix)
	b.dead.WithLabelValues(agent).Inc()
	b.cfg.Log.WarnContext(rpc.WithOrigin(ctx, task.GetOrigin()), "task given up", "agent", agent, "reason", reason)
	if note, err := message(ctx, deadPrefix+agent, &clusterv1.DeadTask{
		Agent: agent, Method: task.GetMethod(), Reason: reason, ExecutionId: task.GetOrigin().GetExecutionId(), Step: task.GetOrigin().GetStep(), Time: timestamppb.Now(),
	}); err == nil {
		_ = b.conn.PublishMsg(note) // It is in the log.
	}
}

// DeadTasks returns those of the last week, the latest first.
func (b *Bus) DeadTasks(ctx context.Context) (all []*clusterv1.DeadTask, err error) {
	stream, err := b.js.Stream(ctx, deadStream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	state := stream.CachedInfo().State
	for place := state.LastSeq; place >= max(1, state.FirstSeq); place-- {
		held, err := stream.GetMsg(ctx, place)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			break
		} else if err != nil {
			return all, err
		}
		if dead := (&clusterv1.DeadTask{}); proto.Unmarshal(held.Data, dead) == nil {
			all = append(all, dead)
		}
	}
	return all, nil
}

// Queues returns those of the agents, and of other systems' requests.
func (b *Bus) Queues(ctx context.Context) (all []*clusterv1.Queue, err error) {
	for _, name := range []string{publicRequestStream, taskStream} {
		stream, err := b.js.Stream(ctx, name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			continue
		} else if err != nil {
			return all, err
		}
		consumers := stream.ListConsumers(ctx)
		for each := range consumers.Info() {
			all = append(all, &clusterv1.Queue{Name: each.Name, Waiting: uint32(each.NumPending), Running: uint32(each.NumAckPending)})
		}
		if err := consumers.Err(); err != nil {
			return all, err
		}
	}
	return all, nil
}
