package heal

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// An element is Signals, read once for all the comparisons that it takes part in.
type element struct {
	*corev1.Signals
	kind          kind
	name, section wording
	// pictured is true if its name is only what its icon shows.
	pictured bool
	address  address
	// keys holds those of its test id, id, name attribute and binding that somebody chose for its purpose.
	keys                                                           [4]string
	keyWords, classes, neighbours, record, pathway, steps, idSteps []string
}

const nameKey, boundKey = 2, 3

func read(s *corev1.Signals) *element {
	attributes := s.GetAttributes()
	e := &element{
		Signals:    s,
		kind:       kindOf(s),
		name:       readWording(cmp.Or(s.GetName(), s.GetLabel(), attributes["placeholder"], attributes["title"], attributes["alt"])),
		section:    readWording(s.GetSection()),
		address:    readAddress(attributes["href"]),
		classes:    words(attributes["class"]),
		neighbours: distinct(words(s.GetNeighbours())),
		record:     readRecord(s.GetRecord()),
		steps:      steps(strings.TrimPrefix(s.GetPath(), "/html[1]/body[1]")),
		idSteps:    steps(s.GetIdPath()),
		pathway:    words(s.GetPath()),
	}
	if e.pictured = len([]rune(e.name.letters)) < 2 && !hasDigit(e.name.letters) && e.kind != choice; e.name.empty() {
		e.name = readWording(attributes["icon"])
	}
	if e.kind == pressable && len(e.name.terms) > 1 && e.name.terms[0] == "new" {
		e.name.terms[0], e.name.verbs = "add", []string{"add"}
	}
	for i, attribute := range []string{"testid", "id", "name", "bound"} {
		value := clip(attributes[attribute], longestName)
		telling := where(words(hump.ReplaceAllString(value, "$1$3 $2$4")), func(word string) bool { return !plumbing[word] && !hasDigit(word) })
		// A field's name may well be "address2". Radio buttons share theirs.
		stable := !generated.MatchString(value) || i == nameKey && e.kind.isField() && numbered.MatchString(value)
		if len(telling) > 0 && stable && (i != nameKey || e.kind != choice) {
			e.keys[i], e.keyWords = value, append(e.keyWords, telling...)
		}
	}
	return e
}

func steps(path string) []string {
	return strings.FieldsFunc(clip(path, longestText), func(r rune) bool { return r == '/' })
}

func readAll(signals []*corev1.Signals) []*element {
	all := make([]*element, len(signals))
	for i, s := range signals {
		all[i] = read(s)
	}
	return all
}

var (
	hump     = regexp.MustCompile(`(\p{Ll})(\p{Lu})|(\pL)(\d)`)
	numbered = regexp.MustCompile(`^\D{4,}\d$`)
	// generated finds the ids that frameworks and loops hand out: they end in a count, or hold a hash.
	generated = regexp.MustCompile(`\d\W*$|\d[a-zA-Z]+\d|\d{3}|[-_\[.]\d+[-_\].]|^[:«_]r|^(radix|headlessui|mui|react-aria|ember|css|sc)[-:_]`)
)

func (e *element) String() string {
	what := cmp.Or(e.GetRole(), e.GetTag(), "element")
	if e.name.text == "" {
		return "an unnamed " + what
	}
	return fmt.Sprintf("%s %q", what, e.name.text)
}

// sharesKey is true if the two have a key in common.
func (e *element) sharesKey(other *element) bool {
	for i, key := range e.keys {
		if key != "" && key == other.keys[i] {
			return true
		}
	}
	return false
}

// rekeyed is true if both have a key of one sort, and no key is the same.
func (e *element) rekeyed(other *element) bool {
	for i, key := range e.keys {
		if key != "" && other.keys[i] != "" {
			return !e.sharesKey(other)
		}
	}
	return false
}

// tiedTo is true if something other than name and place says that the two are one.
func (e *element) tiedTo(other *element) bool {
	return e.sharesKey(other) || e.address.same(other.address)
}

// oneWidget is true if one of the two only wraps the other. A button inside a linked card is a control of its own.
func oneWidget(a, b *element) bool {
	outer, inner := a.GetPath(), b.GetPath()
	if len(outer) > len(inner) {
		outer, inner = inner, outer
	}
	rest, inside := strings.CutPrefix(inner, outer)
	return inside && outer != "" && strings.HasPrefix(rest, "/") && slices.Equal(a.GetFrames(), b.GetFrames()) &&
		(a.kind == unknown || b.kind == unknown || a.name.same(b.name))
}
