package spec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

type object = map[string]any

// parse reads JSON or YAML into the values that encoding/json gives.
func parse(text []byte) (value any, err error) {
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		wrong, is := errors.AsType[*json.SyntaxError](json.Unmarshal(text, &value))
		if !is {
			return value, nil
		}
		// It may be YAML between braces.
		if value, err = parseYAML(text); err == nil {
			return value, nil
		} else if int(wrong.Offset) >= len(text) {
			return nil, errors.New("its JSON ends too soon, so it may have been cut short")
		}
		return nil, fmt.Errorf("line %d is not valid JSON: %w", 1+bytes.Count(text[:wrong.Offset], []byte("\n")), wrong)
	}
	return parseYAML(text)
}

func parseYAML(text []byte) (any, error) {
	var top yaml.Node
	if err := yaml.Unmarshal(text, &top); err != nil {
		return nil, errors.New("it is not valid YAML: " + strings.TrimPrefix(err.Error(), "yaml: "))
	} else if len(top.Content) == 0 {
		return nil, nil
	}
	c := converter{left: 100_000 + 2*len(text)}
	value := c.value(top.Content[0], 0)
	if c.left < 0 {
		return nil, errors.New("its YAML aliases repeat too much, or it is nested too deep")
	}
	return value, nil
}

// A converter keeps keys such as 200 and dates as text, which the library's own decoding would not.
type converter struct{ left int }

func (c *converter) value(node *yaml.Node, depth int) any {
	if c.left--; c.left < 0 || depth > 1000 {
		c.left = -1
		return nil
	}
	switch node.Kind {
	case yaml.AliasNode:
		return c.value(node.Alias, depth+1)
	case yaml.SequenceNode:
		list := []any{}
		for _, item := range node.Content {
			list = append(list, c.value(item, depth+1))
		}
		return list
	case yaml.MappingNode:
		return c.object(node, depth)
	}
	var number float64
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		return nil
	case tag == "!!bool":
		return strings.EqualFold(node.Value, "true")
	case (tag == "!!int" || tag == "!!float") && node.Decode(&number) == nil && !math.IsInf(number, 0) && !math.IsNaN(number):
		return number
	}
	return node.Value
}

func (c *converter) object(node *yaml.Node, depth int) object {
	all := object{}
	for pair := range slices.Chunk(node.Content, 2) {
		value := c.value(pair[1], depth+1)
		if pair[0].ShortTag() != "!!merge" {
			all[pair[0].Value] = value
			continue
		}
		for _, merged := range append([]any{value}, as[[]any](value)...) {
			for key, inner := range as[object](merged) {
				if _, own := all[key]; !own {
					all[key] = inner
				}
			}
		}
	}
	return all
}

// as returns the zero value for one of another type.
func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

// pick copies those of the keys that hold a T.
func pick[T any](to, from object, keys ...string) object {
	for _, key := range keys {
		if value, is := from[key].(T); is {
			to[key] = value
		}
	}
	return to
}

// decode gives plain values to one of the library's types.
func decode(value, into any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}
