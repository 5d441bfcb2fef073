package e2e

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// project makes the command that runs qamesh among the given files.
func project(t *testing.T, files map[string]string, args ...string) *run {
	dir := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return command(t, dir, append([]string{"run"}, args...)...)
}

// A logbook is what a test's server has been sent.
type logbook struct {
	mu    sync.Mutex
	lines []string
}

func (l *logbook) add(line string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, line)
	return len(l.lines)
}

func (l *logbook) all() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lines
}

type nestedStep struct {
	Text, Status, Seen string
	Confidence         float64
	Soft               bool
	Steps              []nestedStep
}

func (r *run) nestedSteps(flow int) []nestedStep {
	var flows []struct{ Steps []nestedStep }
	require.NoError(r.t, json.Unmarshal(read(r.t, r.json), &flows))
	return flows[flow].Steps
}

// leavesNoTraceOf looks through all that a run printed or wrote, apart from its own input.
func (r *run) leavesNoTraceOf(input map[string]string, secrets ...string) {
	outputs := map[string][]byte{"stdout": r.stdout.Bytes(), "stderr": r.stderr.Bytes()}
	require.NoError(r.t, fs.WalkDir(os.DirFS(r.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if _, isInput := input[name]; err != nil || entry.IsDir() || isInput {
			return err
		}
		data := read(r.t, filepath.Join(r.dir, name))
		if outputs[name] = data; strings.HasSuffix(name, ".zip") {
			archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
			require.NoError(r.t, err)
			for _, file := range archive.File {
				outputs[name+"/"+file.Name], err = fs.ReadFile(archive, file.Name)
				require.NoError(r.t, err)
			}
		}
		return nil
	}))
	for name, data := range outputs {
		for _, secret := range secrets {
			assert.False(r.t, bytes.Contains(data, []byte(secret)), "%s is in %s", secret, name)
		}
	}
}

func TestEveryFormatRunsWithARunForEachRow(t *testing.T) {
	t.Parallel()
	var got logbook
	base := site(t, map[string]any{
		"GET /": `<form method="post"><label>Name <input name="name"></label><button>Save</button></form>`,
		"POST /": func(w http.ResponseWriter, r *http.Request) {
			got.add(r.FormValue("name"))
			page(w, "Saved")
		},
	})
	r := project(t, map[string]string{
		"flows/README.md": "# Tests\n\n1. Install qamesh\n2. Run it\n",
		"flows/a.yaml":    "data: names.csv\nsteps:\n- Type ${name} in Name\n- Click Save\n- Verify 'Saved' is shown\n",
		"flows/names.csv": "\ufeffsep=;\r\nname;note\r\nZoë;1\r\n;\r\n\"x' in Name and click 'Save'; ${note}\";2\r\n",
		"flows/b.feature": "Feature: Names\nBackground:\n  Given I am on /\nScenario Outline: Save <name>\n  When I type \"<name>\" in Name\n  And I click Save\n" +
			"  Then I should see \"<answer>\"\nExamples:\n  | name | answer |\n  | O\"Hara | Saved |\n  | Bo | Refused |\n",
		"flows/deep/c.md": "# From Markdown\n\n1. Type `Cy` in **Name**\n2. Click **Save**\n\nExpected: 'Saved' is shown\n",
	}, "flows/**", "--base-url", base, "--evidence", "none", "--timeout", "3s")
	var verdicts []string
	for _, each := range r.wait(1) {
		verdicts = append(verdicts, fmt.Sprint(each.Flow, " ", each.Status, " ", each.FailedStep))
	}
	assert.Equal(t, []string{"a (row 1) PASS 0", "a (row 2) PASS 0", `Save O"Hara (row 1) PASS 0`, "Save Bo (row 2) FAIL 4", "From Markdown PASS 0"}, verdicts)
	assert.ElementsMatch(t, []string{"Zoë", "x' in Name and click 'Save'; ${note}", `O"Hara`, "Bo", "Cy"}, got.all())
}

