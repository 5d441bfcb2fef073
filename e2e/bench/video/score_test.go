package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyWhatIsRightAndInOrderScores(t *testing.T) {
	const typed, ticked, clicked = "Type 'Ann' in the 'Name' field", "Tick the checkbox next to 'Stay'", "Click the 'Sign in' button next to 'Oslo'"
	truth := []action{{kind: "type", target: "Name", value: "Ann"}, {kind: "tick", target: "Stay"}, {kind: "click", target: "Sign In"}}
	for want, steps := range [][]string{
		{"Type 'ann' in the 'Name' field", "Click 'Stay'", "Click 'Sign'"},
		{clicked, ticked, typed},
		{typed, "Press Enter", clicked},
		{"Navigate to /", typed, ticked, "Verify 'Hello' is shown", clicked},
	} {
		assert.Equal(t, want, inOrder(truth, actionsIn(steps)), steps)
	}
	assert.Len(t, actionsIn([]string{"Navigate to /", "Verify 'a' is shown", "Navigate to /b", "Untick 'c'"}), 2, "steps that match nothing count as wrong")
}
