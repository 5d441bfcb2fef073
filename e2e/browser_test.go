package e2e

import (
	"bufio"
	"io/fs"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTrap5AHiddenFailureFailsItsStepUnderStrict(t *testing.T) {
	t.Parallel()
	base := site(t, map[string]any{
		"/": `<button onclick="fetch('/apply', {method: 'POST'}).then(() => this.after('Thank you'))">Apply</button>
			<button onclick="this.after('Thank you'); missing()">Crash</button>`,
		"/apply": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) },
	})
	flows := []flow{steps("Navigate to /", "Click Apply", "I should see 'Thank you'"), steps("Navigate to /", "Click Crash", "I should see 'Thank you'")}
	results := prepare(t, base, flows, "--strict", "--evidence", "none").wait(1)
	for i, reason := range []string{"POST " + base + "/apply answered 500", "missing is not defined"} {
		assert.Equal(t, 2, results[i].FailedStep)
		assert.Contains(t, results[i].Reason, reason)
	}
}

// Screenshots, the trace and the video all ask things of a page that a dialog blocks.
func TestTrap22ADialogHoldsUpNoEvidenceAndLeaksNoSecret(t *testing.T) {
	t.Parallel()
	const pin = "k3y-Zq81-unique"
	base := site(t, map[string]any{
		"/": `<button onclick="this.after(confirm('Delete it?') ? ' deleted ' : ' kept ')">Delete</button>
			<button onclick="alert('Wrong: ' + prompt('PIN?'))">Unlock</button> <label>Token <input onkeyup="this.title = 'typed'"></label>
			<a href="/alerts" target="_blank">Terms</a>`,
		"/alerts": `<script>alert("Read this")</script>`,
	})
	r := prepare(t, base, []flow{steps(
		"Navigate to /", "Click Delete", "The dialog says 'Delete it?'", "Dismiss the dialog", "I should see 'kept'",
		"Type ${PIN} in Token", "Click Unlock", "Answer the prompt with '${PIN}'", "Accept the alert", "Click Terms",
	)}, "--secret", "PIN").env("PIN=" + pin)
	got := r.wait(0)[0]

	assert.Equal(t, []string{`Step 10: No step answered the alert dialog "Read this", so it was dismissed.`}, got.Warnings)
	assert.Equal(t, `confirm dialog "Delete it?"`, got.Steps[3].Locator)
	assert.Equal(t, []int{1, 4, 5, 6, 9, 10}, got.shotSteps(), "every step that ends with no dialog open")
	assert.Contains(t, string(read(t, got.Evidence["console"])), "confirm: Delete it?")
	assert.FileExists(t, got.Evidence["video"])

	kept := unzipped(t, got.Evidence["trace"])
	kept["output"] = append(r.stdout.Bytes(), r.stderr.Bytes()...)
	require.NoError(t, filepath.WalkDir(r.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			kept[path] = read(t, path)
		}
		return err
	}))
	for name, content := range kept {
		assert.NotContains(t, string(content), pin[:len(pin)-1], name)
	}
}

func TestTheShopsLoginFormIsUsableOnMobile(t *testing.T) {
	t.Parallel()
	serve := exec.CommandContext(t.Context(), binary, "demo", "--serve")
	out, err := serve.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, serve.Start())
	t.Cleanup(func() { _ = serve.Wait() }) // The test's context has ended it.
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)

	f := steps("Navigate to /login", "Verify: login form is usable on mobile (no overflow, no hidden fields)")
	f.Viewport = map[string]int{"width": 375, "height": 667}
	r := prepare(t, regexp.MustCompile(`http://\S+`).FindString(line), []flow{f}, "--evidence", "none")
	r.wait(0)
	assert.Contains(t, string(read(t, r.json)), "fits the 375 px viewport, and all its fields (3) are shown whole")
}
