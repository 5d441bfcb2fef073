package batch

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A Share is one shard's part of a selection.
type Share struct {
	Selection
	// Digest is the same wherever the same flows are selected.
	Digest string
	// Dealt counts the flows that the shards share out, which leaves out hooks and the logins that were brought.
	Dealt int
	// Positions holds the place of each flow of the whole selection in file order, from 1.
	Positions map[*corev1.Flow]int
}

// Shard deals the flows out in turn, and returns the share of index, from 1. Only their paths from the working
// directory and their order within a file decide it. A shard is empty if, and only if, its index is above Dealt.
func (s Selection) Shard(index, count int) Share {
	paths := map[string][]string{}
	for _, each := range s.Flows {
		if paths[each.GetFile()] == nil {
			paths[each.GetFile()] = portable(each.GetFile())
		}
	}
	// Where a brought login stands depends on the order of the paths, so it goes first in its file.
	rank := func(f *corev1.Flow) int {
		if s.Brought[f] {
			return int(f.GetLine()) - 1<<30
		}
		return 0
	}
	ordered := slices.SortedStableFunc(slices.Values(s.Flows), func(a, b *corev1.Flow) int {
		return cmp.Or(slices.Compare(paths[a.GetFile()], paths[b.GetFile()]), cmp.Compare(rank(a), rank(b)))
	})
	share, listed, digest := Share{Positions: map[*corev1.Flow]int{}}, map[*corev1.Flow]bool{}, sha256.New()
	for i, each := range ordered {
		share.Positions[each] = i + 1
		if hooks := s.Hooks[each]; !s.Brought[each] && each != hooks.Setup && each != hooks.Cleanup {
			fmt.Fprintf(digest, "%q %q\n", paths[each.GetFile()], each.GetName())
			listed[each] = share.Dealt%count == index-1
			share.Dealt++
		}
	}
	share.Selection, share.Digest = Select(s.Suite, listed), fmt.Sprintf("%.8x", digest.Sum(nil))
	return share
}

// portable returns the parts of a path from the working directory.
func portable(path string) []string {
	if wd, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
		if rel, err := filepath.Rel(wd, path); err == nil {
			path = rel
		}
	}
	return strings.Split(filepath.ToSlash(filepath.Clean(path)), "/")
}
