package intake

import (
	"maps"
	"slices"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A binding is what is known of a variable before the run.
type binding struct {
	name string
	// value is the whole value if it is settled: not generated, secret or read during the run.
	value   string
	settled bool
	// given is set for one from the run's options or the flow's row.
	given bool
	// variable is the flow's variable or the group's argument that sets it, if
	// one does, and from holds the bindings that its value uses.
	variable *corev1.FlowVariable
	step     *corev1.Step
	from     []*binding
}

// isShared is false if the value has a part that the flow itself generates.
func (b *binding) isShared() bool {
	return b != nil && !slices.ContainsFunc(flow.Variables(b.variable.GetValue()), flow.IsGenerated) && !slices.ContainsFunc(b.from, func(from *binding) bool { return !from.isShared() })
}

// A scope holds the variables that are sure to have a value at a step.
type scope map[string]*binding

// expand fills in what is settled; all is true if that is everything.
func (s scope) expand(text string) (expanded string, all bool) {
	values := map[string]string{}
	all = true
	for _, name := range flow.Variables(text) {
		if b := s[name]; b != nil && b.settled {
			values[name] = b.value
		} else {
			all = false
		}
	}
	return flow.Expand(text, values), all
}

func (s scope) bind(variable *corev1.FlowVariable) (*binding, error) {
	b := &binding{name: variable.GetName(), variable: variable, settled: true}
	values := map[string]string{}
	for _, name := range flow.Variables(variable.GetValue()) {
		source := s[name]
		if b.settled = b.settled && source != nil && source.settled; source != nil {
			b.from, values[name] = append(b.from, source), source.value
		}
	}
	var err error
	b.value, err = flow.Evaluate(variable, values)
	return b, err
}

// A walk goes through a flow in the order that it runs, keeping track of its variables.
type walk struct {
	flow     *corev1.Flow
	readings Readings
	// visit sees each plain step and condition, before what it defines is in scope.
	visit func(*corev1.Step, scope)
	// bound sees each of the flow's variables and each argument, with the
	// scope that its value is worked out in. step is nil for the former.
	bound func(step *corev1.Step, b *binding, s scope)
	err   error
}

// begin returns the scope before the first step.
func (w *walk) begin(variables, secrets map[string]string, handed []string) scope {
	s := scope{}
	for _, name := range handed {
		s[name] = &binding{name: name}
	}
	for name, value := range variables {
		s[name] = &binding{name: name, value: value, settled: true, given: true}
	}
	for name := range secrets {
		s[name] = &binding{name: name}
	}
	for _, variable := range w.flow.GetVariables() {
		if _, given := variables[variable.GetName()]; !given && secrets[variable.GetName()] == "" {
			s[variable.GetName()] = w.bind(nil, variable, s)
		}
	}
	return s
}

// run returns the scope after the last step. The after steps may use whatever any step could have set.
func (w *walk) run(start scope) scope {
	s := maps.Clone(start)
	own := slices.Concat(w.flow.GetBefore(), w.flow.GetSteps())
	w.steps(own, s)
	late := maps.Clone(s)
	for step := range flow.All(own) {
		for _, name := range w.readings[step].Defines {
			late[name] = &binding{name: name}
		}
	}
	w.steps(w.flow.GetAfter(), late)
	return s
}

func (w *walk) bind(step *corev1.Step, variable *corev1.FlowVariable, s scope) *binding {
	b, err := s.bind(variable)
	if err != nil && w.err == nil {
		w.err = flow.StepFault(w.flow, step, "build it from fewer others", "%v", err)
	}
	b.step = step
	w.bound(step, b, s)
	return b
}

func (w *walk) steps(steps []*corev1.Step, s scope) {
	for _, step := range steps {
		switch block := step.GetBlock().(type) {
		case *corev1.Step_Group:
			w.group(step, s)
		case *corev1.Step_Branch:
			w.visit(block.Branch.GetCondition(), s)
			w.branch(block.Branch, s)
		case *corev1.Step_Loop:
			if w.steps(block.Loop.GetSteps(), s); block.Loop.GetUntil() != nil {
				w.visit(block.Loop.GetUntil(), s)
			}
		default:
			w.visit(step, s)
			for _, name := range w.readings[step].Defines {
				s[name] = &binding{name: name}
			}
		}
	}
}

func (w *walk) group(step *corev1.Step, s scope) {
	outer := maps.Clone(s)
	for _, argument := range step.GetGroup().GetArguments() {
		s[argument.GetName()] = w.bind(step, argument, outer)
	}
	w.steps(step.GetGroup().GetSteps(), s)
	for _, argument := range step.GetGroup().GetArguments() {
		if s[argument.GetName()] = outer[argument.GetName()]; s[argument.GetName()] == nil {
			delete(s, argument.GetName())
		}
	}
}

// branch leaves in scope only what both ways give a value.
func (w *walk) branch(branch *corev1.StepBranch, s scope) {
	other := maps.Clone(s)
	w.steps(branch.GetThen(), s)
	w.steps(branch.GetOtherwise(), other)
	for name, b := range s {
		if other[name] == nil {
			delete(s, name)
		} else if other[name] != b {
			s[name] = &binding{name: name}
		}
	}
}
