package performance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const samples = "../../../shared/inputs/loadtests"

func sampleFiles(t *testing.T, pattern string) (files []*corev1.InputFile) {
	if _, err := os.Stat(samples); err != nil {
		t.Skipf("the tools' real files are not at %s", samples)
	}
	names, err := filepath.Glob(filepath.Join(samples, pattern))
	require.NoError(t, err)
	for _, name := range names {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		files = append(files, &corev1.InputFile{Name: name, At: &corev1.InputFile_Content{Content: content}})
	}
	return files
}

// TestRealFiles holds each to the figures that are stated beside them. -1 is for unknown, and 0 for a p95 that is not stated.
func TestRealFiles(t *testing.T) {
	for pattern, want := range map[string]struct {
		requests, failed, p95 float64
		says                  string
	}{
		"artillery/long-tail.json":      {6000, 0, 1465.9, "long tail: the median is 8.9 ms"},
		"artillery/all-timeouts.json":   {50, 50, -1, "Every request timed out"},
		"artillery/v1-format.json":      {1, 1, -1, "Every request failed"},
		"gatling/v3.3*":                 {100, 0, 235, ""},
		"gatling/v3.5*":                 {220, 0, 15, ""},
		"gatling/search.*":              {25000, 0, 400, ""},
		"jmeter/errors.csv":             {255, 3, 339, "JR-KO has all the failures"},
		"jmeter/transactions.csv":       {210, 0, 0, ""},
		"jmeter/multiline-csv.jtl":      {2, 1, 0, ""},
		"jmeter/flat-xml.jtl":           {2000, 0, 270, ""},
		"jmeter/assertions-xml.jtl":     {10, 0, 645, ""},
		"k6/shop.*.json":                {216, 23, 822.80, `checkout 200" failed 23`},
		"k6/shop.out.jsonl":             {216, 23, 822.80, "checkout has all the failures"},
		"k6/grpc*":                      {9615, -1, 2.52, ""},
		"locust/shop_stats.csv":         {179, 11, 780, "its p95 is 870 ms, and the median p95 of the others is 43 ms"},
		"locust/shop_failures.csv":      {-1, 11, -1, "/checkout has all the failures. 11 requests failed there: HTTP 503"},
		"locust/shop_stats_history.csv": {160, 8, -1, "/checkout degraded"},
		"locust/ratelimited_stats.csv":  {2210, 1607, 8, "p95 is 8 ms, but p98 is 2,000 ms"},
		"locust/ratelimited_fail*":      {-1, 1607, -1, "HTTP 429"},
		"locust/ratelimited_*history*":  {2050, 1496, -1, "degraded"},
		"vegeta/gateway*":               {30000, 0, 1.056, ""},
		"vegeta/shop.report.*":          {240, 24, 838.27, "HTTP 503 (24)"},
		"vegeta/shop.results.*":         {240, 24, 834.59, "/checkout has all the failures"},
	} {
		files := sampleFiles(t, pattern)
		require.NotEmpty(t, files, pattern)
		for _, file := range files {
			run := onlyRun(t, &request{Files: []*corev1.InputFile{file}})
			f, said := run.GetTotal().GetFigures(), ""
			for i, got := range []*float64{f.Requests, f.Failed, f.P95Ms} {
				if stated := []float64{want.requests, want.failed, want.p95}[i]; stated < 0 {
					assert.Nil(t, got, file.GetName())
				} else if assert.NotNil(t, got, file.GetName()) && (i < 2 || stated > 0) {
					assert.InDelta(t, stated, *got, 0.005, file.GetName())
				}
			}
			for _, each := range run.GetFindings() {
				said += each.GetText()
			}
			assert.Contains(t, said, want.says, file.GetName())
		}
	}
}

func TestRealRunsBlameCheckout(t *testing.T) {
	runs := analyze(t, &request{Files: sampleFiles(t, "*/shop*")}).GetReport().GetRuns()
	require.Len(t, runs, 3)
	assert.Equal(t, "2 of 5 thresholds broken", runs[0].GetReason())
	for i, run := range runs {
		assert.Equal(t, []float64{216, 179, 240}[i], run.GetTotal().GetFigures().GetRequests())
		require.NotEmpty(t, run.GetFindings())
		assert.InDelta(t, 12, run.GetFindings()[0].GetFromSeconds(), 1, run.GetTool())
		assert.False(t, slices.ContainsFunc(run.GetFindings(), func(f *finding) bool { return !strings.Contains(f.GetSubject(), "checkout") }), run.GetTool())
	}
}
