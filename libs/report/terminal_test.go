package report

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sized(width, height int) func() (int, int) {
	return func() (int, int) { return width, height }
}

func TestEnvironmentLimitsATerminal(t *testing.T) {
	for _, c := range []struct {
		env          map[string]string
		live, colour bool
	}{
		{map[string]string{"TERM": "xterm"}, true, true},
		{map[string]string{"NO_COLOR": "1"}, true, false},
		{map[string]string{"TERM": "dumb"}, false, false},
		{map[string]string{"CI": "true"}, false, false},
	} {
		got := interactive(func(key string) string { return c.env[key] }, sized(80, 24))
		assert.Equal(t, c.live, got.size != nil, c.env)
		assert.Equal(t, c.colour, got.colour, c.env)
	}
}

func TestAFileIsNotATerminal(t *testing.T) {
	t.Setenv("CI", "")
	t.Setenv("TERM", "xterm")
	file, err := os.Open(putFile(t, t.TempDir(), "log", ""))
	require.NoError(t, err)
	assert.Zero(t, terminalOf(file))
	require.NoError(t, file.Close())
}

func TestHarmless(t *testing.T) {
	for in, want := range map[string]string{
		"Café 注文 👩\u200d💻":  "Café 注文 👩\u200d💻",
		"a\nb\tc\u2028d":    "a b c d",
		"\x1b[2J\r\a\x7f":   `\x1b[2J\x0d\x07\x7f`,
		"\u009b31m \x9b31m": `\x9b31m ` + "\ufffd31m",
		"\u202eSSAP":        `\u202eSSAP`,
	} {
		assert.Equal(t, want, Harmless(in))
	}
}
