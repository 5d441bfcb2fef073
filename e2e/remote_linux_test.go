package e2e

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/qamesh/qamesh/libs/testbed"
)

// startChrome returns the CDP address of a browser that is not qamesh's.
func startChrome(t *testing.T) string {
	profile, err := os.MkdirTemp("", "qamesh-profile-")
	require.NoError(t, err)
	cmd := exec.Command(browserPath(t), "--headless", "--no-sandbox", "--disable-background-networking", "--remote-debugging-port=0", "--user-data-dir="+profile, "about:blank")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	log, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_, _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL), cmd.Wait()
		_ = os.RemoveAll(profile) // Its children may still be writing.
	})
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if found := regexp.MustCompile(`ws://\S+`).FindString(lines.Text()); found != "" {
			go func() {
				for lines.Scan() {
					continue
				}
			}()
			return found
		}
	}
	t.Fatal("the browser did not start")
	return ""
}

func get(t *testing.T, address string) gjson.Result {
	return gjson.ParseBytes(fetch(t, address))
}

// remoteFlows has two that pass, each with a dialog and a cookie of its own, and one that fails.
const remoteFlows = `
- {name: a, steps: [Click Ask, Accept the dialog, "Verify 'Visit 1 true' is shown"]}
- {name: b, steps: [Click Ask, Wait 1 second, Accept the dialog, "Verify 'Visit 1 true' is shown"]}
- {name: c, steps: ["Verify 'Goodbye' is shown within 1 second"]}`

func remoteSite(t *testing.T) string {
	return site(t, map[string]any{"/": `<button onclick="localStorage.visits = +(localStorage.visits ?? 0) + 1; out.textContent = 'Visit ' + localStorage.visits + ' ' + confirm('Sure?')">Ask</button><p id=out></p>`})
}

func checkRemote(t *testing.T, mode string, flags ...string) *run {
	got, r := outcomes(t, 1, remoteFlows, append(flags, "--base-url", remoteSite(t), "--browser-path", "none", "--timeout", "60s", "--workers", "2")...)
	require.Equal(t, `["PASS","PASS","FAIL"]`, strings.Join(strings.Fields(got.Get("#.status").Raw), ""), r.stdout.String())
	assert.Contains(t, got.Get("0.summary.browser").Str, "("+mode+")")
	for _, kind := range []string{"har", "console", "video", "trace"} {
		assert.FileExists(t, got.Get("0.evidence."+kind).Str, kind)
	}
	return r
}

func TestAttachingLeavesTheBrowserAsItWas(t *testing.T) {
	t.Parallel()
	at := "http://" + strings.Split(startChrome(t), "/")[2]
	checkRemote(t, "cdp", "--cdp-url", at)
	assert.Equal(t, []string{"about:blank"}, texts(get(t, at+"/json/list").Get(`#(type=="page")#.url`)))

	got, r := outcomes(t, 3, `{steps: [Reload]}`, "--base-url", at, "--cdp-url", strings.Replace(deadURL(t), "http", "ws", 1)+"/?token=hush-hush")
	assert.Contains(t, got.Get("0.reason").Str, "attach")
	assertNowhere(t, outputsOf(t, r), "hush-hush")
}

func TestEverySandboxIsReleased(t *testing.T) {
	t.Parallel()
	const key = "sandbox-key-4711"
	var mu sync.Mutex
	var fates []string
	browsers, polls, released, asked := map[string]string{}, map[string]int{}, []string{}, make(chan struct{}, 100)
	guarded := func(answer func(id string) string) func(http.ResponseWriter, *http.Request) {
		return func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			if r.Header.Get("Authorization") != "Bearer "+key {
				http.Error(w, `{"error": "Unknown key"}`, http.StatusUnauthorized)
				return
			}
			fmt.Fprint(w, answer(r.PathValue("id")))
		}
	}
	provider := site(t, map[string]any{
		"POST /api/browsers": guarded(func(string) string {
			id := fmt.Sprint("box-", len(browsers))
			browsers[id], fates = fates[0], fates[1:]
			return fmt.Sprintf(`{"container_id": %q}`, id)
		}),
		"GET /api/containers/{id}/status": guarded(func(id string) string {
			if polls[id]++; polls[id] == 1 || browsers[id] == "never" {
				asked <- struct{}{}
				return `{"state": "starting"}`
			} else if browsers[id] == "failed" {
				return `{"state": "failed"}`
			}
			return fmt.Sprintf(`{"state": "assigned", "cdp_url": %q}`, browsers[id])
		}),
		"POST /api/containers/{id}/release": guarded(func(id string) string { released = append(released, id); return "{}" }),
	})
	fates = []string{startChrome(t), startChrome(t), startChrome(t), "failed", deadURL(t), "never"}
	keys := filepath.Join(t.TempDir(), "keys.env")
	require.NoError(t, os.WriteFile(keys, []byte("SANDBOX_URL="+provider+"\nSANDBOX_API_KEY="+key), 0o600))
	assertNowhere(t, outputsOf(t, checkRemote(t, "sandbox", "--mode", "sandbox", "--env-file", keys)), key)

	for len(asked) > 0 {
		<-asked
	}
	r := project(t, map[string]string{"flows.yaml": "[{steps: [Reload]}, {steps: [Reload]}, {steps: [Reload]}]"}, "flows.yaml", "--base-url", provider, "--workers", "1", "--sandbox-url", provider)
	r.env("SANDBOX_API_KEY=" + key).start()
	for range 3 {
		await(t, asked, "a poll")
	}
	require.NoError(t, r.cmd.Process.Signal(os.Interrupt))
	for i, result := range r.wait(3) {
		assert.Contains(t, result.Reason, []string{`"failed"`, "attach", "interrupted"}[i])
	}
	got, _ := outcomes(t, 3, "{steps: [Reload]}", "--base-url", provider, "--sandbox-url", provider)
	assert.Contains(t, got.Get("0.reason").Str, "401 Unknown key")
	mu.Lock()
	defer mu.Unlock()
	assert.ElementsMatch(t, []string{"box-0", "box-1", "box-2", "box-3", "box-4", "box-5"}, released)
}

