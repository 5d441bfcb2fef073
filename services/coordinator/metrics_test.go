package coordinator

import (
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

func TestEachAttemptsTokensAreCountedAndOnlyTheLastVerdict(t *testing.T) {
	registry := prometheus.NewRegistry()
	m, use := newMetrics(registry), &corev1.ModelUse{InputTokens: 100, OutputTokens: 7}
	m.count(&corev1.Attempt{Outcome: outcome.Fail("no"), ModelUse: use}, false)
	m.count(&corev1.Attempt{Outcome: outcome.Pass(""), ModelUse: use}, true)

	families, err := registry.Gather()
	require.NoError(t, err)
	counted := map[string]float64{}
	for _, family := range families {
		for _, series := range family.GetMetric() {
			if value := series.GetCounter().GetValue(); value > 0 {
				counted[family.GetName()+" "+series.GetLabel()[0].GetValue()] = value
			}
		}
	}
	assert.Equal(t, map[string]float64{"qamesh_model_tokens_total input": 200, "qamesh_model_tokens_total output": 14, "qamesh_verdicts_total PASS": 1}, counted)
}
