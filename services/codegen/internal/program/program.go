// Package program is the form that tests have between flows and source code. It belongs to no language or framework.
package program

// A File is the tests that came from one flow file.
type File struct {
	// Name is the flow file's, with no folder or extension.
	Name      string
	Functions []*Function
}

// A Role says when a function runs.
type Role int

// The roles. A Helper runs when another function has a Use of it.
const (
	Test Role = iota
	Helper
	BeforeAll
	AfterAll
)

// A Function is one flow.
type Function struct {
	Role   Role
	Title  string
	Locals []*Local
	Body   []Statement
}

// A Local is a variable of a function. It holds text.
type Local struct {
	// Name is the author's. A printer makes an identifier of it.
	Name       string
	Value      Expr
	Reassigned bool
}

// A Statement is a *Call, Step, Assign, If, Repeat, Break, Finally or Use. A *Call with no Op is left out.
type Statement interface{ statement() }

// An Expr is a *Local, a *Call, or one of the types from Text on.
type Expr interface{ expr() }

type (
	// Step is what one of the author's steps comes to.
	Step struct {
		Title string
		Body  []Statement
	}
	// Assign sets a local.
	Assign struct {
		To    *Local
		Value Expr
	}
	// If may have no Else.
	If struct {
		Condition  Expr
		Then, Else []Statement
	}
	// Repeat runs its body that many times, or until a Break.
	Repeat struct {
		Times int
		Body  []Statement
	}
	// Break ends the innermost Repeat.
	Break struct{}
	// Finally runs After however Body ends.
	Finally struct{ Body, After []Statement }
	// Use runs a helper.
	Use struct{ Helper *Function }

	// Call names a method of the project's App, in camel case, unless a target has a way of its own to write it.
	Call struct {
		Op   string
		Args []Expr
	}
	// Text is pieces to be joined: each is a Literal, a *Local or a *Call.
	Text []Expr
	// Literal is text as it stands.
	Literal string
	// Number is a whole number.
	Number int
	// Bool is true or false.
	Bool bool
	// Logic applies "and" or "or" to its operands, or "not" to its only one.
	Logic struct {
		Op       string
		Operands []Expr
	}
	// Selector picks elements for page.js: each part is looked for in what the one before it found.
	Selector []Part
	// Locator is a selector that a framework acts on, and so may write in its own way.
	Locator struct {
		Selector
		// AnyFrame is set if the element may be in a frame.
		AnyFrame bool
	}
)

// A Part is one of page.js's kinds, and a name that may be empty.
type Part struct {
	Kind string
	Name Text
}

// RolePrefix starts the kind of a part that is an ARIA role, with the exact accessible name.
const RolePrefix = "role "

// Do makes a call.
func Do(op string, args ...Expr) *Call { return &Call{op, args} }

// Not is the opposite of a condition.
func Not(condition Expr) Expr { return Logic{"not", []Expr{condition}} }

// Constant returns a text that has only literals.
func (t Text) Constant() (text string, is bool) {
	for _, piece := range t {
		literal, is := piece.(Literal)
		if !is {
			return "", false
		}
		text += string(literal)
	}
	return text, true
}

func (*Call) statement()   {}
func (Step) statement()    {}
func (Assign) statement()  {}
func (If) statement()      {}
func (Repeat) statement()  {}
func (Break) statement()   {}
func (Finally) statement() {}
func (Use) statement()     {}

func (*Call) expr()    {}
func (*Local) expr()   {}
func (Text) expr()     {}
func (Literal) expr()  {}
func (Number) expr()   {}
func (Bool) expr()     {}
func (Logic) expr()    {}
func (Selector) expr() {}
func (Locator) expr()  {}
