package lower

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/address"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/services/codegen/internal/program"
)

func just(statements ...program.Statement) ([]program.Statement, error) { return statements, nil }

// noCounterpart is the reason for most gaps.
func noCounterpart(in *corev1.Instruction) error {
	return fmt.Errorf("the project has nothing that stands for: %s", grammar.Describe(in))
}

var moves = map[corev1.Move]string{corev1.Move_MOVE_RELOAD: "reload", corev1.Move_MOVE_BACK: "back", corev1.Move_MOVE_FORWARD: "forward", corev1.Move_MOVE_STAY: "settle"}

func (l *lowering) instruction(in *corev1.Instruction) ([]program.Statement, error) {
	switch kind := in.GetKind().(type) {
	case *corev1.Instruction_Navigate:
		if op := moves[kind.Navigate.GetMove()]; op != "" {
			return just(program.Do(op))
		}
		return just(program.Do("open", l.text(absolute(kind.Navigate.GetUrl()))))
	case *corev1.Instruction_Interact:
		return l.interact(in)
	case *corev1.Instruction_Check:
		return l.verify(kind.Check)
	case *corev1.Instruction_Pause:
		return just(program.Do("pause", program.Number(kind.Pause.AsDuration().Milliseconds())))
	case *corev1.Instruction_Screenshot:
		return just(program.Do("screenshot"))
	case *corev1.Instruction_Conditional:
		condition, err := l.allHold(kind.Conditional.GetCondition())
		if err != nil {
			return nil, err
		}
		return just(program.If{Condition: condition, Then: l.sequence(kind.Conditional.GetThen()), Else: l.sequence(kind.Conditional.GetOtherwise())})
	case *corev1.Instruction_Capture:
		return l.capture(in)
	case *corev1.Instruction_Request:
		return l.request(kind.Request)
	case *corev1.Instruction_Response:
		return l.response(kind.Response)
	case *corev1.Instruction_Prohibition:
		return nil, nil // It binds a model, and none runs.
	case *corev1.Instruction_Goal:
		return nil, errors.New("no run has reached this goal yet: run it with a model first")
	}
	if size := in.GetBrowser().GetResize(); size != nil {
		return just(l.resize(size.GetWidth(), size.GetHeight()))
	} else if choice := in.GetBrowser().GetSwitchTab(); choice.GetOtherwise() != nil && choice.GetRole() == corev1.TabRole_TAB_ROLE_UNSPECIFIED {
		// A test ends if a second tab opens, so the words can only mean the page's own.
		click := &corev1.Interact{Target: choice.GetOtherwise(), Gesture: &corev1.Gesture{Kind: &corev1.Gesture_Click{Click: &corev1.Click{}}}}
		return l.interact(&corev1.Instruction{Kind: &corev1.Instruction_Interact{Interact: click}})
	}
	return nil, noCounterpart(in)
}

// absolute gives a scheme to an address that starts with a host, and leaves a path as it is.
func absolute(ref string) string {
	resolved, _ := address.Resolve("", ref)
	return cmp.Or(resolved, ref)
}

func (l *lowering) capture(in *corev1.Instruction) ([]program.Statement, error) {
	var from program.Selector
	var err error
	switch of := in.GetCapture().GetOf().(type) {
	case *corev1.Capture_Content:
		from, err = l.described(of.Content, "value")
	case *corev1.Capture_Count:
		from, err = l.counted(of.Count)
	case *corev1.Capture_Url:
		from = program.Selector{{Kind: "url"}}
	case *corev1.Capture_Title:
		from = program.Selector{{Kind: "title"}}
	default:
		err = noCounterpart(in)
	}
	if err != nil {
		return nil, err
	}
	return just(l.assign(in.GetCapture().GetVariable(), program.Do("read", from)))
}

func (l *lowering) interact(instruction *corev1.Instruction) ([]program.Statement, error) {
	in, earlier := instruction.GetInteract(), l.trigger
	body, err := l.gesture(instruction)
	if err != nil {
		return nil, err
	}
	if in.GetOptional() {
		there, err := l.located(in, in.GetTarget(), "control")
		if err != nil {
			return nil, err
		}
		body = []program.Statement{program.If{Condition: program.Do("holds", there.Selector, program.Literal("is visible")), Then: body}}
	}
	if earlier != nil && l.answer(in, earlier) {
		return just(program.If{Condition: program.Not(program.Do("answeredDialog")), Then: body})
	}
	l.trigger = &program.Call{}
	return slices.Insert(body, 0, program.Statement(l.trigger)), nil
}

