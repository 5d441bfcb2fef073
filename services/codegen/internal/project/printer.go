package project

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/qamesh/qamesh/services/codegen/internal/program"
)

// A printer writes one file of tests. The author's words go only into string literals, and never into comments.
type printer struct {
	*target
	out   *strings.Builder
	depth int
	// inFile and inFunction hold the identifiers that are taken, and titles the names of tests.
	inFile, inFunction, titles namespace
	helpers                    map[*program.Function]string
	locals                     map[*program.Local]string
	// used holds the functions of the support code that the file calls.
	used map[string]bool
	// usesPage is set once the function in hand has named Playwright's page.
	usesPage bool
}

// line writes nothing for empty code.
func (p *printer) line(code string) {
	if code == "" {
		return
	}
	for text := range strings.SplitSeq(code, "\n") {
		p.out.WriteString(strings.Repeat(p.indent, p.depth) + text + "\n")
	}
}

func (p *printer) linef(format string, args ...any) { p.line(fmt.Sprintf(format, args...)) }

func (p *printer) function(f *program.Function) {
	shape := p.shapes[f.Role]
	name := p.inFile.take(slices.Concat(shape.prefix, wordsOf(f.Title, "flow")), p.name)
	for _, each := range shape.needs {
		p.used[each] = true
	}
	title := f.Title
	for f.Role == program.Test && p.titles[title] > 0 {
		p.titles[f.Title]++
		title = fmt.Sprintf("%s (%d)", f.Title, p.titles[f.Title])
	}
	if f.Role == program.Test {
		p.titles[title]++
	}
	if p.inFunction, p.usesPage = (namespace{}), false; f.Role == program.Helper {
		p.helpers[f] = name
	}
	for _, helper := range p.helpers {
		p.inFunction[keyOf(helper)] = 1
	}

	// The head says whether the body needs the page, so the body is written first.
	file := p.out
	p.out = &strings.Builder{}
	p.depth += shape.depth
	for _, local := range f.Locals {
		p.locals[local] = p.inFunction.take(wordsOf(local.Name, "value"), p.name)
		format := p.constant
		if local.Reassigned {
			format = p.variable
		}
		p.linef(format+p.end, p.locals[local], p.expr(local.Value))
	}
	p.depth--
	p.block(f.Body)
	p.depth -= shape.depth - 1
	body := p.out.String()
	p.out = file
	p.out.WriteString(p.gap)
	fixtures := p.fixtures[p.usesPage || f.Role != program.Test]
	p.line(strings.NewReplacer("NAME", name, "TITLE", p.quote(title), "FIXTURES", fixtures).Replace(shape.open))
	p.out.WriteString(body)
	p.line(shape.close)
}

func (p *printer) block(body []program.Statement) {
	p.depth++
	start := p.out.Len()
	for _, statement := range body {
		p.statement(statement)
	}
	if p.out.Len() == start {
		p.line(p.empty)
	}
	p.depth--
}

func (p *printer) statement(statement program.Statement) {
	switch s := statement.(type) {
	case *program.Call:
		if code := p.call(s); code != "" {
			p.line(code + p.end)
		}
	case program.Step:
		p.linef(p.step.open, p.quote(s.Title))
		p.depth += p.step.depth - 1
		p.block(s.Body)
		p.depth -= p.step.depth - 1
		p.line(p.step.close)
	case program.Assign:
		p.linef("%s = %s"+p.end, p.locals[s.To], p.expr(s.Value))
	case program.If:
		if len(s.Then) == 0 {
			s = program.If{Condition: program.Not(s.Condition), Then: s.Else}
		}
		p.linef(p.ifOpen, p.expr(s.Condition))
		if p.block(s.Then); len(s.Else) > 0 {
			p.line(p.elseOpen)
			p.block(s.Else)
		}
		p.line(p.closer)
	case program.Repeat:
		p.linef(p.repeatOpen, p.inFunction.take([]string{"turn"}, p.name), s.Times)
		p.block(s.Body)
		p.line(p.closer)
	case program.Break:
		p.line("break" + p.end)
	case program.Finally:
		p.line(p.tryOpen)
		p.block(s.Body)
		p.line(p.finallyOpen)
		p.block(s.After)
		p.line(p.closer)
	case program.Use:
		p.usesPage = true
		p.linef(p.await+"%s(%s)"+p.end, p.helpers[s.Helper], p.helperArgs)
	}
}

