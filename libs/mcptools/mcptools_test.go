package mcptools

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"
)

func TestAScenarioAsAgentsWriteIt(t *testing.T) {
	want := []string{"Type '1. Mug 2. Cup' in Note", "Click Save"}
	for _, content := range []string{
		"1. Type '1. Mug 2. Cup' in Note\n2. Click Save",
		"  1) Type '1. Mug 2. Cup' in Note\r\n  2) Click Save\r\n",
		"1. Type '1. Mug 2. Cup' in Note 2. Click Save",
		"# Notes\n\nSteps:\n- Type '1. Mug 2. Cup' in Note\n- Click Save",
		"\n    - Type '1. Mug 2. Cup' in Note\n    - Click Save\n",
		"Type '1. Mug 2. Cup' in Note, and then:\n1. Click Save",
		"### 1. Type '1. Mug 2. Cup' in Note\n### Step 2: Click Save",
		"Type '1. Mug 2. Cup' in Note\nClick Save",
		"Type '1. Mug 2. Cup' in Note\n1. Click Save",
	} {
		test, unused, err := readScenario(content)
		require.NoError(t, err, content)
		var got []string
		for _, step := range test.GetSteps() {
			got = append(got, step.GetText())
		}
		assert.Equal(t, want, got, content)
		assert.Empty(t, unused, content)
	}
}

func TestNoLineOfAScenarioIsDroppedUnsaid(t *testing.T) {
	const line = "Afterwards everything must be splendid"
	for _, content := range []string{line + "\n1. Reload", "1. Reload\n" + line, "1. Reload\n\n" + line, "1. Reload\n\n" + line + "\n\n2. Go back", "1. Reload\n\n## Expected\n" + line, "1. Reload\n\nExpected: " + line,
		line + ":\n1. Reload", "1. Reload\n\n## Verification\n" + line} {
		if test, unused, err := readScenario(content); err == nil {
			test.Description = ""
			assert.Contains(t, test.String()+strings.Join(unused, ""), line, content)
		}
	}
}

func TestWhatIsTooLargeIsCutAndSaysSo(t *testing.T) {
	for name, value := range map[string]any{
		"a text": strings.Repeat("\x01é", 1<<20), "a list": slices.Repeat([]any{"a"}, 100_000), "both": slices.Repeat([]any{object{"text": strings.Repeat("a", 5000)}}, 500),
	} {
		got := fit(object{"status": "FAIL", "value": value})
		assert.LessOrEqual(t, len(textOf(got)), longestText, name)
		assert.Equal(t, "FAIL", got["status"], name)
		assert.NotEmpty(t, got[truncated], name)
	}
}

// A field that is added to a proto could otherwise hide another that is flattened beside it.
func TestNoTwoFieldsOfAToolShareAName(t *testing.T) {
	var check func(tool string, s shape, of protoreflect.MessageDescriptor, within []protoreflect.MessageDescriptor)
	check = func(tool string, s shape, of protoreflect.MessageDescriptor, within []protoreflect.MessageDescriptor) {
		var names []string
		for _, m := range s.members(of) {
			assert.NotContains(t, names, m.name, "%s: %s", tool, of.Name())
			names = append(names, m.name)
			if inner := m.field().Message(); inner != nil && !slices.Contains(within, inner) {
				check(tool, s, inner, append(within, inner))
			}
		}
	}
	for _, set := range toolsets {
		for _, each := range set.tools() {
			for _, s := range []shape{each.input, each.output} {
				check(each.name, s, s.of.ProtoReflect().Descriptor(), nil)
			}
		}
	}
}
