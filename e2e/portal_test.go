package e2e

import (
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The portal's tests share one scene, and the journeys, which change it, come last.
func TestPortal(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	var screens []string
	t.Run("every link leads to a page that shows text as text", func(t *testing.T) { screens = s.crawl(t, s.signIn(adminEmail, adminPassword)) })
	t.Run("a viewer is offered and allowed only reading", s.keepsAViewerToReading)
	t.Run("evidence is read by step", s.readsEvidence)
	t.Run("evidence needs a session of its workspace", s.guardsEvidence)
	t.Run("every screen passes an audit", func(t *testing.T) { s.passesAudits(t, screens) })
	t.Run("journeys", s.makesJourneys)
	t.Run("a run is watched live, or else by polling", s.watches)
}

var (
	anID      = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f-]{27})?`)
	aLink     = regexp.MustCompile(`\s(href|src)="([^"]*)"`)
	aPostForm = regexp.MustCompile(`<form method="post" action="(/w/[^"]*)"`)
)

// crawl returns an address of each kind of screen. It takes one that differs only in an id, or in its filters, for the same.
func (s *scene) crawl(t *testing.T, person *caller) []string {
	failed := "/w/default/runs/" + s.ids["failed"]
	kinds, queue := map[string]string{}, []string{"/w/default/"}
	for _, special := range []string{failed, "/w/default/runs/" + s.ids["waiting"], failed + "?flow=" + s.ids["looks"], failed + "?tab=console&step=3", failed + "?tab=network&request=2"} {
		kinds[special], queue = special, append(queue, special)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		answer, text := person.do("GET " + queue[0]) //nolint:bodyclose // It has been.
		require.Equal(t, http.StatusOK, answer.StatusCode, "%s\n%s", queue[0], text)
		if !strings.HasPrefix(answer.Header.Get("Content-Type"), "text/html") {
			continue
		}
		assert.Regexp(t, `^default-src 'none'(; [a-z-]+ '(self|none)')+$`, answer.Header.Get("Content-Security-Policy"), queue[0])
		assert.NotContains(t, text, "<img src=x", queue[0])
		assert.NotContains(t, text, stagingPassword, queue[0])
		for _, found := range aLink.FindAllStringSubmatch(text, -1) {
			link, err := url.Parse(html.UnescapeString(found[2]))
			require.NoError(t, err)
			require.Empty(t, link.Host, "%s leads to another host", queue[0])
			kind := anID.ReplaceAllString(link.Path, "ID") + "?" + strings.TrimPrefix(link.Query().Get("tab")+link.Query().Get("from"), "step")
			if link.Fragment = ""; link.Path != "" && kinds[kind] == "" {
				kinds[kind], queue = link.String(), append(queue, link.String())
			}
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(maps.Values(kinds))), func(link string) bool { return !strings.HasPrefix(link, "/w") })
}

// mayNotPost sends a form of the portal's, with pairs of names and values.
func (c *caller) mayNotPost(path string, pairs ...string) string {
	c.t.Helper()
	var body strings.Builder
	for pair := range slices.Chunk(pairs, 2) {
		fmt.Fprintf(&body, "--edge\r\nContent-Disposition: form-data; name=%q\r\n\r\n%s\r\n", pair[0], pair[1])
	}
	_, text := c.with("Content-Type", "multipart/form-data; boundary=edge").expect(403, "POST "+path, "%s--edge--\r\n", &body)
	return text
}

