package report

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func pageOf(t *testing.T, dir string, flows ...Flow) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, WriteHTML(&out, dir, flows))
	return out.String()
}

// embeddedIn lists the contents of a page's data URIs.
func embeddedIn(t *testing.T, page string) []string {
	t.Helper()
	var contents []string
	for _, m := range regexp.MustCompile(`src="data:[a-z0-9/]+;base64,([^"]*)"`).FindAllStringSubmatch(page, -1) {
		content, err := base64.StdEncoding.DecodeString(m[1])
		require.NoError(t, err)
		contents = append(contents, string(content))
	}
	return contents
}

func TestHTMLShowsFlows(t *testing.T) {
	dir := t.TempDir()
	retried := flowWith("Login", Pass, "slow")
	retried.Earlier = []Attempt{{Number: 1, Status: Error, Reason: "Browser lost."}}
	retried.Summary.Browser = "Chromium 140"
	page := pageOf(t, dir, retried, failedSignup(dir), flowWith("Odd", "MAYBE"))

	for _, want := range []string{
		"<h1>1 passed, 1 failed, 1 error</h1>",
		`pass" id="flow-1">`, `fail" id="flow-2" open>`, `error" id="flow-3" open>`,
		`<a href="#flow-2">Signup flow</a>`, `<details class="earlier error">`, "<pre>Browser lost.</pre>",
		"<h3>step 2: Click Create</h3>", "Try: close the dialog.", "role=button", "the form",
		"An account exists", ">not checked<", "</b> slow", "Chromium 140",
	} {
		assert.Contains(t, page, want)
	}
	assert.NotContains(t, page, `href="#flow-1"`)
	assert.Contains(t, pageOf(t, dir), "No flows ran.")
}

func TestHTMLPolicyAllowsItsOwnStyles(t *testing.T) {
	page := pageOf(t, t.TempDir())
	styles := regexp.MustCompile(`(?s)<style>(.+)</style>`).FindStringSubmatch(page)
	require.NotNil(t, styles)
	hash := sha256.Sum256([]byte(styles[1]))
	assert.Contains(t, html.UnescapeString(page), "default-src 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(hash[:])+"';")
}

func TestHTMLKeepsTextAsText(t *testing.T) {
	const text = `"><script>alert(1)</script>`
	dir := t.TempDir()
	console, err := json.Marshal([]ConsoleEntry{{Step: 1, Level: text, Text: text, Location: text}})
	require.NoError(t, err)
	step := Step{Index: 1, Text: text, Status: text, LocatorUsed: text, Seen: text, Reason: text + "."}
	page := pageOf(t, dir, Flow{Name: text, File: text, Attempt: Attempt{
		Status: text, FailedStep: 1, Reason: text, Steps: []Step{step}, Criteria: &step, Warnings: []string{text},
		Screenshots: []Screenshot{{Step: 1, Description: text, Path: putFile(t, dir, "1.png", "x")}, {Path: text}},
		Evidence:    Evidence{HAR: text, Console: putFile(t, dir, "console.json", string(console))},
		Summary:     Summary{Browser: text, Environment: Environment{BaseURL: text}},
	}})
	assert.NotContains(t, page, "<script")
	assert.Contains(t, page, html.EscapeString(text))
}

func TestHTMLEmbedsEachFileOnce(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"1.png", "2.png", "video.mp4"} {
		putFile(t, dir, name, name)
	}
	page := pageOf(t, dir, failedSignup(dir), failedSignup(dir))
	assert.Equal(t, []string{"2.png", "1.png", "video.mp4"}, embeddedIn(t, page))
	assert.Contains(t, page, `src="data:video/mp4;base64,`)
	assert.NotContains(t, page, "Linked instead")
}

func TestHTMLSpendsItsBudgetOnFailuresFirst(t *testing.T) {
	dir := t.TempDir()
	passed := flowWith("Login", Pass)
	passed.Screenshots = []Screenshot{{Step: 1, Path: putFile(t, dir, "login.png", "pas")}}
	putFile(t, dir, "1.png", "one")
	putFile(t, dir, "2.png", "two")
	putFile(t, dir, "video.mp4", "vid")
	order := []string{"two", "one", "vid", "pas"} // four bytes each, encoded

	for fits := range len(order) {
		var out strings.Builder
		require.NoError(t, writePage(&out, dir, []Flow{passed, failedSignup(dir)}, int64(4*fits+3)))
		assert.ElementsMatch(t, order[:fits], embeddedIn(t, out.String()))
		assert.Contains(t, out.String(), `src="login.png"`)
		assert.Contains(t, out.String(), fmt.Sprintf("Linked instead: %d file", len(order)-fits))
	}
}

func TestHTMLStreamsMedia(t *testing.T) {
	const size = 16 << 20
	dir := t.TempDir()
	require.NoError(t, os.Truncate(putFile(t, dir, "video.mp4", ""), size))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	require.NoError(t, WriteHTML(io.Discard, dir, []Flow{failedSignup(dir)}))
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(size/2))
}

func TestHTMLLinksEvidence(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Join(root, "out")
	flow := flowWith("Login", Pass)
	flow.Evidence = Evidence{Trace: putFile(t, root, "it's #1 100%/trace.zip", "")}
	page := filepath.ToSlash(html.UnescapeString(pageOf(t, dir, flow)))
	assert.Contains(t, page, `href="../it%27s%20%231%20100%25/trace.zip"`)

	if runtime.GOOS != "windows" {
		assert.Contains(t, page, `npx playwright show-trace '../it'\''s #1 100%/trace.zip'`)
		flow.Evidence.HAR = putFile(t, dir, "javascript:a?.har", "")
		assert.Contains(t, pageOf(t, dir, flow), `href="./javascript:a%3F.har"`)
	}
}

func TestHTMLShowsMissingEvidence(t *testing.T) {
	dir := t.TempDir()
	page := pageOf(t, dir, failedSignup(dir))
	for _, want := range []string{"Screenshot missing", "Video missing: video.mp4", "missing: trace.zip", "missing: console.json"} {
		assert.Contains(t, page, want)
	}
	assert.NotContains(t, page, "src=")
}

func TestHTMLCapsTheConsoleOfEachStep(t *testing.T) {
	dir := t.TempDir()
	entries := []ConsoleEntry{{Step: 0, Text: "before"}, {Step: 1, Text: strings.Repeat("é", 5000)}}
	for range 30 {
		entries = append(entries, ConsoleEntry{Step: 2, Level: "log", Text: "chatter"})
	}
	console, err := json.Marshal(append(entries, ConsoleEntry{Step: 2, Level: "exception", Text: "boom"}))
	require.NoError(t, err)
	putFile(t, dir, "console.json", string(console))
	page := pageOf(t, dir, failedSignup(dir))

	assert.Equal(t, consoleEntriesPerStep-1, strings.Count(page, "chatter"))
	assert.Equal(t, consoleRunesPerEntry, strings.Count(page, "é"))
	assert.Regexp(t, `(?s)é….*Click Create.*31 messages, 1 error.*boom.*11 more.*See Welcome.*Outside the steps.*before`, page)
}

func TestHTMLNotesADamagedConsole(t *testing.T) {
	dir := t.TempDir()
	for content, damaged := range map[string]bool{"[]": false, "null": false, "": true, "{}": true, "[1]": true, `[{"step":1}`: true} {
		putFile(t, dir, "console.json", content)
		assert.Equal(t, damaged, strings.Contains(pageOf(t, dir, failedSignup(dir)), "could not be read"), content)
	}
}
