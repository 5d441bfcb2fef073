package sdk_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/sdk"
)

// The flows only send requests, so no browser is needed.
func TestOptionsReachTheRun(t *testing.T) {
	const token = "Wombat-4471"
	var calls atomic.Int32
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			<-r.Context().Done()
		} else if calls.Add(1) == 1 || r.URL.RequestURI() != "/Ann?token="+token {
			http.Error(w, r.URL.RequestURI(), http.StatusTeapot)
		}
	}))
	defer app.Close()
	dir := t.TempDir()
	file := filepath.Join(dir, "flow.yaml")
	require.NoError(t, os.WriteFile(file, []byte("steps: ['GET /${WHO}?token=${TOKEN}', The response status is 200]"), 0o600))
	run := func(more ...sdk.Option) ([]sdk.Result, error) {
		return sdk.Run(t.Context(), append(more, sdk.Files(file), sdk.BaseURL(app.URL), sdk.Var("WHO", "Ann"),
			sdk.Secret("TOKEN", token), sdk.DataDir(filepath.Join(dir, "data")), sdk.Evidence(corev1.EvidenceMode_EVIDENCE_MODE_NONE))...)
	}

	results, err := run(sdk.Platform(&corev1.Platform{Mode: corev1.Mode_MODE_MOCK}))
	require.NoError(t, err)
	assert.Equal(t, sdk.Simulated, results[0].Status)
	assert.Zero(t, calls.Load())

	results, err = run(sdk.Retries(1), sdk.Timeout(2*time.Second), sdk.Steps("Slow", "GET /slow"))
	require.NoError(t, err)
	assert.Equal(t, sdk.Pass, results[0].Status, results[0].Reason)
	assert.Contains(t, results[1].Reason, "2s")
	encoded, err := json.Marshal(results)
	require.NoError(t, err)
	assert.NotContains(t, string(encoded), token)

	for want, option := range map[string]sdk.Option{"cannot be a variable's name": sdk.Var("a b", ""), "is empty": sdk.Secret("A", ""), "the providers are": sdk.Model("nobody/x", ""), "a b": sdk.Trust("a b")} {
		results, err = run(option)
		assert.Empty(t, results)
		assert.ErrorContains(t, err, want)
	}
}
