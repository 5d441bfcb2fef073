// Package browserhost owns browser sessions. It performs each action once,
// reports what pages show, and stores evidence with secrets taken out. It
// decides nothing about a test: that is for the agents.
package browserhost

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/board"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	clusterv1 "github.com/qamesh/qamesh/libs/gen/qamesh/cluster/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/inbox"
	"github.com/qamesh/qamesh/libs/relay"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/service"
	"github.com/qamesh/qamesh/libs/toolchain"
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
	Extras
	// ExpectsGuards has the host start the browser for guarded sessions ahead, and not the other. It enforces nothing.
	ExpectsGuards bool
	// Scratch is a private folder for recordings that are not yet redacted.
	Scratch  string
	Evidence Evidence
	Key      secret.Key
	// Slots is how many sessions it offers. Coordinators keep to that.
	Slots int
	// HasPeers has it offer none while it cannot start a browser. Otherwise each flow says why it cannot.
	HasPeers bool
	// RecycleAfter is how many sessions a browser serves before another is started; 0 for no limit.
	RecycleAfter int
	// Board keeps hosts from giving out the same one-time code.
	Board board.Board
	Log   *slog.Logger
	// Metrics may be nil.
	Metrics prometheus.Registerer
}

type server struct {
	browserhostv1.UnimplementedBrowserHostServiceServer
	cfg      Config
	launcher *launcher
	spares   *spares
	inboxes  inbox.Set
	// codes has the one-time codes that this host has given out, since the shared board may lose them.
	codes    board.Board
	draining atomic.Bool
	// running ends when the host stops, and with it the work on evidence.
	running context.Context
	stop    context.CancelFunc
	closing sync.WaitGroup

	mu       sync.Mutex
	sessions map[string]*session
}

// New returns the service. It takes direct calls only, since a page lives in one process.
func New(cfg Config) service.Spec {
	s := &server{cfg: cfg, codes: board.NewMemory(), sessions: map[string]*session{}, launcher: &launcher{
		tools: cfg.Tools, headed: cfg.Headed, cdpURL: cfg.CDPURL, log: cfg.Log, scratch: cfg.Scratch, identity: sync.OnceValues(relay.NewIdentity), recycleAfter: cfg.RecycleAfter,
		started: promauto.With(cfg.Metrics).NewCounter(prometheus.CounterOpts{Name: "qamesh_browsers_started_total", Help: "Browsers started, at first, after a crash and in place of a worn one."}),
	}}
	s.running, s.stop = context.WithCancel(context.Background())
	s.spares = &spares{launcher: s.launcher, running: s.running}
	for state, count := range map[string]func() int{"busy": s.busy, "free": func() int { return max(0, cfg.Slots-s.busy()) }} {
		promauto.With(cfg.Metrics).NewGaugeFunc(prometheus.GaugeOpts{Name: "qamesh_slots", Help: "This browser host's slots.", ConstLabels: prometheus.Labels{"state": state}},
			func() float64 { return float64(count()) })
	}
	return service.Spec{Desc: &browserhostv1.BrowserHostService_ServiceDesc, Handler: s, Loop: s.run, Intercept: s.fence, Drain: s.drain, Ready: s.ready, Describe: func(r *clusterv1.Replica) {
		if r.Busy = uint32(s.busy()); !cfg.HasPeers || s.ready() == nil {
			r.Slots, r.Browsers, r.Others, r.Selective = uint32(cfg.Slots), cfg.browsers(), cfg.Others(), cfg.HasPeers
		}
	}}
}

// find returns nil if there is no such session.
func (s *server) find(ref *corev1.Session) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sessions[ref.GetId()]
}

// with runs work on a session, and takes secrets out of any error: Playwright's
// messages quote what was typed.
func with[T any](s *server, ref *corev1.Session, work func(*session) (*T, error)) (*T, error) {
	found := s.find(ref)
	if found == nil {
		return nil, status.Errorf(codes.NotFound, "this host has no session %q", ref.GetId())
	}
	found.idle.Store(0)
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
		if ses.program.GetDesktop() {
			return once(ctx, ses, req.GetActionId(), func() (*browserhostv1.LoadResponse, error) { return ses.loadDesktop(req.GetActionId()) })
		}
		return once(ctx, ses, req.GetActionId(), func() (*browserhostv1.LoadResponse, error) { return ses.load(req.GetActionId(), req.GetNavigate()) })
	})
}

func (s *server) Act(ctx context.Context, req *browserhostv1.ActRequest) (*browserhostv1.ActResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.ActResponse, error) {
		return once(ctx, ses, req.GetActionId(), func() (*browserhostv1.ActResponse, error) { return ses.act(req) })
	})
}

func (s *server) Observe(ctx context.Context, req *browserhostv1.ObserveRequest) (*browserhostv1.ObserveResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.ObserveResponse, error) {
		how := manner{styled: req.GetStyled()}
		if req.GetAfterVersion() == "" {
			how.glance = req.GetGlance()
		}
		page, err := ses.observe(ctx, req.GetAfterVersion(), req.GetWait().AsDuration(), how)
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
	return perCall(ctx, s, req.GetSession(), func(ses *session) (*browserhostv1.ReviewResponse, error) { return ses.review(ctx, req.GetLast()), nil })
}

func (s *server) Screenshot(ctx context.Context, req *browserhostv1.ScreenshotRequest) (*browserhostv1.ScreenshotResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.ScreenshotResponse, error) {
		return ses.screenshot(ctx, req.GetStep())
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
