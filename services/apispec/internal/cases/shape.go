package cases

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/qamesh/qamesh/services/apispec/internal/spec"
)

// A Shape is a schema merged with all that it is composed of and, of alternatives, the first.
type Shape struct {
	openapi3.Schema
	// loose is set if a value that breaks it may yet fit another alternative.
	loose bool
	fault error
}

func (p *plan) shape(ref *openapi3.SchemaRef) *Shape {
	if ref == nil || ref.Value == nil {
		return &Shape{}
	}
	if p.shapes[ref.Value] == nil {
		s := &Shape{Schema: openapi3.Schema{Properties: openapi3.Schemas{}}}
		s.merge(ref.Value, map[*openapi3.Schema]bool{})
		p.shapes[ref.Value] = s
	}
	return p.shapes[ref.Value]
}

func (s *Shape) merge(from *openapi3.Schema, seen map[*openapi3.Schema]bool) {
	const mostParts = 200
	if seen[from] || len(seen) > mostParts {
		return
	}
	seen[from] = true
	s.mergeKeywords(from)
	for name, property := range from.Properties {
		s.addProperty(name, property)
	}
	for _, part := range from.AllOf {
		s.merge(part.Value, seen)
	}
	all := slices.Concat(from.OneOf, from.AnyOf)
	others := slices.DeleteFunc(slices.Clone(all), func(each *openapi3.SchemaRef) bool { return each.Value.Type.Is("null") })
	if len(others) == 0 {
		return
	}
	// A subtype that has led here through its parent is the alternative.
	chosen := others[max(0, slices.IndexFunc(others, func(each *openapi3.SchemaRef) bool { return seen[each.Value] }))]
	s.merge(chosen.Value, seen)
	if d := from.Discriminator; d != nil && chosen.Ref != "" && len(s.property(d.PropertyName).Enum) != 1 {
		s.Required = append(s.Required, d.PropertyName)
		if s.property(d.PropertyName).Const == nil {
			s.Properties[d.PropertyName] = openapi3.NewStringSchema().WithEnum(discriminant(d, chosen.Ref)).NewRef()
		}
	}
	s.loose = s.loose || len(others) > 1 && from.Discriminator == nil
}

func (s *Shape) property(name string) *openapi3.Schema {
	if ref := s.Properties[name]; ref != nil {
		return ref.Value
	}
	return &openapi3.Schema{}
}

func (s *Shape) addProperty(name string, property *openapi3.SchemaRef) {
	if known := s.Properties[name]; known != nil {
		property = (&openapi3.Schema{AllOf: openapi3.SchemaRefs{known, property}, Enum: property.Value.Enum, Const: property.Value.Const}).NewRef()
	}
	s.Properties[name] = property
}

func discriminant(d *openapi3.Discriminator, ref string) string {
	name := func(ref string) string { return strings.TrimSuffix(path.Base(ref), path.Ext(ref)) }
	for _, value := range slices.Sorted(maps.Keys(d.Mapping)) {
		if name(d.Mapping[value].Ref) == name(ref) {
			return value
		}
	}
	return name(ref)
}

func (s *Shape) mergeKeywords(from *openapi3.Schema) {
	s.fault = cmp.Or(s.fault, spec.FaultOf(from))
	s.Type, s.Format, s.Pattern, s.Description = cmp.Or(s.Type, from.Type), cmp.Or(s.Format, from.Format), cmp.Or(s.Pattern, from.Pattern), cmp.Or(s.Description, from.Description)
	s.Items, s.MultipleOf = cmp.Or(s.Items, from.Items), cmp.Or(s.MultipleOf, from.MultipleOf)
	s.ReadOnly, s.WriteOnly, s.UniqueItems = s.ReadOnly || from.ReadOnly, s.WriteOnly || from.WriteOnly, s.UniqueItems || from.UniqueItems
	s.MinLength, s.MinItems = max(s.MinLength, from.MinLength), max(s.MinItems, from.MinItems)
	s.MaxLength, s.MaxItems = lesser(s.MaxLength, from.MaxLength), lesser(s.MaxItems, from.MaxItems)
	if low, open := bound(from.Min, from.ExclusiveMin, 1); low != nil && (s.Min == nil || *low > *s.Min) {
		s.Min, s.ExclusiveMin.Bool = low, &open
	}
	if high, open := bound(from.Max, from.ExclusiveMax, -1); high != nil && (s.Max == nil || *high < *s.Max) {
		s.Max, s.ExclusiveMax.Bool = high, &open
	}
	s.Required, s.Examples = slices.Concat(s.Required, from.Required), slices.Concat(s.Examples, from.Examples)
	if from.Default != nil {
		s.Examples = append(s.Examples, from.Default)
	}
	if from.Const != nil {
		s.Enum = []any{from.Const}
	} else if len(from.Enum) > 0 && (s.Enum == nil || len(from.Enum) < len(s.Enum)) {
		s.Enum = from.Enum
	}
}

func lesser(a, b *uint64) *uint64 {
	if a == nil || b != nil && *b < *a {
		return b
	}
	return a
}

// bound reads both ways of writing a limit that is itself left out. inward is 1 for a minimum, and -1 for a maximum.
func bound(limit *float64, exclusive openapi3.ExclusiveBound, inward float64) (at *float64, open bool) {
	if exclusive.Value != nil && (limit == nil || *exclusive.Value*inward >= *limit*inward) {
		return exclusive.Value, true
	}
	return limit, exclusive.IsTrue()
}

// kind is the type of the values that are made for it.
func (s *Shape) kind() string {
	switch named := s.Type.Slice(); {
	case len(named) > 0:
		return named[0]
	case len(s.Properties)+len(s.Required) > 0:
		return "object"
	case s.Items != nil:
		return "array"
	case s.Min != nil || s.Max != nil:
		return "number"
	}
	return "string"
}

func (s *Shape) numeric() bool { return s.kind() == "integer" || s.kind() == "number" }

func (s *Shape) requires(name string) bool { return slices.Contains(s.Required, name) }

// allows judges a single value, with its generated parts filled in.
func (s *Shape) allows(value any) bool {
	switch value.(type) {
	case nil, []any, object:
		return false
	}
	own := openapi3.Schema{
		Type: s.Type, Enum: s.Enum, Min: s.Min, Max: s.Max, ExclusiveMin: s.ExclusiveMin, ExclusiveMax: s.ExclusiveMax, MinLength: s.MinLength, MaxLength: s.MaxLength,
	}
	if s.MultipleOf != nil && *s.MultipleOf > 0 {
		own.MultipleOf = s.MultipleOf
	}
	if readable(s.Pattern) {
		own.Pattern = s.Pattern
	}
	return own.VisitJSON(sample(value)) == nil
}
