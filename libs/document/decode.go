package document

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// File makes errors that point into one document.
type File string

// At returns an error at a node's line.
func (f File) At(node *Node, fix, format string, args ...any) error {
	return &Error{File: string(f), Line: node.Line, Problem: fmt.Sprintf(format, args...), Fix: fix}
}

// Resolve follows a YAML alias.
func Resolve(node *Node) *Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsNull is true for null, and for a YAML key with nothing after it.
func IsNull(node *Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

// IsList is true for a list.
func IsList(node *Node) bool { return node.Kind == yaml.SequenceNode }

// IsObject is true for keys with values.
func IsObject(node *Node) bool { return node.Kind == yaml.MappingNode }

// Fields passes each value of an object to the reader for its key. A key that
// has no reader, or is given twice, is an error; one with a null value is
// passed over. what names the object in messages.
func (f File) Fields(object *Node, what string, readers map[string]func(*Node) error) error {
	known := slices.Sorted(maps.Keys(readers))
	if !IsObject(object) {
		return f.At(object, "give it as an object with keys from: "+strings.Join(known, ", "), "this is not %s", what)
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(object.Content, 2) {
		key, value := pair[0], Resolve(pair[1])
		read := readers[key.Value]
		if read == nil {
			return f.At(key, Suggest(key.Value, known), "unknown key %q in %s", key.Value, what)
		}
		if line, twice := seen[key.Value]; twice {
			return f.At(key, "keep one of them", "%q is given twice, here and on line %d", key.Value, line)
		}
		if seen[key.Value] = key.Line; !IsNull(value) {
			if err := read(value); err != nil {
				return err
			}
		}
	}
	return nil
}

// Text returns a single value as it is written.
func (f File) Text(node *Node, what string) (string, error) {
	if node.Kind != yaml.ScalarNode {
		return "", f.At(node, "put it in double quotes", "%s must be text, not a list or an object", what)
	}
	// In "Enter #00aabb as the colour", YAML would silently drop all from the #.
	if comment := node.LineComment; node.Style == 0 && len(comment) > 1 && comment[1] != ' ' && comment[1] != '#' {
		return "", f.At(node, "put the whole text in double quotes, or a space after the # of a comment", "YAML reads the end of this line, from the #, as a comment")
	}
	return node.Value, nil
}

// Suggest names the known word that word is most likely a slip for, or else lists them all.
func Suggest(word string, known []string) string {
	if slips := slices.DeleteFunc(slices.Clone(known), func(candidate string) bool { return !IsSlip(word, candidate) }); len(slips) > 0 {
		return fmt.Sprintf("write %q", slices.MinFunc(slips, func(a, b string) int { return distance(word, a) - distance(word, b) }))
	}
	return "use one of: " + strings.Join(known, ", ")
}

// Among returns name as known spells it, whatever its letter case. If it is none of them, fix
// is what Suggest says or, where that would be a long list, otherwise.
func Among(name string, known []string, otherwise string) (spelled, fix string) {
	const longest = 200
	if at := slices.IndexFunc(known, func(each string) bool { return strings.EqualFold(each, strings.TrimSpace(name)) }); at >= 0 {
		return known[at], ""
	}
	if fix = Suggest(name, known); len(fix) > longest {
		fix = otherwise
	}
	return "", fix
}

var unspaced = strings.NewReplacer("_", "", "-", "", " ", "", "\u00a0", "")

func distance(a, b string) int {
	return levenshtein.ComputeDistance(unspaced.Replace(strings.ToLower(a)), unspaced.Replace(strings.ToLower(b)))
}

// IsSlip reports whether word may have been meant as candidate.
func IsSlip(word, candidate string) bool {
	return len(word) < 100 && distance(word, candidate) <= len(candidate)/3
}
