package lower

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/flow"
	codegenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/codegen/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/services/codegen/internal/program"
)

// variables says what each name of one flow stands for.
type variables struct {
	source *codegenv1.Source
	// set holds the names that steps set.
	set      map[string]bool
	announce func(*codegenv1.EnvironmentVariable)
	// scope has a Literal or a *Local for each name that has been met. fromEnvironment has one for each secret.
	scope, fromEnvironment map[string]program.Expr
	locals                 []*program.Local
}

func newVariables(source *codegenv1.Source, set map[string]bool, announce func(*codegenv1.EnvironmentVariable)) variables {
	v := variables{source: source, set: set, announce: announce, scope: map[string]program.Expr{}, fromEnvironment: map[string]program.Expr{}}
	for _, variable := range source.GetFlow().GetVariables() {
		v.scope[variable.GetName()] = v.declare(variable.GetName(), v.text(variable.GetValue()))
	}
	return v
}

// longestInline bounds a constant that is written where it is used. Longer ones could double at each remove.
const longestInline = 200

func (v *variables) declare(name string, value program.Text) program.Expr {
	if text, is := value.Constant(); is && !v.set[name] && len(text) <= longestInline {
		return program.Literal(text)
	}
	return v.local(name, value)
}

func (v *variables) local(name string, value program.Expr) *program.Local {
	local := &program.Local{Name: name, Value: value}
	v.locals = append(v.locals, local)
	return local
}

func (v *variables) value(name string) program.Expr {
	if v.scope[name] != nil {
		return v.scope[name]
	}
	given, isGiven := v.source.GetVariables()[name]
	switch {
	case v.inherits(name):
		v.scope[name] = v.local(name, program.Do("kept", program.Literal(name)))
	case flow.IsGenerated(name):
		v.scope[name] = v.local(name, program.Do("generated", program.Literal(name)))
	case isGiven || v.set[name]:
		v.scope[name] = v.declare(name, v.withSecrets(given))
	default:
		v.scope[name] = v.secret(name)
	}
	return v.scope[name]
}

func (v *variables) inherits(name string) bool {
	return v.source.GetPart() != codegenv1.Part_PART_SETUP && slices.Contains(v.source.GetHandedOn(), name)
}

// secret also stands for a variable that was given no value.
func (v *variables) secret(name string) program.Expr {
	if v.fromEnvironment[name] == nil {
		from := v.source.GetSecrets()[name]
		if from == nil {
			from = &codegenv1.EnvironmentVariable{Name: name, Holds: "the value of ${" + name + "}"}
		}
		v.announce(from)
		v.fromEnvironment[name] = v.local(from.GetName(), program.Do("secret", program.Literal(from.GetName())))
	}
	return v.fromEnvironment[name]
}

// hasSecret is true of a text that a framework's own message may not quote.
func (v *variables) hasSecret(text program.Text) bool {
	secrets := slices.Collect(maps.Values(v.fromEnvironment))
	return slices.ContainsFunc(text, func(piece program.Expr) bool { return slices.Contains(secrets, piece) })
}

var reference = regexp.MustCompile(secret.Reference(`([\pL\pM\pN_]+)~?`))

// withSecrets reads text that has no variables, but may refer to secrets.
func (v *variables) withSecrets(text string) (pieces program.Text) {
	done := 0
	for _, at := range reference.FindAllStringSubmatchIndex(text, -1) {
		pieces, done = append(pieces, program.Literal(text[done:at[0]]), v.secret(text[at[2]:at[3]])), at[1]
	}
	return append(pieces, program.Literal(text[done:]))
}

func (v *variables) text(template string) (pieces program.Text) {
	for _, piece := range flow.Pieces(template) {
		if piece.Variable {
			pieces = append(pieces, v.value(piece.Name))
		} else {
			pieces = append(pieces, v.withSecrets(piece.Text)...)
		}
	}
	return pieces
}

// bind gives a group its arguments, which are worked out before any of them holds.
func (v *variables) bind(arguments []*corev1.FlowVariable) (body []program.Statement) {
	bound := map[string]program.Expr{}
	for _, argument := range arguments {
		name, value := argument.GetName(), v.text(argument.GetValue())
		if _, is := value.Constant(); is && !v.set[name] {
			bound[name] = v.declare(name, value)
			continue
		}
		local := v.local(name, program.Literal(""))
		local.Reassigned, bound[name] = true, local
		body = append(body, program.Assign{To: local, Value: value})
	}
	maps.Copy(v.scope, bound)
	return body
}

func (v *variables) assign(name string, value program.Expr) program.Statement {
	local := v.value(name).(*program.Local) // A name that steps set is never a Literal.
	local.Reassigned = true
	return program.Assign{To: local, Value: value}
}

// mayBeUnset returns a test for each variable of a text that an earlier step may not have got to set.
func (v *variables) mayBeUnset(template string) (tests []program.Expr) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(flow.Variables(template)))) {
		if v.set[name] || v.inherits(name) {
			tests = append(tests, program.Do("isSet", v.value(name)))
		}
	}
	return tests
}

var (
	passwordName = regexp.MustCompile(`(?i)pass|pwd|(^|_)pw($|_)`)
	spelledOut   = regexp.MustCompile(`^password_\d+$`)
)

// passwordOf is for a sign-in that gives no password: the user's own variable, else PASSWORD, else the only one there is.
func (v *variables) passwordOf(user string) (program.Expr, error) {
	user, _, _ = strings.Cut(user, "@")
	all := slices.Concat(slices.Collect(maps.Keys(v.source.GetSecrets())), slices.Collect(maps.Keys(v.source.GetVariables())))
	all = slices.DeleteFunc(all, func(name string) bool { return !passwordName.MatchString(name) || spelledOut.MatchString(name) })
	slices.Sort(all)
	for _, wanted := range []string{user + "_password", "password"} {
		if at := slices.IndexFunc(all, func(name string) bool { return strings.EqualFold(name, wanted) }); at >= 0 {
			return v.value(all[at]), nil
		}
	}
	switch len(all) {
	case 0:
		return v.value("PASSWORD"), nil
	case 1:
		return v.value(all[0]), nil
	}
	return nil, errors.New("the step gives no password, and no one secret stands out as it")
}
