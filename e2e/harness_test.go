// Package e2e tests the qamesh binary from outside, in a real browser, against
// servers that the tests start on loopback.
package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// binary is built once, as "go install" would build it.
var binary string

// patience bounds every wait for something that should happen.
const patience = 90 * time.Second

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "qamesh-e2e-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "qamesh")
	build := exec.Command("go", "build", "-o", binary, "./cmd/qamesh")
	build.Dir, build.Env = "..", append(os.Environ(), "GOWORK=off", "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("build qamesh: %v\n%s", err, output))
	}
	m.Run()
}

type flow struct {
	Name     string         `json:"name,omitempty"`
	BaseURL  string         `json:"base_url,omitempty"`
	Steps    []any          `json:"steps"`
	Criteria string         `json:"success_criteria,omitempty"`
	Viewport map[string]int `json:"viewport,omitempty"`
	Login    string         `json:"login,omitempty"`
}

func steps(all ...any) flow { return flow{Steps: all} }

type result struct {
	Flow, Status, Reason string
	ExecutionID          string `json:"execution_id"`
	FailedStep           int    `json:"failed_step"`
	DurationMS           int    `json:"duration_ms"`
	Attempt              int
	FailedIn             string `json:"failed_in"`
	Before, After        *stepResult
	Renewal              bool
	Steps                []stepResult
	Criteria             *stepResult `json:"success_criteria"`
	Screenshots          []struct {
		Step int
		Path string
	}
	Evidence map[string]string
	Warnings []string
	Earlier  []result                                     `json:"earlier_attempts"`
	Cause    struct{ Class, Summary, Explanation string } `json:"root_cause"`
	Model    struct {
		Calls int
		In    int `json:"input_tokens"`
		Out   int `json:"output_tokens"`
	}
}

type stepResult struct {
	Index        int
	Text, Status string
	Locator      string `json:"locator_used"`
	Healed       bool   `json:"healing_triggered"`
	Remembered   bool
	DurationMS   int `json:"duration_ms"`
	Heals        []struct{ ID, State, Before, After string }
	Calls        int `json:"model_calls"`
	Tokens       int `json:"model_tokens"`
	Confidence   float64
	Seen, Reason string
	Steps        []stepResult
	ReadAs       []string `json:"read_as"`
	MadeUp       []string `json:"made_up"`
	Pictures     map[string]string
	Findings     []struct {
		Severity, Rule, Screenshot string
		Repro                      []string `json:"repro_steps"`
	}
}

func (r result) shotSteps() []int {
	var numbers []int
	for _, shot := range r.Screenshots {
		numbers = append(numbers, shot.Step)
	}
	return numbers
}

// A run is one qamesh process in a folder of its own.
type run struct {
	t              testing.TB
	dir, json      string
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
}

func command(t testing.TB, dir string, args ...string) *run {
	r := &run{t: t, dir: dir}
	file, err := os.CreateTemp(dir, "results-*.out")
	require.NoError(t, err)
	require.NoError(t, file.Close())
	r.json = file.Name()
	r.cmd = exec.CommandContext(t.Context(), binary, append(args, "--json", r.json)...)
	r.cmd.Dir, r.cmd.Stdout, r.cmd.Stderr = dir, &r.stdout, &r.stderr
	r.cmd.Env = cleanEnvironment()
	return r
}

func cleanEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "QAMESH_") || strings.HasPrefix(pair, "GITHUB_") || strings.Contains(pair, "_API_KEY=") || strings.Contains(pair, "_BASE_URL=") || strings.Contains(pair, "DISPLAY=")
	})
}

// shellEnvironment is for a script that calls qamesh by name.
func shellEnvironment() []string {
	return append(cleanEnvironment(), "PATH="+filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// prepare makes the command that runs flows against base, which may be empty.
func prepare(t testing.TB, base string, flows []flow, flags ...string) *run {
	dir := t.TempDir()
	data, err := json.Marshal(flows)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "flows.json"), data, 0o600))
	if base != "" {
		flags = append(flags, "--base-url", base)
	}
	return command(t, dir, append([]string{"run", "flows.json"}, flags...)...)
}

// unpack writes the files of a txtar archive into a new folder, with the second of each pair in place of the first.
func unpack(t *testing.T, archive string, pairs ...string) (dir string) {
	dir = t.TempDir()
	for _, file := range txtar.Parse([]byte(strings.NewReplacer(pairs...).Replace(archive))).Files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, file.Name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, file.Name), file.Data, 0o600))
	}
	return dir
}

// freeAddress is for a server that qamesh, and not the test, will start.
func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// deadURL refuses connections. Its port is that of a client, so no server of another test can get it.
func deadURL(t *testing.T) string {
	client, err := net.Dial("tcp", strings.TrimPrefix(site(t, nil), "http://"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return "http://" + client.LocalAddr().String()
}

// A journal records what a server saw.
type journal struct {
	mu    sync.Mutex
	lines []string
}

func (j *journal) add(line ...any) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, strings.TrimSpace(fmt.Sprintln(line...)))
}

func (j *journal) take() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	lines := j.lines
	j.lines = nil
	return lines
}

// verdicts checks flows that are named for how they should end: "FAIL 2: part of the reason".
func verdicts(t *testing.T, results []result) {
	t.Helper()
	require.NotEmpty(t, results)
	for _, got := range results {
		want, reason, _ := strings.Cut(got.Flow, ": ")
		assert.Equal(t, want, strings.TrimSuffix(fmt.Sprint(got.Status, " ", got.FailedStep), " 0"), "%s\n%s", got.Flow, got.Reason)
		if got.Status != "PASS" {
			assert.Contains(t, got.Reason, reason)
		}
	}
}

func (r *run) env(pairs ...string) *run {
	r.cmd.Env = append(r.cmd.Env, pairs...)
	return r
}

func (r *run) start() *run {
	require.NoError(r.t, r.cmd.Start())
	return r
}

// wait returns the results, after checking the exit code unless it is negative.
func (r *run) wait(code int) []result {
	r.t.Helper()
	if r.cmd.Process == nil {
		r.start()
	}
	_ = r.cmd.Wait()
	output := r.stderr.String() + r.stdout.String()
	if code >= 0 {
		require.Equal(r.t, code, r.cmd.ProcessState.ExitCode(), output)
	}
	var results []result
	require.NoError(r.t, json.Unmarshal(read(r.t, r.json), &results), output)
	return results
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

// site serves handlers by pattern, and a string as a page of HTML.
func site(t testing.TB, routes map[string]any) string {
	mux := http.NewServeMux()
	for pattern, route := range routes {
		if html, ok := route.(string); ok {
			route = func(w http.ResponseWriter, _ *http.Request) { page(w, html) }
		}
		mux.HandleFunc(pattern, route.(func(http.ResponseWriter, *http.Request)))
	}
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

func page(w http.ResponseWriter, html string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprint(w, `<!doctype html><link rel="icon" href="data:,">`, html)
}

func await[T any](t *testing.T, events <-chan T, what string) T {
	t.Helper()
	select {
	case event := <-events:
		return event
	case <-time.After(patience):
		t.Fatalf("never happened: %s", what)
		panic("unreachable")
	}
}
