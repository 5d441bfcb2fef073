package memory

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A memory is shared by runs whose variables differ, so it holds their names and not their values.

// shortestValue is the length below which a value is on a page by chance.
const shortestValue = 3

// Texts rewrites every text of a sighting that comes from the page, always in the same order.
func Texts(seen *corev1.Sighting, rewrite func(string) string) {
	if seen == nil {
		return
	}
	seen.Page, seen.PageHeading = rewrite(seen.GetPage()), rewrite(seen.GetPageHeading())
	for i, name := range seen.GetOthers() {
		seen.Others[i] = rewrite(name)
	}
	for _, s := range append([]*corev1.Signals{seen.GetElement()}, seen.GetLookAlikes()...) {
		for _, text := range []*string{&s.Name, &s.Label, &s.Neighbours, &s.Section, &s.Record, &s.IdPath} {
			*text = rewrite(*text)
		}
		for i, frame := range s.GetFrames() {
			s.Frames[i] = rewrite(frame)
		}
		for _, key := range slices.Sorted(maps.Keys(s.GetAttributes())) {
			if key != "type" {
				s.Attributes[key] = rewrite(s.GetAttributes()[key])
			}
		}
	}
}

// Generalise puts ${name} for each value in a sighting. In the names of controls
// it does so only for the variables in own: "Pro" may be a plan's name and a button's.
func Generalise(seen *corev1.Sighting, values map[string]string, own []string) {
	names := longestFirst(values)
	fixed := map[string]bool{seen.GetElement().GetName(): true}
	for _, name := range seen.GetOthers() {
		fixed[name] = true
	}
	inNames := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.Contains(own, name) && !flow.IsGenerated(name) && !strings.ContainsAny(values[name], "@0123456789")
	})
	Texts(seen, func(text string) string {
		if fixed[text] {
			return template(text, values, inNames)
		}
		return template(text, values, names)
	})
}

// Template puts ${name} for each value in a page's text, and keeps the page's own ${ from being taken for one.
func Template(text string, values map[string]string) string {
	return template(text, values, longestFirst(values))
}

func longestFirst(values map[string]string) []string {
	names := slices.SortedFunc(maps.Keys(values), func(a, b string) int { return cmp.Or(len(values[b])-len(values[a]), strings.Compare(a, b)) })
	return slices.DeleteFunc(names, func(name string) bool { return len(values[name]) < shortestValue })
}

func template(text string, values map[string]string, names []string) string {
	var out strings.Builder
	for at := 0; at < len(text); {
		switch i := slices.IndexFunc(names, func(name string) bool { return standsAt(text, at, values[name]) }); {
		case i >= 0:
			out.WriteString("${" + names[i] + "}")
			at += len(values[names[i]])
		case strings.HasPrefix(text[at:], "${"):
			out.WriteString("$${")
			at += len("${")
		default:
			out.WriteByte(text[at])
			at++
		}
	}
	return out.String()
}

// standsAt is true if value is at that place in text, and is not part of a longer word.
func standsAt(text string, at int, value string) bool {
	if !strings.HasPrefix(text[at:], value) {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at+len(value):])
	first, _ := utf8.DecodeRuneInString(value)
	last, _ := utf8.DecodeLastRuneInString(value)
	joins := func(a, b rune) bool {
		return unicode.IsLetter(a) && unicode.IsLetter(b) || unicode.IsDigit(a) && unicode.IsDigit(b)
	}
	return !joins(before, first) && !joins(last, after)
}

// Recall returns a copy of a memory for an agent: with values for its
// variables, and with only the heals that are rejected or that follows accepts.
func Recall(m *corev1.Memory, values map[string]string, follows func(*corev1.Heal) bool) *corev1.Memory {
	if m.GetSeen() == nil {
		return nil
	}
	m = proto.CloneOf(m)
	m.Heals = slices.DeleteFunc(m.Heals, func(h *corev1.Heal) bool { return !IsRejected(h) && !follows(h) })
	// Not flow.Expand, which would fill in a page's own "{uuid}".
	pairs := []string{"$${", "${"}
	for name, value := range values {
		pairs = append(pairs, "${"+name+"}", value)
	}
	expand := strings.NewReplacer(pairs...).Replace
	Texts(m.GetSeen(), expand)
	for _, h := range m.GetHeals() {
		Texts(h.GetSeen(), expand)
	}
	return m
}
