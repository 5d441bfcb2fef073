package store

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

func passwordIsScrubbed(w *world) {
	claim := w.start(&request{ExecutionId: "1", Flow: &corev1.Flow{Name: "Type hunter2"}})
	id := &corev1.ActionId{Attempt: 1, Sequence: 1}
	require.NoError(w, w.RecordAction(w.ctx, claim, id, &corev1.Step{Text: "hunter2"}))
	require.NoError(w, w.RecordAction(w.ctx, claim, &corev1.ActionId{Attempt: 1, Sequence: 2}, &corev1.Step{Text: "harmless"}))
	require.NoError(w, w.Scrub(w.ctx, claim, &request{ExecutionId: "1", Flow: &corev1.Flow{Name: "Type ***"}}, []*browserhostv1.ActRequest{{ActionId: id}}))
	left := fmt.Sprint(w.dump(ofExecutions...))
	assert.NotContains(w, left, "hunter2")
	assert.Contains(w, left, "harmless")
	assert.Equal(w, "Type ***", must(w.Execution(w.ctx, "1"))(w).GetFlow().GetName())
}

func TestAScrubbedPasswordIsInNoFileOfSQLite(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "db")
	passwordIsScrubbed(newWorld(t, sqliteAt(t, path)))
	for _, file := range []string{path, path + "-wal"} {
		assert.False(t, bytes.Contains(must(os.ReadFile(file))(t), []byte("hunter2")), file)
	}
}
