package report

import (
	"bytes"
	"html"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// rendered returns each report of the flows, with the markup's escapes undone.
func rendered(t *testing.T, flows ...Flow) (text, junit, page, json string) {
	t.Helper()
	render := func(write func(io.Writer, []Flow) error) string {
		var out bytes.Buffer
		require.NoError(t, write(&out, flows))
		return out.String()
	}
	page = render(func(w io.Writer, flows []Flow) error { return WriteHTML(w, t.TempDir(), flows) })
	require.NotContains(t, page, "<script")
	return render(WriteText), html.UnescapeString(render(WriteJUnit)), html.UnescapeString(page), render(WriteJSON)
}

// healedFlow has the heal inside a block.
func healedFlow(state corev1.HealState, earlier bool) Flow {
	heal := &corev1.Heal{Id: "4f2a", State: state, Before: `button "Submit"`, After: `button "<script>"`, Confidence: 0.93, Doubt: "two fit", Earlier: earlier}
	inner := &corev1.StepResult{Index: 1, Text: "Click Submit", Outcome: outcome.Pass(""), Heals: []*corev1.Heal{heal}, Remembered: true}
	f := flowWith("Order", Pass)
	f.Steps = []Step{FromStep(&corev1.StepResult{Index: 1, Text: "Pay", Outcome: outcome.Pass(""), Steps: []*corev1.StepResult{inner}}, nil)}
	return f
}

func TestAHealIsInEveryReport(t *testing.T) {
	for _, c := range []struct {
		state              corev1.HealState
		earlier, triggered bool
		fate, tally        string
	}{
		{corev1.HealState_HEAL_STATE_KEPT, false, true, "Kept; review: qamesh heals approve|reject 4f2a", "1 heal kept"},
		{corev1.HealState_HEAL_STATE_KEPT, true, false, "still unreviewed; review: qamesh heals approve|reject 4f2a", "1 heal kept"},
		{corev1.HealState_HEAL_STATE_DISCARDED, false, true, "Discarded, because the flow did not pass.", "1 heal discarded"},
		{corev1.HealState_HEAL_STATE_SUGGESTED, false, false, "not applied: two fit. If it is right: qamesh heals approve 4f2a", "1 heal suggested"},
	} {
		f := healedFlow(c.state, c.earlier)
		assert.Equal(t, c.triggered, f.Steps[0].HealingTriggered, c.fate)
		var progress bytes.Buffer
		p := NewProgress(&progress, 1)
		p.Started("e", f.Name, 1, []string{"Pay"})
		p.StepDone("e", f.Steps[0])

		text, junit, page, json := rendered(t, f, f)
		for _, report := range []string{text, junit, page, progress.String()} {
			assert.Contains(t, report, `button "Submit" → button "<script>" (93% sure, heal 4f2a)`)
			assert.Contains(t, report, c.fate)
		}
		assert.Equal(t, 1, strings.Count(text, "HEAL  Order, step 1: Pay\n"), "flows that share a heal show it once")
		assert.Contains(t, text, "2 passed, 0 failed ("+c.tally+")\n")
		assert.Contains(t, json, `"state": "`+strings.TrimPrefix(c.tally, "1 heal ")+`"`)
		assert.Contains(t, json, `"remembered": true`)
	}
}

func TestAnApprovedHealStaysOffTheTerminal(t *testing.T) {
	text, junit, page, _ := rendered(t, healedFlow(corev1.HealState_HEAL_STATE_APPROVED, true))
	assert.Equal(t, "1 passed, 0 failed\n", text)
	assert.Contains(t, junit, "Approved earlier.")
	assert.Contains(t, page, "Approved earlier.")
}
