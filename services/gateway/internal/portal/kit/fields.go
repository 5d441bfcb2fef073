package kit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// A Field is a control for a field of a message, whose type says what kind.
type Field struct {
	// Name is its path in the message, which is how the API's refusals name it too.
	Name, Label, Hint, Example string
	// Options, if set, is asked for them when the control is shown.
	Options func() []Option
	// None is the label of the option that sets nothing.
	None string
	// Lines makes a text's control that tall. A list without it is parted by commas.
	Lines int
	// Half puts it beside the next.
	Required, Secret, Half bool
	// Many takes several files, and Folder all those of one.
	Many, Folder bool
	// Scope tells its id from that of the same field in another form.
	Scope string
}

// Fields are a part of a form.
type Fields []Field

func (f Field) id() string { return "field-" + f.Scope + f.Name }

// in returns the message that holds the field. Unless that is to be changed, none is added on the way.
func (f Field) in(m protoreflect.Message, change bool) (protoreflect.Message, protoreflect.FieldDescriptor) {
	name, rest, nested := strings.Cut(f.Name, ".")
	field := m.Descriptor().Fields().ByName(protoreflect.Name(name))
	if f.Name = rest; !nested {
		return m, field
	} else if change {
		return f.in(m.Mutable(field).Message(), true)
	}
	return f.in(m.Get(field).Message(), false)
}

func holds(field protoreflect.FieldDescriptor, kind proto.Message) bool {
	return field.Message() != nil && field.Message().FullName() == proto.MessageName(kind)
}

// typed returns what the control holds: one text or, for a choice of several, their values.
func (f Field) typed(of proto.Message) []string {
	m, field := f.in(of.ProtoReflect(), false)
	value := m.Get(field)
	var texts []string
	var pairs []*corev1.FlowVariable
	switch {
	case !m.Has(field) || f.Secret:
		return []string{""}
	case field.IsMap():
		for name, each := range value.Map().Range {
			pairs = append(pairs, &corev1.FlowVariable{Name: name.String(), Value: each.String()})
		}
		slices.SortFunc(pairs, func(a, b *corev1.FlowVariable) int { return cmp.Compare(a.GetName(), b.GetName()) })
	case field.IsList():
		for i := range value.List().Len() {
			if each := value.List().Get(i); field.Message() == nil {
				texts = append(texts, each.String())
			} else if pair, is := each.Message().Interface().(*corev1.FlowVariable); is {
				pairs = append(pairs, pair)
			}
		}
	case field.Message() != nil:
		span, _ := value.Message().Interface().(*durationpb.Duration)
		return []string{strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(span.AsDuration().String())}
	default:
		return []string{value.String()}
	}
	switch {
	case pairs != nil:
		return []string{WritePairs(pairs)}
	case f.Options != nil:
		return texts
	case f.Lines > 0:
		return []string{strings.Join(texts, "\n")}
	}
	return []string{strings.Join(texts, ", ")}
}

// choices is nil for a control that is not a choice.
func (f Field) choices(field protoreflect.FieldDescriptor) (all []Option) {
	if f.None != "" {
		all = []Option{{"", f.None}}
	}
	if f.Options != nil {
		return append(append([]Option{}, all...), f.Options()...)
	}
	for i := 1; field.Enum() != nil && i < field.Enum().Values().Len(); i++ {
		number := field.Enum().Values().Get(i).Number()
		all = append(all, Option{fmt.Sprint(number), Capital(word(field.Enum(), number))})
	}
	return all
}

// Read changes a message to what a form says. A field whose control is as it was shown stays as it is, to the byte.
func (fs Fields) Read(form Form, into proto.Message) error {
	for _, f := range fs {
		given, shown := form.Values[f.Name], f.typed(into)
		_, field := f.in(into.ProtoReflect(), false)
		if f.Lines == 0 {
			shown[0] = OneLine(shown[0])
		}
		if slices.Equal(given, shown) || given == nil && slices.Equal(shown, []string{""}) && form.Files[f.Name] == nil {
			continue
		}
		m, _ := f.in(into.ProtoReflect(), true)
		m.Clear(field)
		if err := f.set(m, field, form); err != nil {
			return call.Invalid(f.Name, "%v", err)
		}
		if outer, _, nested := strings.Cut(f.Name, "."); nested && proto.Size(m.Interface()) == 0 {
			into.ProtoReflect().Clear(into.ProtoReflect().Descriptor().Fields().ByName(protoreflect.Name(outer)))
		}
	}
	return nil
}

func (f Field) set(m protoreflect.Message, field protoreflect.FieldDescriptor, form Form) (err error) {
	text := form.Get(f.Name)
	if !f.Secret {
		text = strings.TrimSpace(text)
	}
	switch {
	case holds(field, &gatewayv1.Upload{}):
		for _, file := range form.Files[f.Name] {
			m.Mutable(field).List().Append(protoreflect.ValueOfMessage(file.ProtoReflect()))
		}
	case text == "":
	case field.IsMap(), holds(field, &corev1.FlowVariable{}):
		var pairs []*corev1.FlowVariable
		pairs, err = ReadPairs(text)
		for _, pair := range pairs {
			if field.IsMap() {
				m.Mutable(field).Map().Set(protoreflect.ValueOfString(pair.GetName()).MapKey(), protoreflect.ValueOfString(pair.GetValue()))
			} else {
				m.Mutable(field).List().Append(protoreflect.ValueOfMessage(pair.ProtoReflect()))
			}
		}
	case field.IsList():
		items := form.Values[f.Name]
		if f.Options == nil {
			items = strings.Split(text, map[bool]string{true: "\n", false: ","}[f.Lines > 0])
		}
		for _, item := range items {
			if item = strings.TrimSpace(item); item != "" {
				m.Mutable(field).List().Append(protoreflect.ValueOfString(item))
			}
		}
	default:
		var value protoreflect.Value
		if value, err = parse(field, text); err == nil {
			m.Set(field, value)
		}
	}
	return err
}

func parse(field protoreflect.FieldDescriptor, text string) (protoreflect.Value, error) {
	switch field.Kind() {
	case protoreflect.StringKind:
		return protoreflect.ValueOfString(text), nil
	case protoreflect.BoolKind:
		return protoreflect.ValueOfBool(true), nil
	case protoreflect.DoubleKind:
		n, err := strconv.ParseFloat(text, 64)
		return protoreflect.ValueOfFloat64(n), instead(err, "it must be a number")
	case protoreflect.MessageKind:
		span, err := time.ParseDuration(strings.NewReplacer(" ", "", "min", "m").Replace(strings.ToLower(text)))
		return protoreflect.ValueOfMessage(durationpb.New(span).ProtoReflect()), instead(err, "it must be a time such as 30s, 5m or 24h")
	}
	n, err := strconv.ParseUint(text, 10, 31)
	if err = instead(err, "it must be a whole number, 0 or more"); field.Enum() != nil {
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(n)), err
	}
	return protoreflect.ValueOfUint32(uint32(n)), err
}

func instead(err error, problem string) error {
	if err != nil {
		return errors.New(problem)
	}
	return nil
}

// withChosen adds the values that are no longer on offer, so that saving does not drop them unseen.
func withChosen(all []Option, chosen []string) []Option {
	offered := map[string]bool{"": true}
	for _, option := range all {
		offered[option.Value] = true
	}
	for _, value := range chosen {
		if !offered[value] {
			all = append(slices.Clip(all), Option{value, value})
		}
	}
	return all
}

// OneLine is what a browser makes of a text in an input.
func OneLine(text string) string { return strings.NewReplacer("\r", "", "\n", "").Replace(text) }
