//go:build linux

package faults

import (
	"cmp"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	collectorv1 "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/e2e/cluster"
)

// What a cluster shows its operators.

// A receiver takes OTLP over HTTP.
type receiver struct {
	*httptest.Server
	// seen has the key "TRACE SERVICE" for each span.
	seen sync.Map
}

func receiveTraces(t *testing.T) *receiver {
	r := &receiver{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		batch := &collectorv1.ExportTraceServiceRequest{}
		if body, err := io.ReadAll(req.Body); err != nil || proto.Unmarshal(body, batch) != nil {
			return // Its sender was killed.
		}
		for _, from := range batch.GetResourceSpans() {
			var service string
			for _, attribute := range from.GetResource().GetAttributes() {
				if attribute.GetKey() == "service.name" {
					service = attribute.GetValue().GetStringValue()
				}
			}
			for _, scope := range from.GetScopeSpans() {
				for _, span := range scope.GetSpans() {
					r.seen.Store(hex.EncodeToString(span.GetTraceId())+" "+service, true)
				}
			}
		}
	}))
	t.Cleanup(r.Close)
	return r
}

// A flow that is healed and then fails needs every service but the generators.
func (w *world) tracesAnExecution(t *testing.T) {
	f, err := w.healed()
	require.NoError(t, err)
	w.judge(t, f)
	id := f.execution.Get("trace_id").Str
	require.Len(t, id, 32)
	for _, service := range append(agents, gateway, coordinator, host) {
		require.NoError(t, await(func() error {
			_, has := w.traces.seen.Load(id + " qamesh-" + service)
			return unless(has, "the trace has no span of %s", service)
		}))
		logs := func(p *cluster.Process) bool { return strings.Contains(p.Output(), `"trace_id":"`+id+`"`) }
		assert.True(t, slices.ContainsFunc(w.Processes(service), logs), "no log of %s has the trace's id", service)
	}
}

func (w *world) showsItsStatus(t *testing.T) {
	_, err := w.dialNATS(t).Request("qamesh.task.rca", []byte("not a task"), patience)
	require.NoError(t, err)
	var shown gjson.Result
	require.NoError(t, await(func() error {
		output, err := w.Status("--json").Output()
		shown = gjson.ParseBytes(output)
		return cmp.Or(err, unless(shown.Get(`dead_tasks.#(agent=="rca")`).Exists(), "no dead task is shown: %s", output))
	}))
	output, err := w.Status().CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Len(t, shown.Get("replicas").Array(), len(w.Processes()))
	for _, p := range w.Processes() {
		assert.Equal(t, p.Service, shown.Get(`replicas.#(address=="`+p.Address+`").service`).Str)
		assert.Regexp(t, `(?m)^`+p.Service+` +`+p.Address+` `, string(output))
	}
	for _, queue := range append(agents, "flows") {
		assert.True(t, shown.Get(`queues.#(name=="`+queue+`").waiting`).Exists(), queue)
		assert.Regexp(t, `(?m)^`+queue+` +\d+ +\d+$`, string(output))
	}
	assert.Regexp(t, `(?m)^browser-host .* of 3 .* chromium\b`, string(output))
	assert.Regexp(t, `Dead tasks in the last week: \d+\n.* rca .*it is malformed`, string(output))
}

// It needs a heal, a refused call and a dead task to have happened.
func (w *world) servesTheDashboardsMetrics(t *testing.T) {
	dashboard, err := os.ReadFile("../../deploy/grafana/qamesh.json")
	require.NoError(t, err)
	var served string
	for _, p := range w.Processes() {
		page, err := p.Get("/metrics")
		require.NoError(t, err)
		served += page
	}
	uses := regexp.MustCompile(`(?:by \(([\w, ]+)\) \((?:rate\()?)?(qamesh_\w+)\{job=~"\$job"([^}]*)\}`).FindAllStringSubmatch(strings.ReplaceAll(string(dashboard), `\"`, `"`), -1)
	require.Greater(t, len(uses), 15)
	for _, use := range uses {
		wanted := strings.Fields(strings.ReplaceAll(use[3], ",", " "))
		for label := range strings.FieldsSeq(strings.ReplaceAll(use[1], ",", " ")) {
			wanted = append(wanted, label+`="`)
		}
		assert.True(t, slices.ContainsFunc(regexp.MustCompile(`(?m)^`+use[2]+`[{ ].*`).FindAllString(served, -1), func(series string) bool {
			return !slices.ContainsFunc(wanted, func(label string) bool { return !strings.Contains(series, label) })
		}), "nothing serves %s", use[0])
	}
	for _, counted := range [][]string{{"qamesh_verdicts_total", `"PASS"`}, {"qamesh_verdicts_total", `"FAIL"`}, {"qamesh_steps_total"}, {"qamesh_heals_total"}, {"qamesh_dead_tasks_total"}} {
		assert.Positive(t, total(w.Processes(), counted[0], counted[1:]...), counted)
	}
}
