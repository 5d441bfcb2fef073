package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"image/png"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const noisyPage = `<body style="margin: 0; height: 1500px; background: #00f">
<script>console.log("loaded"); onresize = () => console.log("resized")</script>
<button onclick="document.body.style.background = '#f00'; console.warn('clicked'); fetch('/api', {method: 'POST', body: 'ping'}); missing()">Go</button>
<button onclick="Promise.reject('bare'); setTimeout(new Function('throw null')); reportError('no place')">Throw</button>`

func unzipped(t *testing.T, path string) map[string][]byte {
	archive, err := zip.OpenReader(path)
	require.NoError(t, err)
	defer archive.Close()
	files := map[string][]byte{}
	for _, file := range archive.File {
		content, err := file.Open()
		require.NoError(t, err)
		files[file.Name], err = io.ReadAll(content)
		require.NoError(t, err)
	}
	return files
}

// traceGroups also proves that each line of the trace is still JSON.
func traceGroups(t *testing.T, path string) (titles []string) {
	for line := range bytes.Lines(unzipped(t, path)["trace.trace"]) {
		var event struct{ Type, Method, Title string }
		require.NoError(t, json.Unmarshal(line, &event))
		if event.Type == "before" && event.Method == "tracingGroup" {
			titles = append(titles, event.Title)
		}
	}
	return titles
}

// This runs alone, since it times the video.
func TestAFailedFlowKeepsAllItsEvidence(t *testing.T) {
	base := site(t, map[string]any{"/": noisyPage, "/api": "pong"})
	f := steps("Navigate to /", "Wait 2 seconds", "Click Go", "Click Throw", "I should see 'Never'", "Reload")
	f.Viewport = map[string]int{"width": 401, "height": 301}
	r := prepare(t, base, []flow{f}, "--timeout", "3s", "--junit", "out/junit.xml", "--html", "out/report.html")
	got := r.wait(1)[0]
	require.Equal(t, 5, got.FailedStep, got.Reason)
	assert.Contains(t, strings.Join(got.Warnings, "\n"), "missing is not defined")
	assert.Equal(t, `button "Go"`, got.Steps[2].Locator)

	t.Run("screenshots", func(t *testing.T) {
		require.Equal(t, []int{1, 2, 3, 4, 5}, got.shotSteps())
		for _, shot := range got.Screenshots {
			assert.Equal(t, filepath.Join(r.dir, ".qamesh/evidence/local", got.ExecutionID, strconv.Itoa(shot.Step), "screenshot.png"), shot.Path)
			image, err := png.Decode(bytes.NewReader(read(t, shot.Path)))
			require.NoError(t, err)
			assert.Equal(t, "(401,1500)", image.Bounds().Size().String())
			red, _, _, _ := image.At(200, 1400).RGBA()
			assert.Equal(t, shot.Step >= 3, red > 0, "the page turns red in step 3")
		}
	})
	t.Run("HAR", func(t *testing.T) {
		var har struct {
			Log struct {
				Entries []struct {
					Request struct {
						URL      string
						Headers  []any
						PostData struct{ Text string }
					}
					Response struct{ Content struct{ Text string } }
					Timings  map[string]float64
				}
			}
		}
		require.NoError(t, json.Unmarshal(read(t, got.Evidence["har"]), &har))
		require.Len(t, har.Log.Entries, 2)
		call := har.Log.Entries[1]
		assert.Equal(t, "ping", call.Request.PostData.Text)
		assert.NotEmpty(t, call.Request.Headers)
		assert.Contains(t, call.Response.Content.Text, "pong")
		assert.Positive(t, call.Timings["wait"])
	})
	t.Run("console", func(t *testing.T) {
		var entries []struct {
			Step        int
			Level, Text string
		}
		require.NoError(t, json.Unmarshal(read(t, got.Evidence["console"]), &entries))
		var lines []string
		for _, entry := range entries {
			first, _, _ := strings.Cut(entry.Text, "\n")
			lines = append(lines, fmt.Sprint(entry.Step, " ", entry.Level, " ", first))
		}
		assert.NotContains(t, strings.Join(lines, "\n"), "resized", "a screenshot must not seem a resize to the page")
		// Errors with no location crash a driver that has not been patched.
		assert.Subset(t, lines, []string{
			"1 log loaded", "3 warning clicked", "3 exception ReferenceError: missing is not defined", "4 exception bare", "4 exception no place",
		})
	})
	t.Run("video is in true time", func(t *testing.T) {
		// One pixel of every tenth of a second.
		pixels, err := exec.Command("ffmpeg", "-v", "error", "-i", got.Evidence["video"], "-vf", "fps=10,scale=1:1", "-f", "rawvideo", "-pix_fmt", "rgb24", "-").Output()
		require.NoError(t, err)
		var blue, red int
		for at := 0; at < len(pixels); at += 3 {
			if r, b := int(pixels[at]), int(pixels[at+2]); b > r+100 {
				blue++
			} else if r > b+100 {
				red++
			}
		}
		assert.GreaterOrEqual(t, blue, 18, "the page stood still, blue, for two seconds")
		assert.GreaterOrEqual(t, red, 28, "and red until the timeout")
		assert.LessOrEqual(t, (blue+red)*100, got.DurationMS+1000)
	})
	t.Run("full-page screenshots leave no frame in the video", func(t *testing.T) {
		// Such a frame is the whole page, shrunk, between white margins.
		edges, err := exec.Command("ffmpeg", "-v", "error", "-i", got.Evidence["video"], "-vsync", "passthrough",
			"-vf", "crop=8:8:8:200,scale=1:1", "-f", "rawvideo", "-pix_fmt", "gray", "-").Output()
		require.NoError(t, err)
		loaded := slices.IndexFunc(edges, func(gray byte) bool { return gray < 200 })
		require.GreaterOrEqual(t, loaded, 0)
		assert.Less(t, slices.Max(edges[loaded:]), byte(200))
	})
	t.Run("trace", func(t *testing.T) {
		assert.Equal(t, []string{"Step 1: Navigate to /", "Step 2: Wait 2 seconds", "Step 3: Click Go", "Step 4: Click Throw", "Step 5: I should see 'Never'"},
			traceGroups(t, got.Evidence["trace"]))
	})
	t.Run("summary", func(t *testing.T) {
		var summary map[string]any
		require.NoError(t, json.Unmarshal(read(t, got.Evidence["summary"]), &summary))
		assert.Subset(t, summary, map[string]any{"status": "FAIL", "step_count": 6.0, "duration_ms": float64(got.DurationMS)})
		assert.Regexp(t, `^Chromium \d+`, summary["browser"])
		assert.Subset(t, summary["environment"], map[string]any{"base_url": base, "viewport": "401x301"})
	})
	t.Run("reports", func(t *testing.T) {
		var junit struct {
			Failures int `xml:"failures,attr"`
		}
		require.NoError(t, xml.Unmarshal(read(t, filepath.Join(r.dir, "out/junit.xml")), &junit))
		assert.Equal(t, 1, junit.Failures)
		assert.Equal(t, 5, bytes.Count(read(t, filepath.Join(r.dir, "out/report.html")), []byte("data:image/png;base64,")))
	})
}

