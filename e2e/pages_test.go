package e2e

import (
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestPages runs the cases in testdata/pages. Each archive holds pages, served
// at /<archive>/<file>, and above them a case a line:
//
//	VERDICT step | step | step ~ part of the reason
//
// The verdict is that of the last step; those before it must pass.
func TestPages(t *testing.T) {
	routes := map[string]any{
		// /slow?ms=300&text=… answers with that text after that long.
		"/slow": func(w http.ResponseWriter, r *http.Request) {
			delay, _ := strconv.Atoi(r.FormValue("ms"))
			select {
			case <-time.After(time.Duration(delay) * time.Millisecond):
				_, _ = w.Write([]byte(r.FormValue("text")))
			case <-r.Context().Done():
			}
		},
		"/trickle": func(w http.ResponseWriter, _ *http.Request) {
			w.(http.Flusher).Flush()
			<-time.After(1500 * time.Millisecond)
			_, _ = w.Write([]byte("Payment failed"))
		},
		"/stream": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		},
	}
	type expectation struct{ status, reason string }
	want := map[string]expectation{}
	groups := map[bool][]flow{}

	files, err := filepath.Glob("testdata/pages/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		require.NoError(t, err)
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		for _, f := range archive.Files {
			routes["/"+name+"/"+strings.Replace(f.Name, "index.html", "{$}", 1)] = string(f.Data)
		}
		for i, line := range strings.Split(string(archive.Comment), "\n") {
			if line == "" || line[0] == '#' {
				continue
			}
			status, rest, _ := strings.Cut(line, " ")
			rest, reason, _ := strings.Cut(rest, " ~ ")
			f := flow{Name: name + ":" + strconv.Itoa(i+1), BaseURL: "${SITE}/" + name + "/"}
			for step := range strings.SplitSeq(rest, " | ") {
				f.Steps = append(f.Steps, strings.TrimSpace(step))
			}
			want[f.Name], groups[status == "PASS"] = expectation{status, reason}, append(groups[status == "PASS"], f)
		}
	}
	base := site(t, routes)

	// A case that should not pass waits out its timeout, so those get a short one.
	for passing, flags := range map[bool][]string{true: {"--workers", "3"}, false: {"--workers", "5", "--timeout", "4s"}} {
		flows := groups[passing]
		results := prepare(t, "", flows, append(flags, "--evidence", "none", "--var", "SITE="+base)...).wait(-1)
		require.Len(t, results, len(flows))
		for i, got := range results {
			t.Run(got.Flow, func(t *testing.T) {
				about := []any{"%q\n%s", flows[i].Steps, got.Reason}
				assert.Equal(t, want[got.Flow].status, got.Status, about...)
				assert.Contains(t, got.Reason, want[got.Flow].reason)
				if got.Status != "PASS" {
					assert.Equal(t, len(flows[i].Steps), got.FailedStep, about...)
				}
			})
		}
	}
}
