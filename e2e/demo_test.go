package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDemoPasses(t *testing.T) {
	t.Parallel()
	r := command(t, t.TempDir(), "demo")
	results := r.wait(0)
	assert.Len(t, results, 6)
	for _, got := range results {
		assert.Empty(t, got.Warnings, got.Flow)
	}
	assert.Contains(t, string(read(t, filepath.Join(r.dir, "qamesh-demo.html"))), "data:video/mp4;base64,")
	assert.NotContains(t, r.stderr.String(), "\x1b", "plain lines off a terminal")
}

func TestPlantedBugsFailAtTheRightStep(t *testing.T) {
	t.Parallel()
	for bug, want := range map[string]struct{ flow, step string }{
		"signup":      {"Sign up", "Verify the URL is /dashboard"},
		"login":       {"Log in after", "The heading should be 'Dashboard'"},
		"orders":      {"Log in after", "The Recent orders table has 3 rows"},
		"settings":    {"Settings", "The Display name field has the value 'Ada Lovelace'"},
		"cart-total":  {"Fill a cart", "Verify the total is $30.50"},
		"checkout":    {"Upgrade", "Verify the 'Card number' field is visible and the Pay button is enabled"},
		"mobile-menu": {"Menu", "Verify the 'Log in' link is visible"},
	} {
		t.Run(bug, func(t *testing.T) {
			t.Parallel()
			got := command(t, t.TempDir(), "demo", "--bug", bug, "--grep", want.flow, "--timeout", "4s", "--evidence", "none").wait(1)[0]
			assert.Equal(t, want.step, got.Steps[got.FailedStep-1].Text, got.Reason)
		})
	}
}

// The redesign renames one button and keeps the other words.
func TestTheRedesignPassesOnlyWithMemory(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	demo := func(flags ...string) *run {
		return command(t, dir, append([]string{"demo", "--timeout", "4s", "--evidence", "none"}, flags...)...)
	}
	assert.Contains(t, demo("--redesign", "--grep", "Settings").wait(1)[0].Reason, `button "Save settings"`)
	demo("--grep", "Settings").wait(0)
	healed := demo("--redesign")
	healed.wait(0)
	assert.Contains(t, healed.stdout.String(), `button "Save changes" → button "Save settings"`)
	assert.Contains(t, healed.stdout.String(), "(1 heal kept)")
}

func TestDocumentedFlowsRunAgainstTheServedShop(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for file, doc := range map[string]string{"login.yaml": "../README.md", "signup.json": "../docs/flows.md"} {
		block := regexp.MustCompile("(?s)```" + filepath.Ext(file)[1:] + "\n(.*?)```").FindSubmatch(read(t, doc))
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), block[1], 0o600))
	}
	settings := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(read(t, "../docs/cli.md"))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "qamesh.yaml"), settings[1], 0o600))
	assert.Len(t, command(t, dir, "run", ".", "--base-url", serveShop(t), "--evidence", "none").env("PASSWORD=QaPass456!").wait(0), 2)
}

func TestProgressIsLiveOnATerminal(t *testing.T) {
	t.Parallel()
	r := command(t, t.TempDir(), "demo", "--grep", "Menu", "--evidence", "none").env("CI=", "TERM=xterm")
	r.cmd.Stdout, r.cmd.Stderr = nil, nil
	terminal, err := pty.StartWithSize(r.cmd, &pty.Winsize{Rows: 24, Cols: 100})
	require.NoError(t, err)
	defer terminal.Close()
	_, _ = r.stdout.ReadFrom(terminal) // It ends with an error when the process does.
	r.wait(0)
	assert.Regexp(t, `Menu on a phone.*3/6.*Tap the hamburger menu`, r.stdout.String())
	assert.Regexp(t, `\x1b\[\d+[AF]`, r.stdout.String(), "the cursor moves up to redraw")
}
