package portal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

// The editor has a flat row for each step, and for the head of each block, with how deep it stands.

// The kinds of row.
const plainRow, ifRow, elseRow, repeatRow, useRow, sectionRow = "step", "if", "else", "repeat", "use", "section"

// A row's text is also a condition, or a loop's until.
type row struct {
	kind                     string
	depth                    int
	text, times, group, with string
	screenshot               corev1.ScreenshotPolicy
	soft                     bool
}

func flatten(steps []*gatewayv1.Step, depth int) (rows []row) {
	for _, s := range steps {
		r := row{kind: plainRow, depth: depth, text: s.GetText() + s.GetIf() + s.GetUntil(), group: s.GetGroupId(), with: kit.WritePairs(s.GetWith()), screenshot: s.GetScreenshot(), soft: s.GetSoft()}
		switch {
		case s.GetIf() != "":
			r.kind = ifRow
		case s.GetRepeat() > 0:
			r.kind, r.times = repeatRow, fmt.Sprint(s.GetRepeat())
		case r.group != "":
			r.kind = useRow
		case len(s.GetSteps()) > 0:
			r.kind = sectionRow
		}
		if rows = append(append(rows, r), flatten(slices.Concat(s.GetThen(), s.GetSteps()), depth+1)...); len(s.GetElse()) > 0 {
			rows = append(append(rows, row{kind: elseRow, depth: depth}), flatten(s.GetElse(), depth+1)...)
		}
	}
	return rows
}

// rowsOf reads those of one list, such as "before".
func rowsOf(form kit.Form, list string) (rows []row) {
	for i, kind := range form.Values[list+".kind"] {
		get := func(name string) string { return strings.TrimSpace(form.At(list+"."+name, i)) }
		rows = append(rows, row{kind, int(number(get("depth"))), get("text"), get("times"), get("group"), get("with"), corev1.ScreenshotPolicy(number(get("screenshot"))), get("soft") != ""})
	}
	return rows
}

// An outline makes steps of rows. It leaves out those with nothing typed.
type outline struct {
	list string
	rows []row
	next int
	err  error
}

func readSteps(form kit.Form, list string) ([]*gatewayv1.Step, error) {
	o := &outline{list: list, rows: rowsOf(form, list)}
	steps := o.steps(0)
	return steps, o.err
}

func (o *outline) refuse(at int, problem string) {
	o.err = cmp.Or(o.err, call.Invalid(fmt.Sprintf("%s.text[%d]", o.list, at), "row %d: %s", at+1, problem))
}

func (o *outline) steps(depth int) (steps []*gatewayv1.Step) {
	for o.err == nil && o.next < len(o.rows) && o.rows[o.next].depth >= depth {
		at := o.next
		if o.next++; o.rows[at].depth > depth {
			o.refuse(at, "it is indented, but the row above it starts no block")
		} else if depth > flow.MaxDepth {
			o.refuse(at, fmt.Sprintf("blocks may be nested %d deep", flow.MaxDepth))
		} else if step := o.step(at); step != nil {
			steps = append(steps, step)
		}
	}
	return steps
}

func (o *outline) step(at int) *gatewayv1.Step {
	r := o.rows[at]
	s, need := &gatewayv1.Step{Screenshot: r.screenshot, Soft: r.soft}, func(holds bool, problem string) {
		if !holds {
			o.refuse(at, problem)
		}
	}
	switch r.kind {
	case ifRow:
		need(r.text != "", "say what the condition is")
		s.If, s.Then = r.text, o.steps(r.depth+1)
		if o.next < len(o.rows) && o.rows[o.next].kind == elseRow && o.rows[o.next].depth == r.depth {
			o.next++
			s.Else = o.steps(r.depth + 1)
		}
		need(len(s.GetThen()) > 0, "the condition has no steps under it")
	case elseRow:
		need(false, "“Otherwise” must come right after the steps of a condition")
	case repeatRow:
		s.Repeat, s.Until, s.Steps = number(r.times), r.text, o.steps(r.depth+1)
		need(s.GetRepeat() > 0 && s.GetRepeat() <= 100, "a loop takes from 1 to 100 turns")
		need(len(s.GetSteps()) > 0, "the loop has no steps under it")
	case sectionRow:
		s.Text, s.Steps = r.text, o.steps(r.depth+1)
		need(r.text != "" && len(s.GetSteps()) > 0, "a section needs a title, and steps under it")
	case useRow:
		with, err := kit.ReadPairs(r.with)
		need(r.group != "", "choose a group")
		need(err == nil, fmt.Sprint("of its values, ", err))
		s.GroupId, s.With = r.group, with
	default:
		if s.Text = r.text; r.text == "" {
			return nil
		}
	}
	return s
}
