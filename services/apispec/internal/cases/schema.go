package cases

import (
	"cmp"
	"slices"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/apispec/internal/spec"
)

type writtenSchema struct {
	text   string
	levels int
	// pruned is set if some levels are left out.
	pruned bool
	fault  error
}

// writeSchema writes a JSON Schema with no references. It allows all that the original does, and so may allow more.
func writeSchema(schema *openapi3.Schema, swagger bool, room int) (best writtenSchema) {
	const mostLevels = 6
	best.pruned = true
	for levels := 0; levels <= mostLevels && best.pruned; levels++ {
		w := &schemaWriter{swagger: swagger, left: room / 4}
		written := w.write(schema, levels, nil)
		if w.left < 0 {
			break
		}
		text := scenario.Literal(compact(written))
		if len(text) > room {
			break
		} else if len(written) == 0 {
			text = ""
		}
		best = writtenSchema{text, levels, w.pruned, w.fault}
	}
	return best
}

type schemaWriter struct {
	swagger, pruned bool
	// left is how many more schemas could possibly fit.
	left  int
	fault error
}

// write takes within for the schemas that s is a part of, at the same place in the answer.
func (w *schemaWriter) write(s *openapi3.Schema, levels int, within []*openapi3.Schema) object {
	if w.left--; w.left < 0 || slices.Contains(within, s) {
		return object{}
	}
	w.fault, within = cmp.Or(w.fault, spec.FaultOf(s)), append(slices.Clip(within), s)
	out := keywords(s)
	w.writeFields(out, s, levels)
	if s.Items != nil {
		put(out, "items", w.write(s.Items.Value, levels, within))
	}
	var all []any
	for _, part := range s.AllOf {
		if written := w.write(part.Value, levels, within); len(written) > 0 {
			// Authors mean this of the whole, but it would refuse the other parts' fields.
			if written["additionalProperties"] == false && len(s.AllOf)+len(s.Properties) > 1 {
				delete(written, "additionalProperties")
			}
			all = append(all, written)
		}
	}
	// Once they are pruned, alternatives may overlap. So oneOf becomes anyOf.
	for _, alternatives := range []openapi3.SchemaRefs{s.OneOf, s.AnyOf} {
		var some []any
		for _, each := range alternatives {
			some = append(some, w.write(each.Value, levels, within))
		}
		if some != nil && !slices.ContainsFunc(some, func(each any) bool { return len(each.(object)) == 0 }) {
			all = append(all, object{"anyOf": some})
		}
	}
	if len(all) == 1 && len(out) == 0 {
		out = all[0].(object)
	} else if all != nil {
		out["allOf"] = all
	}
	if s.Nullable {
		return orNull(out)
	}
	return out
}

func (w *schemaWriter) writeFields(out object, s *openapi3.Schema, levels int) {
	required := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(s.Required))), func(name string) bool {
		return s.Properties[name] != nil && s.Properties[name].Value.WriteOnly
	})
	if len(required) > 0 {
		out["required"] = required
	}
	more, closed := s.AdditionalProperties.Schema, s.AdditionalProperties.Has != nil && len(s.AllOf)+len(s.OneOf)+len(s.AnyOf) == 0
	if levels == 0 {
		w.pruned = w.pruned || len(s.Properties) > 0 || more != nil
		return
	}
	fields := object{}
	for _, name := range sortedKeys(s.Properties) {
		field := w.write(s.Properties[name].Value, levels-1, nil)
		if w.swagger && !slices.Contains(required, name) {
			field = orNull(field)
		}
		if len(field) > 0 || closed || more != nil {
			fields[name] = field
		}
	}
	if put(out, "properties", fields); closed && len(fields) > 0 {
		out["additionalProperties"] = false
	} else if more != nil {
		put(out, "additionalProperties", w.write(more.Value, levels-1, nil))
	}
}

func put(out object, key string, schema object) {
	if len(schema) > 0 {
		out[key] = schema
	}
}

// keywords returns those that speak of the value itself.
func keywords(s *openapi3.Schema) object {
	out := object{}
	if named := s.Type.Slice(); len(named) == 1 {
		out["type"] = named[0]
	} else if len(named) > 1 {
		out["type"] = named
	}
	if s.Const != nil {
		out["enum"] = []any{s.Const}
	} else if len(s.Enum) > 0 && !s.Type.Is("array") {
		out["enum"] = s.Enum
	}
	if slices.Contains([]string{"date", "date-time", "uuid"}, s.Format) {
		out["format"] = s.Format
	}
	if s.Pattern != "" && readable(s.Pattern) {
		out["pattern"] = s.Pattern
	}
	if low, open := bound(s.Min, s.ExclusiveMin, 1); low != nil {
		out[map[bool]string{false: "minimum", true: "exclusiveMinimum"}[open]] = *low
	}
	if high, open := bound(s.Max, s.ExclusiveMax, -1); high != nil {
		out[map[bool]string{false: "maximum", true: "exclusiveMaximum"}[open]] = *high
	}
	for key, limit := range map[string]*uint64{"minLength": &s.MinLength, "maxLength": s.MaxLength, "minItems": &s.MinItems, "maxItems": s.MaxItems} {
		if limit != nil && *limit > 0 {
			out[key] = *limit
		}
	}
	return out
}

func orNull(schema object) object {
	if schema["allOf"] != nil || schema["anyOf"] != nil {
		return object{"anyOf": []any{schema, object{"type": "null"}}}
	}
	switch named := schema["type"].(type) {
	case string:
		schema["type"] = slices.Compact([]string{named, "null"})
	case []string:
		schema["type"] = slices.Compact(append(slices.Clip(named), "null"))
	}
	if values, has := schema["enum"].([]any); has && !slices.Contains(values, nil) {
		schema["enum"] = append(slices.Clip(values), nil)
	}
	return schema
}
