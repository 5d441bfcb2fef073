package coordinator

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

type metrics struct {
	verdicts, steps, heals, tokens *prometheus.CounterVec
	takeovers                      prometheus.Counter
}

func newMetrics(with prometheus.Registerer) metrics {
	// A series that starts at zero has its first step counted in a rate.
	counter := func(name, help, label string, values ...string) *prometheus.CounterVec {
		made := promauto.With(with).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
		for _, value := range values {
			made.WithLabelValues(value)
		}
		return made
	}
	return metrics{
		counter("qamesh_verdicts_total", "Flows that have ended.", "status", "PASS", "FAIL", "ERROR"),
		counter("qamesh_steps_total", "Steps of the attempts that have ended.", "status", "PASS", "FAIL", "ERROR"),
		counter("qamesh_heals_total", "Heals, by what became of them in their attempt.", "state", "KEPT", "DISCARDED"),
		counter("qamesh_model_tokens_total", "Tokens that models have used.", "direction", "input", "output"),
		promauto.With(with).NewCounter(prometheus.CounterOpts{Name: "qamesh_takeovers_total", Help: "Running flows taken up after the loss of a coordinator or the database."}),
	}
}

func (m metrics) count(result *corev1.Attempt, last bool) {
	status := func(o *corev1.Outcome) string { return strings.TrimPrefix(o.GetStatus().String(), "STATUS_") }
	var heals func(steps ...*corev1.StepResult)
	heals = func(steps ...*corev1.StepResult) {
		for _, step := range steps {
			for _, h := range step.GetHeals() {
				m.heals.WithLabelValues(strings.TrimPrefix(h.GetState().String(), "HEAL_STATE_")).Inc()
			}
			heals(step.GetSteps()...)
		}
	}
	heals(result.GetBefore(), result.GetAfter())
	for _, step := range result.GetSteps() {
		m.steps.WithLabelValues(status(step.GetOutcome())).Inc()
		heals(step)
	}
	m.tokens.WithLabelValues("input").Add(float64(result.GetModelUse().GetInputTokens()))
	m.tokens.WithLabelValues("output").Add(float64(result.GetModelUse().GetOutputTokens()))
	if last {
		m.verdicts.WithLabelValues(status(result.GetOutcome())).Inc()
	}
}
