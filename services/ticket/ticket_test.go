package ticket

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	ticketv1 "github.com/qamesh/qamesh/libs/gen/qamesh/ticket/v1"
	"github.com/qamesh/qamesh/services/ticket/internal/tracker"
)

func analyzeFile(name string, content []byte) (*corev1.Analysis, error) {
	file := &corev1.InputFile{Name: name, At: &corev1.InputFile_Content{Content: content}}
	response, err := server{}.Analyze(context.Background(), &ticketv1.AnalyzeRequest{Source: &ticketv1.AnalyzeRequest_File{File: file}})
	return response.GetAnalysis(), err
}

// outline gives a line for each scenario and omission.
func outline(analysis *corev1.Analysis) string {
	var out strings.Builder
	for _, s := range analysis.GetScenarios() {
		var steps []string
		for _, step := range s.GetSteps() {
			steps = append(steps, []string{"", "G ", "W ", "T "}[step.GetPart()]+step.GetText())
		}
		fmt.Fprintf(&out, "%s: %s\n", strings.TrimPrefix(s.GetOrigin(), "the ticket, "), strings.Join(steps, " | "))
	}
	for _, o := range analysis.GetOmissions() {
		fmt.Fprintf(&out, "left out: %s: %s\n", o.GetText(), o.GetReason())
	}
	return out.String()
}

type wording struct{ name, text, want string }

func wordings(t testing.TB) (all []wording) {
	file, err := os.ReadFile("testdata/wordings.txt")
	require.NoError(t, err)
	for _, each := range strings.Split(string(file), "=== ")[1:] {
		name, rest, _ := strings.Cut(each, "\n")
		text, want, _ := strings.Cut(rest, "\n---\n")
		all = append(all, wording{name, text, want})
	}
	return all
}

func TestWordings(t *testing.T) {
	for _, w := range wordings(t) {
		for _, text := range []string{w.text, "\ufeff" + strings.ReplaceAll(w.text, "\n", "\r\n"), strings.ReplaceAll(w.text, "\n", "\r")} {
			analysis, err := analyzeFile("ticket.txt", []byte(text))
			require.NoError(t, err, w.name)
			if !assert.Equal(t, w.want, outline(analysis), w.name) {
				break
			}
		}
	}
}

func FuzzText(f *testing.F) {
	for _, w := range wordings(f) {
		f.Add(w.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		analysis, _ := analyzeFile("ticket.txt", []byte(text))
		for _, s := range analysis.GetScenarios() {
			for _, step := range s.GetSteps() {
				require.NotEmpty(t, step.GetText())
				require.NotContains(t, step.GetText(), "\n")
			}
		}
	})
}

func TestTheDemoTicket(t *testing.T) {
	content, err := os.ReadFile("../../examples/generate/ticket.json")
	require.NoError(t, err)
	analysis, err := analyzeFile("ticket.json", content)
	require.NoError(t, err)
	assert.Equal(t, []string{"SHOP-12 (story): 4 criteria, 1 Given/When/Then scenario, 3 examples, 1 table, 1 struck-out passage"}, analysis.GetFacts())
	assert.Contains(t, outline(analysis), "SHOP-12, scenario 1, example 2: G I am on '/signup' | W I type '' in the 'Email' field | W I type 'long-enough-1' in the 'Password' field")
	assert.NotContains(t, analysis.GetScenarios()[0].GetContext(), "delivery is free")
	assert.Equal(t, "SHOP-12 The total covers every row", analysis.GetScenarios()[4].GetName())
	assert.Equal(t, []string{"The ticket is at https://fernhill.example/browse/SHOP-12"}, analysis.GetScenarios()[0].GetNotes())
}

