package cases

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/qamesh/qamesh/services/apispec/internal/spec"
)

// A script is a scenario as it is being written.
type script struct {
	*plan
	steps, after, notes, tags []string
	// bound holds the resources that the steps so far have got hold of, and defined their variables.
	bound   map[*resource]binding
	defined []string
	// serial counts the unique words so far.
	serial int
	// preparing holds the operations that wait for what is being made.
	preparing []*spec.Operation
	// effort is how many more values may be made or looked for. Copies share it.
	effort *int
}

// A binding is a resource's parameters, as templates.
type binding struct {
	values []string
	// own is set if the flow made it, and borrowed if it is not even the user's choice.
	own, borrowed bool
	// field is where a response had its first value; nil if none did.
	field []string
}

func (p *plan) newScript() *script {
	return &script{plan: p, bound: map[*resource]binding{}, effort: new(2000)}
}

func (s *script) copy() *script {
	other := *s
	other.steps, other.after, other.notes, other.tags = slices.Clip(s.steps), slices.Clip(s.after), slices.Clip(s.notes), slices.Clip(s.tags)
	other.bound, other.defined = maps.Clone(s.bound), slices.Clip(s.defined)
	return &other
}

// attempt leaves the script as it was if work fails.
func attempt[T any](s *script, work func() (T, error)) (T, error) {
	before := s.copy()
	result, err := work()
	if err != nil {
		*s = *before
	}
	return result, err
}

func (s *script) spend() { *s.effort-- }

func (s *script) add(format string, args ...any) {
	s.steps = append(s.steps, fmt.Sprintf(format, args...))
}

func (s *script) note(format string, args ...any) {
	s.notes = once(s.notes, fmt.Sprintf(format, args...))
}

func (s *script) tag(tag string) { s.tags = once(s.tags, tag) }

func once(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// define returns a variable's name that is not yet in use.
func (s *script) define(name string) string {
	free := name
	for n := 2; slices.Contains(s.defined, free) || s.isGiven(free); n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	s.defined = append(s.defined, free)
	return free
}
