package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkPortal really runs 500 steps that make 5,000 requests with answers of 4 kB, and fails the last step. It then opens the run
// in Chromium, each time on a server that has just started. The load time is the browser's own, until the page and its pictures are there.
// The driven time is that of the steps which open and check it, so it includes qamesh's scan of the page and its wait for quiet.
func BenchmarkPortal(b *testing.B) {
	app := site(b, map[string]any{
		"/{$}": `<button onclick="for (let i = 0; i < 11; i++) fetch('/api/' + ++sent).then(r => r.text()); this.title = sent; console.log(sent)">More</button><script>sent = 0</script>`,
		"/api/": func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"text": %q}`, strings.Repeat("data ", 800))
		},
	})
	s, api := serve(b)
	api.trust(app)
	api.client.Timeout = 0
	long, err := json.Marshal(slices.Concat([]string{"Navigate to /"}, slices.Repeat([]string{"Click More"}, 498), []string{"Verify 'Done' is shown"}))
	require.NoError(b, err)
	id := api.add("executions", `{"flow": {"name": "Long", "steps": %s}, "base_url": %q}`, long, app)
	result := api.ok("GET /api/executions/" + id + "/wait?timeout=1800s").Get("results.0")
	require.EqualValues(b, 500, result.Get("failed_step").Int(), result.Raw)
	require.Greater(b, api.ok("GET /api/results/"+result.Get("id").Str+"/requests").Get("total").Int(), int64(5000))
	for _, each := range []struct{ name, query, shown string }{
		{"failing step", "", "document.querySelectorAll('#steps a').length == 500 && document.querySelector('#panel img').complete"},
		{"all requests", "?tab=network&scope=all", "document.querySelectorAll('#panel .waterfall').length == 100"},
		{"last request", "?tab=network&request=5000", "document.querySelector('#panel .body') != null"},
	} {
		b.Run(each.name, func(b *testing.B) {
			times := map[string][]int{}
			for b.Loop() {
				s.stop()
				s.start()
				opened := prepare(b, s.url, []flow{steps("Navigate to /sign-in", signInStep, "Navigate to /w/default/runs/"+id+each.query, fmt.Sprintf(`Wait until the JavaScript "%s" is true`, each.shown),
					`Verify the JavaScript "Math.ceil(performance.getEntriesByType('navigation')[0].loadEventEnd)" is greater than 0`)},
					"--secret", "PASSWORD", "--evidence", "none").env("PASSWORD=" + adminPassword).wait(0)[0]
				load, err := strconv.Atoi(regexp.MustCompile(`\d+`).FindString(opened.Steps[4].Seen))
				require.NoError(b, err, opened.Steps[4].Seen)
				require.Positive(b, load)
				times["load"], times["driven"] = append(times["load"], load), append(times["driven"], opened.Steps[2].DurationMS+opened.Steps[3].DurationMS)
			}
			for name, all := range times {
				slices.Sort(all)
				b.ReportMetric(float64(all[len(all)/2]), name+"-median-ms")
				b.ReportMetric(float64(all[len(all)-1]), name+"-slowest-ms")
			}
		})
	}
}
