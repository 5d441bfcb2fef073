package export

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

func files(content string, paths ...string) (all []*corev1.OutputFile) {
	for _, path := range paths {
		all = append(all, &corev1.OutputFile{Path: path, Content: []byte(content)})
	}
	return all
}

func TestSaveTouchesOnlyWhatAnExportWrote(t *testing.T) {
	dir := t.TempDir()
	holds := func(name, want string) {
		t.Helper()
		content, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Equal(t, want, string(content))
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "mine"), []byte("mine"), 0o600))
	require.NoError(t, Save(dir, files("1", "a", "tests/b")))
	require.NoError(t, Save(dir, files("2", "a")))
	holds("a", "2")
	assert.NoFileExists(t, filepath.Join(dir, "tests", "b"))

	require.ErrorContains(t, Save(dir, files("3", "a", "mine")), "was not written by an export")
	holds("a", "2")
	holds("mine", "mine")

	require.Error(t, Save(dir, files("3", "a", "../outside")))
	holds("a", "2")

	require.NoError(t, os.WriteFile(filepath.Join(dir, "a"), []byte("edited"), 0o600))
	require.ErrorContains(t, Save(dir, files("3", "c")), "has been edited")
	holds("a", "edited")
	assert.NoFileExists(t, filepath.Join(dir, "c"))
}
