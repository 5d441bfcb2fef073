package e2e

import (
	"bufio"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// act runs the last script of action.yml as a runner would, and returns its log.
func act(t *testing.T, dir string, code int, with map[string]string) string {
	t.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	require.NoError(t, yaml.Unmarshal(read(t, "../action.yml"), &action))
	step := action.Runs.Steps[len(action.Runs.Steps)-1]
	require.NotContains(t, step.Run, "${{")
	cmd := exec.CommandContext(t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	cmd.Dir, cmd.Env = dir, append(shellEnvironment(), "PASSWORD=Wombat-4471",
		"GITHUB_ACTIONS=true", "GITHUB_WORKSPACE="+dir, "GITHUB_STEP_SUMMARY="+filepath.Join(dir, "summary.out"))
	for variable, expression := range step.Env {
		name := strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")
		require.Contains(t, action.Inputs, name)
		value, given := with[name]
		if !given {
			value = action.Inputs[name].Default
		}
		cmd.Env = append(cmd.Env, variable+"="+value)
	}
	log, _ := cmd.CombinedOutput()
	require.Equal(t, code, cmd.ProcessState.ExitCode(), string(log))
	return string(log)
}

func TestShardsOfTheActionAreMerged(t *testing.T) {
	t.Parallel()
	base := site(t, map[string]any{"/": "<h1>Hello</h1><p>Total: ##[error]Wombat-4471</p>"})
	const suite = `
-- a $(exit 9).yaml --
flows:
  - {name: First, steps: [Navigate to /]}
  - name: "::error::Second"
    steps:
      - Navigate to /
      - repeat: 1
        steps:
          - I should see 'Hello'
          - "I should see 'Total: ##[error]9'"
-- b.yaml --
{name: Third, steps: [Navigate to /]}
`
	commands := regexp.MustCompile(`(?m)^\s*::.*|##\[`)
	gathered := t.TempDir()
	for i, paths := range []string{"a $(exit 9).yaml\nb.yaml\n", "b.yaml\r\na $(exit 9).yaml"} {
		dir := unpack(t, suite)
		log := act(t, dir, i, map[string]string{
			"paths": paths, "base-url": base, "wait-for": "/", "shard": fmt.Sprint(i+1, "/2"),
			"args": "--json=out/results.json\n--data-dir=out/data\n--evidence=failures\n--timeout=1s\n--secret=PASSWORD\n--github=annotations",
		})
		if found := commands.FindAllString(log, -1); assert.Len(t, found, i, log) && i == 1 {
			assert.Contains(t, found[0], "::error file=a $(exit 9).yaml,line=9,title=FAIL %3A%3Aerror%3A%3ASecond::step 2")
		}
		assert.NotContains(t, log, "Wombat")
		assert.NoFileExists(t, filepath.Join(dir, "summary.out"))
		require.NoError(t, os.Rename(filepath.Join(dir, "out"), filepath.Join(gathered, fmt.Sprint("shard-", i+1))))
	}

	assert.Contains(t, act(t, gathered, 2, map[string]string{"command": "merge", "paths": "shard-1/results.json"}), "missing: shard 2/2")
	log := act(t, gathered, 1, map[string]string{"command": "merge", "paths": "*/results.json", "args": "--json=all.json\n--html=all.html\n--github=summary"})
	assert.Contains(t, log, "2 passed, 1 failed")
	assert.Empty(t, commands.FindAllString(log, -1))
	assert.Contains(t, string(read(t, filepath.Join(gathered, "summary.out"))), "| **FAIL** | ` ::error::Second ` |")
	var merged []result
	require.NoError(t, json.Unmarshal(read(t, filepath.Join(gathered, "all.json")), &merged))
	require.Len(t, merged, 3)
	assert.Equal(t, []string{"First", "::error::Second", "Third"}, []string{merged[0].Flow, merged[1].Flow, merged[2].Flow})
	assert.FileExists(t, merged[1].Evidence["har"])
	assert.Contains(t, string(read(t, filepath.Join(gathered, "all.html"))), "data:image/")
}

// Each job's script runs in a shell with a runner's variables, and hands on only what it lists as artifacts.
func TestTheGitLabExample(t *testing.T) {
	t.Parallel()
	type job struct {
		Parallel  int
		Script    []string
		Artifacts struct {
			Paths   []string
			Reports struct{ JUnit string }
		}
	}
	var pipeline struct {
		Test  job `yaml:"browser tests"`
		Merge job
	}
	require.NoError(t, yaml.Unmarshal(read(t, "../examples/ci/gitlab.yml"), &pipeline))
	base := site(t, map[string]any{"/{$}": "<h1>Hello</h1>", "/health": "up"})
	play := func(j job, dir string, index int) (code int, log string) {
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", strings.Join(j.Script, "\n"))
		cmd.Dir, cmd.Env = dir, append(shellEnvironment(), "STAGING_URL="+base, "PASSWORD=Wombat-4471",
			fmt.Sprint("CI_NODE_INDEX=", index), fmt.Sprint("CI_NODE_TOTAL=", j.Parallel))
		output, _ := cmd.CombinedOutput()
		return cmd.ProcessState.ExitCode(), string(output)
	}
	gathered := t.TempDir()
	// The third shard gets no flow, as in a project that has just begun.
	for i, want := range []int{0, 1, 0} {
		dir := unpack(t, "-- flows/a.yaml --\nflows: [{name: Up, steps: [Navigate to /]}, {name: Gone, steps: [Navigate to /, GET /gone, The response status is 200]}]")
		code, log := play(pipeline.Test, dir, i+1)
		require.Equal(t, want, code, log)
		for _, pattern := range pipeline.Test.Artifacts.Paths {
			paths, err := fs.Glob(os.DirFS(dir), pattern)
			require.NoError(t, err)
			for _, path := range paths {
				require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(gathered, path)), 0o700))
				require.NoError(t, os.Rename(filepath.Join(dir, path), filepath.Join(gathered, path)))
			}
		}
	}
	code, log := play(pipeline.Merge, gathered, 1)
	assert.Equal(t, 1, code, log)
	assert.Contains(t, log, "1 passed, 1 failed")
	assert.Contains(t, string(read(t, filepath.Join(gathered, pipeline.Merge.Artifacts.Reports.JUnit))), "<failure")
	assert.Contains(t, string(read(t, filepath.Join(gathered, "report/index.html"))), "data:image/")
}

