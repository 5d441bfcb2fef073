package e2e

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func (a *agent) qa(want, base string, steps ...string) gjson.Result {
	a.t.Helper()
	return a.has("status", want, "run_qa_test", `{"baseUrl": %q, "scenario": {"name": "Notes", "content": %s}}`, base, numbered(steps...))
}

func reportsFindings(t *testing.T, a *agent, app *notebook) {
	report := a.qa("passed", app.url, "Navigate to homepage", "Click Save", "Verify 'Saved' is shown")
	assert.Equal(t, "Test completed with no issues found.", report.Get("summary").Str)
	assert.Equal(t, "[]", report.Get("findings").Raw)
	assert.Positive(t, report.Get("duration").Int())
	assert.JSONEq(t, `{"scenarioName": "Notes", "baseUrl": "`+app.url+`", "viewport": {"width": 1280, "height": 800}}`, report.Get("metadata.{scenarioName,baseUrl,viewport}").Raw)
	_, err := time.Parse("2006-01-02T15:04:05.000Z", report.Get("metadata.timestamp").Str)
	assert.NoError(t, err)
	assert.Equal(t, `[{"type":"screenshot","contentType":"image/png"}]`, report.Get("artifacts.#.{type,contentType}").Raw)
	assert.LessOrEqual(t, picture(t, report.Get("artifacts.0.base64Data")), 320)
	assert.Contains(t, a.progress, "Step 2 pass: Click Save")

	// Each step holds, but the server does not.
	app.broken.Store(true)
	report = a.qa("issues_found", app.url, "Click Save", "Wait for 'Trouble'")
	assert.Equal(t, "Test completed with 1 issue(s) found: 1 high.", report.Get("summary").Str)
	assert.Equal(t, "POST "+app.url+"/api/save answered 500", report.Get("findings.0.title").Str)

	report = a.qa("issues_found", app.url, "Navigate to /", "GET /api/missing", "The response status is 200", "Click Save")
	assert.Contains(t, report.Get("summary").Str, "stopped at step 3, with 1 step not run")
	assert.Equal(t, []string{"Navigate to /", "GET /api/missing", "The response status is 200"}, texts(report.Get("findings.0.reproSteps")))
	assert.Equal(t, "functional", report.Get("findings.0.category").Str)

	report = a.has("status", "issues_found", "audit_page", `{"url": "%s/faint"}`, app.url)
	contrast := report.Get(`findings.#(title%*contrast*)`)
	assert.Equal(t, `["high","accessibility"]`, contrast.Get("[severity,category]").Raw)
	assert.Contains(t, texts(report.Get("artifacts.#.name")), contrast.Get("screenshotName").Str)

	for reason, report := range map[string]gjson.Result{
		"needs a model": a.qa("error", app.url, "Verify the page feels inspiring"),
		"vision model":  a.qa("error", app.url, "Critique the UX/UI of /, focusing on clutter"),
		"refused":       a.qa("error", deadURL(t), "Navigate to /"),
	} {
		assert.Contains(t, strings.ToLower(report.Get("summary").Str), reason)
		assert.NotContains(t, report.Get("summary").Str, "no issues")
	}
	a.refused("baseUrl", "run_qa_test", `{"baseUrl": "file:///etc", "scenario": {"content": "1. Reload"}}`)
	a.refused("no steps", "run_qa_test", `{"baseUrl": %q, "scenario": {"content": "# Only a title"}}`, app.url)
}

func TestRunQATestReadsItsVariablesAndUsesAModel(t *testing.T) {
	t.Parallel()
	answers := shopper()
	answers["critique"] = func(question) any {
		return object{"findings": []object{{"severity": "medium", "category": "ux", "title": "The mugs are cramped", "description": "They touch.", "where": "the list"}}}
	}
	answers["explanation"] = func(question) any { return object{"explanation": "It has no title."} }
	s, m, traces := serveStore(t), serveModel(t, answers), filepath.Join(t.TempDir(), "traces")
	a := localAgent(t, t.TempDir(), "ENABLE_TRACE=true", "TRACE_DIR="+traces, "MAX_ITERATIONS=3", "DEFAULT_VIEWPORT_WIDTH=900", "DEFAULT_VIEWPORT_HEIGHT=500", "HEADLESS=true",
		"QAMESH_MODEL=openai/fake", "QAMESH_MODEL_URL="+m.url, "QAMESH_VISION_MODEL=openai/fake-eyes", "QAMESH_VISION_MODEL_URL="+m.url)

	result := a.whole("run_qa_test", `{"baseUrl": %q, "fullScreenshots": true, "scenario": {"content": %s}}`, s.url, numbered("Add an item to the cart", "Critique the UX/UI, focusing on clutter"))
	report := result.Get("structuredContent")
	assert.Contains(t, texts(report.Get("findings.#.title")), "The mugs are cramped", report.Get("summary").Str)
	assert.Equal(t, `{"height":500,"width":900}`, report.Get("metadata.viewport").Raw)
	assert.Equal(t, 900, picture(t, report.Get("artifacts.0.base64Data")))
	assert.Len(t, result.Get(`content.#(type=="image")#`).Array(), 1)
	kept, _ := filepath.Glob(filepath.Join(traces, "trace-*.zip"))
	require.Len(t, kept, 1)
	assert.Equal(t, "file://"+kept[0], report.Get(`artifacts.#(type=="trace").uri`).Str)
	assert.NotEmpty(t, traceGroups(t, kept[0]))

	assert.Contains(t, a.qa("error", s.url, "Add an item to the cart and check out").Get("summary").Str, "3 turns")
	assert.Zero(t, s.payments.Load())

	// There is no display here to show it on.
	localAgent(t, t.TempDir(), "HEADLESS=false").refused("HEADLESS=false", "run_qa_test", `{"baseUrl": %q, "scenario": {"content": "1. Reload"}}`, s.url)
}
