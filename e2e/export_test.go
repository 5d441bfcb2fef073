package e2e

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/examples/shop"
	"github.com/qamesh/qamesh/libs/toolchain"
)

var shopPasswords = []string{"ADA_PASSWORD=Roast&Brew42", "QA_USER_PASSWORD=not-my-Password1", "QA_USER_PASSWORD_2=QaPass456!"}

// An exporter is a folder in which flows are run and exported.
type exporter struct {
	t              *testing.T
	dir, framework string
}

func newExporter(t *testing.T, framework string) exporter {
	w := exporter{t, t.TempDir(), framework}
	require.NoError(t, os.Symlink(absolute(t, "../node_modules"), filepath.Join(w.dir, "node_modules")))
	return w
}

func absolute(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	require.NoError(t, err)
	return path
}

func (w exporter) export(code int, args ...string) string {
	cmd := exec.CommandContext(w.t.Context(), binary, append([]string{"export", "--to", w.framework, "-o", "project"}, args...)...)
	cmd.Dir, cmd.Env = w.dir, cleanEnvironment()
	output, _ := cmd.CombinedOutput()
	require.Equal(w.t, code, cmd.ProcessState.ExitCode(), string(output))
	require.NoError(w.t, os.RemoveAll(filepath.Join(w.dir, "project", "target")))
	return string(output)
}

var notInAName = regexp.MustCompile(`^test_|\[chromium\]$|[^a-z0-9]`)

// testKey is what is left of a flow's name in every language.
func testKey(name string) string { return notInAName.ReplaceAllString(strings.ToLower(name), "") }

