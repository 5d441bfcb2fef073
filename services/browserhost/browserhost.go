// Package browserhost owns browser sessions. It performs each action once,
// reports what pages show, and stores evidence with secrets taken out. It
// decides nothing about a test: that is for the agents.
package browserhost

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/inbox"
	"github.com/qamesh/qamesh/libs/relay"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/service"
	"github.com/qamesh/qamesh/libs/toolchain"
	"github.com/qamesh/qamesh/libs/totp"
)

// Evidence is where the host stores what it records, and finds the files to upload.
type Evidence interface {
	Put(ctx context.Context, key string, content io.Reader) error
	Open(ctx context.Context, key string) (io.ReadCloser, error)
}

// Config is what a host needs.
type Config struct {
	// Address is where other services reach this host.
	Address string
	Tools   toolchain.Tools
	Headed  bool
	// ExpectsGuards has the host start the browser for guarded sessions ahead, and not the other. It enforces nothing.
	ExpectsGuards bool
	// Scratch is a private folder for recordings that are not yet redacted.
	Scratch  string
	Evidence Evidence
	Key      secret.Key
	Log      *slog.Logger
}

const (
	// closedFor is how long a closed session still answers a repeated Close.
	closedFor = time.Minute
	// closePatience bounds encoding and storing a session's evidence.
	closePatience = 10 * time.Minute
)

var errClosed = status.Error(codes.FailedPrecondition, "the browser session has closed")

type server struct {
	browserhostv1.UnimplementedBrowserHostServiceServer
	cfg      Config
	launcher *launcher
	spares   *spares
	inboxes  inbox.Set
	codes    totp.Issuer
	// running ends when the host stops, and with it the work on evidence.
	running context.Context
	stop    context.CancelFunc
	closing sync.WaitGroup

	mu       sync.Mutex
	sessions map[string]*session
}

// New returns the service. It takes direct calls only, since a page lives in one process.
func New(cfg Config) service.Spec {
	s := &server{cfg: cfg, launcher: &launcher{tools: cfg.Tools, headed: cfg.Headed, log: cfg.Log, scratch: cfg.Scratch, identity: sync.OnceValues(relay.NewIdentity)}, sessions: map[string]*session{}}
	s.running, s.stop = context.WithCancel(context.Background())
	s.spares = &spares{launcher: s.launcher, running: s.running}
	return service.Spec{Desc: &browserhostv1.BrowserHostService_ServiceDesc, Handler: s, Loop: s.run}
}

func (s *server) run(ctx context.Context) error {
	// The driver takes a second to start, so start it while the first flow is
	// being read. If it fails, the first session tries again and says why.
	_, _ = s.launcher.get(flavour{guarded: s.cfg.ExpectsGuards}, nil)
	<-ctx.Done()
	s.mu.Lock()
	for _, open := range s.sessions {
		open.cancel(errClosed)
	}
	s.mu.Unlock()
	s.stop()
	s.launcher.stop()
	s.closing.Wait()
	s.inboxes.Close()
	return nil
}

func (s *server) Open(ctx context.Context, req *browserhostv1.OpenRequest) (*browserhostv1.OpenResponse, error) {
	id := fmt.Sprintf("%s/%d", req.GetExecutionId(), req.GetAttempt())
	emulated, err := s.findDevice(ctx, req.GetDevice())
	if err != nil {
		return nil, err
	}
	ses, err := s.sessionFor(id, req, emulated)
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, status.Convert(err).Message())
	}
	if err := ses.actions.admit(req.GetEpoch()); err != nil {
		return nil, err
	}
	ses.mail.open(ses.alive, &s.inboxes, ses.limits, req.GetReadsMail())
	return &browserhostv1.OpenResponse{Session: &corev1.Session{Host: s.cfg.Address, Id: id}}, nil
}

func (s *server) sessionFor(id string, req *browserhostv1.OpenRequest, emulated device) (*session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions[id] == nil {
		opened, err := newSession(s.cfg, s.spares, req, emulated)
		if err != nil {
			return nil, err
		}
		s.sessions[id] = opened
	}
	return s.sessions[id], nil
}

// with runs work on a session, and takes secrets out of any error: Playwright's
// messages quote what was typed.
func with[T any](s *server, ref *corev1.Session, work func(*session) (*T, error)) (*T, error) {
	s.mu.Lock()
	found := s.sessions[ref.GetId()]
	s.mu.Unlock()
	if found == nil {
		return nil, status.Errorf(codes.NotFound, "this host has no session %q", ref.GetId())
	}
	response, err := work(found)
	if _, isStatus := status.FromError(err); !isStatus && !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded) {
		err = errors.New(found.explain(err))
	}
	return response, err
}

