package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestRecipes runs each section of docs/recipes.md, with free ports in place of its own.
func TestRecipes(t *testing.T) {
	t.Parallel()
	sections := strings.Split(string(read(t, "../docs/recipes.md")), "\n## ")[1:]
	require.Greater(t, len(sections), 5)
	for _, section := range sections {
		title, _, _ := strings.Cut(section, "\n")
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			dir, inbox := t.TempDir(), "smtp://"+freeAddress(t)
			shop := serveShop(t, append(strings.Fields(regexp.MustCompile(`--listen \S+(.*)&`).FindStringSubmatch(section)[1]), "--inbox", inbox)...)
			for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(strings.ReplaceAll(section, "http://127.0.0.1:8080", shop), -1) {
				first, rest, _ := strings.Cut(block[2], "\n")
				if block[1] != "sh" {
					require.NoError(t, os.WriteFile(filepath.Join(dir, strings.TrimPrefix(first, "# ")), []byte(block[2]), 0o600))
					continue
				}
				for _, lines := range regexp.MustCompile(`(.+)\n((?:# qamesh>.*\n)*)`).FindAllStringSubmatch(rest, -1) {
					cmd := exec.CommandContext(t.Context(), "sh", "-c", lines[1])
					cmd.Dir, cmd.Stdin = dir, strings.NewReader(strings.ReplaceAll(lines[2], "# qamesh>", ""))
					cmd.Env = append(shellEnvironment(), "QAMESH_INBOX="+inbox, "QAMESH_EVIDENCE=failures")
					output, _ := cmd.CombinedOutput()
					require.Equal(t, strings.Count(lines[1], "--debug"), cmd.ProcessState.ExitCode(), "%s\n%s", lines[1], output)
					assert.NotContains(t, string(output), "WARN")
				}
			}
		})
	}
}
