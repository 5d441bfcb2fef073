package flowfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// outline writes flows out, a line for each fact and step.
func outline(flows []*corev1.Flow) string {
	var out strings.Builder
	values := func(variables []*corev1.FlowVariable) (text string) {
		for _, v := range variables {
			text += fmt.Sprintf(" %s=%q", v.GetName(), v.GetValue())
		}
		return text
	}
	var steps func([]*corev1.Step, string)
	steps = func(list []*corev1.Step, margin string) {
		for _, step := range list {
			soft := map[bool]string{true: " (soft)"}[step.GetSoft()]
			fmt.Fprintf(&out, "%s%d: %s%s%s\n", margin, step.GetLine(), flow.Title(step), values(step.GetGroup().GetArguments()), soft)
			inner, otherwise := flow.Inner(step), step.GetBranch().GetOtherwise()
			steps(inner[:len(inner)-len(otherwise)], margin+"  ")
			steps(otherwise, margin+"  else ")
		}
	}
	for _, f := range flows {
		out.WriteString(f.GetName() + values(f.GetVariables()))
		for _, fact := range []any{f.GetTags(), f.GetRow(), f.GetBaseUrl(), f.GetLogin().GetName(), f.GetSuccessCriteria(), f.GetLocks()} {
			if text := strings.TrimPrefix(fmt.Sprint(fact), "map"); text != "" && text != "[]" {
				out.WriteString(" | " + text)
			}
		}
		out.WriteString("\n")
		steps(f.GetBefore(), "  before ")
		steps(f.GetSteps(), "  ")
		steps(f.GetAfter(), "  after ")
	}
	return out.String()
}

// Each NAME.want in an archive holds the outline of NAME, or the start of its error.
// The answer is the same if every file is saved with a byte-order mark and CRLF.
func TestCases(t *testing.T) {
	archives, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		require.NoError(t, err)
		for way, save := range map[string]func(string) string{
			"clean":   func(text string) string { return text },
			"windows": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			t.Run(filepath.Base(path)+"/"+way, func(t *testing.T) {
				t.Chdir(t.TempDir())
				for _, file := range archive.Files {
					require.NoError(t, os.MkdirAll(filepath.Dir(file.Name), 0o700))
					require.NoError(t, os.WriteFile(file.Name, []byte(save(string(file.Data))), 0o600))
				}
				for _, file := range archive.Files {
					name, isCase := strings.CutSuffix(file.Name, ".want")
					if !isCase {
						continue
					}
					suite, err := Load([]string{name}, nil, nil)
					if want, refused := strings.CutPrefix(string(file.Data), "error: "); refused {
						assert.ErrorContains(t, err, strings.TrimSpace(want), name)
					} else if assert.NoError(t, err, name) {
						assert.Equal(t, want, outline(suite.Flows), name)
					}
				}
			})
		}
	}
}

func TestWhatMultipliesIsRefusedBeforeItDoes(t *testing.T) {
	doubling, chain := "groups:\n  g0: [x]\n", "groups:\n  g0: [x]\n"
	for i := 1; i < 60; i++ {
		doubling += fmt.Sprintf("  g%d: [%s]\n", i, strings.Repeat(fmt.Sprintf("{use: g%d},", i-1), 50))
		chain += fmt.Sprintf("  g%d: [{use: g%d}]\n", i, i-1)
	}
	rows := func(n int) string { return "data: [" + strings.Repeat("{a: 1},", n) + "]\n" }
	for want, c := range map[string][2]string{
		"more than 1000 steps, counting":          {"f.yaml", doubling + "steps: [{use: g7}]"},
		"nested more than 8 deep":                 {"f.yaml", chain + "steps: [{use: g9}]"},
		"are nested more than 8":                  {"f.yaml", "steps: &s [{repeat: 2, steps: *s}]"},
		"repeats, the flow has more than 10000":   {"f.yaml", "steps: [{repeat: 100, steps: [{repeat: 100, steps: [x]}]}]"},
		"the table has more than 1000 rows":       {"f.yaml", rows(1001) + "steps: [x]"},
		"rows, the file has more than 100000":     {"f.yaml", rows(1000) + "steps: [" + strings.Repeat("x,", 101) + "]"},
		"the outline has more than 1000 rows":     {"f.feature", "Feature: f\nScenario: s\nGiven x\nExamples:\n|a|\n" + strings.Repeat("|1|\n", 1001)},
		"f.md:1: the flow has more than 1000":     {"f.md", strings.Repeat("- x\n", 1001)},
		"blocks and groups are nested more than ": {"f.md", strings.Repeat("- ", 1000) + "x"},
		"more than 10000 lines":                   {"f.txt", strings.Repeat("a\n\n", 1_000_000) + "1. x"},
		"f.md:1: the line is longer than 16 KiB":  {"f.md", strings.Repeat("[", 1_000_000)},
		"step 1 is longer than 4000":              {"f.md", "1. a\n" + strings.Repeat("   "+strings.Repeat("b", 50)+"\n", 9000)},
	} {
		_, err := load(t, c[0], c[1])
		assert.ErrorContains(t, err, want)
	}
}

func FuzzLoad(f *testing.F) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		require.NoError(f, err)
		for _, file := range archive.Files {
			for kind, ext := range extensions {
				if ext == extension(file.Name) {
					f.Add(uint8(kind), string(file.Data))
				}
			}
		}
	}
	f.Fuzz(func(t *testing.T, kind uint8, content string) {
		flows, err := load(t, "f"+extensions[int(kind)%len(extensions)], content)
		assert.True(t, err != nil || len(flows) > 0)
		for _, each := range flows {
			assert.NotEmpty(t, each.GetSteps())
		}
	})
}
