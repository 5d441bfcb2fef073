package browserhost

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/qamesh/qamesh/libs/blob"
	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/relay"
)

// A session is one attempt's browser context.
type session struct {
	cfg       Config
	spares    *spares
	workspace string
	title     string
	folder    blob.Folder
	mode      corev1.EvidenceMode
	viewport  *corev1.Viewport
	device    device
	platform  *corev1.Platform
	timeout   time.Duration
	vault     *vault
	// attachments, keepsCredentials, requestsOnly and waiting are as in OpenRequest.
	attachments      map[string]string
	keepsCredentials bool
	requestsOnly     bool
	waiting          int

	// program, file, values and baseURL are too. name tells the session from the host's others.
	program             *corev1.Program
	values              map[string]string
	file, baseURL, name string
	// home is the application's address. Secrets go only there, and to the trusted hosts.
	home    atomic.Pointer[url.URL]
	trusted []string
	access  relay.Rules
	// limits is nil if the session is not guarded.
	limits   *corev1.Guard
	refusals refusals
	// relay is set, if there is any access or a guard, as the context opens.
	relay     atomic.Pointer[relay.Relay]
	routes    routes
	mail      mail
	selectors atomic.Pointer[browserhostv1.WatchSelectorsRequest]

	// alive ends when the session closes; actions run under it, not under their call.
	alive    context.Context
	cancel   context.CancelCauseFunc
	actions  ledger
	tenure   tenure
	network  *network
	console  console
	frames   frameCache
	editions editions
	tabs     tabs
	dialogs  dialogs
	cover    cover
	lastShot atomic.Pointer[shot]
	// exchanges and downloads are kept for checks.
	exchanges exchanges
	downloads downloads
	chooser   atomic.Pointer[chooser]
	// step and action are the numbers of the current ones.
	step, action atomic.Uint32
	// lost is set once the context has closed, as it does with its browser.
	lost atomic.Bool
	// stirred is set if the action led to a tab, dialog, download or file chooser.
	stirred atomic.Bool
	// objected is set if a step has cancelled the action's dialog, or closed its
	// alert. The author then expects that the action may not have taken.
	objected atomic.Bool
	// traced is set while the trace has a snapshot from after all that the step has done and seen.
	traced atomic.Bool
	// hurried is set from when settling ends with no quiet time until that is made up for.
	hurried atomic.Pointer[settling]
	// lastStir is the main frame's, once it has settled.
	lastStir atomic.Pointer[stir]

	// setUp guards the opening and closing of the context, and its trace groups.
	setUp      sync.Mutex
	stepText   string
	stepStarts []*corev1.StepStart
	context    playwright.BrowserContext
	browser    *corev1.Browser
	scratch    string
	video      *video
	loan       loan
	// client stands in for the context in a session that only sends requests.
	client *ownClient
	app    application

	// mu guards what Playwright's events change. They arrive on the goroutine that
	// also delivers its replies, so mu is never held across a call to Playwright.
	mu       sync.Mutex
	troubles []string
	warnings []string

	// idle counts the host's rounds since the last call, and collected is set once nobody waits for its evidence.
	idle      atomic.Int32
	collected atomic.Bool

	closing sync.Once
	// left is closed once the pages have gone, and ended once closed is set.
	left, ended chan struct{}
	closed      *browserhostv1.CloseResponse
	closeErr    error
}

