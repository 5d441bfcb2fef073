package e2e

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func browserPath(t *testing.T) string {
	report, err := exec.Command(binary, "doctor").Output()
	require.NoError(t, err)
	return regexp.MustCompile(`browser +(.+) \(`).FindStringSubmatch(string(report))[1]
}

// offlineBrowser fails every name lookup itself, so that none leaves the machine.
func offlineBrowser(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "browser")
	script := fmt.Sprintf("#!/bin/sh\nexec '%s' \"$@\" --no-proxy-server '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'\n", browserPath(t))
	require.NoError(t, os.WriteFile(path, []byte(script), 0o700))
	return path
}

func TestUnreachableStartPageNamesTheCause(t *testing.T) {
	t.Parallel()
	status := func(code int, body string) func(http.ResponseWriter, *http.Request) {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(code)
			fmt.Fprint(w, body)
		}
	}
	redirect := func(to string) func(http.ResponseWriter, *http.Request) {
		return http.RedirectHandler(to, http.StatusFound).ServeHTTP
	}
	base := site(t, map[string]any{
		"/down": status(503, "Welcome"), "/blank": status(500, ""), "/missing": status(404, "No such page"),
		"/broken": redirect("/error"), "/error": "Welcome", "/loop": redirect("/loop"),
		"/scripted": `<script>location.replace("/maintenance")</script>`, "/maintenance": "Welcome",
		"/private": redirect("/login?error=expired"), "/login": "Welcome",
	})
	selfSigned := httptest.NewUnstartedServer(http.NotFoundHandler())
	selfSigned.Config.ErrorLog = log.New(io.Discard, "", 0)
	selfSigned.StartTLS()
	defer selfSigned.Close()

	causes := [][2]string{
		{"http://nowhere.invalid", "DNS does not know the host"},
		{deadURL(t), "the connection was refused"},
		{selfSigned.URL, "TLS handshake or certificate"},
		{base + "/down", "answered 503 Service Unavailable"},
		{base + "/blank", "answered 500"},
		{base + "/broken", "redirected to an error page: " + base + "/error"},
		{base + "/scripted", "redirected to an error page: " + base + "/maintenance"},
		{base + "/loop", "redirects in a loop"},
	}
	var flows []flow
	for _, cause := range causes {
		flows = append(flows, flow{BaseURL: cause[0], Steps: []any{"I should see 'Welcome'", "Reload"}})
	}
	flows = append(flows,
		flow{BaseURL: base, Steps: []any{"Navigate to /missing", "I should see 'No such page'"}},
		flow{BaseURL: base, Steps: []any{"Navigate to /private", "I should see 'Welcome'"}})

	// With this timeout, a flow that did not end at once would outlast the test.
	results := prepare(t, "", flows, "--timeout", "10m", "--browser-path", offlineBrowser(t), "--evidence", "failures").wait(1)
	for i, cause := range causes {
		got := results[i]
		assert.Equal(t, "FAIL", got.Status, cause[0])
		assert.Contains(t, got.Reason, cause[1])
		assert.Equal(t, 1, got.FailedStep)
		assert.Equal(t, "SKIPPED", got.Steps[1].Status)
		assert.FileExists(t, got.Evidence["har"])
	}
	missing, private := results[len(causes)], results[len(causes)+1]
	assert.Equal(t, "PASS", missing.Status, missing.Reason)
	assert.Equal(t, []string{"Step 1: " + base + "/missing answered 404 Not Found."}, missing.Warnings)
	assert.Equal(t, "PASS", private.Status, private.Reason)
}

func TestALongPollKeepsNoCheckWaiting(t *testing.T) {
	t.Parallel()
	events := make(chan struct{}, 1)
	base := site(t, map[string]any{
		"/{$}": `<p id=log></p><button onclick="fetch('/poke', { method: 'POST' })">Poke</button>
			<script>const listen = (n) => fetch("/events?since=" + n).then(() => { log.textContent = "event " + n; listen(n + 1) }); listen(1)</script>`,
		"/poke": func(http.ResponseWriter, *http.Request) { events <- struct{}{} },
		"/events": func(_ http.ResponseWriter, r *http.Request) {
			select {
			case <-events:
			case <-r.Context().Done():
			}
		},
	})
	// A check that waited out the second poll would warn of it.
	got := prepare(t, base, []flow{steps("Wait 3 seconds", "Click Poke", "I see 'event 1'", "'Error' is not shown")}, "--timeout", "30s", "--evidence", "none").wait(0)[0]
	assert.Empty(t, got.Warnings)
}
