package bus

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// deadBecome waits for the agent's dead tasks. One that is delivered twice is listed twice, which is left out.
func (w *world) deadBecome(want ...string) {
	w.Helper()
	becomes(w, want, func() (got []string, err error) {
		all, err := w.bus.DeadTasks(context.Background())
		for _, dead := range all {
			if dead.GetAgent() == w.agent {
				got = append(got, fmt.Sprintf("%s %s %d: %s", dead.GetMethod(), dead.GetExecutionId(), dead.GetStep(), dead.GetReason()))
			}
		}
		return slices.Compact(got), err
	})
}

func uselessTasksAreDead(w *world) {
	ctx, cancel := context.WithTimeout(w.ctx, time.Millisecond)
	defer cancel()
	_, err := w.ask(ctx, "unheard")
	assert.Equal(w, codes.DeadlineExceeded, status.Code(err))

	// That one may or may not have been stored in time, so another agent gets one that surely is.
	w.agent = rand.Text()
	expired, err := proto.Marshal(&corev1.Task{Method: "/agent/Do", ReplySubject: "reply", Deadline: timestamppb.Now(), Origin: &corev1.Origin{ExecutionId: "e1", Step: 3}})
	require.NoError(w, err)
	w.put(taskPrefix+w.agent, rand.Text(), string(expired))
	w.worker(0, 1, func(_ context.Context, text string) (string, error) {
		assert.Equal(w, "fresh", text)
		return text, nil
	})
	const late = "/agent/Do e1 3: its deadline passed before an agent was free"
	w.deadBecome(late)
	w.put(taskPrefix+w.agent, rand.Text(), "\xff")
	w.deadBecome("  0: it is malformed", late)
	assert.Equal(w, "fresh", next(w, w.askLater("fresh")))
	w.depthBecomes(w.agent, 0, 0)
}

func killerIsDead(w *world) {
	const reason = "agents took the task 8 times, and never answered"
	answer := w.askLater("poison")
	for killed := 0; ; killed++ {
		require.LessOrEqual(w, killed, mostDeliveries)
		taken := make(chan bool, 1)
		victim := w.worker(hasty, 1, func(ctx context.Context, _ string) (string, error) {
			taken <- true
			<-ctx.Done()
			return "", ctx.Err()
		})
		select {
		case <-taken:
			victim.vanish()
		case got := <-answer:
			assert.Equal(w, "rpc error: code = Unavailable desc = "+reason, got)
			w.deadBecome("/agent/Do  0: " + reason)
			return
		}
	}
}
