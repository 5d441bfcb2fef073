package browserhost

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/mxschmitt/playwright-go"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/redact"
)

const (
	harName     = "network.har"
	consoleName = "console.json"
	traceName   = "trace.zip"
	videoName   = "video.mp4"

	// savePatience bounds each of Playwright's calls at the end of a session.
	savePatience = time.Minute
)

func (s *session) scratchFile(name string) string { return filepath.Join(s.scratch, name) }

func (s *session) full() bool { return s.mode == corev1.EvidenceMode_EVIDENCE_MODE_FULL }

func (s *session) keeps(passed bool) bool { return flow.Keeps(s.mode, passed) }

func (s *session) startRecording() error {
	if s.mode == corev1.EvidenceMode_EVIDENCE_MODE_NONE {
		return nil
	}
	if err := s.context.Tracing().StartHar(s.scratchFile(harName), playwright.TracingStartHarOptions{Content: playwright.HarContentPolicyEmbed}); err != nil {
		return fmt.Errorf("start the HAR: %w", err)
	}
	if !s.full() {
		return nil
	}
	if s.cfg.Tools.FFmpeg != "" {
		s.video = &video{dir: s.scratch}
	}
	if err := s.watchNewDocuments(); err != nil {
		return fmt.Errorf("add the page script: %w", err)
	}
	// The trace's own screenshots stay off: they would set the size of the video's frames.
	if err := s.context.Tracing().Start(playwright.TracingStartOptions{Title: &s.title, Snapshots: new(true)}); err != nil {
		return fmt.Errorf("start the trace: %w", err)
	}
	return s.context.Tracing().Group(s.groupName())
}

func (s *session) groupName() string { return fmt.Sprintf("Step %d: %s", s.step.Load(), s.stepText) }

func (s *session) beginStep(ctx context.Context, step uint32, text string) error {
	// Clean-up may begin while the action that was interrupted goes on.
	if err := await(ctx, s.actions.idle()); err != nil {
		return err
	}
	s.vouch(ctx)
	s.cover.owed.Store(true)
	return do(ctx, func() error {
		s.setUp.Lock()
		defer s.setUp.Unlock()
		if s.stepText = text; s.step.Load() != step {
			s.stepStarts = append(s.stepStarts, &corev1.StepStart{Index: step, Time: timestamppb.Now()})
		}
		if s.step.Swap(step) == step || s.context == nil || !s.full() {
			return nil
		}
		return errors.Join(s.context.Tracing().GroupEnd(), s.context.Tracing().Group(s.groupName()))
	})
}

// traceStep gives the trace a snapshot of how a step ended, unless the step's last input has left one.
func (s *session) traceStep(ctx context.Context) {
	page := s.current()
	if page == nil || !s.full() || s.traced.Swap(false) {
		return
	}
	ctx, done := s.dialogs.unblocked(ctx)
	defer done()
	ctx, cancel := context.WithTimeout(ctx, settlePatience)
	defer cancel()
	if ctx.Err() == nil {
		_ = do(ctx, func() error { _, err := page.Evaluate("undefined"); return err }) // A page that cannot answer has nothing to show.
	}
}

func (s *session) currentStep() string {
	s.setUp.Lock()
	defer s.setUp.Unlock()
	return s.stepText
}

// close ends the session and stores its evidence. A file that cannot be
// recorded or redacted is left out, with a warning.
func (s *session) close(ctx context.Context, passed bool) *browserhostv1.CloseResponse {
	leave := sync.OnceFunc(func() { close(s.left) })
	defer leave()
	s.awaitLastFrame(ctx)
	s.vouch(ctx)
	if s.cancel(errClosed); s.program != nil {
		_ = await(ctx, s.actions.idle()) // Its command is being killed.
	}
	s.setUp.Lock()
	defer s.setUp.Unlock()
	defer s.frames.forget()
	defer s.editions.forget()
	defer s.lastShot.Store(nil)
	s.mail.close()
	s.warnOfIdleStubs()
	defer s.relay.Load().Close()
	closed := &browserhostv1.CloseResponse{Evidence: &corev1.Evidence{}, Browser: s.browser}
	if s.program != nil {
		defer os.RemoveAll(s.programFolder())
		s.closeDesktop(ctx, passed, closed)
	}
	if s.client.close(); s.context == nil {
		if s.giveBack(); s.program != nil && s.keeps(passed) && s.platform.GetMode() != corev1.Mode_MODE_MOCK {
			closed.Evidence.Console = s.keep(ctx, consoleName, func(w io.Writer) error { _, err := s.console.write(w, s.vault.redactor()); return err })
		}
		return closed
	}
	defer os.RemoveAll(s.scratch)
	save := func(work func() error) error {
		ctx, cancel := context.WithTimeoutCause(ctx, savePatience, errUnresponsive)
		defer cancel()
		return do(ctx, work)
	}
	_ = save(func() error { s.abandonDialogs(); return nil }) // If this times out, so will what follows.

	var encoding sync.WaitGroup
	if s.video != nil {
		if s.vault.pictured().Empty() {
			s.video.rule(ruling{until: time.Now().Add(savePatience), keeps: true})
		}
		s.video.stop()
		encoding.Go(func() { s.keepVideo(ctx, s.video, closed.GetEvidence()) })
	} else if s.full() {
		s.warn(noFFmpeg)
	}
	var traceFailed error
	if s.full() {
		traceFailed = save(func() error {
			return errors.Join(s.context.Tracing().GroupEnd(), s.context.Tracing().Stop(s.scratchFile(traceName)))
		})
	}
	var harFailed error
	keeps := s.keeps(passed)
	if keeps {
		harFailed = save(s.context.Tracing().StopHar)
	}
	_ = save(func() error { return s.context.Close() }) // An error means that the browser has gone.
	s.giveBack()
	leave()
	if keeps {
		closed.Evidence.StepStarts = s.stepStarts
		s.keepRecords(ctx, closed.GetEvidence(), traceFailed, harFailed)
	}
	encoding.Wait()
	s.console.forget()
	closed.Warnings = append(s.takeTroubles(), s.takeWarnings()...)
	return closed
}

