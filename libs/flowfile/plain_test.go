package flowfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

func TestPlainFlowsComeBackFromEveryFormat(t *testing.T) {
	var cases []*gatewayv1.TestCase
	for _, name := range []string{"Sign up: *now* <b> # 1", "Steps", "1. Notes: after", "Expected: x"} {
		c := &gatewayv1.TestCase{Name: name, Tags: []string{"a", "b-c"}, BaseUrl: "http://localhost/_a_/", Description: "From T-1.\nGiven | Scenario: x", After: []*gatewayv1.Step{{Text: "DELETE /a/_b_"}}}
		for _, text := range []string{"Given I am on /", "Type '**a** <b> # \\_ [c](d)' in Name", `POST /a with JSON {"a": ["*b*", {"_c_": "\"<d>"}]}`, "Click the *starred* link", "'Saved' is shown"} {
			c.Steps = append(c.Steps, &gatewayv1.Step{Text: text})
		}
		cases = append(cases, c)
	}
	for _, path := range []string{"a.json", "a.yaml", "a.feature", "a.md", "a.txt"} {
		content, err := RenderPlain(path, cases)
		require.NoError(t, err, path)
		read, err := Extract(path, content)
		require.NoError(t, err)
		require.Len(t, read.Cases, len(cases), path)
		for i, got := range read.Cases {
			assert.Contains(t, strings.ReplaceAll(got.GetName(), `"`, ""), cases[i].GetName(), path)
			assert.Contains(t, got.GetDescription(), "From T-1.", path)
			assert.Equal(t, cases[i].GetTags(), got.GetTags(), path)
			assert.Contains(t, allSteps(got)[2].GetText(), cases[i].GetSteps()[2].GetText(), path)
			if path != "a.feature" {
				assert.Equal(t, cases[i].GetBaseUrl(), got.GetBaseUrl(), path)
				assert.Len(t, got.GetAfter(), 1, path)
			}
		}
	}
}
