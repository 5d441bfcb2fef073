package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Shard says which part of a sharded run a result is from.
type Shard struct {
	// Index counts from 1.
	Index int `json:"index"`
	Count int `json:"count"`
	// Selection is a digest of the flows that all the shards share out, and Flows counts them.
	Selection string `json:"selection"`
	Flows     int    `json:"flows"`
	// Results counts this shard's.
	Results int `json:"results"`
	// Position is the flow's in file order; 0 for a login that ran again.
	Position int `json:"position"`
}

// A Part is one shard's results, and the file that held them.
type Part struct {
	File  string
	Flows []Flow
}

// Merge returns the results in file order, or an error unless the parts are the whole of one run.
//
// An empty part cannot say which shard it is. It need not: the shards with an index above
// Shard.Flows are the empty ones, so it can stand for no other.
func Merge(parts []Part) ([]Flow, error) {
	var all []Flow
	var empty []string
	var run Shard
	files := map[int]string{}
	for _, part := range parts {
		if len(part.Flows) == 0 {
			empty = append(empty, part.File)
			continue
		}
		shard, err := part.shard()
		if err != nil {
			return nil, err
		}
		if all == nil {
			run = shard
		}
		if shard.Count != run.Count || shard.Selection != run.Selection || shard.Flows != run.Flows {
			return nil, fmt.Errorf("%s and %s are shards of different selections: %s and %s\n  Try: run each shard from the same folder of one commit, with the same paths, filters and count",
				files[run.Index], part.File, run.whole(), shard.whole())
		} else if earlier, is := files[shard.Index]; is {
			return nil, fmt.Errorf("shard %d/%d is given twice: %s and %s\n  Try: keep one of them", shard.Index, shard.Count, earlier, part.File)
		}
		files[shard.Index], all = part.File, append(all, part.Flows...)
	}
	if all == nil {
		return nil, fmt.Errorf("there are no results in %s, so shard 1 is missing\n  Try: %s", strings.Join(empty, ", "), findShard)
	} else if err := run.complete(files, empty); err != nil {
		return nil, err
	}
	slices.SortStableFunc(all, func(a, b Flow) int {
		last := func(f Flow) int { return cmp.Or(f.Shard.Position, math.MaxInt) }
		return cmp.Or(cmp.Compare(last(a), last(b)), cmp.Compare(a.Shard.Index, b.Shard.Index))
	})
	for i := range all {
		all[i].Shard = nil
	}
	return all, nil
}

// MaxShards is the most that a run may be split into.
const MaxShards = 1000

const findShard = "give the --json file of every shard; one that wrote none says why in its log"

func (s Shard) whole() string {
	return fmt.Sprintf("%s in %s (%s)", counted(s.Flows, "flow"), counted(s.Count, "shard"), s.Selection)
}

func (p Part) shard() (Shard, error) {
	first := p.Flows[0].Shard
	if first == nil {
		return Shard{}, fmt.Errorf("%s is not a shard's results\n  Try: give the files that run --shard I/N --json FILE wrote", p.File)
	}
	stray := func(f Flow) bool {
		return f.Shard == nil || f.Shard.Index != first.Index || f.Shard.Selection != first.Selection
	}
	if first.Index < 1 || first.Index > min(first.Count, first.Flows) || first.Count > MaxShards || first.Results != len(p.Flows) || slices.ContainsFunc(p.Flows, stray) {
		return Shard{}, fmt.Errorf("%s is not as shard %d/%d wrote it\n  Try: run that shard again", p.File, first.Index, first.Count)
	}
	return *first, nil
}

func (s Shard) complete(files map[int]string, empty []string) error {
	var missing, idle []string
	for index := 1; index <= s.Count; index++ {
		if name := fmt.Sprintf("%d/%d", index, s.Count); index > s.Flows {
			idle = append(idle, name)
		} else if _, is := files[index]; !is {
			missing = append(missing, name)
		}
	}
	switch {
	case missing != nil:
		return fmt.Errorf("missing: shard %s\n  Try: %s", strings.Join(missing, ", "), findShard)
	case len(empty) < len(idle):
		return fmt.Errorf("missing: %d of the shards that had no flows (%s)\n  Try: %s", len(idle)-len(empty), strings.Join(idle, ", "), findShard)
	case len(empty) > len(idle):
		return fmt.Errorf("this run has %s, but these have no results: %s\n  Try: give only the files of one run", counted(len(idle), "empty shard"), strings.Join(empty, ", "))
	}
	return nil
}
