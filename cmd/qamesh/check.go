package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qamesh/qamesh/libs/report"
)

func newCheckCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Show how each step is understood, with no browser",
		Long:  "Show how each step is understood, with no browser.\n\nExit code: 0 all understood; 2 bad input; 3 a step is not understood.",
		Args:  needsPaths,
		RunE:  flags.check,
	}
	flags.declareSelection(cmd.Flags())
	flags.declareEnvironments(cmd.Flags())
	cmd.Flags().StringVar(&flags.json, "json", "", "write the readings as JSON to `FILE`")
	cmd.Flags().Lookup("json").Annotations = map[string][]string{notASetting: {}}
	return cmd
}

func (f *runFlags) check(cmd *cobra.Command, paths []string) error {
	f.project = projectOf(cmd)
	suite, err := f.selectFlows(cmd, paths)
	if err != nil {
		return err
	}
	run, err := f.intake()
	if err != nil {
		return err
	}
	outputs := f.outputs()
	if err := checkOutputs(outputs); err != nil {
		return err
	}
	var all []checkedFlow
	var mistakes []error
	steps, missed := 0, 0
	for _, each := range suite.Flows {
		run.Setup = suite.SetupOf(each)
		prepared := run.Prepare(each)
		read := readFlow(prepared, each.GetRow())
		printReadings(cmd.OutOrStdout(), read)
		for _, step := range slices.Concat(read.Before, read.Steps, read.After) {
			if steps++; !step.Understood {
				missed++
			}
		}
		for _, mistake := range prepared.Mistakes {
			// Each row of a table has the same ones.
			if !slices.ContainsFunc(mistakes, func(known error) bool { return known.Error() == mistake.Error() }) {
				mistakes = append(mistakes, mistake)
			}
		}
		all = append(all, read)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%d of %d steps understood\n", steps-missed, steps)
	for _, o := range outputs {
		if err := o.save(func(w io.Writer) error { return report.Encode(w, all) }); err != nil {
			return exit{exitError, err}
		}
	}
	if len(mistakes) == 0 && missed > 0 {
		return exit{code: exitError}
	}
	return errors.Join(mistakes...)
}
