package mcptools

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

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/qamesh/qamesh/libs/api"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

// A shape is how a message looks to a tool's caller: flat, with each id named for what it is of, and without what a model has no use for.
type shape struct {
	of             proto.Message
	omit, required []string
	// camel has the names of protobuf's JSON, and shows empty fields too.
	camel bool
}

type object = map[string]any

// unshown is left out of every answer.
var unshown = []string{
	"links", "request_id", "trace_id", "create_time", "updated_by", "Result.flow", "Result.attempts", "Result.running_steps", "Result.browser", "Result.file",
	"StepResult.screenshot", "screenshot_size", "pictures", "box", "Finding.screenshot", "remembered", "Outcome.confidence", "subject", "Heal.history", "seen", "RootCause.group", "RootCause.title",
	"Clue.method", "Clue.url", "Clue.status", "Clue.failure", "receive_ms", "sealing_key", "digest", "pushed_digest", "pushed_path", "File.content", "ExportResponse.files", "timeline", "html",
}

// A member is a field as the caller sees it.
type member struct {
	name string
	// path leads to it from the message, through those that are inline.
	path []protoreflect.FieldDescriptor
}

func (m member) field() protoreflect.FieldDescriptor { return m.path[len(m.path)-1] }

// in returns the message that holds the field.
func (m member) in(whole protoreflect.Message) protoreflect.Message {
	for _, field := range m.path[:len(m.path)-1] {
		whole = whole.Get(field).Message()
	}
	return whole
}

var (
	identified = regexp.MustCompile(`TestCase|StepGroup|DataProfile|Suite|Plan|Environment|Schedule|Execution|Result|Heal`)
	wordStart  = regexp.MustCompile(`\B[A-Z]`)
)

func snake(name string) string { return strings.ToLower(wordStart.ReplaceAllString(name, "_$0")) }

func isInline(field protoreflect.FieldDescriptor) bool {
	owner := field.ContainingMessage()
	alone := owner.Fields().Len() == 1 && strings.HasSuffix(string(owner.Name()), "Response")
	return field.Message() != nil && !field.IsList() && (field.Name() == "inline" || alone || field.FullName() == "qamesh.core.v1.StepResult.outcome" || field.FullName() == "qamesh.gateway.v1.Heal.heal")
}

func (s shape) members(of protoreflect.MessageDescriptor) (all []member) {
	for i := range of.Fields().Len() {
		field := of.Fields().Get(i)
		m := member{string(field.Name()), []protoreflect.FieldDescriptor{field}}
		switch {
		case slices.Contains(s.omit, m.name) || slices.Contains(s.omit, string(of.Name())+"."+m.name):
			continue
		case isInline(field):
			for _, inner := range s.members(field.Message()) {
				all = append(all, member{inner.name, slices.Concat(m.path, inner.path)})
			}
			continue
		case m.name == "id" && identified.MatchString(string(of.Name())):
			m.name = snake(identified.FindString(string(of.Name()))) + "_id"
		case s.camel:
			m.name = field.JSONName()
		}
		all = append(all, m)
	}
	return all
}

func (s shape) top() []member { return s.members(s.of.ProtoReflect().Descriptor()) }

func (s shape) isRequired(m member) bool {
	if s.required != nil {
		return slices.Contains(s.required, m.name)
	}
	return hasToBeGiven(m.field())
}

func rulesOf(field protoreflect.FieldDescriptor) *validate.FieldRules {
	rules, _ := proto.GetExtension(field.Options(), validate.E_Field).(*validate.FieldRules)
	return rules
}

func hasToBeGiven(field protoreflect.FieldDescriptor) bool { return rulesOf(field).GetRequired() }

