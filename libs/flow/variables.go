package flow

import (
	"regexp"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Timestamp is the variable that every attempt has, also written {timestamp}.
const Timestamp = "timestamp"

var (
	// $${ is a literal ${.
	placeholder  = regexp.MustCompile(`\$\$\{|\$\{[^{}]*\}|\{` + Timestamp + `\}`)
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// IsVariableName reports whether name can be written as ${name}.
func IsVariableName(name string) bool { return variableName.MatchString(name) && name != Timestamp }

// Variables returns the names that text uses.
func Variables(text string) []string {
	var names []string
	for _, found := range placeholder.FindAllString(text, -1) {
		if found != "$${" {
			names = append(names, strings.Trim(found, "${}"))
		}
	}
	return names
}

// Expand puts values in place of variables, and leaves an unknown one as it is
// written. A value is never looked into for more.
func Expand(text string, values map[string]string) string {
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		if found == "$${" {
			return "${"
		}
		if value, ok := values[strings.Trim(found, "${}")]; ok {
			return value
		}
		return found
	})
}

// Bind returns a copy of an instruction with every string expanded. Doing this
// after the step has been read keeps a value from being read as wording.
func Bind(instruction *corev1.Instruction, values map[string]string) *corev1.Instruction {
	bound := proto.CloneOf(instruction)
	_ = protorange.Range(bound.ProtoReflect(), func(path protopath.Values) error { // The visitor returns no error.
		last := path.Index(-1)
		text, ok := last.Value.Interface().(string)
		if !ok {
			return nil
		}
		expanded := protoreflect.ValueOfString(Expand(text, values))
		if holder := path.Index(-2).Value; last.Step.Kind() == protopath.ListIndexStep {
			holder.List().Set(last.Step.ListIndex(), expanded)
		} else {
			holder.Message().Set(last.Step.FieldDescriptor(), expanded)
		}
		return nil
	})
	return bound
}

// Texts returns the text of each of a flow's steps.
func Texts(f *corev1.Flow) []string {
	texts := make([]string, len(f.GetSteps()))
	for i, step := range f.GetSteps() {
		texts[i] = step.GetText()
	}
	return texts
}
