package report

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// part is a shard of three flows in four shards.
func part(index int, change func(*Shard)) Part {
	f := flowWith(fmt.Sprint(index), Pass)
	if f.Shard = (&Shard{Index: index, Count: 4, Selection: "abc", Flows: 3, Results: 1, Position: index}); change != nil {
		change(f.Shard)
	}
	return Part{fmt.Sprint(index, ".json"), []Flow{f}}
}

func TestMergeTakesOnlyAWholeRun(t *testing.T) {
	one, two, three, empty := part(1, nil), part(2, nil), part(3, nil), Part{File: "empty.json"}
	merged, err := Merge([]Part{three, empty, one, two})
	require.NoError(t, err)
	assert.Equal(t, []Flow{flowWith("1", Pass), flowWith("2", Pass), flowWith("3", Pass)}, merged)

	for want, parts := range map[string][]Part{
		"missing: shard 1/4, 3/4":                          {two, empty},
		"missing: shard 2/4":                               {one, empty, three, empty},
		"missing: 1 of the shards that had no flows (4/4)": {one, two, three},
		"so shard 1 is missing":                            {empty},
		"this run has 1 empty shard":                       {one, two, three, empty, empty},
		"shard 2/4 is given twice":                         {one, two, two, three, empty},
		"1.json and 2.json are shards of different":        {one, part(2, func(s *Shard) { s.Selection = "xyz" }), three, empty},
		"3 flows in 5 shards":                              {one, part(2, func(s *Shard) { s.Count = 5 }), three, empty},
		"2.json is not as shard 2/4 wrote it":              {one, part(2, func(s *Shard) { s.Results = 2 }), three, empty},
		"whole.json is not a shard's":                      {{"whole.json", merged}},
	} {
		_, err := Merge(parts)
		assert.ErrorContains(t, err, want)
	}
}

func TestRelocateFindsEvidenceFromAnyMachine(t *testing.T) {
	dir := t.TempDir()
	copied := putFile(t, dir, ".qamesh/evidence/local/7/a.png", "x")
	const unix, windows, lost = "/evidence/ci/.qamesh/evidence/local/7/a.png", `D:\ci\data\evidence\local\7\a.png`, "/ci/evidence/local/8/a.png"
	attempt := func(a, b string) Attempt {
		inner := Step{Pictures: map[string]string{"diff": a}, Findings: []Finding{{Screenshot: b}}}
		return Attempt{Screenshots: []Screenshot{{Path: a}}, Evidence: Evidence{Video: b, Trace: lost}, After: &Step{Steps: []Step{inner}}}
	}
	flows := []Flow{{Attempt: attempt(unix, windows), Earlier: []Attempt{attempt(windows, unix)}}}
	Relocate(flows, dir)
	assert.Equal(t, []Flow{{Attempt: attempt(copied, copied), Earlier: []Attempt{attempt(copied, copied)}}}, flows)
}
