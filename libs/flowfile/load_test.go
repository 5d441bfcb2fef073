package flowfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

func load(t *testing.T, name, content string) ([]*corev1.Flow, error) {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	suite, err := Load([]string{path}, nil, nil)
	return suite.Flows, err
}

func TestAFileAsPeopleSaveItReadsTheSame(t *testing.T) {
	const clean = "[{\"name\": \"Café\",\n\t\"steps\": [\"Go to \\/\",\n\"Verify: the title is Café\"], \"viewport\": {\"width\": 375, \"height\": \"812\"}}]\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, content := range map[string]string{
		"clean.json": clean, "bom.json": "\ufeff" + clean, "utf16.JSON": utf16, "crlf.json": strings.ReplaceAll(clean, "\n", "\r\n"),
		"one.yml": "---\r\nname: Café # a comment\r\nviewport: {width: 375, height: 812}\r\nbase_url:\r\nsteps:\r\n- text: Go to /\r\n- Verify: the title is Café\r\n",
	} {
		flows, err := load(t, name, content)
		require.NoError(t, err, name)
		require.Len(t, flows, 1)
		assert.Equal(t, "Café", flows[0].GetName(), name)
		assert.Equal(t, []string{"Go to /", "Verify: the title is Café"}, flow.Texts(flows[0]), name)
		assert.EqualValues(t, 812, flows[0].GetViewport().GetHeight(), name)
	}
}

func TestLimitsAndEncodingsAreRefusedByName(t *testing.T) {
	steps := func(n int, text string) string { return "[" + strings.Repeat(`"`+text+`",`, n-1) + `"x"]` }
	for want, c := range map[string][2]string{
		":2: the text is not UTF-8":     {"f.json", "{\"steps\":\n[\"Caf\xe9\"]}"},
		"larger than 4 MiB":             {"f.json", strings.Repeat(" ", 4<<20+1)},
		"nested more than 32":           {"f.json", strings.Repeat("[", 40) + strings.Repeat("]", 40)},
		"more than 1000 steps":          {"f.json", `{"steps": ` + steps(1001, "x") + "}"},
		"longer than 4000":              {"f.json", `{"steps": ` + steps(2, strings.Repeat("x", 4001)) + "}"},
		"larger than 128 KiB":           {"f.json", `{"steps": ` + steps(100, strings.Repeat("x", 2000)) + "}"},
		"more than 100000 steps":        {"f.yaml", "- &f {steps: " + steps(1000, "x") + "}\n" + strings.Repeat("- *f\n", 200)},
		":2: there is a no-break":       {"f.yaml", "name: a\nsteps:\u00a0[x]"},
		"Markdown code fence":           {"f.json", "```json\n[]\n```"},
		":2: there are terminal colour": {"f.feature", "Feature: f\n\x1b[32mScenario: s"},
		"bare carriage return":          {"f.md", "1. a\r2. b"},
		"step 2 is empty":               {"f.json", `{"steps": ["x", " "]}`},
		"a step must be text":           {"f.json", `{"steps": [42]}`},
		`unknown key "action"`:          {"f.json", `{"steps": [{"action": "click"}]}`},
	} {
		_, err := load(t, c[0], c[1])
		assert.ErrorContains(t, err, want)
	}
}

func TestWhatMightHaveBeenAStepIsNeverPassedOverInSilence(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"a.feature": "Feature: f\nScenario: s\n  Giben I am on /\n  Then I see 'x'\n",
		"b.md":      "#\u00a0One\n1.\u00a0Type 'a\u00a0b'\n# Two\nClick Save\n",
		"c.txt":     "Click Save\n",
	} {
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	}
	suite, err := Load([]string{"."}, nil, nil)
	require.NoError(t, err)
	require.Len(t, suite.Notices, 3)
	for i, want := range []string{"a.feature:3: this line was", "b.md:3: the section was", "c.txt was"} {
		assert.Contains(t, suite.Notices[i], want+" passed over")
	}
	assert.Equal(t, "One\n  2: Type 'a\u00a0b'\n", outline(suite.Flows[1:]))
}

func TestOnlyTheProhibitionsOfADescriptionAreKept(t *testing.T) {
	for name, text := range map[string]string{
		"f.yaml":    "description: The password is hunter2. Do NOT submit payment.\nsteps: [Buy a mug]",
		"f.md":      "# Mug\n\nThe password is hunter2.\nDo NOT submit payment.\n\n1. Buy a mug\n",
		"g.md":      "# Mug\n\n1. Buy a mug\n\nNote: Do NOT submit payment\n",
		"f.feature": "Feature: Mugs\n  Do NOT submit payment.\n\n  Scenario: Buy\n    When I buy a mug\n",
	} {
		flows, err := load(t, name, text)
		require.NoError(t, err, name)
		assert.Equal(t, []string{"Do NOT submit payment"}, flows[0].GetProhibitions(), name)
	}
}
