package cases

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/libs/secret"
)

// A Field is a text in requests.
type Field struct {
	Name   string
	schema *openapi3.Schema
}

// A Blank is a field for which the rules had nothing better than a placeholder.
type Blank struct {
	Field
	Shape *Shape
	// Operation is the first that sends it.
	Operation string
}

// Takes reports whether the field's schema allows a text.
func (b Blank) Takes(text string) bool { return isPlain(text) && text != "" && b.Shape.allows(text) }

// isPlain is false for a text that is too long for a step, or that stands for another, as {{token}} and <id> do.
func isPlain(text string) bool {
	return len(text) <= 300 && text != "string" && !strings.ContainsAny(text, "{⟦") && !strings.HasPrefix(text, "<") &&
		!strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' })
}

var (
	// naming matches the fields that an API may want to be unique, so that flows which run at once must not share an example.
	naming = regexp.MustCompile(`(name|title|slug|login|sku|handle)$|^(key|label)$`)
	// describing matches those that can change and leave a thing where it is.
	describing = regexp.MustCompile(`^(description|notes?|comment|summary|body|bio|text|message)$`)
	formats    = map[string]string{
		"date": "{today+7}", "date-time": "{today+7}T12:00:00Z", "time": "12:00:00Z", "duration": "P1D", "uuid": "{uuid}", "byte": "cWFtZXNo", "binary": "qamesh",
		"uri": "https://example.com/qa", "url": "https://example.com/qa", "uri-reference": "/qa", "hostname": "example.com", "ipv4": "192.0.2.1", "ipv6": "2001:db8::1",
	}
)

// value makes one that a schema allows. hint is the document's example of it, if there is one.
func (s *script) value(c *call, name string, ref *openapi3.SchemaRef, hint any, depth int) (any, error) {
	const deepest = 12
	shape := s.shape(ref)
	if s.spend(); depth > deepest || *s.effort <= 0 {
		return nil, fmt.Errorf("the fields that its request requires go on too far, or in a circle, at %q", name)
	} else if shape.fault != nil {
		return nil, shape.fault
	}
	hints := append([]any{hint}, shape.Examples...)
	switch shape.kind() {
	case "object":
		return s.fields(c, shape, first[object](hints), depth)
	case "array":
		return s.items(c, name, shape, first[[]any](hints), depth)
	}
	if value, ok, err := s.reference(c, name, shape, slices.ContainsFunc(hints, shape.allows)); ok || err != nil {
		return value, err
	}
	options := slices.Concat(s.fresh(name, shape), literals(hints), literals(shape.Enum[:min(20, len(shape.Enum))]))
	if i := slices.IndexFunc(options, shape.allows); i >= 0 {
		return options[i], nil
	}
	switch {
	case shape.kind() == "null":
		return bare("null"), nil
	case shape.kind() == "boolean":
		options = []any{false}
	case shape.numeric():
		options = numbers(shape)
	default:
		options = s.texts(c, Field{name, cmp.Or(ref, &openapi3.SchemaRef{}).Value}, shape)
	}
	if i := slices.IndexFunc(options, shape.allows); i >= 0 {
		if !readable(shape.Pattern) {
			s.note("The value of %q may not fit its pattern, which could not be read.", name)
		}
		return options[i], nil
	}
	return nil, fmt.Errorf("no value was found that fits the schema of %q; an example in the document would do", name)
}

func first[T any](values []any) (found T) {
	for _, value := range values {
		if typed, is := value.(T); is {
			return typed
		}
	}
	return found
}

func literals(values []any) []any {
	return slices.DeleteFunc(slices.Clone(values), func(value any) bool { text, is := value.(string); return is && (text == "" || !isPlain(text)) })
}

// fields sends those that are required. Many documents mark none, so then it sends the example's, and those that name the thing.
func (s *script) fields(c *call, shape *Shape, hint object, depth int) (object, error) {
	names := slices.Clone(shape.Required)
	if len(names) == 0 && depth < 2 {
		for name, ref := range shape.Properties {
			inner, plain := s.shape(ref), plainName(name)
			usual := slices.Contains([]string{"name", "title", "username", "email"}, plain) || hint[name] != nil && !isID(name)
			// An update of what the flow did not make changes as little as it can.
			if usual && (c.op.Method == "POST" || c.op.Method == "PUT" && c.own) || len(shape.Properties) == 1 || inner.Format == "binary" {
				names = append(names, name)
			}
		}
	}
	// An account that is made with no password is seldom accepted, whatever the schema says.
	if shape.Properties["password"] != nil && s.creates(c.op) {
		names = append(names, "password")
	}
	fields := object{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if s.shape(shape.Properties[name]).ReadOnly {
			continue
		}
		value, err := attempt(s, func() (any, error) { return s.value(c, name, shape.Properties[name], hint[name], depth+1) })
		if err == nil {
			fields[name] = value
		} else if shape.requires(name) {
			return nil, err
		}
	}
	return fields, nil
}