// keepRecords stores the trace, the HAR and the console log, unless recording them failed.
func (s *session) keepRecords(ctx context.Context, kept *corev1.Evidence, traceFailed, harFailed error) {
	withTrace := func(use func(io.Writer, *zip.Reader) error) func(io.Writer) error {
		return s.fromScratch(traceName, traceFailed, func(w io.Writer, file *os.File) error {
			info, err := file.Stat()
			if err != nil {
				return err
			}
			trace, err := zip.NewReader(file, info.Size())
			if err != nil {
				return err
			}
			return use(w, trace)
		})
	}
	evidence := redact.Evidence{Redactor: s.vault.redactor()}
	// Either recording lists the session's tokens, which any of the files may repeat.
	var tokensUnknown error
	if !s.keepsCredentials {
		tokens := redact.Tokens{}
		tokensUnknown = withTrace(func(_ io.Writer, trace *zip.Reader) error { return tokens.FromTrace(trace) })(nil)
		if err := s.fromScratch(harName, harFailed, func(_ io.Writer, file *os.File) error { return tokens.FromHAR(file) })(nil); tokensUnknown != nil {
			tokensUnknown = err
		}
		evidence = evidence.Masking(tokens)
	}
	if s.full() {
		kept.Trace = s.keep(ctx, traceName, withTrace(evidence.Trace))
	}
	kept.Har = s.keep(ctx, harName, s.fromScratch(harName, harFailed, func(w io.Writer, file *os.File) error { return evidence.HAR(w, file) }))
	kept.Console = s.keep(ctx, consoleName, func(w io.Writer) error {
		if tokensUnknown != nil {
			return fmt.Errorf("the session's tokens, which it may hold, are not known: %w", tokensUnknown)
		}
		dropped, err := s.console.write(w, evidence.InProse())
		if dropped > 0 {
			s.warn("The console log leaves out %d messages, past its limit of %d.", dropped, mostMessages)
		}
		return err
	})
}

// keep returns the file's key; "" if write fails, and then none of it is stored.
func (s *session) keep(ctx context.Context, name string, write func(io.Writer) error) string {
	key := s.folder.File(name)
	r, w := io.Pipe()
	go func() { w.CloseWithError(write(w)) }()
	defer r.Close()
	if err := s.cfg.Evidence.Put(ctx, key, r); err != nil {
		s.warn("%s was not kept: %s", name, s.explain(err))
		return ""
	}
	return key
}

// fromScratch writes a recorded file through filter, unless recording it failed.
func (s *session) fromScratch(name string, failed error, filter func(io.Writer, *os.File) error) func(io.Writer) error {
	return func(w io.Writer) error {
		if failed != nil {
			return failed
		}
		file, err := os.Open(s.scratchFile(name))
		if err != nil {
			return err
		}
		defer file.Close()
		return filter(w, file)
	}
}

const noFFmpeg = "No video was recorded, because ffmpeg was not found (see qamesh doctor)."

func (s *session) keepVideo(ctx context.Context, film *video, kept *corev1.Evidence) {
	failed := film.encode(ctx, s.cfg.Tools.FFmpeg, s.viewport, videoName)
	kept.Video = s.keep(ctx, videoName, s.fromScratch(videoName, failed, func(w io.Writer, file *os.File) error {
		_, err := io.Copy(w, file)
		return err
	}))
	if failed == nil {
		kept.VideoStart = timestamppb.New(film.began)
	}
}
