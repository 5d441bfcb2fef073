package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A changing site serves pages in which «old¦new» gives the text of each version, and notes which elements get input.
type changingSite struct {
	url     string
	version atomic.Int32
	mu      sync.Mutex
	// used holds, for each page, "right" or "wrong" for each input, by whether its element has data-right.
	used map[string][]string
}

var versions = regexp.MustCompile(`(?s)«(.*?)»`)

const inputReporter = `<script>
for (const type of ["click", "input"]) addEventListener(type, (event) => {
  if (event.target.closest("a, [type=submit], form button")) event.preventDefault();
  const report = new XMLHttpRequest();
  report.open("POST", "/used" + location.pathname + "?" + (event.target.closest("[data-right]") ? "right" : "wrong"), false);
  report.send();
}, true);
</script>`

func serveChanging(t *testing.T, pages map[string]string) *changingSite {
	s := &changingSite{used: map[string][]string{}}
	s.url = site(t, map[string]any{
		"/used/{name}": func(_ http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.used[r.PathValue("name")] = append(s.used[r.PathValue("name")], r.URL.RawQuery)
		},
		"/{name}": func(w http.ResponseWriter, r *http.Request) {
			html := versions.ReplaceAllStringFunc(pages[r.PathValue("name")], func(all string) string {
				texts := strings.Split(strings.Trim(all, "«»"), "¦")
				return texts[min(int(s.version.Load()), len(texts)-1)]
			})
			if strings.HasPrefix(html, "<!-- 500 -->") {
				w.Header().Set("Content-Type", "text/html")
				w.WriteHeader(http.StatusInternalServerError)
			}
			page(w, inputReporter+html)
		},
	})
	return s
}

// deploy serves that version, from 0, and forgets the input so far.
func (s *changingSite) deploy(version int32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.version.Store(version)
	clear(s.used)
}

func (s *changingSite) inputs(name string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.used[name]
}

// TestRedesigns runs the cases in testdata/redesigns.txtar on a page's old version, then
// twice on its new one. A case is a file whose first line is
//
//	OUTCOME step | step ~ part of the reason
//
// HEALED passes by a heal and SAME with none. SUGGESTED fails at the last step
// and leaves a suggestion, GONE leaves none, and UNHEALED may do either. No
// element may get input unless it has data-right. A file whose first line is
// empty is only a page.
func TestRedesigns(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("testdata/redesigns.txtar")
	require.NoError(t, err)
	pages := map[string]string{}
	var cases []*pageCase
	var flows []flow
	var site *changingSite
	var before, after, again []result
	healed := map[string]int{}
	for _, file := range archive.Files {
		line, html, _ := strings.Cut(string(file.Data), "\n")
		c := readCase("", 0, line)
		c.flow.Name, c.flow.BaseURL, pages[file.Name] = file.Name, "${SITE}/"+file.Name, html
		if line == "" {
			continue
		}
		t.Run(file.Name, func(t *testing.T) {
			i := len(cases)
			cases, flows = append(cases, c), append(flows, c.flow)
			t.Parallel() // This waits until the selected cases have run together, below.
			require.Equal(t, "PASS", before[i].Status, before[i].Reason)
			checkRedesign(t, c, after[i])
			if at, was := healed[file.Name]; was {
				assert.Equal(t, "PASS", again[at].Status, again[at].Reason)
				for _, step := range again[at].Steps {
					assert.False(t, step.Healed, "the heal was made again")
				}
			}
			inputs := site.inputs(file.Name)
			assert.NotContains(t, inputs, "wrong")
			assert.True(t, after[i].Status != "PASS" || len(inputs) > 0, "nothing got input")
		})
	}
	site = serveChanging(t, pages)
	flags := []string{"--evidence", "none", "--data-dir", t.TempDir(), "--var", "SITE=" + site.url, "--var", "USER=Zoe", "--var", "PRODUCT=Blue mug"}
	before = prepare(t, "", flows, append(flags, "--workers", "3")...).wait(-1)
	site.deploy(1)
	// Healing waits until the timeout is out.
	after = prepare(t, "", flows, append(flags, "--workers", "6", "--timeout", "4s")...).wait(-1)
	var passed []flow
	for i, c := range cases {
		if c.status == "HEALED" {
			healed[c.flow.Name], passed = len(passed), append(passed, flows[i])
		}
	}
	if passed != nil {
		again = prepare(t, "", passed, append(flags, "--workers", "3")...).wait(-1)
	}
}

func checkRedesign(t *testing.T, c *pageCase, got result) {
	var states []string
	for _, step := range got.Steps {
		for _, h := range step.Heals {
			states = append(states, h.State)
		}
	}
	about := []any{"%s\n%+v", got.Reason, got.Steps}
	if want, passes := map[string][]string{"HEALED": {"kept"}, "SAME": nil}[c.status]; passes {
		assert.Equal(t, "PASS", got.Status, about...)
		assert.Equal(t, want, states, about...)
		assert.Contains(t, strings.Join(got.Warnings, "\n"), c.warning)
		return
	}
	assert.Contains(t, []string{"FAIL", "ERROR"}, got.Status, about...)
	assert.Equal(t, len(c.flow.Steps), got.FailedStep, about...)
	assert.Contains(t, got.Reason, c.reason)
	assert.Contains(t, map[string][]string{"SUGGESTED": {"suggested"}, "GONE": {""}, "UNHEALED": {"", "suggested"}}[c.status], strings.Join(states, " "), about...)
}