// This Grid is a stand-in, whose second browser cannot be attached to. Its third comes only once the run has been interrupted.
func TestEveryGridSessionIsDeleted(t *testing.T) {
	t.Parallel()
	queue, waiting, deleted := make(chan string, 3), make(chan struct{}, 3), &journal{}
	queue <- startChrome(t)
	queue <- deadURL(t)
	hub := site(t, map[string]any{
		"POST /wd/hub/session": func(w http.ResponseWriter, _ *http.Request) {
			waiting <- struct{}{}
			at := <-queue
			fmt.Fprintf(w, `{"value": {"sessionId": %q, "capabilities": {"se:cdp": %q}}}`, at[:2], at)
		},
		"DELETE /wd/hub/session/{id}": func(_ http.ResponseWriter, r *http.Request) { deleted.add(r.PathValue("id")) },
	})
	r := project(t, map[string]string{"flows.yaml": "{mode: grid, flows: [{steps: [Click Ask]}, {steps: [Reload]}, {steps: [Reload]}]}"}, "flows.yaml", "--base-url", remoteSite(t), "--workers", "1", "--grid-url", hub+"/wd/hub/").start()
	for range 3 {
		await(t, waiting, "a request for a session")
	}
	require.NoError(t, r.cmd.Process.Signal(os.Interrupt))
	time.AfterFunc(500*time.Millisecond, func() { queue <- "late" })
	assert.Equal(t, "PASS", r.wait(3)[0].Status)
	assert.ElementsMatch(t, []string{"ws", "ht", "la"}, deleted.take())
}

// It has one slot for the two workers.
func TestSeleniumsOwnGrid(t *testing.T) {
	if os.Getenv("GRID_JARS") == "" {
		t.Skip("make test-grid runs it")
	}
	driver, dir, at := testbed.Program(t, "chromedriver"), t.TempDir(), freeAddress(t)
	const password = "grid-secret-42"
	config := fmt.Sprintf(`[node]
detect-drivers = false
[[node.driver-configuration]]
display-name = "Chrome"
max-sessions = 1
webdriver-executable = %q
stereotype = '{"browserName": "chrome"}'`, driver)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "grid.toml"), []byte(config), 0o600))
	host, port, _ := strings.Cut(at, ":")
	grid := exec.Command("java", "-cp", os.Getenv("GRID_JARS")+"/*", "org.openqa.selenium.grid.Main", "standalone", "--config", "grid.toml", "--host", host, "--port", port, "--username", "ann", "--password", password)
	grid.Dir, grid.Env = dir, append(cleanEnvironment(), "SE_OFFLINE=true", "SE_AVOID_STATS=true")
	require.NoError(t, grid.Start())
	t.Cleanup(func() { _, _ = grid.Process.Signal(os.Interrupt), grid.Wait() })
	hub := "http://ann:" + password + "@" + at
	require.Eventually(t, func() bool {
		answer, err := http.Get(hub + "/status")
		return err == nil && answer.Body.Close() == nil && get(t, hub+"/status").Get("value.ready").Bool()
	}, patience, 200*time.Millisecond)

	assertNowhere(t, outputsOf(t, checkRemote(t, "grid", "--mode", "grid", "--grid-url", hub)), password)
	assert.Equal(t, []string{""}, texts(get(t, hub+"/status").Get("value.nodes.0.slots.#.session")))
	got, _ := outcomes(t, 3, "{steps: [Reload]}", "--base-url", "http://"+at, "--grid-url", "http://"+at)
	assert.Contains(t, got.Get("0.reason").Str, "401")
}
