package mcptools

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/qamesh/qamesh/libs/digest"
	mcpv1 "github.com/qamesh/qamesh/libs/gen/qamesh/mcp/v1"
)

const (
	// longestText is that of any answer, in bytes.
	longestText = 24_000
	// longestPart is of a text that is read in parts. Quoted, it may be several times as long.
	longestPart = 16_000
	truncated   = "truncated"
)

func textOf(tree any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(tree) // It holds only what JSON can.
	return strings.TrimSuffix(out.String(), "\n")
}

func fits(tree object) bool { return len(textOf(tree)) <= longestText }

// shrink returns a copy with no text and no list or object longer than given. Only the top keeps all its keys.
func shrink(value any, text, items int, isTop bool) any {
	switch value := value.(type) {
	case string:
		return digest.Clip(value, text)
	case []any:
		kept := slices.Clone(value[:min(len(value), items)])
		for i, each := range kept {
			kept[i] = shrink(each, text, items, false)
		}
		return kept
	case object:
		kept := object{}
		for i, key := range slices.Sorted(maps.Keys(value)) {
			if key == "base64Data" {
				kept[key] = value[key] // It is small, and half of it would be no picture.
			} else if isTop || i < max(items, 30) {
				kept[digest.Clip(key, 200)] = shrink(value[key], text, items, false)
			}
		}
		return kept
	}
	return value
}

// fit cuts texts and lists by turns, until an answer is small enough, and says that it has.
func fit(tree object) object {
	if fits(tree) {
		return tree
	}
	for _, most := range [][2]int{{16_000, 1000}, {8000, 1000}, {2000, 1000}, {2000, 100}, {500, 100}, {500, 50}, {500, 20}, {300, 10}, {200, 5}, {100, 2}, {60, 1}} {
		smaller, _ := shrink(tree, most[0], most[1], true).(object)
		smaller[truncated] = fmt.Sprintf("To fit, texts are cut at %d bytes and lists at %d items. Do not store this back. Use a filter for the rest, or read_file for all of a test.", most[0], most[1])
		if fits(smaller) {
			return smaller
		}
	}
	return object{truncated: "The answer is too large to show. Ask for less."}
}

// partOf returns as much of a text, from an offset, as fits in an answer.
func partOf(text string, offset uint32) *mcpv1.TextPart {
	from := min(len(text), int(offset))
	to := min(len(text), from+longestPart)
	for len(textOf(text[from:to])) > longestPart+2 {
		to = from + (to-from)*3/4
	}
	for to < len(text) && to > from+1 && !utf8.RuneStart(text[to]) {
		to--
	}
	part := &mcpv1.TextPart{Text: strings.ToValidUTF8(text[from:to], "")}
	if to < len(text) {
		part.NextOffset = uint32(to)
	}
	return part
}
