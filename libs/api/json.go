package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/qamesh/qamesh/libs/document"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

// deepest is well past a step inside all the blocks that a flow may have.
const deepest = 32

var (
	stepMessage = (*gatewayv1.Step)(nil).ProtoReflect().Descriptor
	stepToCheck = (*gatewayv1.StepToCheck)(nil).ProtoReflect().Descriptor
	// position is one in the text that protojson was given, which is not the caller's.
	position = regexp.MustCompile(`^proto:.\(line \d+:\d+\): `)
)

// DecodeJSON reads protobuf's JSON, and also what people write in its place: a string for a step, a number
// or true for text, "2m" for "120s", and "editor" for "ROLE_EDITOR". An error names the field.
func DecodeJSON(data []byte, into proto.Message) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var tree any
	if broken, is := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); is {
		return fmt.Errorf("line %d is not JSON: %w", 1+bytes.Count(data[:broken.Offset], []byte("\n")), broken)
	} else if err := decoder.Decode(&tree); err != nil {
		return err
	}
	tree, err := strictMessage(tree, into.ProtoReflect().Descriptor(), "", 0)
	if err == nil {
		data, err = json.Marshal(tree)
	}
	if err == nil {
		err = protojson.Unmarshal(data, into)
	}
	if err != nil {
		return errors.New(position.ReplaceAllString(err.Error(), ""))
	}
	return nil
}

func strictMessage(value any, of protoreflect.MessageDescriptor, path string, depth int) (_ any, err error) {
	text, isText := value.(string)
	if isText && (of == stepMessage() || of == stepToCheck()) {
		return map[string]any{"text": text}, nil
	} else if of.ParentFile().Package() == "google.protobuf" {
		if span, err := time.ParseDuration(text); err == nil && of.Name() == "Duration" {
			value = strconv.FormatFloat(span.Seconds(), 'f', 9, 64) + "s"
		}
		data, _ := json.Marshal(value) // It was JSON a moment ago.
		if err := protojson.Unmarshal(data, dynamicpb.NewMessage(of)); err != nil {
			return nil, fmt.Errorf(`%s: it is no %s; write a duration as "90s", and a time as "2027-01-31T12:00:00Z"`, path, of.Name())
		}
		return value, nil
	}
	object, is := value.(map[string]any)
	var known []string
	for i := range of.Fields().Len() {
		known = append(known, of.Fields().Get(i).TextName())
	}
	if !is || depth > deepest {
		return nil, fmt.Errorf("%s: it must be an object, nested at most %d deep; its fields are: %s", cmp.Or(path, "the body"), deepest, strings.Join(known, ", "))
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		field, at := cmp.Or(of.Fields().ByTextName(name), of.Fields().ByJSONName(name)), strings.TrimPrefix(fmt.Sprintf("%s.%.100s", path, name), ".")
		if field == nil {
			return nil, fmt.Errorf("%s: there is no such field; %s", at, document.Suggest(name, known))
		} else if object[name] == nil {
			continue
		}
		if object[name], err = strictField(object[name], field, at, depth); err != nil {
			return nil, err
		}
	}
	return object, nil
}

func strictField(value any, field protoreflect.FieldDescriptor, path string, depth int) (_ any, err error) {
	items, isList := value.([]any)
	pairs, isObject := value.(map[string]any)
	switch {
	case field.IsList() && !isList:
		return nil, fmt.Errorf("%s: it must be a list", path)
	case field.IsMap() && !isObject:
		return nil, fmt.Errorf("%s: it must be an object", path)
	case field.IsList():
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = strictValue(items[i], field, fmt.Sprintf("%s[%d]", path, i), depth)
		}
	case field.IsMap():
		for key := range pairs {
			if err == nil {
				pairs[key], err = strictValue(pairs[key], field.MapValue(), fmt.Sprintf("%s[%.100q]", path, key), depth)
			}
		}
	default:
		return strictValue(value, field, path, depth)
	}
	return value, err
}

// strictValue never repeats one, which may be a password.
func strictValue(value any, field protoreflect.FieldDescriptor, path string, depth int) (any, error) {
	switch text, isText := value.(string); field.Kind() {
	case protoreflect.MessageKind:
		return strictMessage(value, field.Message(), path, depth+1)
	case protoreflect.EnumKind:
		if isText {
			return EnumName(field.Enum(), path, text)
		}
	case protoreflect.StringKind:
		switch value.(type) {
		case string, json.Number, bool:
			return fmt.Sprint(value), nil
		}
		return nil, fmt.Errorf("%s: it must be text", path)
	}
	return value, nil
}

// EnumName returns the name of the value that text is, with or without its prefix, in any case.
func EnumName(enum protoreflect.EnumDescriptor, field, text string) (string, error) {
	values := enum.Values()
	prefix := strings.TrimSuffix(string(values.Get(0).Name()), "UNSPECIFIED")
	if value := values.ByName(protoreflect.Name(prefix + strings.TrimPrefix(strings.ToUpper(text), prefix))); value != nil {
		return string(value.Name()), nil
	}
	var known []string
	for i := 1; i < values.Len(); i++ {
		known = append(known, string(values.Get(i).Name()))
	}
	return "", fmt.Errorf("%s: it must be one of %s", field, strings.Join(known, ", "))
}
