package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Trap 2.
func TestNothingIsPaidAfterAChoiceFails(t *testing.T) {
	t.Parallel()
	var payments atomic.Int32
	base := site(t, map[string]any{
		"/{$}": `<form method="post" action="/pay"><label>Plan <select><option>Free<option>Pro</select></label><button>Pay</button></form>
			<script>onload = () => document.querySelector("label").remove()</script>`,
		"/pay": func(http.ResponseWriter, *http.Request) { payments.Add(1) },
	})
	got := prepare(t, base, []flow{steps(`Select "Pro" from Plan`, `Click "Pay"`)}, "--timeout", "4s", "--evidence", "none").wait(1)[0]
	assert.Equal(t, 1, got.FailedStep, got.Reason)
	assert.Equal(t, "SKIPPED", got.Steps[1].Status)
	assert.Zero(t, payments.Load())
}

// Trap 10. The runs share a folder, and so whatever qamesh keeps between them.
func TestAConditionIsJudgedOnEveryRun(t *testing.T) {
	t.Parallel()
	var visits, closed, shopped atomic.Int32
	base := site(t, map[string]any{
		"/{$}": func(w http.ResponseWriter, _ *http.Request) {
			page(w, `<a href="/shop">Shop</a>`)
			if visits.Add(1)%2 == 1 {
				fmt.Fprint(w, `<dialog id="consent">We use cookies.
					<button onclick="fetch('/closed', { method: 'POST' }); consent.close()">Close</button>
					</dialog><script>consent.showModal()</script>`)
			}
		},
		"/closed": func(http.ResponseWriter, *http.Request) { closed.Add(1) },
		"/shop":   func(w http.ResponseWriter, _ *http.Request) { shopped.Add(1); page(w, "Shelves") },
	})
	dir := prepare(t, base, []flow{steps("If the cookie banner is shown, close it", `Click "Shop"`)}).dir
	for run := 1; run <= 4; run++ {
		command(t, dir, "run", "flows.json", "--base-url", base, "--evidence", "none").wait(0)
		assert.EqualValues(t, (run+1)/2, closed.Load(), "run %d", run)
		assert.EqualValues(t, run, shopped.Load(), "run %d", run)
	}
}

func TestSignInTakesThePasswordFromASecret(t *testing.T) {
	t.Parallel()
	base := site(t, map[string]any{
		"/{$}": `<form method="post" action="/home"><label>Username <input name="user"></label>
			<label>Password <input name="password" type="password"></label><button>Log in</button></form>`,
		"/home": func(w http.ResponseWriter, r *http.Request) {
			page(w, map[string]string{"ann:hers-1234": "Hello Ann", "bo:anyones-1234": "Hello Bo"}[r.FormValue("user")+":"+r.FormValue("password")])
		},
	})
	r := prepare(t, base, []flow{
		steps("Log in as ann", "I should see 'Hello Ann'"),
		steps("Log in as bo", "I should see 'Hello Bo'"),
		steps("Log in as ann with password ${ANN_PASSWORD}", "I should see 'Hello Ann'"),
	}, "--secret", "ANN_PASSWORD", "--secret", "PASSWORD", "--evidence", "none").env("ANN_PASSWORD=hers-1234", "PASSWORD=anyones-1234")
	r.wait(0)
	assert.NotContains(t, r.stdout.String()+r.stderr.String()+string(read(t, r.json)), "-1234")
}

// These flows were written for no application in particular, and are run as they are.
func TestRequiredFlowsRunAgainstTheShop(t *testing.T) {
	t.Parallel()
	file, err := filepath.Abs("../../shared/requirements/flows.json")
	require.NoError(t, err)
	if _, err := os.Stat(file); err != nil {
		t.Skipf("the required flows are kept outside the repository, and are absent: %v", err)
	}
	against := func(t *testing.T, base string, flags ...string) *run {
		args := append([]string{"run", file, "--base-url", base, "--secret", "PASSWORD", "--evidence", "none"}, flags...)
		return command(t, t.TempDir(), args...).env("PASSWORD=QaPass456!")
	}
	t.Run("sound", func(t *testing.T) {
		assert.Len(t, against(t, serveShop(t)).wait(0), 4)
	})
	for bug, want := range map[string]struct {
		flow string
		step int
	}{
		"signup":      {"Signup", 5},
		"login":       {"Login", 4},
		"checkout":    {"Billing", 7},
		"mobile-menu": {"Mobile", 4},
	} {
		t.Run(bug, func(t *testing.T) {
			t.Parallel()
			got := against(t, serveShop(t, "--bug", bug), "--grep", want.flow, "--timeout", "4s").wait(1)[0]
			assert.Equal(t, want.step, got.FailedStep, got.Reason)
		})
	}
}

// serveShop serves the demo shop until the test ends, and returns its URL.
func serveShop(t *testing.T, flags ...string) string {
	serve := exec.Command(binary, append([]string{"demo", "--serve"}, flags...)...)
	out, err := serve.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, serve.Start())
	t.Cleanup(func() { assert.NoError(t, errors.Join(serve.Process.Signal(os.Interrupt), serve.Wait())) })
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	return regexp.MustCompile(`http://\S+`).FindString(line)
}