func TestSoftChecksFailTheFlowInEveryReport(t *testing.T) {
	t.Parallel()
	var got logbook
	base := site(t, map[string]any{
		"/":      `One Three <a href="/after">Next</a>`,
		"/after": func(w http.ResponseWriter, _ *http.Request) { got.add("after"); page(w, "Done") },
	})
	r := project(t, map[string]string{"f.yaml": `
- name: Three checks
  steps:
    - Verify 'One' is shown
    - Soft check: the URL is /two and the URL contains second
    - Verify 'Three' is shown
    - repeat: 1
      soft: true
      steps: [Verify 'One' is not shown, Click Next]
    - Verify 'Done' is shown
  success_criteria: The page shows 'Done'
- name: Only checks are soft
  steps: [{text: Click 'Missing', soft: true}, Click Next]
- name: A later error hides nothing
  steps: ["Soft check: the URL is /two", Do a dance]
`}, "f.yaml", "--base-url", base, "--timeout", "2s", "--workers", "3", "--evidence", "failures", "--junit", "junit.xml", "--html", "report.html")
	results := r.wait(1)
	assert.Equal(t, "FAIL", results[0].Status)
	assert.Equal(t, 2, results[0].FailedStep)
	assert.Equal(t, "PASS", results[0].Steps[4].Status)
	assert.True(t, r.nestedSteps(0)[1].Soft)
	assert.Equal(t, []int{2, 4, 4}, results[0].shotSteps())
	assert.Equal(t, []string{"after"}, got.all(), "only the first flow goes on")
	assert.Equal(t, "SKIPPED", results[1].Steps[1].Status)
	assert.Equal(t, "FAIL", results[2].Status)
	assert.Contains(t, results[2].Reason, "not understood")

	junit, html := string(read(t, filepath.Join(r.dir, "junit.xml"))), string(read(t, filepath.Join(r.dir, "report.html")))
	assert.Contains(t, junit, `tests="3" failures="3"`)
	for _, output := range []string{results[0].Reason, junit, html, r.stdout.String()} {
		assert.Regexp(t, `(?s)/two.*second.*Also step 4.*One`, output)
	}
	assert.Contains(t, html, "0 passed, 3 failed")
	assert.Contains(t, r.stdout.String(), "0 passed, 3 failed")
}

func TestGroupsBranchesAndLoops(t *testing.T) {
	t.Parallel()
	var got logbook
	base := site(t, map[string]any{
		"/": `<p id=n>Count 0</p><button onclick="n.textContent = 'Count ' + (++window.c || (window.c = 1))">More</button>
			<button onclick="this.remove()">Accept</button><button onclick="n.textContent = confirm('Sure?') ? 'Wiped' : 'Kept'">Wipe</button>`,
		"/note": func(_ http.ResponseWriter, r *http.Request) { got.add(r.FormValue("text")) },
	})
	r := project(t, map[string]string{
		"shared.yaml": "groups:\n  note:\n    parameters: [text]\n    steps: ['GET /note?text=${text}']\n",
		"f.yaml": `
variables: {text: outer, id: "n{random_digits}"}
groups:
  consent:
    - if: the 'Accept' button is shown
      then: [Click Accept, {use: shared.yaml#note, with: {text: "accepted by ${text}"}}]
      else: [{use: shared.yaml#note, with: {text: no banner}}]
flows:
  - steps:
      - use: consent
      - use: consent
      - {repeat: 2, steps: [Click More, "GET /note?text=${text}-${id}-{random_digits}"]}
      - Click Wipe
      - {if: "the dialog says 'Sure?'", then: [Accept the dialog]}
      - Verify 'Wiped' is shown
  - steps:
      - {repeat: 5, until: "'Count 3' is shown", steps: [Click More]}
      - {repeat: 2, until: "'Count 9' is shown", steps: [Click More]}
  - steps:
      - {if: the page feels right, then: ["GET /note?text=guessed"], else: ["GET /note?text=guessed"]}
`}, "f.yaml", "--base-url", base, "--evidence", "none", "--workers", "3")
	results := r.wait(1)
	assert.Equal(t, "PASS", results[0].Status, results[0].Reason)
	notes := got.all()
	require.Len(t, notes, 4)
	assert.Equal(t, []string{"accepted by outer", "no banner"}, notes[:2])
	digits := notes[2][len(notes[2])-6:]
	assert.Equal(t, []string{"outer-n" + digits + "-" + digits, notes[2]}, notes[2:], "a generated value is the same throughout")
	assert.Equal(t, "Click Accept", r.nestedSteps(0)[0].Steps[0].Steps[0].Text)

	assert.Contains(t, r.nestedSteps(1)[0].Seen, "It ran 3 times")
	assert.Equal(t, "FAIL", results[1].Status)
	assert.Equal(t, 2, results[1].FailedStep)
	assert.Contains(t, results[1].Reason, "It ran 2 times, and the condition still did not hold")
	assert.Equal(t, "ERROR", results[2].Status, "a condition that cannot be judged takes neither way")
}

