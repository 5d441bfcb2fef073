package deploy

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/otel/trace/noop"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/qamesh/qamesh/libs/bus"
)

func TestKEDAOwnsTheReplicasOfAgentsAndBrowserHosts(t *testing.T) {
	t.Parallel()
	all := render(t, everything)
	scalers := all["ScaledObject"]
	require.ElementsMatch(t, append(agents(t), "browser-host"), slices.Collect(maps.Keys(scalers)))
	for name, deployment := range all["Deployment"] {
		scaler, scaled := scalers[name]
		assert.NotEqual(t, scaled, deployment.Get("spec.replicas").Exists(), name)
		if scaled {
			assert.Equal(t, deployment.Get("metadata.name").Str, scaler.Get("spec.scaleTargetRef.name").Str)
		}
	}
	assert.Equal(t, `[2,30,"5"]`, scalers["discovery"].Get("spec.[minReplicaCount,maxReplicaCount,triggers.0.metadata.lagThreshold]").Raw)

	hosts := scalers["browser-host"].Get("spec.triggers.0.metadata")
	assert.Equal(t, []string{"qamesh_queue_depth"}, metricsIn(t, hosts.Get("query").Str))
	assert.Equal(t, setting(all["Deployment"]["browser-host"], "QAMESH_WORKERS").Get("value").Str, hosts.Get("threshold").Str)
}

// Each agent is left holding a different number of tasks, which are then read as KEDA reads them.
func TestEachTriggerReadsTheLagOfItsOwnAgent(t *testing.T) {
	scalers, n := render(t, everything)["ScaledObject"], clusterNode(t)
	b, err := bus.New(n.as(t, "qamesh"), bus.Config{Log: slog.New(slog.DiscardHandler), Tracing: noop.NewTracerProvider(), TasksInMemory: true})
	require.NoError(t, err)
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	hold := func(ctx context.Context, _ string, _ []byte) ([]byte, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	names := agents(t)
	for i, name := range names {
		running.Go(func() { assert.NoError(t, b.Tasks(name, 1)(ctx, ctx, hold)) })
		for range i + 1 {
			running.Go(func() { _ = b.Agent(name).Invoke(ctx, "/Any", &emptypb.Empty{}, &emptypb.Empty{}) })
		}
	}

	require.EventuallyWithT(t, func(t *assert.CollectT) {
		for i, name := range names {
			trigger := scalers[name].Get(`spec.triggers.#(type=="nats-jetstream").metadata`)
			response, err := http.Get(fmt.Sprintf("http://%s/jsz?consumers=true&acc=%s", n.MonitorAddr(), trigger.Get("account")))
			require.NoError(t, err)
			body, err := io.ReadAll(response.Body)
			response.Body.Close()
			require.NoError(t, err)
			consumer := gjson.GetBytes(body, fmt.Sprintf(`account_details.#(name==%q).stream_detail.#(name==%q).consumer_detail.#(name==%q)`,
				trigger.Get("account"), trigger.Get("stream"), trigger.Get("consumer")))
			assert.EqualValues(t, i+1, consumer.Get("num_pending").Int()+consumer.Get("num_ack_pending").Int(), "%s: %s", name, trigger)
		}
	}, patience, 50*time.Millisecond)
}