func TestBadFiles(t *testing.T) {
	for content, want := range map[string]string{
		" \n":                              "is empty",
		`{"key": "A-1", "fields": {`:       "not whole JSON",
		`{"openapi": "3.0.0"}`:             "holds no Jira or Linear ticket",
		`{"issues": [{"id": "1"}]}`:        "have no fields",
		`{"issues": []}`:                   "list of tickets is empty",
		`{"errorMessages": ["No issue."]}`: "holds an error and no ticket: No issue.",
		"<!DOCTYPE html><p>Log in":         "a web page",
		strings.Repeat("a ", 70_000):       "limit of 128 KB",
	} {
		_, err := analyzeFile("t.txt", []byte(content))
		assert.Equal(t, codes.InvalidArgument, status.Code(err), want)
		assert.ErrorContains(t, err, want)
	}
}

func TestRealTickets(t *testing.T) {
	const folder = "../../../shared/inputs"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("there is no ../shared/inputs")
	}
	for name, wanted := range map[string][]string{
		"jira/cloud-v3-bug.json":                        {"(bug): 1 expected result, 1 actual result, nothing to test here", "gives no steps to reproduce"},
		"jira/cloud-v3-search-jql.json":                 {"12 tickets\n", "WIN-96 (task): nothing to test here"},
		"jira/cloud-v2-story.json":                      {"(story): 3 criteria, 2 comments"},
		"jira/cloud-v2-tables-comments.json":            {"2 tables, 2 comments, nothing to test here"},
		"jira/server-v2-bug-steps.json":                 {"(bug): 3 steps, 1 expected result, 1 actual result"},
		"jira/server-v2-bug-table.json":                 {"(bug): 4 steps, 1 expected result, 1 actual result, 2 tables"},
		"jira/server-v2-empty-description.json":         {"it has no description"},
		"jira/adf-document.json":                        {"2 tables, 1 struck-out passage, nothing to test here"},
		"jira/cloud-v3-story.composed.json":             {"3 criteria, 3 steps, 4 examples, 1 table, 1 requirement, 1 comment, 1 struck-out passage", "links to a design", "Type '' in"},
		"jira/cloud-v3-search-first-page.composed.json": {"one page of a longer list", "3 criteria"},
		"jira/server-v2-search.composed.json":           {"2 tickets", "3 steps", "4 steps"},
		"linear/issue-nodes-pt.json":                    {"6 tickets", "GAR-144: 3 criteria"},
		"linear/issue-nodes-en.json":                    {"4 tickets", "GUI-38: 5 criteria", "GUI-60: 3 criteria", "It is an idea"},
		"linear/issue-response.composed.json":           {"GUI-67: 5 criteria"},
		"linear/issues-page.composed.json":              {"2 tickets: the file is one page"},
	} {
		content, err := os.ReadFile(filepath.Join(folder, name))
		require.NoError(t, err)
		analysis, err := analyzeFile(name, content)
		require.NoError(t, err, name)
		for _, want := range wanted {
			assert.Contains(t, strings.Join(analysis.GetFacts(), "\n")+"\n"+outline(analysis), want, name)
		}
	}
}

// BenchmarkLongestText repeats what might cost most, up to the limit.
func BenchmarkLongestText(b *testing.B) {
	for name, parts := range map[string][2]string{
		"criteria": {"AC:\n", "- I see **A**\n"}, "givens": {"AC:\n", "Given a\n"}, "whens": {"Preconditions:\n", "When a\n\n"}, "steps": {"Steps:\n", "1. a\nExpected: b\n"},
		"rows": {"When <a>\nThen <b>\n|a|b|\n", "|1|2|\n"}, "tables": {"Steps:\n", "1. a\n\n|a|\n\n"}, "wiki": {"h1. AC\n", "*a _b -c {{d [e "}, "marks": {"AC:\n- Given ", "“a «b <c "}, "emphasis": {"", "*a _b ~~c\n"}, "brackets": {"", "[a]("}, "quotes": {"", "> "},
		"gaps": {"Scenario: a\n", "Given a\nB\nB\nB\n# c\n"},
	} {
		text := []byte(parts[0] + strings.Repeat(parts[1], (tracker.MostText-len(parts[0]))/len(parts[1])))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := analyzeFile("ticket.txt", text)
				require.NoError(b, err)
			}
		})
	}
}
