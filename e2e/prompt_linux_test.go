package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A terminal is qamesh on a pseudo-terminal, as a person has it.
type terminal struct {
	t    *testing.T
	cmd  *exec.Cmd
	keys *os.File
	mu   sync.Mutex
	// unread is what it has shown since the last thing that was waited for.
	unread string
}

func openTerminal(t *testing.T, dir string, args ...string) *terminal {
	term := &terminal{t: t, cmd: exec.CommandContext(t.Context(), binary, args...)}
	term.cmd.Dir, term.cmd.Env = dir, append(cleanEnvironment(), "CI=", "TERM=xterm", "NO_COLOR=1")
	var err error
	term.keys, err = pty.StartWithSize(term.cmd, &pty.Winsize{Rows: 40, Cols: 200})
	require.NoError(t, err)
	t.Cleanup(func() { term.keys.Close() })
	go func() {
		for buffer := make([]byte, 4096); ; {
			n, err := term.keys.Read(buffer)
			term.mu.Lock()
			term.unread += string(buffer[:n])
			term.mu.Unlock()
			if err != nil {
				return
			}
		}
	}()
	return term
}

// until returns what is shown up to a text.
func (term *terminal) until(text string) (shown string) {
	term.t.Helper()
	require.EventuallyWithT(term.t, func(c *assert.CollectT) {
		term.mu.Lock()
		defer term.mu.Unlock()
		if assert.Contains(c, term.unread, text) {
			shown, term.unread, _ = strings.Cut(term.unread, text)
		}
	}, patience, 10*time.Millisecond)
	return shown
}

func (term *terminal) press(keys string) {
	_, err := term.keys.WriteString(keys)
	require.NoError(term.t, err)
}

// enter types a line, and returns what is shown before the next prompt.
func (term *terminal) enter(line string) string {
	term.t.Helper()
	term.press(line + "\r")
	term.until("\r\n")
	return term.until("qamesh> ")
}

func (term *terminal) exitCode() int {
	_ = term.cmd.Wait()
	return term.cmd.ProcessState.ExitCode()
}

const desk = `<h1>Desk</h1><label>Name <input></label><label>Password <input type=password></label><label>Word <input type=password></label>
	<section><h2>Draft</h2><button onclick="out.append('Kept. ')">Keep</button></section><footer><a href=#keep>Keep</a></footer><button hidden>Keep</button>
	<button onclick="out.append('Sent. ')">Send now</button><button><i>+</i></button><p id=out>`

