// Command qamesh runs browser tests written in plain English.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// The exit codes that are not verdicts; report.ExitCode gives those.
const (
	exitBadInput = 2
	exitError    = 3
)

// An exit ends the process with a code other than exitBadInput, which every
// other error gets. With no cause, all has been said already.
type exit struct {
	code  int
	cause error
}

func (e exit) Error() string { return fmt.Sprint(e.cause) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	// With "| head", writing fails instead of killing the run before its reports are saved.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(finish(newRoot().ExecuteContext(ctx)))
}

// finish is the one place that prints the last error and picks the exit code.
func finish(err error) int {
	if err == nil {
		return 0
	}
	code := exitBadInput
	if e, ok := errors.AsType[exit](err); ok {
		code, err = e.code, e.cause
	}
	if err != nil {
		fmt.Fprintln(jobLog(os.Stderr), "qamesh:", err)
	}
	return code
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "qamesh",
		Short:         "Run browser tests written in plain English",
		Long:          "qamesh runs browser tests written in plain English, with no model key, and keeps the evidence.\n\nStart with: qamesh demo",
		SilenceErrors: true, SilenceUsage: true,
		Version: versionText(), PersistentPreRunE: prepare,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\n  Try: %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(newRunCommand(), newCheckCommand(), newTryCommand(), newLoginCommand(), newAuditCommand(), newHealsCommand(), newDemoCommand(), newDoctorCommand(),
		newServeCommand(), newStatusCommand(), newKeyCommand(), newPushCommand(), newPullCommand(),
		newGenerateCommand(), newBugCommand(), newExportCommand(), newPerfCommand(), newMCPCommand(),
		newMergeCommand(), newInitCommand(), newVersionCommand())
	completeChoices(root)
	refuseOtherShells(root)
	return root
}

// prepare comes before every command. Those that take no settings work whatever qamesh.yaml holds.
func prepare(cmd *cobra.Command, _ []string) error {
	name := strings.Fields(cmd.CommandPath())[1]
	if cmd.SetErr(jobLog(os.Stderr)); name != "mcp" && name != "completion" {
		cmd.SetOut(jobLog(os.Stdout))
	}
	if startsWatch(cmd) || slices.Contains([]string{"help", "version", "init", "completion", cobra.ShellCompRequestCmd}, name) {
		return nil
	}
	return applySettings(cmd)
}

func needsPaths(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("no flow file or folder was given\n  Try: %s flows.json", cmd.CommandPath())
	}
	return nil
}