func TestWhatEachModeAndPolicyKeeps(t *testing.T) {
	t.Parallel()
	base := site(t, map[string]any{"/": "Hello"})
	step := func(text, policy string) any { return map[string]string{"text": text, "screenshot": policy} }
	flows := []flow{
		steps("Reload", step("Reload", "always"), step("Reload", "never"), step("Reload", "on_failure"), "Screenshot: asked for"),
		steps("Reload", step("Do a dance", "on_failure")),
		steps("Reload", step("Do a dance", "never")),
	}
	all, few := []string{"har", "console", "summary", "video", "trace"}, []string{"har", "console", "summary"}
	for mode, want := range map[string]struct {
		shots            [3][]int
		passed, failures []string
	}{
		"full":     {[3][]int{{1, 2, 5}, {1, 2}, {1}}, all, all},
		"failures": {[3][]int{{2, 5}, {2}, nil}, nil, few},
		"none":     {},
	} {
		t.Run(mode, func(t *testing.T) {
			r := prepare(t, base, flows, "--evidence", mode)
			listed := 0
			for i, got := range r.wait(3) {
				assert.Equal(t, want.shots[i], got.shotSteps())
				kinds := map[bool][]string{true: want.passed, false: want.failures}[i == 0]
				assert.Len(t, got.Evidence, len(kinds))
				for _, kind := range kinds {
					assert.FileExists(t, got.Evidence[kind])
				}
				listed += len(kinds) + len(got.Screenshots)
			}
			assert.Len(t, filesIn(t, filepath.Join(r.dir, ".qamesh/evidence")), listed)
		})
	}
}

func filesIn(t *testing.T, dir string) (files []string) {
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	})
	if !os.IsNotExist(err) {
		require.NoError(t, err)
	}
	return files
}

func TestWithoutFFmpegThereIsAWarningAndNoVideo(t *testing.T) {
	t.Parallel()
	node, err := exec.LookPath("node")
	require.NoError(t, err)
	got := prepare(t, site(t, map[string]any{"/": "Hello"}), []flow{steps("I should see 'Hello'")}, "--browser-path", browserPath(t)).
		env("PATH="+t.TempDir(), "PLAYWRIGHT_NODEJS_PATH="+node).wait(0)[0]
	assert.NotContains(t, got.Evidence, "video")
	assert.FileExists(t, got.Evidence["trace"])
	require.Len(t, got.Warnings, 1)
	assert.Contains(t, got.Warnings[0], "ffmpeg was not found")
}