// run returns what went wrong in each test, by its key; "" if it passed.
func (w exporter) run(base string, env ...string) map[string]string {
	args, reports := []string{"pytest", "--junitxml=junit.xml"}, "junit.xml"
	switch w.framework {
	case "playwright-ts":
		args, env = []string{"node", "../node_modules/@playwright/test/cli.js", "test", "--reporter=junit"}, append(env, "PLAYWRIGHT_JUNIT_OUTPUT_NAME=junit.xml")
	case "selenium-java":
		args, reports = []string{"mvn", "-B", "-q", "test"}, "target/surefire-reports/TEST-*.xml"
	}
	browser, err := toolchain.FindBrowser("", false)
	require.NoError(w.t, err)
	cmd := exec.CommandContext(w.t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env = filepath.Join(w.dir, "project"), append(append(cleanEnvironment(), "BASE_URL="+base, "CHROMIUM_PATH="+browser), env...)
	output, failed := cmd.CombinedOutput()

	type suite struct {
		Cases []struct {
			Name    string `xml:"name,attr"`
			Details string `xml:",innerxml"`
		} `xml:"testcase"`
	}
	problems, anyFailed := map[string]string{}, false
	files, _ := filepath.Glob(filepath.Join(cmd.Dir, reports))
	for _, file := range files {
		var report struct {
			suite
			Suites []suite `xml:"testsuite"`
		}
		require.NoError(w.t, xml.Unmarshal(read(w.t, file), &report))
		require.NoError(w.t, os.Remove(file))
		for _, each := range append(report.Suites, report.suite) {
			for _, test := range each.Cases {
				if !regexp.MustCompile(`<(failure|error|skipped)`).MatchString(test.Details) {
					test.Details = ""
				}
				problems[testKey(test.Name)], anyFailed = test.Details, anyFailed || test.Details != ""
			}
		}
	}
	require.NotEmpty(w.t, problems, string(output))
	require.Equal(w.t, anyFailed, failed != nil, "the exit code must follow the verdicts\n%s", output)
	return problems
}

func (w exporter) allPass(count int, base string, env ...string) {
	problems := w.run(base, env...)
	assert.Len(w.t, problems, count)
	for name, problem := range problems {
		assert.Empty(w.t, problem, name)
	}
}

func shopWith(t *testing.T, bugs ...string) string {
	handler, err := shop.New(shop.Options{Bugs: bugs})
	require.NoError(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestExportPassesOnTheShopAndFailsOnABrokenTotal(t *testing.T) {
	t.Parallel()
	w, flows := newExporter(t, "playwright-ts"), absolute(t, "../examples/flows")
	assert.Contains(t, w.export(0, flows), "Running the flows first gives better ones.")
	command(t, w.dir, "run", flows, "--base-url", shopWith(t), "--evidence", "none").wait(0)
	output := w.export(0, flows)
	assert.Contains(t, output, `QA_USER_PASSWORD_2: the password written in "Log in after a wrong password" (account.yaml:17)`)
	assert.NotContains(t, output, "Running the flows first")
	w.allPass(6, shopWith(t), shopPasswords...)

	w.export(0, flows, "--grep", "Fill a cart", "--timeout", "5s")
	problems := w.run(shopWith(t, "cart-total"))
	assert.Len(t, problems, 1, "what the last export wrote, and this one did not, is gone")
	assert.Contains(t, problems["fillacart"], "is '$30.50', but saw '$14.00'")
}

// frameworks returns those that make test-export names.
func frameworks(t *testing.T) []string {
	named := strings.Fields(os.Getenv("FRAMEWORKS"))
	if len(named) == 0 {
		t.Skip("make test-export runs it")
	}
	return named
}

func inEach(t *testing.T, frameworks []string, test func(*testing.T, exporter)) {
	for _, framework := range frameworks {
		t.Run(framework, func(t *testing.T) {
			t.Parallel()
			test(t, newExporter(t, framework))
		})
	}
}

// learn runs flows that must pass, and returns the lock file.
func learn(t *testing.T, base string, paths ...string) string {
	dir := t.TempDir()
	command(t, dir, append([]string{"run", "--base-url", base, "--evidence", "none", "--lock", "qamesh.lock"}, paths...)...).wait(0)
	return filepath.Join(dir, "qamesh.lock")
}

func TestExportsOfTheDemo(t *testing.T) {
	all, flows, formats := frameworks(t), absolute(t, "../examples/flows"), absolute(t, "../examples/formats")
	lock := learn(t, shopWith(t), flows, formats)
	inEach(t, all, func(t *testing.T, w exporter) {
		w.export(0, flows, formats, "--lock", lock)
		w.allPass(12, shopWith(t), shopPasswords...)

		w.export(0, flows, "--timeout", "4s")
		problems := w.run(shopWith(t, "signup", "orders", "settings", "cart-total", "checkout", "mobile-menu"), shopPasswords...)
		for name, want := range map[string]string{
			"signup": "/dashboard", "loginafterawrongpassword": "count", "settingssurviveareload": "Ada Lovelace",
			"fillacart": "$14.00", "upgradereachescheckout": "Card number", "menuonaphone": "Log in",
		} {
			assert.Contains(t, problems[name], want, name)
			assert.NotContains(t, problems[name], "QaPass456!", name)
		}
		w.export(0, absolute(t, "../examples/flows/account.yaml"), "--timeout", "4s")
		problems = w.run(shopWith(t, "login"), shopPasswords[1:]...)
		assert.Contains(t, problems["loginafterawrongpassword"], "Dashboard")
		assert.Contains(t, problems["signup"], "Set the environment variable ADA_PASSWORD")
	})
}

func office(t *testing.T) string {
	markup := read(t, "testdata/export/office.html")
	return site(t, map[string]any{
		"/{$}":  func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(markup) },
		"/slow": func(http.ResponseWriter, *http.Request) { time.Sleep(2500 * time.Millisecond) },
		"POST /echo": func(w http.ResponseWriter, r *http.Request) {
			http.SetCookie(w, &http.Cookie{Name: "visit", Value: "1", Path: "/", HttpOnly: true})
			w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
			_, _ = io.Copy(w, r.Body)
		},
		"/private": func(w http.ResponseWriter, r *http.Request) {
			if _, err := r.Cookie("visit"); err != nil {
				w.WriteHeader(http.StatusUnauthorized)
			}
			fmt.Fprint(w, cmp.Or(r.FormValue("q"), "private"))
		},
	})
}

func TestExportsAgreeWithQamesh(t *testing.T) {
	all, base, folder := frameworks(t), office(t), absolute(t, "testdata/export")
	learn(t, base, folder+"/true.yaml")
	lock := learn(t, base, folder+"/remembered.yaml")
	verdicts := command(t, t.TempDir(), "run", folder+"/false.yaml", "--base-url", base, "--evidence", "none", "--timeout", "3s").wait(-1)
	inEach(t, all, func(t *testing.T, w exporter) {
		w.export(0, folder+"/true.yaml", folder+"/remembered.yaml", "--lock", lock)
		w.allPass(7, base)

		assert.Contains(t, w.export(3, folder+"/false.yaml", "--timeout", "2s"), "Not understood (false.yaml:28): Frobnicate the offices")
		problems := w.run(base)
		for _, own := range verdicts {
			assert.NotEqual(t, "PASS", own.Status, own.Flow)
			assert.Regexp(t, `Expected that|no such element|lements (that )?fit|Timeout \d+ms exceeded\.|not found|does not fit|NOT EXPORTED`, problems[testKey(own.Flow)], own.Flow)
		}
	})
}
