package cases

import (
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/apispec/internal/spec"
)

// setUp sends a request that another needs, and gets hold of wanted if that is not nil.
func (s *script) setUp(op *spec.Operation, wanted *resource) error {
	c, err := s.prepare(op)
	if err != nil {
		return unmade{op}
	}
	s.add("%s and expect status %s", s.request(c), statuses(op))
	s.sent(c, wanted)
	return nil
}

// sent gets hold of what a call has made, and has it deleted in the end. It returns the resource under which that can be read; nil if there is none.
func (s *script) sent(c *call, wanted *resource) (readable *resource) {
	s.tagFor(c)
	if c.places != nil {
		s.tidy(c.places)
		return c.places
	}
	s.follow(c)
	having := func(method string) *resource {
		for _, m := range s.made[c.op] {
			if s.operation(method, m.of.key) != nil {
				return m.of
			}
		}
		return nil
	}
	deletable, remembered := having("DELETE"), map[string]string{}
	if wanted == nil {
		wanted = having("GET")
	}
	for _, m := range s.made[c.op] {
		if m.of != wanted && m.of != deletable {
			continue
		}
		found := binding{own: true, field: m.sources[0].path}
		for i, from := range m.sources {
			if field := fieldPath(from.path); from.sent {
				found.values = append(found.values, asText(at(c.values["body"], from.path)))
			} else {
				if remembered[field] == "" {
					remembered[field] = s.remember(from.path, variablesFor(m.of)[i])
				}
				found.values = append(found.values, remembered[field])
			}
		}
		s.bound[m.of] = found
	}
	if made := len(s.made[c.op]) > 0 || c.op.Responses.Value("201") != nil; made && (deletable == nil || !s.tidy(deletable)) && !c.own {
		s.tag("leaves-data")
		s.note("What %s makes is not deleted, because no operation is known to do that.", c.op)
	}
	return wanted
}

// follow reads a slug again after an update, since it may have changed with the title.
func (s *script) follow(c *call) {
	target := s.routes[c.op].target()
	found := s.bound[target]
	if !isUpdate(c.op) || len(found.values) != 1 || found.field == nil || plainName(found.field[len(found.field)-1]) != "slug" || !s.has(s.result(c.op), found.field) {
		return
	}
	if name := strings.Trim(found.values[0], "${}"); slices.Contains(s.defined, name) {
		s.add("Remember the response field %s as %s", scenario.Quote(fieldPath(found.field)), name)
	}
}

func (s *script) remember(field []string, name string) string {
	name = s.define(name)
	s.add("Remember the response field %s as %s", scenario.Quote(fieldPath(field)), name)
	return "${" + name + "}"
}

// tidy has a resource deleted before all that was made earlier. By then it may be gone.
func (s *script) tidy(r *resource) bool {
	c := s.aside("DELETE", r.key)
	if c != nil {
		s.after = append([]string{s.request(c) + " and expect status 2xx, 404 or 410"}, s.after...)
	}
	return c != nil
}

// aside returns a call that needs no more steps; nil if there is none.
func (s *script) aside(method, key string) *call {
	op := s.operation(method, key)
	if op == nil {
		return nil
	}
	other := s.copy()
	other.preparing = nil
	if c, err := other.prepare(op); err == nil && len(other.steps) == len(s.steps) {
		return c
	}
	return nil
}

func (p *plan) within(shape *Shape, path []string) *Shape {
	for _, key := range path {
		shape = p.shape(shape.Properties[key])
	}
	return shape
}
