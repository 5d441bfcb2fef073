package browserhost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/toolchain"
	"github.com/qamesh/qamesh/services/browserhost/internal/desktop"
)

// A session on a desktop application, in place of a browser.

var errNoBrowser = status.Error(codes.FailedPrecondition, "that step is for a browser, and this flow drives a desktop application")

// An application is what a desktop session has. The first load starts it.
type application struct {
	starting sync.Once
	// refusal is set if it did not start.
	refusal *corev1.Outcome
	// desktop is set once the setup has had its time.
	desktop atomic.Pointer[desktop.Desktop]
	video   *video
	filming sync.WaitGroup
	// reported is set once its end has been.
	reported atomic.Bool

	mu      sync.Mutex
	printed tail
}

func (a *application) Write(more []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.printed.Write(more)
}

// setupOutput logs what has been printed since the last call, and returns its last lines.
// A line that has not ended waits, since it could have half a secret.
func (s *session) setupOutput(all bool) string {
	s.app.mu.Lock()
	taken, end := s.app.printed, len(s.app.printed.text)
	if !all {
		end = strings.LastIndexByte(string(taken.text), '\n') + 1
	}
	s.app.printed, taken.text = tail{text: slices.Clone(taken.text[end:])}, taken.text[:end]
	s.app.mu.Unlock()
	return s.output(&taken)
}

// loadDesktop starts the application, if it has not been, and waits for it to settle.
func (s *session) loadDesktop(id *corev1.ActionId) (*browserhostv1.LoadResponse, error) {
	s.action.Store(id.GetSequence())
	s.app.starting.Do(func() { s.app.refusal = s.launch() })
	verdict, err := s.app.refusal, context.Cause(s.alive)
	if verdict == nil && err == nil {
		verdict, err = s.settleDesktop(s.timeout)
	}
	if verdict != nil {
		return &browserhostv1.LoadResponse{Failure: browserhostv1.LoadFailure_LOAD_FAILURE_NOT_A_PAGE, Refusal: verdict}, err
	}
	return &browserhostv1.LoadResponse{Warnings: s.takeWarnings()}, err
}

func (s *session) launch() *corev1.Outcome {
	_, err := toolchain.FindDesktop()
	if missing, is := errors.AsType[*toolchain.Missing](err); is {
		return outcome.Advise(outcome.Error("The desktop could not start: %s.", missing.Problem), missing.Fix)
	}
	// The desktop ends the setup, once the last picture has been taken.
	cmd, err := s.shell(context.WithoutCancel(s.alive), s.program.GetSetup(), s.values)
	var d *desktop.Desktop
	if err == nil {
		d, err = desktop.Start(s.alive, image.Pt(int(s.viewport.GetWidth()), int(s.viewport.GetHeight())), cmd.Env)
	}
	if err != nil {
		return outcome.Error("The desktop could not start: %s.", s.explain(err))
	}
	s.browser = &corev1.Browser{Name: "Desktop (Xvfb)", Platform: runtime.GOOS + "/" + runtime.GOARCH, Viewport: s.viewport}
	s.filmDesktop(d)
	err = d.Launch(s.alive, cmd, &s.app, flow.TimeLimit(s.program))
	if s.app.desktop.Store(d); err == nil {
		return nil
	}
	verdict := outcome.Error("The setup %s.%s", s.explain(err), s.setupOutput(!errors.Is(err, desktop.ErrNoWindow)))
	if errors.Is(err, desktop.ErrNoWindow) {
		return outcome.Advise(verdict, "raise the flow's time_limit")
	}
	return verdict
}

// settleDesktop returns a verdict only if the setup has ended badly.
func (s *session) settleDesktop(wait time.Duration) (*corev1.Outcome, error) {
	d := s.app.desktop.Load()
	if err := d.Settle(s.alive, wait); err != nil {
		return nil, err
	} else if err := d.Failure(); err != nil {
		return outcome.Error("The setup %v.%s", err, s.setupOutput(true)), nil
	}
	return nil, nil
}