// decode returns the input, and the fields of it that were given.
func (s shape) decode(arguments json.RawMessage) (_ proto.Message, given []protoreflect.FieldDescriptor, err error) {
	var flat map[string]json.RawMessage
	if len(arguments) > 0 && json.Unmarshal(arguments, &flat) != nil {
		return nil, nil, errors.New("the arguments must be an object")
	} else if bytes.Contains(arguments, []byte(hidden)) {
		return nil, nil, fmt.Errorf("%s stands for a value that is not shown, and cannot be stored\n  Try: change only the steps that need it, or write ${PASSWORD} and keep the value in an environment", hidden)
	}
	nested, members := object{}, s.top()
	var names []string
	for _, m := range members {
		names = append(names, m.name)
		value, known := json.RawMessage(nil), ""
		// The other spelling, and a plain id, are taken too.
		for _, name := range []string{m.field().JSONName(), string(m.field().Name()), m.name} {
			if each, is := flat[name]; is {
				value, known = each, name
				delete(flat, name)
			}
		}
		if isEmpty := known == "" || string(value) == "null"; s.isRequired(m) && (isEmpty || string(value) == `""`) {
			err = cmp.Or(err, fmt.Errorf("%s is required", m.name))
		} else if !isEmpty {
			at := nested
			for _, field := range m.path[:len(m.path)-1] {
				if at[string(field.Name())] == nil {
					at[string(field.Name())] = object{}
				}
				at, _ = at[string(field.Name())].(object)
			}
			at[string(m.field().Name())], given = value, append(given, m.field())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(flat)) {
		return nil, nil, fmt.Errorf("there is no argument %.100q; it takes: %s", name, strings.Join(names, ", "))
	}
	in := s.of.ProtoReflect().New().Interface()
	text, _ := json.Marshal(nested) // It was JSON a moment ago.
	if err = cmp.Or(err, api.DecodeJSON(text, in)); err == nil && in.ProtoReflect().Descriptor().ParentFile().Package() == "qamesh.mcp.v1" {
		err = protovalidate.Validate(in) // The API checks its own.
	}
	if err != nil {
		return nil, nil, errors.New(strings.ReplaceAll(err.Error(), "inline.", ""))
	}
	return in, given, nil
}

// halvePage is false if the input has no page size, or that is 1.
func (s shape) halvePage(in proto.Message) bool {
	for _, m := range s.top() {
		if holder := in.ProtoReflect(); m.name == "page_size" {
			for _, field := range m.path[:len(m.path)-1] {
				holder = holder.Mutable(field).Message()
			}
			size := cmp.Or(uint32(holder.Get(m.field()).Uint()), usualPage)
			holder.Set(m.field(), protoreflect.ValueOfUint32(max(1, size/2)))
			return size > 1
		}
	}
	return false
}

const usualPage = 50

// shown changes m.
func (s shape) shown(m proto.Message) object {
	found := hideSecrets(m)
	return everywhere(s.message(m.ProtoReflect(), true), found)
}

func (s shape) message(whole protoreflect.Message, isTop bool) object {
	tree := object{}
	for _, m := range s.members(whole.Descriptor()) {
		holder, field := m.in(whole), m.field()
		// An empty list is the answer of a call that lists, and a false "understood" must not go unsaid.
		if !holder.Has(field) && (!s.camel || field.Message() != nil && !field.IsList()) && (!isTop || !field.IsList() || len(m.path) > 1) && m.name != "understood" {
			continue
		}
		switch value := holder.Get(field); {
		case field.IsMap():
			pairs := object{}
			for key, each := range value.Map().Range {
				pairs[key.String()] = s.value(field.MapValue(), each)
			}
			tree[m.name] = pairs
		case field.IsList():
			items := []any{}
			for i := range value.List().Len() {
				items = append(items, s.value(field, value.List().Get(i)))
			}
			tree[m.name] = items
		default:
			tree[m.name] = s.value(field, value)
		}
	}
	return tree
}

func isWellKnown(m protoreflect.MessageDescriptor) bool {
	return m.ParentFile().Package() == "google.protobuf"
}

func enumWord(enum protoreflect.EnumDescriptor, number protoreflect.EnumNumber) string {
	value := enum.Values().ByNumber(number)
	if value == nil {
		return fmt.Sprint(number)
	}
	return strings.TrimPrefix(string(value.Name()), strings.TrimSuffix(string(enum.Values().Get(0).Name()), "UNSPECIFIED"))
}

func (s shape) value(field protoreflect.FieldDescriptor, value protoreflect.Value) any {
	switch field.Kind() {
	case protoreflect.EnumKind:
		return enumWord(field.Enum(), value.Enum())
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		return json.Number(strconv.FormatFloat(value.Float(), 'g', 6, 64))
	case protoreflect.MessageKind:
		switch m := value.Message().Interface().(type) {
		case *durationpb.Duration:
			return fmt.Sprint(m.AsDuration().Round(time.Millisecond).Seconds(), "s")
		case *timestamppb.Timestamp:
			return m.AsTime().Format("2006-01-02T15:04:05.000Z")
		case *gatewayv1.Step:
			if proto.Equal(m, &gatewayv1.Step{Text: m.GetText()}) {
				return m.GetText()
			}
		}
		return s.message(value.Message(), false)
	}
	return value.Interface()
}
