package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

const teamProject = `
-- qamesh.yaml --
timeout: 3s
glossary:
  the outbox: the 'Send' button
-- login.feature --
# Kept as it is.
Feature: Session
  Scenario: Log in
    Given I am on /login
-- shared.yaml --
groups:
  attach:
    parameters: [file]
    steps: ["Upload ${file} to Resume", Click the outbox]
-- people.csv --
name;greeting
Ann;"Hello; Ann"
-- cv.pdf --
my life
-- apply.yaml --
# So is this.
login: login.feature
before: [GET /note/before]
after: [GET /note/after]
flows:
  - name: Apply as ${name}
    tags: [all]
    data: people.csv
    steps:
      - Navigate to /
      - use: shared.yaml#attach
        with: { file: cv.pdf }
      - Verify 'Got my life from ann' is shown
  - name: Wrong
    tags: [all]
    steps: [Navigate to /, "Type 'hunter2-secret' in Password", GET /missing]
  - name: Unclear
    tags: [all]
    steps: [Frobnicate the widget thoroughly]
`

func projectSite(t *testing.T, seen *journal) string {
	return site(t, map[string]any{
		"/{$}":   `<form method="post" action="/apply" enctype="multipart/form-data"><label>Resume <input type="file" name="cv"></label><label>Password <input type="password"></label><button>Send</button></form>`,
		"/note/": func(_ http.ResponseWriter, r *http.Request) { seen.add(r.URL.Path) },
		"/slack": func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			seen.add(gjson.GetBytes(body, "text").Str)
		},
		"/login": func(w http.ResponseWriter, _ *http.Request) {
			http.SetCookie(w, &http.Cookie{Name: "who", Value: "ann"})
			page(w, "In")
		},
		"/apply": func(w http.ResponseWriter, r *http.Request) {
			file, _, err := r.FormFile("cv")
			if who, _ := r.Cookie("who"); err == nil && who != nil {
				content, _ := io.ReadAll(file)
				page(w, fmt.Sprintf("Got %s from %s", content, who.Value))
			}
		},
	})
}

// varying is what differs between any two runs.
var varying = regexp.MustCompile(`(local|default)/[\w-]{36}|"(execution_id|duration_ms|started_at)": [^,]+|\([\d.]+m?s\)|time(stamp)?="[^"]*"`)

func TestARunOnAServerIsLikeALocalOne(t *testing.T) {
	t.Parallel()
	var seen journal
	base := projectSite(t, &seen)
	_, api := serve(t)
	api.trust(base)
	var outputs [2][]string
	for i, flags := range [][]string{nil, {"--server", api.url}} {
		dir := unpack(t, teamProject)
		r := command(t, dir, append([]string{"run", "apply.yaml", "--base-url", base, "--timeout", "30s", "--evidence", "failures", "--workers", "1",
			"--junit", "junit.xml", "--html", "report.html", "--lock", "qamesh.lock", "--slack-webhook", base + "/slack", "--branch", "topic"}, flags...)...).env("QAMESH_API_KEY=" + api.token)
		results := r.wait(1)
		require.Len(t, results, 6)
		wrong := results[slices.IndexFunc(results, func(each result) bool { return each.Flow == "Wrong" })]
		assert.FileExists(t, wrong.Evidence["har"])
		assert.Contains(t, string(read(t, dir+"/report.html")), "Wrong")
		// The next flow may start while one is saving its evidence.
		progress := strings.Split(varying.ReplaceAllString(r.stderr.String(), ""), "\n")
		slices.Sort(progress)
		for _, text := range append(seen.take(), r.stdout.String(), strings.Join(progress, "\n"), string(read(t, r.json)), string(read(t, dir+"/junit.xml")), string(read(t, dir+"/qamesh.lock"))) {
			assert.NotContains(t, text, "hunter2")
			outputs[i] = append(outputs[i], varying.ReplaceAllString(strings.ReplaceAll(text, dir, ""), ""))
		}
	}
	require.Len(t, outputs[1], 8)
	for i := range outputs[0] {
		assert.Equal(t, outputs[0][i], outputs[1][i])
	}
	assert.Regexp(t, `(?s)^❌ \*QA Run Complete\* \ntopic\n\n\*Passed:\* 4/6\n\*Failed:\* 1\n\*Errors:\* 1\n\n❌ \*Wrong\* — Step 3: .*\n⚠️ \*Unclear\* — `, outputs[0][2])

	again := api.ended(api.add("executions/"+api.ok("GET /api/executions?branch=topic").Get("executions.0.id").Str+"/rerun"), "FAIL")
	assert.NotContains(t, again.Get("results.#.name").Raw, "Apply")
	assert.EqualValues(t, 3, again.Get("counts.passed").Int())

	dir := unpack(t, teamProject)
	assert.Contains(t, api.cli(dir, 2, "run", "apply.yaml", "--headed"), "--headed cannot be used with --server")
	assert.Contains(t, api.key("viewer").cli(dir, 2, "run", "apply.yaml", "--base-url", base), "takes the role editor")
	assert.Contains(t, api.stranger().cli(dir, 2, "run", "apply.yaml"), "QAMESH_API_KEY")
	seen.take()
	for answer, code := range map[string]int{"n\n": 3, "": 3, "y\n": 0} {
		r := prepare(t, base, []flow{steps("GET /note/confirmed")}, "--confirm", "--evidence", "none")
		r.cmd.Stdin = strings.NewReader(answer)
		assert.Equal(t, map[int]string{0: "PASS", 3: "SKIPPED"}[code], r.wait(code)[0].Status)
		assert.Contains(t, r.stderr.String(), "Run these against "+base+"? [y/N]")
	}
	assert.Equal(t, []string{"/note/confirmed"}, seen.take())
}

