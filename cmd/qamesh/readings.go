package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/libs/secret"
)

// checkedFlow is one item of what check --json writes.
type checkedFlow struct {
	Flow      string            `json:"flow"`
	Tags      []string          `json:"tags,omitempty"`
	Login     string            `json:"login,omitempty"`
	Row       map[string]string `json:"row,omitempty"`
	Variables map[string]string `json:"variables,omitempty"`
	Locks     []string          `json:"locks,omitempty"`
	Before    []checkedStep     `json:"before,omitempty"`
	Steps     []checkedStep     `json:"steps"`
	After     []checkedStep     `json:"after,omitempty"`
	Criteria  *checkedStep      `json:"success_criteria,omitempty"`
	// Needs says what a run would have to supply.
	Needs []string `json:"needs,omitempty"`
}

type checkedStep struct {
	Index int    `json:"index"`
	Text  string `json:"text"`
	// Understood is true of a block if it is of all that the block holds.
	Understood bool `json:"understood"`
	// Instructions are, for a block, those of its condition.
	Instructions []json.RawMessage `json:"instructions"`
	Reason       string            `json:"reason,omitempty"`
	Soft         bool              `json:"soft,omitempty"`
	With         map[string]string `json:"with,omitempty"`
	Steps        []checkedStep     `json:"steps,omitempty"`
	Otherwise    []checkedStep     `json:"else,omitempty"`
	// lines is the reading, or the reason, for a person.
	lines []string
}

func readFlow(p intake.Prepared, row map[string]string) checkedFlow {
	f := p.Flow
	read := checkedFlow{Flow: f.GetName(), Tags: f.GetTags(), Locks: f.GetLocks(), Login: f.GetLogin().GetName(), Row: map[string]string{}, Variables: shownValues(f.GetVariables())}
	for column := range row {
		value, plain := p.Variables[column]
		if !plain || value != "" && secret.IsSensitive(column) {
			value = secret.Reference(column)
		}
		read.Row[column] = value
	}
	readings := intake.Read(f)
	for i, step := range f.GetSteps() {
		read.Steps = append(read.Steps, readStep(i+1, step, readings))
	}
	for _, step := range f.GetBefore() {
		read.Before = append(read.Before, readStep(0, step, readings))
	}
	for _, step := range f.GetAfter() {
		read.After = append(read.After, readStep(int(flow.AfterIndex(f)), step, readings))
	}
	if text := f.GetSuccessCriteria(); text != "" {
		read.Criteria = new(toCheckedStep(len(read.Steps)+1, text, readings[nil]))
	}
	for _, need := range p.Needs {
		read.Needs = append(read.Needs, need.Error())
	}
	return read
}

func shownValues(variables []*corev1.FlowVariable) map[string]string {
	values := map[string]string{}
	for _, variable := range variables {
		values[variable.GetName()] = variable.GetValue()
	}
	return values
}

func readStep(index int, step *corev1.Step, readings intake.Readings) checkedStep {
	if step.GetBlock() == nil {
		read := toCheckedStep(index, step.GetText(), readings[step])
		read.Soft = step.GetSoft()
		return read
	}
	read := checkedStep{Index: index, Text: flow.Title(step), Understood: true, Instructions: []json.RawMessage{}}
	if condition := flow.Condition(step); condition != nil {
		read = toCheckedStep(index, flow.Title(step), readings[condition])
	}
	read.With = shownValues(step.GetGroup().GetArguments())
	for _, inner := range flow.Inner(step) {
		each := readStep(index, inner, readings)
		if read.Understood = read.Understood && each.Understood; read.Reason == "" {
			read.Reason = each.Reason
		}
		if slices.Contains(step.GetBranch().GetOtherwise(), inner) {
			read.Otherwise = append(read.Otherwise, each)
		} else {
			read.Steps = append(read.Steps, each)
		}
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
	fmt.Fprintln(w, report.Harmless(f.Flow))
	for _, fact := range [][2]string{{"tags", strings.Join(f.Tags, ", ")}, {"login", f.Login}, {"locks", strings.Join(f.Locks, ", ")}, {"row", pairs(f.Row)}, {"variables", pairs(f.Variables)}} {
		if fact[1] != "" {
			fmt.Fprintf(w, "      %s: %s\n", fact[0], report.Harmless(fact[1]))
		}
	}
	for _, step := range f.Before {
		printStep(w, "before ", step)
	}
	for _, step := range f.Steps {
		printStep(w, fmt.Sprintf("%4d  ", step.Index), step)
	}
	if criteria := f.Criteria; criteria != nil {
		if !criteria.Understood {
			criteria.lines[0] = "These success criteria need judgement, and will not be checked."
		}
		printStep(w, " end  ", *criteria)
	}
	for _, step := range f.After {
		printStep(w, "after ", step)
	}
	for _, need := range f.Needs {
		problem, fix, _ := strings.Cut(need, "\n")
		fmt.Fprintf(w, "      to run: %s\n      %s\n", report.Harmless(problem), report.Harmless(fix))
	}
	fmt.Fprintln(w)
}

func printStep(w io.Writer, label string, step checkedStep) {
	margin, lines := strings.Repeat(" ", len(label)), step.lines
	if len(step.With) > 0 {
		lines = []string{"with " + pairs(step.With)}
	}
	if step.Soft {
		lines = append(slices.Clip(lines), "soft: if a check is false, the flow fails but goes on")
	}
	fmt.Fprintln(w, label+report.Harmless(step.Text))
	for _, line := range lines {
		fmt.Fprintf(w, "%s  %s\n", margin, report.Harmless(line))
	}
	for _, inner := range step.Steps {
		printStep(w, margin+"- ", inner)
	}
	if step.Otherwise != nil {
		fmt.Fprintln(w, margin+"Otherwise")
	}
	for _, inner := range step.Otherwise {
		printStep(w, margin+"- ", inner)
	}
}

func pairs(values map[string]string) string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		all = append(all, name+"="+strconv.Quote(values[name]))
	}
	return strings.Join(all, ", ")
}