func (s *session) desktop() (*desktop.Desktop, error) {
	if d := s.app.desktop.Load(); d != nil && s.alive.Err() == nil {
		return d, nil
	}
	return nil, cmp.Or(context.Cause(s.alive), errors.New("the application has not started"))
}

// observeDesktop is observe.
func (s *session) observeDesktop(ctx context.Context, after string, wait time.Duration) (*corev1.Page, error) {
	for deadline := time.Now().Add(wait); ; {
		page, err := s.readDesktop(ctx)
		if err != nil {
			return nil, err
		} else if page.GetVersion() != after {
			return s.maskPage(page), nil
		}
		if err := pause(ctx, shortLook); err != nil || time.Now().After(deadline) {
			return nil, err
		}
	}
}

func (s *session) readDesktop(ctx context.Context) (*corev1.Page, error) {
	d, err := s.desktop()
	if err != nil {
		return nil, err
	} else if len(s.selectors.Load().GetSelectors()) > 0 {
		return nil, errNoBrowser
	} else if err := d.Failure(); err != nil {
		return nil, fmt.Errorf("the setup %w", err)
	}
	page, err := d.Read(ctx)
	if err == nil && !s.vault.pictured().Empty() && slices.ContainsFunc(page.GetNodes(), isCanvas) {
		page.Incomplete = "what is only drawn is not read in a flow that has secrets"
	}
	return page, err
}

func isCanvas(node *corev1.Node) bool { return node.GetTag() == "canvas" }

func (s *session) maskPage(page *corev1.Page) *corev1.Page {
	page.Title, page.Incomplete = s.vault.mask(page.GetTitle()), s.vault.hide(page.GetIncomplete())
	for _, node := range page.GetNodes() {
		s.vault.maskNode(node)
	}
	for _, appeared := range page.GetJournal() {
		appeared.Text = s.vault.mask(appeared.GetText())
	}
	return page
}

// actOnDesktop is carryOut.
func (s *session) actOnDesktop(req *browserhostv1.ActRequest) (*corev1.Outcome, error) {
	// A window with a clock in it never settles.
	const longestSettling = 2 * time.Second
	d, err := s.desktop()
	if err != nil {
		return nil, err
	}
	s.action.Store(req.GetActionId().GetSequence())
	err = d.Perform(s.alive, desktop.Action{
		Gesture: req.GetGesture(), Element: req.GetElement(), Destination: req.GetDestination(), Text: s.vault.reveal(req.GetGesture().GetFill()),
		Timeout: s.timeout, Hide: s.vault.hide, Password: func(text string) { s.vault.learnTyped(text, s.currentStep()) },
	})
	var refused desktop.Refusal
	switch {
	case errors.As(err, &refused):
		return refused.Outcome, nil
	case errors.Is(err, desktop.ErrLapsed):
		return nil, errLapsed
	case err != nil:
		return nil, err
	}
	verdict, err := s.settleDesktop(min(s.timeout, longestSettling))
	return cmp.Or(verdict, outcome.Pass("")), err
}

// reviewDesktop logs the step's output, and reports once that the application has gone.
func (s *session) reviewDesktop() {
	if d := s.app.desktop.Load(); d != nil && s.app.refusal == nil {
		s.setupOutput(false)
		if gone := d.Gone(); gone != "" && !s.app.reported.Swap(true) {
			s.noteTrouble(s.step.Load(), "T"+gone[1:])
		}
	}
}

// closeDesktop follows the session's last action.
func (s *session) closeDesktop(ctx context.Context, passed bool, closed *browserhostv1.CloseResponse) {
	s.app.starting.Do(func() {})
	d := s.app.desktop.Load()
	if d == nil {
		return
	}
	defer os.RemoveAll(s.scratch)
	s.app.filming.Wait()
	d.Close()
	s.setupOutput(true)
	if s.keeps(passed) {
		s.keepDesktopVideo(ctx, closed.GetEvidence())
		closed.Evidence.StepStarts = s.stepStarts
		s.warn("A desktop application has no HAR or trace. Its console log is what the setup printed.")
	}
	closed.Browser, closed.Warnings = s.browser, append(s.takeTroubles(), s.takeWarnings()...)
}