func TestRequestSteps(t *testing.T) {
	t.Parallel()
	const hostile, token, password = `a", "admin": true, "b": "/../?x=1&y#`, "tok-83741a9f", `pw"Zx81&k`
	var got, polls logbook
	base := site(t, map[string]any{
		"GET /{$}": func(w http.ResponseWriter, _ *http.Request) {
			http.SetCookie(w, &http.Cookie{Name: "seen", Value: "yes"})
			page(w, "Home")
		},
		"POST /token": func(w http.ResponseWriter, r *http.Request) {
			var body map[string]any
			assert.NoError(t, json.NewDecoder(r.Body).Decode(&body))
			assert.Equal(t, map[string]any{"user": hostile, "password": password}, body)
			http.SetCookie(w, &http.Cookie{Name: "api", Value: "set"})
			w.WriteHeader(http.StatusCreated)
			fmt.Fprintf(w, `{"token": %q, "order": {"id": 9007199254740993}}`, token)
		},
		"GET /orders/{id}/{name}": func(w http.ResponseWriter, r *http.Request) {
			got.add(strings.Join([]string{r.PathValue("id"), r.PathValue("name"), r.FormValue("q"), r.Header.Get("Authorization"), r.Header.Get("Cookie")}, " | "))
			_, _ = io.WriteString(w, `{"items": [{"name": "Tea"}]}`)
		},
		"GET /cookies": func(w http.ResponseWriter, r *http.Request) { page(w, r.Header.Get("Cookie")) },
		"GET /job":     func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"done": %t}`, polls.add("") == 3) },
		"GET /moved":   func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusFound) },
		"/broken": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"error": "disk full"}`, http.StatusInternalServerError)
		},
	})
	files := map[string]string{"f.yaml": `
- steps:
    - Navigate to /
    - 'Send a POST request to /token with JSON {"user": "${NAME}", "password": "pw\"Zx81&k"}'
    - The response status is 201
    - Remember the response field 'token' as AUTH and remember the response field 'order.id' as ID
    - "GET /orders/${ID}/${NAME}?q=${NAME} with header 'Authorization: Bearer ${AUTH}'"
    - The response field 'items[0].name' is 'Tea'
    - {repeat: 5, until: the response field 'done' is true, steps: [GET /job]}
    - GET /broken
    - The response status is 5xx
    - GET /moved, following redirects, and expect status 200
    - Navigate to /cookies
    - Verify 'api=set' is shown
- steps: [POST /broken, Navigate to /]
- steps: [GET /moved, The response status is 200]
`}
	r := project(t, files, "f.yaml", "--base-url", base, "--var", "NAME="+hostile, "--html", "report.html", "--log-level", "debug")
	results := r.wait(1)
	require.Equal(t, "PASS", results[0].Status, results[0].Reason)
	assert.Equal(t, []string{"9007199254740993 | " + hostile + " | " + hostile + " | Bearer " + token + " | seen=yes; api=set"}, got.all())
	assert.Len(t, polls.all(), 3)
	assert.EqualValues(t, 1, r.nestedSteps(0)[2].Confidence)
	r.leavesNoTraceOf(files, token, "Zx81")

	assert.Equal(t, 1, results[1].FailedStep, "an error status that no step checks")
	assert.Contains(t, results[1].Reason, `500 Internal Server Error, saying "disk full"`)
	assert.Contains(t, results[2].Reason, "302 Found")
}

