package mcptools

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

// JSON Schemas are made from the protos. They have no $ref, which some clients cannot follow: a message inside itself is any object.

//go:embed protos.binpb
var protosWithComments []byte

// comments holds those of fields, by their full names.
var comments = sync.OnceValue(func() map[protoreflect.FullName]string {
	set, all := &descriptorpb.FileDescriptorSet{}, map[protoreflect.FullName]string{}
	if err := proto.Unmarshal(protosWithComments, set); err != nil {
		panic(err)
	}
	for _, file := range set.GetFile() {
		for _, place := range file.GetSourceCodeInfo().GetLocation() {
			// Such a path is: messages, which one, fields, which one.
			if at := place.GetPath(); len(at) == 4 && at[0] == 4 && at[2] == 2 {
				message := file.GetMessageType()[at[1]]
				all[protoreflect.FullName(file.GetPackage()+"."+message.GetName()+"."+message.GetField()[at[3]].GetName())] = strings.Join(strings.Fields(place.GetLeadingComments()), " ")
			}
		}
	}
	return all
})

func (s shape) inputSchema() object {
	schema := s.objectSchema(s.of.ProtoReflect().Descriptor(), true, nil)
	var required []string
	for _, m := range s.top() {
		if s.isRequired(m) {
			required = append(required, m.name)
		}
	}
	if delete(schema, "required"); required != nil {
		schema["required"] = required
	}
	return schema
}

func (s shape) outputSchema() object {
	schema := s.objectSchema(s.of.ProtoReflect().Descriptor(), false, nil)
	properties, _ := schema["properties"].(object)
	properties[truncated] = object{"type": "string"}
	return schema
}

// objectSchema takes the messages that it is inside of. Only an input's is described, since that is what a model reads.
func (s shape) objectSchema(of protoreflect.MessageDescriptor, isInput bool, within []protoreflect.MessageDescriptor) object {
	schema, properties := object{"type": "object"}, object{}
	if slices.Contains(within, of) {
		return schema
	}
	var required []string
	for _, m := range s.members(of) {
		field := m.field()
		own := s.valueSchema(cmp.Or(field.MapValue(), field), isInput, append(slices.Clip(within), of))
		if field.IsMap() {
			own = object{"type": "object", "additionalProperties": own}
		} else if field.IsList() {
			own = object{"type": "array", "items": own}
		}
		if comment := comments()[field.FullName()]; isInput && comment != "" && field.Name() != "id" {
			own["description"] = comment
		}
		if properties[m.name] = own; isInput && hasToBeGiven(field) {
			required = append(required, m.name)
		}
	}
	if schema["properties"] = properties; required != nil {
		schema["required"] = required
	}
	return schema
}

func (s shape) valueSchema(field protoreflect.FieldDescriptor, isInput bool, within []protoreflect.MessageDescriptor) object {
	switch field.Kind() {
	case protoreflect.BoolKind:
		return object{"type": "boolean"}
	case protoreflect.StringKind, protoreflect.BytesKind:
		return object{"type": "string"}
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		return object{"type": "number"}
	case protoreflect.EnumKind:
		var words []string
		for i := 1; i < field.Enum().Values().Len(); i++ {
			words = append(words, enumWord(field.Enum(), field.Enum().Values().Get(i).Number()))
		}
		if !isInput {
			return object{"type": "string"} // A newer server may have more.
		}
		return object{"type": "string", "enum": words}
	case protoreflect.MessageKind:
		if isWellKnown(field.Message()) {
			return object{"type": "string", "description": map[protoreflect.Name]string{"Duration": "Such as 30s.", "Timestamp": "Such as 2027-01-31T12:00:00Z."}[field.Message().Name()]}
		}
		schema := s.objectSchema(field.Message(), isInput, within)
		if field.Message().FullName() == proto.MessageName(&gatewayv1.Step{}) {
			return object{"anyOf": []object{{"type": "string"}, schema}}
		}
		return schema
	}
	schema := object{"type": "integer"}
	if most := rulesOf(field).GetUint32().GetLte(); most > 0 && isInput {
		schema["maximum"] = most
	}
	return schema
}