func TestDebuggingThroughATerminal(t *testing.T) {
	t.Parallel()
	var cleaned journal
	base := site(t, map[string]any{"/": desk, "/clean": func(http.ResponseWriter, *http.Request) { cleaned.add("cleaned") }})
	const flows = "# Orders\r\n- name: mended\r\n  steps:\r\n    - Type 'Ann' in Name\r\n    - Click Submit # the last button\r\n    - \"'Sent.' is shown\"\r\n  after: [GET /clean]\r\n- { name: sound, steps: [Click 'Send now', \"'Sent.' is shown\"] }\r\n"
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "flows.yaml"), []byte(flows), 0o600))
	flags := []string{"run", "flows.yaml", "--base-url", base, "--timeout", "3s", "--evidence", "none"}

	term := openTerminal(t, dir, append(flags, "--debug")...)
	assert.Regexp(t, `(?s)Paused at step 2: Click Submit.*Could not find Submit`, term.until("qamesh> "))
	assert.Contains(t, term.enter("The Name field has the value 'Ann'"), "PASS", "the browser is as the flow left it")
	assert.Contains(t, term.enter("why Click the button"), `button "+"`)
	assert.Regexp(t, `0\.00  button "Send now"\s+name 0: it is not "Submit"`, term.enter("why Click Submit"))
	assert.Regexp(t, `(?s)\* 1\.00  button "Keep"\s+name 1\.00: it is exactly "Keep"\s+kind 1\.00: it is a button.*  0\.92  link "Keep".*may pass for a button.*it is hidden`, term.enter("why Click the Keep button"))
	assert.Contains(t, term.enter("page"), `textbox "Name"`)
	assert.Contains(t, term.enter("Frobnicate it"), "not understood")
	assert.Contains(t, term.enter("Click 'Send never'\x7f\x7f\x7f\x7f\x7fow'"), `PASS  button "Send now"`)
	assert.Contains(t, term.enter("'Sent.' is shown"), "PASS")
	assert.Contains(t, term.enter("save 9"), "save 2    Click 'Send now'")
	assert.Contains(t, term.enter("save"), "Saved in flows.yaml:5")
	assert.Empty(t, cleaned.take())
	term.press("continue\r")
	term.until("[mended] step 3/3 PASS")
	term.until("1 passed, 1 failed")
	assert.Equal(t, 1, term.exitCode(), "a fix at the prompt does not undo the failure")
	assert.Len(t, cleaned.take(), 1)
	assert.Equal(t, strings.Replace(flows, "Click Submit", "Click 'Send now'", 1), string(read(t, filepath.Join(dir, "flows.yaml"))))

	again := command(t, dir, append(flags, "--last-failed")...).wait(0)
	require.Len(t, again, 1)
	assert.Equal(t, "mended", again[0].Flow)

	// Looking leaves the verdict alone.
	term = openTerminal(t, dir, append(flags, "--grep", "sound", "--pause-at", "1")...)
	assert.Contains(t, term.until("qamesh> "), "Paused before step 1")
	assert.Contains(t, term.enter("next"), "Paused before step 2")
	assert.Contains(t, term.enter("The heading is 'Desk'"), "PASS")
	term.press("continue\r")
	assert.Equal(t, 0, term.exitCode())

	term = openTerminal(t, dir, append(flags, "--grep", "sound", "--pause-at", "is shown")...)
	term.until("qamesh> ")
	term.enter("Click the Keep button")
	term.press("continue\r")
	term.until("tried at the prompt")
	assert.Equal(t, 3, term.exitCode())

	cleaned.take()
	term = openTerminal(t, dir, append(flags, "--pause-at", "2")...)
	term.until("qamesh> ")
	term.press("\x03")
	term.until("0 passed")
	assert.Equal(t, 3, term.exitCode())
	assert.Len(t, cleaned.take(), 1, "Ctrl-C at the prompt still cleans up")
}

func TestTryingStepsThroughATerminal(t *testing.T) {
	t.Parallel()
	base := site(t, map[string]any{"/desk": desk})
	dir := unpack(t, "-- qamesh.yaml --\nglossary:\n  the outbox: the 'Send now' button\n  dispatch it: [Click the outbox]\n-- flow.yaml --\nsteps: [Reload]\n")
	term := openTerminal(t, dir, "try", base+"/desk?tab=1", "--timeout", "3s")
	term.until("qamesh> ")
	for _, line := range []string{"Type 'Roast&Brew42' in Password", "Type 'Roast&Brew43' in Word", "Dispatch it", "'Sent.' is shown", "Click the Keep button"} {
		assert.Contains(t, term.enter(line), "PASS", line)
	}
	assert.Contains(t, term.enter("Click Missing"), "FAIL")
	assert.Contains(t, term.enter("undo"), "Click the Keep button")
	assert.Regexp(t, `screenshot\.png`, term.enter("Take a screenshot"))
	term.enter("undo")
	assert.Contains(t, term.enter("GET /desk with bearer token Zq9tokenValue77"), "${PASSWORD_3}")
	term.enter("undo")
	term.press("\x04")
	term.until("qamesh run flow-2.yaml")
	assert.Equal(t, 0, term.exitCode())

	assert.Equal(t, "- name: flow-2\n  base_url: "+base+`
  steps:
    - Navigate to '/desk?tab=1'
    - Type '${PASSWORD}' in Password
    - Type '${PASSWORD_2}' in Word
    - Dispatch it
    - '''Sent.'' is shown'
`, string(read(t, filepath.Join(dir, "flow-2.yaml"))))
	r := command(t, dir, "run", "flow-2.yaml", "--secret", "PASSWORD", "--secret", "PASSWORD_2", "--evidence", "none").env("PASSWORD=another-Pass1", "PASSWORD_2=another-Pass2")
	r.wait(0)
	assertNowhere(t, outputsOf(t, r), "Roast&Brew42", "Roast&Brew43", "Zq9tokenValue77")
}