func (s *script) items(c *call, name string, shape *Shape, hint []any, depth int) ([]any, error) {
	items, inner := []any{}, s.shape(shape.Items)
	// An empty list ends a schema that holds itself.
	if shape.MinItems == 0 && (depth > 3 || shape.MaxItems != nil && *shape.MaxItems == 0) {
		return items, nil
	}
	for i := 0; uint64(i) < max(1, shape.MinItems); i++ {
		var example any
		if i < len(hint) {
			example = hint[i]
		} else if i < len(inner.Enum) {
			example = inner.Enum[i]
		} else if i > 0 && inner.numeric() {
			example = float64(i + 1)
		}
		item, err := s.value(c, strings.TrimSuffix(name, "s"), shape.Items, example, depth+1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// unique returns a word that no other field of any flow has.
func (s *script) unique() string {
	s.serial++
	return "qa" + digits(8) + strings.Repeat("z", s.serial/26) + string(rune('a'+s.serial%26))
}

// fresh returns the values that come before any example: those that must be new in each run, and passwords, which are never copied.
func (s *script) fresh(name string, shape *Shape) []any {
	switch plain := plainName(name); {
	case shape.kind() != "string" || shape.Enum != nil:
	case shape.Format == "email" || strings.HasSuffix(plain, "email"):
		return []any{s.unique() + "@example.com"}
	case shape.Format == "password" || secret.IsPassword(name):
		return []any{scenario.Sample("password")}
	case shape.Format == "uuid":
		return []any{formats["uuid"]}
	case naming.MatchString(plain) && formats[shape.Format] == "" && (len(shape.Examples) == 0 || !qualified.MatchString(plain)):
		return []any{s.unique(), fromPattern(shape.Pattern, 8)}[:1+min(1, len(shape.Pattern))]
	}
	return nil
}

// qualified matches the names, such as countryName, whose example is more likely one of a few that the API knows.
var qualified = regexp.MustCompile(`^(country|city|currency|time|zone|host|domain|file|class|type|field|region).+`)

func (s *script) texts(c *call, f Field, shape *Shape) []any {
	phrase := strings.Join(words(f.Name), " ")
	if known := formats[shape.Format]; known != "" {
		return []any{known, fromPattern(shape.Pattern, 8)}
	} else if strings.Contains(plainName(shape.Description+f.Name), "base64") && shape.allows(formats["byte"]) {
		return []any{formats["byte"]}
	}
	if !s.asked[f] && !secret.IsSensitive(f.Name) && !describing.MatchString(phrase) {
		s.asked[f], s.blanks = true, append(s.blanks, Blank{f, shape, c.op.String()})
	}
	if suggested := s.given.Values[f]; suggested != "" {
		s.note("A model chose the value of %q.", f.Name)
		return []any{suggested}
	}
	options := []any{scenario.Sample(phrase), s.unique()}
	if strings.HasSuffix(phrase, "color") || strings.HasSuffix(phrase, "colour") {
		options[0] = "#336699"
	} else if options[0] == scenario.Sample("") {
		options = options[1:] // One word suits more fields than two do.
	}
	for _, times := range []int{8, 1, 0, int(min(shape.MinLength, longestText))} {
		if made := fromPattern(shape.Pattern, times); made != "" {
			options = append(options, made)
		}
	}
	return append(options, s.ofLength(max(shape.MinLength, *lesser(shape.MaxLength, new(uint64(8))))))
}

const longestText = 1100

// ofLength returns a text that is as near to unique as that length allows; nil if it is too long for a step.
func (s *script) ofLength(length uint64) any {
	switch n := int(min(length, longestText+1)); {
	case n > longestText:
		return nil
	case n < 2:
		return strings.Repeat("q", n)
	case n < 14:
		return "q" + digits(n-1)
	default:
		word := s.unique()
		return word + strings.Repeat("x", max(0, n-len(sample(word).(string))))
	}
}

func numbers(shape *Shape) []any {
	options, step := []any{1.0}, *cmp.Or(shape.MultipleOf, new(1.0))
	if shape.Min != nil {
		options = append(options, *shape.Min, (math.Floor(*shape.Min/step)+1)*step)
	}
	if shape.Max != nil {
		options = append(options, *shape.Max, (math.Ceil(*shape.Max/step)-1)*step)
	}
	if shape.Min != nil && shape.Max != nil {
		options = append(options, (*shape.Min+*shape.Max)/2)
	}
	return slices.DeleteFunc(append(options, step), func(each any) bool { return math.IsNaN(each.(float64)) || math.IsInf(each.(float64), 0) })
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
