package httpstep

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// CheckSchema returns an error unless text is a JSON Schema that a step can use.
func CheckSchema(text string) error {
	_, err := compile(text)
	return err
}

// compile refuses references: some lead to files or hosts, and a few lines of the others can take years to follow.
func compile(text string) (*jsonschema.Schema, error) {
	var doc any
	if err := json.Unmarshal([]byte(text), &doc); err != nil {
		return nil, fmt.Errorf("it is not valid JSON: %w", err)
	}
	refers := false
	EachString(doc, "", func(key, _ string) {
		refers = refers || key == "$ref" || key == "$dynamicRef" || key == "$recursiveRef"
	})
	if refers {
		return nil, errors.New("it has a $ref, and must be written out in full")
	}
	const name = "step:schema"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.AssertFormat()
	if err := compiler.AddResource(name, doc); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(name)
	if invalid, is := errors.AsType[*jsonschema.SchemaValidationError](err); is {
		if cause, is := errors.AsType[*jsonschema.ValidationError](invalid.Err); is {
			return nil, fmt.Errorf("JSON Schema does not allow what it has at %s", outcome.Quote(fieldPath(leaves(cause)[0].InstanceLocation)))
		}
	} else if err == nil && !constrains(doc) {
		return nil, errors.New("it has no keyword of JSON Schema, so every answer would fit it")
	}
	return schema, err
}

// constrains is false for a sample answer that stands where its schema should.
func constrains(doc any) bool {
	const keywords = "type enum const required properties patternProperties additionalProperties minProperties maxProperties propertyNames dependentRequired " +
		"items prefixItems contains minItems maxItems uniqueItems minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern format allOf anyOf oneOf not if"
	object, _ := doc.(map[string]any)
	return slices.ContainsFunc(strings.Fields(keywords), func(keyword string) bool { _, has := object[keyword]; return has })
}

// matchSchema names the fields that do not fit, and shows no value, since any may be a token.
func matchSchema(p part, text string) *corev1.Outcome {
	const mostNamed = 3
	schema, err := compile(text)
	if err != nil {
		return outcome.Error("The schema cannot be used: %v.", err)
	}
	// As a float64, a number such as 1e999999 costs nothing to compare.
	var value any
	if written, err := json.Marshal(p.value); err != nil || json.Unmarshal(written, &value) != nil {
		return outcome.Error("%s holds a number that is too large to compare.", p.label)
	}
	misfit, is := errors.AsType[*jsonschema.ValidationError](schema.Validate(value))
	if !is {
		return outcome.Pass("%s matches the schema.", p.label)
	}
	var faults []string
	for _, leaf := range leaves(misfit) {
		faults = append(faults, fault(leaf))
	}
	slices.Sort(faults)
	if faults = slices.Compact(faults); len(faults) > mostNamed {
		faults = append(faults[:mostNamed], fmt.Sprintf("and %d more", len(faults)-mostNamed))
	}
	return outcome.Fail("%s does not match the schema: %s.", p.label, strings.Join(faults, "; "))
}

// leaves returns the first causes. Of alternatives, it takes the one that came nearest to fitting.
func leaves(err *jsonschema.ValidationError) (found []*jsonschema.ValidationError) {
	_, anyOf := err.ErrorKind.(*kind.AnyOf)
	_, oneOf := err.ErrorKind.(*kind.OneOf)
	for _, cause := range err.Causes {
		switch own := leaves(cause); {
		case !anyOf && !oneOf:
			found = append(found, own...)
		case found == nil, len(own[0].InstanceLocation)-len(own) > len(found[0].InstanceLocation)-len(found):
			found = own
		}
	}
	if found == nil {
		return []*jsonschema.ValidationError{err}
	}
	return found
}

func fault(leaf *jsonschema.ValidationError) string {
	at := "it"
	if len(leaf.InstanceLocation) > 0 {
		at = outcome.Quote(fieldPath(leaf.InstanceLocation))
	}
	switch k := leaf.ErrorKind.(type) {
	case *kind.Type:
		return fmt.Sprintf("%s is of type %s, not %s", at, k.Got, strings.Join(k.Want, " or "))
	case *kind.Required:
		return fmt.Sprintf("%s lacks %s", at, outcome.Quote(strings.Join(k.Missing, ", ")))
	case *kind.AdditionalProperties:
		return fmt.Sprintf("%s may not have %s", at, outcome.Quote(strings.Join(slices.Sorted(slices.Values(k.Properties)), ", ")))
	case *kind.Format:
		return fmt.Sprintf("%s is not in the format %s", at, k.Want)
	}
	if keyword := leaf.ErrorKind.KeywordPath(); len(keyword) > 0 {
		return fmt.Sprintf("%s breaks its %s", at, outcome.Quote(keyword[0]))
	}
	return at + " is not allowed"
}

// fieldPath is as a step would write it: items[0].id.
func fieldPath(keys []string) string {
	var path strings.Builder
	for _, key := range keys {
		if key != "" && strings.Trim(key, "0123456789") == "" {
			path.WriteString("[" + key + "]")
		} else {
			path.WriteString("." + key)
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}
