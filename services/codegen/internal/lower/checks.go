package lower

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/services/codegen/internal/program"
)

// A claim is a check as page.js judges it: by("heading") "is" "Orders".
type claim struct {
	of   program.Selector
	verb string
	want program.Text
}

func (c claim) args() []program.Expr { return []program.Expr{c.of, program.Literal(c.verb), c.want} }

func (c claim) denied(is bool) claim {
	first, rest, _ := strings.Cut(c.verb, " ")
	switch {
	case !is:
	case first == "is":
		c.verb = strings.TrimSpace("is not " + rest)
	default:
		c.verb = strings.TrimSpace("does not " + strings.Replace(strings.TrimSuffix(first, "s"), "che", "ch", 1) + " " + rest)
	}
	return c
}

var (
	operators = map[corev1.Operator]string{
		corev1.Operator_OPERATOR_EQUALS: "is", corev1.Operator_OPERATOR_CONTAINS: "shows", corev1.Operator_OPERATOR_SAYS: "says",
		corev1.Operator_OPERATOR_STARTS_WITH: "starts with", corev1.Operator_OPERATOR_ENDS_WITH: "ends with", corev1.Operator_OPERATOR_MATCHES: "matches",
		corev1.Operator_OPERATOR_MORE: "is more than", corev1.Operator_OPERATOR_LESS: "is less than", corev1.Operator_OPERATOR_AT_LEAST: "is at least",
		corev1.Operator_OPERATOR_AT_MOST: "is at most", corev1.Operator_OPERATOR_SAME_NUMBER: "is as much as",
	}
	states = []corev1.State{
		corev1.State_STATE_CHECKED, corev1.State_STATE_SELECTED, corev1.State_STATE_DISABLED, corev1.State_STATE_FOCUSED,
		corev1.State_STATE_EXPANDED, corev1.State_STATE_EMPTY, corev1.State_STATE_READ_ONLY, corev1.State_STATE_REQUIRED,
	}
	// What RE2 and JavaScript read differently, and variables.
	unportable = regexp.MustCompile(`\(\?[^:]|\[:|\\[pPAzQC]|\\x\{|\$\{`)
)

// claims returns what must all hold for a check to.
func (l *lowering) claims(check *corev1.Check) ([]claim, error) {
	c, err := claim{of: program.Selector{{Kind: "page"}}}, error(nil)
	unsupported := noCounterpart(&corev1.Instruction{Kind: &corev1.Instruction_Check{Check: check}})
	switch kind := check.GetKind().(type) {
	case *corev1.Check_Text:
		if c.verb, c.want = "shows", l.text(kind.Text.GetText()); kind.Text.GetWithin() != nil {
			c.of, err = l.described(kind.Text.GetWithin(), "section")
		}
	case *corev1.Check_Order:
		if c.verb, c.want = "shows in order", l.text(strings.Join(kind.Order.GetTexts(), "\n")); kind.Order.GetWithin() != nil {
			c.of, err = l.described(kind.Order.GetWithin(), "section")
		}
	case *corev1.Check_Visible:
		c.of, err = l.described(kind.Visible, "control")
		c.verb = "is visible"
	case *corev1.Check_Content:
		if kind.Content.GetAttribute() != "" {
			return nil, unsupported
		}
		if c.of, err = l.described(kind.Content.GetTarget(), "value"); err == nil {
			c, err = l.compared(c.of, kind.Content.GetComparison())
		}
	case *corev1.Check_Url:
		c, err = l.compared(program.Selector{{Kind: "url"}}, kind.Url)
	case *corev1.Check_Title:
		c, err = l.compared(program.Selector{{Kind: "title"}}, kind.Title)
	case *corev1.Check_State:
		state := kind.State.GetState()
		if !slices.Contains(states, state) {
			return nil, unsupported
		}
		usual := map[bool]string{true: "checkbox", false: "control"}[state == corev1.State_STATE_CHECKED]
		c.of, err = l.described(kind.State.GetTarget(), usual)
		c.verb = "is " + wordFor(state, "STATE_")
	case *corev1.Check_Count:
		return l.count(kind.Count, check.GetNegated())
	case *corev1.Check_Judgement:
		return nil, errors.New("only a model can judge it, and no run has left plain checks in its place")
	default:
		return nil, unsupported
	}
	if err != nil {
		return nil, err
	}
	if check.GetAvailable() || check.GetNegated() && (check.GetOrder() != nil || check.GetText().GetTentative() || check.GetVisible().GetTentative()) {
		return nil, unsupported
	}
	// These two leave out a toast that came and went.
	if c = c.denied(check.GetNegated()); c.verb == "does not show" && check.GetChange() {
		c.verb = "no longer shows"
	} else if c.verb == "shows" && check.GetStill() {
		c.verb = "still shows"
	} else if c.verb == "is not visible" && check.GetChange() {
		c.verb = "no longer is visible"
	}
	return []claim{c}, nil
}

func (l *lowering) compared(of program.Selector, with *corev1.Comparison) (claim, error) {
	c := claim{of, operators[with.GetOperator()], l.text(with.GetText())}
	if offset := with.GetOffset(); offset != 0 {
		c.verb += ", plus " + strconv.FormatFloat(offset, 'f', -1, 64)
	}
	if c.verb == "matches" && unportable.MatchString(with.GetText()) {
		return c, fmt.Errorf("a browser would read the pattern %s in another way", with.GetText())
	}
	return c, nil
}

