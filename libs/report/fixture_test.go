package report

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func flowWith(name string, status Status, warnings ...string) Flow {
	return Flow{Name: name, File: "shop.yaml", Attempt: Attempt{Status: status, Number: 1, DurationMS: 500, Warnings: warnings}}
}

// failedSignup names evidence in dir without creating it.
func failedSignup(dir string) Flow {
	in := func(name string) string { return filepath.Join(dir, name) }
	return Flow{Name: "Signup flow", File: "signup.yaml", Attempt: Attempt{
		Status: Fail, FailedStep: 2, Number: 1, DurationMS: 1840,
		Reason: "The button is covered.\nTry: close the dialog.",
		Steps: []Step{
			{Index: 1, Text: "Open /signup", Status: Pass, DurationMS: 210, Seen: "the form"},
			{Index: 2, Text: "Click Create", Status: Fail, DurationMS: 1630, LocatorUsed: "role=button"},
			{Index: 3, Text: "See Welcome", Status: Skipped},
		},
		Criteria:    &Step{Index: 4, Text: "An account exists", Status: Skipped},
		Screenshots: []Screenshot{{Step: 1, Path: in("1.png")}, {Step: 2, Path: in("2.png")}},
		Evidence:    Evidence{Video: in("video.mp4"), Trace: in("trace.zip"), Console: in("console.json")},
	}}
}

func putFile(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

var errDiskFull = errors.New("disk full")

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errDiskFull }

func TestWriteErrorsAreReturned(t *testing.T) {
	writeHTML := func(w io.Writer, flows []Flow) error { return WriteHTML(w, t.TempDir(), flows) }
	for _, write := range []func(io.Writer, []Flow) error{WriteJSON, WriteJUnit, WriteText, writeHTML} {
		assert.ErrorIs(t, write(fullDisk{}, []Flow{flowWith("a", Pass)}), errDiskFull)
	}
}
