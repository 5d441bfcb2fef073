package mesh

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/rpc"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/service"
	"github.com/qamesh/qamesh/libs/testbed"
	"github.com/qamesh/qamesh/services/browserhost"
)

const orderPage = `<!doctype html><label>Name <input id="name"></label> <label>Code word <input type="password" id="word"></label>
	<button id="order" onclick="if (confirm('Sure?')) fetch('/order?' + document.all.name.value + ' ' + word.value, {method: 'POST'}).then(r => r.text()).then(t => said.textContent = t)">Order</button>
	<p id="said"></p>`

// The host carries out each call, and then has the coordinator let go as if it had been superseded. A flow
// can lose only so many coordinators, so several share the calls between them.
func TestAFlowCanBeTakenOverAtEachOfItsCalls(t *testing.T) {
	const flows = 5
	var mu sync.Mutex
	var orders []string
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if r.Method != http.MethodPost {
			fmt.Fprint(w, orderPage)
			return
		}
		orders = append(orders, r.URL.RawQuery)
		fmt.Fprint(w, "Thanks, ", r.URL.RawQuery[:36])
	}))
	defer site.Close()

	cut := map[string]map[uint32]bool{}
	cuts := func(origin *corev1.Origin) bool {
		mu.Lock()
		defer mu.Unlock()
		id, call := origin.GetExecutionId(), origin.GetCall()
		if cut[id] == nil {
			cut[id] = map[uint32]bool{}
		}
		if call == 0 || fmt.Sprint(call%flows) != id || cut[id][call] {
			return false
		}
		cut[id][call] = true
		return true
	}
	f := start(t, func(cfg *Config) {
		cfg.Workers, cfg.Database = flows, testbed.Postgres(t).URL
		key, err := secret.NewKey()
		require.NoError(t, err)
		cfg.Host = func(address string) service.Spec {
			spec := browserhost.New(browserhost.Config{Address: address, Tools: cfg.Tools, Key: key, Scratch: t.TempDir(), Slots: flows, Log: cfg.Log})
			fence := spec.Intercept
			spec.Intercept = func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
				answer, err := fence(ctx, req, info, handle)
				if cuts(rpc.Origin(ctx)) {
					return nil, status.Error(codes.Aborted, "cut")
				}
				return answer, err
			}
			return spec
		}
	})
	steps := func(texts ...string) (all []*corev1.Step) {
		for _, text := range texts {
			all = append(all, &corev1.Step{Text: text})
		}
		return all
	}
	var requests []*coordinatorv1.SubmitRequest
	for n := range flows {
		requests = append(requests, &coordinatorv1.SubmitRequest{ExecutionId: fmt.Sprint(n), Workspace: "w", Options: f.request.GetOptions(), Flow: &corev1.Flow{
			Name: fmt.Sprint(n), BaseUrl: site.URL, After: steps("POST /order?{uuid}-tidied"),
			Steps: steps("Type {uuid} in the Name field", "Type 'open-sesame' in the Code word field", "Stub POST /order with the text 'no'", "Stop stubbing /order",
				"Click css=#order and accept the confirmation dialog", "The page shows 'Thanks, {uuid}'", "The page shows 'Refunded' within 1 second"),
		}})
	}
	require.NoError(t, f.Run(t.Context(), requests, f))

	for _, ended := range f.ended {
		require.Len(t, ended.GetAttempts(), 1)
		attempt := ended.GetAttempts()[0]
		assert.Equal(t, []any{corev1.Status_STATUS_FAIL, uint32(7)}, []any{ended.GetStatus(), attempt.GetFailedStep()}, attempt.GetOutcome())
		assert.NotContains(t, ended.String(), "open-sesame")
		assert.Greater(t, len(cut[ended.GetId()]), 4)
		events, err := f.Coordinator.ListEvents(t.Context(), &coordinatorv1.ListEventsRequest{After: map[string]uint64{ended.GetId(): 0}})
		require.NoError(t, err)
		assert.Len(t, events.GetEvents(), 10, "its start and end, its steps and its after steps")
	}
	require.Len(t, orders, 2*flows)
	for _, order := range orders {
		name := order[:36]
		assert.Subset(t, orders, []string{name + "%20open-sesame", name + "-tidied"})
	}
}