// counted reads a bare noun, as in "3 tasks", as the rows of the list of that name.
func (l *lowering) counted(t *corev1.Target) (program.Selector, error) {
	selector, err := l.described(t, "noun")
	if last := len(selector) - 1; err == nil && selector[last].Kind == "noun" {
		if t.GetQuoted() || t.GetWithin() != nil {
			return nil, vague(t)
		}
		selector = append(selector[:last], program.Part{Kind: "list", Name: selector[last].Name}, part("row", ""))
	}
	return append(selector, part("count", "")), err
}

func (l *lowering) count(check *corev1.CountCheck, negated bool) (all []claim, err error) {
	of, err := l.counted(check.GetTarget())
	if err != nil {
		return nil, err
	}
	bound := func(verb string, n uint32) { all = append(all, claim{of, verb, l.text(fmt.Sprint(n))}) }
	switch {
	case check.GetComparison() != nil:
		c, err := l.compared(of, check.GetComparison())
		return []claim{c.denied(negated)}, err
	case check.Max != nil && check.GetMin() == check.GetMax():
		bound("is", check.GetMin())
	default:
		if check.GetMin() > 0 || check.Max == nil {
			bound("is at least", check.GetMin())
		}
		if check.Max != nil {
			bound("is at most", check.GetMax())
		}
	}
	if negated && len(all) > 1 {
		return nil, errors.New("the project has no way to check that a count is outside a range")
	}
	all[0] = all[0].denied(negated)
	return all, nil
}

// native has, for some kinds and verbs, a call that a framework may write as an assertion of its own, which is no weaker.
var native = map[[2]string]string{
	{"button", "is visible"}: "expectVisible", {"link", "is visible"}: "expectVisible", {"field", "is visible"}: "expectVisible", {"heading", "is visible"}: "expectVisible",
	{"checkbox", "is checked"}: "expectChecked", {"checkbox", "is not checked"}: "expectUnchecked", {"field", "is"}: "expectValue",
	{"button", "is disabled"}: "expectDisabled", {"field", "is focused"}: "expectFocused",
}

func (l *lowering) verify(check *corev1.Check) (body []program.Statement, err error) {
	if check.GetAny() != nil {
		return l.verifyAny(check)
	}
	claims, err := l.claims(check)
	for _, c := range claims {
		if op := native[[2]string{c.of[len(c.of)-1].Kind, c.verb}]; op != "" && !l.soft && !l.framed && check.GetTimeout() == nil && !l.hasSecret(c.want) {
			call := program.Do(op, program.Locator{Selector: c.of})
			if c.want != nil {
				call.Args = append(call.Args, c.want)
			}
			body = append(body, call)
		} else {
			body = append(body, l.assert(c, program.Number(check.GetTimeout().AsDuration().Milliseconds())))
		}
	}
	return body, err
}

func (l *lowering) assert(c claim, timeout program.Number) *program.Call {
	call := program.Do("verify", c.args()...)
	if timeout > 0 {
		call.Args = append(call.Args, timeout)
	}
	if l.soft {
		call.Op, l.anySoft = "verifySoftly", true
	}
	return call
}

// verifyAny waits for the last option unless one of the others holds on the settled page.
func (l *lowering) verifyAny(check *corev1.Check) (body []program.Statement, err error) {
	options := check.GetAny().GetOptions()
	if check.GetNegated() || check.GetTimeout() != nil {
		return nil, noCounterpart(&corev1.Instruction{Kind: &corev1.Instruction_Check{Check: check}})
	}
	others, err := l.anyHolds(options[:len(options)-1])
	for _, each := range options[len(options)-1].GetChecks() {
		made, problem := l.verify(each)
		body, err = append(body, made...), errors.Join(err, problem)
	}
	return []program.Statement{program.If{Condition: program.Not(others), Then: body}}, err
}

func (l *lowering) anyHolds(options []*corev1.AllChecks) (program.Expr, error) {
	either := program.Logic{Op: "or"}
	for _, option := range options {
		holds, err := l.allHold(option.GetChecks())
		if err != nil {
			return nil, err
		}
		either.Operands = append(either.Operands, holds)
	}
	return either, nil
}

func (l *lowering) allHold(checks []*corev1.Check) (program.Expr, error) {
	all := program.Logic{Op: "and"}
	for _, check := range checks {
		if check.GetAny() != nil && !check.GetNegated() {
			either, err := l.anyHolds(check.GetAny().GetOptions())
			if err != nil {
				return nil, err
			}
			all.Operands = append(all.Operands, either)
			continue
		}
		claims, err := l.claims(check)
		if err != nil {
			return nil, err
		}
		for _, c := range claims {
			all.Operands = append(all.Operands, program.Do("holds", c.args()...))
		}
	}
	return all, nil
}

// condition returns what a branch or a loop judges.
func (l *lowering) condition(step *corev1.Step) program.Expr {
	l.step = step
	if problem := l.problems[step]; problem != nil {
		return l.gap(problem)
	}
	all := program.Logic{Op: "and"}
	for _, in := range l.instructions[step] {
		holds, err := program.Expr(nil), noCounterpart(in)
		if in.GetCheck() != nil {
			l.unchecked = nil
			holds, err = l.allHold([]*corev1.Check{in.GetCheck()})
		} else if responseVerbs[in.GetResponse().GetTest()] != "" {
			holds, err = program.Do("holds", l.responseClaim(in.GetResponse()).args()...), nil
		}
		if err != nil {
			return l.gap(err)
		}
		all.Operands = append(all.Operands, holds)
	}
	return all
}
