package kit

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Names and their values are typed a line each, as "name = value". A value that a line cannot hold as it is stands in double quotes.

// WritePairs returns such lines.
func WritePairs(pairs []*corev1.FlowVariable) string {
	var lines []string
	for _, pair := range pairs {
		value := pair.GetValue()
		if value != strings.TrimSpace(value) || strings.HasPrefix(value, `"`) || strings.ContainsAny(value, "\r\n\x00") {
			value = strconv.Quote(value)
		}
		lines = append(lines, pair.GetName()+" = "+value)
	}
	return strings.Join(lines, "\n")
}

// ReadPairs also takes "name: value".
func ReadPairs(text string) (pairs []*corev1.FlowVariable, err error) {
	seen := map[string]bool{}
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		at := strings.IndexAny(line, "=:")
		name := strings.TrimSpace(line[:max(0, at)])
		if name == "" {
			return nil, fmt.Errorf("line %d must be like: name = value", i+1)
		} else if seen[name] {
			return nil, fmt.Errorf("line %d gives %.100s again", i+1, name)
		}
		value := strings.TrimSpace(line[at+1:])
		if plain, err := strconv.Unquote(value); err == nil && value[0] == '"' {
			value = strings.ToValidUTF8(plain, "")
		}
		seen[name], pairs = true, append(pairs, &corev1.FlowVariable{Name: name, Value: value})
	}
	return pairs, nil
}

func sortedKeys(m map[string]string) []string { return slices.Sorted(maps.Keys(m)) }