func (s *scene) keepsAViewerToReading(t *testing.T) {
	viewer := s.redeem(s.api.ok("POST /api/members", `{"email": "viewer@example.com", "role": "viewer"}`).Get("link").Str)
	screens := s.crawl(t, viewer)
	assert.Greater(t, len(screens), 25)
	for _, screen := range screens {
		text := viewer.text("GET " + screen)
		for _, form := range aPostForm.FindAllStringSubmatch(text, -1) {
			assert.True(t, strings.HasSuffix(form[1], "/download") || strings.Contains(text, `<fieldset class="stack" disabled>`), "%s offers %s", screen, form[1])
		}
	}
	for _, screen := range []string{"settings/keys", "settings/log", "settings/notifications", "generate", "tests/new"} {
		viewer.expect(403, "GET /w/default/"+screen)
	}
	viewer.expect(403, "GET /w/another/runs")
	assert.Contains(t, viewer.mayNotPost("/w/default/runs/"+s.ids["waiting"]+"/decide", "decision", "approve"), "takes the role editor")
	assert.Contains(t, viewer.mayNotPost("/w/default/settings", "name", "Mine", "revision", "2"), "takes the role admin")

	owner := s.signIn(adminEmail, adminPassword)
	owner.with("X-CSRF-Token", "").mayNotPost("/w/default/suites/new", "name", "Forged")
	owner.with("Origin", s.app).mayNotPost("/w/default/suites/new", "name", "Forged")
	assert.Len(t, s.api.ok("GET /api/suites").Get("suites").Array(), 1)
	assert.Contains(t, s.stranger().text("GET /w/default/runs?status=fail"), `data-then="/w/default/runs?status=fail"`)
	assert.Contains(t, s.stranger().text("GET /sign-in?next=//example.com/w/"), `data-then="/"`)
}

func (s *scene) readsEvidence(t *testing.T) {
	own := "GET /api/results/" + s.ids["saves"]
	result := s.api.ok(own)
	assert.Equal(t, s.ids["passed"], s.api.ok("GET /api/results/"+result.Get("last_pass_id").Str).Get("execution_id").Str)
	assert.JSONEq(t, `{"x": 300, "y": 200, "width": 80, "height": 30}`, result.Get("attempts.0.steps.2.choices.0.box").Raw)
	assert.Contains(t, result.Get("attempts.0.steps.1.choices.0.reasons").Raw, "Earlier runs used the same element")
	assert.JSONEq(t, `[[1, 200], [3, 500]]`, s.api.ok(own+"/requests").Get("requests.#.[step,status]").Raw)
	for query, want := range map[string]int{"step=3": 1, "step=2": 0, "failed=true": 1, "query=post+": 1, "page_size=1": 2} {
		assert.EqualValues(t, want, s.api.ok(own+"/requests?"+query).Get("total").Int(), query)
	}
	assert.JSONEq(t, fmt.Sprintf(`["note=hello", "the disk is full %s"]`, markup), s.api.ok(own+"/requests/2").Get("[request.body,response.body]").Raw)
	s.api.refused(404, "no request 3", own+"/requests/3")
	assert.Contains(t, s.api.ok(own+"/console?errors=true&query=DISK").Get("messages.0.text").Str, markup)
	assert.Empty(t, s.api.ok(own+"/console?step=1").Get("messages").Array())

	pictures := s.api.ok("GET /api/heal-pictures/" + s.api.ok("GET /api/heals").Get("heals.0.heal.id").Str)
	assert.JSONEq(t, fmt.Sprintf(`[300, 300, %q]`, s.ids["heals"]), pictures.Get("[before.box.x,after.box.x,after.result_id]").Raw)
	assert.NotEqual(t, pictures.Get("before.key").Str, pictures.Get("after.key").Str)
}

func (s *scene) guardsEvidence(t *testing.T) {
	owner := s.signIn(adminEmail, adminPassword)
	owner.add("workspaces", `{"id": "fresh", "name": "Fresh"}`)
	outsider := s.redeem(owner.with("Qamesh-Workspace", "fresh").ok("POST /api/members", `{"email": "outsider@example.com", "role": "admin"}`).Get("link").Str)
	expired := "GET /evidence/default/" + s.ids["saves"] + "/video.mp4?expires=1&signature=0"
	header, _ := owner.with("Range", "bytes=10-19").expect(http.StatusPartialContent, expired)
	assert.Empty(t, header.Get("Access-Control-Allow-Origin"))
	s.stranger().expect(403, expired)
	outsider.expect(403, expired)
	outsider.expect(403, "GET /evidence/fresh/"+s.ids["saves"]+"/video.mp4")
	require.NoError(t, os.MkdirAll(s.data("evidence", "default", "attachments"), 0o700))
	require.NoError(t, os.WriteFile(s.data("evidence", "default", "attachments", "private.json"), nil, 0o600))
	owner.expect(403, "GET /evidence/default/attachments/private.json")
}

