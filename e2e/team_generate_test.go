package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func upload(name string, content []byte) string {
	return fmt.Sprintf(`{"name": %q, "content": %q}`, name, base64.StdEncoding.EncodeToString(content))
}

// jiraSite is Data Center, with one ticket.
func jiraSite(t *testing.T, token, description string, seen *journal) string {
	guarded := func(answer string) func(http.ResponseWriter, *http.Request) {
		return func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer "+token {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			var sent struct{ Fields struct{ Description string } }
			if _, header, err := r.FormFile("file"); err == nil {
				seen.add(header.Filename)
			} else if json.NewDecoder(r.Body).Decode(&sent) == nil {
				seen.add(sent.Fields.Description)
			}
			fmt.Fprint(w, answer)
		}
	}
	return site(t, map[string]any{
		"GET /rest/api/2/serverInfo":                guarded(`{"deploymentType": "Server"}`),
		"GET /rest/api/2/issue/SHOP-1":              guarded(fmt.Sprintf(`{"key": "SHOP-1", "fields": {"summary": "Carts", "description": %q}}`, description)),
		"POST /rest/api/2/issue":                    guarded(`{"key": "SHOP-2"}`),
		"POST /rest/api/2/issue/SHOP-2/attachments": guarded(`[]`),
	})
}

func TestFromATicketToABugOnAServer(t *testing.T) {
	t.Parallel()
	const token = "jira-token-4711"
	var filed journal
	s, admin := serve(t)
	editor, shop := s.signIn(adminEmail, adminPassword).key("editor"), serveShop(t)
	jira := jiraSite(t, token, "h3. Acceptance criteria\n* The cart page shows \"Your cart is full\"\n* It feels fast", &filed)
	const generate = `{"kind": "ticket", "text": "SHOP-1", "base_url": %q, "path": "carts.yaml", "save": true, "verify": true}`

	editor.refused(400, "no Jira or Linear account", "POST /api/tests:generate", generate, shop)
	admin.ok("PUT /api/integrations/jira", `{"url": %q, "token": %q}`, jira, token)
	admin.refused(400, "integration.token", "PUT /api/integrations/jira", `{"url": %q}`, shop)
	assert.Equal(t, jira, editor.ok("GET /api/integrations").Get("integrations.0.url").Str)
	editor.refused(400, "may not be reached", "POST /api/tests:generate", generate, shop)
	admin.trust(jira)
	editor.refused(400, "may not be explored", "POST /api/tests:generate", generate, shop)
	admin.trust(jira, shop)

	made := editor.ok("POST /api/tests:generate", generate, shop)
	assert.Equal(t, []string{"Navigate to /cart", `The page shows "Your cart is full"`}, texts(made.Get("test_cases.0.steps.#.text")))
	assert.Equal(t, []string{"It feels fast"}, texts(made.Get("omissions.#.text")))
	failed := editor.ended(made.Get("execution.id").Str, "FAIL").Get("results.0.id").Str
	assert.Len(t, editor.ok("GET /api/executions").Get("executions").Array(), 1, "probes are no executions")
	again := editor.ok("POST /api/tests:generate", `{"kind": "task", "text": "Go to /cart; verify 'Hi' is shown", "path": "carts.yaml", "save": true}`)
	assert.Contains(t, again.Get("warnings.0").Str, "is there already")

	for range 2 {
		assert.Equal(t, "SHOP-2", editor.ok("POST /api/results/"+failed+"/bug", `{"project": "SHOP", "request_id": "once"}`).Get("key").Str)
	}
	bug := filed.take()
	require.Len(t, bug, 4)
	assert.Contains(t, bug[0], "Your cart is full")
	assert.Equal(t, []string{"screenshot.png", "console.json", "video.mp4"}, bug[1:])

	environment := admin.add("environments", `{"name": "e", "parameters": [{"name": "PASSWORD", "value": "never-exported-1"}]}`)
	project := editor.ok("POST /api/tests:export", `{"framework": "playwright_ts", "test_case_id": %q, "environment_id": %q}`, made.Get("test_cases.0.id").Str, environment)
	var code []byte
	for _, content := range texts(project.Get("project.files.#.content")) {
		code, _ = base64.StdEncoding.AppendDecode(code, []byte(content))
	}
	assert.Contains(t, string(code), "Your cart is full")
	assert.NotContains(t, string(code), "never-exported-1")

	admin.ok("DELETE /api/integrations/jira")
	assert.Empty(t, editor.ok("GET /api/integrations").Get("integrations").Array())
	assert.NotContains(t, strings.Join(append(admin.heard.take(), editor.heard.take()...), ""), token)
	s.stop()
	assert.Empty(t, s.holding(token))
	assert.Empty(t, s.holding("Good to see you"), "no page that was explored is kept")
}

func TestFilesReachTheGeneratorsThroughAServer(t *testing.T) {
	t.Parallel()
	s, admin := serve(t)
	// It is larger than a message of the bus, and than other requests may be.
	log := "timeStamp,elapsed,label,responseCode,success\n" + strings.Repeat("1700000000000,120,checkout,200,true\n", 130_000)
	report := admin.ok("POST /api/load-tests:analyze", `{"files": [%s], "thresholds": ["p95<100ms"], "html": true}`, upload("a.jtl", []byte(log)))
	assert.Equal(t, "VERDICT_FAILED", report.Get("report.verdict").Str)
	assert.EqualValues(t, 130_000, report.Get("report.runs.0.total.figures.requests").Int())
	assert.Contains(t, report.Get("html").Str, "checkout")
	left, _ := os.ReadDir(s.data("evidence", ".tasks"))
	assert.Empty(t, left)

	root := upload("api/main.yaml", []byte("openapi: 3.0.0\npaths: {/a: {$ref: a.yaml}, /b: {$ref: ../../qamesh.db}}"))
	made := admin.ok("POST /api/tests:generate", `{"kind": "openapi", "files": [%s, %s]}`, root, upload("api/a.yaml", []byte("get: {responses: {'200': {description: ok}}}")))
	assert.Equal(t, []string{"GET /a works"}, texts(made.Get("test_cases.#.name")))
	assert.Contains(t, made.Get("omissions.0.reason").Str, "outside the document's folder")
	made = admin.ok("POST /api/tests:generate", `{"kind": "figma", "files": [%s]}`, upload("d.json", read(t, example(t, "design.json"))))
	assert.Len(t, made.Get("test_cases").Array(), 7)
	admin.refused(400, "a.mp4", "POST /api/tests:generate", `{"kind": "video", "files": [%s]}`, upload("a.mp4", []byte("not a recording")))
	admin.refused(400, "loopback", "POST /api/tests:generate", `{"kind": "openapi", "text": %q}`, site(t, nil))

	dir := t.TempDir()
	admin.cli(dir, 0, "generate", "task", "Go to /; verify 'Hello' is shown", "-o", "flows/hello.json", "--save")
	assert.Equal(t, "flows/hello.json", admin.ok("GET /api/test-cases").Get("test_cases.0.file").Str)
	assert.True(t, gjson.ValidBytes(read(t, filepath.Join(dir, "flows/hello.json"))))
}
