package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qamesh/qamesh/libs/batch"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/report"
)

// A shard is the part of the selection that a run takes. The zero value takes it all.
type shard struct {
	index, count int
	share        batch.Share
}

func (s *shard) set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	s.index, _ = strconv.Atoi(index)
	s.count, _ = strconv.Atoi(count)
	if s.index < 1 || s.index > s.count || s.count > report.MaxShards {
		return fmt.Errorf("give I/N, such as 2/4, with I from 1 to N and N up to %d", report.MaxShards)
	}
	return nil
}

func (s *shard) String() string {
	if s.count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.index, s.count)
}

// runShard runs its share of the suite.
func (f *runFlags) runShard(cmd *cobra.Command, suite batch.Selection) error {
	s := &f.shard
	if f.lastFailed {
		return errors.New("--last-failed cannot be used with --shard: each shard could have another record\n  Try: leave one of them out")
	} else if s.share = suite.Shard(s.index, s.count); len(s.share.Flows) > 0 {
		return f.run(cmd, s.share.Selection, report.WriteText)
	}
	outputs := f.outputs()
	if err := checkOutputs(outputs); err != nil {
		return err
	} else if err := writeOutputs(outputs, nil); err != nil {
		return exit{exitError, err}
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Shard %s has no flows: the selection has only %d\n", s, s.share.Dealt)
	return nil
}

// stamp tells merge where results belong. The first of them are those of ran, in order.
func (s *shard) stamp(results []report.Flow, ran []*corev1.Flow) {
	if s.count == 0 {
		return
	}
	for i := range results {
		results[i].Shard = &report.Shard{Index: s.index, Count: s.count, Selection: s.share.Digest, Flows: s.share.Dealt, Results: len(results)}
		if i < len(ran) {
			results[i].Shard.Position = s.share.Positions[ran[i]]
		}
	}
}