func (s *scene) drive(t *testing.T, base string, args ...string) *run {
	args = append(args, "--base-url", base, "--secret", "PASSWORD", "--timeout", "60s", "--evidence", "none")
	return command(t, t.TempDir(), slices.Concat([]string{"run"}, args, s.variables())...).env("PASSWORD=" + adminPassword)
}

const signInStep = "Log in as " + adminEmail + " with password ${PASSWORD}"

// passesAudits looks at each screen wide and light, and narrow and dark. It is stricter than the default, so that it also finds overflow.
func (s *scene) passesAudits(t *testing.T, screens []string) {
	require.Greater(t, len(screens), 50)
	var yaml strings.Builder
	for theme, width := range map[string]int{"light": 1280, "dark": 375} {
		fmt.Fprintf(&yaml, "- name: %s\n  viewport: {width: %d, height: 800}\n  steps:\n", theme, width)
		const audit = "{text: 'Audit the page, failing on medium', soft: true}"
		all := []string{fmt.Sprintf(`Run the JavaScript "document.cookie = 'qamesh_theme=%s'"`, theme), "Navigate to /sign-in", audit, signInStep}
		for _, screen := range append(screens, "/w/fresh/", "/w/fresh/tests") {
			all = append(all, "Navigate to "+screen, audit)
		}
		// A whole audit takes the 404 itself for a fault.
		all = append(all, "Navigate to /w/default/tests/none", "Run an accessibility audit")
		fmt.Fprintf(&yaml, "  - %s\n", strings.Join(all, "\n  - "))
	}
	file := filepath.Join(t.TempDir(), "audits.yaml")
	require.NoError(t, os.WriteFile(file, []byte(yaml.String()), 0o600))
	assert.Len(t, s.drive(t, s.url, file).wait(0), 2)
}

func portalFlows(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join("testdata", "portal", name))
	require.NoError(t, err)
	return path
}

func (s *scene) makesJourneys(t *testing.T) {
	assert.Greater(t, len(s.drive(t, s.url, portalFlows(t, "journeys.yaml"), "--workers", "1").wait(0)), 8)
	assert.Contains(t, s.api.ok("GET /api/audit-log?query=streamgen").Get("entries.0.actor").Str, adminEmail)
	assert.Equal(t, "HEAL_STATE_APPROVED", s.api.ok("GET /api/heals").Get("heals.0.heal.state").Str)
	written := s.api.ok("GET /api/test-cases?query=by+hand").Get("test_cases.0")
	assert.JSONEq(t, `[["Navigate to /", "", "Verify 'Orders' is shown", ""], "the Note field is visible", true, "SCREENSHOT_POLICY_NEVER", "${word}", "two, three"]`,
		written.Get("[steps.#.text,steps.1.if,steps.2.soft,steps.2.screenshot,steps.3.with.0.value,rows.1.values.word]").Raw)
}

// watches holds a run's second step until the page has shown its first.
func (s *scene) watches(t *testing.T) {
	gateway, err := url.Parse(s.url)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(gateway)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {}
	noSockets := site(t, map[string]any{"/": proxy.ServeHTTP, "/api/": http.NotFound})
	release := site(t, map[string]any{"/": func(http.ResponseWriter, *http.Request) { s.held.through <- struct{}{} }})
	for base, notice := range map[string]string{s.url: "Live", noSockets: "No live connection. Updating every 5 seconds."} {
		id := s.api.add("executions", `{"flow": {"name": "Held", "steps": ["Navigate to /", "GET /hold/1", "Click css=#go", "GET /hold/2"]}, "base_url": %q, "options": {"timeout": "90s"}}`, s.app)
		s.drive(t, base, portalFlows(t, "watching.yaml"), "--var", "RUN="+id, "--var", "NOTICE="+notice, "--var", "RELEASE="+release).wait(0)
		assert.True(t, s.api.ended(id, "ERROR").Get("cancelled").Bool())
	}
}
