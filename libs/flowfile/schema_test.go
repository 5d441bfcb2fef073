package flowfile

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/intake"
)

func schema(t *testing.T, part string) *jsonschema.Schema {
	compiled, err := jsonschema.NewCompiler().Compile("../../docs/flow.schema.json#" + part)
	require.NoError(t, err)
	return compiled
}

func validate(t *testing.T, content string) error {
	var value any
	require.NoError(t, yaml.Unmarshal([]byte(content), &value), content)
	return schema(t, "").Validate(value)
}

func TestTheSchemaHasTheDecodersKeysAndLimits(t *testing.T) {
	d, f := &decoder{source: &source{}}, &draft{flow: &corev1.Flow{}}
	for name, keys := range map[string]readers{
		"flow": d.flowKeys(f), "suite": d.suiteKeys(f, nil), "step": d.stepKeys(&item{}, 0), "group": d.groupKeys(&group{}), "saved_login": d.loginKeys(f),
	} {
		assert.Equal(t, slices.Sorted(maps.Keys(keys)), slices.Sorted(maps.Keys(schema(t, "/definitions/"+name).Properties)), name)
	}
	assert.Equal(t, flow.MaxSteps, *schema(t, "/definitions/steps").MaxItems)
	assert.Equal(t, maxRows, *schema(t, "/definitions/data").MaxItems)
	assert.Len(t, schema(t, "/definitions/screenshot").Enum.Values, len(screenshotPolicies))
}

func TestTheSchemaAndTheDecoderRefuseAlike(t *testing.T) {
	for _, content := range []string{
		"[]", "{name: a}", "{steps: []}", "{steps: [x], baseUrl: a}", "{steps: [1]}", "{flows: [{steps: [x]}], name: a}",
		"{steps: [{if: a}]}", "{steps: [{until: a, steps: [x]}]}", "{steps: [{repeat: 101, steps: [x]}]}", "{steps: [{text: a, use: b}]}",
		"{steps: [{text: a, with: {b: c}}]}", "{steps: [{text: a, soft: maybe}]}", "{steps: [x], variables: {1a: b}}", "{steps: [x], data: []}",
		"{steps: [x], viewport: {width: 10, height: 200}}", "{steps: [x], groups: {a: {parameters: [b]}}}",
	} {
		_, err := load(t, "f.yaml", content)
		assert.Error(t, err, content)
		assert.Error(t, validate(t, content), content)
	}
}

func TestExamplesAndTheManualAreValidAndUnderstood(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("../../examples/formats")))
	require.NoError(t, os.CopyFS(dir, os.DirFS("../../examples/flows")))
	manual, err := os.ReadFile("../../docs/flows.md")
	require.NoError(t, err)
	logins, err := os.ReadFile("../../docs/logins.md")
	require.NoError(t, err)
	manual = append(manual, logins...)
	endings := map[string]string{"json": ".json", "yaml": ".yaml", "gherkin": ".feature", "markdown": ".md"}
	blocks := regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllSubmatch(manual, -1)
	require.Greater(t, len(blocks), 8)
	for i, block := range blocks {
		require.NoError(t, os.WriteFile(filepath.Join(dir, strings.Repeat("m", i+1)+endings[string(block[1])]), block[2], 0o600))
	}
	_, requests, _ := strings.Cut(string(manual), "## HTTP requests")
	requests, _, _ = strings.Cut(requests, "\n- ")
	var list string
	for _, step := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(requests, -1) {
		list += "- " + step[1] + "\n"
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "requests.txt"), []byte(list), 0o600))

	files, err := filepath.Glob(filepath.Join(dir, "*.[jy][sa][om][nl]"))
	require.NoError(t, err)
	require.Greater(t, len(files), 10)
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.NoError(t, validate(t, string(content)), file)
	}
	suite, err := Load([]string{dir}, nil, nil)
	require.NoError(t, err)
	assert.Empty(t, suite.Notices)
	for _, f := range suite.Flows {
		for step, reading := range intake.Read(f) {
			assert.NotEmpty(t, reading.Instructions, step.GetText())
		}
	}
}
