package browserhost

import (
	"context"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A ledger remembers a session's actions, so that a repeated message or a
// second coordinator never causes a second click.
type ledger struct {
	mu      sync.Mutex
	actions map[uint32]*action
	// latest is closed once the last action to change anything has ended.
	latest chan struct{}
}

type action struct {
	done     chan struct{}
	response any
	err      error
}

func (l *ledger) idle() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.latest == nil {
		l.latest = make(chan struct{})
		close(l.latest)
	}
	return l.latest
}

// once performs the action of that id, or joins the call that did. The action
// goes on if the caller leaves, so that whoever asks next learns how it ended.
func once[T any](ctx context.Context, ses *session, id *corev1.ActionId, perform func() (*T, error)) (*T, error) {
	if id.GetSequence() == 0 {
		return nil, status.Error(codes.InvalidArgument, "an action needs an id")
	}
	if _, err := ses.tenure.admit(id.GetEpoch(), 0); err != nil {
		return nil, err
	}
	l := &ses.actions
	l.mu.Lock()
	a := l.actions[id.GetSequence()]
	if a == nil {
		if l.actions == nil {
			l.actions = map[uint32]*action{}
		}
		a = begin(ctx, perform)
		l.actions[id.GetSequence()] = a
		switch any((*T)(nil)).(type) {
		case *browserhostv1.AwaitMailResponse, *browserhostv1.MakeCodeResponse:
		default:
			l.latest = a.done
		}
	}
	l.mu.Unlock()
	return join[T](ctx, a)
}

func begin[T any](ctx context.Context, perform func() (*T, error)) *action {
	a := &action{done: make(chan struct{})}
	go func() {
		defer close(a.done)
		a.response, a.err = within(context.WithoutCancel(ctx), perform)
	}()
	return a
}

func join[T any](ctx context.Context, a *action) (*T, error) {
	if err := await(ctx, a.done); err != nil {
		return nil, err
	}
	response, ok := a.response.(*T)
	if !ok {
		return nil, status.Error(codes.InvalidArgument, "that action id was used for another kind of action")
	}
	return response, a.err
}
