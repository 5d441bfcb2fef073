package flowfile

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRewordingChangesOneStepAndNothingElse(t *testing.T) {
	t.Chdir(t.TempDir())
	const plain, hard = "Click Cart", `'Total: #1' is "shown"`
	for _, each := range []struct{ name, content, text, written string }{
		{"a.yaml", "# mine\nsteps:\n  - @  # why\n  - Click Basket\n", plain, plain},
		{"a.yaml", "\ufeffname: a\r\nsteps:\r\n  - @\r\n", hard, `"'Total: #1' is \"shown\""`},
		{"a.yaml", "name: a\n\nsteps: [Click A, @]", plain, plain},
		{"a.yaml", "name: a\nsteps:\n  - { text: @, soft: true }", plain, plain},
		{"a.yaml", "groups:\n  g:\n    - @\nflows: [{steps: [{use: g}]}]", plain, plain},
		{"a.json", "{\n\"steps\": [\n\t\"@\"\n]}", hard, `'Total: #1' is \"shown\"`},
		{"a.md", "# A\n\n1. @ <!-- why -->\n2. Click B\n", hard, hard},
		{"a.txt", "A\n\n- @\n", plain, plain},
		{"a.feature", "Feature: A\n  Scenario: B\n    When @\n", plain, plain},
	} {
		require.NoError(t, os.WriteFile(each.name, []byte(strings.Replace(each.content, "@", "Click Basket", 1)), 0o600))
		old := map[bool]string{true: "When "}[each.name == "a.feature"] + "Click Basket"
		require.NoError(t, Reword(each.name, 3, old, each.text), each.content)
		got, err := os.ReadFile(each.name)
		require.NoError(t, err)
		assert.Equal(t, strings.Replace(each.content, "@", each.written, 1), string(got))
	}
}

func TestRewordingLeavesAFileAloneIfInDoubt(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, content := range []string{
		"name: a\nsteps:\n  - Click Edited\n", "name: a\n\nsteps: [Click Basket, Click Basket]", "name: a\nsteps:\n  - Click\n    Basket\n", "name: a\nsteps: [\n",
	} {
		require.NoError(t, os.WriteFile("a.yaml", []byte(content), 0o600))
		require.Error(t, Reword("a.yaml", 3, "Click Basket", "Click Cart"), content)
		got, err := os.ReadFile("a.yaml")
		require.NoError(t, err)
		assert.Equal(t, content, string(got))
	}
}
