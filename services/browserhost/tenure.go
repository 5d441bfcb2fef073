package browserhost

import (
	"context"
	"slices"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/rpc"
)

// largestJournal leaves room in the message that returns it.
const largestJournal = rpc.MaxMessage - 4<<20

// A tenure is whose a session is, and what that coordinator has left for the next.
type tenure struct {
	mu sync.Mutex
	// epoch and call are the latest origin's.
	epoch uint64
	call  uint32
	// current ends when a later call comes.
	current context.Context
	pass    context.CancelFunc
	// last is what perCall last did, which was for the call lastFor.
	last    *action
	lastFor uint32

	entries [][]byte
	request []byte
	size    int
}

// admit refuses a call whose time has passed. A task that is delivered again could else look at a later step's
// page, and dismiss its dialog. The context ends when the call's time passes.
func (t *tenure) admit(epoch uint64, call uint32) (context.Context, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case epoch < t.epoch:
		return nil, status.Errorf(codes.Aborted, "coordinator epoch %d has been superseded by %d", epoch, t.epoch)
	case epoch == t.epoch && call != 0 && call < t.call:
		return nil, status.Errorf(codes.Aborted, "the flow has gone on from call %d to %d", call, t.call)
	case epoch > t.epoch || call > t.call || t.current == nil:
		if t.pass != nil {
			t.pass()
		}
		t.epoch, t.call = epoch, call
		t.current, t.pass = context.WithCancel(context.Background())
	}
	if call == 0 {
		return context.Background(), nil
	}
	return t.current, nil
}

// fence comes before every call.
func (s *server) fence(ctx context.Context, req any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	about, has := req.(interface{ GetSession() *corev1.Session })
	if !has {
		return handle(ctx, req)
	}
	ses, origin := s.find(about.GetSession()), rpc.Origin(ctx)
	if ses == nil || origin.GetEpoch() == 0 {
		return handle(ctx, req)
	}
	current, err := ses.tenure.admit(origin.GetEpoch(), origin.GetCall())
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(current, cancel)()
	response, err := handle(ctx, req)
	if _, passed := ses.tenure.admit(origin.GetEpoch(), origin.GetCall()); passed != nil {
		return nil, passed
	}
	return response, err
}

func (s *server) Keep(ctx context.Context, req *browserhostv1.KeepRequest) (*browserhostv1.KeepResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.KeepResponse, error) {
		t, after := &ses.tenure, int(req.GetAfter())
		t.mu.Lock()
		defer t.mu.Unlock()
		if rpc.Origin(ctx).GetEpoch() < t.epoch {
			return nil, status.Error(codes.Aborted, "another coordinator has just taken over")
		} else if len(req.GetEntries()) == 0 || t.size > largestJournal {
			return &browserhostv1.KeepResponse{}, nil
		} else if after > len(t.entries) {
			return nil, status.Errorf(codes.FailedPrecondition, "the journal has %d entries, not %d", len(t.entries), after)
		}
		if t.entries = append(t.entries[:after], req.GetEntries()...); len(req.GetRequest()) > 0 {
			t.request = req.GetRequest()
		}
		for _, entry := range append(req.GetEntries(), req.GetRequest()) {
			t.size += len(entry) + 8
		}
		if t.size > largestJournal {
			t.entries, t.request = nil, nil
		}
		return &browserhostv1.KeepResponse{}, nil
	})
}

func (s *server) Resume(_ context.Context, req *browserhostv1.ResumeRequest) (*browserhostv1.ResumeResponse, error) {
	if found := s.find(req.GetSession()); found == nil && s.draining.Load() {
		return nil, errDraining
	} else if found == nil {
		return &browserhostv1.ResumeResponse{}, nil
	}
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.ResumeResponse, error) {
		t := &ses.tenure
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.size > largestJournal {
			return nil, status.Error(codes.DataLoss, "it lost its coordinator, and was too long for another to take over")
		}
		return &browserhostv1.ResumeResponse{Entries: slices.Clone(t.entries), Request: t.request}, nil
	})
}

// perCall is once for what has no action id, and would answer differently the second time: a repeat of the origin's call joins the first.
func perCall[T any](ctx context.Context, s *server, ref *corev1.Session, work func(*session) (*T, error)) (*T, error) {
	return with(s, ref, func(ses *session) (*T, error) {
		t, call := &ses.tenure, rpc.Origin(ctx).GetCall()
		t.mu.Lock()
		if call == 0 || call != t.lastFor {
			t.lastFor, t.last = call, begin(ctx, func() (*T, error) { return work(ses) })
		}
		last := t.last
		t.mu.Unlock()
		return join[T](ctx, last)
	})
}
