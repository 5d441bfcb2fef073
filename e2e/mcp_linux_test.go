package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestTrap23WhenAnMCPClientLeavesSoDoItsBrowsers(t *testing.T) {
	t.Parallel()
	app, data := serveNotebook(t), t.TempDir()
	// Another client has the same directory all the while.
	other := localAgent(t, data)
	id := other.keep(app.url, "Verify 'Notes' is shown", "GET /hold/1")
	for _, signal := range []syscall.Signal{0, syscall.SIGTERM, syscall.SIGKILL} {
		temp, out, log := t.TempDir(), &bytes.Buffer{}, &bytes.Buffer{}
		cmd := exec.CommandContext(t.Context(), binary, "mcp", "--data-dir", data, "--log-level", "debug")
		cmd.Env, cmd.Stdout, cmd.Stderr = append(cleanEnvironment(), "TMPDIR="+temp), out, log
		in, err := cmd.StdinPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		_, err = fmt.Fprintf(in, `{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}}
{"jsonrpc": "2.0", "method": "notifications/initialized"}
{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": %s}
`, toolCall("execute_test_case", `{"test_case_id": %q, "options": {"timeout": "10m"}, "wait_seconds": 600}`, id))
		require.NoError(t, err)
		await(t, app.held.arrived, "the request")
		children := descendants(cmd.Process.Pid)
		require.Greater(t, len(children), 3)
		run := other.has("executions.0.status", "RUNNING", "list_executions", `{}`).Get("executions.0.execution_id").Str

		if signal == 0 {
			require.NoError(t, in.Close())
		} else {
			require.NoError(t, cmd.Process.Signal(signal))
		}
		ended := make(chan error)
		go func() { ended <- cmd.Wait() }()
		if err := await(t, ended, "the server's end"); signal != syscall.SIGKILL {
			require.NoError(t, err, log.String())
			left, _ := os.ReadDir(temp)
			assert.Empty(t, left, signal)
		}
		requireGone(t, children)
		for line := range strings.Lines(out.String()) {
			assert.Equal(t, "2.0", gjson.Get(line, "jsonrpc").Str, line)
		}
		assert.NotEmpty(t, log.String())
		stopped := other.has("status", "ERROR", "get_execution_status", `{"execution_id": %q, "wait_seconds": 80}`, run)
		assert.Contains(t, stopped.Get("results.0.reason").Str, map[bool]string{false: "interrupted", true: "process ended"}[signal == syscall.SIGKILL], signal)
	}
	other.leave()
	left, _ := filepath.Glob(filepath.Join(data, "tmp", "run-*"))
	assert.Empty(t, left)
}
