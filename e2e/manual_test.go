package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestManual runs the examples in the tables of docs/steps.md against the site
// in testdata/manual. Each row is a flow that starts at the home page. It must
// pass with no warning, so an action that changes nothing is caught too.
//
// A row is named line:first-column, and only those that -run selects are run:
//
//	go test ./e2e -run 'TestManual/:scroll'
func TestManual(t *testing.T) {
	const password = "correct-horse-42"
	rows := manualRows(t, string(read(t, "../docs/steps.md")))
	require.NotEmpty(t, rows)

	var (
		flows   []flow
		results []result
	)
	for _, row := range rows {
		t.Run(row.Name, func(t *testing.T) {
			i := len(flows)
			flows = append(flows, row)
			t.Parallel() // This waits until the selected rows have run together, below.
			require.Len(t, results, len(flows))
			got := results[i]
			assert.Equal(t, "PASS", got.Status, "%q\nstep %d: %s", row.Steps, got.FailedStep, got.Reason)
			assert.Empty(t, got.Warnings, "%q", row.Steps)
		})
	}
	if len(flows) == 0 {
		return
	}

	file := func(name string) func(http.ResponseWriter, *http.Request) {
		return func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "testdata/manual/"+name) }
	}
	base := site(t, map[string]any{
		"GET /{$}":      file("home.html"),
		"GET /billing":  file("billing.html"),
		"GET /orders":   file("orders.html"),
		"GET /login":    file("login.html"),
		"GET /home.css": file("home.css"),
		"GET /home.js":  file("home.js"),
		"POST /login": func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("username") != "ann" || r.FormValue("password") != password {
				http.Error(w, "Wrong username or password", http.StatusUnauthorized)
				return
			}
			http.SetCookie(w, &http.Cookie{Name: "user", Value: "ann"})
			http.Redirect(w, r, "/", http.StatusSeeOther)
		},
		"POST /logout": func(w http.ResponseWriter, r *http.Request) {
			http.SetCookie(w, &http.Cookie{Name: "user", MaxAge: -1})
			http.Redirect(w, r, "/", http.StatusSeeOther)
		},
	})
	results = prepare(t, base, flows, "--secret", "PASSWORD", "--evidence", "none", "--workers", "3", "--strict").
		env("PASSWORD=" + password).wait(-1)
}

var (
	tableRow = regexp.MustCompile(`^\s*\|((?:\\.|[^\\|])*)\|((?:\\.|[^\\|])*)`)
	codeSpan = regexp.MustCompile("^`([^`]+)`$")
)

// manualRows makes a flow of each table row that has backticks in its second
// column. Such a cell may hold nothing but examples, so that none is passed over.
func manualRows(t *testing.T, markdown string) []flow {
	var rows []flow
	for i, line := range strings.Split(markdown, "\n") {
		cells := tableRow.FindStringSubmatch(line)
		if cells == nil || !strings.Contains(cells[2], "`") {
			continue
		}
		row := flow{Name: fmt.Sprintf("%d:%s", i+1, strings.TrimSpace(cells[1]))}
		for example := range strings.SplitSeq(strings.TrimSpace(cells[2]), " · ") {
			step := codeSpan.FindStringSubmatch(example)
			require.NotNil(t, step, "docs/steps.md:%d: want examples in backticks with ' · ' between them, got %s", i+1, example)
			row.Steps = append(row.Steps, strings.ReplaceAll(step[1], `\|`, "|"))
		}
		rows = append(rows, row)
	}
	return rows
}
