package runner

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"

	"go.opentelemetry.io/otel/trace/noop"

	"github.com/qamesh/qamesh/libs/batch"
	"github.com/qamesh/qamesh/libs/client"
	"github.com/qamesh/qamesh/libs/datadir"
	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/toolchain"
	"github.com/qamesh/qamesh/services/mesh"
)

// local is a mesh in this process, with a key that lasts as long as the run.
type local struct {
	*Job
	key   secret.Key
	tools toolchain.Tools
}

func (l *local) sealer() secret.Sealer { return l.key.Sealer }

func (l *local) close() {}

// findTools refuses a flow that this machine cannot run. It looks only for what the flows need.
func (l *local) findTools(ctx context.Context, work batch.Batch) (err error) {
	var browsers []string
	var drives bool
	for _, req := range work.Requests {
		program, platform := req.GetFlow().GetProgram(), req.GetOptions().GetPlatform()
		if missing := l.Extras.Refuse(program, platform); missing != nil {
			return flow.Fault(req.GetFlow(), 0, missing.Fix, "%s", missing.Problem)
		} else if flow.IsMock(req.GetOptions()) || program.GetDesktop() || !needsBrowser(req) {
			continue
		} else if drives = true; !flow.IsRemote(platform) {
			browsers = append(browsers, cmp.Or(platform.GetBrowser(), flow.Browsers[0]))
		}
	}
	if l.tools = optionalTools(); !drives {
		return nil
	}
	// The path is that of the run's own browser.
	pathOf := map[string]string{cmp.Or(l.Intake.Options.GetPlatform().GetBrowser(), flow.Browsers[0]): l.BrowserPath}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(browsers))) {
		if err := findBrowser(&l.tools, name, pathOf[name], l.Headed); err != nil {
			return err
		}
	}
	l.tools.Driver, err = toolchain.EnsureDriver(ctx, l.Notices)
	return err
}

func needsBrowser(req *coordinatorv1.SubmitRequest) bool {
	readings := intake.Read(req.GetFlow())
	return !flow.OnlySendsRequests(req, func(step *corev1.Step) []*corev1.Instruction { return readings[step].Instructions })
}

func (l *local) run(ctx context.Context, data *datadir.Dir, w *watcher, saved map[string]*corev1.Secret) error {
	attachments := l.Intake.Attachments
	if l.Intake.Options.GetEvidence() == corev1.EvidenceMode_EVIDENCE_MODE_NONE {
		defer os.RemoveAll(data.Evidence.Path(attachments.Folder))
	}
	// Without this run's key, what stays of them cannot be read.
	defer os.RemoveAll(data.Evidence.Path(attachments.Folder + "/logins"))
	if err := errors.Join(lendLogins(ctx, w.Batch, saved, data.Evidence.Put), attachments.Store(ctx, data.Evidence.Put)); err != nil {
		return refusal{err}
	}
	cfg := mesh.Config{
		Workers: l.Workers, Tools: l.tools, Headed: l.Headed, Extras: l.Extras, Key: l.key, Models: l.Models, Baselines: l.Baselines, Tracing: noop.NewTracerProvider(), Log: l.Log,
	}
	cfg.Extras.InPlace = true
	return OnMesh(ctx, data, cfg, l.Lock, func(c client.Client) error {
		if err := checkDevices(ctx, c, w.Requests); err != nil {
			return refusal{err}
		}
		if l.Paused != nil {
			w.progress.Plain()
			w.paused = func(i int, pause *coordinatorv1.Pause) {
				l.Paused(Halt{c.Coordinator, w.Requests[i].GetExecutionId(), pause, w.Flows[i], data.Evidence.Path})
			}
		}
		if err := c.Run(ctx, w.Requests, w); err != nil {
			return err
		}
		renewed, err := saveLogins(context.WithoutCancel(ctx), c, l.key, w.Batch)
		w.add(renewed...)
		return errors.Join(err, l.conclude(ctx, w, memoriesOf(c)))
	})
}

// checkDevices has to ask the host, since the list is the driver's.
func checkDevices(ctx context.Context, c client.Client, requests []*coordinatorv1.SubmitRequest) error {
	known := sync.OnceValue(func() []string {
		targets, _ := c.Host.ListTargets(ctx, &browserhostv1.ListTargetsRequest{}) // With no driver, each flow says so.
		return targets.GetDevices()
	})
	for _, req := range requests {
		name := req.GetOptions().GetDevice()
		if name == "" || flow.IsMock(req.GetOptions()) || known() == nil {
			continue
		}
		if _, fix := document.Among(name, known(), `give one of Playwright's, such as "Pixel 7" or "iPhone 15"`); fix != "" {
			return flow.Fault(req.GetFlow(), 0, fix, "there is no device %q", name)
		}
	}
	return nil
}

// OnMesh does work on a mesh that has taken in the lock file.
func OnMesh(ctx context.Context, data *datadir.Dir, cfg mesh.Config, l Lock, work func(client.Client) error) error {
	m, err := mesh.Start(ctx, data, cfg)
	if err != nil {
		return err
	}
	c, err := m.Client()
	if err == nil {
		err = c.Import(context.WithoutCancel(ctx), Workspace, l.Memories)
	}
	if err == nil {
		err = work(c)
	}
	return errors.Join(err, m.Stop())
}

// HasDisplay is true if a browser could be shown.
func HasDisplay() bool {
	return runtime.GOOS != "linux" || os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
}

// FindTools is for a host that does not know its flows yet. It returns an error if a program is missing without which most cannot run.
func FindTools(ctx context.Context, browserPath string, headed bool, notices io.Writer) (tools toolchain.Tools, err error) {
	tools = optionalTools()
	if err = findBrowser(&tools, flow.Browsers[0], browserPath, headed); err == nil {
		tools.Driver, err = toolchain.EnsureDriver(ctx, notices)
	}
	return tools, err
}

func optionalTools() (tools toolchain.Tools) {
	// Without ffmpeg, each result has a warning in place of its video.
	tools.FFmpeg, _ = toolchain.FindFFmpeg()
	tools.Tesseract, _ = toolchain.FindTesseract() // A step that needs it says so.
	tools.Others = toolchain.FindOthers()
	return tools
}

func findBrowser(tools *toolchain.Tools, name, path string, headed bool) (err error) {
	switch {
	case headed && !HasDisplay():
		err = errors.New("--headed needs a display, and DISPLAY is not set\n  Try: leave it out, or run under xvfb-run")
	case name == flow.Browsers[0]:
		tools.Browser, err = toolchain.FindBrowser(path, headed)
	case path != "":
		tools.Others[name], err = toolchain.FindBrowser(path, headed)
	default:
		tools.Others[name], err = toolchain.FindNamed(name)
	}
	return err
}