func (s *server) BeginStep(ctx context.Context, req *browserhostv1.BeginStepRequest) (*browserhostv1.BeginStepResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.BeginStepResponse, error) {
		return &browserhostv1.BeginStepResponse{}, ses.beginStep(ctx, req.GetStep(), req.GetText())
	})
}

func (s *server) Load(ctx context.Context, req *browserhostv1.LoadRequest) (*browserhostv1.LoadResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.LoadResponse, error) {
		return once(ctx, &ses.actions, req.GetActionId(), func() (*browserhostv1.LoadResponse, error) { return ses.load(req.GetActionId(), req.GetNavigate()) })
	})
}

func (s *server) Act(ctx context.Context, req *browserhostv1.ActRequest) (*browserhostv1.ActResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.ActResponse, error) {
		return once(ctx, &ses.actions, req.GetActionId(), func() (*browserhostv1.ActResponse, error) { return ses.act(req) })
	})
}

func (s *server) Observe(ctx context.Context, req *browserhostv1.ObserveRequest) (*browserhostv1.ObserveResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.ObserveResponse, error) {
		glance := req.GetGlance()
		if req.GetAfterVersion() != "" {
			glance = wholeLook
		}
		page, err := ses.observe(ctx, req.GetAfterVersion(), req.GetWait().AsDuration(), glance)
		if req.GetRedacted() {
			return &browserhostv1.ObserveResponse{Page: ses.redacted(page)}, err
		}
		return ses.editions.answer(page, req.GetHeldEdition()), err
	})
}

func (s *server) Photograph(ctx context.Context, req *browserhostv1.PhotographRequest) (*browserhostv1.PhotographResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.PhotographResponse, error) { return ses.photograph(ctx) })
}

func (s *server) Examine(ctx context.Context, req *browserhostv1.ExamineRequest) (*browserhostv1.ExamineResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.ExamineResponse, error) { return ses.examine(ctx) })
}

func (s *server) Inspect(ctx context.Context, req *browserhostv1.InspectRequest) (*browserhostv1.InspectResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.InspectResponse, error) {
		facts, err := ses.inspect(ctx, req)
		return &browserhostv1.InspectResponse{Facts: facts}, err
	})
}

func (s *server) HoldDialogs(_ context.Context, req *browserhostv1.HoldDialogsRequest) (*browserhostv1.HoldDialogsResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.HoldDialogsResponse, error) {
		ses.dialogs.change(func() { ses.dialogs.held = req.GetHold() })
		return &browserhostv1.HoldDialogsResponse{Standing: ses.standing()}, nil
	})
}

func (s *server) Review(ctx context.Context, req *browserhostv1.ReviewRequest) (*browserhostv1.ReviewResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.ReviewResponse, error) {
		return within(ctx, func() (*browserhostv1.ReviewResponse, error) { return ses.review(ctx, req.GetLast()), nil })
	})
}

func (s *server) Screenshot(ctx context.Context, req *browserhostv1.ScreenshotRequest) (*browserhostv1.ScreenshotResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.ScreenshotResponse, error) {
		key, err := ses.screenshot(ctx, req.GetStep())
		return &browserhostv1.ScreenshotResponse{Key: key}, err
	})
}

func (s *server) Redact(_ context.Context, req *browserhostv1.RedactRequest) (*browserhostv1.RedactResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.RedactResponse, error) {
		response := &browserhostv1.RedactResponse{}
		for _, text := range req.GetTexts() {
			response.Texts = append(response.Texts, ses.vault.hide(text))
		}
		return response, nil
	})
}

func (s *server) Leave(ctx context.Context, req *browserhostv1.LeaveRequest) (*browserhostv1.LeaveResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.LeaveResponse, error) {
		s.end(ses, req.GetSession().GetId(), req.GetPassed())
		return &browserhostv1.LeaveResponse{}, await(ctx, ses.left)
	})
}

func (s *server) Close(ctx context.Context, req *browserhostv1.CloseRequest) (*browserhostv1.CloseResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.CloseResponse, error) {
		s.end(ses, req.GetSession().GetId(), req.GetPassed())
		if err := await(ctx, ses.ended); err != nil {
			return nil, err
		}
		return ses.closed, ses.closeErr
	})
}

// end begins to close a session, unless that has begun. It goes on if the caller leaves.
func (s *server) end(ses *session, id string, passed bool) {
	ses.closing.Do(func() {
		s.closing.Go(func() {
			ctx, cancel := context.WithTimeout(s.running, closePatience)
			defer cancel()
			ses.closed, ses.closeErr = guarded(func() (*browserhostv1.CloseResponse, error) { return ses.close(ctx, passed), nil })
			close(ses.ended)
			time.AfterFunc(closedFor, func() {
				s.mu.Lock()
				defer s.mu.Unlock()
				delete(s.sessions, id)
			})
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
