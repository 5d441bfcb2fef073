package flow

import (
	"fmt"
	"regexp"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// NameRule says what IsVariableName accepts.
const NameRule = "a name is letters, digits and _, does not start with a digit, and is not timestamp"

// maxValueBytes bounds a value that is built from others, which could double at each remove.
const maxValueBytes = 256 << 10

var (
	// $${ is a literal ${.
	placeholder  = regexp.MustCompile(`\$\$\{|\$\{[^{}]*\}|\{(?:` + generatedNames + `)\}`)
	variableName = regexp.MustCompile(`^[\pL_][\pL\pM\pN_]*$`)
)

// IsVariableName reports whether name can be written as ${name}.
func IsVariableName(name string) bool { return variableName.MatchString(name) && name != Timestamp }

// A Piece of a text is either literal, or one variable.
type Piece struct {
	// Text is as it should come out if the piece is literal, and else as it is written.
	Text string
	// Name is the variable's.
	Name     string
	Variable bool
}

// Pieces splits a text at its variables.
func Pieces(text string) []Piece {
	var pieces []Piece
	done := 0
	for _, at := range placeholder.FindAllStringIndex(text, -1) {
		found := text[at[0]:at[1]]
		piece := Piece{Text: found, Name: strings.Trim(found, "${}"), Variable: true}
		if found == "$${" {
			piece = Piece{Text: "${"}
		}
		pieces, done = append(pieces, Piece{Text: text[done:at[0]]}, piece), at[1]
	}
	return append(pieces, Piece{Text: text[done:]})
}

// Variables returns the names that text uses.
func Variables(text string) []string {
	var names []string
	for _, piece := range Pieces(text) {
		if piece.Variable {
			names = append(names, piece.Name)
		}
	}
	return names
}

// Expand puts values in place of variables, and leaves an unknown one as it is
// written. A value is never looked into for more.
func Expand(text string, values map[string]string) string {
	var out strings.Builder
	for _, piece := range Pieces(text) {
		if value, ok := values[piece.Name]; ok && piece.Variable {
			piece.Text = value
		}
		out.WriteString(piece.Text)
	}
	return out.String()
}

// CheckKnown returns an error if text uses a variable that has no value.
func CheckKnown(text string, values map[string]string) error {
	for _, name := range Variables(text) {
		if _, known := values[name]; !known {
			return fmt.Errorf("${%s} has no value yet", name)
		}
	}
	return nil
}

// Evaluate returns a variable's value. It refuses, before building it, one that
// would be too large.
func Evaluate(variable *corev1.FlowVariable, values map[string]string) (string, error) {
	size := len(variable.GetValue())
	for _, name := range Variables(variable.GetValue()) {
		size += len(values[name])
	}
	if size > maxValueBytes {
		return "", fmt.Errorf("the value of ${%s} is larger than %d KiB", variable.GetName(), maxValueBytes>>10)
	}
	return Expand(variable.GetValue(), values), nil
}
