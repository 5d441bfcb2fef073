package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
	"google.golang.org/grpc"

	"github.com/qamesh/qamesh/internal/remote"
	"github.com/qamesh/qamesh/internal/runner"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/mcptools"
)

type mcpFlags struct {
	runFlags
	toolsets string
}

func newMCPCommand() *cobra.Command {
	f := &mcpFlags{}
	cmd := &cobra.Command{
		Use: "mcp", Short: "Let a coding agent test, over MCP on standard input and output", Args: cobra.NoArgs, RunE: f.serve, PersistentPreRunE: fromVariables,
		Long: "Serve MCP tools on standard input and output. With no --server, tests run on this machine.\n\n" +
			"It also reads HEADLESS, ENABLE_TRACE, TRACE_DIR, MAX_ITERATIONS, DEFAULT_VIEWPORT_WIDTH and DEFAULT_VIEWPORT_HEIGHT.\n" +
			"Each flag can also be set as QAMESH_TOOLSETS and so on. qamesh.yaml is not read.",
		Example: "  claude mcp add qamesh -- qamesh mcp",
	}
	flags := cmd.Flags()
	f.declareServer(flags)
	flags.StringVar(&f.toolsets, "toolsets", "", "offer only the tools of these `SETS`: "+strings.Join(mcptools.Toolsets(), ","))
	flags.StringVar(&f.dataDir, "data-dir", "", "keep tests and evidence in `DIR` (default qamesh/mcp in your folder for settings)")
	f.workers, f.logLevel = runner.DefaultWorkers(), logLevels["error"]
	flags.Var(wholeNumber(&f.workers, 1, 64), "workers", "run up to `N` flows at once")
	flags.Var(oneOf(&f.logLevel, logLevels), "log-level", "log as JSON to standard error from this level: `error|warn|info|debug`")
	f.models.declare(flags)
	f.declareBrowser(flags)
	f.declareExtras(flags)
	return cmd
}

// A variableReader reads those of the environment, and keeps what is wrong with them.
type variableReader struct{ err error }

func (v *variableReader) flag(name string, usual bool) bool {
	text := strings.ToLower(strings.TrimSpace(os.Getenv(name)))
	value, known := map[string]bool{"": usual, "true": true, "1": true, "yes": true, "on": true, "false": false, "0": false, "no": false, "off": false}[text]
	if !known {
		v.err = errors.Join(v.err, fmt.Errorf("%s must be true or false", name))
	}
	return value
}

func (v *variableReader) number(name string, usual, least, most int) uint32 {
	text := strings.TrimSpace(os.Getenv(name))
	n, err := strconv.Atoi(text)
	if text == "" {
		return uint32(usual)
	} else if err != nil || n < least || n > most {
		v.err = errors.Join(v.err, fmt.Errorf("%s must be a whole number from %d to %d", name, least, most))
	}
	return uint32(n)
}

// toolOptions reads the variables that hold for a server's tools too.
func (v *variableReader) toolOptions() mcptools.Options {
	return mcptools.Options{
		Trace: v.flag("ENABLE_TRACE", false), GoalTurns: v.number("MAX_ITERATIONS", 0, 1, flow.MaxTurns),
		Viewport: &corev1.Viewport{Width: v.number("DEFAULT_VIEWPORT_WIDTH", 1280, 100, 8192), Height: v.number("DEFAULT_VIEWPORT_HEIGHT", 800, 100, 8192)},
	}
}

func (f *mcpFlags) serve(cmd *cobra.Command, _ []string) (err error) {
	// Whatever else is printed, here or by a library, must not be taken for protocol.
	protocol := os.Stdout
	os.Stdout = os.Stderr
	var variables variableReader
	options := variables.toolOptions()
	options.Files, f.headed = true, !variables.flag("HEADLESS", true)
	if options.Toolsets, err = mcptools.ReadToolsets(f.toolsets); err != nil || variables.err != nil {
		return errors.Join(err, variables.err)
	} else if options.TraceDir, err = filepath.Abs(cmp.Or(os.Getenv("TRACE_DIR"), filepath.Join(os.TempDir(), "qa-traces"))); err != nil {
		return err
	}
	connect, closeAll, err := f.connect(cmd)
	if err != nil {
		return err
	}
	server := mcptools.NewServer(connect, options)
	server.AddReceivingMiddleware(endingWith(cmd.Context()))
	err = server.Run(cmd.Context(), &mcp.IOTransport{Reader: os.Stdin, Writer: protocol, MaxLineLength: 2 * remote.LargestTransfer})
	if cmd.Context().Err() != nil {
		err = nil
	}
	if err = errors.Join(err, closeAll()); err != nil {
		return exit{exitError, err}
	}
	return nil
}

func (f *mcpFlags) connect(cmd *cobra.Command) (_ mcptools.Connect, closeAll func() error, err error) {
	if f.server == "" {
		local, err := f.embed(cmd)
		return local.connect, local.stop, err
	} else if err := f.checkTeam(); err != nil {
		return nil, nil, errors.New(strings.Replace(err.Error(), "--headed", "HEADLESS=false", 1))
	}
	server, err := remote.Dial(f.server, takeSecret(remote.KeyVariable))
	if err != nil {
		return nil, nil, err
	}
	return func(context.Context) (grpc.ClientConnInterface, error) { return server, nil }, server.Close, nil
}

// endingWith cancels the calls in hand on a signal. The SDK would wait for them.
func endingWith(process context.Context) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(process, cancel)()
			return next(ctx, method, req)
		}
	}
}
