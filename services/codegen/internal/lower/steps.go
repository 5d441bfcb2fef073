package lower

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/qamesh/qamesh/libs/flow"
	codegenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/codegen/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/services/codegen/internal/program"
)

// A lowering makes one flow's function.
type lowering struct {
	*suite
	variables
	readings
	flow *corev1.Flow
	role program.Role
	// step is the one in hand; nil for the success criteria.
	step          *corev1.Step
	soft, anySoft bool
	// framed is set if an element of the flow is known to be in a frame.
	framed        bool
	width, height uint32
	// trigger stands before the last gesture, for the answer to a dialog that it may open.
	trigger *program.Call
	// unchecked fails the last request if its status is an error, unless a step checks that.
	unchecked *program.Call
}

func newLowering(s *suite, source *codegenv1.Source, role program.Role) *lowering {
	f := source.GetFlow()
	l := &lowering{suite: s, flow: f, role: role, readings: read(f, s.memories)}
	l.variables = newVariables(source, l.captured, s.need)
	for _, seen := range l.sightings {
		l.framed = l.framed || len(seen.GetElement().GetFrames()) > 0
	}
	return l
}

// The viewport that a test starts with.
const usualWidth, usualHeight = 1280, 720

func (l *lowering) function(login *program.Function) *program.Function {
	var body []program.Statement
	if login != nil {
		body = append(body, program.Use{Helper: login})
	} else if l.flow.GetLogin() != nil {
		body = append(body, l.gapAt(l.flow.GetLine(), "login", errors.New("a saved login is not exported: name the flow that logs in")))
	}
	if base := l.flow.GetBaseUrl(); base != l.BaseURL || login != nil && l.sources[l.source.GetLogin()-1].GetFlow().GetBaseUrl() != base {
		body = append(body, program.Do("useBase", l.text(base)))
	}
	for _, key := range flow.PlatformKeys[1:] {
		if flow.Setting(l.flow.GetPlatform(), key) != "" {
			body = append(body, l.gapAt(l.flow.GetLine(), key, errors.New("the setting is not exported: give it in the project's own configuration")))
		}
	}
	if l.flow.GetProgram() != nil {
		body = append(body, l.gapAt(l.flow.GetLine(), "setup or command", errors.New("only what a browser does is exported")))
	}
	l.width, l.height = usualWidth, usualHeight
	if viewport := l.flow.GetViewport(); viewport != nil {
		body = append(body, l.resize(viewport.GetWidth(), viewport.GetHeight()))
	}
	if l.needsPage() {
		body = append(body, program.Do("open", program.Literal("")))
	}
	main := l.steps(slices.Concat(l.flow.GetBefore(), l.flow.GetSteps()), false)
	if l.flow.GetSuccessCriteria() != "" {
		main = append(main, l.plain(nil))
	}
	after := l.steps(l.flow.GetAfter(), true)
	if l.role == program.BeforeAll {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(l.source.GetHandedOn()))) {
			after = append(after, program.Do("keep", program.Literal(name), l.value(name)))
		}
	}
	if after != nil {
		main = []program.Statement{program.Finally{Body: main, After: after}}
	}
	if body = append(body, main...); l.anySoft {
		body = append(body, program.Do("assertSoftChecks"))
	}
	if l.role == program.Helper && (l.width != usualWidth || l.height != usualHeight) {
		body = append(body, l.resize(usualWidth, usualHeight))
	}
	return &program.Function{Role: l.role, Title: l.flow.GetName(), Locals: l.locals, Body: body}
}

// needsPage is true if the flow uses a page before it has opened one.
func (l *lowering) needsPage() bool {
	for step := range flow.All(flow.Whole(l.flow)) {
		for instruction := range grammar.All(l.instructions[cmp.Or(flow.Condition(step), step)]) {
			if !flow.IsOffPage(instruction) {
				return !flow.OpensPage(instruction)
			}
		}
	}
	return slices.ContainsFunc(l.instructions[nil], func(in *corev1.Instruction) bool { return !flow.IsOffPage(in) })
}

