//go:build linux

package faults

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/e2e/cluster"
	"github.com/qamesh/qamesh/libs/testbed"
)

// What a cluster does when nothing is broken.

// The gateways and coordinators all find an empty database at the same moment.
func (w *world) startsBeforeItsEdges(t *testing.T) {
	edges := append([]*testbed.Server{w.Postgres, w.Redis, w.S3}, w.NATS.Nodes...)
	for _, server := range edges {
		server.Kill()
	}
	turn := w.Processes()
	w.random.Shuffle(len(turn), func(i, j int) { turn[i], turn[j] = turn[j], turn[i] })
	late := w.Processes("rca")[0]
	turn = slices.DeleteFunc(turn, func(p *cluster.Process) bool { return p == late })
	for _, p := range turn {
		require.NoError(t, p.Launch())
	}
	require.NoError(t, cluster.Together(turn, func(p *cluster.Process) error {
		missing := []string{"not ready", "NATS is missing", "Redis is missing", "S3 is missing", "PostgreSQL is missing"}
		if p.Service != "verification" && slices.Contains(agents, p.Service) {
			missing = missing[:3]
		} else if p.Service != gateway && p.Service != coordinator {
			missing = missing[:4]
		}
		return await(says(p, missing...))
	}))
	_, err := turn[0].Get("/readyz")
	assert.ErrorContains(t, err, "503")
	_, err = turn[0].Get("/healthz")
	assert.NoError(t, err)

	require.NoError(t, w.Postgres.Start())
	var starts []func() error
	for _, server := range edges {
		starts = append(starts, server.Start)
	}
	atOnce(t, starts...)
	require.NoError(t, cluster.Together(turn, (*cluster.Process).Start))
	assert.NoError(t, await(says(w.Processes(gateway)[0], "ready\nNo rca is running.\n")))
	require.NoError(t, late.Start())
	assert.Equal(t, 1, w.count(t, `SELECT COUNT(*) FROM users`))
}

// oneRequest is a flow, for JSON, whose only step is a submit.
func (w *world) oneRequest(f *flow) string {
	w.enter(f)
	return fmt.Sprintf(`{"name": %q, "steps": ["GET %s/%[1]s/{uuid}/open"]}`, f.name, w.shop.URL)
}

func passes(t *testing.T, api *cluster.Client, id string) {
	ended, err := api.Do("GET /api/executions/"+id+"/wait?timeout=100s", "")
	require.NoError(t, err)
	assert.Equal(t, pass, ended.Get("status").Str, ended.Raw)
}

func (w *world) servesTheCommandLine(t *testing.T) {
	cmd := exec.Command(w.Binary, "run", "flows.json", "--server", w.URL(), "--timeout", "120s", "--json", "out.json")
	cmd.Dir, cmd.Env = t.TempDir(), []string{"QAMESH_API_KEY=" + w.api.Key}
	require.NoError(t, os.WriteFile(filepath.Join(cmd.Dir, "flows.json"), []byte("["+w.oneRequest(&flow{})+"]"), 0o600))
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, string(output))
	results, err := os.ReadFile(filepath.Join(cmd.Dir, "out.json"))
	require.NoError(t, err)
	assert.FileExists(t, gjson.GetBytes(results, "0.evidence.summary").Str, string(output))
}

// The ticket is too large for a message, and the design's token is sealed in another process than opens it.
func (w *world) reachesTheGenerators(t *testing.T) {
	ticket := fmt.Sprintf(`{"key": "A-1", "fields": {"summary": "a", "description": "Given I am on /, when I click 'Buy', then I see 'Paid'"}}%s`, strings.Repeat(" ", 2<<20))
	made, err := w.api.Do("POST /api/tests:generate", `{"kind": "ticket", "files": [{"name": "a.json", "content": %q}]}`, base64.StdEncoding.EncodeToString([]byte(ticket)))
	require.NoError(t, err)
	assert.Len(t, made.Get("test_cases.0.steps").Array(), 3)
	_, err = w.api.Do("PUT /api/integrations/figma", `{"url": "%s/none", "token": %q}`, w.shop.URL, secretPassword)
	require.NoError(t, err)
	_, err = w.api.Do("POST /api/tests:generate", `{"kind": "figma", "text": "%s/design/KEY"}`, w.shop.URL)
	assert.ErrorContains(t, err, "Figma")
	exported, err := w.api.Do("POST /api/tests:export", `{"framework": "selenium_java", "test_case_id": %q, "environment_id": %q}`, w.testCases[noBug], w.environment)
	require.NoError(t, err)
	assert.NotEmpty(t, exported.Get("project.files").Array())
}

