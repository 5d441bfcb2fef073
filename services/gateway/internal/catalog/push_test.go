package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	"github.com/qamesh/qamesh/libs/flowfile"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/libs/store"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

const awkward = `
-- awkward.json.want --
-- awkward.json --
{"name": "true", "description": "Never delete anything.\nTwo lines", "screenshot": "never", "viewport": {"width": 375, "height": 812}, "login": {"state": "a/b.json", "check": "'x: y' is shown"},
 "variables": {"z": "007", "a": " ${z}\t#b\n", "e": ""}, "locks": ["${a}"], "data": [{"n": "=1+1", "m": ""}], "success_criteria": "null",
 "steps": ["Type #00aabb in Colour", "Verify: 'a'", "- [x] {y}", "'quoted' is shown", "<b>&amp;</b> \u2028 é", {"text": "a", "soft": true, "screenshot": "always"}]}
-- awkward.yaml.want --
-- awkward.yaml --
{"name": "1.50", "login": false, "data": "awkward.csv", "groups": {"a.yaml#b": ["x"], "~": ["y"]}, "variables": {"a": " b\t#c\n", "n": "null", "t": "\ta\u0085"},
 "steps": ["Type #00aabb in Colour", "Verify: 'a'", "- [x] {y}", "12", "no", {"use": "awkward.yaml#a.yaml#b"}, {"use": "~"}]}
-- awkward.csv --
First name;b
" a ";"x,""y""
z"
`

// meaning leaves out the lines that things were written on.
func meaning(suite flowfile.Suite) (all []string) {
	for _, f := range suite.Flows {
		own := proto.CloneOf(f)
		own.Line = 0
		for _, step := range flow.Parts[*corev1.Step](own) {
			step.Line = 0
		}
		all = append(all, fmt.Sprint(prototext.Format(own), suite.Logins[f].GetName(), suite.SetupOf(f).GetName(), suite.Hooks[f].Cleanup.GetName()))
	}
	return all
}

// writtenAnew matches what may change with that: the name of a file, and the numbers of an outline's rows.
var writtenAnew = regexp.MustCompile(`(\.(feature|md|txt))\.yaml|\(row \d+\)`)

func TestEveryKindOfFileSurvivesBeingStoredAndWrittenAnew(t *testing.T) {
	archives := []*txtar.Archive{txtar.Parse([]byte(awkward))}
	paths, err := filepath.Glob("../../../../libs/flowfile/testdata/*.txtar")
	require.NoError(t, err)
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		require.NoError(t, err)
		archives = append(archives, archive)
	}
	s, err := store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "db"))
	require.NoError(t, err)
	defer s.Close()
	service, tried := &Files{DB: s.Records()}, 0
	write := func(t *testing.T, path string, content []byte) {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, content, 0o600))
	}
	for _, archive := range archives {
		for _, want := range archive.Files {
			name, isCase := strings.CutSuffix(want.Name, ".want")
			if !isCase || strings.HasPrefix(string(want.Data), "error: ") {
				continue
			}
			tried++
			t.Run(name, func(t *testing.T) {
				t.Chdir(t.TempDir())
				for _, file := range archive.Files {
					write(t, file.Name, file.Data)
				}
				ctx := call.By(t.Context(), call.Caller{Workspace: &gatewayv1.Workspace{Id: fmt.Sprint(tried)}})
				exec := func(statement string) {
					require.NoError(t, service.DB.Write(ctx, func(tx records.Tx) error { return tx.Exec(statement, workspace(tx)) }))
				}
				pull := func() []*gatewayv1.File {
					listed, err := service.ListFiles(ctx, &gatewayv1.ListFilesRequest{})
					require.NoError(t, err)
					req := &gatewayv1.PullFilesRequest{}
					for _, f := range listed.GetFiles() {
						req.Paths = append(req.Paths, f.GetPath())
					}
					pulled, err := service.PullFiles(ctx, req)
					require.NoError(t, err)
					return pulled.GetFiles()
				}
				exec(`INSERT INTO workspaces (id, body) VALUES ($1, '')`)
				original, err := flowfile.Load([]string{name}, nil, nil)
				require.NoError(t, err)
				needed, err := flowfile.Gather([]string{name}, nil, nil)
				require.NoError(t, err)
				push, contents := &gatewayv1.PushFilesRequest{}, map[string]string{}
				for kind, files := range map[gatewayv1.FileKind][]string{gatewayv1.FileKind_FILE_KIND_FLOWS: needed.Files, gatewayv1.FileKind_FILE_KIND_DATA: needed.Tables} {
					for _, path := range files {
						content, err := os.ReadFile(path)
						if require.NoError(t, err); contents[path] == "" {
							push.Files, contents[path] = append(push.Files, &gatewayv1.File{Path: path, Kind: kind, Content: content}), string(content)
						}
					}
				}
				_, err = service.PushFiles(ctx, push)
				require.NoError(t, err)

				stored, _, err := NewLibrary(service.DB.Read(ctx)).Load([]string{name})
				require.NoError(t, err)
				assert.Equal(t, meaning(original), meaning(stored))
				back := map[string]string{}
				for _, f := range pull() {
					back[f.GetPath()] = string(f.GetContent())
				}
				assert.Equal(t, contents, back)

				exec(`DELETE FROM files WHERE workspace = $1`)
				t.Chdir(t.TempDir())
				for _, f := range pull() {
					write(t, f.GetPath(), f.GetContent())
				}
				anew, err := flowfile.Load([]string{flowfile.Writable(name)}, nil, nil)
				require.NoError(t, err)
				assert.Equal(t, writtenAnew.ReplaceAllString(strings.Join(meaning(original), "\n"), "$1"), writtenAnew.ReplaceAllString(strings.Join(meaning(anew), "\n"), "$1"))
			})
		}
	}
	assert.Greater(t, tried, 10)
}
