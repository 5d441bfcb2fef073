package flow

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Bind returns a copy of an instruction with every string expanded. Doing this
// after the step has been read keeps a value from being read as wording. A Request,
// a stub's body and a script stay as they are, since their values need escaping once they are revealed.
func Bind(instruction *corev1.Instruction, values map[string]string) *corev1.Instruction {
	bound := proto.CloneOf(instruction)
	eachString(bound, func(text string, path protopath.Values) {
		if slices.ContainsFunc(path.Values, isRequest) {
			return
		}
		expanded := protoreflect.ValueOfString(Expand(text, values))
		last, holder := path.Index(-1), path.Index(-2).Value
		switch in := messageOf(holder).(type) {
		case *corev1.Script:
			return
		case *corev1.Route:
			if last.Step.FieldDescriptor().Name() == "body" {
				return
			}
		case *corev1.Selector:
			expanded = protoreflect.ValueOfString(expandSelector(in, values))
		}
		if last.Step.Kind() == protopath.ListIndexStep {
			holder.List().Set(last.Step.ListIndex(), expanded)
		} else {
			holder.Message().Set(last.Step.FieldDescriptor(), expanded)
		}
	})
	return bound
}

// Uses returns the names of the variables in an instruction.
func Uses(instruction *corev1.Instruction) []string {
	var names []string
	eachString(instruction, func(text string, _ protopath.Values) { names = append(names, Variables(text)...) })
	return names
}

// CheckValues returns an error if binding would make an instruction mean
// something else: a variable has no value, or leaves nothing to look for. Every
// page contains the empty text, and a button with no name is any button.
func CheckValues(instruction *corev1.Instruction, values map[string]string) (err error) {
	eachString(instruction, func(text string, path protopath.Values) {
		if err == nil {
			err = CheckKnown(text, values)
		}
		if _, selects := messageOf(path.Index(-2).Value).(*corev1.Selector); err == nil && selects && strings.Contains(Expand(text, values), "⟦") {
			err = errors.New("a selector cannot hold a secret")
		}
		if names := Variables(text); err == nil && len(names) > 0 && isSought(path) && strings.TrimSpace(Expand(text, values)) == "" {
			err = fmt.Errorf("${%s} is empty, which leaves nothing to look for", names[0])
		}
	})
	return err
}

func isSought(path protopath.Values) bool {
	for _, value := range slices.Backward(path.Values) {
		switch holder := messageOf(value).(type) {
		case nil:
		case *corev1.Comparison:
			return holder.GetOperator() != corev1.Operator_OPERATOR_EQUALS
		case *corev1.ResponseCheck:
			return holder.GetTest() != corev1.ResponseTest_RESPONSE_TEST_IS
		case *corev1.Target, *corev1.TextCheck, *corev1.OrderCheck, *corev1.Navigate, *corev1.Selector, *corev1.AwaitMail, *corev1.MailUse, *corev1.Capture:
			return true
		default:
			return false
		}
	}
	return false
}

func isRequest(value protoreflect.Value) bool {
	_, is := messageOf(value).(*corev1.Request)
	return is
}

func messageOf(value protoreflect.Value) proto.Message {
	if message, ok := value.Interface().(protoreflect.Message); ok {
		return message.Interface()
	}
	return nil
}

func eachString(instruction *corev1.Instruction, visit func(string, protopath.Values)) {
	_ = protorange.Range(instruction.ProtoReflect(), func(path protopath.Values) error { // The visitor returns no error.
		if text, ok := path.Index(-1).Value.Interface().(string); ok {
			visit(text, path)
		}
		return nil
	})
}

// Parts finds the messages of one type inside others, at any depth.
func Parts[T, In proto.Message](wholes ...In) (parts []T) {
	for _, whole := range wholes {
		_ = protorange.Range(whole.ProtoReflect(), func(path protopath.Values) error { // The visitor returns no error.
			if part, ok := messageOf(path.Index(-1).Value).(T); ok {
				parts = append(parts, part)
			}
			return nil
		})
	}
	return parts
}
