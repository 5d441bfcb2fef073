package flowfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A group is a named list of steps for flows to use.
type group struct {
	name, description string
	line              int
	parameters        []string
	steps             []*item
}

func (d *decoder) addGroups(node *document.Node) error {
	if !document.IsObject(node) {
		return d.At(node, `write {"log in": ["Navigate to /login", "…"]}`, "groups must be names with steps")
	}
	for pair := range slices.Chunk(node.Content, 2) {
		g, body := &group{name: strings.TrimSpace(pair[0].Value), line: pair[0].Line}, document.Resolve(pair[1])
		if earlier := d.groups[g.name]; earlier != nil {
			return d.At(pair[0], "rename one of them", "the group %q is given twice, here and on line %d", g.name, earlier.line)
		}
		var err error
		if keys := d.groupKeys(g); document.IsList(body) {
			err = keys["steps"](body)
		} else {
			err = d.Fields(body, "a group", keys)
		}
		if err != nil {
			return err
		}
		if len(g.steps) == 0 {
			return d.At(pair[0], "add its steps", "the group %q has no steps", g.name)
		}
		d.groups[g.name] = g
	}
	return nil
}

func (d *decoder) groupKeys(g *group) readers {
	return readers{
		"description": d.text("description", &g.description),
		"steps":       d.stepList("steps", &g.steps, 0),
		"parameters": func(node *document.Node) error {
			for _, each := range oneOrMany(node) {
				name := document.Resolve(each).Value
				if !flow.IsVariableName(name) {
					return d.At(each, "list their names: "+flow.NameRule, "%q cannot be a parameter's name", name)
				}
				if g.parameters = append(g.parameters, name); len(g.parameters) > flow.MaxVariables {
					return d.At(each, "keep those that the steps use", "there are more than %d parameters", flow.MaxVariables)
				}
			}
			return nil
		},
	}
}

// follow splits a reference, which is NAME, FILE#NAME or FILE, and reads the file.
func (l *loader) follow(from *source, line int, reference string) (to *source, name string, err error) {
	file, name, _ := strings.Cut(reference, "#")
	if file = strings.TrimSpace(file); !isFlowFile(file) {
		return from, reference, nil
	}
	path := beside(from.path, file)
	if to = l.source(path); to.absent {
		return nil, "", from.missing(line, path)
	}
	return to, strings.TrimSpace(name), to.err
}

func (s *source) fault(line int, fix, format string, args ...any) error {
	return &document.Error{File: s.path, Line: line, Problem: fmt.Sprintf(format, args...), Fix: fix}
}

func (s *source) missing(line int, path string) error {
	return s.fault(line, "check the path; it is relative to this file", "there is no file %s", path)
}

// expandGroups finds what is wrong with a file's groups, whether or not a flow uses them.
func (l *loader) expandGroups(src *source) error {
	for _, name := range slices.Sorted(maps.Keys(src.groups)) {
		e := &expansion{loader: l, flow: &corev1.Flow{File: src.path}, inside: []*group{src.groups[name]}}
		if _, err := e.steps(src.groups[name].steps, setting{source: src, depth: 1}); err != nil {
			return err
		}
	}
	return nil
}

// An expansion fills in the groups of one flow. It stops at the first step past
// a limit, so groups that use one another many times over cost nothing.
type expansion struct {
	*loader
	flow  *corev1.Flow
	count int
	// inside holds the groups around the current step, outermost first.
	inside []*group
}

// A setting is what a step takes from the blocks around it.
type setting struct {
	source *source
	policy corev1.ScreenshotPolicy
	soft   bool
	depth  int
}

