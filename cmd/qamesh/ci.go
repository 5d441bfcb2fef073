package main

import (
	"time"

	"github.com/spf13/pflag"
)

// ciFlags are those of a run in a pipeline.
type ciFlags struct {
	shard     shard
	waitFor   string
	waitLimit time.Duration
	github    githubParts
}

func (f *ciFlags) declareCI(flags *pflag.FlagSet) {
	f.waitLimit = 2 * time.Minute
	flags.Var(checked{set: f.shard.set, show: f.shard.String}, "shard", "run only part `I/N` of the flows, for \"qamesh merge\" to join")
	flags.StringVar(&f.waitFor, "wait-for", "", "start once `URL`, or a path on --base-url, answers with a 2xx")
	flags.Var(positiveDuration(&f.waitLimit), "wait-limit", "give --wait-for this `long`")
	f.declareGitHub(flags)
}
