package spec

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/getkin/kin-openapi/openapi3"
)

const faultKey = "x-qamesh-fault"

// FaultOf says why a schema could not be read; nil if it could. Such a schema allows anything.
func FaultOf(s *openapi3.Schema) error { return as[error](s.Extensions[faultKey]) }

func faulty(err error) *openapi3.Schema { return &openapi3.Schema{Extensions: object{faultKey: err}} }

var types = []string{"string", "number", "integer", "boolean", "array", "object", "null"}

// schema returns one value for each schema that is written, however often it is referred to. So they may form cycles.
func (r *reader) schema(n node) *openapi3.SchemaRef {
	ref, refers := n.object()["$ref"].(string)
	if !refers {
		return &openapi3.SchemaRef{Value: r.written(n)}
	}
	target, err := r.follow(n)
	if err != nil {
		return &openapi3.SchemaRef{Value: faulty(err)}
	}
	referred := &openapi3.SchemaRef{Ref: ref, Value: r.written(target)}
	// Before 3.1 what stands beside a reference is ignored, though authors mean these.
	beside := pick[bool](object{}, n.object(), "nullable", "x-nullable", "readOnly", "writeOnly")
	if r.modern {
		beside = maps.Clone(n.object())
		maps.DeleteFunc(beside, func(key string, _ any) bool { return key == "$ref" || key == "description" })
	}
	if len(beside) == 0 {
		return referred
	}
	both := &openapi3.Schema{}
	r.fill(both, node{beside, n.in})
	both.AllOf = append(both.AllOf, referred)
	return &openapi3.SchemaRef{Ref: ref, Value: both}
}

func (r *reader) written(n node) *openapi3.Schema {
	if n.object() == nil {
		return &openapi3.Schema{}
	}
	identity := reflect.ValueOf(n.value).Pointer()
	if r.schemas[identity] == nil {
		r.schemas[identity] = &openapi3.Schema{}
		// Its parts wait, so that a long chain of references is no deep recursion.
		r.unfilled = append(r.unfilled, unfilled{r.schemas[identity], n})
	}
	return r.schemas[identity]
}

type unfilled struct {
	schema *openapi3.Schema
	from   node
}

func (r *reader) fillAll() {
	for i := 0; i < len(r.unfilled); i++ {
		r.fill(r.unfilled[i].schema, r.unfilled[i].from)
	}
}

// fill passes over a keyword of the wrong kind, such as "required": true on a field, which real documents are full of.
func (r *reader) fill(s *openapi3.Schema, n node) {
	raw := n.object()
	own := pick[string](object{}, raw, "format", "pattern", "description")
	pick[bool](own, raw, "nullable", "readOnly", "writeOnly", "uniqueItems", "exclusiveMinimum", "exclusiveMaximum")
	for _, key := range []string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"} {
		if bound, is := number(raw[key]); is {
			own[key] = bound
		}
	}
	for _, key := range []string{"minLength", "maxLength", "minItems", "maxItems"} {
		if count, is := number(raw[key]); is && 0 <= count && count < 1<<53 {
			own[key] = int64(count)
		}
	}
	if err := decode(own, s); err != nil {
		*s = *faulty(err)
		return
	}
	s.Enum, s.Const, s.Default, s.Nullable = as[[]any](raw["enum"]), raw["const"], raw["default"], s.Nullable || raw["x-nullable"] == true
	s.Examples = slices.DeleteFunc(append([]any{raw["example"], raw["x-example"]}, as[[]any](raw["examples"])...), func(each any) bool { return each == nil })
	s.Required = texts(raw["required"])
	fillType(s, raw)
	r.fillParts(s, n)
}

// number also reads one that was put in quotes.
func number(value any) (float64, bool) {
	if text, is := value.(string); is {
		n, err := strconv.ParseFloat(text, 64)
		return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
	}
	n, is := value.(float64)
	return n, is
}

func fillType(s *openapi3.Schema, raw object) {
	named := append(texts(raw["type"]), as[string](raw["type"]))
	if slices.Contains(named, "file") || raw["contentMediaType"] != nil && raw["contentEncoding"] == nil {
		named, s.Format = []string{"string"}, "binary"
	}
	if known := slices.DeleteFunc(slices.Clone(types), func(each string) bool { return !slices.Contains(named, each) }); len(known) > 0 {
		s.Type = new(openapi3.Types(known))
	}
	// YAML reads the 1 of enum: [1, 2] as a number, whatever the type says.
	if s.Type.Is("string") {
		s.Enum = slices.Clone(s.Enum)
		for i, each := range s.Enum {
			if n, is := each.(float64); is {
				s.Enum[i] = strconv.FormatFloat(n, 'f', -1, 64)
			}
		}
	}
}

func (r *reader) fillParts(s *openapi3.Schema, n node) {
	properties := n.at("properties")
	s.Properties = openapi3.Schemas{}
	for _, name := range slices.Sorted(maps.Keys(properties.object())) {
		s.Properties[name] = r.schema(properties.at(name))
	}
	// With prefixItems or patternProperties, these two would speak only of the rest.
	if items := n.at("items"); items.object() != nil && n.at("prefixItems").value == nil {
		s.Items = r.schema(items)
	}
	if more := n.at("additionalProperties"); n.at("patternProperties").value == nil {
		if more.value == false {
			s.AdditionalProperties.Has = new(false)
		} else if len(more.object()) > 0 {
			s.AdditionalProperties.Schema = r.schema(more)
		}
	}
	list := func(key string) (all openapi3.SchemaRefs) {
		for _, each := range n.at(key).items() {
			all = append(all, r.schema(each))
		}
		return all
	}
	s.AllOf, s.AnyOf, s.OneOf = list("allOf"), list("anyOf"), list("oneOf")
	if d := n.at("discriminator").object(); d != nil {
		if s.Discriminator = new(openapi3.Discriminator); decode(d, s.Discriminator) != nil {
			s.Discriminator = nil
		}
	}
}

func texts(list any) (all []string) {
	for _, each := range as[[]any](list) {
		if text, is := each.(string); is {
			all = append(all, text)
		}
	}
	return all
}

// slot stands for a schema while the library decodes and converts what is around it.
func (r *reader) slot(n node) object {
	r.slots = append(r.slots, r.schema(n))
	return object{"$ref": strconv.Itoa(len(r.slots) - 1)}
}

// link puts the schemas in place of their slots.
func (r *reader) link(ref *openapi3.SchemaRef) {
	if ref == nil {
		return
	} else if i, err := strconv.Atoi(ref.Ref); err == nil && ref.Value == nil {
		*ref = *r.slots[i]
	}
}
