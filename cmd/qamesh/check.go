package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/report"
)

// checkedFlow is one item of what check --json writes.
type checkedFlow struct {
	Flow     string        `json:"flow"`
	Steps    []checkedStep `json:"steps"`
	Criteria *checkedStep  `json:"success_criteria,omitempty"`
}

type checkedStep struct {
	Index        int               `json:"index"`
	Text         string            `json:"text"`
	Understood   bool              `json:"understood"`
	Instructions []json.RawMessage `json:"instructions"`
	Reason       string            `json:"reason,omitempty"`
	// lines is the reading, or the reason, for a person.
	lines []string
}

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
	cmd.Flags().StringVar(&flags.json, "json", "", "write the readings as JSON to `FILE`")
	cmd.Flags().Lookup("json").Annotations = map[string][]string{notASetting: {}}
	return cmd
}

func (f *runFlags) check(cmd *cobra.Command, paths []string) error {
	flows, err := f.selectFlows(paths)
	if err != nil {
		return err
	}
	secrets, err := f.secretValues()
	if err != nil {
		return err
	}
	outputs := f.outputs()
	if err := checkOutputs(outputs); err != nil {
		return err
	}
	var all []checkedFlow
	steps, missed := 0, 0
	for _, each := range flows {
		intake.Conceal(each, map[string]string{}, secrets)
		read := readFlow(each)
		printReadings(cmd.OutOrStdout(), read)
		for _, step := range read.Steps {
			if steps++; !step.Understood {
				missed++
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
	if missed > 0 {
		return exit{code: exitError}
	}
	return nil
}

func readFlow(f *corev1.Flow) checkedFlow {
	read := checkedFlow{Flow: f.GetName()}
	texts := flow.Texts(f)
	for i, reading := range grammar.Read(texts) {
		read.Steps = append(read.Steps, toCheckedStep(i+1, texts[i], reading))
	}
	if text := f.GetSuccessCriteria(); text != "" {
		read.Criteria = new(toCheckedStep(len(texts)+1, text, grammar.ReadCheck(text)))
	}
	return read
}

func toCheckedStep(index int, text string, reading grammar.Reading) checkedStep {
	step := checkedStep{Index: index, Text: text, Understood: len(reading.Instructions) > 0, Instructions: []json.RawMessage{}}
	for _, instruction := range reading.Instructions {
		encoded, _ := protojson.MarshalOptions{UseProtoNames: true}.Marshal(instruction) // Flow files are valid UTF-8.
		step.Instructions, step.lines = append(step.Instructions, encoded), append(step.lines, grammar.Describe(instruction))
	}
	if !step.Understood {
		step.lines = []string{reading.Problem, "Try: " + reading.Advice}
		step.Reason = step.lines[0] + "\n" + step.lines[1]
	}
	return step
}

func printReadings(w io.Writer, f checkedFlow) {
	show := func(label string, step checkedStep) {
		fmt.Fprintf(w, "%4s  %s\n", label, report.Harmless(step.Text))
		for _, line := range step.lines {
			fmt.Fprintf(w, "        %s\n", report.Harmless(line))
		}
	}
	fmt.Fprintln(w, report.Harmless(f.Flow))
	for _, step := range f.Steps {
		show(strconv.Itoa(step.Index), step)
	}
	if criteria := f.Criteria; criteria != nil {
		if !criteria.Understood {
			criteria.lines[0] = "These success criteria need judgement, and will not be checked."
		}
		show("end", *criteria)
	}
	fmt.Fprintln(w)
}
