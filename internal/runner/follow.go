package runner

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/internal/remote"
	"github.com/qamesh/qamesh/libs/blob"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/report"
)

// outage is how long a server may be out of reach, as when it restarts.
const outage = time.Minute

// A follower tells a watcher what a server says of one execution.
type follower struct {
	*server
	watcher  *watcher
	evidence *blob.Files
	id       string
	// index holds each result's place among the requests.
	index map[string]int
	heard uint32
}

// persist repeats call while the server is out of reach. reached, if not nil, says whether the last call got through for a time.
func persist(ctx context.Context, reached func() bool, call func() error) error {
	for since := time.Now(); ; {
		err := call()
		if reached != nil && reached() {
			since = time.Now()
		}
		if status.Code(err) != codes.Unavailable && remote.RetryDelay(err) == 0 || time.Since(since) > outage {
			return err
		}
		select {
		case <-time.After(300 * time.Millisecond):
		case <-ctx.Done():
			return err
		}
	}
}

// follow returns when the execution has ended. An interruption cancels it.
func (f *follower) follow(ctx context.Context, interrupt <-chan struct{}) error {
	events, ended := make(chan *gatewayv1.Event), make(chan error, 1)
	go func() {
		var opened bool
		ended <- persist(ctx, func() bool { return opened }, func() (err error) {
			opened, err = f.listen(ctx, events)
			return err
		})
	}()
	for {
		var err error
		select {
		case <-interrupt:
			f.watcher.Interrupted()
			interrupt = nil
			err = persist(ctx, nil, func() error {
				_, err := f.executions.CancelExecution(ctx, &gatewayv1.CancelExecutionRequest{Id: f.id})
				return err
			})
		case event := <-events:
			if event.GetFinished() != nil {
				return nil
			}
			err = f.take(ctx, event)
		case err = <-ended:
		}
		if err != nil {
			return err
		}
	}
}

// listen goes on from the last event that was heard.
func (f *follower) listen(ctx context.Context, events chan<- *gatewayv1.Event) (opened bool, err error) {
	stream, err := f.executions.WatchExecution(ctx, &gatewayv1.WatchExecutionRequest{Id: f.id, After: f.heard})
	if err != nil {
		return false, err
	}
	for {
		got, err := stream.Recv()
		if err != nil {
			return true, err
		}
		select {
		case events <- got.GetEvent():
		case <-ctx.Done():
			return true, ctx.Err()
		}
		if f.heard = got.GetEvent().GetSequence(); got.GetEvent().GetFinished() != nil {
			return true, nil
		}
	}
}

func (f *follower) take(ctx context.Context, event *gatewayv1.Event) error {
	i, known := f.index[event.GetResultId()]
	shown := &coordinatorv1.Event{ExecutionId: event.GetResultId(), Attempt: event.GetAttempt()}
	switch kind := event.GetKind().(type) {
	case *gatewayv1.Event_Accepted:
		if kind.Accepted.GetStatus() == corev1.Status_STATUS_AWAITING_APPROVAL {
			f.watcher.progress.Say(report.Harmless(fmt.Sprintf("Execution %s waits for approval. %s", f.id, kind.Accepted.GetReason())))
		}
	case *gatewayv1.Event_AttemptStarted:
		shown.Kind = &coordinatorv1.Event_AttemptStarted{}
	case *gatewayv1.Event_StepFinished:
		shown.Kind = &coordinatorv1.Event_StepFinished{StepFinished: kind.StepFinished}
	case *gatewayv1.Event_FlowFinished:
		execution, err := f.fetch(ctx, event.GetResultId())
		if err == nil && known {
			f.watcher.Ended(i, execution)
		} else if err == nil {
			f.watcher.add(execution)
		}
		return err
	}
	if known {
		f.watcher.Event(i, shown)
	}
	return nil
}

// fetch puts a flow's evidence where that of a local run would be. What cannot be fetched is a warning.
func (f *follower) fetch(ctx context.Context, id string) (*corev1.Execution, error) {
	var result *gatewayv1.Result
	if err := persist(ctx, nil, func() error {
		got, err := f.executions.GetResult(ctx, &gatewayv1.GetResultRequest{Id: id})
		result = got.GetResult()
		return err
	}); err != nil {
		return nil, err
	}
	var downloads errgroup.Group
	downloads.SetLimit(4)
	for key, link := range result.GetLinks() {
		downloads.Go(func() error { return f.download(ctx, key, link) })
	}
	if err, attempts := downloads.Wait(), result.GetAttempts(); err != nil {
		last := attempts[len(attempts)-1].GetOutcome()
		last.Warnings = append(last.Warnings, fmt.Sprintf("Some evidence was not fetched from the server: %v", err))
	}
	return &corev1.Execution{Id: id, Flow: result.GetFlow(), Status: result.GetStatus(), Attempts: result.GetAttempts()}, nil
}

func (f *follower) download(ctx context.Context, key, link string) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return errors.New("a link is not an address")
	}
	// The server may not know the name that it is reached by. A link that is presigned is to S3.
	if !req.URL.Query().Has("X-Amz-Signature") {
		req.URL.Scheme, req.URL.Host, req.Host = f.conn.URL.Scheme, f.conn.URL.Host, ""
	}
	answer, err := http.DefaultClient.Do(req)
	if failed, is := errors.AsType[*url.Error](err); is {
		return failed.Err // Without the link, which is as good as a key.
	} else if err != nil {
		return err
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", key, answer.Status)
	}
	return f.evidence.Put(ctx, key, answer.Body)
}