func TestPushAndPull(t *testing.T) {
	t.Parallel()
	var seen journal
	base := projectSite(t, &seen)
	_, api := serve(t)
	api.trust(base)
	mine, yours := unpack(t, teamProject), t.TempDir()
	edit := func(dir, name, from, to string) {
		text := string(read(t, filepath.Join(dir, name)))
		require.Contains(t, text, from)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, from, to)), 0o600))
	}
	find := func(name string) gjson.Result { return api.ok("GET /api/test-cases?query=" + name).Get("test_cases.0") }
	edit(mine, "shared.yaml", "\n", "\r\n")
	assert.Contains(t, api.cli(mine, 0, "push", "apply.yaml"), "6 of 6 files pushed: 8 created")
	assert.Contains(t, api.cli(mine, 0, "push", "."), "0 of 6 files pushed")
	wrong := find("wrong").Get("id").Str
	api.change("test-cases/"+wrong, `"quarantined": true`)
	api.cli(yours, 0, "pull")
	for _, name := range []string{"login.feature", "shared.yaml", "people.csv", "cv.pdf", "apply.yaml"} {
		assert.Equal(t, read(t, filepath.Join(mine, name)), read(t, filepath.Join(yours, name)), name)
	}
	assert.NotContains(t, string(read(t, yours+"/qamesh.yaml")), "timeout")

	suite := api.add("suites", `{"name": "s", "test_case_ids": [%q]}`, find("apply%20as").Get("id").Str)
	ran := api.ended(api.add("executions", `{"suite_id": %q, "base_url": %q, %s}`, suite, base, quick), "PASS")
	assert.Equal(t, []string{"Log in", "apply.yaml: before", "Apply as Ann (row 1)", "apply.yaml: after"}, texts(ran.Get("results.#.name")))
	assert.Equal(t, []string{"/note/before", "/note/after"}, seen.take())

	// Two people change one file.
	edit(mine, "apply.yaml", "GET /missing", "GET /note/mine")
	edit(yours, "apply.yaml", "Unclear", "Vague")
	assert.Contains(t, api.cli(mine, 0, "push", "."), "0 created, 1 updated, 0 deleted")
	assert.Contains(t, api.cli(yours, 1, "push", "."), "apply.yaml has been changed")
	assert.Contains(t, api.cli(yours, 1, "pull"), "conflict  apply.yaml")
	assert.Contains(t, string(read(t, yours+"/apply.yaml")), "Vague")
	api.cli(yours, 0, "pull", "--force")
	assert.Equal(t, []string{wrong, "3", "true"}, texts(find("wrong").Get("[id,revision,quarantined]")))

	// What is edited on the server is written anew, and reads as before.
	before := api.cli(mine, 0, "check", ".", "--grep", "Apply")
	api.change("test-cases/"+find("log%20in").Get("id").Str, `"description": "From the API: #1"`)
	api.add("test-cases", `{"name": "Made here", "steps": ["Navigate to /"]}`)
	assert.Contains(t, api.cli(unpack(t, teamProject), 0, "push", "login.feature"), "kept      login.feature")
	assert.Contains(t, api.cli(mine, 0, "pull"), "login.feature.yaml, in place of login.feature")
	assert.FileExists(t, mine+"/login.feature.orig")
	assert.Contains(t, string(read(t, mine+"/login.feature.yaml")), "From the API: #1")
	place := regexp.MustCompile(`\([\w.]+:\d+\)`)
	assert.Equal(t, place.ReplaceAllString(before, ""), place.ReplaceAllString(api.cli(mine, 0, "check", ".", "--grep", "Apply"), ""))
	edit(mine, "login.feature.yaml", "#1", "#2")
	assert.Contains(t, api.cli(mine, 0, "push", "."), "3 of 7 files pushed: 0 created, 1 updated, 0 deleted")
	assert.NotContains(t, api.ok("GET /api/files").Get("files.#.edited").Raw, "true", "the edits have been round")

	// An upload becomes a table, in a file that the first person has never had.
	theirs := unpack(t, "-- t.csv --\na\n1\n-- t.yaml --\nsteps: [Upload 't.csv' to Resume]\n")
	api.cli(theirs, 0, "push", ".")
	edit(theirs, "t.yaml", "steps", "data: t.csv\nsteps")
	assert.Contains(t, api.cli(theirs, 0, "push", "."), "1 created, 1 updated")
	edit(mine, "qamesh.yaml", "glossary", "# glossary")
	edit(mine, "qamesh.yaml", "  the", "#  the")
	assert.Contains(t, api.cli(mine, 0, "push", "."), "removed   qamesh.yaml")

	require.NoError(t, os.Remove(mine+"/apply.yaml"))
	assert.Contains(t, api.cli(mine, 2, "push", ".", "--prune"), `the suite "s"`)
	api.ok("DELETE /api/suites/" + suite)
	assert.Contains(t, api.cli(mine, 0, "push", ".", "--prune"), "removed   apply.yaml")
	assert.Equal(t, []string{"Log in", "Made here", "t"}, texts(api.ok("GET /api/test-cases").Get("test_cases.#.name")))
	assert.Contains(t, api.cli(mine+"/tests", 2, "push", "../shared.yaml"), "outside the current folder")
}
