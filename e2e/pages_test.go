package e2e

import (
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A pageCase is one line of an archive.
type pageCase struct {
	flow                    flow
	status, reason, warning string
	got                     result
}

// TestPages runs the cases in testdata/pages. Each archive holds pages, served
// at /<archive>/<file>, and above them a case a line:
//
//	label: VERDICT step | step | step ~ part of the reason ^ part of a warning
//
// The verdict is that of the last step; those before it must pass. The label,
// reason and warning are optional, and "^ none" allows no warning. In a page,
// {{other}} is a second origin that serves the same. Files under files/ are put
// beside the flows, to be uploaded.
//
// A case is named archive:line:label, and only those that -run selects are run:
//
//	go test ./e2e -run 'TestPages/actions:'
//	go test ./e2e -run 'TestPages/trap-19'
//	PAGES_FLAGS='--browser firefox --workers 2' go test ./e2e -run TestPages
func TestPages(t *testing.T) {
	routes := map[string]any{
		// /status?code=500 answers with that status.
		"/status": func(w http.ResponseWriter, r *http.Request) {
			code, _ := strconv.Atoi(r.FormValue("code"))
			w.WriteHeader(code)
		},
		// /received answers with the field, name and content of each file that it is sent.
		"/received": func(w http.ResponseWriter, r *http.Request) {
			parts, err := r.MultipartReader()
			for err == nil {
				var part *multipart.Part
				if part, err = parts.NextPart(); err == nil && part.FileName() != "" {
					content, _ := io.ReadAll(part)
					fmt.Fprintf(w, "%s got %s: %s", part.FormName(), part.FileName(), content)
				}
			}
		},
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
	var other string
	uploads := map[string][]byte{}
	groups := map[bool][]*pageCase{}

	files, err := filepath.Glob("testdata/pages/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		require.NoError(t, err)
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		for _, f := range archive.Files {
			if upload, ok := strings.CutPrefix(f.Name, "files/"); ok {
				uploads[upload] = f.Data
				continue
			}
			routes["/"+name+"/"+strings.Replace(f.Name, "index.html", "{$}", 1)] = func(w http.ResponseWriter, _ *http.Request) {
				page(w, strings.ReplaceAll(string(f.Data), "{{other}}", other))
			}
		}
		for i, line := range strings.Split(string(archive.Comment), "\n") {
			if line == "" || line[0] == '#' {
				continue
			}
			c := readCase(name, i+1, line)
			t.Run(c.flow.Name, func(t *testing.T) {
				groups[c.status == "PASS"] = append(groups[c.status == "PASS"], c)
				t.Parallel() // This waits until the selected cases have run together, below.
				c.check(t)
			})
		}
	}
	other = site(t, routes)
	base := site(t, routes)

	// A case that should not pass waits out its timeout, so those get a short one. The others run meanwhile.
	runs := map[bool]*run{}
	for passing, cases := range groups {
		flags := map[bool][]string{true: {"--workers", "1"}, false: {"--workers", "8", "--timeout", "4s"}}[passing]
		var flows []flow
		for _, c := range cases {
			flows = append(flows, c.flow)
		}
		r := prepare(t, "", flows, slices.Concat(flags, []string{"--evidence", "none", "--var", "SITE=" + base}, strings.Fields(os.Getenv("PAGES_FLAGS")))...)
		for name, data := range uploads {
			require.NoError(t, os.WriteFile(filepath.Join(r.dir, name), data, 0o600))
		}
		runs[passing] = r.start()
	}
	for passing, cases := range groups {
		results := runs[passing].wait(-1)
		require.Len(t, results, len(cases))
		for i, c := range cases {
			c.got = results[i]
		}
	}
}

func readCase(archive string, number int, line string) *pageCase {
	c := &pageCase{flow: flow{Name: archive + ":" + strconv.Itoa(number), BaseURL: "${SITE}/" + archive + "/"}}
	c.status, line, _ = strings.Cut(line, " ")
	if label, ok := strings.CutSuffix(c.status, ":"); ok {
		c.flow.Name += ":" + label
		c.status, line, _ = strings.Cut(line, " ")
	}
	line, c.warning, _ = strings.Cut(line, " ^ ")
	line, c.reason, _ = strings.Cut(line, " ~ ")
	for step := range strings.SplitSeq(line, " | ") {
		c.flow.Steps = append(c.flow.Steps, strings.TrimSpace(step))
	}
	return c
}

func (c *pageCase) check(t *testing.T) {
	about := []any{"%q\n%s", c.flow.Steps, c.got.Reason}
	assert.Equal(t, c.status, c.got.Status, about...)
	assert.Contains(t, c.got.Reason, c.reason)
	if c.got.Status != "PASS" {
		assert.Equal(t, len(c.flow.Steps), c.got.FailedStep, about...)
	}
	if c.warning == "none" {
		assert.Empty(t, c.got.Warnings, about...)
	} else {
		assert.Contains(t, strings.Join(c.got.Warnings, "\n"), c.warning, about...)
	}
}
