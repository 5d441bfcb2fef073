package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/examples/shop"
)

func TestFlowsFromTheShopsDocumentFindItsAPIBugs(t *testing.T) {
	t.Parallel()
	dir, sound := t.TempDir(), serveShop(t)
	// No browser is there to be started.
	flags := []string{"--secret", "API_TOKEN", "--browser-path", filepath.Join(dir, "absent")}
	verified := command(t, dir, append([]string{"generate", "openapi", sound + "/openapi.yaml", "-o", "api.yaml", "--base-url", sound, "--verify"}, flags...)...).env("API_TOKEN=" + shop.APIToken)
	assert.Len(t, verified.wait(0), 27)
	flows, err := os.ReadFile(filepath.Join(dir, "api.yaml"))
	require.NoError(t, err)
	assert.NotContains(t, string(flows)+verified.stdout.String(), shop.APIToken)

	finds := map[string]struct{ tag, flow, reason string }{
		"api-shape":    {"valid", "GET /coffees works", `"[0].price_cents" is of type string, not integer`},
		"api-required": {"missing-field", "POST /subscriptions refuses a request without bags", "201 Created"},
		"api-limit":    {"boundary", "POST /subscriptions refuses bags above 12", "201 Created"},
		"api-auth":     {"no-auth", "DELETE /subscriptions/{subscriptionId} refuses", "204 No Content"},
		"api-update":   {"crud", "POST /subscriptions makes what", `no field "note"`},
		"api-delete":   {"crud", "POST /subscriptions makes what", "200 OK"},
	}
	for _, bug := range shop.Bugs() {
		if !strings.HasPrefix(bug.Name, "api-") {
			continue
		}
		want := finds[bug.Name]
		results := command(t, dir, append([]string{"run", "api.yaml", "--base-url", serveShop(t, "--bug", bug.Name), "--tag", want.tag}, flags...)...).env("API_TOKEN=" + shop.APIToken).wait(1)
		failures := ""
		for _, got := range results {
			if got.Status == "FAIL" && strings.HasPrefix(got.Flow, want.flow) {
				failures += got.Reason
			}
		}
		assert.Contains(t, failures, want.reason, bug.Name)
	}
}
