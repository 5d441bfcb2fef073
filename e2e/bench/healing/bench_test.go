package main

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/heal"
)

func TestTheOpenHalfMeetsItsTargets(t *testing.T) {
	path := "../../../../shared/healing/open.jsonl.gz"
	if _, err := os.Stat(path); err != nil {
		t.Skip("the Similo data is not beside the repository:", err)
	}
	trials, err := load(path)
	require.NoError(t, err)
	c := tally(try(heal.Decide, trials))
	assert.GreaterOrEqual(t, c.percent(c.Top1), 95.0, c)
	assert.GreaterOrEqual(t, c.percent(c.HealedRight), 88.0, c)
	assert.LessOrEqual(t, c.percent(c.WrongIntact), 1.0, c)
	assert.LessOrEqual(t, c.percent(c.WrongGone), 8.0, c)
}

func zipped(t *testing.T, text string) string {
	var file bytes.Buffer
	writer := gzip.NewWriter(&file)
	_, err := writer.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	path := filepath.Join(t.TempDir(), "data.jsonl.gz")
	require.NoError(t, os.WriteFile(path, file.Bytes(), 0o600))
	return path
}

func TestTheLastLineCountsEachOutcome(t *testing.T) {
	const (
		help  = `{"tag": "a", "text": "Help", "xpath": "/nav[1]/a[1]", "box": [0, 0, 40, 20]}`
		terms = `{"tag": "a", "text": "Terms", "xpath": "/nav[1]/a[2]", "box": [50, 0, 40, 20]}`
	)
	// The second target is labelled as the first link, so the healer's choice counts as wrong, twice.
	trials, err := load(zipped(t, `{"candidates": [`+help+`,`+terms+`], "targets": [
		{"old": `+help+`, "accept": [0], "widget": [0]}, {"old": `+terms+`, "accept": [0], "widget": [0]}]}`))
	require.NoError(t, err)
	var out strings.Builder
	require.NoError(t, bench(&out, trials))
	assert.True(t, strings.HasSuffix(out.String(), "\n"+`{"cases":2,"top1":1,"healed_right":1,"wrong_intact":1,"wrong_gone":1}`+"\n"), out.String())
}

func TestBadDataIsNamed(t *testing.T) {
	for path, want := range map[string]string{
		"":                   "DATA=FILE",
		"absent.gz":          "absent.gz",
		"bench_test.go":      "not a gzip file",
		zipped(t, ""):        "has no cases",
		zipped(t, "{}\nnot"): "line 2",
		zipped(t, `{"targets": [{"accept": [3], "widget": [3]}]}`): "index the candidates",
	} {
		assert.ErrorContains(t, run([]string{"bench", path}), want)
	}
}