func (p *printer) expr(expr program.Expr) string {
	switch e := expr.(type) {
	case *program.Call:
		return p.call(e)
	case *program.Local:
		return p.locals[e]
	case program.Literal:
		return p.quote(string(e))
	case program.Text:
		return p.text(e)
	case program.Number:
		return strconv.Itoa(int(e))
	case program.Bool:
		return map[program.Bool]string{true: p.yes, false: p.no}[e]
	case program.Logic:
		return p.logic(e, false)
	case program.Selector:
		return p.selector(e)
	case program.Locator:
		return p.locator(p, e)
	}
	panic(fmt.Sprintf("%T is no expression", expr))
}

func (p *printer) logic(e program.Logic, nested bool) string {
	operands := make([]string, len(e.Operands))
	for i, operand := range e.Operands {
		if inner, is := operand.(program.Logic); is {
			operands[i] = p.logic(inner, nested && len(e.Operands) == 1 || len(e.Operands) > 1 || e.Op == "not")
		} else {
			operands[i] = p.expr(operand)
		}
	}
	code := strings.Join(operands, map[string]string{"and": p.and, "or": p.or}[e.Op])
	switch {
	case e.Op == "not":
		return fmt.Sprintf(p.not, code)
	case nested && len(operands) > 1:
		return "(" + code + ")"
	}
	return code
}

func (p *printer) text(text program.Text) string {
	pieces, terms := []string{""}, []string{}
	for _, piece := range text {
		if literal, is := piece.(program.Literal); is {
			pieces[len(pieces)-1] += string(literal)
		} else {
			pieces = append(pieces, p.expr(piece), "")
		}
	}
	for i, piece := range pieces {
		if i%2 == 1 {
			terms = append(terms, piece)
		} else if piece != "" || len(pieces) == 1 {
			terms = append(terms, p.quote(piece))
		}
	}
	if code := p.interpolate(pieces); code != "" && len(terms) > 1 {
		return code
	}
	return strings.Join(terms, " + ")
}

// functions are those of the support code that need no App, and immediate the methods that need no await.
var (
	functions = []string{"asJson", "generated", "inJson", "inPath", "inQuery", "secret"}
	immediate = []string{"keep", "kept", "notExported", "onDialog", "useBase"}
	// optional holds the methods whose last argument may be left out if it is empty.
	optional = []string{"holds", "onDialog", "send", "sendWithoutCookies", "verify", "verifySoftly"}
)

func (p *printer) call(c *program.Call) string {
	args := make([]string, len(c.Args))
	for i, arg := range c.Args {
		args[i] = p.expr(arg)
	}
	if last := len(args) - 1; slices.Contains(optional, c.Op) && args[last] == p.quote("") {
		args = args[:last]
	}
	if format, has := p.calls[c.Op]; has {
		p.usesPage = p.usesPage || strings.HasPrefix(format, "page.")
		p.used["expect"] = p.used["expect"] || strings.HasPrefix(format, "expect(")
		values := make([]any, len(args))
		for i, arg := range args {
			values[i] = arg
		}
		if format == "" {
			return ""
		}
		return p.await + fmt.Sprintf(format, values...)
	}
	switch {
	case c.Op == "":
		return ""
	case c.Op == "isSet":
		return fmt.Sprintf(p.isSet, args[0])
	case slices.Contains(functions, c.Op):
		return p.support(c.Op, args...)
	}
	code := "app." + p.name(wordsOf(c.Op, "")) + "(" + strings.Join(args, ", ") + ")"
	if slices.Contains(immediate, c.Op) {
		return code
	}
	return p.await + code
}

// support calls a function of the support code.
func (p *printer) support(name string, args ...string) string {
	name = p.name(wordsOf(name, ""))
	p.used[name] = true
	return name + "(" + strings.Join(args, ", ") + ")"
}

func (p *printer) selector(selector program.Selector) (code string) {
	for _, part := range selector {
		role, isRole := strings.CutPrefix(part.Kind, program.RolePrefix)
		function, args := "by", []string{p.quote(part.Kind), p.text(part.Name), code}
		if isRole && p.hasByRole {
			function, args[0] = "byRole", p.quote(role)
		}
		if code == "" {
			if args = args[:2]; args[1] == p.quote("") {
				args = args[:1]
			}
		}
		code = p.support(function, args...)
	}
	return code
}

func (p *printer) imports() []string {
	maps.DeleteFunc(p.used, func(_ string, used bool) bool { return !used })
	return slices.Sorted(maps.Keys(p.used))
}
