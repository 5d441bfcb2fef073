package cases

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// ownIDs matches the ids that a client makes up.
var ownIDs = regexp.MustCompile(`(request|correlation|trace|idempotency|external|reference|device|message)$`)

// reference returns the value of a field that names a resource. ok is false for any other field.
func (s *script) reference(c *call, name string, shape *Shape, hasExample bool) (value any, ok bool, err error) {
	noun, last := referent(name), s.routes[c.op].last()
	if target := s.routes[c.op].target(); target != nil && len(target.params) == 1 && slices.Contains(fieldNames(target, target.params[0].Name, shape.numeric())[:2], plainName(name)) {
		return typed(s.bound[target].values[0], shape), true, nil
	}
	if noun == "" || shape.Enum != nil || ownIDs.MatchString(noun) || shape.kind() == "boolean" {
		return nil, false, nil
	}
	other := s.namesake(noun, true, func(each *resource) bool {
		return each.parent == "" || last != nil && strings.HasPrefix(last.key, each.parent)
	})
	if slices.ContainsFunc(s.made[c.op], func(m *maker) bool { return m.of == other }) {
		return s.newID(name, shape), true, nil
	} else if other != nil {
		if found, err := s.obtain(&call{op: c.op}, other); err == nil {
			c.borrowed = c.borrowed || found.borrowed
			return typed(found.values[0], shape), true, nil
		}
	}
	if variable := variableName(name); s.isGiven(variable) {
		return typed("${"+variable+"}", shape), true, nil
	} else if !hasExample {
		return nil, false, fmt.Errorf("no operation is known to supply %q; to test it, give %s with --var", name, variable)
	}
	c.borrowed = true
	s.borrowExample(name)
	return nil, false, nil
}

func typed(template string, shape *Shape) any {
	if shape.numeric() {
		return bare(template)
	}
	return template
}

// newID returns an id or a name for the client to choose; nil if the schema allows none that is new in each run.
func (s *script) newID(name string, shape *Shape) any {
	options := slices.Concat([]any{bare(digits(9))}, s.fresh(name, shape), []any{s.unique(), fromPattern(shape.Pattern, 8)})
	if i := slices.IndexFunc(options, func(id any) bool { return id != sample(id) && shape.allows(id) }); i >= 0 {
		return options[i]
	}
	return nil
}

// fillIDs sees to it that the body has the values by which what it makes will be known.
func (s *script) fillIDs(c *call) error {
	for _, m := range s.made[c.op] {
		for _, from := range m.sources {
			path := append([]string{"body"}, from.path...)
			if old := at(c.values, path); !from.sent || old != nil && asText(old) != sample(asText(old)) {
				continue
			}
			id := s.newID(from.path[len(from.path)-1], s.within(s.shape(c.body), from.path))
			if id == nil {
				return fmt.Errorf("no new value was found that fits the schema of %q", fieldPath(from.path))
			}
			c.values = with(c.values, path, id).(object)
		}
	}
	return nil
}

// aim gives the id of a new thing to an update that names its target in the body, as PUT /pets may.
func (s *script) aim(c *call) error {
	if !isUpdate(c.op) || s.routes[c.op].target() != nil {
		return nil
	}
	for _, m := range s.made[s.operation("POST", s.routes[c.op].key)] {
		if field := m.sources[0].path; len(m.sources) == 1 && s.shape(c.body).Properties[field[0]] != nil {
			found, err := s.obtain(c, m.of)
			if err == nil {
				c.values = with(c.values, append([]string{"body"}, field...), typed(found.values[0], s.within(s.shape(c.body), field))).(object)
				c.own, c.borrowed, c.aimed = found.own, found.borrowed, m.of
			}
			return err
		}
	}
	return nil
}
