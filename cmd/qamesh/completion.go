package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// completeChoices has a shell offer the values of each oneOf flag, in cmd and below it.
func completeChoices(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if value, _ := flag.Value.(checked); value.choices != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(value.choices, cobra.ShellCompDirectiveNoFileComp))
		}
	})
	for _, inner := range cmd.Commands() {
		completeChoices(inner)
	}
}

// refuseOtherShells is needed since cobra checks the arguments only of a command that can run.
func refuseOtherShells(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
}
