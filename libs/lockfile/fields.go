package lockfile

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/qamesh/qamesh/libs/document"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/memory"
)

// The file's keys are the fields of Memory. Those of its key stand among them.

// onOneLine holds the fields that a reviewer only skims. For a list of messages, it is each item that gets a line.
var onOneLine = map[protoreflect.Name]bool{"look_alikes": true, "others": true, "frames": true, "attributes": true, "box": true, "history": true}

func scalar(tag, value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: value}
}

func encode(message protoreflect.Message) *yaml.Node {
	object := &yaml.Node{Kind: yaml.MappingNode}
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		if !message.Has(field) {
			continue
		}
		node := encodeField(field, message.Get(field))
		if field.Name() == "key" {
			object.Content = append(object.Content, node.Content...)
			continue
		}
		lines := []*yaml.Node{node}
		if field.IsList() && field.Message() != nil {
			lines = node.Content
		}
		for _, line := range lines {
			if onOneLine[field.Name()] {
				line.Style = yaml.FlowStyle
			}
		}
		object.Content = append(object.Content, scalar("!!str", string(field.Name())), node)
	}
	return object
}

func encodeField(field protoreflect.FieldDescriptor, value protoreflect.Value) *yaml.Node {
	switch {
	case field.IsList():
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for i := range value.List().Len() {
			list.Content = append(list.Content, encodeValue(value.List().Get(i)))
		}
		return list
	case field.IsMap():
		pairs := map[string]string{}
		value.Map().Range(func(key protoreflect.MapKey, value protoreflect.Value) bool {
			pairs[key.String()] = value.String()
			return true
		})
		object := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range slices.Sorted(maps.Keys(pairs)) {
			object.Content = append(object.Content, scalar("!!str", key), scalar("!!str", pairs[key]))
		}
		return object
	}
	return encodeValue(value)
}

func encodeValue(value protoreflect.Value) *yaml.Node {
	switch v := value.Interface().(type) {
	case protoreflect.Message:
		if stamp, isTime := v.Interface().(*timestamppb.Timestamp); isTime {
			return scalar("!!str", stamp.AsTime().Format(time.RFC3339))
		}
		return encode(v)
	case protoreflect.EnumNumber:
		return scalar("!!str", memory.StateName(corev1.HealState(v)))
	case string:
		return scalar("!!str", v)
	default:
		return scalar("", value.String())
	}
}

func decode(file document.File, object *document.Node, message protoreflect.Message, what string) error {
	readers := map[string]func(*document.Node) error{}
	addReaders(file, message, readers)
	if err := refuseAnchor(file, object); err != nil {
		return err
	}
	return file.Fields(object, what, readers)
}

// refuseAnchor keeps a small file from standing for a huge one.
func refuseAnchor(file document.File, node *document.Node) error {
	if node.Anchor != "" || node.Kind == yaml.AliasNode {
		return file.At(node, "write the value out", "a lock file can have no anchors or aliases")
	}
	return nil
}

func addReaders(file document.File, message protoreflect.Message, readers map[string]func(*document.Node) error) {
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		name := string(field.Name())
		if name == "key" {
			addReaders(file, message.Mutable(field).Message(), readers)
			continue
		}
		readers[name] = func(node *document.Node) error {
			switch {
			case field.IsList():
				list := message.Mutable(field).List()
				return eachItem(file, node, name, func(item *document.Node) error {
					value, err := decodeValue(file, item, list.NewElement(), name)
					if err == nil {
						list.Append(value)
					}
					return err
				})
			case field.IsMap():
				return decodeMap(file, node, message.Mutable(field).Map(), name)
			}
			value, err := decodeValue(file, node, message.NewField(field), name)
			if err == nil {
				message.Set(field, value)
			}
			return err
		}
	}
}

func eachItem(file document.File, list *document.Node, what string, read func(*document.Node) error) error {
	if !document.IsList(list) {
		return file.At(list, "start each item with a dash", "%s must be a list", what)
	}
	err := refuseAnchor(file, list)
	for _, item := range list.Content {
		if err == nil {
			err = read(item)
		}
	}
	return err
}

func decodeMap(file document.File, object *document.Node, into protoreflect.Map, what string) error {
	if !document.IsObject(object) {
		return file.At(object, "write it as {id: save, type: submit}", "%s must be keys with values", what)
	}
	err := refuseAnchor(file, object)
	for pair := range slices.Chunk(object.Content, 2) {
		var value protoreflect.Value
		if err == nil {
			value, err = decodeValue(file, pair[1], into.NewValue(), pair[0].Value)
		}
		if err == nil {
			into.Set(protoreflect.ValueOfString(pair[0].Value).MapKey(), value)
		}
	}
	return err
}

// decodeValue reads a value of the same type as zero.
func decodeValue(file document.File, node *document.Node, zero protoreflect.Value, what string) (protoreflect.Value, error) {
	message, isMessage := zero.Interface().(protoreflect.Message)
	if isMessage && message.Descriptor().Name() != "Timestamp" {
		return zero, decode(file, node, message, strconv.Quote(what))
	}
	text, err := file.Text(node, what)
	if err == nil {
		err = refuseAnchor(file, node)
	}
	if err != nil {
		return zero, err
	}
	var value any
	var want string
	switch zero.Interface().(type) {
	case protoreflect.Message:
		var at time.Time
		at, err = time.Parse(time.RFC3339, text)
		value, want = timestamppb.New(at).ProtoReflect(), "a time such as 2026-01-31T09:30:00Z"
	case protoreflect.EnumNumber:
		state, known := corev1.HealState_value["HEAL_STATE_"+strings.ToUpper(text)]
		if value, want = protoreflect.EnumNumber(state), "suggested, kept, discarded, approved, rejected or undone"; !known {
			err = strconv.ErrSyntax
		}
	case bool:
		value, err = strconv.ParseBool(text)
		want = "true or false"
	case uint32:
		var n uint64
		n, err = strconv.ParseUint(text, 10, 32)
		value, want = uint32(n), "a whole number"
	case float32:
		var n float64
		n, err = strconv.ParseFloat(text, 32)
		value, want = float32(n), "a number"
	default:
		value = text
	}
	if err != nil {
		return zero, file.At(node, "give "+want, "%s cannot be %q", what, text)
	}
	return protoreflect.ValueOf(value), nil
}
