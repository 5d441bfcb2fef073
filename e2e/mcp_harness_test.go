package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// An agent uses the tools through the official TypeScript client.
type agent struct {
	t     *testing.T
	in    io.WriteCloser
	lines chan gjson.Result
	last  int
	tools gjson.Result
	// progress is that of the last call, and heard all that any was answered.
	progress []string
	heard    *journal
	// called holds the name of each tool that has done its work.
	called *sync.Map
	leave  func()
}

// newAgent takes a URL, or a command. It has not connected.
func newAgent(t *testing.T, env []string, to ...string) *agent {
	cmd, log := exec.Command("node", append([]string{absolute(t, "mcp/peer.mjs")}, to...)...), &bytes.Buffer{}
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = t.TempDir(), append(cleanEnvironment(), env...), log, patience
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	a := &agent{t: t, in: in, lines: make(chan gjson.Result, 1000), heard: &journal{}, called: &sync.Map{}}
	go func() {
		defer close(a.lines)
		lines := bufio.NewScanner(out)
		for lines.Buffer(nil, 64<<20); lines.Scan(); {
			a.lines <- gjson.Parse(lines.Text())
		}
	}()
	a.leave = sync.OnceFunc(func() {
		assert.NoError(t, in.Close())
		assert.NoError(t, cmd.Wait())
		assert.Empty(t, log.String())
	})
	t.Cleanup(a.leave)
	return a
}

func (a *agent) connect() *agent {
	assert.Contains(a.t, a.ask("connect", "{}").Get("instructions").Str, "run_qa_test")
	a.tools = a.ask("listTools", "{}").Get("tools")
	return a
}

// localAgent starts "qamesh mcp" with a data directory.
func localAgent(t *testing.T, data string, env ...string) *agent {
	return newAgent(t, env, binary, "mcp", "--data-dir", data).connect()
}

func (c *caller) agent(t *testing.T, query string) *agent {
	return newAgent(t, []string{"QAMESH_API_KEY=" + c.token}, c.url+"/mcp"+query)
}

// on returns the same client for a subtest.
func (a *agent) on(t *testing.T) *agent {
	before := a.t
	t.Cleanup(func() { a.t = before })
	a.t = t
	return a
}

func (a *agent) send(method, params string) {
	a.last, a.progress = a.last+1, nil
	_, err := fmt.Fprintf(a.in, `{"id": %d, "method": %q, "params": %s}`+"\n", a.last, method, strings.ReplaceAll(params, "\n", " "))
	require.NoError(a.t, err)
}

// reply returns that of the last request, with its result or its error.
func (a *agent) reply() gjson.Result {
	a.t.Helper()
	for {
		select {
		case line := <-a.lines:
			require.EqualValues(a.t, a.last, line.Get("id").Int(), line.Raw)
			if a.heard.add(line.Raw); !line.Get("progress").Exists() {
				return line
			}
			a.progress = append(a.progress, line.Get("progress").Str)
		case <-time.After(patience):
			a.t.Fatal("the client has fallen silent")
		}
	}
}

func (a *agent) ask(method, params string) gjson.Result {
	a.t.Helper()
	a.send(method, params)
	line := a.reply()
	require.Empty(a.t, line.Get("error").Str, params)
	return line.Get("result")
}

func toolCall(tool, arguments string, args ...any) string {
	return fmt.Sprintf(`{"name": %q, "arguments": %s}`, tool, fmt.Sprintf(arguments, args...))
}

// whole returns all of a tool's result. Its arguments are a format.
func (a *agent) whole(tool, arguments string, args ...any) gjson.Result {
	a.t.Helper()
	result := a.ask("callTool", toolCall(tool, arguments, args...))
	text := result.Get("content.0.text").Str
	require.False(a.t, result.Get("isError").Bool(), "%s: %s", tool, text)
	assert.Less(a.t, len(text), 25_000, tool)
	a.called.Store(tool, true)
	return result
}

// call returns the structured result, which the text must repeat.
func (a *agent) call(tool, arguments string, args ...any) gjson.Result {
	a.t.Helper()
	result := a.whole(tool, arguments, args...)
	assert.JSONEq(a.t, result.Get("structuredContent").Raw, result.Get("content.0.text").Str)
	return result.Get("structuredContent")
}

// has checks a field of a tool's result, and returns the result.
func (a *agent) has(field, want, tool, arguments string, args ...any) gjson.Result {
	a.t.Helper()
	got := a.call(tool, arguments, args...)
	require.Equal(a.t, want, got.Get(field).String(), "%s: %s", tool, got.Raw)
	return got
}

// refused also checks that the error says what to do.
func (a *agent) refused(message, tool, arguments string, args ...any) {
	a.t.Helper()
	result := a.ask("callTool", toolCall(tool, arguments, args...))
	assert.True(a.t, result.Get("isError").Bool(), "%s: %s", tool, result.Raw)
	assert.Regexp(a.t, `(?s)`+message+`.*Try: \S`, result.Get("content.0.text").Str)
}

// quoted is a text as JSON has it.
func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func numbered(steps ...string) string {
	for i := range steps {
		steps[i] = fmt.Sprintf("%d. %s", i+1, steps[i])
	}
	return quoted(strings.Join(steps, "\n"))
}

func (a *agent) keep(url string, steps ...string) (id string) {
	a.t.Helper()
	return a.call("create_test_case", `{"url": %q, "task_description": %s}`, url, numbered(steps...)).Get("test_case_id").Str
}
