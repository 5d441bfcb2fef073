package mesh

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/goleak"

	"github.com/qamesh/qamesh/libs/client"
	"github.com/qamesh/qamesh/libs/datadir"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/toolchain"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type fixture struct {
	client.Client
	request *coordinatorv1.SubmitRequest
	submits atomic.Int32
	spans   *tracetest.SpanRecorder
	tracing trace.TracerProvider
	ended   []*corev1.Execution
}

func (f *fixture) Event(int, *coordinatorv1.Event) {}

func (f *fixture) Interrupted() {}

func (f *fixture) Ended(_ int, execution *corev1.Execution) { f.ended = append(f.ended, execution) }

// start returns a running mesh, and a request that submits a form once.
func start(t *testing.T, changes ...func(*Config)) *fixture {
	f := &fixture{spans: tracetest.NewSpanRecorder()}
	f.tracing = sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(f.spans))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			f.submits.Add(1)
		}
		fmt.Fprintf(w, `<!doctype html><form method="post"><button>Pay</button></form>Paid %d times`, f.submits.Load())
	}))
	t.Cleanup(site.Close)
	f.request = &coordinatorv1.SubmitRequest{
		ExecutionId: "e1", Workspace: "w", Options: &corev1.RunOptions{Evidence: corev1.EvidenceMode_EVIDENCE_MODE_NONE},
		Flow: &corev1.Flow{BaseUrl: site.URL, Steps: []*corev1.Step{{Text: "Click Pay"}, {Text: "I should see 'Paid 1 times'"}}},
	}

	cfg := Config{Workers: 2, Log: slog.New(slog.DiscardHandler), Tracing: f.tracing}
	var err error
	cfg.Tools.Browser, err = toolchain.FindBrowser("", false)
	require.NoError(t, err)
	cfg.Tools.Driver, err = toolchain.EnsureDriver(t.Context(), io.Discard)
	require.NoError(t, err)
	http.DefaultClient.CloseIdleConnections() // Fetching the driver may have left one.
	for _, change := range changes {
		change(&cfg)
	}
	data, err := datadir.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, data.Close()) })
	m, err := Start(t.Context(), data, cfg)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, m.Stop()) })
	f.Client, err = m.Client()
	require.NoError(t, err)
	return f
}

func (f *fixture) passes(ctx context.Context, t *testing.T) {
	require.NoError(t, f.Run(ctx, []*coordinatorv1.SubmitRequest{f.request}, f))
	last := f.ended[len(f.ended)-1]
	assert.Equal(t, corev1.Status_STATUS_PASS, last.GetStatus(), last)
	assert.EqualValues(t, 1, f.submits.Load())
}

func TestAnExecutionIsOneTraceAcrossJetStreamAndGRPC(t *testing.T) {
	f := start(t)
	ctx, root := f.tracing.Tracer("test").Start(t.Context(), "test")
	f.passes(ctx, t)

	var hops []string
	for _, span := range f.spans.Started() {
		assert.Equal(t, root.SpanContext().TraceID(), span.SpanContext().TraceID(), span.Name())
		if kind := span.SpanKind(); kind == trace.SpanKindConsumer || kind == trace.SpanKindServer {
			hops = append(hops, span.Name())
		}
	}
	const host = "qamesh.browserhost.v1.BrowserHostService/"
	assert.Subset(t, hops, []string{
		"process qamesh.flow.request.w", "process qamesh.task.interpretation", "process qamesh.task.navigation",
		"process qamesh.task.discovery", "process qamesh.task.verification", host + "Load", host + "Observe", host + "Act", host + "Close",
	})
}

// deafBus loses every request and every event.
type deafBus struct{}

func (deafBus) PublishRequest(context.Context, *coordinatorv1.SubmitRequest) error { return nil }

func (deafBus) Events(context.Context, string) (<-chan *coordinatorv1.Event, error) { return nil, nil }

func TestLostMessagesDelayARunAndARepeatedOneRunsOnce(t *testing.T) {
	f := start(t)
	working := f.Bus
	f.Bus = deafBus{}
	f.passes(t.Context(), t)
	f.Bus = working
	f.passes(t.Context(), t)
}

func TestABadRequestIsRefusedAndBlocksNoOther(t *testing.T) {
	f := start(t)
	bad := &coordinatorv1.SubmitRequest{ExecutionId: "../e", Workspace: "w", Flow: f.request.GetFlow()}
	assert.ErrorContains(t, f.Run(t.Context(), []*coordinatorv1.SubmitRequest{bad}, f), "execution_id")
	f.passes(t.Context(), t)
}

func TestOnlyTheMeshImportsAService(t *testing.T) {
	const root = "github.com/qamesh/qamesh/"
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, root+"services/...", root+"libs/...").Output()
	require.NoError(t, err)
	service := regexp.MustCompile(" " + root + `services/\w+`)
	for line := range strings.Lines(string(listing)) {
		importer, _, _ := strings.Cut(line, " ")
		own := service.FindString(" " + importer)
		others := slices.ContainsFunc(service.FindAllString(line, -1), func(imported string) bool { return imported != own })
		assert.Equal(t, importer == root+"services/mesh", others, importer)
	}
}
