package cases

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jinzhu/inflection"

	"github.com/qamesh/qamesh/libs/flow"
	"github.com/qamesh/qamesh/libs/scenario"
)

// The values of a request are as encoding/json gives them, but that a string may hold variables, and so may a bare one.
type (
	object = map[string]any
	// bare is a variable or a generated value that stands for a number.
	bare string
)

// asJSON writes a value with its keys in order, and with gap after each comma and colon.
func asJSON(value any, gap string) string {
	var parts []string
	switch value := value.(type) {
	case bare:
		return string(value)
	case []any:
		for _, item := range value {
			parts = append(parts, asJSON(item, gap))
		}
		return "[" + strings.Join(parts, ","+gap) + "]"
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, asJSON(scenario.Literal(key), gap)+":"+gap+asJSON(value[key], gap))
		}
		return "{" + strings.Join(parts, ","+gap) + "}"
	}
	return compact(value)
}

func compact(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // All that a document holds can be encoded.
	// A step's runs of spaces may be closed up.
	return strings.ReplaceAll(strings.TrimSpace(out.String()), "  ", ` \u0020`)
}

// asText writes a value for an address, a header or a form.
func asText(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return asJSON(value, "")
}

// escape makes a text fit for any part of an address, and leaves its variables to be escaped in the run.
func escape(template string) string {
	var out strings.Builder
	for _, piece := range flow.Pieces(template) {
		if !piece.Variable {
			piece.Text = strings.ReplaceAll(url.QueryEscape(piece.Text), "+", "%20")
		}
		out.WriteString(piece.Text)
	}
	return out.String()
}

// sample returns a value as a run might fill it in.
func sample(value any) any {
	switch value := value.(type) {
	case bare:
		number, _ := strconv.ParseFloat(sample(string(value)).(string), 64)
		return number
	case string:
		values := map[string]string{"uuid": "3f2b8c1e-7a4d-4e9b-9c55-0d6e1f2a3b4c", "today": "2030-01-31", "today+7": "2030-02-07"}
		for _, name := range flow.Variables(value) {
			if count, err := strconv.Atoi(strings.TrimPrefix(name, "random_digits:")); err == nil {
				values[name] = strings.Repeat("7", count)
			}
		}
		return flow.Expand(value, values)
	}
	return value
}

func digits(count int) string { return fmt.Sprintf("{random_digits:%d}", count) }

var (
	wordStart = regexp.MustCompile(`([a-z\d])([A-Z])`)
	notInWord = regexp.MustCompile(`[^\pL\pN]+`)
)

// words splits petId, pet_id and pet-id alike.
func words(name string) []string {
	return strings.Fields(strings.ToLower(notInWord.ReplaceAllString(wordStart.ReplaceAllString(name, "$1 $2"), " ")))
}

// plainName is the same for all those spellings.
func plainName(name string) string { return strings.Join(words(name), "") }

func singular(name string) string { return inflection.Singular(plainName(name)) }

// variableName is such as PET_ID.
func variableName(parts ...string) string {
	name := strings.ToUpper(strings.Join(words(strings.Join(parts, " ")), "_"))
	if !flow.IsVariableName(name) {
		return "API_" + name
	}
	return name
}

// series is such as "a, b or c".
func series(items []string, last string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " " + last + " " + items[len(items)-1]
}

// with returns a copy of a value in which the place at path holds another, or nothing if that is nil. A "0" in the path leads into a list.
func with(value any, path []string, other any) any {
	if len(path) == 0 {
		return other
	} else if list, is := value.([]any); is && len(list) > 0 {
		return append([]any{with(list[0], path[1:], other)}, list[1:]...)
	}
	old, _ := value.(object)
	changed := object{}
	maps.Copy(changed, old)
	if changed[path[0]] = with(old[path[0]], path[1:], other); changed[path[0]] == nil {
		delete(changed, path[0])
	}
	return changed
}

// at returns nil if a value has nothing at path.
func at(value any, path []string) any {
	for _, key := range path {
		if list, is := value.([]any); is && len(list) > 0 {
			value = list[0]
		} else {
			fields, _ := value.(object)
			value = fields[key]
		}
	}
	return value
}

// fieldPath is as a step writes it: items[0].id.
func fieldPath(path []string) string {
	return strings.Trim(strings.ReplaceAll("."+strings.Join(path, ".")+".", ".0.", "[0]."), ".")
}