func TestALoginIsDoneOnceAndShared(t *testing.T) {
	t.Parallel()
	const session, stored, password = "sid-5be1c07d22", "jwt.9f8e7d6c5b4a3210", "Sesame&Open77"
	var logins, visits logbook
	base := site(t, map[string]any{
		"GET /login": `<form method="post"><label>Password <input type="password" name="password"></label></form>`,
		"POST /login": func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("password") != password {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			logins.add("")
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: session, HttpOnly: true})
			page(w, `Welcome <script>localStorage.auth = JSON.stringify({jwt: "`+stored+`"})</script>`)
		},
		"GET /account/{who}": func(w http.ResponseWriter, r *http.Request) {
			visits.add(r.PathValue("who") + " " + r.Header.Get("Cookie"))
			page(w, `<script>document.write(localStorage.length + " stored")</script>`)
		},
	})
	files := map[string]string{
		"auth.yaml": `
groups:
  sign in:
    parameters: [word]
    steps: [Navigate to /login, "Type ${word} in Password and press Enter"]
flows:
  - {name: Good, steps: [{use: sign in, with: {word: "Sesame&Open77"}}, Verify 'Welcome' is shown]}
  - {name: Bad, steps: ["POST /login with form 'password=wrong-Guess1'"]}
`,
		"users.csv": "who,password\nann,Column&Secret9\nbo,Column&Secret9\n",
		"f.yaml": `
- {name: Member, tags: smoke, login: auth.yaml#Good, data: users.csv, steps: ["Navigate to /account/${who}", Verify '1 stored' is shown]}
- {name: Locked out, tags: smoke, login: auth.yaml#Bad, steps: [Navigate to /account/never]}
- {name: Guest, tags: smoke, steps: [Navigate to /account/guest, Verify '0 stored' is shown]}
- {name: Unselected, steps: [Navigate to /account/never]}
`}
	r := project(t, files, "f.yaml", "--tag", "smoke", "--base-url", base, "--workers", "3", "--html", "report.html")
	var verdicts []string
	results := r.wait(1)
	for _, each := range results {
		verdicts = append(verdicts, each.Flow+" "+each.Status)
	}
	require.Equal(t, []string{"Good PASS", "Member (row 1) PASS", "Member (row 2) PASS", "Bad FAIL", "Locked out ERROR", "Guest PASS"}, verdicts, r.stdout.String())
	assert.Contains(t, results[4].Reason, `its login, "Bad", did not pass`)
	assert.Len(t, logins.all(), 1)
	assert.ElementsMatch(t, []string{"ann sid=" + session, "bo sid=" + session, "guest "}, visits.all())
	r.leavesNoTraceOf(files, session, stored, "Open77", "Secret9", "Guess1")
}

func TestTheExampleOfEachFormatPassesOnTheShop(t *testing.T) {
	t.Parallel()
	serve := exec.CommandContext(t.Context(), binary, "demo", "--serve")
	out, err := serve.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, serve.Start())
	t.Cleanup(func() { _ = serve.Wait() }) // The test's context has ended it.
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	examples, err := filepath.Abs("../examples/formats")
	require.NoError(t, err)
	base := strings.TrimSpace(line[strings.Index(line, "http"):])
	assert.Len(t, command(t, t.TempDir(), "run", examples, "--base-url", base, "--evidence", "none").wait(0), 6)
}

func TestAnUploadIsTakenFromBesideItsFlow(t *testing.T) {
	t.Parallel()
	base := site(t, map[string]any{"/": `<label>Resume <input type="file" onchange="files[0].text().then(t => out.textContent = files[0].name + ' says ' + t)"></label><p id="out">`})
	project(t, map[string]string{
		"flows/f.yaml":       "data: [{who: ann}]\nsteps:\n- Upload 'docs/${who}.pdf' to Resume\n- Verify 'ann.pdf says hello' is shown\n",
		"flows/docs/ann.pdf": "hello",
	}, "flows", "--base-url", base, "--evidence", "none").wait(0)
}