// answer has the gesture before this one expect the browser's own dialog, if this one may be meant for that.
func (l *lowering) answer(in *corev1.Interact, trigger *program.Call) bool {
	target := in.GetTarget()
	name, within := strings.ToLower(target.GetName()), target.GetWithin()
	inDialog := within.GetKind() == corev1.Kind_KIND_DIALOG || within.GetKindWord() == "alert"
	if l.sightings[in] != nil || target.GetAnchor() != nil || within != nil && !inDialog {
		return false
	}
	accept, text := program.Bool(true), program.Expr(program.Literal(""))
	if trigger.Op != "" {
		text = trigger.Args[1]
	}
	switch fill, types := in.GetGesture().GetKind().(*corev1.Gesture_Fill); {
	case types && (inDialog && name == "" || name == "prompt"):
		text = l.text(fill.Fill)
	case in.GetGesture().GetClick() == nil:
		return false
	case target.GetDuty() == corev1.Duty_DUTY_CANCEL, target.GetDuty() == corev1.Duty_DUTY_CLOSE, name == "cancel":
		accept = false
		fallthrough
	case target.GetDuty() == corev1.Duty_DUTY_CONFIRM, name == "ok":
		l.trigger = nil
	default:
		return false
	}
	*trigger = *program.Do("onDialog", accept, text)
	return true
}

// farEnough scrolls any page to its end.
const farEnough = 1 << 24

func (l *lowering) gesture(instruction *corev1.Instruction) ([]program.Statement, error) {
	in := instruction.GetInteract()
	on := func(op, kind string, more ...program.Expr) ([]program.Statement, error) {
		locator, err := l.located(in, in.GetTarget(), kind)
		return []program.Statement{program.Do(op, append([]program.Expr{locator}, more...)...)}, err
	}
	switch g := in.GetGesture().GetKind().(type) {
	case *corev1.Gesture_Click:
		switch {
		case g.Click.GetDouble():
			return on("doubleClick", "control")
		case g.Click.GetRight():
			return on("rightClick", "control")
		case !g.Click.GetNewTab():
			return on("click", "control")
		}
	case *corev1.Gesture_Fill:
		switch seen := l.sightings[in]; {
		case in.PasswordOf != nil:
			password, err := l.passwordOf(in.GetPasswordOf())
			if err != nil {
				return nil, err
			}
			return on("fill", "field", password)
		case seen.GetOpens() || seen.GetElement().GetTag() == "select" || in.GetTarget().GetKind() == corev1.Kind_KIND_DROPDOWN:
			return on("choose", "dropdown", l.text(g.Fill))
		case !in.GetGesture().GetAppend():
			return on("fill", "field", l.text(g.Fill))
		}
	case *corev1.Gesture_Choose:
		if !g.Choose.GetRemove() {
			return l.choose(in)
		}
	case *corev1.Gesture_SetChecked:
		if g.SetChecked {
			return on("check", "checkbox")
		}
		return on("uncheck", "checkbox")
	case *corev1.Gesture_Press:
		presses := []program.Statement{program.Do("press", program.Literal(g.Press.GetKey()))}
		if times := int(g.Press.GetTimes()); times > 1 {
			presses = []program.Statement{program.Repeat{Times: times, Body: presses}}
		}
		if in.GetTarget() == nil || in.GetTarget().GetFocused() {
			return presses, nil
		}
		focus, err := on("focus", "control")
		return append(focus, presses...), err
	case *corev1.Gesture_Hover:
		return on("hover", "control")
	case *corev1.Gesture_Drag:
		to, err := l.located(nil, in.GetDestination(), "control")
		if err != nil {
			return nil, err
		}
		return on("drag", "control", to)
	case *corev1.Gesture_Scroll:
		pixels := program.Number(g.Scroll.GetPixels())
		if g.Scroll.GetToEnd() {
			pixels = farEnough
		}
		if direction := g.Scroll.GetDirection(); direction == corev1.Direction_DIRECTION_UNSPECIFIED && in.GetTarget() != nil && !g.Scroll.GetToEnd() {
			return on("scrollTo", "control")
		} else if in.GetTarget() == nil {
			return just(program.Do("scroll", program.Literal(wordFor(direction, "DIRECTION_")), pixels))
		}
	}
	return nil, noCounterpart(instruction)
}

func (l *lowering) choose(in *corev1.Interact) ([]program.Statement, error) {
	target, seen := in.GetTarget(), l.sightings[in]
	within := target.GetWithin()
	isDropdown := within.GetKind() == corev1.Kind_KIND_DROPDOWN || within.GetKind() == corev1.Kind_KIND_FIELD || within != nil && within.GetKind() == corev1.Kind_KIND_UNSPECIFIED
	if !seen.GetOpens() && (!isDropdown || seen.GetElement().GetRole() == "radio") {
		option, err := l.located(in, target, "option")
		return []program.Statement{program.Do("click", option)}, err
	}
	if target.GetName() == "" || target.GetOrdinal() != 0 {
		return nil, errors.New("an option is chosen only by its name")
	}
	if !seen.GetOpens() {
		in = nil // What is remembered is not the dropdown.
	}
	dropdown, err := l.located(in, within, "dropdown")
	return []program.Statement{program.Do("choose", dropdown, l.text(target.GetName()))}, err
}

// wordFor is an enum's value as page.js spells it.
func wordFor(value fmt.Stringer, prefix string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(value.String(), prefix), "_", "-"))
}
