package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// parentOf returns 0 for a process that has ended.
func parentOf(pid int) int {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 2 || fields[0] == "Z" {
		return 0
	}
	parent, _ := strconv.Atoi(fields[1])
	return parent
}

func descendants(root int) []int {
	entries, _ := os.ReadDir("/proc")
	var found []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && parentOf(pid) == root {
			found = append(append(found, pid), descendants(pid)...)
		}
	}
	return found
}

// midRun starts three flows on one worker, and returns once the second is in
// its long second step, with the ids of the driver and the browser's processes.
func midRun(t *testing.T) (r *run, children []int) {
	reached := make(chan struct{}, 1)
	base := site(t, map[string]any{
		"/":        `<button onclick="fetch('/reached')">Go</button>`,
		"/reached": func(http.ResponseWriter, *http.Request) { reached <- struct{}{} },
	})
	r = prepare(t, base, []flow{steps("Reload"), steps("Reload", "Click Go and wait for 'Never'"), steps("Reload")}, "--workers", "1", "--timeout", "10m")
	r.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	r.env("TMPDIR=" + t.TempDir()).start()
	await(t, reached, "the second flow's click")
	children = descendants(r.cmd.Process.Pid)
	require.Greater(t, len(children), 3)
	return r, children
}

func requireGone(t *testing.T, pids []int) {
	require.Eventually(t, func() bool { return !slices.ContainsFunc(pids, func(pid int) bool { return parentOf(pid) != 0 }) },
		patience, 50*time.Millisecond, "a driver or browser was left running")
}

func TestCtrlCWritesTheResultsSoFar(t *testing.T) {
	t.Parallel()
	r, children := midRun(t)
	// A terminal sends it to the whole process group, the driver included.
	require.NoError(t, syscall.Kill(-r.cmd.Process.Pid, syscall.SIGINT))
	results := r.wait(3)
	requireGone(t, children)

	assert.Equal(t, "PASS", results[0].Status)
	assert.Equal(t, "The run was interrupted.", results[1].Reason)
	assert.Equal(t, 2, results[1].FailedStep)
	for _, kind := range []string{"har", "console", "video", "trace"} {
		assert.FileExists(t, results[1].Evidence[kind], kind)
	}
	assert.Equal(t, "ERROR", results[2].Status)
	assert.Contains(t, results[2].Reason, "before this flow started")
	for _, stopped := range r.explain(3)[1:] {
		assert.Equal(t, "environment", stopped.Cause.Class, stopped.Reason)
	}
}

func TestSIGKILLLeavesNoBrowser(t *testing.T) {
	t.Parallel()
	for name, sign := range map[string]int{"the process": 1, "its group": -1} {
		t.Run(name, func(t *testing.T) {
			r, children := midRun(t)
			require.NoError(t, syscall.Kill(sign*r.cmd.Process.Pid, syscall.SIGKILL))
			_ = r.cmd.Wait()
			requireGone(t, children)

			// The next run there cleans up, and runs nothing of the dead one's.
			left := filepath.Join(r.dir, ".qamesh/tmp/run-*")
			before, _ := filepath.Glob(left)
			require.NotEmpty(t, before)
			base := site(t, map[string]any{"/": "Hello"})
			assert.Len(t, command(t, r.dir, "run", "flows.json", "--grep", "flows 1", "--base-url", base).wait(0), 1)
			after, _ := filepath.Glob(left)
			assert.Empty(t, after)
		})
	}
}

func TestALostBrowserOrDriverIsAnErrorAndTheNextFlowRuns(t *testing.T) {
	t.Parallel()
	for _, lost := range []string{"browser", "driver"} {
		t.Run(lost, func(t *testing.T) {
			r, children := midRun(t)
			for _, pid := range map[string][]int{"driver": children[:1], "browser": children[1:]}[lost] {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
			results := r.wait(3)
			assert.Equal(t, "ERROR", results[1].Status)
			assert.Contains(t, results[1].Reason, "browser")
			assert.Equal(t, "environment", r.explain(3)[1].Cause.Class, results[1].Reason)
			assert.Equal(t, "PASS", results[2].Status, results[2].Reason)
		})
	}
}

func TestTwoRunsShareADirectory(t *testing.T) {
	t.Parallel()
	// Each run's page is served only while the other is waiting for its own.
	meet := make(chan struct{})
	base := site(t, map[string]any{"/": func(w http.ResponseWriter, r *http.Request) {
		select {
		case meet <- struct{}{}:
		case <-meet:
		case <-r.Context().Done():
		}
		page(w, "Hello")
	}})
	first := prepare(t, base, []flow{steps("I should see 'Hello'")}, "--timeout", "60s")
	second := command(t, first.dir, "run", "flows.json", "--base-url", base, "--timeout", "60s").start()
	a, b := first.wait(0), second.wait(0)
	require.Len(t, a, 1)
	require.Len(t, b, 1)
	assert.NotEqual(t, a[0].Evidence["trace"], b[0].Evidence["trace"])
	assert.FileExists(t, a[0].Evidence["trace"])
	assert.FileExists(t, b[0].Evidence["trace"])
}
