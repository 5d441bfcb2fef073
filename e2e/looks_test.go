package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image/color"
	"image/png"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAVisionModelGivesASpotThatIsCheckedAgain(t *testing.T) {
	t.Parallel()
	var moved atomic.Bool
	var hits, misses atomic.Int32
	base := site(t, map[string]any{
		"/{$}": func(w http.ResponseWriter, _ *http.Request) {
			page(w, fmt.Sprintf(`<canvas id="c" width="400" height="200"></canvas><script>const g = c.getContext("2d"), x = %d;
				g.fillStyle = "gold"; g.moveTo(x, 30); g.lineTo(x + 25, 75); g.lineTo(x - 25, 75); g.fill();
				c.onclick = (e) => fetch(g.isPointInPath(e.offsetX, e.offsetY) ? "/hit" : "/miss")</script>`, map[bool]int{false: 300, true: 100}[moved.Load()]))
		},
		"/hit": func(http.ResponseWriter, *http.Request) { hits.Add(1) }, "/miss": func(http.ResponseWriter, *http.Request) { misses.Add(1) },
	})
	m := serveModel(t, map[string]func(question) any{"spot": func(q question) any {
		assert.Equal(t, 400, q.pictures[0].Bounds().Dx())
		return object{"reason": "Top right.", "found": true, "x": 750, "y": 300, "confidence": "high"}
	}})
	_, r := runTrials(t, base, []trial{try("spot", "PASS", "", "Click the golden pyramid")}, m.visionFlags())
	r.again(base).wait(0)
	moved.Store(true)
	r.again(base, "--timeout", "1s").wait(1)
	assert.Equal(t, []int32{2, 0}, []int32{hits.Load(), misses.Load()})
	assert.Len(t, m.take(), 1)
}

func TestBaselines(t *testing.T) {
	t.Parallel()
	var visits atomic.Int32
	var changed atomic.Bool
	base := site(t, map[string]any{"/{$}": func(w http.ResponseWriter, _ *http.Request) {
		page(w, fmt.Sprintf(`<header><h1>Shop</h1></header><p>It is <span id="clock">%s</span></p><button style="width: 100px; height: 40px; background: %s">Buy</button>`,
			strings.Repeat("1", 1+int(visits.Add(1))), map[bool]string{false: "white", true: "#e4f7e4"}[changed.Load()]))
	}})
	trials := []trial{
		try("masked", "ERROR", "There was no baseline", "Verify the page looks the same as before, ignoring the clock"),
		try("part", "ERROR", "There was no baseline", "The header matches the baseline"),
		try("tolerant", "ERROR", "There was no baseline", "The page looks the same as before, within 1%"),
		try("exact", "ERROR", "There was no baseline", "The page looks the same as before"),
	}
	_, r := runTrials(t, base, trials, []string{"--retries", "1", "--baselines", "looks"})
	files, err := filepath.Glob(filepath.Join(r.dir, "looks", "local", "*", "*.png"))
	require.NoError(t, err)
	assert.Len(t, files, 4)
	expect := func(statuses ...string) []trial {
		for i := range trials {
			trials[i].status, trials[i].reason = statuses[i], ""
		}
		return trials
	}
	again := func(flags ...string) *run {
		return r.again(base, append(flags, "--baselines", "looks", "--timeout", "1s")...)
	}
	checkTrials(t, expect("PASS", "PASS", "PASS", "FAIL"), again().wait(1))

	changed.Store(true)
	got := checkTrials(t, expect("FAIL", "PASS", "PASS", "FAIL"), again("--evidence", "failures").wait(1))
	diff, err := png.Decode(bytes.NewReader(read(t, got["masked"].Steps[0].Pictures["diff"])))
	require.NoError(t, err)
	red := 0
	for y := range 300 {
		for x := range 300 {
			if color.RGBAModel.Convert(diff.At(x, y)) == (color.RGBA{R: 0xff, A: 0xff}) {
				red++
			}
		}
	}
	assert.InDelta(t, 3300, red, 700, "the button, and nothing else")
	assert.Contains(t, again("--update-baselines", "--grep", "masked").wait(0)[0].warned(), "Nothing was compared")
	again("--grep", "masked").wait(0)
}