func (w *world) firesAScheduleOnce(t *testing.T) {
	f := &flow{}
	suite := w.add(t, "suites", `{"name": "s", "test_case_ids": [%q]}`, w.add(t, "test-cases", "%s", w.oneRequest(f)))
	schedule := w.add(t, "schedules", `{"name": "s", "cron": "@every 24h", "plan_id": %q}`, w.add(t, "plans", `{"name": "p", "suite_ids": [%q]}`, suite))

	// The lock has both gateways find it due at the same moment.
	tx, err := w.db.Begin()
	require.NoError(t, err)
	defer tx.Rollback() //nolint:errcheck // It is for a failure.
	_, err = tx.Exec(`LOCK TABLE firings; UPDATE firings SET due_at = 1000 * EXTRACT(EPOCH FROM now())`)
	require.NoError(t, err)
	require.NoError(t, await(func() error {
		return unless(w.count(t, `SELECT COUNT(*) FROM pg_locks WHERE relation = 'firings'::regclass AND NOT granted`) >= 2, "two gateways did not look for schedules")
	}))
	require.NoError(t, tx.Commit())

	var fired string
	require.NoError(t, await(func() error {
		now, err := w.api.Do("GET /api/schedules/"+schedule, "")
		fired = now.Get("last_execution_id").Str
		return cmp.Or(err, unless(fired != "", "it did not fire: %s", now.Raw))
	}))
	passes(t, w.api, fired)
	all, err := w.api.Do("GET /api/executions", "")
	require.NoError(t, err)
	assert.Len(t, all.Get(`executions.#(schedule_id=="`+schedule+`")#`).Array(), 1)
	assert.Len(t, f.submitted(), 1)
}

func (w *world) queuesAndTakesTurns(t *testing.T) {
	const slots, more = 2 * slotsOfAHost, 3
	other := w.signIn(t, "other")
	send := func(api *cluster.Client) *flow {
		f := &flow{order: order{gate: "open"}}
		accepted, err := api.Do("POST /api/executions", `{"flow": %s, "options": {"evidence": "none", "timeout": "240s"}}`, w.oneRequest(f))
		require.NoError(t, err)
		f.id = accepted.Get("id").Str
		return f
	}
	waiting := func(want float64) {
		require.NoError(t, await(func() error {
			got := total(w.Processes(coordinator)[:1], "qamesh_queue_depth", `queue="flows"`, `state="waiting"`)
			return unless(got == want, "%v flows wait, and not %v", got, want)
		}))
	}
	var many []*flow
	for range slots + more {
		many = append(many, send(w.api))
	}
	for _, f := range many[:slots] {
		require.NoError(t, await(f.atGate))
	}
	waiting(more)
	one := send(other)
	waiting(more + 1)
	assert.EqualValues(t, slots, total(w.Processes(host), "qamesh_slots", `state="busy"`))

	close(many[0].through)
	require.NoError(t, await(one.atGate), "the slot that came free went to the workspace that had all the others")
	waiting(more)
	for _, f := range append(many[1:], one) {
		close(f.through)
	}
	for _, f := range many {
		passes(t, w.api, f.id)
	}
	passes(t, other, one.id)
}

func (w *world) refusesCallsWithoutTheToken(t *testing.T) {
	for _, p := range w.Processes(append(agents, coordinator, host)...) {
		conn, err := grpc.NewClient(p.Address, grpc.WithTransportCredentials(insecure.NewCredentials()))
		require.NoError(t, err)
		for token, want := range map[string]codes.Code{"": codes.Unauthenticated, w.api.Key: codes.Unauthenticated, w.Secrets["QAMESH_RPC_TOKEN"]: codes.OK} {
			ctx := t.Context()
			if token != "" {
				ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
			}
			_, err := grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{})
			assert.Equal(t, want, status.Code(err), p.Name)
		}
		assert.NoError(t, conn.Close())
	}
}

// Flows that only send requests wear no browser, so it runs others until some host must have had its fill.
func (w *world) recyclesBrowsers(t *testing.T) {
	hosts := w.Processes(host)
	for ran := 0; total(hosts, "qamesh_browsers_started_total") <= float64(len(hosts)); ran++ {
		require.LessOrEqual(t, ran, recycleAfter*len(hosts), "no browser was replaced")
		f := &flow{evidence: "none"}
		require.NoError(t, w.submit(f))
		w.judge(t, f)
	}
}
