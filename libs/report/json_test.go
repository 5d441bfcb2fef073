package report

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestJSONRoundTrips(t *testing.T) {
	flow := failedSignup("runs")
	flow.Name, flow.Warnings = "<b> & co", []string{"slow"}
	var out bytes.Buffer
	require.NoError(t, WriteJSON(&out, []Flow{flow}))

	assert.Contains(t, out.String(), "[\n  {\n    \"flow\": \"<b> & co\",\n    \"status\": \"FAIL\",\n")
	var got []Flow
	require.NoError(t, json.Unmarshal(out.Bytes(), &got))
	assert.Equal(t, []Flow{flow}, got)
}

func TestJSONListsAreNeverNull(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, WriteJSON(&out, nil))
	assert.Equal(t, "[]\n", out.String())

	flows := []Flow{{Earlier: []Attempt{{}}}}
	require.NoError(t, WriteJSON(&out, flows))
	assert.NotContains(t, out.String(), "null")
	assert.Equal(t, []Flow{{Earlier: []Attempt{{}}}}, flows, "the caller's flows changed")
}
