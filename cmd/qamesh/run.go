package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"runtime"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/qamesh/qamesh/libs/client"
	"github.com/qamesh/qamesh/libs/datadir"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/toolchain"
	"github.com/qamesh/qamesh/services/mesh"
)

func newRunCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run PATH...",
		Short: "Run the flows in files and folders",
		Long: "Run the flows in JSON, YAML, Gherkin, Markdown or text files. A PATH may be a folder, or a pattern such as 'flows/**/*.yaml'.\n\n" +
			"Exit code: 0 all passed; 1 a flow failed; 2 bad input, nothing ran; 3 qamesh could not find out.\n" +
			"Each flag can also be set as QAMESH_BASE_URL and so on, or as base_url and so on in qamesh.yaml.",
		Example: "  qamesh run flows/ --base-url http://localhost:3000 --html report.html",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if flags.project = projectOf(cmd); !flags.lastFailed {
				if err := needsPaths(cmd, paths); err != nil {
					return err
				}
			}
			suite, err := flags.selectFlows(cmd, paths)
			if err != nil {
				return err
			}
			return flags.run(cmd, suite, report.WriteText)
		},
	}
	flags.declare(cmd.Flags())
	return cmd
}

// run refuses all that it can before it starts anything.
func (f *runFlags) run(cmd *cobra.Command, suite selection, show func(io.Writer, []report.Flow) error) error {
	ctx, quit := context.WithCancel(cmd.Context())
	defer quit()
	stderr := cmd.ErrOrStderr()
	if err := f.readyToDebug(cmd); err != nil {
		return err
	}
	key, err := secret.NewKey()
	if err != nil {
		return exit{exitError, err}
	}
	log := slog.New(slog.NewJSONHandler(stderr, &slog.HandlerOptions{Level: f.logLevel}))
	models, options, err := f.models.open(stderr, log)
	if err != nil {
		return err
	}
	work, err := f.prepare(suite, key, options)
	if err != nil {
		return err
	}
	lock, err := f.readLock()
	if err != nil {
		return err
	}
	outputs := f.outputs()
	if err := checkOutputs(outputs); err != nil {
		return err
	}
	tools, err := f.findTools(ctx, stderr)
	if err != nil {
		return err
	}
	if err := lock.create(ctx); err != nil {
		return err
	}
	data, err := datadir.Open(ctx, f.dataDir)
	if err != nil {
		return err
	}
	if f.evidence == corev1.EvidenceMode_EVIDENCE_MODE_NONE {
		defer os.RemoveAll(data.Evidence.Path(work.attachments.Folder))
	}
	takeBack, err := work.logins.lend(ctx, data.Evidence)
	defer takeBack()
	if err := errors.Join(err, work.attachments.Store(ctx, data.Evidence.Put)); err != nil {
		return errors.Join(err, data.Close())
	}

	watcher := newWatcher(work, data.Evidence.Path, report.NewProgress(stderr, len(work.requests)))
	cfg := mesh.Config{
		Workers: f.workers, Tools: tools, Headed: f.headed, Key: key, Models: models, Baselines: f.baselines, Tracing: noop.NewTracerProvider(),
		Log: log,
	}
	fault := onMesh(ctx, data, cfg, lock, func(c client.Client) error {
		if f.prompt != nil {
			watcher.progress.Plain()
			watcher.paused = func(i int, pause *coordinatorv1.Pause) {
				f.prompt.attend(ctx, halt{c.Coordinator, work.requests[i].GetExecutionId(), pause, work.flows[i], data.Evidence.Path, quit})
			}
		}
		if err := c.Run(ctx, work.requests, watcher); err != nil {
			return err
		}
		renewed, err := work.logins.save(context.WithoutCancel(ctx), c)
		watcher.add(renewed)
		return errors.Join(err, lock.saveRun(ctx, c, work.requests), f.spellOut(ctx, c, work.requests))
	})
	results := watcher.finish(fault)
	fault = errors.Join(fault, data.Close(), writeOutputs(outputs, results))
	_ = show(cmd.OutOrStdout(), results) // A closed pipe does not change the verdict.
	announceOutputs(stderr, outputs)

	code := report.ExitCode(results)
	if code == 0 && fault != nil {
		code = exitError
	}
	return exit{code, fault}
}

// onMesh does work on a mesh that has taken in the lock file.
func onMesh(ctx context.Context, data *datadir.Dir, cfg mesh.Config, l lock, work func(client.Client) error) error {
	m, err := mesh.Start(ctx, data, cfg)
	if err != nil {
		return err
	}
	c, err := m.Client()
	if err == nil {
		err = c.Import(context.WithoutCancel(ctx), workspace, l.memories)
	}
	if err == nil {
		err = work(c)
	}
	return errors.Join(err, m.Stop())
}

func hasDisplay() bool {
	return runtime.GOOS != "linux" || os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
}

func (f *runFlags) findTools(ctx context.Context, notices io.Writer) (tools toolchain.Tools, err error) {
	if f.headed && !hasDisplay() {
		return tools, errors.New("--headed needs a display, and DISPLAY is not set\n  Try: leave it out, or run under xvfb-run")
	}
	if tools.Browser, err = toolchain.FindBrowser(f.browserPath, f.headed); err != nil {
		return tools, err
	}
	// Without ffmpeg, each result has a warning in place of its video.
	tools.FFmpeg, _ = toolchain.FindFFmpeg()
	tools.Tesseract, _ = toolchain.FindTesseract() // A step that needs it says so.
	tools.Driver, err = toolchain.EnsureDriver(ctx, notices)
	return tools, err
}