func (l *lowering) resize(width, height uint32) program.Statement {
	l.width, l.height = cmp.Or(width, l.width), cmp.Or(height, l.height)
	return program.Do("resize", program.Number(l.width), program.Number(l.height))
}

// steps skips, when cleaning up, a step whose variable never got its value.
func (l *lowering) steps(steps []*corev1.Step, cleaning bool) (body []program.Statement) {
	cleaning = cleaning || l.role == program.AfterAll
	outer := l.soft
	defer func() { l.soft = outer }()
	for _, step := range steps {
		l.soft = outer || step.GetSoft()
		switch block := step.GetBlock().(type) {
		case *corev1.Step_Group:
			scope := maps.Clone(l.scope)
			body = slices.Concat(body, l.bind(block.Group.GetArguments()), l.steps(block.Group.GetSteps(), cleaning))
			for _, argument := range block.Group.GetArguments() {
				l.scope[argument.GetName()] = scope[argument.GetName()]
			}
		case *corev1.Step_Branch:
			condition := l.condition(block.Branch.GetCondition())
			body = append(body, program.If{Condition: condition, Then: l.steps(block.Branch.GetThen(), cleaning), Else: l.steps(block.Branch.GetOtherwise(), cleaning)})
		case *corev1.Step_Loop:
			l.unchecked = nil
			loop := program.Repeat{Times: int(block.Loop.GetTimes()), Body: l.steps(block.Loop.GetSteps(), cleaning)}
			if until := block.Loop.GetUntil(); until == nil {
				body = append(body, loop)
			} else {
				loop.Body = append(loop.Body, program.If{Condition: l.condition(until), Then: []program.Statement{program.Break{}}})
				body = append(body, loop, l.plain(until))
			}
		default:
			made := l.plain(step)
			if unset := l.mayBeUnset(step.GetText()); cleaning && unset != nil {
				made = program.If{Condition: program.Logic{Op: "and", Operands: unset}, Then: []program.Statement{made}}
			}
			body = append(body, made)
		}
		if step.GetBranch() != nil || step.GetLoop() != nil {
			l.unchecked = nil
		}
	}
	return body
}

func (l *lowering) plain(step *corev1.Step) program.Statement {
	l.step = step
	if problem := l.problems[step]; problem != nil {
		return program.Step{Title: l.title(), Body: []program.Statement{l.gap(problem)}}
	}
	return program.Step{Title: l.title(), Body: l.sequence(l.instructions[step])}
}

func (l *lowering) title() string { return cmp.Or(l.step.GetText(), l.flow.GetSuccessCriteria()) }

func (l *lowering) gap(reason error) *program.Call {
	return l.gapAt(cmp.Or(l.step.GetLine(), l.flow.GetLine()), l.title(), reason)
}

func (l *lowering) gapAt(line uint32, text string, reason error) *program.Call {
	origin := memory.FlowName(l.flow)
	if file := cmp.Or(l.step.GetFile(), l.flow.GetFile()); file != "" && line > 0 {
		origin = fmt.Sprintf("%s (%s:%d)", origin, memory.FileName(&corev1.Flow{File: file}), line)
	}
	if l.once(origin, text, reason.Error()) {
		l.Gaps = append(l.Gaps, &corev1.Omission{Origin: origin, Text: text, Reason: reason.Error()})
	}
	return program.Do("notExported", program.Literal(reason.Error()))
}

// sequence lets the page settle between a gesture and what follows it, as it does between steps.
func (l *lowering) sequence(instructions []*corev1.Instruction) (body []program.Statement) {
	for i, in := range instructions {
		if in.GetResponse() == nil {
			l.unchecked = nil
		}
		made, err := l.instruction(in)
		if err != nil {
			made = []program.Statement{l.gap(err)}
		}
		if body = append(body, made...); i+1 < len(instructions) && stirs(in) {
			body = append(body, program.Do("settleBetween"))
		}
	}
	return body
}

func stirs(in *corev1.Instruction) bool {
	_, types := in.GetInteract().GetGesture().GetKind().(*corev1.Gesture_Fill)
	return in.GetInteract() != nil && !types || in.GetConditional() != nil || in.GetNavigate().GetMove() > corev1.Move_MOVE_HOME
}