func newSession(cfg Config, spares *spares, req *browserhostv1.OpenRequest, emulated device) (*session, error) {
	v, err := openVault(cfg.Key, req.GetSecrets())
	if err != nil {
		return nil, err
	} else if missing := cfg.Refuse(req.GetProgram(), req.GetPlatform()); missing != nil {
		return nil, missing
	}
	for _, key := range req.GetAttachments() {
		if err := checkKey(req.GetWorkspace(), key); err != nil {
			return nil, err
		}
	}
	s := &session{
		workspace: req.GetWorkspace(), device: emulated, requestsOnly: req.GetRequestsOnly() || req.GetProgram().GetDesktop(),
		platform: req.GetPlatform(), program: req.GetProgram(), values: req.GetValues(), file: req.GetFile(), baseURL: req.GetBaseUrl(), name: rand.Text(),
		cfg: cfg, spares: spares, waiting: int(req.GetWaiting()), title: req.GetTitle(), vault: v, attachments: req.GetAttachments(), keepsCredentials: req.GetKeepCredentials(),
		folder:   blob.AttemptFolder(req.GetWorkspace(), req.GetExecutionId(), req.GetAttempt()),
		mode:     cmp.Or(req.GetEvidence(), corev1.EvidenceMode_EVIDENCE_MODE_FULL),
		viewport: cmp.Or(req.GetViewport(), &corev1.Viewport{Width: 1280, Height: 720}),
		timeout:  cmp.Or(req.GetTimeout().AsDuration(), flow.DefaultTimeout),
		left:     make(chan struct{}), ended: make(chan struct{}),
	}
	if emulated.name != "" {
		s.viewport = &corev1.Viewport{Width: uint32(emulated.viewport.Width), Height: uint32(emulated.viewport.Height)}
	}
	s.network = newNetwork(s.timeout, s.warn)
	s.alive, s.cancel = context.WithCancelCause(context.Background())
	return s, s.takeEnvironment(req)
}

func (s *session) open() error {
	if s.program.GetDesktop() {
		return errNoBrowser
	}
	s.setUp.Lock()
	defer s.setUp.Unlock()
	if s.context != nil || s.alive.Err() != nil {
		return context.Cause(s.alive)
	}
	if s.platform.GetMode() == corev1.Mode_MODE_MOCK {
		return errors.New("mock mode opens no browser")
	}
	var err error
	if s.scratch, err = os.MkdirTemp(s.cfg.Scratch, "session-"); err != nil {
		return err
	}
	fresh, err := s.spares.take(s.shape(), s.waiting, s.access)
	s.relay.Store(fresh.relay)
	if s.context = fresh.context; err != nil {
		return err
	}
	s.enforceLimits()
	s.browser = &corev1.Browser{Name: s.describeBrowser(), Platform: runtime.GOOS + "/" + runtime.GOARCH, Viewport: s.viewport, Device: s.device.name}
	if flow.IsRemote(s.platform) {
		s.browser.Platform = "remote"
	}
	s.adopt(fresh.page)
	s.network.watch(s.context)
	s.context.OnPage(s.adopt)
	s.context.OnClose(func(playwright.BrowserContext) { s.lost.Store(true) })
	s.context.OnDialog(s.noteDialog)
	s.context.OnDialogClosed(s.dialogs.forget)
	s.listenToTraffic()
	s.listenToConsole()
	for _, each := range s.routes.list() {
		if err := s.intercept(each.urls); err != nil {
			return err
		}
	}
	if err := s.startRecording(); err != nil {
		return err
	}
	s.film(fresh.page)
	return nil
}

// clip readies a page's text for agents, in at most that many bytes. It masks
// first, since the cut could leave half a secret.
func (s *session) clip(text string, most int) string {
	if text = s.vault.mask(text); len(text) > most {
		text = s.vault.hide(text)
		text = text[:min(len(text), most)]
	}
	return strings.ToValidUTF8(text, "")
}

// warn adds to the warnings that the next answer carries.
func (s *session) warn(format string, args ...any) {
	const most = 20
	warning := s.vault.hide(fmt.Sprintf(format, args...))
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.warnings) < most && !slices.Contains(s.warnings, warning) {
		s.warnings = append(s.warnings, warning)
	}
}

func (s *session) takeWarnings() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	warnings := s.warnings
	s.warnings = nil
	return warnings
}

// explain is an error as a person may see it: no call log, and no secret.
func (s *session) explain(err error) string {
	// playwright-go has no type for the driver dying in mid-call.
	if errors.Is(err, playwright.ErrTargetClosed) || err.Error() == "Connection closed" {
		return "the browser closed unexpectedly"
	}
	return firstLine(errors.New(s.vault.hide(err.Error())))
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return strings.TrimPrefix(strings.ReplaceAll(line, "playwright: ", ""), "Error: ")
}