func (e *expansion) steps(items []*item, around setting) ([]*corev1.Step, error) {
	var steps []*corev1.Step
	for _, each := range items {
		step, err := e.step(each, around)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return steps, nil
}

func (e *expansion) step(it *item, around setting) (*corev1.Step, error) {
	if e.count++; e.count > flow.MaxSteps {
		return nil, flow.Fault(e.flow, 0, "split it into several", "the flow has more than %d steps, counting those in blocks and groups", flow.MaxSteps)
	}
	if around.depth > flow.MaxDepth {
		return nil, around.source.fault(it.line, "flatten them", "blocks and groups are nested more than %d deep", flow.MaxDepth)
	}
	worded := func(text string) *corev1.Step {
		step := &corev1.Step{Text: text, Line: uint32(it.line)}
		if around.source.path != e.flow.GetFile() {
			step.File = around.source.path
		}
		return step
	}
	step := worded(it.text)
	step.Screenshot, step.Soft = cmp.Or(it.policy, around.policy), it.soft || around.soft
	inner := setting{source: around.source, policy: step.GetScreenshot(), soft: step.GetSoft(), depth: around.depth + 1}
	if it.use != "" {
		return step, e.use(it, step, inner)
	}
	if g, arguments := e.glossary.stepsFor(it.text); g != nil && it.steps == nil {
		return step, e.enter(g, e.glossary.source, &item{line: it.line, arguments: arguments}, step, inner)
	}
	steps, err := e.steps(it.steps, inner)
	if err != nil {
		return nil, err
	}
	switch {
	case it.condition != "":
		branch := &corev1.StepBranch{Condition: worded(it.condition), Then: steps}
		step.Block = &corev1.Step_Branch{Branch: branch}
		branch.Otherwise, err = e.steps(it.otherwise, inner)
	case it.times > 0:
		loop := &corev1.StepLoop{Steps: steps, Times: it.times}
		if step.Block = (&corev1.Step_Loop{Loop: loop}); it.until != "" {
			loop.Until = worded(it.until)
		}
	case len(steps) > 0:
		step.Block = &corev1.Step_Group{Group: &corev1.StepGroup{Steps: steps}}
	}
	return step, err
}

func (e *expansion) use(it *item, step *corev1.Step, inner setting) error {
	from := inner.source
	to, name, err := e.follow(from, it.line, it.use)
	if err != nil {
		return err
	}
	g := to.groups[name]
	if g == nil {
		fix := `define it under "groups", or name its file too: shared.yaml#log in`
		if len(to.groups) > 0 {
			fix = document.Suggest(name, slices.Sorted(maps.Keys(to.groups)))
		}
		return from.fault(it.line, fix, "%s has no group %q", to.path, name)
	}
	step.Text = fmt.Sprintf("Use the group '%s'", g.name)
	return e.enter(g, to, it, step, inner)
}

// enter makes step the block of a group, which is in the file to.
func (e *expansion) enter(g *group, to *source, it *item, step *corev1.Step, inner setting) error {
	from := inner.source
	if at := slices.Index(e.inside, g); at >= 0 {
		var circle []string
		for _, each := range e.inside[at:] {
			circle = append(circle, each.name)
		}
		return from.fault(it.line, "use repeat to do something again", "the group %q uses itself: %s → %[1]s", g.name, strings.Join(circle, " → "))
	}
	if err := checkArguments(from, it, g); err != nil {
		return err
	}
	e.inside, inner.source = append(e.inside, g), to
	steps, err := e.steps(g.steps, inner)
	e.inside = e.inside[:len(e.inside)-1]
	step.Block = &corev1.Step_Group{Group: &corev1.StepGroup{Steps: steps, Arguments: it.arguments}}
	return err
}

func checkArguments(from *source, it *item, g *group) error {
	given := map[string]bool{}
	for _, argument := range it.arguments {
		if given[argument.GetName()] = true; !slices.Contains(g.parameters, argument.GetName()) {
			fix := `list it under the group's "parameters"`
			if len(g.parameters) > 0 {
				fix = document.Suggest(argument.GetName(), g.parameters)
			}
			return from.fault(it.line, fix, "the group %q has no parameter %q", g.name, argument.GetName())
		}
	}
	for _, name := range g.parameters {
		if !given[name] {
			return from.fault(it.line, fmt.Sprintf(`add "with": {"%s": "…"}`, name), "the group %q needs a value for %s", g.name, name)
		}
	}
	return nil
}
