package report

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func textOf(t *testing.T, flows ...Flow) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, WriteText(&out, flows))
	return out.String()
}

func TestTextExplainsWhatDidNotPass(t *testing.T) {
	wd := t.TempDir()
	t.Chdir(wd)
	signup, broken := failedSignup(filepath.Join(wd, "runs")), flowWith("Search", Error)
	signup.Evidence.Trace = filepath.Join(wd+"-other", "trace.zip")
	broken.Reason = "No browser.\r\n"

	assert.Equal(t, `FAIL  Signup flow, step 2: Click Create
  The button is covered.
  Try: close the dialog.
  Screenshot: `+filepath.Join("runs", "2.png")+`
  Trace: `+signup.Evidence.Trace+`

ERROR  Search
  No browser.

1 passed, 1 failed, 1 error
`, textOf(t, flowWith("Login", Pass), signup, broken))
}

func TestTextGroupsWarnings(t *testing.T) {
	a, b, c := flowWith("A", Pass, "no video", "slow", "no video"), flowWith("B", Pass, "slow", "no video"), flowWith("C", Pass, "no video")
	assert.Equal(t, "WARN  Every flow\n  no video\n\nWARN  A\n  slow\n\nWARN  B\n  slow\n\n3 passed, 0 failed\n", textOf(t, a, b, c))
	assert.Equal(t, "WARN  C\n  no video\n\n1 passed, 0 failed\n", textOf(t, c))
}

func TestTextIsHarmless(t *testing.T) {
	const text = "\x1b[2J"
	flow := failedSignup(text)
	flow.Name, flow.Reason, flow.Steps[1].Text, flow.Warnings = text, text, text, []string{text}
	assert.NotContains(t, textOf(t, flow), "\x1b")
}

func TestTextIsColouredOnATerminal(t *testing.T) {
	var out strings.Builder
	require.NoError(t, terminal{colour: true}.writeResults(&out, []Flow{flowWith("A", Fail)}))
	assert.Equal(t, "\x1b[31mFAIL\x1b[0m  A\n\n\x1b[31m0 passed, 1 failed\x1b[0m\n", out.String())
}
