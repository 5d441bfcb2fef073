package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// "make dist" sets these. Any other build has what Go recorded.
var version, commit, date string

func versionText() string {
	recorded := map[string]string{}
	if build, ok := debug.ReadBuildInfo(); ok {
		recorded["version"] = build.Main.Version
		for _, setting := range build.Settings {
			recorded[setting.Key] = setting.Value
		}
	}
	return fmt.Sprintf("%s (commit %.12s, %s, %s, %s/%s)", cmp.Or(version, recorded["version"], "(devel)"), cmp.Or(commit, recorded["vcs.revision"], "unknown"),
		cmp.Or(date, recorded["vcs.time"], "date unknown"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Name this build", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "qamesh version", versionText()) },
	}
}
