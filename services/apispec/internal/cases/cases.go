// Package cases writes the scenarios for an API: for each operation a valid request, and those that it must refuse.
// Each scenario makes what it needs and deletes it again, so they can run at once.
package cases

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/qamesh/qamesh/libs/digest"
	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/apispec/internal/spec"
)

// Given is what is known besides the document.
type Given struct {
	// Variables are the names of those that runs will have.
	Variables []string
	// Values are a model's, for the blanks of an earlier Write of the same API.
	Values map[Field]string
}

// A plan is what all of an API's scripts share.
type plan struct {
	api    *spec.API
	given  Given
	shapes map[*openapi3.Schema]*Shape

	routes map[*spec.Operation]route
	// byKey is by method and path.
	byKey  map[string]*spec.Operation
	byNoun map[string][]*resource
	made   map[*spec.Operation][]*maker

	asked  map[Field]bool
	blanks []Blank

	// room is how long a schema may be, and schemas holds them as written for it.
	room    int
	schemas map[*openapi3.Schema]writtenSchema
}

// fileRoom leaves some of a flow file for its heading and its list of omissions.
const fileRoom = document.MaxSize * 85 / 100

// Write returns the analysis, and the fields that a model might fill better. It stops early if ctx ends.
func Write(ctx context.Context, api *spec.API, given Given) (*corev1.Analysis, []Blank) {
	p := &plan{
		api: api, given: given, shapes: map[*openapi3.Schema]*Shape{}, routes: map[*spec.Operation]route{}, byKey: map[string]*spec.Operation{},
		byNoun: map[string][]*resource{}, made: map[*spec.Operation][]*maker{}, asked: map[Field]bool{},
	}
	p.survey()
	var b *book
	for _, p.room = range []int{flow.MaxStepLength - 100, 1000} {
		p.schemas, b = map[*openapi3.Schema]writtenSchema{}, &book{Analysis: &corev1.Analysis{}, kinds: map[string]int{}, variables: map[string]bool{}}
		for _, op := range api.Operations {
			if ctx.Err() != nil {
				break
			} else if err := b.write(p, op); err != nil {
				b.omit(op.String(), err)
			}
		}
		if b.size <= fileRoom {
			break
		}
	}
	for _, fault := range api.Faults {
		b.omit(fault.Where, fault.Err)
	}
	for _, name := range api.Webhooks {
		b.omit("webhook "+name, errors.New("the API sends it, so there is nothing to call"))
	}
	b.Facts = b.facts(api)
	return b.Analysis, p.blanks
}

// A book gathers scenarios, and counts them.
type book struct {
	*corev1.Analysis
	// size is about that of the scenarios as indented JSON.
	size      int
	kinds     map[string]int
	variables map[string]bool
}

func (b *book) write(p *plan, op *spec.Operation) error {
	if b.size > fileRoom {
		return errors.New("the flow file is full; to test it, split the document")
	}
	base := p.newScript()
	c, err := base.prepare(op)
	if err != nil {
		return err
	}
	s := base.copy()
	s.exercise(c)
	if err := b.add(s, op, "valid", "works"); err != nil {
		return err
	}
	keep := func(s *script, tag, title string) {
		if err := b.add(s, op, tag, title); err != nil {
			b.omit(op.String()+", "+tag, err)
		}
	}
	if s = base.copy(); s.lifecycle(c) {
		keep(s, "crud", "makes what can be read, changed and deleted")
	}
	for _, r := range base.refusals(c) {
		s = base.copy()
		s.refuse(r)
		keep(s, r.tag, r.title)
	}
	return nil
}

func (b *book) add(s *script, op *spec.Operation, tag, title string) error {
	const perLine, perFlow = 12, 200
	all := slices.Concat(s.steps, s.after)
	if slices.ContainsFunc(all, func(step string) bool { return utf8.RuneCountInString(step) > flow.MaxStepLength }) {
		return errors.New("its request is too long for a step")
	}
	if op.Deprecated {
		s.tag("deprecated")
	}
	written := &corev1.Scenario{
		Name:   scenario.Literal(digest.Clip(scenario.Line(op.Method+" "+op.Path+" "+title), flow.MaxNameLength-20)),
		Origin: scenario.Line(op.String()), Steps: scenario.Steps(s.steps...), After: s.after, Notes: s.notes, Tags: append([]string{"api", tag}, s.tags...),
	}
	b.Scenarios, b.kinds[tag], b.size = append(b.Scenarios, written), b.kinds[tag]+1, b.size+perFlow
	for _, text := range slices.Concat(all, s.notes, written.GetTags(), []string{written.GetName(), written.GetOrigin()}) {
		b.size += perLine + len(text) + strings.Count(text, `"`) + strings.Count(text, `\`) + 5*strings.Count(text, "&")
	}
	for _, name := range flow.Variables(strings.Join(all, "\n")) {
		if !flow.IsGenerated(name) && !slices.Contains(s.defined, name) {
			b.variables[name] = true
		}
	}
	return nil
}

func (b *book) omit(origin string, why error) {
	reason := []rune(scenario.Line(why.Error()))
	reason[0] = unicode.ToUpper(reason[0])
	b.Omissions = append(b.Omissions, &corev1.Omission{Origin: scenario.Line(origin), Reason: string(reason) + "."})
}

func (b *book) facts(api *spec.API) []string {
	facts := []string{strings.TrimPrefix(digest.Clip(scenario.Line(api.Title), 100)+", "+api.Format, ", "), scenario.Count(len(api.Operations), "operation") + " on " + scenario.Count(api.Paths, "path")}
	if api.Files > 1 {
		facts[0] += ", in " + scenario.Count(api.Files, "file")
	}
	if n := len(api.Webhooks); n > 0 {
		facts[1] += ", and " + scenario.Count(n, "webhook")
	}
	if n := len(api.Schemes); n > 0 {
		facts = append(facts, scenario.Count(n, "security scheme")+": "+digest.Clip(scenario.Line(strings.Join(sortedKeys(api.Schemes), ", ")), 300))
	}
	var kinds []string
	for _, tag := range []string{"valid", "crud", "missing-field", "wrong-type", "boundary", "no-auth"} {
		if n := b.kinds[tag]; n > 0 {
			kinds = append(kinds, fmt.Sprintf("%d %s", n, tag))
		}
	}
	if kinds != nil {
		facts = append(facts, fmt.Sprintf("cases for %d of the operations: %s", b.kinds["valid"], strings.Join(kinds, ", ")))
	}
	if api.Swagger && kinds != nil {
		facts = append(facts, "Swagger 2.0 has no null, so a response's optional fields may be null")
	}
	if len(b.variables) > 0 {
		facts = append(facts, "a run needs "+series(sortedKeys(b.variables), "and")+", from --secret or --var")
	}
	return facts
}
