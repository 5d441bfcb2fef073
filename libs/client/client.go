// Package client submits requests to a mesh and follows them to their end.
package client

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/batch"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Bus is what a client needs of the message bus.
type Bus interface {
	PublishRequest(ctx context.Context, req *coordinatorv1.SubmitRequest) error
	Events(ctx context.Context, workspace string) (<-chan *coordinatorv1.Event, error)
}

// Client reaches one mesh.
type Client struct {
	Bus         Bus
	Coordinator coordinatorv1.CoordinatorServiceClient
	// Host is the mesh's own browser host.
	Host browserhostv1.BrowserHostServiceClient
	// Alive ends, with the cause, when the mesh can no longer answer.
	Alive context.Context
}

// Watcher is told of progress, from one goroutine. i is the request's index.
type Watcher interface {
	// Event may miss some events. It misses no pause, but may hear of one twice.
	Event(i int, event *coordinatorv1.Event)
	// Interrupted is called before the executions are cancelled.
	Interrupted()
	// Ended is called once for each request.
	Ended(i int, execution *corev1.Execution)
}

// silence is how long a client hears nothing before it asks the record.
const silence = 2 * time.Second

type run struct {
	Client
	requests []*coordinatorv1.SubmitRequest
	watcher  Watcher
	// open maps the id of each unfinished execution to its index.
	open map[string]int
}

// Run publishes requests, all of one workspace, and returns when each has ended.
// If ctx ends first it cancels them, and still waits for their results.
func (c Client) Run(ctx context.Context, requests []*coordinatorv1.SubmitRequest, watcher Watcher) error {
	// The calls keep ctx's trace, and outlive its cancellation.
	calls, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(c.Alive, stop)()
	err := (&run{Client: c, requests: requests, watcher: watcher, open: map[string]int{}}).follow(calls, ctx.Done())
	if err != nil && c.Alive.Err() != nil {
		return context.Cause(c.Alive)
	}
	return err
}

func (r *run) follow(ctx context.Context, interrupt <-chan struct{}) error {
	if len(r.requests) == 0 {
		return nil
	}
	events, err := r.Bus.Events(ctx, r.requests[0].GetWorkspace())
	if err != nil {
		return err
	}
	for i, req := range r.requests {
		r.open[req.GetExecutionId()] = i
	}
	for _, i := range r.inOrder() {
		if err := r.Bus.PublishRequest(ctx, r.requests[i]); err != nil {
			return err
		}
	}
	for len(r.open) > 0 && err == nil {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-interrupt:
			r.watcher.Interrupted()
			interrupt, err = nil, r.cancel(ctx)
		case <-time.After(silence):
			// A request or its last event may have been lost. Executions run in
			// order, so those that could have ended come before any that waits.
			for _, i := range r.inOrder() {
				var state corev1.Status
				if state, err = r.ask(ctx, i); err != nil || state == corev1.Status_STATUS_QUEUED {
					break
				}
			}
		case event := <-events:
			if i, ours := r.open[event.GetExecutionId()]; !ours {
				continue
			} else if event.GetFinished() == corev1.Status_STATUS_UNSPECIFIED {
				r.watcher.Event(i, event)
			} else {
				_, err = r.ask(ctx, i)
			}
		}
	}
	return err
}

// inOrder returns the indexes of the open requests as they are submitted.
func (r *run) inOrder() []int {
	return slices.DeleteFunc(batch.Order(r.requests), func(i int) bool {
		_, open := r.open[r.requests[i].GetExecutionId()]
		return !open
	})
}

// ask reads one execution's record, and submits its request if there is none.
func (r *run) ask(ctx context.Context, i int) (corev1.Status, error) {
	id := r.requests[i].GetExecutionId()
	response, err := r.Coordinator.GetExecution(ctx, &coordinatorv1.GetExecutionRequest{ExecutionId: id})
	if status.Code(err) == codes.NotFound {
		if _, err = r.Coordinator.Submit(ctx, r.requests[i]); err == nil {
			return corev1.Status_STATUS_QUEUED, nil
		}
	}
	if err != nil {
		return 0, fmt.Errorf("follow %q: %s", r.requests[i].GetFlow().GetName(), status.Convert(err).Message())
	}
	state := response.GetExecution().GetStatus()
	if state != corev1.Status_STATUS_QUEUED && state != corev1.Status_STATUS_RUNNING {
		delete(r.open, id)
		r.watcher.Ended(i, response.GetExecution())
	} else if pause := response.GetPause(); pause != nil {
		r.watcher.Event(i, &coordinatorv1.Event{ExecutionId: id, Kind: &coordinatorv1.Event_Paused{Paused: pause}})
	}
	return state, nil
}

// cancel first makes sure that each request is on record, since one that is
// still on the bus could not be cancelled.
func (r *run) cancel(ctx context.Context) error {
	for _, i := range r.inOrder() {
		if _, err := r.ask(ctx, i); err != nil {
			return err
		}
	}
	_, err := r.Coordinator.Cancel(ctx, &coordinatorv1.CancelRequest{ExecutionIds: slices.Collect(maps.Keys(r.open))})
	return err
}
