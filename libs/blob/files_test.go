package blob

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFailedPutLeavesTheOldContentAndNothingElse(t *testing.T) {
	files, key := NewFiles(t.TempDir()), AttemptFolder("w", "e", 2).Screenshot(3)
	assert.Equal(t, "w/e/attempt-2/3/screenshot.png", key)
	require.NoError(t, files.Put(t.Context(), key, strings.NewReader("old")))
	assert.Error(t, files.Put(t.Context(), key, io.MultiReader(strings.NewReader("half"), iotest.ErrReader(errors.New("cut")))))

	content, err := os.ReadFile(files.Path(key))
	require.NoError(t, err)
	assert.Equal(t, "old", string(content))
	entries, err := os.ReadDir(filepath.Dir(files.Path(key)))
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestFiles(t *testing.T) {
	conform(t, func(t *testing.T) Store { return NewFiles(filepath.Join(t.TempDir(), "store")) })
}
