package telemetry

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/rpc"
)

const (
	traceID = "0af7651916cd43dd8448eb211c80319c"
	parent  = "00-" + traceID + "-b7ad6b7169203331-01"
)

func TestALogLineNamesItsExecutionAndTrace(t *testing.T) {
	line := func(ctx context.Context) string {
		var out strings.Builder
		Logs(slog.NewTextHandler(&out, nil)).With("service", "s").InfoContext(ctx, "hello")
		_, rest, _ := strings.Cut(out.String(), "hello ")
		return rest
	}
	ctx := Under(rpc.WithOrigin(t.Context(), &corev1.Origin{ExecutionId: "e1", Attempt: 2, Step: 3}), parent)
	assert.Equal(t, "service=s execution=e1 attempt=2 step=3 trace_id="+traceID+"\n", line(ctx))
	assert.Equal(t, "service=s\n", line(Untraced(t.Context())))
}

func TestOnlyUntracedIsUndone(t *testing.T) {
	assert.Equal(t, parent, Traceparent(Traced(Under(t.Context(), parent))))
	assert.Empty(t, Traceparent(Traced(Untraced(t.Context()))))
}

func TestSpansAreSentUnlessUntraced(t *testing.T) {
	sent := make(chan []byte, 10)
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent <- body
	}))
	defer collector.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", collector.URL)
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "http/protobuf")
	provider, stop, err := Traces(t.Context(), "the service", slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	defer stop()
	for name, ctx := range map[string]context.Context{"the work": t.Context(), "polling": Untraced(t.Context())} {
		_, span := provider.Tracer("test").Start(ctx, name)
		span.End()
	}
	require.NoError(t, provider.(*sdktrace.TracerProvider).ForceFlush(t.Context()))
	require.Len(t, sent, 1)
	body := string(<-sent)
	assert.Regexp(t, "(?s)the service.*the work", body)
	assert.NotContains(t, body, "polling")
}
