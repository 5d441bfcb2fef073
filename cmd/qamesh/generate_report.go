package main

import (
	"fmt"
	"io"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/libs/scenario"
)

// generation is what --report writes.
type generation struct {
	Facts      []string        `json:"facts"`
	Flows      []generatedFlow `json:"flows"`
	LeftOut    []leftOut       `json:"left_out"`
	ModelCalls uint32          `json:"model_calls"`
}

type generatedFlow struct {
	Name      string      `json:"name"`
	Origin    string      `json:"origin"`
	Steps     []string    `json:"steps"`
	Uncertain []uncertain `json:"uncertain,omitempty"`
}

type uncertain struct {
	Step   int    `json:"step"`
	Reason string `json:"reason"`
}

type leftOut struct {
	Origin string `json:"origin"`
	Text   string `json:"text,omitempty"`
	Reason string `json:"reason"`
}

func generationOf(result *corev1.Analysis) generation {
	g := generation{Facts: append([]string{}, result.GetFacts()...), Flows: []generatedFlow{}, LeftOut: []leftOut{}, ModelCalls: result.GetModelUse().GetCalls()}
	for _, s := range result.GetScenarios() {
		f := generatedFlow{Name: s.GetName(), Origin: s.GetOrigin(), Steps: scenario.Masked(scenario.Texts(s.GetSteps()))}
		for i, step := range s.GetSteps() {
			if step.GetDoubt() != "" {
				f.Uncertain = append(f.Uncertain, uncertain{i + 1, step.GetDoubt()})
			}
		}
		g.Flows = append(g.Flows, f)
	}
	for _, o := range result.GetOmissions() {
		g.LeftOut = append(g.LeftOut, leftOut{o.GetOrigin(), o.GetText(), o.GetReason()})
	}
	return g
}

// printGeneration lists all that was left out, since that is in no other place, but only the first of the flows.
func printGeneration(w io.Writer, result *corev1.Analysis) {
	const mostFlows = 40
	say := func(format string, args ...any) { fmt.Fprintln(w, report.Harmless(fmt.Sprintf(format, args...))) }
	for _, fact := range result.GetFacts() {
		say("%s", fact)
	}
	if flows := result.GetScenarios(); len(flows) > 0 {
		fmt.Fprintln(w, "\nFlows:")
		for _, s := range flows[:min(mostFlows, len(flows))] {
			say("  %s  (%s)", s.GetName(), s.GetOrigin())
			for i, step := range s.GetSteps() {
				if step.GetDoubt() != "" {
					say("    step %d is uncertain: %s", i+1, step.GetDoubt())
				}
			}
		}
		if len(flows) > mostFlows {
			say("  and %d more", len(flows)-mostFlows)
		}
	}
	for i, o := range result.GetOmissions() {
		if i == 0 {
			fmt.Fprintln(w, "\nLeft out:")
		}
		if o.GetText() == "" {
			say("  %s", o.GetOrigin())
		} else {
			say("  %s: %s", o.GetOrigin(), o.GetText())
		}
		say("    %s", o.GetReason())
	}
	if fmt.Fprintln(w); result.GetModelUse().GetCalls() > 0 {
		say("Model: %s, %d tokens", scenario.Count(int(result.GetModelUse().GetCalls()), "call"), model.Tokens(result.GetModelUse()))
	}
}
