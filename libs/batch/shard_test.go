package batch

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/flowfile"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

func TestShards(t *testing.T) {
	checkout := func() string {
		dir := t.TempDir()
		for name, text := range map[string]string{
			"a.yaml":     "{before: [Click A], after: [Click B], flows: [{name: a1, steps: [Click C]}, {name: a2, steps: [Click C]}]}",
			"b.yaml":     "{name: b, login: login.yaml, data: [{n: 1}, {n: 2}], steps: ['Click ${n}']}",
			"c.yaml":     "{name: c, login: login.yaml, steps: [Click C]}",
			"login.yaml": "{name: login, steps: [Click C]}",
		} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		}
		t.Chdir(dir)
		return dir
	}
	deal := func(count int, paths ...string) (shards [][]string, digest string) {
		suite, err := flowfile.Load(paths, nil, nil)
		require.NoError(t, err)
		listed := map[*corev1.Flow]bool{}
		for _, each := range suite.Flows {
			listed[each] = true
		}
		for index := range count {
			share := Select(suite, listed).Shard(index+1, count)
			shards, digest = append(shards, nil), share.Digest
			for _, each := range share.Flows {
				shards[index] = append(shards[index], each.GetName())
			}
		}
		return shards, digest
	}
	checkout()
	first, digest := deal(3, "a.yaml", "b.yaml", "c.yaml")
	assert.Equal(t, [][]string{
		{"a.yaml: before", "a1", "a.yaml: after", "login", "b (row 2)"},
		{"a.yaml: before", "a2", "a.yaml: after", "login", "c"},
		{"login", "b (row 1)"},
	}, first)

	elsewhere, same := deal(3, filepath.Join(checkout(), "c.yaml"), "./b.yaml", "a.yaml")
	assert.Equal(t, digest, same)
	for i := range first {
		assert.ElementsMatch(t, first[i], elsewhere[i])
	}

	few, other := deal(3, "login.yaml", "c.yaml")
	assert.Equal(t, [][]string{{"login", "c"}, {"login"}, nil}, few, "a login that is selected is also dealt")
	assert.NotEqual(t, digest, other)
}
