package coordinator

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// visitTexts replaces each string in a message, at any depth and in a fixed order.
func visitTexts(message proto.Message, visit func(string) string) {
	_ = protorange.Options{Stable: true}.Range(message.ProtoReflect(), func(path protopath.Values) error { // The visitor returns no error.
		at := path.Index(-1)
		text, ok := at.Value.Interface().(string)
		if !ok {
			return nil
		}
		switch holder, value := path.Index(-2).Value, protoreflect.ValueOfString(visit(text)); at.Step.Kind() {
		case protopath.ListIndexStep:
			holder.List().Set(at.Step.ListIndex(), value)
		case protopath.MapIndexStep:
			holder.Map().Set(at.Step.MapIndex(), value)
		default:
			holder.Message().Set(at.Step.FieldDescriptor(), value)
		}
		return nil
	}, nil)
}
