package main

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"
)

func TestThePageHasTheElementsThatAreAskedFor(t *testing.T) {
	for address, want := range map[string]int{"/form?elements=300": 300, "/form?elements=5000": 5000} {
		answer := httptest.NewRecorder()
		(&formApp{}).handler().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, address, nil))
		assert.InDelta(t, want, len(regexp.MustCompile(`<[a-z]`).FindAll(answer.Body.Bytes(), -1)), rowElements)
	}
}

func TestSkippedWorkFailsTheTally(t *testing.T) {
	app, first, second, unticked := &formApp{}, orderFor(1, 0), orderFor(2, 0), orderFor(2, 0)
	delete(unticked, "terms")
	tally := func(loads int, placed ...order) error {
		for range loads {
			app.handler().ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/form", nil))
		}
		for _, each := range placed {
			body, err := json.Marshal(each)
			require.NoError(t, err)
			app.handler().ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/orders", bytes.NewReader(body)))
		}
		return app.tally([]order{first, second})
	}
	assert.NoError(t, tally(2, second, first))
	assert.Error(t, tally(0), "the last run's work does not count again")
	assert.Error(t, tally(1, first, second))
	assert.Error(t, tally(2, first, first))
	assert.Error(t, tally(2, first, unticked))
}

func TestMissingEvidenceFailsTheAudit(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "step-1.png"), []byte("x"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "step-2.png"), nil, 0o600))
	assert.NoError(t, holds(dir, map[string]int{"step-*.png": 1}))
	assert.Error(t, holds(dir, map[string]int{"step-*.png": 2}))
}

func TestTransportIsWhatCallsTakeOutsideTheirHandlers(t *testing.T) {
	var spans []sdktrace.ReadOnlySpan
	add := func(id, parent byte, name string, kind trace.SpanKind, ms int) {
		context := func(id byte) trace.SpanContext { return trace.SpanContext{}.WithSpanID(trace.SpanID{id}) }
		spans = append(spans, tracetest.SpanStub{
			Name: name, SpanKind: kind, SpanContext: context(id), Parent: context(parent), EndTime: time.Time{}.Add(time.Duration(ms) * time.Millisecond),
		}.Snapshot())
	}
	add(1, 0, "step", trace.SpanKindInternal, 100)
	add(2, 1, "send", trace.SpanKindProducer, 50)
	add(3, 2, "process", trace.SpanKindConsumer, 49)
	add(4, 3, "handle", trace.SpanKindInternal, 48)
	add(5, 4, "Observe", trace.SpanKindClient, 30)
	add(6, 5, "Observe", trace.SpanKindServer, 28)
	add(7, 6, "handle", trace.SpanKindInternal, 26)
	add(8, 1, "database", trace.SpanKindClient, 1)
	assert.InDeltaSlice(t, []float64{2 + 4 + 1}, transportCosts(spans), 0.001)
}