func TestWaitForADeploy(t *testing.T) {
	t.Parallel()
	var probes, leaks atomic.Int32
	other := site(t, map[string]any{"/": func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			leaks.Add(1)
		}
		w.WriteHeader(http.StatusBadGateway)
	}})
	staging := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case password != "Wombat-4471":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/away":
			http.Redirect(w, r, other, http.StatusFound)
		case probes.Add(1) < 3:
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer staging.Close()
	dir := unpack(t, `
-- qamesh.yaml --
base_url: BASE
origins:
  BASE: {basic_auth: "qa:Wombat-4471", ca: ca.pem}
-- flow.yaml --
steps: [GET /, The response status is 200]
-- ca.pem --
PEM`, "BASE", staging.URL, "PEM", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: staging.Certificate().Raw})))

	r := command(t, dir, "run", "flow.yaml", "--wait-for", "/health", "--evidence", "none")
	r.wait(0)
	assert.Equal(t, 1, strings.Count(r.stderr.String(), "Waiting for "+staging.URL+"/health: it answered 503"), r.stderr.String())

	r = command(t, dir, "run", "flow.yaml", "--wait-for", "/away?token=Wombat", "--wait-limit", "2s")
	_ = r.cmd.Run()
	assert.Equal(t, 3, r.cmd.ProcessState.ExitCode())
	assert.Contains(t, r.stderr.String(), "was not ready after 2s: it answered 502 Bad Gateway")
	assert.NotContains(t, r.stderr.String(), "Wombat")
	assert.NoFileExists(t, r.json)
	assert.Zero(t, leaks.Load(), "another origin gets no credentials")
}

func TestWatchFromInit(t *testing.T) {
	t.Parallel()
	dir, base := t.TempDir(), site(t, map[string]any{"/{$}": "<h1>Hello</h1>"})
	first := exec.CommandContext(t.Context(), binary, "init", "--base-url", base)
	first.Dir = dir
	require.NoError(t, first.Run())

	cmd := exec.CommandContext(t.Context(), binary, "run", ".", "--watch", "--evidence", "none", "--json", "results.json")
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, cleanEnvironment(), cmd.Stdout
	require.NoError(t, cmd.Start())
	runs := make(chan string, 10)
	go func() {
		var said string
		for lines := bufio.NewScanner(output); lines.Scan(); {
			if said += lines.Text() + "\n"; strings.HasPrefix(lines.Text(), "Watching") {
				runs <- said
				said = ""
			}
		}
	}()
	// save is an editor's: it renames another file into place.
	save := func(name, text string) string {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, ".swap"), []byte(text), 0o600))
		require.NoError(t, os.Rename(filepath.Join(dir, ".swap"), filepath.Join(dir, name)))
		said := await(t, runs, "a run after saving "+name)
		assert.Contains(t, said, "Changed: "+filepath.Base(name))
		return said
	}
	assert.Contains(t, await(t, runs, "the first run"), "1 passed, 0 failed")
	assert.Contains(t, save("flows/new/more.yaml", "steps: ["), "qamesh: "+filepath.Join("flows", "new", "more.yaml"))
	assert.Contains(t, save("qamesh.yaml", "nonsense: 1"), "qamesh: qamesh.yaml")
	assert.Contains(t, save("flows/new/more.yaml", "{name: More, steps: [GET /gone, The response status is 200]}"), "qamesh: qamesh.yaml")
	assert.Contains(t, save("qamesh.yaml", "{grep: More, base_url: "+base+"}"), "0 passed, 1 failed")

	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	_ = cmd.Wait()
	assert.Equal(t, 1, cmd.ProcessState.ExitCode(), "that of the last run")
}
