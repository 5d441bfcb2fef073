package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/internal/remote"
	"github.com/qamesh/qamesh/libs/datadir"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/secret"
)

// server runs flows that were read and sealed here, and brings their evidence back.
type server struct {
	*Job
	conn       *remote.Server
	executions gatewayv1.ExecutionServiceClient
	memory     remote.Memory
	key        secret.Sealer
}

func dialServer(ctx context.Context, j *Job) (*server, error) {
	conn, err := remote.Dial(j.Server, j.Key)
	if err != nil {
		return nil, err
	}
	s := &server{Job: j, conn: conn, executions: gatewayv1.NewExecutionServiceClient(conn), memory: conn.Memory(memory.Branch(j.Branch, j.PullRequest))}
	about, err := s.executions.GetRunner(ctx, &gatewayv1.GetRunnerRequest{})
	if err == nil {
		s.key, err = secret.SealerFor(about.GetSealingKey())
	}
	if err != nil {
		s.close()
	}
	return s, conn.Explain(err)
}

func (s *server) sealer() secret.Sealer { return s.key }

func (s *server) close() { _ = s.conn.Close() } // Nothing is waiting on it.

func (s *server) run(ctx context.Context, data *datadir.Dir, w *watcher, saved map[string]*corev1.Secret) error {
	// An interruption must not lose track of what has been accepted.
	calls, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	accepted, err := s.submit(calls, w, saved)
	if err != nil {
		return refusal{s.conn.Explain(err)}
	}
	f := &follower{server: s, watcher: w, evidence: data.Evidence, id: accepted.GetId(), index: map[string]int{}}
	for i, result := range accepted.GetResults() {
		f.index[result.GetId()] = i
	}
	if err := f.follow(calls, ctx.Done()); err != nil {
		return fmt.Errorf("the execution %s may still be running: %w", f.id, s.conn.Explain(err))
	}
	return s.conn.Explain(s.conclude(ctx, w, s.memory.All))
}

func (s *server) submit(ctx context.Context, w *watcher, saved map[string]*corev1.Secret) (*gatewayv1.Execution, error) {
	req := &gatewayv1.SubmitFlowsRequest{
		Name: nameOf(w), Flows: w.Requests, Files: map[string][]byte{}, Parallelism: uint32(s.Workers),
		Commit: s.Commit, Branch: s.Branch, PullRequest: s.PullRequest, RequestId: uuid.NewString(),
	}
	put := func(_ context.Context, key string, content io.Reader) (err error) {
		req.Files[key], err = io.ReadAll(content)
		return err
	}
	if err := errors.Join(lendLogins(ctx, w.Batch, saved, put), s.Intake.Attachments.Store(ctx, put)); err != nil {
		return nil, err
	}
	if proto.Size(req) > remote.LargestTransfer {
		return nil, fmt.Errorf("the flows, each with its variables, and their files come to more than the %d MiB that a server takes\n  Try: run fewer at once", remote.LargestTransfer>>20)
	}
	if err := s.memory.Import(ctx, s.Lock.Memories); err != nil {
		return nil, err
	}
	var answer *gatewayv1.SubmitFlowsResponse
	err := persist(ctx, nil, func() (err error) {
		answer, err = s.executions.SubmitFlows(ctx, req)
		return err
	})
	return answer.GetExecution(), err
}

// nameOf takes the first flow's name from its request, which holds no secret.
func nameOf(w *watcher) string {
	if first := w.Requests[0].GetFlow().GetName(); len(w.Requests) > 1 {
		return fmt.Sprintf("%.150s and %d more", first, len(w.Requests)-1)
	}
	return cmp.Or(w.Requests[0].GetFlow().GetName(), "A flow")
}
