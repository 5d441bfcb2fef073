package intake

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flowfile"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/secret"
)

func loaded(t *testing.T, dir, content string) *corev1.Flow {
	path := filepath.Join(dir, "f.yaml")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	suite, err := flowfile.Load([]string{path}, nil, nil)
	require.NoError(t, err)
	return suite.Flows[0]
}

func TestVariablesAreCheckedBeforeTheRun(t *testing.T) {
	const remember = `"GET /a and remember the response field id as ID"`
	doubling := "variables:\n  v0: xx\n"
	for i := range 60 {
		doubling += fmt.Sprintf("  v%d: ${v%d}${v%[2]d}\n", i+1, i)
	}
	for content, want := range map[string]string{
		`steps: [` + remember + `, "Go to /${ID}"]`:                                                               "",
		`steps: ["Go to /${ID}", ` + remember + `]`:                                                               "${ID} may have no value here: it gets one in step 2",
		`steps: [{if: "'A' is shown", then: [` + remember + `]}, "Go to /${ID}"]`:                                 "${ID} may have no value here",
		`steps: [{if: "'A' is shown", then: [` + remember + `], else: [` + remember + `]}, "Go to /${ID}"]`:       "",
		`steps: [{repeat: 2, until: "'${ID}' is shown", steps: [` + remember + `]}]`:                              "",
		`{groups: {g: {parameters: p, steps: ["Go to /${p}"]}}, steps: [{use: g, with: {p: a}}, "Go to /${p}"]}`:  "${p} has no value",
		`{groups: {g: {parameters: p, steps: [Reload]}}, steps: [{use: g, with: {p: "${q}"}}]}`:                   "${q} has no value",
		`{variables: {a: "${b}", b: x}, steps: [Reload]}`:                                                         "${b} has no value",
		`{steps: [Reload], success_criteria: "'${gone}' is not shown"}`:                                           "${gone} has no value",
		`{data: [{Email: a}], steps: ["Type ${email} in Email"]}`:                                                 "write ${Email}",
		`steps: ["The response status is 200"]`:                                                                   "no earlier step sends a request",
		`steps: ["Type {{anything}} in Name"]`:                                                                    "write ${anything}",
		`steps: ["Type '${{ env.X }}' in Name"]`:                                                                  "is not how a variable is written",
		`steps: ["Type 'Hi {{given}}' in Name"]`:                                                                  "write ${given}",
		`steps: ["Type 'Hi $given' in Name"]`:                                                                     "write ${given}",
		`steps: ["Type '{given}' in Name"]`:                                                                       "write ${given}",
		`steps: ["Type <given> in Name"]`:                                                                         "write ${given}",
		`steps: ["Type '${given' in Name"]`:                                                                       "write ${given}",
		`steps: ['Type "a{{timestamp}}" in Name']`:                                                                "write {timestamp}",
		`steps: ["Type '{today + 1}' in Name"]`:                                                                   "is not a generated value",
		`steps: ["Type 'Hi {{name}}, $5 {x} <b> $${given}' in Template", "Type {today+1} in Date", "Go to /$id"]`: "",
		doubling + "steps: [Reload]":                                                                              "is larger than 256 KiB",
	} {
		run := Run{BaseURL: "http://127.0.0.1", Options: &corev1.RunOptions{Variables: values{"given": "1"}}}
		if _, _, err := run.Request(loaded(t, t.TempDir(), content)); want == "" {
			assert.NoError(t, err, content)
		} else {
			assert.ErrorContains(t, err, want, content)
		}
	}
}

func TestPasswordsAreSealedWhereverTheyAreWritten(t *testing.T) {
	key, err := secret.NewKey()
	require.NoError(t, err)
	for _, content := range []string{
		`{name: "As ${c}", data: [{c: "Zx81 &k"}], steps: ["Type ${c} in Password"]}`,
		`{data: [{newPassword: "Zx81 &k"}], steps: [Reload]}`,
		`{variables: {a: "Zx81 &k", b: "${a}"}, steps: ["Type ${b} in Password"]}`,
		`{variables: {password: "Zx81 &k{random_digits}"}, steps: [Reload]}`,
		`{groups: {g: {parameters: p, steps: ["Type ${p} in Password"]}}, steps: [{use: g, with: {p: "Zx81 &k"}}]}`,
		`steps: [{if: "the Password field has the value 'Zx81 &k'", then: [Reload]}]`,
		`steps: ['POST /a with JSON {"user": {"password": "Zx81 \u0026k"}}']`,
		`steps: ["POST /a with form 'password=Zx81+%26k'"]`,
		`steps: ["GET /a with header 'Authorization: Bearer Zx81 &k'"]`,
	} {
		req, _, err := Run{BaseURL: "http://127.0.0.1", Options: &corev1.RunOptions{}, Sealer: key.Sealer}.Request(loaded(t, t.TempDir(), content))
		require.NoError(t, err, content)
		wire, err := proto.Marshal(req)
		require.NoError(t, err)
		assert.NotContains(t, string(wire), "Zx81", content)
		require.Len(t, req.GetOptions().GetSecrets(), 1, content)
		value, err := key.Open(req.GetOptions().GetSecrets()[0])
		require.NoError(t, err)
		assert.Equal(t, "Zx81 &k", value, content)
	}
}

func TestUploadsAreFoundBesideTheFlowAndStored(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "files"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "files", "cv é.pdf"), []byte("content"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "big.bin"), nil, 0o600))
	require.NoError(t, os.Truncate(filepath.Join(dir, "big.bin"), maxAttachment+1))
	run := Run{BaseURL: "http://127.0.0.1", Options: &corev1.RunOptions{}, Attachments: NewAttachments("local")}

	req, _, err := run.Request(loaded(t, dir, `
data: [{who: cv é}]
groups: {g: {parameters: file, steps: ["Upload '${file}' to Resume"]}}
steps: [{if: "'Apply' is shown", then: [{use: g, with: {file: "files/${who}.pdf"}}]}]`))
	require.NoError(t, err)
	stored := values{}
	require.NoError(t, run.Attachments.Store(t.Context(), func(_ context.Context, key string, content io.Reader) error {
		data, err := io.ReadAll(content)
		stored[key] = string(data)
		return err
	}))
	key := req.GetFlow().GetAttachments()["files/cv é.pdf"]
	assert.Equal(t, values{key: "content"}, stored)
	assert.True(t, strings.HasSuffix(key, "/cv é.pdf"), key)

	for name, want := range (values{"none.pdf": "does not exist", "big.bin": "larger than 50 MiB", "./files": "is not a file", "{uuid}.pdf": "must be known before the run"}) {
		_, _, err := run.Request(loaded(t, dir, "steps:\n- Upload '"+name+"' to Resume"))
		assert.ErrorContains(t, err, want)
	}
}
