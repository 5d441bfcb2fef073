package document

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// String returns text as a value, for a format that is read into the same tree as JSON.
func String(line int, text string) *Node {
	return &Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Line: line, Value: text}
}

// List returns a list of items.
func List(line int, items ...*Node) *Node {
	return &Node{Kind: yaml.SequenceNode, Line: line, Content: items}
}

// Object returns an object with no keys yet.
func Object(line int) *Node {
	return &Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle, Line: line}
}

// Set adds a key to an object, and returns the object.
func Set(object *Node, key string, value *Node) *Node {
	object.Content = append(object.Content, String(value.Line, key), value)
	return object
}

// Get returns the value of an object's key; nil if it has none, or is no object.
func Get(object *Node, key string) *Node {
	if IsObject(object) {
		for pair := range slices.Chunk(object.Content, 2) {
			if pair[0].Value == key {
				return Resolve(pair[1])
			}
		}
	}
	return nil
}