const (
	soundPage = `<html lang="en"><title>Sound</title><main><h1>Account</h1><p>Read the <a href="/terms">terms</a> first.</p>
		<div style="position: relative"><label style="position: absolute; left: 6px; top: 8px" for="n">Name</label><input id="n" style="height: 32px"></div>
		<label><input type="checkbox"> Remember me</label> <button style="height: 32px">Save</button>
		<p style="width: 60px; overflow: hidden; text-overflow: ellipsis; white-space: nowrap">A line that is cut on purpose</p>
		<div style="overflow-x: auto"><div style="width: 3000px" tabindex="0">A wide table that scrolls</div></div>
		<div style="position: fixed; top: 20px; background: white">A bar that lies over the page</div></main>`
	faultyPage = `<html lang="en"><title>Faulty</title><meta http-equiv="Content-Security-Policy" content="script-src 'unsafe-inline'"><main><h1>Faults</h1>
		<p style="color: #ccc">Pale &lt;b&gt;words</p><input><div style="width: 2000px">Too wide</div>
		<p>Under this</p><p style="margin-top: -32px">lies another line</p><button aria-label="Close" style="width: 10px; height: 10px; padding: 0"></button>
		<p style="width: 60px; overflow: hidden; white-space: nowrap">A line that is cut by mistake</p>
		<img src="/gone.png" alt="Logo"><iframe title="Form" srcdoc="<button></button>"></iframe></main>
		<script>window.axe = 1; fetch("/api"); console.error("No config"); setTimeout(() => nothing.here)</script>`
)

type auditReport struct {
	Summary, Status string
	Findings        []struct {
		Severity, Title, Description, Category, ScreenshotName, Rule string
		ReproSteps                                                   []string
	}
	Artifacts []struct{ Type, Name, ContentType, Base64Data string }
	Metadata  struct {
		BaseURL  string
		Viewport struct{ Width int }
	}
}

func audit(t *testing.T, code int, args ...string) (report auditReport) {
	r := command(t, t.TempDir(), append([]string{"audit"}, args...)...).start()
	_ = r.cmd.Wait()
	require.Equal(t, code, r.cmd.ProcessState.ExitCode(), r.stderr.String()+r.stdout.String())
	require.NoError(t, json.Unmarshal(read(t, r.json), &report))
	assert.Contains(t, r.stdout.String(), strings.Split(report.Summary, "\n")[0])
	return report
}

func TestAudit(t *testing.T) {
	t.Parallel()
	base := site(t, map[string]any{"/sound": soundPage, "/faulty": faultyPage, "/api": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(500) }})
	report := audit(t, 1, base+"/faulty")
	assert.Equal(t, []any{"issues_found", base + "/faulty", 1280}, []any{report.Status, report.Metadata.BaseURL, report.Metadata.Viewport.Width})
	pictures := map[string]bool{}
	for _, artifact := range report.Artifacts {
		_, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(artifact.Base64Data)))
		pictures[artifact.Name] = assert.NoError(t, err)
	}
	var found []string
	for _, f := range report.Findings {
		found = append(found, f.Severity+" "+f.Category+" "+f.Rule)
		assert.True(t, pictures[f.ScreenshotName], f.Title)
		assert.Equal(t, "Navigate to "+base+"/faulty", f.ReproSteps[0])
	}
	assert.ElementsMatch(t, []string{
		"critical accessibility axe:label", "critical accessibility axe:button-name", "high accessibility axe:color-contrast",
		"high functional failed-request", "high functional console-error", "medium functional console-error", "medium functional broken-image",
		"medium ui overflow", "medium ui overlap", "low ui clipped-text", "low ux tap-target",
	}, found)
	assert.Equal(t, "critical", audit(t, 1, base+"/missing").Findings[0].Severity)

	m := serveModel(t, map[string]func(question) any{"critique": func(q question) any {
		if q.Focus == "" {
			return http.StatusUnauthorized
		}
		assert.Equal(t, `the form's "flow", failing on low`, q.Focus)
		assert.Equal(t, 375, q.pictures[0].Bounds().Dx())
		return object{"findings": []object{{"title": "Cluttered", "description": "Too much.", "where": "the form", "category": "ux", "severity": "critical"}}}
	}})
	report = audit(t, 0, m.visionFlags(base+"/sound", "--viewport", "375x812", "--focus", `the form's "flow", failing on low`)...)
	require.Len(t, report.Findings, 1, "an opinion fails nothing")
	assert.Equal(t, "model", report.Findings[0].Rule)

	got, _ := runTrials(t, base, []trial{
		try("down", "ERROR", "401", "Navigate to /sound", "Audit the page"),
		try("accessible", "PASS", "", "Navigate to /sound", "Verify the page has no accessibility violations"),
		try("inaccessible", "FAIL", "contrast", "Navigate to /faulty", "Verify the page has no accessibility violations"),
		try("noted", "PASS", "", "Navigate to /sound", "Navigate to /faulty", "Run an accessibility audit without failing"),
	}, m.visionFlags("--explain=false"))
	assert.Equal(t, "The audit found faults in the page at /faulty.", got["inaccessible"].Cause.Summary)
	require.Len(t, got["noted"].Steps[2].Findings, 3)
	assert.Equal(t, []string{"Navigate to /sound", "Navigate to /faulty"}, got["noted"].Steps[2].Findings[0].Repro[:2])
}
