package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/qamesh/qamesh/internal/remote"
	"github.com/qamesh/qamesh/internal/runner"
	"github.com/qamesh/qamesh/libs/batch"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/lockfile"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/sdk"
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
			if startsWatch(cmd) {
				return flags.watch(cmd, paths)
			}
			if flags.project = projectOf(cmd); !flags.lastFailed {
				if err := needsPaths(cmd, paths); err != nil {
					return err
				}
			}
			if err := flags.checkTeam(); err != nil {
				return err
			}
			suite, err := flags.selectFlows(cmd, paths)
			if err != nil {
				return err
			} else if flags.shard.count > 0 {
				return flags.runShard(cmd, suite)
			}
			return flags.run(cmd, suite, report.WriteText)
		},
	}
	flags.declare(cmd.Flags())
	cmd.Flags().Bool("watch", false, "run again whenever a flow file or the settings are saved, until Ctrl-C")
	return cmd
}

// run refuses all that it can before it starts anything.
func (f *runFlags) run(cmd *cobra.Command, suite batch.Selection, show func(io.Writer, []report.Flow) error) error {
	ctx, quit := context.WithCancel(cmd.Context())
	defer quit()
	stderr, outputs, start := cmd.ErrOrStderr(), f.outputs(), time.Now()
	if err := f.readyToDebug(cmd); err != nil {
		return err
	}
	var ran []*corev1.Flow
	results, fault := sdk.Run(ctx,
		sdk.Workers(f.workers), sdk.DataDir(f.dataDir), sdk.Progress(stderr), sdk.Approve(f.ask(cmd)),
		sdk.Server(f.server, f.project.variables.Get(remote.KeyVariable)), sdk.Labels(f.commit, f.branch, f.pullRequest),
		// What only the command line has.
		func(j *runner.Job) (err error) {
			j.Suite, j.Settings, j.State, j.LoginFile = suite, f.settings(), f.state, f.loginFile
			j.BrowserPath, j.Headed, j.Baselines, j.Log = f.browserPath, f.headed, f.baselines, f.logger(stderr)
			j.Ready = func(work batch.Batch) error {
				if err := cmp.Or(f.letPause(work), checkOutputs(outputs)); err != nil {
					return err
				}
				ran = work.Flows
				return f.awaitDeploy(ctx, stderr)
			}
			if f.prompt != nil {
				j.Paused = func(h runner.Halt) {
					f.prompt.attend(ctx, halt{h.Coordinator, h.Execution, h.Pause, h.Flow, h.Locate, quit})
				}
			}
			if f.saveFlows != "" {
				j.Ended = f.spellOut
			}
			return f.readInputs(j)
		})
	if results == nil {
		return fault
	}
	f.shard.stamp(results, ran)
	end := f.conclude(cmd, results, fault, show)
	f.tellSlack(ctx, stderr, results, end.code == 0, time.Since(start))
	return end
}

// conclude writes the reports, shows the results and gives the verdict.
func (f *runFlags) conclude(cmd *cobra.Command, results []report.Flow, fault error, show func(io.Writer, []report.Flow) error) exit {
	outputs := f.outputs()
	fault = errors.Join(fault, writeOutputs(outputs, results))
	_ = show(cmd.OutOrStdout(), results) // A closed pipe does not change the verdict.
	announceOutputs(cmd.ErrOrStderr(), outputs)
	f.tellGitHub(cmd, results)

	code := sdk.ExitCode(results)
	if code == 0 && fault != nil {
		code = exitError
	}
	return exit{code, fault}
}

func (f *runFlags) logger(w io.Writer) *slog.Logger {
	return slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{Level: f.logLevel}))
}

func (f *runFlags) readInputs(j *runner.Job) (err error) {
	var options *corev1.ModelOptions
	if j.Models, options, err = f.models.open(j.Notices, j.Log, f.server != ""); err != nil {
		return err
	}
	if j.Intake, err = f.intake(); err != nil {
		return err
	}
	j.Intake.Options.Models = options
	if j.Extras, j.Intake.Mode, err = f.readExtras(f.project.variables.Get); err != nil {
		return err
	} else if len(f.addressedModes()) > 1 && f.platform.GetMode() == corev1.Mode_MODE_UNSPECIFIED {
		return errors.New("several of --grid-url, --cdp-url and --sandbox-url are set\n  Try: choose with --mode")
	}
	j.Lock, err = f.readLock()
	return err
}

func (f *runFlags) readLock() (l runner.Lock, err error) {
	if l.Path = f.lock; l.Path == "" {
		return l, nil
	}
	for _, o := range f.outputs() {
		if filepath.Clean(o.path) == filepath.Clean(l.Path) || sameFile(o.path, l.Path) {
			return l, fmt.Errorf("--lock and %s name the same file\n  Try: give each its own", o.flag)
		}
	}
	l.Memories, err = lockfile.Read(l.Path)
	return l, err
}
