package browserhost

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	"github.com/qamesh/qamesh/libs/hosts"
)

// How sessions begin and end, and the host with them.

const (
	// Idleness is counted in rounds, so that a laptop's sleep abandons nothing.
	round = 10 * time.Second
	// A session is closed after abandonedAfter rounds without a call. After closedFor, a closed one answers no more.
	abandonedAfter, closedFor = 30, 12
	// closePatience bounds encoding and storing a session's evidence.
	closePatience = 10 * time.Minute
)

var (
	errClosed   = status.Error(codes.FailedPrecondition, "the browser session has closed")
	errDraining = status.Error(codes.ResourceExhausted, "the browser host is stopping")
)

func (s *server) run(ctx context.Context) error {
	// The driver takes a second to start, so start it while the first flow is being read.
	s.warm(ctx)
	for tick := time.Tick(round); ctx.Err() == nil; {
		select {
		case <-tick:
			if s.reap(); s.cfg.HasPeers && s.ready() != nil {
				s.warm(ctx)
			}
		case <-ctx.Done():
		}
	}
	s.mu.Lock()
	for _, open := range s.sessions {
		if open.cancel(errClosed); open.program != nil || flow.IsRemote(open.platform) {
			s.end(open, false) // It has something to give back.
		}
	}
	s.mu.Unlock()
	s.stop()
	s.launcher.stop()
	s.closing.Wait()
	s.inboxes.Close()
	return nil
}

// warm does nothing in a host that was given no browser, since its flows only send requests.
func (s *server) warm(ctx context.Context) {
	if s.cfg.Tools.Browser == "" && !s.cfg.HasPeers {
		return
	}
	if err := s.launcher.warm(flavour{guarded: s.cfg.ExpectsGuards}); err != nil {
		s.cfg.Log.WarnContext(ctx, "no browser was started", "error", err)
	}
}

func (s *server) ready() error {
	if last := s.launcher.outcome.Load(); last != nil {
		return *last
	}
	return errors.New("its browser is starting")
}

func (s *server) reap() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, ses := range s.sessions {
		idle := ses.idle.Add(1)
		select {
		case <-ses.ended:
			if idle > closedFor && ses.collected.Load() || idle > abandonedAfter {
				delete(s.sessions, id)
			}
		default:
			if idle > abandonedAfter {
				s.end(ses, false)
			}
		}
	}
}

// busy counts the sessions that somebody may yet want.
func (s *server) busy() (count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, ses := range s.sessions {
		if !ses.collected.Load() {
			count++
		}
	}
	return count
}

func (s *server) drain(ctx context.Context) {
	s.draining.Store(true)
	for s.busy() > 0 && ctx.Err() == nil {
		time.Sleep(50 * time.Millisecond)
	}
}

func (s *server) Open(ctx context.Context, req *browserhostv1.OpenRequest) (*browserhostv1.OpenResponse, error) {
	ref := hosts.Session(s.cfg.Address, req.GetExecutionId(), req.GetAttempt())
	emulated, err := s.findDevice(ctx, req.GetDevice())
	if err != nil {
		return nil, err
	}
	ses, err := s.sessionFor(ref.GetId(), req, emulated)
	if err != nil {
		return nil, err
	} else if _, err := ses.tenure.admit(req.GetEpoch(), 0); err != nil {
		return nil, err
	}
	if err := do(ctx, ses.borrow); err != nil {
		s.end(ses, false)
		ses.collected.Store(true)
		return nil, status.Error(codes.FailedPrecondition, withoutAddresses(err))
	}
	ses.mail.open(ses.alive, &s.inboxes, ses.limits, req.GetReadsMail())
	return &browserhostv1.OpenResponse{Session: ref}, nil
}

func (s *server) sessionFor(id string, req *browserhostv1.OpenRequest, emulated device) (*session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions[id] != nil {
		return s.sessions[id], nil
	} else if s.draining.Load() {
		return nil, errDraining
	}
	opened, err := newSession(s.cfg, s.spares, req, emulated)
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, status.Convert(err).Message())
	}
	s.sessions[id] = opened
	return opened, nil
}

func (s *server) Leave(ctx context.Context, req *browserhostv1.LeaveRequest) (*browserhostv1.LeaveResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.LeaveResponse, error) {
		s.end(ses, req.GetPassed())
		return &browserhostv1.LeaveResponse{}, await(ctx, ses.left)
	})
}

func (s *server) Close(ctx context.Context, req *browserhostv1.CloseRequest) (*browserhostv1.CloseResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.CloseResponse, error) {
		s.end(ses, req.GetPassed())
		if err := await(ctx, ses.ended); err != nil {
			return nil, err
		}
		ses.collected.Store(true)
		return ses.closed, ses.closeErr
	})
}

// end begins to close a session, unless that has begun. It goes on if the caller leaves.
func (s *server) end(ses *session, passed bool) {
	ses.closing.Do(func() {
		s.closing.Go(func() {
			ctx, cancel := context.WithTimeout(s.running, closePatience)
			defer cancel()
			ses.closed, ses.closeErr = guarded(func() (*browserhostv1.CloseResponse, error) { return ses.close(ctx, passed), nil })
			close(ses.ended)
		})
	})
}

func await(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
