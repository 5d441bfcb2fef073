package browserhost

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/blob"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const (
	recordedToken = "9f86d081884c7d65"
	recordedEntry = `{"request":{"url":"/?pw=hunter2","headers":[{"name":"Cookie","value":"sid=` + recordedToken + `"}]}}`
	recordedHAR   = `{"log":{"entries":[` + recordedEntry + `]}}`
)

// keptFrom has a session store those recordings, and returns what is then in the store, by file name.
func keptFrom(t *testing.T, har, network string, keepCredentials bool) (files map[string]string, warnings string) {
	root := t.TempDir()
	s, err := newSession(Config{Evidence: blob.NewFiles(root)}, nil, &browserhostv1.OpenRequest{Workspace: "w", ExecutionId: "e", Attempt: 1, KeepCredentials: keepCredentials}, device{})
	require.NoError(t, err)
	s.scratch = t.TempDir()
	s.vault.learn("hunter2")
	s.noteConsole("log", "hunter2 "+recordedToken, "", 0)
	var trace bytes.Buffer
	archive := zip.NewWriter(&trace)
	w, err := archive.Create("trace.network")
	require.NoError(t, err)
	_, err = io.WriteString(w, network)
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	require.NoError(t, os.WriteFile(s.scratchFile(traceName), trace.Bytes(), 0o600))
	require.NoError(t, os.WriteFile(s.scratchFile(harName), []byte(har), 0o600))

	kept := &corev1.Evidence{}
	s.keepRecords(t.Context(), kept, nil, nil)
	files = map[string]string{}
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		files[entry.Name()] = string(content)
		return err
	}))
	for name, key := range map[string]string{harName: kept.GetHar(), traceName: kept.GetTrace(), consoleName: kept.GetConsole()} {
		assert.Equal(t, files[name] != "", key != "", name)
	}
	return files, strings.Join(s.takeWarnings(), "\n")
}

func TestAFileThatCannotBeRedactedIsWithheld(t *testing.T) {
	// Each breaks only after more has been written than a buffer holds.
	line := `{"type":"resource-snapshot","snapshot":` + recordedEntry + "}\n"
	brokenTrace := strings.Repeat(line, 5000) + `{"password": hunter2`
	brokenHAR := `{"log":{"entries":[` + strings.Repeat(recordedEntry+",", 5000) + `{"password": hunter2`

	files, warnings := keptFrom(t, recordedHAR, brokenTrace, false)
	assert.Equal(t, "trace.zip was not kept: store w/e/trace.zip: trace.network: it is not well-formed JSON", warnings)
	assert.Len(t, files, 2)
	assert.Contains(t, files[consoleName], "⟦password⟧ ⟦cookie⟧")

	files, warnings = keptFrom(t, brokenHAR, line, false)
	assert.Equal(t, "network.har was not kept: store w/e/network.har: it is not well-formed JSON", warnings)
	assert.Len(t, files, 2)
	assert.Contains(t, files[consoleName], "⟦password⟧ ⟦cookie⟧")

	files, warnings = keptFrom(t, brokenHAR, brokenTrace, false)
	assert.Contains(t, warnings, "console.json was not kept")
	assert.Empty(t, files)
}

func TestKeepingCredentialsKeepsNoPassword(t *testing.T) {
	files, warnings := keptFrom(t, recordedHAR, "", true)
	assert.Empty(t, warnings)
	assert.Contains(t, files[harName], "sid="+recordedToken)
	assert.Contains(t, files[harName], "pw=⟦password⟧")
	assert.Contains(t, files[consoleName], "⟦password⟧ "+recordedToken)
}
