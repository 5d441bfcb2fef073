package e2e

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkLists times REST calls from outside, with 100,000 executions in one workspace. They are copies of
// a real one, spread over 90 days, 1,000 test cases, 200 branches and 10,000 commits; one in 20 has failed.
func BenchmarkLists(b *testing.B) {
	s, api := serve(b)
	api.client.Transport = &http.Transport{}
	api.trust(s.url)
	for i := range 1000 {
		api.add("test-cases", `{"name": "Case %d", "tags": ["t%d"], "steps": ["Navigate to /", "Click 'Save'", "Verify 'Saved' is shown"]}`, i, i%100)
	}
	api.ended(api.add("executions", `{"flow": {"name": "Real", "steps": ["GET %s/missing"]}, %s}`, s.url, quick), "FAIL")
	s.stop()
	s.sql(`CREATE TEMP TABLE copies AS WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 100000)
			SELECT n, 'copy-' || n AS copy, 'case-' || (n % 1000) AS test, 'branch-' || (n % 200) AS fork, IIF(n % 20 = 0, 2, 1) AS verdict,
			unixepoch() * 1000 - (100000 - n) * 77000 AS at FROM numbers;
		INSERT INTO batches (id, workspace, request_id, request_digest, status, test_case_id, suite_id, plan_id, schedule_id, environment_id, commit_id, branch, pull_request, created_at, ended_at, protobuf, body)
			SELECT copy, workspace, copy, '', verdict, test, '', '', '', 'environment-' || (n % 2), 'commit-' || (n / 10), fork, '', at, at, FALSE, body FROM copies, batches ORDER BY n;
		INSERT INTO results (id, batch_id, workspace, test_case_id, status, identity, body) SELECT copy, copy, workspace, test, verdict, '', body FROM copies, results ORDER BY n;
		INSERT INTO samples SELECT copy, workspace, at, fork, '', test, test, verdict = 1, n % 50 = 0, n % 30 = 0, n % 9000, IIF(verdict = 1, '', 'cause-' || (n % 7)), cause_title, 0, 0, 0 FROM copies, samples;
		INSERT INTO audit (workspace, actor, action, body) SELECT workspace, actor, action, body FROM copies, (SELECT * FROM audit ORDER BY position DESC LIMIT 1);
		UPDATE batches SET created_at = 0 WHERE position = 1;`)
	s.start()
	old := time.Now().AddDate(0, 0, -80).UTC().Format(time.RFC3339)
	for _, each := range []struct {
		path string
		want int
	}{
		{"executions", 50}, {"executions?page_size=200", 200}, {"executions?page_token=1000", 50}, {"executions?status=fail", 50}, {"executions?status=error", 0},
		{"executions?test_case_id=case-7", 50}, {"executions?commit=commit-3", 10}, {"executions?created_before=" + old, 50}, {"executions?status=pass&branch=branch-7", 50},
		{"executions?status=pass&branch=branch-20", 0}, {"executions?status=pass&environment_id=environment-0&commit=commit-3", 5},
		{"executions?status=fail&environment_id=environment-1", 0}, {"executions?status=pass&environment_id=none", 0},
		{"executions?query=nothing", 0}, {"results", 50}, {"results?status=pass&test_case_id=case-20", 0}, {"results?status=pass&execution_id=copy-1", 1},
		{"test-cases?query=999&tag=t99", 1}, {"audit-log?action=CreateExecution", 50}, {"insights", 15}, {"insights?days=90", 90},
	} {
		b.Run(each.path, func(b *testing.B) {
			rows := api.ok("GET /api/" + each.path).Get("[executions,results,test_cases,entries,days].0.#").Int()
			require.InDelta(b, each.want, rows, map[bool]float64{true: 1}[each.path[0] == 'i'])
			var times []time.Duration
			for b.Loop() {
				start := time.Now()
				api.text("GET /api/" + each.path)
				times = append(times, time.Since(start))
				api.heard.take()
			}
			slices.Sort(times)
			b.ReportMetric(float64(times[len(times)*95/100].Microseconds())/1000, "p95-ms")
		})
	}
}
